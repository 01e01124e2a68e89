"""Trains the small network that names a note's string from its stiffness and timbre."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np
from keras import layers

from tabbot.inference.hearing.stiffness import measure
from tabbot.inference.hearing.timbre import FEATURES, describe
from tabbot.inference.music.constants import SAMPLE_RATE, STANDARD_TUNING, STRINGS
from tabbot.inference.music.performance import Note
from tabbot.training.networks.multitask.pieces import annotated_excerpt, one_stroke
from tabbot.training.networks.onnx_export import to_onnx
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering import any_instrument, effects, render
from tabbot.training.synthesis.rendering.signal_chain import through_pedals, through_recorder


class Examples(NamedTuple):
    features: np.ndarray
    midi: np.ndarray
    in_chord: np.ndarray  # 0 or 1
    strings: np.ndarray  # from 0
    weights: np.ndarray


_SECONDS = 5
_STYLES = {"lick": 4, "scattered_notes": 2, "riff": 2, "fingerpicking": 1, "strumming": 2}
_LONE_SHARE, _REAL_SHARE, _AMPED_SHARE = 0.65, 0.25, 0.4
_SHRINK = 2e-4  # of the scores, so that a string which cannot play the pitch gets none
_WIDTH, _EPOCHS, _BATCH = 128, 24, 512


def train_strings(corpus: Corpus, output: Path, *, clips: int, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    found = [one for _ in range(clips) if (one := examples(*_clip(corpus, rng), rng))]
    joined = Examples(*map(np.concatenate, zip(*found, strict=True)))
    fit_strings(joined, output, {"clips": clips, "seed": seed})


def fit_strings(data: Examples, output: Path, made_by: dict[str, int]) -> None:
    keras.utils.set_random_seed(made_by["seed"])
    given = keras.Input((FEATURES,), name="features")
    x = layers.GaussianNoise(0.08)(given)
    for _ in range(2):
        x = layers.Dropout(0.1)(layers.Dense(_WIDTH, activation="relu")(x))
    network = keras.Model(given, layers.Dense(STRINGS, name="strings")(x))
    # The note network and the hand model know which strings a pitch is usually played on. Giving
    # that away in training leaves this network only what the sound adds.
    counts = np.full((128, 2, STRINGS), 0.5)
    np.add.at(counts, (data.midi, data.in_chord, data.strings), data.weights)
    prior = keras.Input((STRINGS,))
    judged = layers.ActivityRegularization(l2=_SHRINK)(network.output) + prior
    model = keras.Model([given, prior], judged)
    rate = keras.optimizers.schedules.CosineDecay(4e-3, _EPOCHS * (1 + len(data.midi) // _BATCH))
    model.compile(
        keras.optimizers.AdamW(rate, weight_decay=0.1),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        steps_per_execution=32,
    )
    inputs = [data.features, np.log(counts[data.midi, data.in_chord])]
    model.fit(inputs, data.strings, _BATCH, _EPOCHS, verbose=2, sample_weight=data.weights)
    to_onnx(network, {"kind": "strings", "training": made_by}, output)


def examples(piece: Piece, audio: np.ndarray, rng: Rng) -> Examples | None:
    """Of the notes as they might be heard: a little off in time, and some cut short."""
    played = [n for n in piece.notes if 0 <= n.onset < len(audio) / SAMPLE_RATE - 0.15]
    played = [n for n in played if not (n.dead or n.bend) and n.string <= STRINGS]
    played = [replace(n, onset=max(n.onset + rng.normal(0, 0.006), 0)) for n in played]
    played.sort(key=lambda note: note.onset)
    notes = []
    for note in played:
        length = (note.offset - note.onset) * pick(rng, (1, 1, 1, rng.uniform(0.5, 1.2)))
        # As a network that is right about half of the time would say
        evidence = 0.2 * (note.midi >= np.array(STANDARD_TUNING[::-1])) + 0.01
        evidence[note.string - 1] += 0.3
        offset = note.onset + length
        notes.append(Note(note.onset, offset, note.midi, 1.0, tuple(evidence), note.marks))
    if not (found := measure(notes, audio, SAMPLE_RATE)):
        return None
    strings = np.array([played[pool[0]].string - 1 for pool in found.pools])
    weights = np.full(len(strings), len(strings) ** -0.5)
    features = describe(notes, found, audio, SAMPLE_RATE)
    return Examples(features, found.midi, (found.voices > 1).astype(int), strings, weights)


def _clip(corpus: Corpus, rng: Rng) -> tuple[Piece, np.ndarray]:
    lone, take = rng.random() < _LONE_SHARE, corpus.sound(Kind.TAKE, rng)
    if not lone and take and take.entry.string_trust == 1 and rng.random() < _REAL_SHARE:
        start = int(rng.uniform(0, max(len(take.samples) / SAMPLE_RATE - _SECONDS, 0)))
        piece = corpus.pieces[take.entry.group].cropped(start, _SECONDS)
        audio = take.samples[start * SAMPLE_RATE :][: _SECONDS * SAMPLE_RATE]
    else:
        piece, seconds = (_lone_stroke(rng), 0.6) if lone else (_phrase(corpus, rng), _SECONDS)
        guitar = any_instrument("guitar", corpus, rng)
        audio = render(piece, guitar, seconds, rng, cents=rng.normal(0, 4))
    amped = _AMPED_SHARE / (3 if len(piece.notes) == 1 else 1)  # or its string could not be told
    audio = through_pedals(effects.at_unit_level(audio), rng, corpus, amped)
    if rng.random() < 0.5:
        return piece, through_recorder(audio, rng, corpus)
    hiss = effects.hiss(rng, len(audio)) * log_uniform(rng, 1e-5, 1e-2)
    return piece, effects.at_unit_level(audio) + hiss


def _lone_stroke(rng: Rng) -> Piece:
    if rng.random() < 0.15:
        piece = one_stroke(compose(rng, 2, style=pick(rng, ("riff", "riff", "lone_strums"))), rng)
        return piece.cropped(piece.notes[0].onset - 0.05, 1)
    string, fret = between(rng, 1, STRINGS), between(rng, 0, pick(rng, (12, 12, 20)))
    end = 0.05 + pick(rng, (1, 1, log_uniform(rng, 0.1, 0.5)))
    return Piece([PlayedNote(0.05, end, STANDARD_TUNING[-string] + fret, string)])


def _phrase(corpus: Corpus, rng: Rng) -> Piece:
    if corpus.pieces and rng.random() < 0.45:
        piece = annotated_excerpt(corpus, rng).cropped(2, _SECONDS)
    else:
        piece = compose(rng, _SECONDS, style=pick_weighted(rng, _STYLES))
    if rng.random() < 0.4:
        piece.move_across_strings(pick(rng, (1, 1, -1)))
    return piece
