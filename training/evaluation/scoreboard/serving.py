"""What a user is given for a recording. The scoreboard reaches the product only through here."""

import io
from pathlib import Path

import numpy as np
import soundfile

from tabbot.inference.errors import NoGuitarError
from tabbot.inference.hearing.model import Model
from tabbot.inference.hearing.separation.separator import split
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Note
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.pipeline import transcribe


def serve(model: Model, sound: Path | np.ndarray) -> Transcription | None:
    """With nothing told: instrument, tuning and tempo are worked out. None if it is refused."""
    try:
        return transcribe(sound if isinstance(sound, Path) else _as_wav(sound), model=model)
    except NoGuitarError:
        return None


def notes_of(
    result: Transcription | None, instrument: Instrument | None = None
) -> tuple[Note, ...]:
    """The notes of that instrument's part, or else of the part that is shown first."""
    if result is None or instrument is None:
        return result.notes if result else ()
    return next((part.notes for part in result.parts if part.instrument is instrument), ())


def sound_of(mix: np.ndarray, instrument: Instrument) -> np.ndarray:
    """That part's separated sound, before it is encoded."""
    pairs = split([mix[None]], Instrument(instrument))
    return np.hstack([stem for stem, _ in pairs])[0]


def _as_wav(samples: np.ndarray) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, samples, SAMPLE_RATE, "FLOAT", format="WAV")
    return file.getvalue()
