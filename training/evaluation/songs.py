"""Sevenths, basses and power chords in a mix, and guitar parts where no guitar plays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tabbot.inference.hearing.model import Model
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.training.datasets.catalogue import takes_of
from tabbot.training.datasets.chord_labels import chord_spans
from tabbot.training.evaluation.metrics import Tally
from tabbot.training.evaluation.scoreboard.serving import notes_of, serve
from tabbot.training.networks.song import scenes
from tabbot.training.synthesis.bands import Band, Stem
from tabbot.training.synthesis.bands.instruments import Orchestra
from tabbot.training.synthesis.bands.lead_sheet import write_lead_sheet
from tabbot.training.synthesis.bands.mixing import mix
from tabbot.training.synthesis.corpus import Corpus
from tabbot.training.synthesis.labelling import piece_from
from tabbot.training.synthesis.rendering import accompaniment

Song = tuple[np.ndarray, Sequence[ChordSpan]]

_BANDS, _HEAVY_BANDS, _CLIPS_EACH = 60, 15, 20
_STEP = 0.05  # seconds
# What must agree, for each kind of chord; None for a chord of another kind
_KINDS: dict[str, Callable[[Chord], object]] = {
    "roots": lambda chord: chord.root,
    "sevenths": lambda c: (c.root, c.quality) if c.quality.endswith("7") else None,
    "slash basses": lambda chord: chord.bass,
    "power chords": lambda chord: chord.root if chord.quality == "5" else None,
}
_NO_GUITAR: dict[str, Callable[[Band], list[Stem]]] = {
    "keys": lambda band: [band.keys(alone=True)],
    "keys and a singer": lambda band: [band.keys(alone=True), band.singer()],
    "keys, bass and drums": lambda band: [band.keys(), band.bass(), band.drums()],
    "a singer, bass and drums": lambda band: [band.singer(), band.bass(), band.drums()],
}


def report(data: Path, model: Model, corpus: Corpus) -> dict[str, float]:
    figures: dict[str, float] = {}
    for name, songs in song_sets(data, corpus).items():
        heard = ((truth, serve(model, sound)) for sound, truth in songs)
        named = chord_figures((truth, result.chords if result else ()) for truth, result in heard)
        figures |= {f"{name}: {measure}": value for measure, value in named.items()}
    for name, clips in clips_without_guitar(corpus).items():
        tabbed = [bool(notes_of(serve(model, clip), Instrument.GUITAR)) for clip in clips]
        figures[f"{name}: given a guitar part"] = float(np.mean(tabbed))
    return figures


def song_sets(data: Path, corpus: Corpus) -> dict[str, Iterator[Song]]:
    real = takes_of("multitracks", data)
    return {
        "multitracks": ((s.samples(), chord_spans(s.annotation.played_chords)) for s in real),
        "comping under a backing": _backed_takes(data, corpus),
        "rendered bands": _rendered_songs(corpus),
    }


def clips_without_guitar(corpus: Corpus) -> dict[str, Iterator[np.ndarray]]:
    def clips(play: Callable[[Band], list[Stem]]) -> Iterator[np.ndarray]:
        return (mix(play(band), corpus, band.rng) for band in _bands(corpus, _CLIPS_EACH))

    return {name: clips(play) for name, play in _NO_GUITAR.items()}


def chord_figures(
    songs: Iterable[tuple[Sequence[ChordSpan], Sequence[ChordSpan]]],
) -> dict[str, float]:
    """From the true and the given chords of each, over the time in which a true one sounds."""
    tallies, steps = {kind: Tally() for kind in _KINDS}, 0
    for truth, given in songs:
        for time in np.arange(0, truth[-1].end, _STEP):
            true, named = _chord_at(truth, time), _chord_at(given, time)
            steps += bool(true)
            for kind, trait in _KINDS.items() if true else ():
                wanted, said = true and trait(true), named and trait(named)
                there = wanted is not None
                tallies[kind].add(there and wanted == said, there, said is not None)
    figures = {"roots right": tallies.pop("roots").recall}
    for kind, tally in tallies.items():
        figures[f"{kind}, share of the time"] = tally.wanted / steps
        figures[f"{kind}, share of the time named so"] = tally.given / steps
        figures[f"{kind}, precision"], figures[f"{kind}, recall"] = tally.precision, tally.recall
    return figures


def _chord_at(spans: Sequence[ChordSpan], time: float) -> Chord | None:
    return next((span.chord for span in spans if span.start <= time < span.end), None)


def _backed_takes(data: Path, corpus: Corpus) -> Iterator[Song]:
    """Drums and a bass, each as loud as the guitar. The bass plays the roots, whatever the grip."""
    rng = np.random.default_rng(0)
    for take in takes_of("validation", data):
        if take.annotation.comping:
            piece, sounds = piece_from(take.annotation), [take.samples()]
            players = (accompaniment.drums, accompaniment.bass)
            sounds += [play(piece, len(sounds[0]), rng, corpus) for play in players]
            spans = chord_spans(take.annotation.played_chords)
            truth = [replace(s, chord=s.chord and replace(s.chord, bass=None)) for s in spans]
            yield np.sum([sound / sound.std() for sound in sounds], axis=0), truth


def _rendered_songs(corpus: Corpus) -> Iterator[Song]:
    for number, band in enumerate(_bands(corpus, _BANDS + _HEAVY_BANDS)):
        scene = (scenes.whole_band if number < _BANDS else scenes.heavy_band)(band)
        truth = scene.piece.cropped(0, scenes.SECONDS).chords
        yield mix(scene.harmony + scene.others, corpus, band.rng), truth


def _bands(corpus: Corpus, count: int) -> Iterator[Band]:
    for seed in range(count):
        rng = np.random.default_rng(seed)
        sheet = write_lead_sheet(rng, scenes.SECONDS)
        yield Band(Orchestra(corpus, {}), sheet, scenes.SAMPLES, rng.normal(0, 9), rng)
