"""How each set is played to a model and scored."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from tabbot.inference.audio.decoding import decode
from tabbot.inference.errors import TabbotError
from tabbot.inference.hearing.model import Model, load_model
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.notation import build_score
from tabbot.training.datasets.catalogue import DATA_SETS, takes_of
from tabbot.training.datasets.symbolic import fingered
from tabbot.training.datasets.take import Label, Take, summed
from tabbot.training.evaluation.scoreboard import SETS, measures, pyin
from tabbot.training.evaluation.scoreboard.results import (
    Measures,
    Scoreboard,
    Share,
    make_row,
    read_scoreboard,
)
from tabbot.training.evaluation.scoreboard.serving import notes_of, serve, sound_of

GUITAR, BASS = Instrument.GUITAR, Instrument.BASS
_UNDER_THE_BAND = 10 ** (-4 / 20)  # in RMS


@dataclass(frozen=True, slots=True)
class _Bench:
    data: Path
    model: Model
    served: dict[tuple[Path, ...], Transcription | None]  # several sets hear the same song

    def serve(self, *files: Path) -> Transcription | None:
        """Several files are heard as their sum."""
        if files not in self.served:
            self.served[files] = serve(self.model, files[0] if len(files) == 1 else summed(files))
        return self.served[files]


Scored = Iterator[tuple[str, Measures]]


def scoreboard_of(source: Path | None, data: Path, names: Sequence[str] = ()) -> Scoreboard:
    """Scores a model on the named sets, or on all that are in `data`; or reads a saved board."""
    if unknown := set(names) - set(SETS):
        raise TabbotError(f"There is no set {unknown.pop()}: choose from {', '.join(SETS)}.")
    if source and source.suffix.lower() == ".json":
        saved = read_scoreboard(source)
        rows = {name: row for name, row in saved.sets.items() if not names or name in names}
        return Scoreboard(saved.model, rows)
    bench = _Bench(data, load_model(source), {})
    names = names or [
        name for name in SETS if all(next(DATA_SETS[n](data), None) for n in _SCORERS[name][1])
    ]
    if not names:
        raise TabbotError(f"There is nothing to score in {data}: run `tabbot-train fetch` first.")
    rows = {name: make_row(dict(_SCORERS[name][0](bench))) for name in names}
    return Scoreboard(str(source or "The bundled model"), rows)


def _lone_notes(instrument: Instrument, bench: _Bench) -> Scored:
    for take in takes_of("notes", bench.data):
        if take.audio and take.annotation.instrument == instrument:
            result = serve(bench.model, take.audio)
            scores = measures.lone_note_measures(take.annotation.notes[0], notes_of(result))
            yield take.name, scores | _naming(result, instrument) | _page(result)


def _solo_recordings(name: str, bench: _Bench) -> Scored:
    for take in takes_of(name, bench.data):
        assert take.audio
        result, annotation = serve(bench.model, take.audio), take.annotation
        heard, score = notes_of(result), result and build_score(result)
        scores = _naming(result, take.annotation.instrument)
        if Label.NOTES in annotation.labels:
            scores |= measures.note_measures(annotation.notes, heard)
            scores |= measures.doubt_measures(annotation.notes, heard, score.bars if score else ())
        if Label.TECHNIQUES in annotation.labels:
            scores |= measures.bend_measures(annotation.notes, heard)
        if Label.CHORDS in annotation.labels:
            scores |= measures.song_measures(annotation, result)
        yield take.name, scores | (measures.page_measures(score) if score else {})


def _multitracks(bench: _Bench) -> Scored:
    """The stems have no labelled notes, so the mix is held to what is heard in each stem alone."""
    for song in takes_of("multitracks", bench.data):
        mix, samples = bench.serve(*song.stems.values()), song.samples()
        scores = measures.song_measures(song.annotation, mix)
        for part in (GUITAR, BASS):
            alone = notes_of(bench.serve(song.stems[part]), part)
            scores[f"{part} in the mix against its stem, F1"] = measures.f1(
                alone, notes_of(mix, part)
            )
            scores[f"{part} separated, gain in SI-SDR"] = _gain(song, samples, part)
        guitar, backing = bench.serve(song.stems[GUITAR]), bench.serve(*_backing(song))
        counts = len(notes_of(backing, GUITAR)), len(notes_of(guitar, GUITAR))
        scores["guitar notes for the backing alone"] = counts
        scores |= _naming(guitar, GUITAR) | {measures.REFUSED: (mix is None, 1)}
        yield song.name, scores | _page(mix)


def _bass_stems(bench: _Bench) -> Scored:
    for song in takes_of("multitracks", bench.data):
        result, pitches = bench.serve(song.stems[BASS]), pyin.sure_pitches(song.stems[BASS])
        scores = {
            "frames that agree with pYIN": pyin.agreement(pitches, notes_of(result, BASS)),
            "the same, whatever it is called": pyin.agreement(pitches, notes_of(result)),
        }
        yield song.name, scores | _naming(result, BASS) | _page(result)


def _amped_in_band(bench: _Bench) -> Scored:
    """Each lick and solo under the next song's backing, which is looped to its length."""
    backings = [summed(_backing(song)) for song in takes_of("multitracks", bench.data)]
    licks = (take for take in takes_of("amped", bench.data) if not take.name.endswith("_comp"))
    for take, backing in zip(licks, cycle(backings)):
        lick = take.samples()
        band = np.resize(backing, len(lick))
        result = serve(bench.model, band + lick * (_UNDER_THE_BAND * band.std() / lick.std()))
        scores = measures.note_measures(take.annotation.notes, notes_of(result, GUITAR))
        yield take.name, scores | {measures.REFUSED: (result is None, 1)}


