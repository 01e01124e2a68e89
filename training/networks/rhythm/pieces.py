"""Notes with known beats: GuitarSet's takes, and composed parts played by a simulated player."""

from dataclasses import dataclass

import numpy as np

from tabbot.inference.arranging.rhythm.heads import METRES
from tabbot.inference.music.constants import STRINGS
from tabbot.inference.music.song import Metre
from tabbot.training.datasets.take import Annotation
from tabbot.training.networks.rhythm.compose import Event, compose
from tabbot.training.networks.rhythm.patterns import FEELS
from tabbot.training.synthesis import composing
from tabbot.training.synthesis.chance import Rng, pick
from tabbot.training.synthesis.piece import Piece

SECONDS = 28
LEAD_IN = 0.5


@dataclass(frozen=True, slots=True)
class TimedNotes:
    notes: np.ndarray  # (n, 4): onset, offset, MIDI, string; by onset
    dead_notes: np.ndarray
    beats: np.ndarray  # the first is a downbeat
    metre: Metre = METRES[0]
    swing: bool = False
    free_time: bool = False
    written: np.ndarray | None = None  # the beat on which each note is written, where known

    @property
    def tempo(self) -> float:
        return float(60 / np.diff(self.beats).mean())


def annotated_piece(annotation: Annotation) -> TimedNotes:
    notes = [(note.onset, note.offset, note.midi, note.string) for note in annotation.notes]
    return TimedNotes(np.array(notes), np.empty(0), np.array(annotation.beats))


def random_piece(rng: Rng) -> TimedNotes:
    if rng.random() < 0.25:  # patterns drawn by lot, so that the usual ones are not all it knows
        styles = ["strumming", "fingerpicking", "riff"] * 4 + ["lone_strums", "scattered_notes"]
        return _from_part(composing.compose(rng, SECONDS, style=pick(rng, styles)))
    style = pick(rng, ["strumming"] * 7 + ["arpeggio", "riff", "melody"] * 3 + ["scales"])
    simple = ["4/4", "4/4", "4/4", "sixteenths", "shuffle"]
    feel = pick(rng, simple if style == "scales" else [*simple, "3/4", "3/4", "6/8", "6/8"])
    return generated_piece(
        feel,
        style,
        rng,
        drift=pick(rng, (0, 0.03, 0.06, 0.15)),
        beginner=rng.random() < 0.2,
        free_time=rng.random() < 0.12,
    )


def _from_part(part: Piece) -> TimedNotes:
    notes = np.array([(n.onset, n.offset, n.midi, n.string) for n in part.notes if not n.dead])
    dead = np.array([note.onset for note in part.notes if note.dead])
    dead = dead[np.diff(dead, prepend=-np.inf) > 0.07]  # one for each stroke
    if not part.beats:
        return TimedNotes(notes, dead, np.arange(SECONDS), free_time=True)
    length = part.beats.index(part.downbeats[1])
    metre = next(metre for metre in METRES if metre.beats_per_bar == length)
    return TimedNotes(notes, dead, np.array(part.beats), metre)


def generated_piece(
    feel_name: str,
    style: str,
    rng: Rng,
    *,
    drift: float = 0.0,
    beginner: bool = False,
    free_time: bool = False,
) -> TimedNotes:
    """`drift` is the share by which the tempo strays each way from its mean."""
    feel = FEELS[feel_name]
    slowest, fastest = np.log(feel.tempos)
    tempo = np.exp(slowest + (fastest - slowest) * rng.beta(1.6, 4 if beginner else 1.6))
    length = feel.metre.beats_per_bar
    bars = max(round(SECONDS * tempo / 60 / length), 4)
    events = [e for e in compose(feel, style, bars, rng) if e.beat < bars * length]
    if rng.random() < 0.15:  # start on a pickup
        events = [event for event in events if event.beat >= length - 1]

    periods = 60 / tempo * _tempo_curve(bars * length, drift, rng)
    if beginner:  # the hand is late for some changes of chord
        periods *= rng.lognormal(0, 0.025, len(periods))
        periods[length - 1 :: length] *= 1 + rng.exponential(pick(rng, (0.01, 0.1)), bars)
    beats = LEAD_IN + np.concatenate([[0], periods.cumsum()])
    spans = np.array([(event.beat, event.beat + event.beats) for event in events])
    if feel.swing:
        spans += (rng.uniform(0.6, 0.69) - 0.5) * np.isclose(spans % 1, 0.5)
    times = np.interp(spans, np.arange(len(beats)), beats)
    if free_time:
        times = _rubato(times, rng)
    times[:, 0] += rng.normal(0, 0.02 if beginner else rng.uniform(0.004, 0.014), len(times))

    sweep = rng.uniform(0.08, 0.2) if beginner else rng.uniform(0.01, 0.06)
    notes = _played_notes(events, times, sweep, rng)
    dead = times[[not event.voicing for event in events], 0]
    return TimedNotes(notes[:, :4], dead, beats, feel.metre, feel.swing, free_time, notes[:, 4])


def _tempo_curve(beats: int, drift: float, rng: Rng) -> np.ndarray:
    angle = np.linspace(0, rng.uniform(0.4, 1.5) * 2 * np.pi, beats) + rng.uniform(0, 2 * np.pi)
    curve = np.sin(angle) + rng.normal() * np.linspace(-1, 1, beats)
    return np.exp(drift * (2 * (curve - curve.min()) / np.ptp(curve) - 1))


def _rubato(times: np.ndarray, rng: Rng) -> np.ndarray:
    """Phrases that hurry and linger, with pauses of any length between them."""
    knots = np.append(times[:, 0], times.max() + 0.1)
    count = len(times)
    surge = np.convolve(rng.normal(size=count + 4), np.full(5, 5**-0.5), "valid")
    stretch = np.exp(rng.uniform(0.2, 0.45) * surge + rng.normal(0, rng.uniform(0.1, 0.3), count))
    gaps = np.maximum(np.diff(knots) * stretch * pick(rng, (1, 1.2, 1.5, 3)), 0.09)
    gaps += rng.exponential(0.7, count) * (rng.random(count) < 0.1)
    return np.interp(times, knots, LEAD_IN + np.concatenate([[0], gaps.cumsum()]))


def _played_notes(events: list[Event], times: np.ndarray, sweep: float, rng: Rng) -> np.ndarray:
    """Rows of onset, offset, MIDI, string and written beat; one note at a time on a string."""
    rows: list[list[float]] = []
    ringing: dict[int, list[float]] = {}
    gaps = np.diff(times[:, 0], prepend=-np.inf, append=np.inf)
    rooms = np.minimum(gaps[:-1], gaps[1:])
    for event, (start, end), room in zip(events, times, rooms, strict=True):
        count = len(event.voicing)
        step = min(sweep, max(room, 0) * 0.45) / (STRINGS - 1)
        delays = np.cumsum(step * rng.uniform(0.6, 1.4, count))
        for string in range(STRINGS) if count == 0 or count > 4 else ():
            if string in ringing:
                ringing[string][1] = min(ringing[string][1], start)
        for (string, midi), delay in zip(event.voicing, delays, strict=True):
            onset = start + delay - delays.mean()
            if string in ringing:
                ringing[string][1] = min(ringing[string][1], onset)
            ringing[string] = [onset, min(end, onset + 3), midi, STRINGS - string, event.beat]
            rows.append(ringing[string])
    notes = np.array(sorted(rows))
    notes[:, 1] = np.maximum(notes[:, 1], notes[:, 0] + 0.04)
    return notes
