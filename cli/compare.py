"""`tabbot compare`."""

import argparse
import sys
from collections.abc import Sequence

from tabbot.cli.destinations import STANDARD_STREAM, Destination
from tabbot.cli.file_names import expanded, format_named_by
from tabbot.cli.hearing_options import add_hearing_options
from tabbot.cli.inputs import Inputs, source_of, title_of
from tabbot.inference.corrections import set_instrument
from tabbot.inference.errors import OptionError, TabbotError
from tabbot.inference.formats import WIDE_WIDTH, Format, RenderOptions
from tabbot.inference.formats.feedback import FEEDBACK_FORMATS, check_format, export_comparison
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.music.times import parse_time
from tabbot.inference.practice.comparing import compare_take


def compare(argv: Sequence[str]) -> int:
    """Returns the exit status: 1 if a take failed, 2 if nothing could be tried."""
    try:
        return 0 if _run(_parser().parse_intermixed_args(argv)) else 1
    except TabbotError as error:
        print(error, file=sys.stderr)
        return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tabbot compare",
        usage="%(prog)s REFERENCE TAKE... [options]",
        description="Check takes against a tab or a recording, and say what to work on.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("reference", metavar="REFERENCE", help="a tab file, a file from --save, or a recording")
    add("takes", nargs="+", metavar="TAKE", help="audio or video; - is stdin")
    formats = [format.value for format in FEEDBACK_FORMATS]
    add("-f", "--format", type=str.lower, choices=formats, help="else as --output's name, or text")
    add("-o", "--output", metavar="PATH", help="a file, a folder, or - for stdout")
    add("--width", type=int, default=WIDE_WIDTH, metavar="N", help="of text (%(default)s)")
    add("--instrument", metavar="NAME", help="the reference's part: guitar, bass or ukulele")
    add_hearing_options(add)
    return parser


def _run(given: argparse.Namespace) -> bool:
    """Whether every take was compared."""
    names, max_seconds = expanded(given.takes), parse_time(given.max_length)
    if [given.reference, *names].count(STANDARD_STREAM) > 1:
        raise OptionError("Only one file can come from standard input.")
    format = check_format(Format(given.format or format_named_by(given.output)))
    options, printed = RenderOptions(width=given.width), format != Format.PNG
    kept = [given.reference, *names, *([given.model] if given.model else ())]
    output = given.output or (STANDARD_STREAM if printed else ".")
    destination = Destination(output, format.suffix, names, kept=kept, joined=printed)

    inputs = Inputs(
        model=given.model, device=given.device, options=ReadOptions(max_seconds=max_seconds)
    )
    try:
        reference = inputs.open(source_of(given.reference))
    except TabbotError as error:
        raise OptionError(f"{given.reference}: {error}") from error
    if given.instrument:
        reference = set_instrument(reference, given.instrument)

    def process(name: str) -> None:
        result = compare_take(reference, inputs.open(source_of(name)))
        title = title_of(name, format)
        destination.write(name, export_comparison(result, format, title=title, options=options))

    return inputs.for_each(names, process)
