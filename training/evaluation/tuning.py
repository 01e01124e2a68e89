"""The tuning found unaided, on real takes slowed to a lower pitch and on rendered pieces."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
import soxr

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.audio.decoding import Audio, decode
from tabbot.inference.errors import NoGuitarError
from tabbot.inference.hearing.model import Model
from tabbot.inference.music.constants import SAMPLE_RATE, STANDARD_TUNING, STRINGS
from tabbot.inference.music.tuning import TUNINGS, Tuning, with_capo
from tabbot.training.datasets.guitarset import (
    VALIDATION_TAKES,
    audio_path,
    read_annotation,
    take_names,
)
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.rendering import effects, render
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar

_SECONDS = 12
_CLIPS = 40
# A piece without open strings is the same music in standard tuning, a fret or two lower.
_OPEN_NOTES = 3

Case = tuple[list[str], Tuning, np.ndarray]  # the figures it counts toward, its tuning, its audio


def report(data: Path, model: Model) -> dict[str, float]:
    verdicts: dict[str, list[bool]] = defaultdict(list)
    for cases in (_real(data), _rendered()):
        for names, tuning, samples in cases:
            try:
                found = arrange(model.hear(Audio(samples))).tuning == tuning
            except NoGuitarError:
                found = False
            for name in names:
                verdicts[name].append(found)
    return {f"{name} ({len(found)})": fmean(found) for name, found in sorted(verdicts.items())}


def _real(data: Path) -> Iterator[Case]:
    for name in (*VALIDATION_TAKES, *take_names(data, validation=False)):
        if not (path := audio_path(data, name)):
            continue
        samples = decode(path).samples
        side = "validation takes" if name in VALIDATION_TAKES else "training takes"
        yield [f"standard kept: {side}"], STANDARD_TUNING, samples
        names = [f"pitched down: {side}"]
        if sum(note.fret == 0 for note in read_annotation(data, name).notes) >= _OPEN_NOTES:
            names.append("pitched down: takes with open strings")
        for semitones in (1, 2):
            slowed = soxr.resample(samples, SAMPLE_RATE, SAMPLE_RATE * 2 ** (semitones / 12))
            yield names, with_capo(STANDARD_TUNING, -semitones), slowed


def _rendered() -> Iterator[Case]:
    """Every other riff goes through a driven amplifier."""
    plans = [("riff", name) for name in ("Drop D", "Drop C", "Drop B", "Standard")]
    plans += [(style, "Standard") for style in ("strumming", "fingerpicking", "lick")]
    for plan, (style, name) in enumerate(plans):
        for number in range(_CLIPS):
            rng = np.random.default_rng([plan, number])
            piece = compose(rng, _SECONDS, style=style, tuning=TUNINGS[name])
            samples = render(piece, ModelledGuitar(rng), _SECONDS, rng)
            if style == "riff" and number % 2:
                samples = effects.amplifier(samples, rng, rng.uniform(3, 25))
            names = ["standard kept: rendered" if name == "Standard" else "drop riffs: all"]
            open_low = sum(n.string == STRINGS and not piece.fret(n) for n in piece.notes)
            if name != "Standard" and open_low >= _OPEN_NOTES:
                names.append("drop riffs: with the open low string")
            yield names, TUNINGS[name], samples
