import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.music.chord import Chord
from tabbot.inference.music.constants import HIGHEST_FRET, HIGHEST_MIDI, LOWEST_MIDI, SAMPLE_RATE
from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.tuning import TUNINGS
from tabbot.training.datasets.take import Annotation
from tabbot.training.synthesis.composing import compose, compose_for_bass, compose_for_ukulele
from tabbot.training.synthesis.composing.bass import doubling
from tabbot.training.synthesis.composing.song import QUALITY_WEIGHTS
from tabbot.training.synthesis.composing.voicings import Voicer
from tabbot.training.synthesis.corpus import Entry, Kind, Sound
from tabbot.training.synthesis.labelling import piece_from
from tabbot.training.synthesis.partials import measure_string
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering import render
from tabbot.training.synthesis.rendering.filters import CURVE_HERTZ
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar
from tabbot.training.synthesis.rendering.sampled import SampledGuitar, restrung

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.sampled_from([0, 1, -1]))
def test_composed_pieces_have_one_note_a_string_on_real_frets(seed, strings_lower):
    piece = compose(np.random.default_rng(seed), 6)
    pitches = {(note.onset, note.midi) for note in piece.notes}
    piece.move_across_strings(strings_lower)
    for before, note in piece.with_predecessors():
        assert (note.onset, note.midi) in pitches
        assert LOWEST_MIDI <= note.midi <= HIGHEST_MIDI
        assert 0 <= piece.fret(note) <= HIGHEST_FRET
        assert before is None or before.offset <= note.onset < note.offset


@given(
    seeds,
    st.builds(Chord, st.integers(0, 11), st.sampled_from(list(QUALITY_WEIGHTS))),
    st.sampled_from(list(TUNINGS.values())),
)
def test_a_voicing_sounds_the_chord_it_is_labelled(seed, asked, tuning):
    chord, frets = Voicer(np.random.default_rng(seed), tuning).voice(asked)
    sounded = {
        (low + fret) % 12 for low, fret in zip(tuning, frets, strict=True) if fret is not None
    }
    assert chord.quality == asked.quality
    assert chord.pitch_classes - {(chord.root + 7) % 12} <= sounded <= chord.pitch_classes


@pytest.mark.parametrize(("string", "fret", "midi"), [(6, 0, 40), (6, 10, 50), (2, 5, 64)])
def test_a_modelled_note_has_its_pitch_and_its_stiffness(string, fret, midi):
    guitar = ModelledGuitar(np.random.default_rng(0), "steel")
    pitch, stiffness = measure_string(guitar.tone(midi, string, fret, SAMPLE_RATE, 0), midi)
    assert pitch == pytest.approx(midi, abs=0.06)
    assert stiffness == pytest.approx(guitar.stiffness(string, midi, fret), rel=0.15)


@pytest.mark.parametrize("sampled", [False, True])
def test_a_pitch_is_darker_and_dulls_sooner_on_a_thicker_string(sampled):
    def treble(wave, start):
        spectrum = np.abs(np.fft.rfft(wave[start : start + 2048] * np.hanning(2048)))
        return np.log(np.linalg.norm(spectrum[200:400]) / np.linalg.norm(spectrum))

    rng, levels = np.random.default_rng(0), []
    for _ in range(20):
        guitar = ModelledGuitar(rng, "electric")
        if sampled:
            entry = Entry(Kind.GUITAR, "", pitch=59, stiffness=4e-5, family="electric")
            guitar = SampledGuitar(rng, [Sound(entry, guitar.tone(59, 2, 0, SAMPLE_RATE, 0))])
        waves = guitar.tone(59, 2, 0, 12_000, 0), guitar.tone(59, 4, 9, 12_000, 0)
        levels.append([[treble(wave, start) for start in (0, 8000)] for wave in waves])
    (thin, thin_later), (thick, thick_later) = np.median(levels, axis=0)
    assert thick < thin - 0.2 and thick - thick_later > thin - thin_later + 0.3


@pytest.mark.parametrize("seed", range(6))
def test_a_restrung_note_keeps_its_pitch_and_takes_the_new_stiffness(seed):
    rng = np.random.default_rng(seed)
    guitar, fret = ModelledGuitar(rng, "steel"), int(rng.integers(12))
    old = guitar.stiffness(5, 45 + fret, fret)
    new, flat = old * rng.uniform(0.3, 3), np.ones_like(CURVE_HERTZ)
    wave = restrung(
        guitar.tone(45 + fret, 5, fret, SAMPLE_RATE, 0), 45 + fret, old, new, flat, 0 * flat
    )
    pitch, stiffness = measure_string(wave, 45 + fret)
    assert pitch == pytest.approx(45 + fret, abs=0.08)
    assert stiffness == pytest.approx(new, rel=0.2)


@given(seeds)
def test_a_doubling_bass_plays_the_guitars_notes_lower_on_its_own_neck(seed):
    rng = np.random.default_rng(seed)
    guitar = compose(rng, 4, style="riff")
    bass = doubling(guitar, rng)
    for note in bass.notes:
        assert 0 <= bass.fret(note) <= HIGHEST_FRET
        above = [n.midi - note.midi for n in guitar.notes if abs(n.onset - note.onset) < 0.2]
        assert {0, 12, 24} & set(above)


def test_a_slackened_string_is_stiffer_at_every_fret():
    guitar = ModelledGuitar(np.random.default_rng(0), "steel")
    guitar.slackness = 1
    assert guitar.stiffness(6, 43, 5) == pytest.approx(guitar.stiffness(6, 40, 0) * 2 ** (7 / 6))


@given(seeds, st.sampled_from([compose_for_bass, compose_for_ukulele]))
def test_bass_and_ukulele_pieces_lie_on_their_own_strings(seed, write):
    piece = write(np.random.default_rng(seed), 4)
    assert len(piece.tuning) in (4, 5)
    for before, note in piece.with_predecessors():
        assert piece.fret(note) >= 0
        assert before is None or before.offset <= note.onset


def test_a_harmonic_lacks_the_open_strings_other_partials():
    rng = np.random.default_rng(0)
    note = PlayedNote(0, 1, 45 + 19, 5, marks=frozenset({Technique.HARMONIC}))
    sound = render(Piece([note]), ModelledGuitar(rng, "electric"), 1, rng)
    hertz = np.abs(np.fft.rfft(sound * np.hanning(len(sound))))
    first, second, third, fourth = (hertz[110 * k - 8 : 110 * k + 8].max() for k in range(1, 5))
    assert third > 10 * max(first, second, fourth)


def labelled(pitch_at):
    times = np.arange(0, 1, 0.0116)
    contour = np.column_stack([times, pitch_at(times)])
    note = Note(0, 1, round(contour[:, 1].mean()), string=3)
    return piece_from(Annotation((note,), (contour,))).notes[0]


def test_a_contour_tells_a_bend_from_a_jump_and_from_vibrato():
    bent = labelled(lambda t: np.interp(t, (0.1, 0.3), (62, 64)))
    assert (bent.midi, round(bent.bend.semitones)) == (62, 2)
    assert labelled(lambda t: np.where(t < 0.1, 62, 64)).bend is None
    assert labelled(lambda t: 62 + 0.2 * np.sin(2 * np.pi * 6 * t)).marks == {"vibrato"}
