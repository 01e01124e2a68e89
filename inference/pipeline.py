"""The whole job in one call."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.audio.decoding import MAX_SECONDS, Audio, decode_tracks
from tabbot.inference.errors import NoGuitarError, memory_reported
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.hearing.model import Model, load_model
from tabbot.inference.music.instrument import Setup
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.opening import read_saved_or_tab
from tabbot.inference.source import Source, bytes_or_path
from tabbot.models import MODEL_FOLDER

if TYPE_CHECKING:
    from tabbot.inference.practice.comparison import Comparison


def transcribe(
    source: Source,
    *,
    model: Model | str | Path | None = None,
    instrument: str | None = None,
    tuning: str | Sequence[int] | None = None,
    capo: int | None = None,
    tempo: float | None = None,
    start: float = 0,
    end: float | None = None,
    max_seconds: float = MAX_SECONDS,
    usual: Setup | None = None,
) -> Transcription:
    """Notes with strings and frets, chords and beats from a recording or a tab file.

    Args:
        source: The bytes or the path of an audio, video, tab or saved file. Never an address.
        model: A loaded model, an ONNX file or "paper". The default is loaded once and kept.
        instrument: "guitar", "bass" or "ukulele": the part to show. If none was heard, the take
            is arranged for it. Worked out if None.
        tuning: A name, or four to seven note names or MIDI numbers from low to high. One that only
            a bass or a ukulele has also chooses the instrument. Worked out if None.
        capo: The fret of the capo, 0 to 12.
        tempo: Beats a minute. Worked out if None.
        start: Seconds to skip. Times in the result still count from the start of the file.
        end: Where to stop, in seconds.
        max_seconds: The longest stretch of sound to accept.
        usual: What this player mostly plays. It decides only what the sound leaves in doubt.

    Raises:
        TabbotError: With one sentence that can be shown to the player.
    """
    options = ReadOptions(instrument, tuning, capo, tempo, start, end, max_seconds, usual)
    return transcribe_file(bytes_or_path(source), options, model)


@memory_reported()
def transcribe_file(
    source: bytes | Path, options: ReadOptions, model: Model | str | Path | None
) -> Transcription:
    return read_saved_or_tab(source, options) or transcribe_recording(source, options, model)


def transcribe_recording(
    source: bytes | Path, options: ReadOptions, model: Model | str | Path | None
) -> Transcription:
    start = float(options.start)  # a NumPy number could not be stored
    tracks = decode_tracks(source, start=start, end=options.end, max_seconds=options.max_seconds)
    return arrange(
        _hear(tracks, model),
        instrument=options.instrument,
        tuning=options.tuning,
        capo=options.capo,
        tempo=options.tempo,
        usual=options.usual,
    )


@memory_reported()
def compare(
    reference: Source | Transcription,
    take: Source | Transcription,
    *,
    model: Model | str | Path | None = None,
    max_seconds: float = MAX_SECONDS,
) -> "Comparison":
    """What was right, wrong, early and late in a take of a piece.

    Args:
        reference: A transcription, or the bytes or path of a tab file, saved tab or recording.
        take: The same, but usually a recording.
        model: As for `transcribe`.
        max_seconds: The longest stretch of sound to accept.

    Raises:
        TabbotError: With one sentence that can be shown to the player.
    """
    from tabbot.inference.practice.comparing import compare_take

    return compare_take(_opened(reference, model, max_seconds), _opened(take, model, max_seconds))


def _opened(
    source: Source | Transcription, model: Model | str | Path | None, max_seconds: float
) -> Transcription:
    """The transcription that a source is, holds or comes to."""
    if isinstance(source, Transcription):
        return source
    return transcribe(source, model=model, max_seconds=max_seconds)


def _hear(tracks: Iterator[Audio], model: Model | str | Path | None) -> Performance:
    """The first track with a guitar in it: a screen recording may have only talk on its first."""
    faults = []
    for audio in tracks:
        if not isinstance(model, Model):
            model = _bundled_model() if model is None else load_model(model_path(model))
        try:
            return replace(model.hear(audio), track=audio.track)
        except NoGuitarError as error:
            faults.append(error)
    raise faults[0]


def model_path(name: str | Path | None) -> Path | None:
    """Bundled models go by name, since their folder is hard to find once installed."""
    if name in ("default", "paper"):
        return MODEL_FOLDER / f"{name}.onnx"
    return None if name is None else Path(name)


@cache
def _bundled_model() -> Model:
    return load_model()
