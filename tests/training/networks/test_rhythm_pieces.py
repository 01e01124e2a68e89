import numpy as np
import pytest

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.features import FEATURES, RESONANCES, at_tempos, describe
from tabbot.inference.arranging.rhythm.network import MODEL_PATH
from tabbot.inference.hearing.runtime import open_session
from tabbot.inference.music.performance import Note
from tabbot.inference.music.song import Metre
from tabbot.training.datasets.mutopia import QUARTER
from tabbot.training.datasets.take import Annotation
from tabbot.training.networks.rhythm.clips import PRESENT, STROKES, make_clip
from tabbot.training.networks.rhythm.network import ACCENTS, Resonance, build_network
from tabbot.training.networks.rhythm.pieces import TimedNotes, random_piece, timed_notes
from tabbot.training.networks.rhythm.scores import barred
from tabbot.training.networks.rhythm.splicing import as_line, in_other_metre, spliced_solo
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.composing.feels import FEELS
from tabbot.training.synthesis.composing.timing import Timing


def composed(feel, style="melody", seed=0):
    rng = np.random.default_rng(seed)
    return timed_notes(compose(rng, 20, style=style, feel=feel, timing=Timing(drift=0.1)))


@pytest.mark.parametrize("feel", [name for name, feel in FEELS.items() if not feel.swing])
def test_composed_notes_are_played_near_their_written_beats(feel):
    for style in ("melody", "strumming", "arpeggio", "ostinato", "scale_pattern"):
        piece = composed(feel, style)
        meant = np.interp(piece.written, np.arange(len(piece.beats)), piece.beats)
        assert np.percentile(np.abs(piece.notes[:, 0] - meant), 80) < 0.08
        assert piece.metre == FEELS[feel].metre


def test_melodies_start_on_a_pickup_or_not():
    assert {composed("3/4", seed=seed).written[0] for seed in range(12)} >= {0, 2}


def test_clips_are_finite_and_each_stroke_in_time_has_one_place():
    rng = np.random.default_rng(0)
    for _ in range(40):
        piece = random_piece(rng)
        features, targets = make_clip(piece, rng)
        assert features.shape == (2, STROKES, FEATURES)
        assert np.isfinite(features).all()
        assert (features[..., 0] == targets[:, PRESENT]).all()
        sums = targets[:, heads.PLACE].sum(axis=1)
        assert np.all(np.isclose(sums, targets[:, PRESENT]) | (sums == 0))
        assert sums.any() != piece.free_time


def test_a_clip_places_strokes_on_the_beat_that_they_were_played_on():
    onsets = 1 + np.arange(30) * 1.5
    notes = np.column_stack([onsets, onsets + 1, np.full(30, 60), np.ones(30)])
    piece = TimedNotes(notes, np.empty(0), np.arange(96) / 2, Metre(3, 4))
    rng = np.random.default_rng(0)
    places = sum(make_clip(piece, rng)[1][:, heads.PLACE].sum(axis=0) for _ in range(5))
    assert divmod(places.argmax(), heads.PHASES) == (heads.COUNTS.index((Metre(3, 4), 2)), 0)


def test_the_key_changes_no_feature_above_the_bass_strings():
    notes = composed("4/4").notes[:, :3]
    low, high = (describe(notes + np.array([0, 0, up]), np.empty(0)) for up in (24, 29))
    tempos = np.full((1, len(low.times)), 100.0)
    np.testing.assert_allclose(at_tempos(low, tempos), at_tempos(high, tempos), atol=1e-4)


def test_the_network_cannot_tell_where_the_cycles_were_started():
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(1, 50, ACCENTS * RESONANCES)).astype(np.float32)
    angles = rng.uniform(0, 7, (1, 50, RESONANCES)).astype(np.float32)
    early, late = (Resonance()(signals, np.cos(a), np.sin(a)) for a in (angles, angles + 1.3))
    np.testing.assert_allclose(early, late, atol=1e-4)


@pytest.mark.parametrize("metre", [None, Metre(3, 4), Metre(6, 8), Metre(5, 4), Metre(7, 8)])
def test_splicing_leaves_the_notes_of_beat_one_on_beat_one(metre):
    onsets, rng = np.arange(16) * 2.0, np.random.default_rng(0)
    notes = np.column_stack([onsets, onsets + 1, np.full(16, 60), np.ones(16)])
    line = as_line(TimedNotes(notes, np.empty(0), np.arange(64) / 2))
    piece = in_other_metre(line, metre, rng) if metre else spliced_solo([line], rng)
    bars = piece.notes[:, 0] * piece.tempo / 60 / piece.metre.beats_per_bar
    assert len(bars) > 8
    assert np.abs(bars - bars.round()).max() < 0.03


def test_a_score_is_barred_from_its_bass_notes():
    tune = [(beat, beat + 1, 64) for beat in range(49)]
    bass = [(beat, beat + 3, 45) for beat in range(1, 49, 3)]
    notes = (Note(on * QUARTER, off * QUARTER, midi) for on, off, midi in sorted(tune + bass))
    score = barred(Annotation(tuple(notes)))
    assert score.metre == Metre(3, 4)
    assert score.notes[score.notes[:, 2] == 45, 0] == pytest.approx(range(3, 51, 3))


def test_the_shipped_weights_are_the_shipped_network(pytestconfig):
    features = np.random.default_rng(0).random((1, 100, FEATURES), np.float32)
    network = build_network()
    network.load_weights(pytestconfig.rootpath / "models/rhythm.weights.h5")
    (served,) = open_session(MODEL_PATH, "cpu").run(None, {"features": features})
    np.testing.assert_allclose(network(features), served, atol=2e-3)
