"""What is counted on one take. docs/figures.md defines each measure."""

from bisect import bisect_right
from collections.abc import Sequence

import mir_eval
import numpy as np

from tabbot.inference.arranging.harmony import parse_chord
from tabbot.inference.formats.words import shift_of
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.score import Bar, Score
from tabbot.inference.music.transcription import Transcription
from tabbot.training.datasets.take import Annotation
from tabbot.training.evaluation.metrics import ONSET_TOLERANCE, major_minor_seconds, match
from tabbot.training.evaluation.scoreboard.results import Measures, Share

EXACT_PITCH = "exactly that pitch"
ONSET_F1, WITH_STRING, ON_STRING = "onset F1", "with string", "on its string"
OVERCONFIDENCE = "string confidence less accuracy"
REFUSED, INSTRUMENT = "refused", "instrument right"
ERRORS_MARKED, ERRORS_UNMARKED = "error rate in ? bars", "error rate in other bars"
CALLED_UKULELE = "guitar called a ukulele"
FALSE_BOXES, SAME_FRETS = "boxes that contradict their name", "repeated bars with the same frets"

_FEWEST_IN_A_REPEAT = 3  # notes
_FIFTH, _THIRDS_AND_SEVENTHS = 7, {3, 4, 10, 11}


def f1(truth: Sequence[Note], heard: Sequence[Note], *, by_string: bool = False) -> Share:
    return 2 * len(match(truth, heard, by_string=by_string)), len(truth) + len(heard)


def note_measures(truth: Sequence[Note], heard: Sequence[Note]) -> Measures:
    pairs = [(truth[i], heard[j]) for i, j in match(truth, heard)]
    return {
        ONSET_F1: f1(truth, heard),
        WITH_STRING: f1(truth, heard, by_string=True),
        "onset precision": (len(pairs), len(heard)),
        "onset recall": (len(pairs), len(truth)),
        **string_measures(pairs),
    }


def string_measures(pairs: Sequence[tuple[Note, Note]]) -> Measures:
    """Of true notes and those heard for them. Confidence is the sound's, before the hand model."""
    pairs = [(true, heard) for true, heard in pairs if true.string]
    evidence = [(true.string, heard.string_evidence) for true, heard in pairs]
    evidence = [(string, shares) for string, shares in evidence if shares]
    right = sum(int(np.argmax(shares)) + 1 == string for string, shares in evidence)
    return {
        ON_STRING: (sum(true.string == heard.string for true, heard in pairs), len(pairs)),
        "on its string by sound alone": (right, len(evidence)),
        OVERCONFIDENCE: (sum(max(shares) for _, shares in evidence) - right, len(evidence)),
    }


def lone_note_measures(true: Note, heard: Sequence[Note]) -> Measures:
    exact = {note.midi for note in heard} == {true.midi}
    return {
        EXACT_PITCH: (exact, 1),
        "exactly that pitch, once": (exact and len(heard) == 1, 1),
        **string_measures([(true, heard[0])] if exact else []),
    }


def bend_measures(truth: Sequence[Note], heard: Sequence[Note]) -> Measures:
    wanted, given = ([n for n in ns if Technique.BEND in n.techniques] for ns in (truth, heard))
    hits = len(match(wanted, given))
    return {"bend precision": (hits, len(given)), "bend recall": (hits, len(wanted))}


def doubt_measures(truth: Sequence[Note], heard: Sequence[Note], bars: Sequence[Bar]) -> Measures:
    """Missed and extra notes, out of those and the right ones. Outside the bars there is no `?`."""
    pairs = dict(match(truth, heard))
    found = set(pairs.values())
    verdicts = [(note.onset, j not in found) for j, note in enumerate(heard)]
    verdicts += [(note.onset, True) for i, note in enumerate(truth) if i not in pairs]
    starts = [bar.start for bar in bars]
    wrong: dict[bool, list[bool]] = {True: [], False: []}
    for onset, error in verdicts:
        time = onset + ONSET_TOLERANCE  # a note a little before its bar line is written after it
        bar = bars[bisect_right(starts, time) - 1] if bars else None
        wrong[bool(bar and bar.doubtful and bar.start <= time < bar.end)].append(error)
    return {
        ERRORS_MARKED: (sum(wrong[True]), len(wrong[True])),
        ERRORS_UNMARKED: (sum(wrong[False]), len(wrong[False])),
    }


def page_measures(score: Score) -> Measures:
    """What can be checked without labels."""
    false_boxes = 0
    for shape in score.shapes:
        frets = zip(score.tuning, shape.frets, strict=True)
        pitches = [pitch + score.capo + fret for pitch, fret in frets if fret is not None]
        chord = parse_chord(shape.name)
        false_boxes += not (chord and sounds_as(chord.transposed(shift_of(score)), pitches))
    first_frets: dict[tuple[int, ...], list[int | None]] = {}
    repeats = []
    for bar in score.bars:
        struck = [c.notes for c in bar.columns if not c.tied]
        notes = [note for column in struck for note in sorted(column, key=lambda n: n.midi)]
        melody, played = tuple(note.midi for note in notes), [note.fret for note in notes]
        if melody in first_frets:
            repeats.append(played == first_frets[melody])
        elif len(notes) >= _FEWEST_IN_A_REPEAT:
            first_frets[melody] = played
    return {FALSE_BOXES: (false_boxes, len(score.shapes)), SAME_FRETS: (sum(repeats), len(repeats))}


def sounds_as(chord: Chord, pitches: Sequence[int]) -> bool:
    """No foreign note, and all of the chord but the fifth and a large chord's lesser notes."""
    held = {(pitch - chord.root) % 12 for pitch in pitches}
    bass = () if chord.bass is None else (chord.bass,)
    tones = {(pitch - chord.root) % 12 for pitch in (*chord.pitch_classes, *bass)}
    needed = tones - {_FIFTH} if len(tones) < 5 else tones & _THIRDS_AND_SEVENTHS
    return needed <= held <= tones


def song_measures(annotation: Annotation, result: Transcription | None) -> Measures:
    """Chords are pooled over seconds, and beats over takes."""
    measures: Measures = {}
    if annotation.comping or not annotation.lead_sheet:
        truth = annotation.lead_sheet or annotation.played_chords
        chords = result.chords if result else ()
        agreed, judged = major_minor_seconds(truth, chords, power_chords=True)
        measures["chords, major/minor"] = agreed, judged
    for name, wanted, given in (
        ("beat F", annotation.beats, result.rhythm.beats if result else ()),
        ("downbeat F", annotation.downbeats, result.rhythm.downbeats if result else ()),
    ):
        measures[name] = (
            mir_eval.beat.f_measure(np.array(wanted), np.array(given)) if given else 0,
            1,
        )
    return measures


def si_sdr(source: np.ndarray, estimate: np.ndarray) -> float:
    """Scale-invariant signal-to-distortion ratio, in dB."""
    target = source * (estimate @ source) / (source @ source)
    return float(
        10 * np.log10((np.sum(target**2) + 1e-9) / (np.sum((estimate - target) ** 2) + 1e-9))
    )
