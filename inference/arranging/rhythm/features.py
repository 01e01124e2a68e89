"""What the beat network sees of each stroke. Nothing depends on the key or the beat's phase."""

from typing import NamedTuple

import numpy as np

from tabbot.inference.arranging.rhythm.paths import turned

FEATURES = 121  # the first is 1, which tells strokes from padding
ONE_STROKE = 0.05  # seconds between its notes
# Cycles a beat. The features end with the cosines and the sines of the first RESONANCES of them.
CYCLES = np.array([1 / 4, 1 / 3, 1 / 2, 1, 2, 3, 4, 6])
RESONANCES = 6

_MEMORY = 6.0  # seconds; longer gaps all look alike
_HARMONY_SPANS = np.array([1, 2, 4, 8])  # strokes on each side of a possible change of chord
_NEIGHBOURS = np.arange(-4, 5)  # strokes among which one may be the lowest or the highest
_NEAR, _FAR = 6, 16  # strokes on each side that are averaged
_LAGS = np.arange(1, 9)  # beats
_CLASSES = np.arange(12)
_IN_KEY = np.isin((_CLASSES[:, None] - _CLASSES) % 12, (0, 2, 4, 5, 7, 9, 11)).astype(float)
# Centres of overlapping bands:
_LEAPS = np.array([0, 1, 2, 3.5, 5, 7, 12])  # semitones
_TEMPOS = np.log([45, 62, 85, 115, 155, 210], dtype=np.float32)
_GAPS = np.array([2, 3, 4, 6, 8, 9, 12, 16, 18, 24, 30, 36, 48], np.float32) / 12  # beats


class Strokes(NamedTuple):
    times: np.ndarray  # (strokes,)
    features: np.ndarray  # (strokes, some): those that hold at any tempo
    outline: np.ndarray  # (strokes,) the lowest and the highest pitch, as one complex number


