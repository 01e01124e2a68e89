"""What a caller may give as a file."""

from os import PathLike, fsdecode
from pathlib import Path

from tabbot.inference.errors import OptionError

Source = bytes | bytearray | memoryview | str | PathLike[str]


def bytes_or_path(source: Source) -> bytes | Path:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | PathLike):
        return Path(fsdecode(source))
    raise OptionError(f"Give a file as its path or its bytes, not as {type(source).__name__}.")
