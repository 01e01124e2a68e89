from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.arranging.fingering.hand import fingers_for, playable
from tabbot.inference.arranging.fingering.standard_shapes import standard_shapes
from tabbot.inference.music.tuning import TUNINGS
from tests.inference.arranging.fingering.guitar import frets


@pytest.mark.parametrize(
    ("shape", "fingers"),
    [
        ("x32010", "x32x1x"),
        ("xx0232", "xxx132"),
        ("x21202", "x213x4"),
        ("133211", "134211"),
        ("x24432", "x13421"),
        ("xx3211", "xx3211"),
        ("x355xx", "x134xx"),
        ("x57777", "x13333"),
        ("3x345x", "1x234x"),
        ("555xxx", "111xxx"),
    ],
)
def test_the_usual_fingers(shape, fingers):
    assert fingers_for(frets(shape)) == frets(fingers)


@pytest.mark.parametrize("shape", ["1xxxx7", "12345x", "133210", "x2x7xx"])
def test_shapes_beyond_a_hand(shape):
    assert not playable(frets(shape))


@given(st.tuples(*[st.none() | st.integers(0, 6)] * 6))
def test_fingers_neither_cross_nor_stop_a_lower_note(shape):
    fingers = fingers_for(shape)
    if fingers is None:
        return
    assert [bool(finger) for finger in fingers] == [bool(fret) for fret in shape]
    for low, high in combinations([s for s in range(6) if shape[s]], 2):
        assert (fingers[low] - fingers[high]) * (shape[low] - shape[high]) >= 0
        if fingers[low] == fingers[high]:
            assert shape[low] == shape[high]
            assert all(fret is None or fret >= shape[low] for fret in shape[low:])


@pytest.mark.parametrize("name", ["Standard", "Half step down", "Drop D", "Drop B"])
def test_standard_shapes_are_playable_and_sound_their_chord(name):
    tuning = TUNINGS[name]
    for shape in standard_shapes(tuning):
        pitches = zip(tuning, shape.frets, strict=True)
        sounded = {(pitch + fret) % 12 for pitch, fret in pitches if fret is not None}
        assert playable(shape.frets), shape
        assert shape.chord.is_sounded_by(sounded), shape
