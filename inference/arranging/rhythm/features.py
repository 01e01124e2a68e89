"""What the beat network sees of the notes. Nothing here depends on the key."""

from collections.abc import Iterator

import numpy as np

from tabbot.inference.arranging.rhythm import periodicity

FRAME_RATE = 25
KNOWN_TEMPO = 125.0  # a take whose tempo is known is stretched to this one: 12 frames a beat
FEATURES = 41 + periodicity.FEATURES

_SUBFRAMES = 2  # attacks are placed twice as finely as the frames
_ONE_STROKE = 0.06  # seconds
_MEMORY = 4.0  # seconds; longer gaps all look alike
_HARMONY_SPANS = (10, 25, 50)  # frames on each side of a possible change of chord
_NEIGHBOURS = 6  # notes on each side, among which a note may be the lowest or the highest


def frame_features(
    notes: np.ndarray, dead_notes: np.ndarray, frames: int, *, tempo_known: bool
) -> np.ndarray:
    """(frames, FEATURES) from notes (n, 3) of onset, offset and MIDI pitch, sorted by onset."""
    onsets, offsets, pitches = notes.T
    attacks = _spread(onsets, _note_features(onsets, offsets, pitches), frames)
    attacks /= np.sqrt(np.maximum(attacks[:, :1], 1))
    releases = np.sqrt(_spread(offsets, np.ones((len(notes), 1)), frames))
    dead = _spread(dead_notes, np.ones((len(dead_notes), 1)), frames)
    timed = np.hstack([attacks, releases / 2, dead]).reshape(frames, -1)

    sounding = _chroma(notes, np.ones(len(notes)), frames)
    bass = _chroma(notes, 2 ** ((pitches.min(initial=127) - pitches) / 4), frames)
    changes = [*_changes(sounding), *_changes(bass)]
    density = np.sqrt(sounding.sum(axis=1)) / 2
    flags = np.full(frames, float(tempo_known)), np.ones(frames)  # the ones mark the take's ends
    repeats = periodicity.periodicity(onsets, pitches, 60 / KNOWN_TEMPO if tempo_known else None)
    throughout = np.broadcast_to(repeats, (frames, len(repeats)))
    return np.hstack(
        [timed, np.column_stack([*changes, density, *flags]), throughout], dtype=np.float32
    )


def _note_features(onsets: np.ndarray, offsets: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    if not len(onsets):
        return np.zeros((0, 14))
    classes = pitches.astype(int) % 12
    padded = np.concatenate([[-np.inf], onsets, [np.inf]])
    until_next = padded[np.searchsorted(padded, onsets + _ONE_STROKE)] - onsets
    since_last = onsets - padded[np.searchsorted(padded, onsets - _ONE_STROKE) - 1]
    around = np.lib.stride_tricks.sliding_window_view(
        np.pad(pitches, _NEIGHBOURS, mode="edge"), 2 * _NEIGHBOURS + 1
    )
    share = np.bincount(classes, minlength=12)
    step = np.clip(np.diff(pitches, prepend=pitches[0]) / 5, -1, 1)
    gaps = offsets - onsets, until_next, since_last, *_recurrence(onsets, classes)
    return np.column_stack(
        [
            np.ones(len(onsets)),
            *(_log_time(gap) for gap in (*gaps, _recurrence(onsets, pitches)[0])),
            (pitches - np.sort(pitches)[len(pitches) // 2]) / 12,
            np.clip((54 - pitches) / 10, 0, 1),
            pitches == around.min(axis=1),
            pitches == around.max(axis=1),
            2 * share[classes] / share.max() - 1,
            step,
            np.abs(step),
        ]
    )


def _log_time(seconds: np.ndarray) -> np.ndarray:
    return np.log(np.clip(seconds, 0.04, _MEMORY) / 0.4) / 2


def _recurrence(onsets: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Seconds since an earlier stroke held a note of the same kind, and until a later one does."""
    keys = kinds * (onsets[-1] - onsets[0] + 2 * _MEMORY) + onsets
    ordered = np.concatenate([[-np.inf], np.sort(keys), [np.inf]])
    return (
        keys - ordered[np.searchsorted(ordered, keys - _ONE_STROKE) - 1],
        ordered[np.searchsorted(ordered, keys + _ONE_STROKE)] - keys,
    )


def _spread(times: np.ndarray, values: np.ndarray, frames: int) -> np.ndarray:
    """Shares each row between the two nearest subframes, which keeps its exact time."""
    length = frames * _SUBFRAMES
    position = times * FRAME_RATE * _SUBFRAMES
    inside = (position >= 0) & (position < length - 1)
    late, index = np.modf(position[inside])
    result = np.zeros((length, values.shape[1]))
    np.add.at(result, index.astype(int), values[inside] * (1 - late[:, None]))
    np.add.at(result, index.astype(int) + 1, values[inside] * late[:, None])
    return result


def _chroma(notes: np.ndarray, weights: np.ndarray, frames: int) -> np.ndarray:
    first, last = np.clip(np.rint(notes[:, :2].T * FRAME_RATE).astype(int), 0, frames)
    classes = notes[:, 2].astype(int) % 12
    steps = np.zeros((frames + 1, 12))
    np.add.at(steps, (first, classes), weights)
    np.add.at(steps, (np.minimum(np.maximum(last, first + 4), frames), classes), -weights)
    return np.maximum(steps.cumsum(axis=0)[:-1], 0)


def _changes(chroma: np.ndarray) -> Iterator[np.ndarray]:
    """How unlike the pitch classes are before and after each frame: 0 to 1; 0 beside silence."""
    frames, reach = len(chroma), max(_HARMONY_SPANS)
    totals = np.zeros((frames + 2 * reach + 1, 12))
    totals[reach + 1 : -reach] = chroma
    totals = totals.cumsum(axis=0)
    for span in _HARMONY_SPANS:
        windows = (totals[span:] - totals[:-span])[reach - span :][: frames + span]
        lengths = np.sqrt(np.einsum("ij,ij->i", windows, windows))
        scales = 1 / (lengths + 1e-2)
        heard = (lengths * scales) ** 2
        alike = np.einsum("ij,ij->i", windows[:frames], windows[span:])
        yield heard[:frames] * heard[span:] - alike * scales[:frames] * scales[span:]