def describe(notes: np.ndarray, dead_notes: np.ndarray) -> Strokes:
    """`notes` is (n, 3): onset, offset and MIDI pitch."""
    centre = np.sort(notes[:, 2])[len(notes) // 2] if len(notes) else 55
    dead = dead_notes[:, None] * (1, 1, 0) + (0, 0.05, centre)
    rows = np.concatenate([notes, dead])
    order = rows[:, 0].argsort(kind="stable")
    (onsets, offsets, pitches), pitched = rows[order].T, order < len(notes)
    opens = np.concatenate([[True], onsets[1:] - onsets[:-1] > ONE_STROKE])
    firsts, stroke = opens.nonzero()[0], opens.cumsum() - 1
    sizes, classes, heights = np.bincount(stroke), pitches.astype(int) % 12, pitches - centre
    spans = offsets - onsets, *_recurrence(onsets, classes), _recurrence(onsets, pitches)[0]
    each = np.array([onsets, heights, pitched, *_log_time(np.array(spans))])
    means = np.add.reduceat(each, firsts, axis=1) / sizes
    last_onset, high, _, longest, newest, *_ = np.maximum.reduceat(each, firsts, axis=1)
    times, low = means[0], np.minimum.reduceat(heights, firsts)
    gaps = np.minimum(_gaps(times), _MEMORY)
    sweep = np.add.reduceat((onsets - times[stroke]) * heights, firsts) / sizes
    before, after = np.sort(offsets).searchsorted(times + np.array([[-0.2], [0.1]]))
    cells, size = stroke * 12 + classes, len(firsts) * 12
    chroma = np.bincount(cells, pitched, size).reshape(-1, 12) / np.sqrt(sizes)[:, None]
    bass = np.bincount(cells, pitched * 2 ** (-heights / 5), size).reshape(-1, 12)
    share = chroma.sum(axis=0)
    features = (
        *(np.ones(len(times)), np.log(sizes), *means[2:], longest, newest, _log_time(gaps)),
        np.minimum(0.4 * np.exp(2 * longest) / gaps, 1.5),  # how much of the gap it fills
        np.tanh(sweep * 20),
        np.minimum(last_onset - onsets[firsts], 0.2) * 10,
        *(low / 12, high / 12, np.minimum(np.maximum((54 - centre - low) / 10, 0), 1)),
        *_contour(low, high),
        np.sqrt(after - before) / 2,  # notes let go as it is struck
        np.sqrt(np.maximum(firsts - after, 0)) / 2,  # and those that ring on
        chroma @ share / (share.max() + 1e-6) / np.sqrt(sizes),
        *_changes(np.array([chroma * np.sqrt(np.minimum(gaps, 1))[:, None], bass])),
        *chroma.T[(_CLASSES + (share @ _IN_KEY).argmax()) % 12],  # degrees of the scale
    )
    return Strokes(times, np.array(features, np.float32).T, (low + 1j * high).astype(np.complex64))


def at_tempos(strokes: Strokes, tempos: np.ndarray) -> np.ndarray:
    """(candidates, strokes, FEATURES), for `tempos` (candidates, strokes) in beats a minute."""
    gaps = _gaps(strokes.times) * tempos / 60
    places = gaps.cumsum(axis=1) - gaps
    log_tempos = np.log(tempos, dtype=np.float32)[..., None]
    cycles = turned(places[..., None] * CYCLES)
    within_beat, repeats = cycles[..., CYCLES >= 1], _repeats(places, strokes.outline)
    features = (
        strokes.features[None].repeat(len(tempos), axis=0),
        2 * (log_tempos - _TEMPOS[3]),
        _bands(log_tempos, _TEMPOS, 0.31),
        _bands(gaps.astype(np.float32)[..., None], _GAPS, 0.07 + 0.13 * _GAPS),
        # How well its neighbours keep to each part of the beat, and how far it is off them.
        np.multiply(nearby(within_beat, _NEAR), within_beat.conj(), order="C").view(np.float32),
        np.abs(nearby(within_beat, _FAR)),
        repeats[..., : len(_LAGS)],
        2 * nearby(repeats, _FAR) - 0.7,
        cycles.real[..., :RESONANCES],
        cycles.imag[..., :RESONANCES],
    )
    return np.concatenate(features, axis=-1, dtype=np.float32)


def nearby(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean of (rows, strokes, columns) over so many strokes on each side."""
    rows, count, columns = values.shape
    totals = np.zeros((rows, count + 1, columns), values.dtype)
    values.cumsum(axis=1, out=totals[:, 1:])
    index = np.arange(count)
    first, last = np.maximum(index - reach, 0), np.minimum(index + reach + 1, count)
    scale = (1 / (last - first)).astype(np.float32)[:, None]
    return (totals.take(last, axis=1) - totals.take(first, axis=1)) * scale


def _gaps(times: np.ndarray) -> np.ndarray:
    return np.concatenate([times[1:] - times[:-1], [_MEMORY]])


def _bands(values: np.ndarray, centres: np.ndarray, widths: np.ndarray | float) -> np.ndarray:
    return np.maximum(1 - np.abs(values - centres) / widths, 0)


def _log_time(seconds: np.ndarray) -> np.ndarray:
    return np.log(np.minimum(np.maximum(seconds, 0.04), _MEMORY) / 0.4) / 2


def _contour(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, ...]:
    """How low and how high each stroke is among its neighbours, and the leaps that lead to it."""
    around = np.arange(len(low)) + _NEIGHBOURS[:, None]
    lows, highs = low.take(around, mode="clip"), high.take(around, mode="clip")
    previous = len(_NEIGHBOURS) // 2 - 1
    leap = high - highs[previous]
    return (
        (lows > low).sum(axis=0) * (2 / len(_NEIGHBOURS)) - 1,
        (highs < high).sum(axis=0) * (2 / len(_NEIGHBOURS)) - 1,
        np.tanh(leap / 4),
        np.tanh((low - lows[previous]) / 4),
        *_bands(np.abs(leap)[:, None], _LEAPS, 1 + _LEAPS / 8).T,
    )


def _recurrence(onsets: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Seconds since an earlier stroke held a note of the same kind, and until a later one does."""
    keys = kinds * (onsets[-1] - onsets[0] + 2 * _MEMORY) + onsets
    ordered = np.concatenate([[-np.inf], np.sort(keys), [np.inf]])
    return (
        keys - ordered[ordered.searchsorted(keys - 2 * ONE_STROKE) - 1],
        ordered[ordered.searchsorted(keys + 2 * ONE_STROKE)] - keys,
    )


def _changes(chroma: np.ndarray) -> np.ndarray:
    """How unlike the pitch classes are before and after each stroke, from 0 to 1.

    (spans x kinds, strokes), from (kinds, strokes, 12).
    """
    kinds, count, _ = chroma.shape
    totals = np.concatenate([np.zeros((kinds, 1, 12)), chroma.cumsum(axis=1)], axis=1)
    index, here = np.arange(count), totals[:, None, :-1]
    before = here - totals.take(index - _HARMONY_SPANS[:, None], axis=1, mode="clip")
    after = totals.take(index + _HARMONY_SPANS[:, None], axis=1, mode="clip") - here
    scale = np.sqrt(np.vecdot(before, before) * np.vecdot(after, after))
    return ((scale - np.vecdot(before, after)) / (scale + 1e-4)).swapaxes(0, 1).reshape(-1, count)


def _repeats(places: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """For each of _LAGS, whether a stroke like this one comes then; and whether any does."""
    # The candidates lie end to end, well apart, so that one search serves them all.
    line = (places + np.arange(len(places))[:, None] * (places.max() + 3 * _LAGS[-1])).ravel()
    sought = line + _LAGS[:, None]
    found = ((line[1:] + line[:-1]) / 2).searchsorted(sought)
    struck = np.maximum(1 - ((line[found] - sought).astype(np.float32) / 0.2) ** 2, 0)
    outlines = outline[None].repeat(len(places), axis=0).ravel()
    alike = struck / (1 + np.abs(outlines[found] - outlines) / 3)
    return np.concatenate([alike, struck]).T.reshape(*places.shape, -1)
