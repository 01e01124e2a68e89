"""What no real take at hand shows: other guitars, low tunings, gestures and sevenths."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.audio.decoding import Audio
from tabbot.inference.errors import NoGuitarError
from tabbot.inference.hearing.model import Model
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import TUNINGS
from tabbot.training.evaluation.metrics import NoteScores, Tally, match
from tabbot.training.evaluation.takes import heard_validation_takes
from tabbot.training.synthesis.composing import compose, compose_for_bass, compose_for_ukulele
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.labelling import piece_from
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering import any_instrument, effects, render
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar
from tabbot.training.synthesis.rendering.sampled import SampledGuitar

_SECONDS = 10
_CLIPS = 60
_LOW_E = STANDARD_TUNING[0]
_COMMON_QUALITIES = ("maj", "min", "7", "maj7", "min7")


def report(data: Path, model: Model, corpus: Corpus) -> dict[str, float]:
    figures: dict[str, float] = {}
    gestures: dict[str, Tally] = defaultdict(Tally)
    for style in ("lick", "riff", "fingerpicking", "strumming"):
        sampled, modelled = NoteScores(), NoteScores()
        for number, (piece, result) in enumerate(_takes(model, corpus, style, STANDARD_TUNING)):
            truth, heard = _pitched(piece), result.notes if result else ()
            (sampled if _is_sampled(number) else modelled).add(truth, heard)
            _count_gestures(gestures, truth, heard, "")
            _count_dead_notes(gestures["dead note"], piece, result)
        # A sample was not played on the string that the piece names.
        figures[f"{style}, sampled: onset F1"] = sampled.onsets.f1
        figures |= modelled.figures(f"{style}, modelled: ")
    for annotation, performance in heard_validation_takes(data, model):
        _count_gestures(gestures, piece_from(annotation).notes, arrange(performance).notes, "real ")
    for name, tally in gestures.items():
        if tally.wanted:
            figures |= {f"{name}: precision": tally.precision, f"{name}: recall": tally.recall}
            figures[f"{name}: examples"] = tally.wanted
    for name in ("Drop D", "Drop C", "Drop B"):
        found = Tally()
        for piece, result in _takes(model, corpus, "riff", TUNINGS[name]):
            low = [note for note in _pitched(piece) if note.midi < _LOW_E]
            found.add(len(match(low, result.notes if result else ())), len(low), 0)
        figures[f"{name} riffs: notes below E2 found"] = found.recall
    figures["lone strums named exactly"] = _named_exactly(model, corpus)
    return figures | _other_instruments(model, corpus)


def _other_instruments(model: Model, corpus: Corpus) -> dict[str, float]:
    """No ukulele's samples are held out, so all of those are modelled."""
    figures: dict[str, float] = {}
    for name, write in (("bass", compose_for_bass), ("ukulele", compose_for_ukulele)):
        scores, named = NoteScores(), 0
        for number in range(_CLIPS):
            rng = np.random.default_rng(number)
            piece = write(rng, _SECONDS).cropped(-0.2, _SECONDS - 0.2)
            result = _heard(model, render(piece, any_instrument(name, corpus, rng), _SECONDS, rng))
            scores.add(_pitched(piece), result.notes if result else ())
            named += bool(result and result.instrument == name)
        figures |= {f"{name}: onset F1": scores.onsets.f1, f"{name}: named right": named / _CLIPS}
    return figures


def _heard(model: Model, audio: np.ndarray) -> Transcription | None:
    try:
        return arrange(model.hear(Audio(audio)))
    except NoGuitarError:
        return None


def _takes(
    model: Model, corpus: Corpus, style: str, tuning: tuple[int, ...]
) -> Iterator[tuple[Piece, Transcription | None]]:
    """Half on held-out sampled guitars and half on modelled ones; every other riff is driven."""
    for number in range(_CLIPS):
        rng = np.random.default_rng([number, *tuning])
        piece = compose(rng, _SECONDS, style=style, tuning=tuning).cropped(-0.2, _SECONDS - 0.2)
        samples = corpus.group(Kind.GUITAR, rng) if _is_sampled(number) else []
        guitar = SampledGuitar(rng, samples) if samples else ModelledGuitar(rng)
        audio = render(piece, guitar, _SECONDS, rng)
        if style == "riff" and number % 2:
            audio = effects.amplifier(audio, rng, rng.uniform(3, 25))
        yield piece, _heard(model, audio)


def _is_sampled(number: int) -> bool:
    return number % 4 < 2


def _pitched(piece: Piece) -> list[PlayedNote]:
    return [note for note in piece.notes if not note.dead]


def _count_gestures(
    tallies: dict[str, Tally], truth: list[PlayedNote], heard: tuple[Note, ...], prefix: str
) -> None:
    """A hit needs the note's pitch and onset as well as its mark."""
    for mark in Technique:
        wanted = [n for n in truth if mark in n.marks or (mark is Technique.BEND and n.bend)]
        given = [note for note in heard if mark in note.techniques]
        tally = tallies[prefix + mark.replace("_", " ")]
        tally.add(len(match(wanted, given)), len(wanted), len(given))


def _count_dead_notes(tally: Tally, piece: Piece, result: Transcription | None) -> None:
    onsets = np.array([note.onset for note in piece.notes if note.dead])
    strokes = onsets[np.diff(onsets, prepend=-1) > 0.06]
    given = result.performance.dead_notes if result else ()
    hits = sum(bool(np.any(np.abs(onsets - time) < 0.05)) for time in given)
    tally.add(min(hits, len(strokes)), len(strokes), len(given))


def _named_exactly(model: Model, corpus: Corpus) -> float:
    verdicts = []
    for piece, result in _takes(model, corpus, "lone_strums", STANDARD_TUNING):
        for span in piece.chords:
            middle = (span.start + span.end) / 2
            if span.chord and span.chord.quality in _COMMON_QUALITIES and middle < _SECONDS - 0.5:
                spans = result.chords if result else ()
                given = next((s.chord for s in spans if s.start <= middle < s.end), None)
                verdicts.append(given and replace(given, bass=span.chord.bass) == span.chord)
    return sum(map(bool, verdicts)) / len(verdicts)
