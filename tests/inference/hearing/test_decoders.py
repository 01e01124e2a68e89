from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.hearing import heads, multitask
from tabbot.inference.hearing.chord_decoder import decode_chords
from tabbot.inference.hearing.model import load_model
from tabbot.inference.hearing.note_decoder import decode_notes
from tabbot.inference.hearing.note_grid import note_grid
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.constants import (
    FRAME_RATE,
    HIGHEST_MIDI,
    HOP,
    LOWEST_MIDI,
    PITCHES,
    SAMPLE_RATE,
)
from tabbot.inference.music.performance import Note, Technique
from tabbot.training.networks.multitask import targets
from tabbot.training.synthesis.piece import Bend, Piece, PlayedNote

CLASSES = heads.read_classes(heads.CLASSES)
RINGING = [Note(onset, onset + 1.05, midi) for onset in range(-1, 30) for midi in (50, 57)]


@pytest.fixture(scope="module")
def thresholds():
    return load_model().manifest.thresholds


def clock(frames):
    return frames / FRAME_RATE


def perfect_output(notes):
    """The logits of a network that has learned its targets exactly."""
    packed = targets.draw_targets(targets.Labels(Piece(notes)))["notes"]
    string = packed[..., targets.STRING] % (1 << targets.STRING_TRUST_SHIFT)
    chances = np.zeros((targets.CLIP_FRAMES, PITCHES, heads.NOTE_CHANNELS), np.float32)
    chances[..., heads.ONSET] = packed[..., targets.ONSET] / 255
    chances[..., heads.SOUNDING] = string > 0
    chances[..., heads.STRING] = string[..., None] == np.arange(1, 7)
    chances[..., heads.MARK] = packed[..., targets.MARKS, None] >> np.arange(len(heads.MARKS)) & 1
    chances = chances.clip(1e-4, 1 - 1e-4)
    output = np.log(chances / (1 - chances))
    output[..., heads.BEND] = packed[..., targets.BEND] / targets.BEND_STEPS
    return output


@given(
    st.lists(
        st.tuples(st.floats(0.12, 0.5), st.integers(LOWEST_MIDI, HIGHEST_MIDI), st.integers(1, 6)),
        max_size=15,
    )
)
def test_targets_decode_to_the_notes_they_were_drawn_from(thresholds, steps):
    played, time = [], 0.2
    for seconds, midi, string in steps:
        played.append(PlayedNote(time, time + seconds, midi, string))
        time += seconds
    heard, _ = decode_notes(note_grid(perfect_output(played)), CLASSES, thresholds, clock)
    assert [note.midi for note in heard] == [note.midi for note in played]
    for got, wanted in zip(heard, played, strict=True):
        assert got.onset == pytest.approx(wanted.onset, abs=0.012)
        assert got.offset == pytest.approx(wanted.offset, abs=0.036)
        assert np.argmax(got.string_evidence) + 1 == wanted.string


def test_gestures_are_read_back(thresholds):
    played = [
        PlayedNote(0.5, 1.5, 62, 3, bend=Bend(2, 0.1, 0.15)),
        PlayedNote(2.0, 3.0, 62, 3, bend=Bend(1, 0.1, 0.15, release=0.6)),
        PlayedNote(3.0, 3.5, 64, 3, marks=frozenset({Technique.SLIDE})),
    ]
    heard, _ = decode_notes(note_grid(perfect_output(played)), CLASSES, thresholds, clock)
    assert [(n.bend, n.bend_released) for n in heard] == [(2, False), (1, True), (0, False)]
    assert [set(n.techniques) for n in heard] == [{"bend"}, {"bend"}, {"slide"}]


def test_an_onset_under_the_threshold_is_kept_as_a_faint_one(thresholds):
    output = perfect_output([PlayedNote(1, 2, 60, 2)])
    output[60, 10, heads.ONSET] = 0.5
    output[70, 12, heads.ONSET] = -1
    heard, faint = decode_notes(note_grid(output), CLASSES, thresholds, clock)
    assert [note.midi for note in heard] == [60, LOWEST_MIDI + 10]
    assert [onset.midi for onset in faint] == [LOWEST_MIDI + 12]


