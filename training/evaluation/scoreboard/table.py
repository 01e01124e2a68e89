"""The scoreboard as text: a row a set, and under it the figures that only some sets have."""

from collections.abc import Iterator, Sequence

from tabbot.training.evaluation.scoreboard import measures
from tabbot.training.evaluation.scoreboard.results import Figure, Row, Scoreboard, make_row

_COLUMNS = {
    measures.EXACT_PITCH: "exact pitch",
    measures.ONSET_F1: "onset F1",
    measures.WITH_STRING: "with string",
    measures.ON_STRING: "on its string",
    measures.OVERCONFIDENCE: "overconfidence",
}
_COUNTS = {measures.REFUSED: "refused", measures.INSTRUMENT: "instrument"}
# These are asked of the product as a whole, and single sets hold too few cases.
_OVER_ALL_SETS = (
    measures.INSTRUMENT,
    measures.CALLED_UKULELE,
    measures.FALSE_BOXES,
    measures.SAME_FRETS,
    measures.ERRORS_MARKED,
    measures.ERRORS_UNMARKED,
)
_NOTHING = Figure(None, None, 0)


def format_scoreboard(board: Scoreboard, baseline: Scoreboard | None = None) -> str:
    """With a baseline, each figure is followed by its change from the baseline's."""
    before = baseline.sets if baseline else {}
    title = board.model + (f", against {baseline.model}" if baseline else "")
    table = [["set", "takes", *_COLUMNS.values(), *_COUNTS.values()]]
    others = [["set", "figure", "", "out of", "change" if baseline else ""]]
    for name, row in board.sets.items():
        table += _main_lines(name, row, before.get(name))
        shown = [m for m in row.figures if m not in (*_COLUMNS, *_COUNTS, *_OVER_ALL_SETS)]
        others += _other_lines(name, row, before.get(name), shown)
    whole = _joined(list(board.sets.values()))
    comparable = before.keys() >= board.sets.keys()
    was = _joined([before[name] for name in board.sets]) if comparable else None
    others += _other_lines("all", whole, was, [m for m in _OVER_ALL_SETS if m in whole.figures])
    if ratio := _doubt_ratio(whole):
        earlier = was and _doubt_ratio(was)
        change = f"{ratio - earlier:+.2f}" if earlier else ""
        others.append(["", "the first over the second", f"{ratio:.2f}", "", change])
    heading = f"{title}. Figures are pooled, with the median take in brackets."
    return "\n\n".join([heading, _aligned(table), *([_aligned(others)] if others[1:] else [])])


def _main_lines(name: str, row: Row, before: Row | None) -> Iterator[list[str]]:
    now = [row.figures.get(measure, _NOTHING) for measure in (*_COLUMNS, *_COUNTS)]
    split = len(_COLUMNS)
    yield [name, str(len(row.takes)), *map(_cell, now[:split]), *map(_count, now[split:])]
    if before:
        was = [before.figures.get(measure, _NOTHING) for measure in (*_COLUMNS, *_COUNTS)]
        counts = [
            f"{_hits(new) - _hits(old):+}" if new.out_of and old.out_of else ""
            for new, old in zip(now[split:], was[split:], strict=True)
        ]
        yield ["  change", "", *map(_change, now[:split], was[:split]), *counts]


def _other_lines(
    name: str, row: Row, before: Row | None, shown: Sequence[str]
) -> Iterator[list[str]]:
    for number, measure in enumerate(shown):
        figure = row.figures[measure]
        change = _change(figure, before.figures.get(measure, _NOTHING)) if before else ""
        yield ["" if number else name, measure, _cell(figure), f"{figure.out_of:.0f}", change]


def _doubt_ratio(row: Row) -> float | None:
    marked = row.figures.get(measures.ERRORS_MARKED, _NOTHING).pooled
    unmarked = row.figures.get(measures.ERRORS_UNMARKED, _NOTHING).pooled
    return marked / unmarked if marked and unmarked else None


def _joined(rows: Sequence[Row]) -> Row:
    takes = (scores for row in rows for scores in row.takes.values())
    return make_row({str(number): scores for number, scores in enumerate(takes)})


def _cell(figure: Figure) -> str:
    return "-" if figure.pooled is None else f"{figure.pooled:.3f} ({figure.median:.3f})"


def _count(figure: Figure) -> str:
    return f"{_hits(figure)}/{figure.out_of:.0f}" if figure.out_of else "-"


def _hits(figure: Figure) -> int:
    return round((figure.pooled or 0) * figure.out_of)


def _change(new: Figure, old: Figure) -> str:
    if new.pooled is None or old.pooled is None or new.median is None or old.median is None:
        return ""
    return f"{new.pooled - old.pooled:+.3f} ({new.median - old.median:+.3f})"


def _aligned(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