def _classtab(bench: _Bench) -> Scored:
    """The hand model alone: it is given the pitches and the tuning."""
    for take in takes_of("classtab", bench.data):
        truth = take.annotation.notes
        pitches = tuple(replace(note, string=None, fret=None) for note in truth)
        played = fingered(replace(take.annotation, notes=pitches))
        right = sum(true.string == note.string for true, note in zip(truth, played, strict=True))
        yield take.name, {measures.ON_STRING: (right, len(truth))}


def _naming(result: Transcription | None, instrument: Instrument) -> Measures:
    named = result and result.instrument
    return {
        measures.REFUSED: (not notes_of(result), 1),
        measures.INSTRUMENT: (named == instrument, 1),
        **(
            {measures.CALLED_UKULELE: (named == Instrument.UKULELE, 1)}
            if instrument == GUITAR
            else {}
        ),
    }


def _page(result: Transcription | None) -> Measures:
    return measures.page_measures(build_score(result)) if result else {}


def _gain(song: Take, mix: np.ndarray, part: Instrument) -> Share:
    separated = sound_of(mix, part)
    stem = decode(song.stems[part]).samples
    return measures.si_sdr(stem, separated) - measures.si_sdr(stem, mix), 1


def _backing(song: Take) -> list[Path]:
    return [path for part, path in song.stems.items() if part != GUITAR]


# Each row's scorer, and the data sets that it reads
_SCORERS: dict[str, tuple[Callable[[_Bench], Scored], tuple[str, ...]]] = {
    "notes": (partial(_lone_notes, GUITAR), ("notes",)),
    "bass-notes": (partial(_lone_notes, BASS), ("notes",)),
    **{
        name: (partial(_solo_recordings, name), (name,))
        for name in ("power-chords", "electric", "amped", "validation", "unlabelled")
    },
    "multitracks": (_multitracks, ("multitracks",)),
    "bass-stems": (_bass_stems, ("multitracks",)),
    "amped-in-band": (_amped_in_band, ("amped", "multitracks")),
    "classtab": (_classtab, ("classtab",)),
}
