"""The bot's own faults, and the one place where any fault becomes a sentence."""

import logging

from tabbot.bot.markdown import escape
from tabbot.inference.errors import TabbotError

log = logging.getLogger(__name__)

RESTARTING = "I'm restarting, so please try that again in a minute."
GONE = "That tab has expired or been deleted. Send the recording again for a new one."
SENTENCE_CHARACTERS = 500


class SetupError(TabbotError):
    """The bot cannot start until its operator changes something."""


class RefusedError(TabbotError):
    """A request is over a limit, or not this member's to make."""


class BusyError(RefusedError):
    """The same request may well succeed in a minute."""


class UnavailableError(BusyError):
    """Discord kept failing."""

    def __init__(self) -> None:
        super().__init__("Discord isn't answering me properly, so please try that again.")


class PrivacyError(RefusedError):
    """The recording's player would not want it tabbed. Only whoever asked is told so."""


class SourceDeletedError(PrivacyError):
    def __init__(self) -> None:
        super().__init__("The original of that forward was deleted, so I'll leave it alone.")


class OptedOutError(PrivacyError):
    def __init__(self) -> None:
        super().__init__("That member has asked me to leave their recordings alone.")


class WorkerError(TabbotError):
    """The process that ran a job hung or died."""


class WithdrawnError(TabbotError):
    """A deletion, an erase or an opt-out came while the request was under way."""

    def __init__(self) -> None:
        super().__init__("I stopped, because that recording or tab was deleted or withdrawn.")


def sentence_for(error: BaseException) -> str:
    """What to tell the member. A fault of ours goes to the log instead."""
    if isinstance(error, TabbotError):
        return str(error)
    log.error("A request failed", exc_info=error)
    return "Something went wrong on my side, so please try that again."


def explanation(error: BaseException) -> str:
    """The sentence, safe to post: some quote what was typed."""
    return escape(sentence_for(error)[:SENTENCE_CHARACTERS])
