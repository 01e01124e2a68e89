"""Training clips: pieces stretched, cropped and misheard, with the classes of every frame."""

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.features import FRAME_RATE, KNOWN_TEMPO, frame_features
from tabbot.inference.music.measures import distance_to_nearest
from tabbot.training.networks.rhythm.pieces import TimedNotes
from tabbot.training.synthesis.chance import Rng, pick

FRAMES = 400
IDLE = 2.5  # seconds from any note, beyond which a frame teaches nothing
HEAD_WEIGHTS = (1.0, 0.5, 0.7, 0.3)
NEW_TEMPO = 0.15  # the share of clips from a piece whose tempo changes


def make_clip(piece: TimedNotes, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Features (FRAMES, FEATURES) and targets (FRAMES, classes), each head scaled by its weight."""
    # In 7/8 there is no even beat to look for: the eighths are counted, once the metre is given.
    tempo_known = piece.metre.in_eighths or (not piece.free_time and rng.random() < 0.55)
    stretch = rng.lognormal(0, 0.13 if piece.written is None else 0.04)
    if tempo_known:
        stretch = piece.tempo / KNOWN_TEMPO * rng.lognormal(0, 0.02)
    end = max(piece.beats[-1], piece.notes[:, 1].max()) + 4
    source = np.concatenate([[piece.beats[0] - 4], piece.beats, [end]])
    wander = pick(rng, (0, 0, 0.005, 0.014)) if piece.written is None else 0
    drift = rng.normal(0, wander, len(source)).cumsum()
    if not tempo_known and rng.random() < NEW_TEMPO:
        drift += _tempo_step(piece, rng)
    target = np.cumsum(np.diff(source, prepend=source[0]) * stretch * np.exp(drift - drift.mean()))

    notes = piece.notes[:, :3].copy()
    notes[:, :2] = np.interp(notes[:, :2], source, target)
    beats, dead = (np.interp(times, source, target) for times in (piece.beats, piece.dead_notes))
    frames = FRAMES if rng.random() < 0.85 else int(rng.integers(FRAMES // 5, FRAMES))
    latest = max(notes[-1, 0] - 0.75 * frames / FRAME_RATE, notes[0, 0])
    first = notes[0, 0] if rng.random() < 0.3 else rng.uniform(notes[0, 0], latest)
    start = first - rng.uniform(0.1, 1.5)
    notes = notes[(notes[:, 0] >= first) & (notes[:, 0] < start + frames / FRAME_RATE)]
    notes[:, :2] -= start
    notes = misheard(notes, rng)
    dead = dead[(dead >= first) & (rng.random() < 0.7)] - start
    if rng.random() < 0.3:
        dead = np.append(dead, _stray_hits(beats - start, rng))

    features = frame_features(notes, dead, frames, tempo_known=tempo_known)
    targets = _targets(piece, beats - start, notes[:, 0], frames)
    padding = ((0, FRAMES - frames), (0, 0))
    return np.pad(features, padding), np.pad(targets, padding)


def _tempo_step(piece: TimedNotes, rng: Rng) -> np.ndarray:
    """A new tempo on a bar line, as the log of the stretch before each beat and at both ends."""
    line = rng.uniform(0.25, 0.75) * len(piece.beats) // piece.metre.beats_per_bar
    later = np.arange(-1, len(piece.beats) + 1) > line * piece.metre.beats_per_bar
    return later * rng.uniform(0.1, 0.5) * pick(rng, (-1, 1))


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


def _targets(piece: TimedNotes, beats: np.ndarray, onsets: np.ndarray, frames: int) -> np.ndarray:
    times = np.arange(frames) / FRAME_RATE
    position = np.interp(times, beats, np.arange(len(beats)))
    beat = np.minimum(position.astype(int), len(beats) - 2)
    turns = position[:, None] - np.arange(heads.PHASES) / heads.PHASES
    octaves = np.log2(60 / np.diff(beats)[beat, None] / heads.TEMPOS)
    tempos, count = np.exp(-np.abs(octaves) / 0.04), beat % piece.metre.beats_per_bar
    if piece.metre in heads.METRES:
        count += heads.COUNTS.index((piece.metre, 0))
    else:
        count = heads.COUNTS.index((None, 0)) + (count > 0)
    classes = (
        np.exp(9 * np.cos(2 * np.pi * turns)),
        np.hstack([tempos * (not piece.metre.compound), tempos * piece.metre.compound]),
        np.eye(len(heads.COUNTS))[count],
        np.eye(2)[np.full(frames, int(piece.free_time))],
    )
    active = distance_to_nearest(times, onsets) < IDLE
    counted = active & (times >= beats[0]) & (times < beats[-1]) & (not piece.free_time)
    masks = counted, counted & (piece.tempo < heads.TEMPOS[-1]), counted, active
    return np.hstack(
        [
            weight * mask[:, None] * values / values.sum(axis=1, keepdims=True)
            for weight, mask, values in zip(HEAD_WEIGHTS, masks, classes, strict=True)
        ]
    ).astype(np.float32)
