import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.corrections import play_near, rename_chord
from tabbot.inference.formats.storage import StorageError, dumps, loads
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.performance import Note, Performance, Pulse, Technique

NOTES = tuple(
    Note(0.5 * i, 0.5 * i + 0.4, 50 + i % 7, 0.9, (1 / 6,) * 6, frozenset({Technique.VIBRATO}))
    for i in range(32)
)
HEARD = Performance(
    0.0, 16.0, NOTES, (ChordSpan(0, 16, Chord(2, "maj", 6)),), (3.25,), (Pulse(0.5, 0.9, 0.1),), -12
)
TAKE = play_near(rename_chord(arrange(HEARD, capo=2, tempo=120), 2, "Am7"), 1, 2, 5)
SAVED = dumps(TAKE)


def test_everything_survives():
    assert loads(SAVED) == TAKE


def test_a_newer_file_asks_for_an_upgrade():
    with pytest.raises(StorageError, match="newer"):
        loads(SAVED[:7] + b"\xff" + SAVED[8:])


def test_a_small_file_cannot_unpack_without_bound():
    with pytest.raises(StorageError, match="damaged"):
        loads(SAVED[:8] + zlib.compress(bytes(70 << 20), 1))


@given(st.integers(0, len(SAVED) - 1))
def test_a_cut_off_file_is_refused(length):
    with pytest.raises(StorageError):
        loads(SAVED[:length])


@given(st.integers(8, len(SAVED) - 1), st.integers(0, 255))
def test_damage_is_never_misread(place, byte):
    try:
        take = loads(SAVED[:place] + bytes([byte]) + SAVED[place + 1 :])
    except StorageError as error:
        assert "damaged" in str(error)
    else:
        assert take == TAKE
