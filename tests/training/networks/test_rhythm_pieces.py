import numpy as np
import pytest

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.features import FEATURES, frame_features
from tabbot.training.networks.rhythm.clips import FRAMES, HEAD_WEIGHTS, make_clip
from tabbot.training.networks.rhythm.patterns import FEELS
from tabbot.training.networks.rhythm.pieces import generated_piece, random_piece


@pytest.mark.parametrize("feel", ["4/4", "3/4", "6/8"])
def test_generated_notes_are_played_near_their_written_beats(feel):
    piece = generated_piece(feel, "melody", np.random.default_rng(0), drift=0.1)
    meant = np.interp(piece.written, np.arange(len(piece.beats)), piece.beats)
    assert np.abs(piece.notes[:, 0] - meant).max() < 0.06
    assert piece.metre == FEELS[feel].metre


def test_clips_are_finite_and_each_head_sums_to_its_weight_or_is_masked():
    rng = np.random.default_rng(0)
    for _ in range(40):
        features, targets = make_clip(random_piece(rng), rng)
        assert features.shape == (FRAMES, FEATURES)
        assert np.isfinite(features).all()
        for head, weight in zip(heads.HEADS, HEAD_WEIGHTS, strict=True):
            sums = targets[:, head].sum(axis=1)
            assert np.all(np.isclose(sums, weight) | (sums == 0))


def test_the_key_changes_no_feature_above_the_bass_strings():
    notes = generated_piece("4/4", "melody", np.random.default_rng(0)).notes[:, :3]
    low, high = (
        frame_features(notes + np.array([0, 0, up]), np.empty(0), 500, tempo_known=False)
        for up in (14, 19)
    )
    np.testing.assert_allclose(low, high, atol=1e-4)
