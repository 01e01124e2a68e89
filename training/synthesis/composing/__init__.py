"""Generated guitar pieces, for what GuitarSet lacks: open chords, riffs, gestures, low tunings."""

from tabbot.inference.music.constants import HIGHEST_MIDI, STANDARD_TUNING
from tabbot.inference.music.tuning import TUNINGS
from tabbot.training.synthesis.chance import Rng, pick, pick_weighted
from tabbot.training.synthesis.composing.comping import fingerpicking, lone_strums, strumming
from tabbot.training.synthesis.composing.lines import lick, riff, scattered_notes
from tabbot.training.synthesis.composing.song import Song
from tabbot.training.synthesis.piece import Piece

STYLES = {
    strumming: 0.25,
    lone_strums: 0.13,
    fingerpicking: 0.15,
    lick: 0.27,
    riff: 0.13,
    scattered_notes: 0.07,
}
_LOWERED = ("Drop D", "Half step down", "Whole step down", "Drop C#", "Drop C", "Drop B")


def compose(
    rng: Rng, seconds: float, *, style: str | None = None, tuning: tuple[int, ...] | None = None
) -> Piece:
    """`style` is the name of a function in STYLES; what is not given is drawn at random."""
    write = pick_weighted(rng, {f: w for f, w in STYLES.items() if style in (None, f.__name__)})
    if tuning is None:
        tuning = STANDARD_TUNING
        if rng.random() < (0.65 if write is riff else 0.2):
            tuning = TUNINGS[pick(rng, _LOWERED if rng.random() < 0.8 else list(TUNINGS))]
    song = Song(rng, seconds, tuning)
    write(song)
    piece = song.piece
    piece.notes = [note for note in piece.notes if note.midi <= HIGHEST_MIDI]
    piece.settle()
    return piece
