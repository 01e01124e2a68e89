"""Faults that users cause or can mend. Each message is one sentence meant for them."""

from collections.abc import Iterator
from contextlib import contextmanager


class TabbotError(Exception):
    """Root of every error that is safe to show as it is."""


class AudioError(TabbotError):
    """The file holds no audio that can be used."""


class TooLongError(AudioError):
    """The audio is longer than the limit."""


class NoGuitarError(TabbotError):
    """The audio is sound, but nobody plays guitar in it."""


class OptionError(TabbotError):
    """A tuning, time, tempo or correction makes no sense."""


class ModelError(TabbotError):
    """A model file is missing, damaged or from a newer release."""


class TabFileError(TabbotError):
    """A tab file is damaged, too large, or of a kind that is not read."""


class OutOfMemoryError(TabbotError):
    """The job needs more memory than the machine gives it."""

    def __init__(self, message: str = "I ran out of memory: free some, or try a shorter part."):
        super().__init__(message)


@contextmanager
def memory_reported() -> Iterator[None]:
    """Also a decorator, for the calls that users make."""
    try:
        yield
    except MemoryError as error:
        raise OutOfMemoryError from error
