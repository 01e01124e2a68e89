"""The options of every command that listens to a recording."""

from collections.abc import Callable


def add_hearing_options(add: Callable[..., object]) -> None:
    """`add` is the `add_argument` of a parser or of one of its groups."""
    add("--max-length", default="15:00", metavar="T", help="refuse more than this (%(default)s)")
    add("--model", metavar="PATH", help="an ONNX file, or paper for the bundled baseline")
    add("--device", choices=("auto", "cpu"), default="auto", help="auto uses CUDA if it loads")
