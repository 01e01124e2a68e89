"""The layout of the default network's outputs, shared by training and serving."""

from dataclasses import dataclass
from typing import Any

from tabbot.inference.errors import ModelError
from tabbot.inference.music.chord import QUALITIES, Chord, chord_from_label
from tabbot.inference.music.constants import HIGHEST_MIDI, LOWEST_MIDI, STRINGS
from tabbot.inference.music.performance import Technique

CHORD_STRIDE = 4  # frames to one step of the chord outputs

# "notes": (frames, pitches, NOTE_CHANNELS). All are logits except BEND, which is semitones.
MARKS = (
    Technique.SLIDE,
    Technique.LEGATO,
    Technique.VIBRATO,
    Technique.PALM_MUTE,
    Technique.HARMONIC,
)
ONSET, SOUNDING, BEND = 0, 1, 2
STRING = slice(3, 3 + STRINGS)
MARK = slice(STRING.stop, STRING.stop + len(MARKS))
NOTE_CHANNELS = MARK.stop

# "events": (frames, EVENT_CHANNELS) logits
BEAT, DOWNBEAT, DEAD_NOTE = 0, 1, 2
EVENT_CHANNELS = 3

# "chords": (frames / CHORD_STRIDE, len(CHORDS)) logits; "bass": (frames / CHORD_STRIDE, 12) logits
CHORD_QUALITIES = (
    *("maj", "min", "5", "7", "maj7", "min7", "hdim7", "dim", "aug", "sus2", "sus4"),
    *("maj6", "min6", "maj(9)"),
)
CHORDS: tuple[Chord | None, ...] = (
    None,
    *(Chord(root, quality) for quality in CHORD_QUALITIES for root in range(12)),
)
# "sources": (frames / CHORD_STRIDE, pitches, len(SOURCES)) logits of who plays a sounding pitch
SOURCES = ("guitar", "bass", "ukulele", "other")
GUITAR, BASS, UKULELE, OTHER = range(len(SOURCES))

OUTPUTS = ("notes", "events", "chords", "bass", "sources")

# Written into the manifest, from which serving reads them back.
CLASSES = {
    "pitches": list(range(LOWEST_MIDI, HIGHEST_MIDI + 1)),
    "marks": [mark.value for mark in MARKS],
    "chords": [chord.label if chord else "N" for chord in CHORDS],
    "sources": list(SOURCES),
}


@dataclass(frozen=True, slots=True)
class Classes:
    """What a loaded model's outputs stand for."""

    pitches: range  # MIDI
    marks: tuple[Technique, ...]  # their channels follow the strings'
    chords: tuple[Chord | None, ...]
    has_sources: bool  # without them, every note is a guitar's

    @property
    def outputs(self) -> tuple[str, ...]:
        return OUTPUTS if self.has_sources else OUTPUTS[:-1]


def read_chords(labels: list[str]) -> tuple[Chord | None, ...]:
    return tuple(None if label == "N" else chord_from_label(label) for label in labels)


def read_classes(listed: dict[str, list[Any]]) -> Classes:
    """From a manifest's `classes`."""
    unknown = ModelError("That model knows other pitches or chords than this tabbot does.")
    try:
        pitches = range(listed["pitches"][0], listed["pitches"][-1] + 1)
        marks = tuple(map(Technique, listed["marks"]))
        chords = read_chords(listed["chords"])
    except (LookupError, ValueError, TypeError, AttributeError) as error:
        raise unknown from error
    named = all(chord.quality in QUALITIES for chord in chords if chord)
    sources = tuple(listed.get("sources", ()))
    named &= sources in ((), SOURCES)
    if list(pitches) != listed["pitches"] or None not in chords or not named:
        raise unknown
    return Classes(pitches, marks, chords, bool(sources))
