"""Works out a six-string guitar's tuning from its low notes, strings and chord shapes."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT, find_candidates
from tabbot.inference.arranging.fingering.groups import as_members, string_evidence
from tabbot.inference.arranging.fingering.shape_index import NO_SHAPE, OPEN_SHAPE, shape_index
from tabbot.inference.arranging.fingering.standard_shapes import family
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Note
from tabbot.inference.music.tuning import TUNINGS, Tuning, with_capo

# Log odds against standard. A lower tuning can play all that a higher one can, so it costs more.
_PRIORS = {
    "Standard": 0.0,
    "Half step down": -5.1,
    "Drop D": -5.6,
    "Whole step down": -8.0,
    "Drop C#": -9.5,
    "Drop C": -10.5,
    "Drop B": -13.0,
    "C# standard": -13.0,
    "C standard": -15.3,
    "B standard": -16.3,
    "DADGAD": -9.0,
    "Open G": -9.6,
    "Open D": -9.3,
    "Open E": -9.2,
}
# Log odds for each unit of a cue. Counts are logarithmic: a repeat is not fresh evidence.
_CUES = {
    "too low": -6.7,  # pitches under the lowest string
    "misplaced": -3.2,  # notes heard on strings that are tuned above them
    "low string": 3.2,  # share of the notes that are the open low string
    "open strings": 0.7,  # share of the notes heard on open strings
    "unplayable": -2.9,  # chords beyond one hand
    "odd shape": -1.7,  # chords that are an open shape in another tuning and no shape in this
}
_COMMONEST_CHORDS = 24
_FULL_CHORD = 4  # notes
_STRAY_SHARE = 0.002  # of a take's notes may be misheard at any one low pitch
_FEW_STRUMS = 3


def detect_tuning(notes: Sequence[Note], groups: Sequence[Sequence[int]], capo: int = 0) -> Tuning:
    """A capo may be on in the recording or only wanted for the tab, so both are tried."""
    tunings = [TUNINGS[name] for name in _PRIORS]
    if not notes:
        return Instrument.GUITAR.usual_tuning
    setups = [with_capo(tuning, fret) for fret in sorted({0, capo}) for tuning in tunings]
    scores = np.resize(list(_PRIORS.values()), len(setups))
    for name, amounts in _cues(notes, groups, setups).items():
        scores += _CUES[name] * amounts
    return tunings[int(scores.argmax()) % len(tunings)]


def _cues(
    notes: Sequence[Note], groups: Sequence[Sequence[int]], setups: Sequence[Tuning]
) -> dict[str, np.ndarray]:
    """How much of each cue the take shows, if its open strings sound each of `setups`."""
    midi = np.array([note.midi for note in notes])
    trust = _trust(midi, np.array([note.confidence for note in notes]), groups)
    evidence, opens = string_evidence(notes), np.array(setups)

    frets = midi[:, None] - opens[:, None, :]  # (setups, notes, strings)
    on_the_neck = frets[..., 0] >= 0
    surprise = -np.log(0.02 + 0.98 * np.einsum("tns,ns->tn", frets >= 0, evidence))
    counts = np.bincount(midi, trust, 128)
    share = np.log1p(trust.sum()) / max(trust.sum(), 1)
    return {
        "too low": (np.arange(len(counts)) < opens[:, :1]) @ np.log1p(counts),
        "misplaced": np.log1p((surprise * on_the_neck) @ trust),
        "low string": share * counts[opens[:, 0]],
        "open strings": share * np.einsum("tns,ns->t", frets == 0, evidence * trust[:, None]),
        **_chord_cues(midi.tolist(), trust.tolist(), groups, setups),
    }


def _trust(midi: np.ndarray, confidence: np.ndarray, groups: Sequence[Sequence[int]]) -> np.ndarray:
    """Each note's weight. A pitch under the low E must come more than once to have any,
    unless a chord or two is all there is."""
    trust = confidence**3
    lone_chord = len(groups) <= _FEW_STRUMS and max(map(len, groups)) >= _FULL_CHORD
    needed = 0.75 if lone_chord else 1 + _STRAY_SHARE * len(midi)
    return trust * (
        (midi >= Instrument.GUITAR.usual_tuning[0]) | (np.bincount(midi, trust)[midi] > needed)
    )


def _chord_cues(
    midi: list[int], trust: list[float], groups: Sequence[Sequence[int]], setups: Sequence[Tuning]
) -> dict[str, np.ndarray]:
    counts: dict[tuple[int, ...], float] = defaultdict(float)
    for group in groups:
        if len(group) > 1:
            counts[tuple(sorted(midi[i] for i in group))] += min(trust[i] for i in group)
    chords = sorted(counts, key=lambda chord: -counts[chord] * len(chord) ** 2)[:_COMMONEST_CHORDS]
    if not chords:
        return {}

    pitches = np.tile(as_members(chords, len(setups[0])), (len(setups), 1))
    found = find_candidates(
        pitches, np.repeat(setups, len(chords), axis=0), Instrument.GUITAR.frets
    )
    setup, chord = np.divmod(found.group, len(chords))
    kinds = np.full((len(setups), len(chords)), NO_SHAPE - 1)
    for row, open_pitches in enumerate(setups):
        np.maximum.at(
            kinds[row], chord[setup == row], _kinds(found.frets[:, setup == row], open_pitches)
        )

    weight = np.log1p([counts[chord] for chord in chords])
    fullness = np.array([max(len(chord) - _FULL_CHORD + 1, 0) for chord in chords])
    odd = (kinds <= NO_SHAPE) & (kinds == OPEN_SHAPE).any(axis=0)
    return {"unplayable": (kinds < NO_SHAPE) @ weight, "odd shape": odd @ (weight * fullness)}


def _kinds(frets: np.ndarray, open_pitches: Tuning) -> np.ndarray:
    if family(open_pitches):
        index = shape_index(open_pitches)
        return index.kind(index.containing(frets))
    # Open tunings are played with drones under a finger or two, or with one straight barre.
    played = (frets != SILENT).sum(axis=0)
    drone = (frets == 0).sum(axis=0) >= np.maximum(played - 2, 3)
    barre = (frets == frets.max(axis=0)).sum(axis=0) == played
    return np.where((drone | barre) & (played > _FULL_CHORD), OPEN_SHAPE, NO_SHAPE)
