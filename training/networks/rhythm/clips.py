"""Training clips: pieces stretched, cropped and misheard, at their own tempo and at a rival one."""

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.features import ONE_STROKE, at_tempos, describe, nearby
from tabbot.inference.arranging.rhythm.tempo import COUNTED, candidate_tempos
from tabbot.inference.music.song import Metre
from tabbot.training.networks.rhythm.pieces import TimedNotes
from tabbot.training.synthesis.chance import Rng, between, pick, pick_weighted

STROKES = 64
# The columns of the targets after `heads.PLACE`: 1 for a stroke, in free time, and with a rival.
PRESENT, FREE, RANKED = range(heads.PLACE.stop, heads.PLACE.stop + 3)
# A rival is as often slower as faster, so that the network learns the true odds. None: any ratio.
RIVALS = {2: 3, 3 / 2: 3.5, 3: 1, 4 / 3: 1, None: 0.8}
# These two metres are mostly taken for each other.
LIKELY_RIVALS = {Metre(3, 4): (2 / 3, 2 / 3, 2 / 3, 1 / 3), Metre(6, 8): (3 / 2, 3 / 2, 3 / 2, 3)}


def make_clip(piece: TimedNotes, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Features (2, STROKES, FEATURES) and targets (STROKES, columns)."""
    notes, dead, beats = _warped(piece, rng)
    starts = np.append(notes[np.diff(notes[:, 0], prepend=-np.inf) > ONE_STROKE, 0], np.inf)
    count = (
        STROKES if rng.random() < (0.6 if piece.free_time else 0.85) else between(rng, 5, STROKES)
    )
    latest = max(len(starts) - 1 - count, (len(starts) - 1) // 5)
    first = 0 if rng.random() < 0.4 else between(rng, 0, latest)
    start, end = starts.take([first, first + count], mode="clip")
    notes = notes[(notes[:, 0] >= start) & (notes[:, 0] < end)]
    heard = misheard(notes, rng)
    dead = dead if rng.random() < 0.7 else dead[:0]
    if rng.random() < 0.3:
        dead = np.append(dead, _stray_hits(beats, rng))
    strokes = describe(heard if len(heard) else notes, dead[(dead >= start) & (dead < end)])

    # In 7/8 there is no even beat to look for: the eighths are counted, once the metre is given.
    ranked = not (piece.free_time or piece.metre.in_eighths)
    if piece.free_time:
        tempos = rng.permutation(candidate_tempos(strokes.times, None, in_eighths=False))[:2]
    else:
        own = _proposed(strokes.times, beats, rng)
        tempos = np.outer((1, _rival(own.mean(), piece.metre, rng) if ranked else 1), own)
    features = at_tempos(strokes, tempos)[:, :STROKES]
    times = strokes.times[:STROKES]
    targets = np.zeros((STROKES, RANKED + 1), np.float32)
    targets[: len(times), PRESENT:] = 1, piece.free_time, ranked
    if not piece.free_time:
        _mark_places(targets, piece, beats, times[times < beats[-1]])
    return np.pad(features, ((0, 0), (0, STROKES - len(times)), (0, 0))), targets


def _warped(piece: TimedNotes, rng: Rng) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Notes, dead notes and beats at another tempo. Takes played to a click are made to wander."""
    composed = piece.written is not None
    end = max(piece.beats[-1], piece.notes[:, 1].max()) + 4
    source = np.concatenate([[piece.beats[0] - 4], piece.beats, [end]])
    drift = rng.normal(0, 0 if composed else pick(rng, (0, 0, 0.004, 0.01)), len(source)).cumsum()
    stretch = rng.lognormal(0, 0.04 if composed else 0.11) * np.exp(drift - drift.mean())
    target = np.cumsum(np.diff(source, prepend=source[0]) * stretch)
    notes = piece.notes[:, :3].copy()
    notes[:, :2] = np.interp(notes[:, :2], source, target)
    dead, beats = (np.interp(times, source, target) for times in (piece.dead_notes, piece.beats))
    return notes, dead, beats


def _proposed(times: np.ndarray, beats: np.ndarray, rng: Rng) -> np.ndarray:
    """A tempo for each stroke, as the search would give it: a little off, and slow to follow."""
    periods = np.interp(times, beats[:-1], nearby(np.log(np.diff(beats))[None, :, None], 6).ravel())
    followed = periods.mean() + (periods - periods.mean()) * pick(rng, (0.3, 0.7, 1, 1))
    return 60 * np.exp(rng.normal(0, pick(rng, (0.004, 0.004, 0.008, 0.025))) - followed)


def _rival(tempo: float, metre: Metre, rng: Rng) -> float:
    while True:
        ratio = (pick_weighted(rng, RIVALS) or rng.uniform(1.07, 1.9)) ** pick(rng, (1, -1))
        if metre in LIKELY_RIVALS and rng.random() < 0.5:
            ratio = pick(rng, LIKELY_RIVALS[metre])
        if COUNTED[0] < tempo * ratio < COUNTED[1]:
            return float(ratio)


def misheard(notes: np.ndarray, rng: Rng) -> np.ndarray:
    """The faults of a transcriber: notes lost, added, a little off in time and cut short."""
    notes = notes[rng.random(len(notes)) >= 0.2 * rng.random() ** 2]
    extra = notes[rng.random(len(notes)) < rng.uniform(0, 0.08)]
    extra[:, :2] += rng.exponential(0.3, (len(extra), 1)) * rng.integers(2, size=(len(extra), 1))
    extra[:, 2] += rng.choice((-12, -2, -1, 0, 1, 2, 7, 12), len(extra))
    notes = np.vstack([notes, extra])
    lengths = (notes[:, 1] - notes[:, 0]) * rng.lognormal(-0.05, rng.uniform(0, 0.35), len(notes))
    notes[:, 0] += rng.normal(0, rng.uniform(0.002, 0.012), len(notes))
    notes[:, 1] = notes[:, 0] + lengths
    notes[:, 2] += rng.integers(-4, 5)
    return notes[notes[:, 0].argsort()]


def _stray_hits(beats: np.ndarray, rng: Rng) -> np.ndarray:
    """GuitarSet does not list its muted hits, so they must not mark a clip as generated."""
    places = rng.integers(2 * len(beats), size=rng.integers(len(beats) // 2 + 1)) / 2
    places += rng.normal(0, pick(rng, (0.04, 0.3)), len(places))
    return np.interp(places, np.arange(len(beats)), beats)


def _mark_places(
    targets: np.ndarray, piece: TimedNotes, beats: np.ndarray, times: np.ndarray
) -> None:
    """Shares each stroke between the two nearest phases."""
    marks = np.append(2 * beats[0] - beats[1], beats)
    steps, late = np.divmod(np.interp(times, marks, np.arange(-1, len(beats))) * heads.PHASES, 1)
    for step, share in ((steps, 1 - late), (steps + 1, late)):
        beat, phase = np.divmod(step.astype(int), heads.PHASES)
        count = beat % piece.metre.beats_per_bar
        count = heads.columns(piece.metre).start + (
            count if piece.metre in heads.METRES else count > 0
        )
        targets[np.arange(len(times)), count * heads.PHASES + phase] = share
