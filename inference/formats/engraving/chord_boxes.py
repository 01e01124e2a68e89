"""Chord boxes: where each finger goes."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil

from tabbot.inference.formats.chart import first_fret, known_as
from tabbot.inference.formats.engraving.drawing import Strip, Tone, text_width
from tabbot.inference.music.score import Score, Shape

BOX_WIDTH, BOX_HEIGHT = 132, 164  # at full size
_GRID_WIDTH, _WIDEST_STRING_GAP, _FRET_GAP = 85, 22, 20
_GRID_TOP = 42
_FEWEST_FRETS = 5
_DOT = 7.6
_ALIAS_HEIGHT = 16


def chord_rows(
    shapes: Sequence[Shape],
    score: Score,
    width: float,
    *,
    most_across: int,
    left_handed: bool,
) -> list[Strip]:
    """Rows of boxes, as even in length as they can be."""
    across = ceil(len(shapes) / ceil(len(shapes) / most_across))
    size = width / max(across, most_across - 1, 2) / BOX_WIDTH
    pitch = min(width / across, 1.2 * size * BOX_WIDTH)
    aliases = {shape: alias for shape in shapes if (alias := known_as(shape, score))}
    rows = []
    for first in range(0, len(shapes), across):
        row = Strip((BOX_HEIGHT + _ALIAS_HEIGHT * bool(aliases)) * size)
        for place, shape in enumerate(shapes[first : first + across]):
            centre = width / 2 + (place - (across - 1) / 2) * pitch
            _Box(row, centre, size, len(score.tuning), left_handed).draw(shape, score.string_names)
            if shape in aliases:
                row.text(centre, (BOX_HEIGHT + 2) * size, aliases[shape], 13 * size)
        rows.append(row)
    return rows


class _Box:
    def __init__(
        self, strip: Strip, centre: float, size: float, string_count: int, left_handed: bool
    ) -> None:
        self.last = string_count - 1
        self.strip, self.centre, self.size = strip, centre, size
        gap = min(_WIDEST_STRING_GAP, _GRID_WIDTH / self.last)
        self.string_gap = size * (-gap if left_handed else gap)
        self.top = size * _GRID_TOP
        self.bottom = self.top + size * _FEWEST_FRETS * _FRET_GAP

    def x(self, index: float) -> float:
        """Where a string is drawn; index 0 is the low one."""
        return self.centre + (index - self.last / 2) * self.string_gap

    def draw(self, shape: Shape, string_names: Sequence[str]) -> None:
        strip, size = self.strip, self.size
        first = first_fret(shape)
        frets = max(_FEWEST_FRETS, *(fret - first + 1 for fret in shape.frets if fret), 0)
        gap = (self.bottom - self.top) / frets
        name_size = min(19, 19 * (BOX_WIDTH - 12) / max(text_width(shape.name, 19), 1))
        strip.text(self.centre, 13 * size, shape.name, name_size * size, bold=True)
        self._grid(frets, gap, at_nut=first == 1)
        if first > 1:
            beside = min(self.x(0), self.x(self.last)) - 9.5 * size
            y = self.top + gap / 2
            strip.text(beside, y, str(first), 12 * size, align="right", bold=True)
        for index, (fret, name) in enumerate(zip(shape.frets, string_names, strict=True)):
            strip.text(self.x(index), self.bottom + 9 * size, name, 9 * size, tone=Tone.SOFT)
            if not fret:
                self._open_or_muted(self.x(index), muted=fret is None)
        for (fret, finger), indices in _grips(shape).items():
            self._finger(indices, self.top + (fret - first + 0.5) * gap, finger)

    def _grid(self, frets: int, gap: float, *, at_nut: bool) -> None:
        strip, size, low, high = self.strip, self.size, self.x(0), self.x(self.last)
        for fret in range(frets + 1):
            y = self.top + fret * gap
            strip.line((low, y), (high, y), thickness=size, tone=Tone.RULE)
        for index in range(self.last + 1):
            x, thickness = self.x(index), size * (1.6 - 0.16 * index)
            strip.line((x, self.top), (x, self.bottom), thickness=thickness, tone=Tone.SOFT)
        if at_nut:
            strip.box(
                (self.x(-0.05), self.top - 3.5 * size),
                (self.x(self.last + 0.05), self.top + size / 2),
            )

    def _open_or_muted(self, x: float, *, muted: bool) -> None:
        y, size = self.top - 10.5 * self.size, self.size
        if not muted:
            self.strip.ring(x, y, 4.4 * size, 1.3 * size, Tone.INK)
            return
        for arm in (3.4 * size, -3.4 * size):
            ends = (x - arm, y - abs(arm)), (x + arm, y + abs(arm))
            self.strip.line(*ends, thickness=1.4 * size, tone=Tone.SOFT)

    def _finger(self, indices: Sequence[int], y: float, finger: int) -> None:
        """A dot, or a barre when one finger holds several strings."""
        radius = _DOT * self.size
        left, right = sorted((self.x(indices[0]), self.x(indices[-1])))
        corners = (left - radius, y - radius), (right + radius, y + radius)
        self.strip.box(*corners, radius=radius, tone=Tone.ACCENT)
        if finger > 0:
            size = 11 * self.size
            self.strip.text((left + right) / 2, y, str(finger), size, tone=Tone.PAPER, bold=True)


def _grips(shape: Shape) -> dict[tuple[int, int], list[int]]:
    """The strings under each (fret, finger). Unknown fingers get distinct negative numbers."""
    grips = defaultdict(list)
    for index, (fret, finger) in enumerate(zip(shape.frets, shape.fingers, strict=True)):
        if fret:
            grips[fret, finger or -1 - index].append(index)
    return grips
