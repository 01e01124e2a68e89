"""The composer of all training pieces: open chords, riffs, tunes, and other metres and tunings."""

from dataclasses import replace

from tabbot.inference.music.constants import HIGHEST_MIDI, STANDARD_TUNING
from tabbot.inference.music.tuning import TUNINGS
from tabbot.training.synthesis.chance import Rng, pick, pick_weighted
from tabbot.training.synthesis.composing.bass import BASS_TUNINGS, bass_line
from tabbot.training.synthesis.composing.comping import (
    arpeggio,
    fingerpicking,
    lone_strums,
    plain_strumming,
    strumming,
)
from tabbot.training.synthesis.composing.lines import lick, riff, scattered_notes
from tabbot.training.synthesis.composing.song import Song
from tabbot.training.synthesis.composing.techniques import bends, harmonics, legato_run, tremolo
from tabbot.training.synthesis.composing.timing import Timing, play_rubato
from tabbot.training.synthesis.composing.tunes import melody, ostinato, scale_pattern
from tabbot.training.synthesis.piece import Piece

STYLES = {
    strumming: 0.18,
    lone_strums: 0.1,
    fingerpicking: 0.1,
    lick: 0.17,
    riff: 0.15,
    scattered_notes: 0.07,
    tremolo: 0.07,
    legato_run: 0.06,
    bends: 0.07,
    harmonics: 0.035,
}
# These add to rhythm, not to sound.
_ONLY_BY_NAME = (plain_strumming, arpeggio, melody, ostinato, scale_pattern)
_BY_NAME = {style.__name__: style for style in (*STYLES, *_ONLY_BY_NAME)}
_LOWERED = ("Drop D", "Half step down", "Whole step down", "Drop C#", "Drop C", "Drop B")
EXTENDED_TUNINGS = (
    (33, 40, 45, 50, 54, 59),
    (30, 37, 42, 47, 51, 56),
    (35, *STANDARD_TUNING),
    (33, *STANDARD_TUNING),
    (31, 38, 43, 48, 53, 57, 62),
)
_LOW_STYLES = (riff, tremolo, scattered_notes)
_CHORDAL = (strumming, lone_strums, fingerpicking)
_UKULELES = ((67, 60, 64, 69), (67, 60, 64, 69), (67, 60, 64, 69), (55, 60, 64, 69))


def compose(
    rng: Rng,
    seconds: float,
    *,
    style: str | None = None,
    tuning: tuple[int, ...] | None = None,
    feel: str | None = None,
    timing: Timing | None = None,
) -> Piece:
    """A guitar piece. `style` names a function, and `feel` one of FEELS; the rest is by lot."""
    write = _BY_NAME[style] if style else pick_weighted(rng, STYLES)
    if tuning is None:
        tuning = STANDARD_TUNING
        if write not in (*_CHORDAL, arpeggio, plain_strumming) and rng.random() < (
            0.25 if write in _LOW_STYLES else 0.04
        ):
            tuning = pick(rng, EXTENDED_TUNINGS)
        elif rng.random() < (0.55 if write is riff else 0.2):
            tuning = TUNINGS[pick(rng, _LOWERED if rng.random() < 0.8 else list(TUNINGS))]
    song = Song(rng, seconds, tuning, feel, timing)
    write(song)
    piece = song.piece
    piece.notes = [note for note in piece.notes if note.midi <= HIGHEST_MIDI]
    piece.settle()
    if song.timing.free_time and piece.beats:
        play_rubato(piece, rng)
    return piece


def compose_for_bass(rng: Rng, seconds: float) -> Piece:
    if rng.random() < 0.7:
        return bass_line(compose(rng, seconds, style=pick(rng, ("lick", "riff"))), rng)
    style, tuning = pick(rng, ("lick", "scattered_notes")), pick_weighted(rng, BASS_TUNINGS)
    return replace(compose(rng, seconds, style=style, tuning=tuning), instrument="bass")


def compose_for_ukulele(rng: Rng, seconds: float) -> Piece:
    style = pick(rng, (*_CHORDAL, strumming, strumming, lick)).__name__
    piece = compose(rng, seconds, style=style, tuning=pick(rng, _UKULELES))
    return replace(
        piece, notes=[n for n in piece.notes if piece.fret(n) < 16], instrument="ukulele"
    )
