"""Bars of text tab with their beats marked above them, as tabbot writes them."""

import re
from collections.abc import Sequence

from tabbot.inference.formats.reading.sheet import BarHeader, SheetBar, SheetNote, beat_length
from tabbot.inference.formats.reading.spacing import by_ruler
from tabbot.inference.formats.reading.staves import TypedBar, timed
from tabbot.inference.music.song import Metre

RULER = re.compile(r"(\s*(\[\d+\??\]|\.))+")
_BEAT = re.compile(r"\[(\d+)\??\]|\.")
_CHANGE = re.compile(r"(?<!\S)(?:(\d+) bpm|(\d\d?)/(\d\d?))(?!\S)")
_LABEL_LEAD = 2  # columns from a bar's number to its first beat
_COVERED = 1.8  # a first beat this much wider than the others is two


class RuledBars:
    """Gathers the pieces of each bar, since one that is too wide goes on in the next staff."""

    def __init__(self, metre: Metre) -> None:
        self._metre = metre
        self._begin()

    def add(
        self, piece: TypedBar, chords: Sequence[tuple[int, str]], above: Sequence[str]
    ) -> list[tuple[BarHeader, SheetBar]]:
        """The bar, if this piece closes it."""
        shift, first = self._width - piece.start - 1, max(piece.start - 1, 0)  # past its first dash
        for line in above:
            if RULER.fullmatch(line):
                for mark in _BEAT.finditer(line, first, piece.end):
                    self._beats.append(mark.start() + _LABEL_LEAD * bool(mark[1]) + shift)
                    self._pickup |= mark[1] == "0"
            elif not _CHANGE.sub("", line).strip():
                self._change(
                    [one for one in _CHANGE.finditer(line) if first <= one.start() < piece.end]
                )
        self._strikes += [(column + shift, notes) for column, notes in piece.strikes]
        self._chords += [(column + shift, name) for column, name in chords]
        self._width += piece.end - piece.start - 1
        return self.finish() if piece.closed else []

    def finish(self) -> list[tuple[BarHeader, SheetBar]]:
        if not self._width:
            return []
        beat, beats = beat_length(self._metre), self._beat_columns()
        length = (len(beats) - 1) * beat
        columns = sorted({column for column, _ in (*self._strikes, *self._chords)})
        place = dict(zip(columns, by_ruler(columns, beats, beat), strict=True))
        bar = SheetBar(chords=[(place[at], name) for at, name in self._chords], filled=length)
        ends = [*(place[column] for column, _ in self._strikes[1:]), length]
        for (column, notes), end in zip(self._strikes, ends, strict=False):
            bar.notes += timed(notes, place[column], end - place[column])
        tempos = [(0.0, self._tempo * beat)] if self._tempo else []
        self._begin()
        return [(BarHeader(self._metre, partial=True, tempos=tempos), bar)]

    def _begin(self) -> None:
        self._strikes: list[tuple[int, list[SheetNote]]] = []
        self._chords: list[tuple[int, str]] = []
        self._beats: list[int] = []
        self._width, self._tempo, self._pickup = 0, 0, False

    def _change(self, marks: Sequence[re.Match[str]]) -> None:
        for mark in marks:
            if mark[1]:
                self._tempo = int(mark[1])
            else:
                self._metre = Metre(int(mark[2]), int(mark[3]))

    def _beat_columns(self) -> list[int]:
        """Ending with where the next would stand."""
        beats, usual = self._beats, self._metre.beats_per_bar
        if not beats:  # added by hand
            beats = [round(self._width * number / usual) for number in range(usual)]
        elif len(beats) == usual - 1:
            # A long bar number covers the dot of the second beat.
            second = beats[1] if len(beats) > 1 else self._width
            others = (self._width - second) / max(len(beats) - 1, 1)
            if not self._pickup or second - beats[0] > _COVERED * others > 0:
                beats = [beats[0], (beats[0] + second) // 2, *beats[1:]]
        return [*beats, max(self._width, beats[-1] + 1)]
