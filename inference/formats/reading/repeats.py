"""The order in which written bars are played."""

from collections.abc import Iterator, Sequence

from tabbot.inference.formats.reading.sheet import BarHeader, check_size

START, SEGNO, CODA, FINE = "start", "segno", "coda", "fine"
_MOST_PASSES = 100


def add_direction(header: BarHeader, direction: str) -> None:
    """Gives a bar a sign or a jump by Guitar Pro's name, such as "Segno" or "DaSegnoAlCoda"."""
    name = direction.lower().replace(" ", "")
    if not name.startswith("da"):
        header.signs += (name,)
    elif (target := name[2:].partition("al")[0]).endswith("coda"):
        header.on_to = target
    else:
        header.back_to = START if target == "capo" else target


def playing_order(headers: Sequence[BarHeader]) -> list[int]:
    """Indices of the bars. After a D.C. or D.S., each repeat is played once, by its last ending."""
    check_size(bars=len(headers))
    places = {sign: n for n, header in enumerate(headers) for sign in header.signs} | {START: 0}
    sections = list(_sections(headers))
    endings = _endings(headers)
    order: list[int] = []
    jumped: set[tuple[int, str]] = set()
    index, passing = 0, 1
    while index < len(headers):
        header, (first, passes) = headers[index], sections[index]
        passing = passes if jumped and index <= max(jumped)[0] else passing
        played = not endings[index] or passing in endings[index]
        if played:
            order.append(index)
            check_size(bars=len(order))
        more_endings = index + 1 < len(headers) and sections[index + 1][0] == first
        if header.times and passing < passes and (played or not more_endings):
            index, passing = first, passing + 1
            continue
        if played and jumped and FINE in header.signs:
            break
        sign = (header.on_to if jumped else None) or header.back_to
        if played and sign in places and (index, sign) not in jumped:
            jumped.add((index, sign))
            index, passing = places[sign], 1
        else:
            index, passing = index + 1, passing if more_endings else 1
    return order


def _sections(headers: Sequence[BarHeader]) -> Iterator[tuple[int, int]]:
    """For each bar, where its repeat goes back to and how many passes it has."""
    first, closed = 0, False
    for stop in range(1, len(headers) + 1):
        closed = closed or headers[stop - 1].times > 0
        following = headers[stop] if stop < len(headers) else BarHeader(opens_repeat=True)
        goes_on = following.endings or _closed_soon(headers, stop)
        if following.opens_repeat or (closed and not goes_on):
            counts = (max([bar.times, *bar.endings]) for bar in headers[first:stop])
            yield from [(first, min(max(1, *counts), _MOST_PASSES))] * (stop - first)
            first, closed = stop, False


def _closed_soon(headers: Sequence[BarHeader], index: int) -> bool:
    """Whether this bar is in a later ending of several bars that is itself repeated."""
    if headers[index - 1].times:
        return False
    for place in range(index, len(headers)):
        if headers[place].opens_repeat:
            break
        if headers[place].times:
            return place + 1 < len(headers) and bool(headers[place + 1].endings)
    return False


def _endings(headers: Sequence[BarHeader]) -> list[frozenset[int]]:
    """Guitar Pro marks only the first bar of an ending, which runs to the repeat sign."""
    endings = [header.endings for header in headers]
    unmarked: list[int] = []
    in_force: frozenset[int] = frozenset()
    for index, header in enumerate(headers):
        if header.opens_repeat:
            unmarked, in_force = [], frozenset()
        if not header.endings:
            unmarked.append(index)
        if header.endings or header.times:
            for earlier in unmarked:
                endings[earlier] = in_force
            unmarked, in_force = [], frozenset() if header.times else header.endings
    return endings
