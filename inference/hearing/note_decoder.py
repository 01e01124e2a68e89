"""Notes, gestures and pulses from the network's frame-by-frame outputs."""

from collections.abc import Callable, Mapping
from operator import attrgetter

import numpy as np

from tabbot.inference.hearing import heads
from tabbot.inference.hearing.note_grid import FAINTEST, SHORTEST_NOTE, NoteGrid, logit
from tabbot.inference.music.measures import distance_to_nearest
from tabbot.inference.music.performance import SLURS, FaintOnset, Note, Pulse, Technique

Clock = Callable[[np.ndarray], np.ndarray]  # fractional frames -> seconds in the file
Rescorer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # as `rescored`

_PEAK_REACH = 2  # frames either way
_STRING_FRAMES = 8
_SLUR_FRAMES = 2
_SHORTEST_VIBRATO = 12  # frames
_SUPPORT_SECONDS = 2.0
_DEAD_NOTE_CLEARANCE = 0.05  # seconds from any pitched note
_LEAST_BEND = 0.3  # semitones
_BEND_EDGES = (1.4, 2.65)  # a whole step is by far the commonest, so it gets the doubt


def decode_notes(
    grid: NoteGrid,
    classes: heads.Classes,
    thresholds: Mapping[str, float],
    clock: Clock,
    rescore: Rescorer | None = None,
) -> tuple[tuple[Note, ...], tuple[FaintOnset, ...]]:
    """The notes, and the onsets too faint to be notes."""
    onsets = grid.onset
    frames, pitches, exact = peaks(onsets, FAINTEST)
    odds = onsets[frames, pitches].astype(float)
    confidence = sigmoid(rescore(frames, pitches, odds) if rescore else odds).round(3)
    kept = confidence > thresholds["onset"]
    found = (clock(exact), pitches + classes.pitches.start, confidence)
    faint = map(FaintOnset, *(column[~kept].tolist() for column in found))
    frames, pitches, exact, confidence = frames[kept], pitches[kept], exact[kept], confidence[kept]
    ends = _ends(_silent(grid, thresholds["sounding"]), frames, pitches)

    # Every frame of every note, end to end, so that each measure is one reduction.
    lengths = ends - frames
    firsts = np.cumsum(lengths) - lengths
    ages = np.arange(lengths.sum()) - np.repeat(firsts, lengths)
    cells = grid.cells(np.repeat(frames, lengths) + ages, np.repeat(pitches, lengths))

    def mean(values: np.ndarray, first_frames: int) -> np.ndarray:
        total = np.add.reduceat(values * (ages < first_frames)[:, None], firsts)
        return total / np.minimum(lengths, first_frames)[:, None]

    evidence = mean(softmax(cells[:, heads.STRING]), _STRING_FRAMES)
    marks = sigmoid(cells[:, heads.STRING.stop :][:, : len(classes.marks)])
    at_attack, throughout = mean(marks, _SLUR_FRAMES), mean(marks, 4 * _STRING_FRAMES)
    marked = {
        mark: (at_attack if mark in SLURS else throughout)[:, index] > thresholds[mark]
        for index, mark in enumerate(classes.marks)
    }
    lift = cells[:, heads.BEND]
    tops = np.maximum.reduceat(np.minimum(lift, np.roll(lift, 2)) * (ages >= 2), firsts)
    marked[Technique.BEND] = tops > thresholds[Technique.BEND]
    if Technique.VIBRATO in marked:
        marked[Technique.VIBRATO] &= lengths >= _SHORTEST_VIBRATO
    bends = np.where(marked[Technique.BEND], np.digitize(tops, _BEND_EDGES) + 1, 0)
    released = marked[Technique.BEND] & (lift[firsts + lengths - 2] < 0.35 * tops)
    techniques: list[frozenset[Technique]] = [frozenset()] * len(frames)
    for mark, flags in marked.items():
        for index in np.flatnonzero(flags):
            techniques[index] |= {mark}

    rows = zip(
        clock(exact).tolist(),
        clock(ends).tolist(),
        (pitches + classes.pitches.start).tolist(),
        confidence.tolist(),
        map(tuple, evidence.round(4).tolist()),
        techniques,
        bends.tolist(),
        released.tolist(),
        strict=True,
    )
    notes = sorted((Note(*row) for row in rows if row[1] > row[0]), key=attrgetter("onset", "midi"))
    return tuple(notes), tuple(sorted(faint, key=attrgetter("time")))


def decode_dead_notes(
    events: np.ndarray, notes: tuple[Note, ...], threshold: float, clock: Clock
) -> tuple[float, ...]:
    times = clock(peaks(events[:, [heads.DEAD_NOTE]], threshold)[2])
    gaps = distance_to_nearest(times, np.array([note.onset for note in notes]))
    return tuple(times[(gaps > _DEAD_NOTE_CLEARANCE) & (gaps < _SUPPORT_SECONDS)].tolist())


def decode_pulses(events: np.ndarray, clock: Clock) -> tuple[Pulse, ...]:
    frames, _, exact = peaks(events[:, [heads.BEAT]], FAINTEST)
    chances = sigmoid(events[frames][:, [heads.BEAT, heads.DOWNBEAT]].astype(float)).round(3)
    return tuple(map(Pulse, clock(exact).tolist(), *chances.T.tolist()))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def peaks(logits: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Frame, column and fractional frame of each peak in time, in order of frame."""
    frames, columns = np.nonzero(logits[_PEAK_REACH:-SHORTEST_NOTE] > logit(threshold))
    frames += _PEAK_REACH
    steps = np.arange(-_PEAK_REACH, _PEAK_REACH + 1)
    around = logits[frames[:, None] + steps, columns[:, None]]
    highest = around.argmax(axis=1) == _PEAK_REACH
    weights = sigmoid(around[highest].astype(float)) ** 2
    frames = frames[highest]
    return frames, columns[highest], frames + weights @ steps / weights.sum(axis=1)


def _silent(grid: NoteGrid, threshold: float) -> np.ndarray:
    """(frames, pitches). A bent note is far from its own pitch, so a faint sign keeps it going."""
    silent = grid.sounding <= logit(FAINTEST)
    weak = grid.channels[:, heads.SOUNDING] < logit(threshold)
    silent.put(grid.places[weak & (grid.channels[:, heads.BEND] < _LEAST_BEND)], True)
    return silent


def _ends(silent: np.ndarray, frames: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """Where each note falls silent or is struck again."""
    stops = silent.T.copy()
    stops[pitches, frames] = stops[:, -1] = True
    places, rows = np.flatnonzero(stops), pitches * len(silent)
    return places[np.searchsorted(places, rows + frames + SHORTEST_NOTE)] - rows
