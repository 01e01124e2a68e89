"""Mistakes planted in the references of real takes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance
from tabbot.inference.music.song import Rhythm
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.written import Written
from tabbot.inference.practice.comparison import Comparison, Verdict

_SPEEDS = (0.6, 0.75, 0.9, 1.15, 1.3, 1.5)  # of the reference's time against the take's
_NOTES_A_MISTAKE = 12
_STEPS = (-3, -2, -1, 1, 2, 3)  # semitones by which a finger misses
_ROOM = 0.3  # seconds between strokes, for a note to be planted there
_TEMPO = 100.0


@dataclass(frozen=True, slots=True)
class Planted:
    reference: Transcription
    wrong: list[Note]  # of the reference, played as another pitch
    missed: list[Note]  # of the reference, not played
    extra: list[Note]  # of the take, not in the reference


def figures(counts: dict[str, Counter[str]]) -> dict[str, float]:
    found: dict[str, float] = {}
    for group, count in counts.items():
        found |= {
            f"{group}: wrong or missed notes planted": count["planted"],
            f"{group}: found": count["found"] / count["planted"],
            f"{group}: extra notes found": count["extra found"] / count["extra"],
            f"{group}: right notes blamed": count["blamed"] / count["right"],
            f"{group}: right notes unsure": count["unsure"] / count["right"],
            f"{group}: false extra notes, for each right one": count["false extra"]
            / count["right"],
        }
    return found


def written(notes: Sequence[Note], tempo: float) -> Transcription:
    """Notes as a tab file in 4/4 gives them."""
    end = max(note.offset for note in notes)
    beats = tuple(np.arange(0, end + 240 / tempo, 60 / tempo).tolist())
    ordered = tuple(sorted(notes, key=lambda note: (note.onset, note.midi)))
    part = HeardPart(Instrument.GUITAR, ordered, written=True)
    rhythm = Rhythm(tempo, beats, beats[::4])
    return arrange(Performance(0.0, end, (part,), (ChordSpan(0.0, end, None),), rhythm=rhythm))


def references(labels: Sequence[Note]) -> Iterator[Planted]:
    """The labels at other tempos, with about one note in twelve changed, added or taken out."""
    strokes = [[labels[index] for index in group] for group in group_strums(labels)]
    for seed, speed in enumerate(_SPEEDS):
        rng = np.random.default_rng([seed, len(labels)])
        count = max(min(len(labels) // _NOTES_A_MISTAKE, len(strokes) // 4), 2)
        kinds = dict(zip(rng.permutation(len(strokes)).tolist(), range(seed, seed + count)))  # noqa: B905
        kept, wrong, missed, extra = [], [], [], []
        for index, stroke in enumerate(strokes):
            kind = ("wrong", "missed", "wrong", "extra")[kinds[index] % 4] if index in kinds else ""
            note = stroke[rng.integers(len(stroke))]
            other = int(rng.choice([note.midi + step for step in _STEPS]))
            following = strokes[index + 1][0].onset if index + 1 < len(strokes) else 0
            kept += [one for one in stroke if one is not note]
            if kind == "extra":
                extra.append(note)
            elif kind == "wrong" and all(one.midi != other for one in stroke):
                wrong.append(replace(note, midi=other))
            else:
                kept.append(note)
            if kind == "missed" and following - stroke[-1].onset > _ROOM:
                missed.append(Note((following + stroke[-1].onset) / 2, following, other))
        kept, wrong, missed = (
            [Note(speed * one.onset, speed * one.offset, one.midi) for one in notes]
            for notes in (kept, wrong, missed)
        )
        yield Planted(written([*kept, *wrong, *missed], _TEMPO / speed), wrong, missed, extra)


def _without_rhythm(reference: Transcription) -> Transcription:
    """As typed tab gives it: the strokes evenly spaced. Its notes stay in the same order."""
    notes = reference.notes
    places = {index: place for place, group in enumerate(group_strums(notes)) for index in group}
    spaced = [
        Note(places[index] / 4 + index * 1e-6, (places[index] + 1) / 4, note.midi)
        for index, note in enumerate(notes)
    ]
    tab = written(spaced, _TEMPO)
    return replace(tab, performance=replace(tab.performance, written=Written(has_rhythm=False)))


def typed(planted: Planted) -> Planted:
    reference = _without_rhythm(planted.reference)
    pairs = zip(planted.reference.notes, reference.notes, strict=True)
    moved = {(old.onset, old.midi): new for old, new in pairs}
    wrong, missed = ([moved[n.onset, n.midi] for n in ns] for ns in (planted.wrong, planted.missed))
    return Planted(reference, wrong, missed, planted.extra)


def tally(planted: Planted, comparison: Comparison) -> Counter[str]:
    """A note that is left out of the comparison is neither found nor blamed."""
    mistakes = {(note.onset, note.midi) for note in (*planted.wrong, *planted.missed)}
    count = Counter(planted=len(mistakes), extra=len(planted.extra))
    count["right"] = len(planted.reference.notes) - len(mistakes)
    for note in comparison.notes:
        if (note.written, note.midi) in mistakes:
            count["found"] += note.verdict.is_mistake
        else:
            count["blamed"] += note.verdict.is_mistake
            count["unsure"] += note.verdict == Verdict.UNSURE
    for one in comparison.extra:
        real = any(n.midi == one.midi and abs(n.onset - one.onset) < 0.1 for n in planted.extra)
        count["extra found" if real else "false extra"] += 1
    return count
