"""Makes the chords that a model heard follow the notes of an instrument that plays alone.

A model knows few qualities and smooths over quick changes. Its chords stand wherever the notes do
not plainly say otherwise, since it also hears what was too faint to become a note.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

import numpy as np

from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.chord import QUALITIES, Chord, ChordSpan
from tabbot.inference.music.performance import Note
from tabbot.inference.music.viterbi import steadiest_choices

EARLY = 0.1  # seconds by which a strum may start before its chord
BASS_REGISTER = 53  # MIDI; a lowest note from here up may be only the edge of a partial strum
_OPEN_D = 50  # an upstroke seldom reaches lower
_LONGEST_STROKE = 1.0  # seconds for which one stroke counts
_OVERLAP = 0.08  # seconds by which the notes of a line may run together

# Finding changes. Scores are for each second that a stroke lasts.
_FOREIGN, _MISSING, _ON_ITS_ROOT = 3.0, 1.0, 1.0
_PASSING = 0.2  # a single note's or a double stop's share of `_FOREIGN`
_AS_HEARD = 2.6
_UNNAMED = 4.4  # for a whole chord under "no chord"
_WORST = 8.0  # so that the open strings brushed between two chords do not make a third
_CHANGE = 2.2
_CHORDAL_TAKE = 0.4  # of the time; the odd chord in a solo stays unnamed

# Naming a stretch, from the share of it in which each pitch class sounds.
_TO_KEEP, _TO_ADD = 0.1, 0.45
_MARGIN, _NEW_TRIAD = 0.1, 0.3
_POWER_SHARE = 0.75
_RIFF, _RIFF_SHARE = 6, 0.3  # power chords in the take, and among its chords
# Lowest notes on which a lone power chord is not just the half-heard strum of an open chord.
_SURE_POWER = frozenset(range(52)) - {40, 43, 45, 48, 50}

_CHORDS = tuple(Chord(root, quality) for quality in QUALITIES for root in range(12))
_ROOTS = np.array([chord.root for chord in _CHORDS])
_COLUMNS = {chord: column for column, chord in enumerate(_CHORDS)}
_UNUSUAL = {"maj": 0, "min": 0, "5": 0, "7": 0.2, "min7": 0.2, "maj7": 0.3, "sus4": 0.3}
_RARITY = np.array([_UNUSUAL.get(chord.quality, 0.5) for chord in _CHORDS])


@dataclass(frozen=True, slots=True)
class Strokes:
    """Notes struck together, one row a stroke."""

    onsets: list[float]
    seconds: np.ndarray  # until the next
    pitches: list[list[int]]  # rising
    lowest: np.ndarray
    struck: np.ndarray  # (strokes, 12 pitch classes), 0 or 1
    struck_at: np.ndarray  # (strokes, 12): the row that struck what sounds now, or -1
    power_root: np.ndarray  # the pitch class, or -1 if the stroke is no power chord

    chordal: np.ndarray  # whether it is a chord of any kind
    is_riff: bool  # power chords are a habit of this player's, and no accident

    def within(self, span: ChordSpan) -> slice:
        return slice(*(bisect_left(self.onsets, time - EARLY) for time in (span.start, span.end)))

    def sounding(self, rows: slice) -> np.ndarray:
        """(rows, 12): what is struck or still rings, leaving out what rings on from before."""
        return self.struck_at[rows] >= rows.start


def strokes_of(notes: Sequence[Note]) -> Strokes:
    groups = group_strums(notes)
    onsets = [notes[group[0]].onset for group in groups]
    struck_at = np.full((len(groups), 12), -1)
    for row, group in enumerate(groups):
        for note in map(notes.__getitem__, group):
            until = max(bisect_left(onsets, note.offset - _OVERLAP), row + 1)
            struck_at[row:until, note.midi % 12] = row
    pitches = [sorted(notes[index].midi for index in group) for group in groups]
    for row in range(1, len(groups)):
        # An upstroke misses the bass strings, but while they ring it is the same grip.
        grip = pitches[row - 1]
        partial = len(pitches[row]) > 2 and set(pitches[row]) < set(grip)
        if partial and pitches[row][0] >= _OPEN_D and struck_at[row, grip[0] % 12] >= 0:
            pitches[row] = sorted({grip[0], *pitches[row]})
            struck_at[row, grip[0] % 12] = row
    end = max((note.offset for note in notes), default=0)
    struck = (struck_at == np.arange(len(groups))[:, None]).astype(float)
    power_root = np.array([_power_root(stroke) for stroke in pitches], int)
    chordal = (power_root >= 0) | (struck.sum(axis=1) > 2)
    return Strokes(
        onsets,
        np.clip(np.diff([*onsets, end]), 0.01, _LONGEST_STROKE),
        pitches,
        np.array([stroke[0] for stroke in pitches], int),
        struck,
        struck_at,
        power_root,
        chordal,
        is_riff=bool(np.sum(power_root >= 0) >= max(_RIFF, _RIFF_SHARE * chordal.sum())),
    )


def notes_within(notes: Sequence[Note], span: ChordSpan) -> Sequence[Note]:
    times = (span.start - EARLY, span.end - EARLY)
    return notes[slice(*(bisect_left(notes, time, key=lambda note: note.onset) for time in times))]


def _power_root(pitches: list[int]) -> int:
    """A bare fourth does not count: it is as often a double stop in a solo."""
    low = pitches[0]
    steps = {(pitch - low) % 12 for pitch in pitches}
    if steps == {0, 7} and low + 7 in pitches:
        return low % 12
    return (low + 5) % 12 if steps == {0, 5} and pitches[1:3] == [low + 5, low + 12] else -1


def missed_chords(spans: Sequence[ChordSpan], strokes: Strokes) -> Iterator[ChordSpan]:
    """The stretches in which the strokes keep to another chord than the one heard."""
    if not spans or not strokes.chordal.any():
        return
    starts = [span.start - EARLY for span in spans]
    places = [max(bisect_right(starts, onset) - 1, 0) for onset in strokes.onsets]
    heard = np.array([_column(span.chord) for span in spans])[places]
    opens_span = np.diff(places, prepend=-1, append=len(spans)) != 0
    fit = _fit(strokes)
    columns = np.union1d(heard, fit[strokes.chordal, :-1].argmax(axis=1))
    as_heard = heard[:, None] == columns
    scores = (fit[:, columns] + _AS_HEARD * as_heard) * strokes.seconds[:, None]
    scores[~as_heard & (columns == len(_CHORDS))] = -_WORST  # nothing here takes a chord away
    scores[0] -= _CHANGE / 2 * ~as_heard[0]
    path = columns[steadiest_choices(scores, np.where(opens_span[:-1], _CHANGE / 4, _CHANGE))]
    row = 0
    for column, run in groupby(np.where(path == heard, len(_CHORDS), path).tolist()):
        first, row = row, row + len(list(run))
        if column < len(_CHORDS) and strokes.chordal[first:row].any():
            before, after = spans[places[first]], spans[places[row - 1]]
            start = before.start if opens_span[first] and before.chord else strokes.onsets[first]
            end = after.end if opens_span[row] else strokes.onsets[row]
            if after.chord is None:
                end = min(end, strokes.onsets[row - 1] + 2 * _LONGEST_STROKE)
            yield ChordSpan(start, end, _CHORDS[column])


def named_by_its_notes(span: ChordSpan, strokes: Strokes) -> ChordSpan:
    """The span under the name that says what sounds through most of it."""
    rows, heard = strokes.within(span), span.chord
    if heard is None:
        return span
    seconds, sounding, lowest = strokes.seconds[rows], strokes.sounding(rows), strokes.lowest[rows]
    roots = strokes.power_root[rows]
    power = roots >= 0
    # In a riff one power chord may ring into the next, which makes no fuller chord of them.
    full = (sounding.sum(axis=1) > 2) & ~power
    third = sounding[full][:, [heard.root, (heard.root + (heard.third or 0)) % 12]].all(axis=1)
    mostly_power = seconds[power].sum() > _POWER_SHARE * seconds[power | full].sum()
    believable = strokes.is_riff or all(
        len(pitches) <= 3 and pitches[0] in _SURE_POWER for pitches in strokes.pitches[rows]
    )
    if mostly_power and believable and power.sum() > 2 * third.sum():
        weights = np.bincount(roots[power], seconds[power], 12)
        weights[heard.root] *= 2
        return replace(span, chord=Chord(int(weights.argmax()), "5"))
    if not full.any():
        return span
    shares = seconds[full] @ sounding[full] / seconds[full].sum()
    low = lowest < min(lowest.min() + 3, BASS_REGISTER)
    bass = np.bincount(lowest[low] % 12, seconds[low], 12).argmax() if low.any() else heard.root
    chord = _best_name(heard, shares, strokes.struck[rows].sum(axis=0), int(bass))
    if chord.root == heard.root and heard.bass in chord.pitch_classes:
        chord = replace(chord, bass=heard.bass)
    return replace(span, chord=chord)


def _best_name(heard: Chord, shares: np.ndarray, strikes: np.ndarray, bass: int) -> Chord:
    """On the root heard, or on the bass if that is foreign to it. Arrays are by pitch class."""
    tones, essential = _templates()
    own = _column(heard)
    worth = np.clip(shares / np.where(tones[own], _TO_KEEP, _TO_ADD) - 1, -1, 1)
    scores = essential @ worth + (tones - essential) @ np.maximum(worth, 0) - _RARITY / 2
    root = heard.root if bass in heard.pitch_classes else bass
    scores += _ON_ITS_ROOT / 2 * (root == _ROOTS)
    triad = np.zeros(12)
    triad[[(heard.root + step) % 12 for step in QUALITIES[heard.quality] if 2 < step < 9]] = 1
    scores -= _NEW_TRIAD * ((1 - tones) @ triad > 0)
    adds = (essential @ (1 - tones[own])) > 0
    allowed = (
        np.isin(_ROOTS, (heard.root, root))
        & (essential @ (worth < 0) == 0)
        & (adds | ((1 - tones) @ triad == 0))  # an unheard third or fifth is no evidence
        & ((1 - tones) @ (shares >= _TO_ADD) == 0)
    )
    if strikes[(heard.root + 2) % 12] < 2:  # one stray open string makes no added ninth
        allowed[[_COLUMNS[Chord(heard.root, quality)] for quality in ("maj(9)", "min(9)")]] = False
    best = int(np.where(allowed, scores, -np.inf).argmax())
    return _CHORDS[best if allowed[best] and scores[best] > scores[own] + _MARGIN else own]


def _fit(strokes: Strokes) -> np.ndarray:
    """(strokes, chords and then no chord)"""
    tones, essential = _templates()
    struck, lowest, chordal = strokes.struck, strokes.lowest, strokes.chordal[:, None]
    recent = np.minimum(np.roll(lowest, 1), np.roll(lowest, 2))  # an upstroke misses the bass
    bass = np.where((lowest < BASS_REGISTER) & (lowest < recent + 5), lowest % 12, -1)
    rooted = np.where(strokes.power_root < 0, bass, strokes.power_root)[:, None] == _ROOTS
    foreign = _FOREIGN * (struck @ (1 - tones).T)
    whole = _ON_ITS_ROOT * rooted - foreign - _MISSING * ((1 - struck) @ essential.T) - _RARITY
    fit = np.where(chordal, np.maximum(whole, _AS_HEARD - _WORST), -_PASSING * foreign)
    solo = strokes.seconds @ strokes.chordal < _CHORDAL_TAKE * strokes.seconds.sum()
    return np.hstack([fit, (0 if solo else -_UNNAMED) * chordal])


def _column(chord: Chord | None) -> int:
    return _COLUMNS[replace(chord, bass=None)] if chord else len(_CHORDS)


@cache
def _templates() -> tuple[np.ndarray, np.ndarray]:
    """Each (chords, 12): all of a chord's pitch classes, and its essential ones."""
    tones, essential = np.zeros((2, len(_CHORDS), 12))
    for row, chord in enumerate(_CHORDS):
        tones[row, list(chord.pitch_classes)] = essential[row, list(chord.essential)] = 1
    return tones, essential
