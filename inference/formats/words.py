"""The words around the music, worded once for every format."""

import unicodedata
from collections.abc import Sequence
from string import digits

from tabbot.inference.arranging import harmony
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.performance import Note
from tabbot.inference.music.score import Bar, Score
from tabbot.inference.music.song import Key

NO_CHORDS = "No chords were heard in this take."
_LONGEST_TITLE = 120
_MOST_CHANGES = 3  # of tempo or metre that a heading lists
_DIRECTION_OVERRIDES = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))


def clean_title(score: Score) -> str:
    """The title on one line, without anything that a terminal, a parser or an encoder acts on."""
    kept = (
        " " if unicodedata.category(char) in ("Cc", "Cs") or char in _DIRECTION_OVERRIDES else char
        for char in unicodedata.normalize("NFC", score.title)
        if char not in "\ufffe\uffff"  # XML cannot hold these
    )
    return " ".join("".join(kept).split())[:_LONGEST_TITLE].rstrip()


def title_in(score: Score, encoding: str) -> str:
    """The title, with the letters that an encoding lacks transliterated."""
    title = clean_title(score)
    if title.isascii():
        return title
    from anyascii import anyascii

    spelled = (char if char.encode(encoding, "ignore") else anyascii(char) for char in title)
    return "".join(spelled)[:_LONGEST_TITLE]


def pace(score: Score) -> str:
    if score.free_time:
        return "free time"
    opening = f"{score.tempo:.0f} bpm in {score.metre}" + (", swung" if score.swing else "")
    later = [f"{change} from bar {bar.number}" for bar in score.bars if (change := change_at(bar))]
    if len(later) > _MOST_CHANGES:
        later[_MOST_CHANGES - 1 :] = [f"and {len(later) - _MOST_CHANGES + 1} more changes"]
    return ", ".join([opening, *later])


def change_at(bar: Bar) -> str:
    """What is printed over a bar on which the tempo or metre changes, such as `90 bpm 3/4`."""
    return " ".join([f"{bar.tempo:.0f} bpm"] * bar.new_tempo + [str(bar.metre)] * bar.new_metre)


def setup(score: Score) -> str:
    """What to play and how to tune it, such as `Guitar: Drop D tuning (D A D G B e), capo 2`."""
    strings = " ".join(score.string_names)
    named = score.tuning_name.upper().replace(" ", "") != strings.upper().replace(" ", "")
    tuning = f"{score.tuning_name} tuning ({strings})" if named else f"Tuning {strings}"
    return f"{score.instrument.title()}: {tuning}" + (f", capo {score.capo}" if score.capo else "")


def facts(score: Score) -> list[str]:
    lines = [f"Key of {score.key_name}, {pace(score)}", setup(score)]
    if shift_of(score) % 12 and any(mark.chord for bar in score.bars for mark in bar.chords):
        shapes = harmony.key_name(written_key(score))
        lines.append(f"Play the shapes of {shapes}; they sound in {score.key_name}")
    return lines


def shift_of(score: Score) -> int:
    """Semitones by which the chords sound above their names."""
    return harmony.chart_shift(score.instrument, score.tuning, score.capo)


def written_key(score: Score) -> Key:
    return key_of(score).transposed(-shift_of(score))


def sounding_name(chord: Chord | None, score: Score) -> str:
    return harmony.chord_name(chord, key_of(score))


def bar_label(bar: Bar, score: Score) -> str:
    """A bar's number, or in free time its place in the recording; "?" marks a doubtful one."""
    minutes, seconds = divmod(round(bar.start), 60)
    return (f"{minutes}:{seconds:02}" if score.free_time else str(bar.number)) + "?" * bar.doubtful


def key_of(score: Score) -> Key:
    return Key((7 * score.key_fifths + 9 * score.key_minor) % 12, score.key_minor)


def key_symbol(key: Key) -> str:
    """Such as Eb or F#m."""
    return harmony.key_name(key).split()[0] + "m" * key.minor


def note_name(midi: int, score: Score, *, octave: bool = True) -> str:
    name = harmony.note_name(midi, key_of(score))
    return name if octave else name.rstrip(f"-{digits}")


def unplayable_text(notes: Sequence[Note], score: Score) -> str:
    return " ".join(["unplayable:", *(note_name(note.midi, score) for note in notes)])
