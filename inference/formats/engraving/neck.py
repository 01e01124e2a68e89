"""The neck map: every place that a solo visits, with the key's root picked out."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from tabbot.inference.formats.engraving.captions import caption
from tabbot.inference.formats.engraving.drawing import Point, Strip, Tone
from tabbot.inference.formats.events import events_of, read_measures
from tabbot.inference.formats.words import key_of, note_name
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.score import Score

_STRING_GAP = 23
_TOP = 16
_NAMES_WIDTH, _OPEN_WIDTH = 16, 26
_FEWEST_FRETS, _MOST_FRETS = 7, 15  # a row; a longer stretch takes two
_RARE = 0.02  # of a solo's notes; such places are drawn hollow, so that its pattern stands out
_INLAYS = {3: (0,), 5: (0,), 7: (0,), 9: (0,), 0: (-1, 1)}  # by fret: strings from the middle
_UKULELE_INLAYS = {3: (0,), 5: (0,), 7: (0,), 10: (0,), 0: (-1, 1)}


class _Place(NamedTuple):
    string: int
    fret: int
    midi: int
    harmonic: bool


def neck_rows(score: Score, width: float, *, left_handed: bool) -> list[Strip]:
    places = Counter(
        _Place(one.string, one.fret, one.note.midi, one.harmonic)
        for event in events_of(read_measures(score))
        if event.struck
        for one in event.fretted
    )
    frets = frets_to_show(
        [place.fret + place.harmonic * side for place in places if place.fret for side in (0, 1)],
        score.instrument.frets - score.capo,
    )
    half = (len(frets) + 1) // 2
    stretches = [frets] if len(frets) <= _MOST_FRETS else [frets[:half], frets[half:]]
    most = _RARE * places.total()
    rare = {place for place, count in places.items() if count <= most}
    rows = [
        Neck(score, stretch, width, left_handed).draw(places, rare, with_open=index == 0)
        for index, stretch in enumerate(stretches)
    ]
    root = note_name(key_of(score).tonic, score, octave=False)
    key = f"The notes played. Orange: the root ({root})." + " Hollow: played rarely." * bool(rare)
    key += " Diamond: harmonic." * any(place.harmonic for place in places)
    return [*rows, *caption(key, width, align="centre")]


def frets_to_show(held: list[int], highest: int) -> range:
    low, high = min(held, default=1), max(held, default=1)
    spare = max(_FEWEST_FRETS - (high - low + 1), 0)
    first = 1 if low <= 3 else max(min(low - spare // 2, highest - _FEWEST_FRETS + 1), 1)
    return range(min(first, low), max(high + 1, first + _FEWEST_FRETS))


class Neck:
    """Its `strip` starts as the bare board."""

    def __init__(self, score: Score, frets: range, width: float, left_handed: bool) -> None:
        self.score, self.frets, self.width, self.left_handed = score, frets, width, left_handed
        self.fret_gap = (width - _NAMES_WIDTH - _OPEN_WIDTH) / len(frets)
        self.inlays = _UKULELE_INLAYS if score.instrument == Instrument.UKULELE else _INLAYS
        self.last = len(score.tuning) - 1
        self.strip = Strip(self.y(self.last) + 36)
        self._board()

    def x(self, offset: float) -> float:
        return self.width - offset if self.left_handed else offset

    def along(self, fret: float) -> float:
        """Where a fret's wire is drawn."""
        return self.x(_NAMES_WIDTH + _OPEN_WIDTH + (fret - self.frets[0] + 1) * self.fret_gap)

    def y(self, index: float) -> float:
        """Where a string is drawn; index 0 is the high one, as in tab."""
        return _TOP + index * _STRING_GAP

    def place(self, string: int, fret: int, harmonic: bool) -> Point:
        x = self.along(fret if harmonic else fret - 0.5) if fret else self.x(_NAMES_WIDTH + 11)
        return x, self.y(string - 1)

    def draw(self, places: Iterable[_Place], rare: set[_Place], *, with_open: bool) -> Strip:
        for place in places:
            if place.fret in self.frets or (place.fret == 0 and with_open):
                self._note(place, hollow=place in rare)
        return self.strip

    def _board(self) -> None:
        strip, top, bottom = self.strip, self.y(-0.5), self.y(self.last + 0.5)
        start, end = self.along(self.frets[0] - 1), self.along(self.frets[-1])
        strip.box((start, top), (end, bottom), tone=Tone.WOOD)
        for fret in self.frets:
            wire, middle = self.along(fret), self.along(fret - 0.5)
            inlays = self.inlays.get((fret + self.score.capo) % 12, ())
            for offset in inlays:
                strip.disc(middle, self.y(self.last / 2 + offset), 4, Tone.RULE)
            strip.line((wire, top), (wire, bottom), thickness=1.5, tone=Tone.RULE)
            tone = Tone.INK if inlays else Tone.SOFT
            strip.text(middle, bottom + 11, str(fret), 12, tone=tone, bold=bool(inlays))
        thickness, tone = (4, Tone.INK) if self.frets[0] == 1 else (1.5, Tone.RULE)
        strip.line((start, top), (start, bottom), thickness=thickness, tone=tone)
        for index, name in enumerate(reversed(self.score.string_names)):
            y = self.y(index)
            strip.text(self.x(6), y, name, 12, tone=Tone.SOFT)
            strip.line((start, y), (end, y), thickness=0.8 + 0.2 * index, tone=Tone.SOFT)

    def _note(self, place: _Place, *, hollow: bool) -> None:
        x, y = self.place(place.string, place.fret, place.harmonic)
        name = note_name(place.midi, self.score, octave=False)
        tone = Tone.ACCENT if place.midi % 12 == key_of(self.score).tonic else Tone.INK
        if place.harmonic:  # a diamond, over the wire that the finger touches
            self.strip.polygon((x - 13, y), (x, y - 12), (x + 13, y), (x, y + 12), tone=tone)
            hollow = False
        elif hollow:
            self.strip.ring(x, y, 10.2, 1.2, tone)
        else:
            self.strip.disc(x, y, 10.6, tone)
        size = 13.5 - 1.5 * len(name)
        self.strip.text(x, y, name, size, tone=tone if hollow else Tone.PAPER, bold=not hollow)
