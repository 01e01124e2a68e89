import json
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.corrections import move_beat_one, play_near, rename_chord, retune, set_tempo
from tabbot.inference.formats import Format, export
from tabbot.inference.formats.storage import StorageError, dumps, loads
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance, Pulse, Technique

NOTES = tuple(
    Note(0.5 * i, 0.5 * i + 0.4, 50 + i % 7, 0.9, (1 / 6,) * 6, frozenset({Technique.VIBRATO}))
    for i in range(32)
)
HEARD = Performance(
    0.0,
    16.0,
    (HeardPart(Instrument.GUITAR, NOTES, (3.25,)),),
    (ChordSpan(0, 16, Chord(2, "maj", 6)),),
    (Pulse(0.5, 0.9, 0.1),),
    -12,
)
TAKE = play_near(rename_chord(arrange(HEARD, capo=2, tempo=120), 2, "Am7"), 1, 2, 5)
SAVED = dumps(TAKE)
# Written by release 3fa35a0 from the first 8 s of the bundled example, with its own exports.
RELEASED = Path(__file__).with_name("released")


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


@pytest.mark.parametrize("name", ["plain", "corrected"])
def test_a_file_of_version_1_opens_whole(name):
    saved = (RELEASED / f"{name}.tabbot").read_bytes()
    assert saved.startswith(b"tabbot\x00\x01")
    take = loads(saved)
    then = json.loads((RELEASED / f"{name}.json").read_bytes())
    now = json.loads(export(take, Format.JSON, title=then["file"]))
    for key in ("tempo", "metre", "key", "tuning", "capo", "beats", "downbeats", "dead_notes"):
        assert now[key] == then[key]
    for key in ("notes", "chords"):
        assert all(old.items() <= new.items() for old, new in zip(then[key], now[key], strict=True))
    assert loads(dumps(take)) == take


def test_the_corrections_in_a_file_of_version_1_outlive_new_ones():
    old = loads((RELEASED / "corrected.tabbot").read_bytes())
    assert move_beat_one(move_beat_one(old, 1), -1).song == old.song
    assert retune(retune(old, capo=0), capo=2).choices == old.choices
    new = set_tempo(retune(old, capo=0), old.rhythm.tempo + 1)
    assert (str(new.rhythm.metre), new.tuning) == ("3/4", old.tuning)
    assert new.rhythm.downbeats[:3] == pytest.approx(old.rhythm.downbeats[:3], abs=0.05)
    assert "A:min7" in [span.chord.label for span in new.chords if span.chord]


@pytest.mark.parametrize("version", [0, 1])
def test_a_file_is_not_read_as_another_version(version):
    with pytest.raises(StorageError, match="damaged"):
        loads(SAVED[:7] + bytes([version]) + SAVED[8:])
