import json

import numpy as np
import pytest

import tabbot
from tabbot.inference.audio.decoding import Audio, decode
from tabbot.inference.hearing import song
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.constants import FRAME_RATE, SAMPLE_RATE
from tabbot.inference.music.performance import Performance
from tabbot.training.datasets.catalogue import takes_of
from tabbot.training.evaluation.scoreboard.measures import song_measures
from tabbot.training.evaluation.scoreboard.serving import serve
from tabbot.training.synthesis.bands import players
from tabbot.training.synthesis.bands.instruments import perform, synthesiser
from tabbot.training.synthesis.bands.lead_sheet import LeadSheet

CHORDS = (Chord(9, "min"), Chord(5, "maj"), Chord(0, "maj"), Chord(7, "maj")) * 2


@pytest.fixture(scope="module")
def model():
    return tabbot.load_model()


def test_a_synthesiser_gets_a_chart_and_no_instrument(model):
    rng, changes = np.random.default_rng(3), tuple(range(0, 32, 4))
    sheet = LeadSheet(np.arange(33) / 2, 4, (0, None, 0.5, None), frozenset(), 9, changes, CHORDS)
    events = players.held(sheet, players.keyboard_voicing(rng, left_hand=True), rng)
    take = serve(model, perform(events, sheet, synthesiser(0, rng), 16 * SAMPLE_RATE, rng))
    assert tuple(span.chord for span in take.chords if span.chord) == CHORDS
    assert json.loads(tabbot.export(take, tabbot.Format.JSON))["instrument"] is None
    assert "Am" in tabbot.export(take, tabbot.Format.TEXT).decode()
    assert tabbot.loads(tabbot.dumps(take)) == take


def test_a_lone_guitar_is_only_glanced_at(model, monkeypatch):
    monkeypatch.setattr(song, "joined_outputs", None)
    assert not model.hear(decode(tabbot.EXAMPLE)).ensemble


def test_a_real_band_gets_its_chords_and_bars(model, data):
    band = next(take for take in takes_of("multitracks", data) if take.name == "beatles")
    assert song.glance(band.samples())[0]
    for hits, total in song_measures(band.annotation, serve(model, band.samples())).values():
        assert hits / total > 0.85


def test_a_bass_is_no_drummer_unless_one_plays(model, data):
    bass, drums = (decode(data / f"eval/multitracks/grunge/{s}.ogg") for s in ("bass", "drums"))
    assert not model.hear(bass).ensemble
    assert model.hear(Audio(bass.samples + drums.samples)).ensemble


@pytest.mark.parametrize("stem", ["voice", "drums"])
def test_a_lone_singer_or_drummer_is_refused(model, data, stem):
    with pytest.raises(tabbot.NoGuitarError):
        model.hear(Audio(decode(data / f"eval/multitracks/rock/{stem}.ogg").samples))


@pytest.mark.parametrize("name", ["2-37806-D", "3-154926-B"])
def test_a_drone_is_no_chord(data, name):
    drone = decode(data / f"noise/{name}.ogg")
    nothing = Performance(0, drone.end, (), ())
    assert song.hear_song(nothing, drone.samples, lambda frames: frames / FRAME_RATE) is None
