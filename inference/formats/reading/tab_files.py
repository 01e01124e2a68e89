"""Tells a tab file from a recording by its content, and hands it to its reader."""

import gc
import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.pace import follows_its_tempo, with_tempo
from tabbot.inference.errors import OptionError, TabFileError, TooLongError, memory_reported
from tabbot.inference.formats.options import NOTHING_SAID, ReadOptions
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.times import format_time
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import parse_instrument

ZIP = b"PK\x03\x04"
_HEAD = 1024  # bytes that settle what a file is
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MOST_BYTES = {"gp5": 1 << 20, "midi": 1 << 19, "text": 1 << 19, "json_record": 8 << 20}
_MOST_OTHERWISE = 64 << 20  # a .gp may carry a backing track, which is never unpacked
_KINDS = {  # by the module that reads each
    "gp5": rb".(FICHIER GUITARE? PRO|CLIPBOARD G)",
    "midi": rb"MThd|RIFF....RMID",
    "xml_files": ZIP,
}
_TEXT_KINDS = {"xml_files": r"<(\?xml|!DOCTYPE score|score-|GPIF)", "json_record": r'\{\s*"'}
_NOT_READ = {
    rb"BCF[ZS]": "Guitar Pro 6 (.gpx) files: export it as .gp, .gp5 or MusicXML",
    rb"ptab": "Power Tab files: export it as MusicXML or MIDI",
    rb".\x00T\x00u\x00x\x00G": "TuxGuitar files: export it as .gp5",
    rb"%PDF": "tabs from a PDF: give me the file that it was made from, or paste it as text",
    rb"\{\\rtf": "rich text: save it as plain text",
}
# What parsing does with nonsense. XML's own error is a SyntaxError.
_DAMAGE = (ValueError, LookupError, ArithmeticError, SyntaxError, TypeError, StopIteration)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Searching a growing tree for cycles, again and again, doubles the time to read a score."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@memory_reported()
@_collector_paused()
def read_tab(source: bytes | Path, options: ReadOptions = NOTHING_SAID) -> Transcription | None:
    """A tab file's transcription, or None for anything else.

    Raises:
        TabbotError: If it is a tab file, but a damaged or oversized one, or of a kind not read.
    """
    wanted = None if options.instrument is None else parse_instrument(options.instrument)
    tuning, capo, tempo = options.tuning, options.capo, options.tempo
    if not (kind := _kind(_content(source, _HEAD))):
        return None
    most = _MOST_BYTES.get(kind, _MOST_OTHERWISE)
    if len(content := _content(source, most + 1)) > most:
        raise TabFileError(
            f"That file is too large to be a tab: its kind may have {most >> 10} kB."
        )
    try:
        performance = _performance(kind, content, wanted, options)
    except _DAMAGE as error:
        raise TabFileError("That tab file is damaged.") from error
    if performance is None:
        return None
    own = performance.written and performance.written.strummed_on
    if own and wanted in (None, own[0]):
        wanted, tuning = (own[0], own[1]) if tuning is None else (wanted, tuning)
        capo = own[2] if capo is None else capo
    counted_at = None if follows_its_tempo(performance) else tempo
    transcription = arrange(
        performance, instrument=wanted, tuning=tuning, capo=capo, tempo=counted_at
    )
    if tempo is not None and counted_at is None:
        transcription = with_tempo(transcription, tempo)
    if transcription.performance.end - transcription.performance.start > options.max_seconds:
        raise TooLongError(
            f"That tab plays for longer than {format_time(options.max_seconds)}, which is the "
            "limit: choose a part of it with a start and an end."
        )
    return transcription


def _content(source: bytes | Path, most: int) -> bytes:
    """A path that cannot be read is left for the audio decoder to report."""
    if isinstance(source, bytes):
        return source[:most]
    with suppress(OSError):
        if source.is_file():  # looking into a pipe would use up its first bytes
            with source.open("rb") as file:
                return file.read(most)
    return b""


def _kind(head: bytes) -> str | None:
    for signature, advice in _NOT_READ.items():
        if re.match(signature, head, re.DOTALL):
            raise TabFileError(f"I don't read {advice}.")
    for kind, signature in _KINDS.items():
        if re.match(signature, head, re.DOTALL):
            return kind
    text = decoded(head).lstrip()
    if not text or _CONTROL.search(text):
        return None
    return next((kind for kind, opening in _TEXT_KINDS.items() if re.match(opening, text)), "text")


def decoded(content: bytes) -> str:
    # JSON's rule knows every byte-order mark. What it garbles of older encodings is only lyrics.
    return content.decode(json.detect_encoding(content), errors="replace")


def _performance(
    kind: str, content: bytes, instrument: Instrument | None, options: ReadOptions
) -> Performance | None:
    from tabbot.inference.formats.reading.performance import performance_of

    reader, start, end = import_module(f"{__package__}.{kind}"), float(options.start), options.end
    if kind == "json_record":
        if start or end:
            raise OptionError("A start and an end need the recording, not its JSON.")
        return reader.read(decoded(content))
    if kind == "text":
        sheet = reader.read(decoded(content), instrument, options.tuning)
    else:
        sheet = reader.read(content)
    return performance_of(sheet, start, math.inf if end is None else end) if sheet else None
