"""Drum parts: a groove, with fills and crashes where phrases meet."""

from tabbot.training.synthesis.bands.lead_sheet import LeadSheet
from tabbot.training.synthesis.bands.patterns import Event, accent, positions
from tabbot.training.synthesis.chance import Rng, pick, pick_weighted

_KICKS, _SNARES, _TOMS, _CRASHES = (35, 36), (38, 38, 38, 40, 40, 37, 39), (48, 45, 41), (49, 57)
_TIMEKEEPERS = (42, 42, 42, 42, 46, 44, 51, 51, 53, 49, 54, 70, 41)
_PERCUSSION = (54, 54, 56, 60, 62, 63, 64, 69, 70, 75, 76, 39)
DRUMS = sorted({*_KICKS, *_SNARES, *_TOMS, *_CRASHES, *_TIMEKEEPERS, *_PERCUSSION})

_BACKBEAT = "0000 9000 0000 9000"
# Kick and snare, by beats to a bar
_GROOVES: dict[int, dict[tuple[str, str], float]] = {
    4: {
        ("9010 0031 8050 0020", _BACKBEAT): 30,  # rock and pop
        ("9000 0000 9000 0000", _BACKBEAT): 6,
        ("9123 0143 4253 0122", "0000 9002 0200 9011"): 16,  # funk and hip-hop
        ("9000 9000 9000 9010", "0000 8000 0000 8000"): 12,  # four on the floor
        ("9000 0090 9000 0030", "0000 9050 0000 9000"): 4,  # surf and early pop
        ("9000 0040 2040 0020", "0000 0000 9000 0000"): 4,  # half time
        ("1000 0000 9000 0000", "0000 0010 9000 0011"): 2,  # one drop, counted fast
        ("0000 9000 0000 9000", "0001 9001 0010 9010"): 2,  # and counted slowly
        ("9000 5000 9000 5000", "2030 9030 3030 9040"): 3,  # train beat
        ("9000 9000 9000 9000", "0090 0090 0090 0090"): 1.5,  # polka, ska and punk
        ("9020 0050 6050 0050", "9000 9000 9000 9000"): 2,  # Motown
        ("9000 0090 9000 0090", "8000 0080 0000 8000"): 2,  # bossa nova
        ("9000 9000 9000 9000", "0009 0090 0009 0090"): 2,  # dembow
        ("9009 0090 0030 3000", "0000 5000 0000 9000"): 3,  # three, three, two
        ("5000 2000 3000 2010", "0010 1020 0010 2020"): 3,  # jazz
        ("9797 9797 9797 9797", _BACKBEAT): 1.5,  # double kick
        ("9000 0020 3000 0000", "0000 0000 0000 7000"): 3,  # ballad
    },
    3: {("9000 0010 1020", "0000 9000 9000"): 1, ("9000 0020 0020", "0000 1000 9000"): 1},
    2: {("9030 0030", "0000 9000"): 1},
}
_TIME = {
    "9090": 10, "9000": 3, "9999": 4, "0090": 2, "9099": 1, "9393": 2, "9000 9090": 2, "0": 1.5,
}  # fmt: skip
_SHAKES = ("9999", "9090", "0000 9000", "4242", "9000", "0090", "6006 0060 0060 6000")


def drum_part(sheet: LeadSheet, rng: Rng) -> list[Event]:
    hits = _groove(sheet, rng) if rng.random() < 0.94 else []
    if hits and rng.random() < 0.3:  # a new section
        turn = pick(rng, (2, 4, 4, 8)) * sheet.beats_per_bar
        hits = [hit for hit in hits if hit.position < turn]
        hits += [hit for hit in _groove(sheet, rng) if hit.position >= turn]
    hits = _with_fills(hits, sheet, rng) if hits else []
    for _ in range(pick(rng, (0, 0, 0, 1, 2)) if hits else 2):
        hits += _line(sheet, pick(rng, _SHAKES), pick(rng, _PERCUSSION), rng.uniform(-18, -5), rng)
    return hits


def _groove(sheet: LeadSheet, rng: Rng) -> list[Event]:
    kick, snare = pick_weighted(rng, _GROOVES.get(sheet.beats_per_bar, _GROOVES[4]))
    time = "9990" if sheet.grid[1] == 1 / 3 and rng.random() < 0.7 else pick_weighted(rng, _TIME)
    hits = _line(sheet, kick, pick(rng, _KICKS), rng.normal(0, 3), rng)
    hits += _line(sheet, snare, pick(rng, _SNARES), rng.normal(-2, 3), rng)
    hits += _line(sheet, time, pick(rng, _TIMEKEEPERS), rng.uniform(-22, -6), rng)
    if rng.random() < 0.2:
        hits += _line(sheet, "0010 0030 0010 0050", 46, rng.uniform(-20, -8), rng)
    return hits


def _line(sheet: LeadSheet, template: str, drum: int, level: float, rng: Rng) -> list[Event]:
    depth = rng.uniform(-2, 8)
    return [Event(at, 4, drum, level + accent(at, depth)) for at in positions(sheet, template, rng)]


def _with_fills(hits: list[Event], sheet: LeadSheet, rng: Rng) -> list[Event]:
    phrase, liking = pick(rng, (2, 4, 4, 8)) * sheet.beats_per_bar, pick(rng, (0, 0.4, 0.9))
    rolls = positions(sheet, pick(rng, ("8686", "9090", "9999")), rng)
    for end in range(0, len(sheet.beats), phrase):
        if rng.random() < liking:
            start = end - pick(rng, (1, 1, 2, 2, 4))
            hits = [hit for hit in hits if not start <= hit.position < end]
            drums = (38, 38, *_TOMS)
            hits += [Event(at, 4, pick(rng, drums), -3) for at in rolls if start <= at < end]
        if rng.random() < liking:
            hits.append(Event(end, 8, pick(rng, _CRASHES), rng.uniform(-12, -3)))
    return hits
