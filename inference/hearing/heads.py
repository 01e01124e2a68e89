"""The layout of the default network's outputs, shared by training and serving."""

from tabbot.inference.music.chord import QUALITIES, Chord
from tabbot.inference.music.constants import HIGHEST_MIDI, LOWEST_MIDI, STRINGS
from tabbot.inference.music.performance import Technique

CHORD_STRIDE = 4  # frames to one step of the chord outputs

# "notes": (frames, pitches, NOTE_CHANNELS). All are logits except BEND, which is semitones.
MARKS = (Technique.SLIDE, Technique.LEGATO, Technique.VIBRATO, Technique.PALM_MUTE)
ONSET, SOUNDING, BEND = 0, 1, 2
STRING = slice(3, 3 + STRINGS)
MARK = slice(STRING.stop, STRING.stop + len(MARKS))
NOTE_CHANNELS = MARK.stop

# "events": (frames, EVENT_CHANNELS) logits
BEAT, DOWNBEAT, DEAD_NOTE = 0, 1, 2
EVENT_CHANNELS = 3

# "chords": (frames / CHORD_STRIDE, len(CHORDS)) logits; "bass": (frames / CHORD_STRIDE, 12) logits
CHORDS: tuple[Chord | None, ...] = (
    None,
    *(Chord(root, quality) for quality in QUALITIES for root in range(12)),
)
OUTPUTS = ("notes", "events", "chords", "bass")

# Written into the manifest, so that a model made for other classes is refused.
CLASSES = {
    "pitches": list(range(LOWEST_MIDI, HIGHEST_MIDI + 1)),
    "marks": [mark.value for mark in MARKS],
    "chords": [chord.label if chord else "N" for chord in CHORDS],
}