@given(st.integers(0, 10_000), st.floats(0.1, 4))
def test_chord_smoothing_finds_the_best_path(seed, cost):
    logits = np.full((6, len(heads.CHORDS)), -50, np.float32)
    logits[:, 1:4] = np.random.default_rng(seed).normal(size=(6, 3))
    scores = np.log(np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True) + 1e-3)

    def worth(path):
        return scores[range(6), path].sum() - cost * sum(a != b for a, b in pairwise(path))

    settings = {"chord_change": cost, "slash": 1.0, "odds_N": 1.0}
    spans = decode_chords(
        logits, np.zeros((6, 12)), heads.CHORDS, RINGING, settings, lambda f: f + 0.5
    )
    path = [
        heads.CHORDS.index(span.chord)
        for span in spans
        for _ in range(round((span.end - span.start) / heads.CHORD_STRIDE))
    ]
    assert worth(path) == pytest.approx(max(map(worth, product((1, 2, 3), repeat=6))), abs=1e-4)


@pytest.mark.parametrize(("bass", "label"), [(6, "D:maj/3"), (2, "D:maj"), (5, "D:maj")])
def test_only_a_chord_tone_makes_a_slash(thresholds, bass, label):
    logits, lowest = np.zeros((9, len(heads.CHORDS)), np.float32), np.zeros((9, 12))
    logits[:, heads.CHORDS.index(Chord(2, "maj"))] = lowest[:, bass] = 20
    (span,) = decode_chords(logits, lowest, heads.CHORDS, RINGING, thresholds, clock)
    assert span.chord.label == label


@pytest.mark.parametrize(("voices", "named"), [(0, False), (1, False), (2, True)])
def test_a_likely_chord_needs_notes_that_ring_together(thresholds, voices, named):
    logits = np.zeros((30, len(heads.CHORDS)), np.float32)
    logits[:, [0, heads.CHORDS.index(Chord(2, "maj"))]] = 20, 21
    (span,) = decode_chords(
        logits,
        np.zeros((30, 12)),
        heads.CHORDS,
        [n for n in RINGING if n.midi in (50, 57)[:voices]],
        thresholds,
        clock,
    )
    assert (span.chord is not None) == named


def test_the_pitches_and_marks_are_those_of_the_manifest(thresholds):
    listed = {"pitches": list(range(23, 23 + PITCHES)), "marks": ["palm_mute"], "chords": ["N"]}
    output = perfect_output([PlayedNote(1, 2, 40, 6, marks=frozenset({heads.MARKS[0]}))])
    (note,), _ = decode_notes(note_grid(output), heads.read_classes(listed), thresholds, clock)
    assert (note.midi, note.techniques) == (40 - LOWEST_MIDI + 23, {"palm_mute"})


@pytest.mark.parametrize(("confidence", "guitar"), [(0.87, False), (0.999, True)])
def test_one_brief_note_must_be_certain_to_count_as_a_guitar(confidence, guitar):
    limits = load_model().manifest.thresholds | {"certain_guitar": 0.985}
    notes = perfect_output([PlayedNote(1, 1.2, 60, 2)])
    notes[..., heads.ONSET] = notes[..., heads.ONSET].clip(
        max=np.log(confidence / (1 - confidence))
    )
    notes[..., heads.ONSET] -= (
        10 * (np.arange(len(notes)) != notes[:, 60 - LOWEST_MIDI, heads.ONSET].argmax())[:, None]
    )

    def network(audio):
        frames = audio.shape[1] // HOP
        steps = frames // heads.CHORD_STRIDE
        shapes = (frames, heads.EVENT_CHANNELS), (steps, len(heads.CHORDS)), (steps, 12)
        return [notes[None, :frames], *(np.full((1, *shape), -9, np.float32) for shape in shapes)]

    assert len(decode_notes(note_grid(notes), CLASSES, limits, clock)[0]) == 1
    samples = np.random.default_rng(0).standard_normal(2 * SAMPLE_RATE, np.float32)
    assert bool(multitask.hear(network, CLASSES, limits, samples).parts) == guitar
