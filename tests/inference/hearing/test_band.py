import io
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import tabbot
from tabbot.inference.audio.decoding import decode
from tabbot.inference.hearing import band
from tabbot.inference.hearing.onsets import Onsets
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note

LIMITS = {"onset": 0.55, "sure_source": 0.85}
GUITAR, BASS, _, KEYS = np.eye(4)
LONE = [HeardPart(Instrument.GUITAR, ())]


def onsets(*players):
    notes = (Note(n / 4, n / 4 + 0.2, 38 + n % 2, 0.9) for n in range(len(players)))
    return Onsets(tuple(notes), (), np.reshape(players, (-1, 4)))


def line(count, midi=33):
    return tuple(Note(n / 2, n / 2 + 0.5, midi) for n in range(count))


def sizes(parts):
    return {part.instrument.value: len(part.notes) for part in parts}


def stereo(left, right, rate=SAMPLE_RATE):
    file = io.BytesIO()
    soundfile.write(file, np.c_[left, right], rate, "FLOAT", format="WAV")
    return file.getvalue()


@pytest.mark.parametrize(
    ("players", "bass_chance", "expected"),
    [
        ([GUITAR] * 20 + [BASS] * 10, 0.9, {"guitar": 20, "bass": 10}),
        ([GUITAR] * 20 + [BASS] * 10, 0.3, {"guitar": 30}),  # a low riff over drums
        ([GUITAR] * 4 + [BASS] * 96, 0.9, {"bass": 96}),  # stray notes are no guitar
        ([KEYS] * 60 + [GUITAR] * 2 + [BASS] * 20, 0.9, {"bass": 20}),
        ([KEYS] * 60 + [GUITAR] * 2, 0.3, {}),
        ([], 0.9, {}),
    ],
)
def test_each_player_needs_notes_of_its_own(players, bass_chance, expected):
    bass = line(sum(player is BASS for player in players), midi=38)
    assert sizes(band.band_parts(LONE, [onsets(*players)], bass, bass_chance, LIMITS)) == expected


def test_notes_under_every_guitar_show_a_bass():
    heard = onsets(*[GUITAR] * 20, *[BASS] * 10)
    parts = band.band_parts(LONE, [heard], line(10, midi=23), 0.3, LIMITS)
    assert sizes(parts) == {"guitar": 20, "bass": 10}


@pytest.mark.parametrize(("bass_holds", "guitar_notes"), [(45, 20), (33, 30)])
def test_a_low_note_is_the_guitars_unless_the_bass_holds_it(bass_holds, guitar_notes):
    heard = onsets(*[GUITAR] * 20, *[BASS] * 10)
    heard = replace(heard, notes=tuple(replace(note, midi=45) for note in heard.notes))
    parts = band.band_parts(LONE, [heard], line(20, bass_holds), 0.9, LIMITS)
    assert sizes(parts) == {"guitar": guitar_notes, "bass": 20}


def test_the_guitar_comes_from_the_downmix_that_shows_more_of_it():
    poor, rich = onsets(*[GUITAR] * 5, *[BASS] * 9), onsets(*[GUITAR] * 30, BASS)
    for downmixes in ([poor, rich], [rich, poor]):
        assert sizes(band.band_parts(LONE, downmixes, line(9), 1, LIMITS)) == {
            "guitar": 30,
            "bass": 9,
        }


def test_widening_lifts_either_side_alike():
    noise = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32)
    left, right = (band.widened(noise / 2, sign * noise / 2).std() for sign in (1, -1))
    assert left == pytest.approx(right, rel=0.02)
    assert left > band.widened(noise, 0 * noise).std()


def test_the_side_lines_up_with_the_middle_and_only_wide_sound_has_one():
    noise = np.random.default_rng(0).normal(0, 0.1, 3 * 44_100)
    audio = decode(stereo(noise, 0 * noise, 44_100), start=0.7, end=2.5)
    assert np.allclose(audio.side()[:-200], audio.samples[:-200], atol=2e-3)
    assert decode(stereo(noise, 0.9 * noise)).side is None
    assert decode(stereo(noise, -noise)).side is None


def test_a_lone_guitar_is_not_read_twice():
    def side():
        raise AssertionError

    assert tabbot.load_model().hear(replace(decode(tabbot.EXAMPLE), side=side)).notes


def test_a_buried_guitar_at_one_side_is_heard_better(data):
    stems = {p.stem: decode(p).samples for p in data.glob("eval/multitracks/rock/*.ogg")}
    guitar = stems.pop("guitar")
    middle = sum(stems.values()) * 0.7
    audio, model = decode(stereo(middle, middle + 1.5 * guitar)), tabbot.load_model()
    wide, narrow = (sizes(model.hear(a).parts) for a in (audio, replace(audio, side=None)))
    assert wide["guitar"] > 1.2 * narrow.get("guitar", 0)


def test_a_guitar_in_drop_a_is_not_its_own_bass():
    heard = onsets(*[GUITAR] * 20)
    low = replace(heard, notes=tuple(replace(note, midi=33) for note in heard.notes))
    assert band.lies_under_guitars(line(10), heard)
    assert not band.lies_under_guitars(line(10), low)


@pytest.mark.parametrize("name", ["grunge", "rockabilly"])
def test_a_guitar_and_a_bass_need_no_drummer_to_get_their_parts(data, name):
    folder = data / "eval/multitracks" / name
    duo = sum(decode(folder / f"{part}.ogg").samples for part in ("guitar", "bass")) / 2
    assert list(sizes(tabbot.load_model().hear(decode(stereo(duo, duo))).parts)) == [
        "guitar",
        "bass",
    ]
