"""What the player must be told beside the tab."""

from collections.abc import Iterator

from tabbot.inference.music.transcription import Transcription
from tabbot.inference.notation.doubt import is_unreliable

OUT_OF_TUNE = 15  # cents


def take_remarks(transcription: Transcription, *, shortened: bool, tabbed: bool) -> Iterator[str]:
    if tabbed and is_unreliable(transcription):
        yield "This recording was hard to hear, so check the whole tab by ear."
    cents = transcription.performance.cents
    if abs(cents) >= OUT_OF_TUNE:
        side = "sharp" if cents > 0 else "flat"
        subject = transcription.recorded_instrument or "recording"
        yield (
            f"The {subject} is about {5 * round(abs(cents) / 5)} cents {side}: "
            f"to play along, tune to A = {440 * 2 ** (cents / 1200):.0f} Hz."
        )
    if transcription.rhythm.free_time:
        yield "Free time has no bars: give a tempo to get them."
    if transcription.rhythm.doubtful:
        yield "The bar lines are a guess. If they are off, set the metre or move beat one."
    if shortened:
        yield "A long silence is written as one bar, so follow the recording there."
