"""A loaded model of any kind: audio in, what was played out."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tabbot.inference.errors import ModelError, NoGuitarError
from tabbot.inference.hearing import heads, multitask
from tabbot.inference.hearing.manifest import read_manifest
from tabbot.inference.hearing.runtime import CPU, Device, open_session
from tabbot.inference.hearing.windows import WINDOW_LENGTHS, Activations, activate
from tabbot.inference.music.constants import HOP, SAMPLE_RATE
from tabbot.inference.music.performance import HeardPart, Performance
from tabbot.models import DEFAULT_MODEL

if TYPE_CHECKING:
    from tabbot.inference.audio.decoding import Audio


class Model:
    def __init__(self, source: Path | bytes, device: Device = "auto") -> None:
        self.session = open_session(source, device)
        self.manifest = read_manifest(self.session.metadata)
        if self.manifest.kind not in ("multitask", "paper"):
            raise ModelError(f"That is a {self.manifest.kind} model, not one that hears audio.")
        if self.manifest.kind == "multitask":
            self.classes = heads.read_classes(self.manifest.classes)

    @property
    def provider(self) -> str:
        """The ONNX Runtime execution provider that is really in use."""
        return self.session.provider

    def warm(self) -> None:
        """Proves that the model runs, and does the first-call work so that no player waits."""
        noise = np.random.default_rng(0).standard_normal(2 * SAMPLE_RATE, np.float32)
        try:
            self._hear(noise)
            if self.manifest.kind == "multitask" and self.provider != CPU:
                for frames in WINDOW_LENGTHS:
                    self._run(np.zeros((1, frames * HOP), np.float32))
        except Exception as error:  # a file can load and still hold any graph or manifest
            raise ModelError("That model loads but does not run.") from error

    def hear(self, audio: "Audio") -> Performance:
        performance = self._hear(audio.samples, audio.side)
        if not performance.parts and not performance.ensemble:
            raise NoGuitarError("I couldn't hear a guitar in that recording.")
        return _delayed(performance, audio.start) if audio.start else performance

    def activations(self, samples: np.ndarray) -> Activations:
        """A multitask network's outputs, for samples that are in tune."""
        return activate(self._run, samples)

    def _hear(self, samples: np.ndarray, side: multitask.Side = None) -> Performance:
        if self.manifest.kind == "paper":
            from tabbot.inference.hearing.paper import slices

            return slices.hear(self.session, self.manifest, samples)
        return multitask.hear(self._run, self.classes, self.manifest.thresholds, samples, side)

    def _run(self, audio: np.ndarray) -> list[np.ndarray]:
        return list(self.session.run(self.classes.outputs, {"audio": audio}))


def load_model(source: Path | bytes | None = None, *, device: Device = "auto") -> Model:
    """An ONNX file or its content; the bundled model unless given."""
    if isinstance(source, Path) and not source.is_file():
        raise ModelError(f"There is no model file at {source}.")
    return Model(DEFAULT_MODEL if source is None else source, device)


def _delayed(performance: Performance, delay: float) -> Performance:
    return replace(
        performance,
        start=performance.start + delay,
        end=performance.end + delay,
        parts=tuple(_delayed_part(part, delay) for part in performance.parts),
        chords=tuple(
            replace(c, start=c.start + delay, end=c.end + delay) for c in performance.chords
        ),
        pulses=tuple(replace(pulse, time=pulse.time + delay) for pulse in performance.pulses),
    )


def _delayed_part(part: HeardPart, delay: float) -> HeardPart:
    return replace(
        part,
        notes=tuple(replace(n, onset=n.onset + delay, offset=n.offset + delay) for n in part.notes),
        dead_notes=tuple(time + delay for time in part.dead_notes),
        faint_onsets=tuple(replace(o, time=o.time + delay) for o in part.faint_onsets),
    )
