"""`tabbot transcribe`. It uses argparse, which starts about 80 ms sooner than Typer."""

import argparse
import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path

from tabbot.cli.batch import Batch, Correction
from tabbot.cli.destinations import STANDARD_STREAM, Destination
from tabbot.cli.file_names import expanded, format_named_by
from tabbot.cli.hearing_options import add_hearing_options
from tabbot.cli.inputs import Inputs
from tabbot.inference import corrections
from tabbot.inference.arranging.transposition import checked_transposition
from tabbot.inference.errors import OptionError, TabbotError
from tabbot.inference.example import EXAMPLE
from tabbot.inference.formats import WIDE_WIDTH, Format, RenderOptions
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.formats.reading.tab_files import decoded
from tabbot.inference.formats.storage import SUFFIX
from tabbot.inference.music.song import parse_metre
from tabbot.inference.music.times import parse_bars, parse_time

_PRINTED = (Format.TEXT, Format.JSON, Format.CHORDPRO)


def transcribe(argv: Sequence[str]) -> int:
    """Returns the exit status: 1 if a file failed, 2 if nothing could be tried."""
    given = _parser().parse_intermixed_args(argv)
    names = [*expanded(given.files), *([str(EXAMPLE)] if given.example else ())]
    try:
        if not names:
            raise OptionError("Name a recording to transcribe, or try --example.")
        batch = _batch(given)
        if batch.to_edit and batch.format != Format.TEXT:
            raise OptionError("--to-edit writes text, so give it no other format.")
        printed = batch.format in _PRINTED
        output = given.output or (STANDARD_STREAM if printed else ".")
        kept = [*names, *given.edit, *([given.model] if given.model else ())]
        exports = Destination(output, batch.format.suffix, names, kept=kept, joined=printed)
        saves = Destination(given.save, SUFFIX, names, kept=[*kept, output]) if given.save else None
        return 0 if batch.run(names, exports, saves) else 1
    except TabbotError as error:
        print(error, file=sys.stderr)
        return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tabbot transcribe",
        usage="%(prog)s FILE... [options]",
        description="Turn guitar recordings into chord names, tab, pictures and files.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="audio, video, a tab file or one from --save; - is stdin",
    )
    add("--example", action="store_true", help="use the bundled recording")

    add = parser.add_argument_group("output").add_argument
    formats = [format.value for format in Format]
    add("-f", "--format", type=str.lower, choices=formats, help="else as --output's name, or text")
    add("-o", "--output", metavar="PATH", help="a file, a folder, or - for stdout")
    add("--save", metavar="PATH", help="keep the transcription, to correct or export later")

    add = parser.add_argument_group("listening").add_argument
    add("--instrument", metavar="guitar|bass|ukulele", help="worked out if left out")
    add("--tuning", metavar="NAME|NOTES", help='"drop D", GCEA, ...; worked out if left out')
    add("--capo", type=int, metavar="N", help="the capo's fret, 0 to 12")
    add("--tempo", type=float, metavar="BPM", help="worked out if left out")
    add("--start", default="0", metavar="T", help="skip to a time such as 83.5 or 1:23.5")
    add("--end", metavar="T", help="stop at this time")
    add_hearing_options(add)

    add = parser.add_argument_group("corrections").add_argument
    add("--halve-tempo", action="store_true", help="count the same music half as fast")
    add("--double-tempo", action="store_true", help="count it twice as fast")
    add("--metre", "--meter", metavar="N/D", help="4/4, 3/4, 6/8, ...")
    add("--move-beat-one", type=int, metavar="BEATS", help="later, or earlier if negative")
    add("--transpose", type=int, metavar="N", help="semitones up, or down if negative")
    repeatable = partial(add, action="append", default=[])
    repeatable("--chord", metavar="BARS=NAME", help="rename a bar's chord, such as 3=Am7")
    repeatable("--near", metavar="BARS=FRET", help="play bars near a fret, such as 5-8=7")
    add("--to-edit", metavar="A-B", help="write only these bars, as text with room for more notes")
    repeatable("--edit", metavar="FILE", help="make the bars numbered in this text read as it does")

    add = parser.add_argument_group("layout and playback").add_argument
    add("--title", metavar="TEXT", help="the file's name if left out")
    add("--width", type=int, default=WIDE_WIDTH, metavar="N", help="of text (%(default)s)")
    add("--chord-sheet", action="store_true", help="bars of chord names instead of tab")
    add("--easy-shapes", action="store_true", help="the simplest shape of each chord")
    add("--left-handed", action="store_true", help="mirror the pictures")
    add("--fretboard-only", action="store_true", help="a PNG without the tab sheet")
    add("--speed", type=float, default=1.0, metavar="X", help="of the playback, 0.25 to 2")
    add("--count-in", action="store_true", help="count in the playback")
    add("--click", action="store_true", help="add a click to the playback")
    add("--bars", metavar="A-B", help="play only these, such as 5-8")
    add("--loops", type=int, default=1, metavar="N", help="play them this many times")
    add("--max-size", type=float, default=8, metavar="MB", help="of the playback (%(default)s)")
    add("--synthetic", action="store_true", help="a video plays the tab, not the recording")
    return parser


