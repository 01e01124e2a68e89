import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.bands import players
from tabbot.training.synthesis.bands.drummer import DRUMS, drum_part
from tabbot.training.synthesis.bands.instruments import perform, synthesiser
from tabbot.training.synthesis.bands.lead_sheet import lead_sheet_of, write_lead_sheet

seeds = st.integers(0, 10_000).map(np.random.default_rng)


@given(seeds)
@settings(max_examples=40)
def test_a_lead_sheet_covers_the_clip_and_survives_as_a_piece(rng):
    sheet = write_lead_sheet(rng, 16)
    assert sheet.beats[0] < 0.1
    assert np.all(np.diff(sheet.beats) > 0) and np.all(np.diff(sheet.changes) > 0)
    again = lead_sheet_of(sheet.as_piece())
    assert (again.beats_per_bar, again.chords) == (sheet.beats_per_bar, sheet.chords)
    assert {event.midi for event in drum_part(sheet, rng)} <= set(DRUMS)


@given(seeds)
@settings(max_examples=40)
def test_voicings_sound_their_chord_over_its_bass(rng):
    voicings = (
        players.guitar_voicing(rng, whole=True),
        players.keyboard_voicing(rng, left_hand=True),
    )
    for chord in write_lead_sheet(rng, 16).chords:
        for pitches in (voicing(chord) for voicing in voicings):
            fifth, ninth = (chord.root + 7) % 12, (chord.root + 2) % 12
            held = {midi % 12 for midi in pitches}
            assert chord.pitch_classes - {fifth} <= held <= chord.pitch_classes | {ninth}
            assert pitches[0] % 12 == (chord.root if chord.bass is None else chord.bass)


def test_a_note_sounds_at_its_time_and_pitch():
    rng = np.random.default_rng(0)
    sheet = write_lead_sheet(rng, 8)
    beat = int(np.searchsorted(sheet.beats, 1))
    tone = synthesiser(0, rng, sub=True)
    sound = perform([players.Event(beat, 2, 45)], sheet, tone, 4 * SAMPLE_RATE, rng)
    assert np.flatnonzero(sound)[0] / SAMPLE_RATE == pytest.approx(sheet.beats[beat], abs=0.04)
    assert np.abs(np.fft.rfft(sound)).argmax() / 4 == pytest.approx(110, abs=1)
