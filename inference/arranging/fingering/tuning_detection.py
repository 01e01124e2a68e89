"""Works out a part's tuning from its low notes, strings and chord shapes."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT, find_candidates
from tabbot.inference.arranging.fingering.groups import (
    EVIDENCE_STRINGS,
    as_members,
    string_evidence,
)
from tabbot.inference.arranging.fingering.shape_index import NO_SHAPE, OPEN_SHAPE, shape_index
from tabbot.inference.arranging.fingering.standard_shapes import family
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Note
from tabbot.inference.music.tuning import Tuning, named_tunings, with_capo

# Log odds against standard. A lower tuning can play all that a higher one can, so it costs more.
_PRIORS = {
    Instrument.GUITAR: {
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
        "DADGAD": -8.0,
        "Open G": -9.6,
        "Open D": -9.3,
        "Open E": -9.2,
    },
    Instrument.BASS: {"Standard": 0.0, "Half step down": -4.0, "Drop D": -4.5, "Five-string": -6.0},
    Instrument.UKULELE: {"Standard": 0.0, "Low G": -4.0, "Baritone": -8.0},
}
# These are tried only when the take comes near their lowest string.
_DEEP_GUITARS = {
    "Seven-string": -13.5,
    "Drop Bb": -16.5,
    "Drop A": -17.0,
    "Seven-string drop A": -17.5,
    "A standard": -20.0,
    "Drop G#": -20.0,
    "Drop G": -21.0,
    "Drop F#": -22.0,
}
_NEAR = 2  # semitones
_USUAL = 3.0
# Log odds for each unit of a cue. Counts are logarithmic: a repeat is not fresh evidence.
_CUES = {
    "too low": -6.7,  # pitches under the lowest string
    "misplaced": -4.5,  # notes heard on strings that are tuned above them
    "low string": 3.2,  # share of the notes that are the open low string
    "open strings": 0.7,  # share of the notes heard on open strings
    "unplayable": -2.9,  # chords beyond one hand
    "odd shape": -1.7,  # chords that are an open shape in another tuning and no shape in this
    "stopped strings": -0.9,  # in the mean full chord: a tuning is chosen to spare the fingers
}
_COMMONEST_CHORDS = 24
_FULL_CHORD = 4  # notes
_STRAY_SHARE = 0.002  # of a take's notes may be misheard at any one low pitch
_FEW_STRUMS = 3
_SURE, _CERTAIN = 0.85, 0.95  # confidence of a note
_SHORT_TAKE = 50  # notes
_SURE_CHORD_SHARE = 0.1  # of the strokes: a chord that comes this often was not misheard
_HIGHEST_MIDI = 127


def detect_tuning(
    notes: Sequence[Note],
    groups: Sequence[Sequence[int]],
    instrument: Instrument = Instrument.GUITAR,
    *,
    capo: int = 0,
    usual: Tuning | None = None,
) -> Tuning:
    """The likeliest of the tunings that play the most of what was surely heard.

    A capo may be on in the recording or only wanted for the tab, so both are tried.
    The player's `usual` tuning takes the head start from standard.
    """
    if not notes:
        return usual or instrument.usual_tuning
    midi = np.array([note.midi for note in notes])
    confidence = _confidence(notes, groups, min(instrument.usual_tuning))
    trust = _trust(midi, confidence, groups, min(instrument.usual_tuning))
    priors = _priors(instrument, min(midi[trust > 0], default=_HIGHEST_MIDI))
    if usual:
        priors[usual] = _USUAL
    tunings = list(priors)
    setups = [with_capo(tuning, fret) for fret in sorted({0, capo}) for tuning in tunings]

    chords = _common_chords(midi.tolist(), trust.tolist(), groups)
    kinds, stopped = _easiest_grips(list(chords), setups, instrument)
    heard_on = notes if instrument == Instrument.GUITAR else [Note(0, 0, 0)] * len(notes)
    cues = _note_cues(midi, trust, string_evidence(heard_on), setups)
    cues |= _chord_cues(chords, kinds, stopped)
    scores = np.resize(list(priors.values()), len(setups))
    scores += sum(_CUES[name] * amounts for name, amounts in cues.items())

    lowest = np.array([min(setup) for setup in setups])
    left_off = (midi < lowest[:, None]) @ ((trust > 0) & (confidence >= _SURE))
    often = max(_SURE_CHORD_SHARE * len(groups), 2 * _SURE**3)
    left_off = left_off + 1.0 * (kinds < NO_SHAPE) @ [n >= often for n in chords.values()]
    return tunings[int(np.lexsort((-scores, left_off))[0]) % len(tunings)]


def _priors(instrument: Instrument, lowest: int) -> dict[Tuning, float]:
    named = named_tunings(instrument)
    priors = {named[name]: odds for name, odds in _PRIORS[instrument].items()}
    if instrument == Instrument.GUITAR:
        deep = {named[name]: odds for name, odds in _DEEP_GUITARS.items()}
        priors |= {tuning: odds for tuning, odds in deep.items() if lowest <= tuning[0] + _NEAR}
    return priors


def _confidence(notes: Sequence[Note], groups: Sequence[Sequence[int]], lowest: int) -> np.ndarray:
    """A phantom lies an octave under a real note and has no fifth, so a low root's fifth is a
    second witness of it."""
    doubt = np.array([1 - note.confidence for note in notes])
    for group in groups:
        for root in (index for index in group if notes[index].midi < lowest):
            doubt[root] *= doubt[[i for i in group if notes[i].midi == notes[root].midi + 7]].prod()
    return 1 - doubt


def _trust(
    midi: np.ndarray, confidence: np.ndarray, groups: Sequence[Sequence[int]], lowest: int
) -> np.ndarray:
    """Each note's weight. A pitch under standard tuning's `lowest` must come more than once to
    have any, unless a stroke or two is all there is, or it is beyond doubt in a short take."""
    trust = confidence**3
    needed = 0.75 if len(groups) <= _FEW_STRUMS else 1 + _STRAY_SHARE * len(midi)
    certain = (confidence >= _CERTAIN) & (len(midi) <= _SHORT_TAKE)
    return trust * ((midi >= lowest) | certain | (np.bincount(midi, trust)[midi] > needed))


def _note_cues(
    midi: np.ndarray, trust: np.ndarray, evidence: np.ndarray, setups: Sequence[Tuning]
) -> dict[str, np.ndarray]:
    """How much of each cue the notes show, (setups,), if the open strings sound each setup."""
    lowest = np.array([min(setup) for setup in setups])
    # The evidence is of six strings. A seventh is heard as the sixth, and fewer have no evidence.
    opens = np.array([((min(setup),) * 2 + setup)[-EVIDENCE_STRINGS:] for setup in setups])
    frets = midi[:, None] - opens[:, None, :]  # (setups, notes, strings)
    on_the_neck, on_string, is_open = midi >= lowest[:, None], frets >= 0, frets == 0
    on_string[..., 0] = on_the_neck
    is_open[..., 0] |= midi == lowest[:, None]
    surprise = -np.log(0.02 + 0.98 * np.einsum("tns,ns->tn", on_string, evidence))
    counts = np.bincount(midi, trust, _HIGHEST_MIDI + 1)
    returns = np.bincount(midi)[midi]  # a pitch is misjudged alike each time that it comes
    share = np.log1p(trust.sum()) / max(trust.sum(), 1)
    return {
        "too low": (np.arange(len(counts)) < lowest[:, None]) @ np.log1p(counts),
        "misplaced": np.log1p((surprise * on_the_neck) @ (trust / np.sqrt(returns))),
        "low string": share * counts[lowest],
        "open strings": share * np.einsum("tns,ns->t", is_open, evidence * trust[:, None]),
    }


def _common_chords(
    midi: list[int], trust: list[float], groups: Sequence[Sequence[int]]
) -> dict[tuple[int, ...], float]:
    """How often each was struck, each time weighted by its least trusted note."""
    counts: dict[tuple[int, ...], float] = defaultdict(float)
    for group in groups:
        if len(group) > 1:
            counts[tuple(sorted(midi[i] for i in group))] += min(trust[i] for i in group)
    ranked = sorted(counts, key=lambda chord: -counts[chord] * len(chord) ** 2)
    return {chord: counts[chord] for chord in ranked[:_COMMONEST_CHORDS]}


def _easiest_grips(
    chords: Sequence[Sequence[int]], setups: Sequence[Tuning], instrument: Instrument
) -> tuple[np.ndarray, np.ndarray]:
    """Both (setups, chords): the most familiar kind of shape, which is less than any if no hand
    plays the chord, and the fewest strings that must be stopped."""
    stopped = np.tile([len(chord) for chord in chords], (len(setups), 1))
    kinds = np.full((len(setups), len(chords)), NO_SHAPE - 1)
    alike: dict[tuple[int, ...], list[int]] = defaultdict(list)  # setups by their strings' order
    for row, setup in enumerate(setups):
        alike[tuple(sorted(range(len(setup)), key=setup.__getitem__))].append(row)
    for order, rows in alike.items():
        fitting = np.flatnonzero([len(chord) <= len(order) for chord in chords])
        if not len(fitting):
            continue
        pitches = np.tile(
            as_members([chords[i] for i in fitting.tolist()], len(order)), (len(rows), 1)
        )
        opens = np.repeat([setups[row] for row in rows], len(fitting), axis=0)
        found = find_candidates(pitches, opens, instrument.frets)
        setup_of, chord_of = np.divmod(found.group, len(fitting))
        cells = np.array(rows)[setup_of], fitting[chord_of]
        np.minimum.at(stopped, cells, (found.frets > 0).sum(axis=0))
        models, kind = [_at_pitch(setups[row]) for row in rows], np.empty(len(setup_of), int)
        for model in set(models):
            here = np.array([one == model for one in models])[setup_of]
            kind[here] = _kinds(found.frets[:, here], model)
        np.maximum.at(kinds, cells, kind)
    return kinds, stopped


def _chord_cues(
    chords: dict[tuple[int, ...], float], kinds: np.ndarray, stopped: np.ndarray
) -> dict[str, np.ndarray]:
    weight = np.log1p(list(chords.values()))
    fullness = np.array([max(len(chord) - _FULL_CHORD + 1, 0) for chord in chords])
    unfamiliar = (kinds <= NO_SHAPE) & (stopped > 1)  # what needs one finger is never odd
    odd = unfamiliar & (kinds == OPEN_SHAPE).any(axis=0)
    strums = np.array(list(chords.values())) * (fullness > 0)
    return {
        "unplayable": (kinds < NO_SHAPE) @ weight,
        "odd shape": odd @ (weight * fullness),
        "stopped strings": stopped @ strums * np.log1p(strums.sum()) / max(strums.sum(), 1),
    }


def _at_pitch(setup: Tuning) -> Tuning:
    """Standard or drop D, for a setup that has their shapes."""
    return with_capo(setup, -kin[0]) if (kin := family(setup)) else setup


def _kinds(frets: np.ndarray, open_pitches: Tuning) -> np.ndarray:
    if len(open_pitches) != EVIDENCE_STRINGS or family(open_pitches):
        index = shape_index(open_pitches)
        return index.kind(index.containing(frets))
    # Open tunings are played with drones under a finger or two, or with one straight barre.
    played = (frets != SILENT).sum(axis=0)
    drone = (frets == 0).sum(axis=0) >= np.maximum(played - 2, 3)
    barre = (frets == frets.max(axis=0)).sum(axis=0) == played
    return np.where((drone | barre) & (played > _FULL_CHORD), OPEN_SHAPE, NO_SHAPE)