def _batch(given: argparse.Namespace) -> Batch:
    """Checks what it can before any file is read."""
    options = ReadOptions(
        instrument=given.instrument,
        tuning=given.tuning,
        capo=given.capo,
        tempo=given.tempo,
        start=parse_time(given.start),
        end=None if given.end is None else parse_time(given.end),
        max_seconds=parse_time(given.max_length),
    )
    if not 0 < given.max_size < math.inf:
        raise OptionError("Give --max-size in megabytes, such as 10.")
    given.max_bytes = round(given.max_size * 1e6)
    given.bars = None if given.bars is None else parse_bars(given.bars)
    offered = {field.name for field in fields(RenderOptions)} & vars(given).keys()
    return Batch(
        inputs=Inputs(model=given.model, device=given.device, options=options),
        corrections=[
            *_key_corrections(given),
            *_rhythm_corrections(given),
            *_bar_corrections(given.chord, given.near),
            *map(_edit, given.edit),
        ],
        format=Format(given.format or format_named_by(given.output)),
        title=given.title,
        options=RenderOptions(**{name: getattr(given, name) for name in offered}),
        synthetic=given.synthetic,
        to_edit=None if given.to_edit is None else parse_bars(given.to_edit),
    )


def _key_corrections(given: argparse.Namespace) -> Iterator[Correction]:
    if given.transpose:
        yield partial(corrections.transpose, semitones=checked_transposition(given.transpose))


def _rhythm_corrections(given: argparse.Namespace) -> Iterator[Correction]:
    if given.halve_tempo != given.double_tempo:
        yield partial(corrections.scale_tempo, factor=2 if given.double_tempo else 0.5)
    if given.metre is not None:
        parse_metre(given.metre)
        yield partial(corrections.set_metre, text=given.metre)
    if given.move_beat_one:
        yield partial(corrections.move_beat_one, beats=given.move_beat_one)


def _bar_corrections(chords: list[str], positions: list[str]) -> Iterator[Correction]:
    """These follow the rhythm's, so that they count bars as the finished tab prints them."""
    for text in chords:
        bars, _, name = text.partition("=")
        if not name.strip():
            raise OptionError("Write --chord as a bar and a name, such as 3=Am7.")
        corrections.chord_names(name)
        for bar in parse_bars(bars):
            yield partial(corrections.rename_chord, bar=bar, name=name)
    for text in positions:
        bars, _, fret = text.partition("=")
        if not fret.strip().isdecimal():
            raise OptionError("Write --near as bars and a fret, such as 5-8=7.")
        span = parse_bars(bars)
        yield partial(corrections.play_near, first_bar=span[0], last_bar=span[-1], fret=int(fret))


def _edit(name: str) -> Correction:
    from tabbot.inference.editing import edit_bars  # only an edit needs the tab reader

    try:
        content = Path(name).read_bytes()
    except OSError as error:
        raise OptionError(f"I can't read {name}: {str(error.strerror).lower()}.") from None
    return partial(edit_bars, text=decoded(content))
