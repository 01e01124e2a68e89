"""The bot's own faults, and the one place where any fault becomes a sentence."""

import logging

from tabbot.inference.errors import TabbotError

log = logging.getLogger(__name__)

RESTARTING = "I'm restarting, so please try that again in a minute."


class SetupError(TabbotError):
    """The bot cannot start until its operator changes something."""


class RefusedError(TabbotError):
    """A request is over a limit, or not this member's to make."""


class BusyError(RefusedError):
    """The same request may well succeed in a minute."""


class WorkerError(TabbotError):
    """The process that ran a job hung or died."""


class WithdrawnError(TabbotError):
    """The recording was deleted while it waited."""


def sentence_for(error: BaseException) -> str:
    """What to tell the member. A fault of ours goes to the log instead."""
    if isinstance(error, TabbotError):
        return str(error)
    log.error("A request failed", exc_info=error)
    return "Something went wrong on my side, so please try that again."
