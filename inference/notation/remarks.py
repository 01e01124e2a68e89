"""What the player must be told beside the tab."""

from collections.abc import Iterator, Sequence

from tabbot.inference.music.performance import Note
from tabbot.inference.music.transcription import Transcription

# Mean confidence of the notes. Below these, about a third of them are wrong or missing.
DOUBTFUL_BAR = 0.74
UNRELIABLE_TAKE = 0.76
OUT_OF_TUNE = 15  # cents


def is_doubtful(notes: Sequence[Note], threshold: float = DOUBTFUL_BAR) -> bool:
    return sum(note.confidence for note in notes) < threshold * len(notes)


def take_remarks(transcription: Transcription, *, shortened: bool) -> Iterator[str]:
    if is_doubtful(transcription.notes, UNRELIABLE_TAKE):
        yield "This recording was hard to hear, so check the whole tab by ear."
    cents = transcription.performance.cents
    if abs(cents) >= OUT_OF_TUNE:
        side = "sharp" if cents > 0 else "flat"
        subject = transcription.instrument or "recording"
        yield (
            f"The {subject} is about {5 * round(abs(cents) / 5)} cents {side}: "
            f"to play along, tune to A = {440 * 2 ** (cents / 1200):.0f} Hz."
        )
    if transcription.rhythm.free_time:
        yield "Free time: I heard no steady beat. Give a tempo to get bars."
    if shortened:
        yield "A long silence is written as one bar, so follow the recording there."
