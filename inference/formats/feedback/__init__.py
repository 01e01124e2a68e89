"""A comparison as text, JSON or a picture."""

from importlib import import_module

from tabbot.inference.errors import OptionError
from tabbot.inference.formats.options import DEFAULTS, Format, RenderOptions
from tabbot.inference.practice.comparison import Comparison

FEEDBACK_FORMATS = (Format.TEXT, Format.JSON, Format.PNG)


def export_comparison(
    comparison: Comparison, format: Format, *, title: str = "", options: RenderOptions = DEFAULTS
) -> bytes:
    """The comparison as a file. In JSON the title is given as `file`."""
    module = "json_record" if check_format(format) == Format.JSON else format
    return import_module(f"{__name__}.{module}").write(comparison, title, options)


def check_format(format: Format) -> Format:
    if format not in FEEDBACK_FORMATS:
        raise OptionError(f"The formats of a comparison are {', '.join(FEEDBACK_FORMATS)}.")
    return format
