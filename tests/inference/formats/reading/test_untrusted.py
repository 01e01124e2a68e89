"""Whatever is uploaded, the answer is a tab or a sentence."""

import re
import tracemalloc
from functools import cache
from random import Random
from zipfile import ZIP_BZIP2

import pytest

import tabbot
from tabbot.inference.errors import TabbotError, TabFileError
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.notation import build_score
from tests.inference.formats.reading.files import gpif, musicxml, mxl, note, zipped
from tests.inference.formats.takes import lick

ENTITY = b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b %s>]><score-partwise>&b;</score-partwise>'
REPEAT = '<barline><repeat direction="backward" times="999999999"/></barline>'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"BCFZ\x04\x10\0\0", "export it as .gp"),
        (b"ptab\x04\0", "Power Tab"),
        (b"%PDF-1.4\n", "PDF"),
        (b"\x19FICHIER GUITARE PRO v1.04\0\0\0\0\0", "version"),
        (zipped({"song.mscx": ""}), "MuseScore"),
        (zipped({"song.gp5": ""}), "unpack"),
        (zipped({"Content/score.gpif": gpif()}, ZIP_BZIP2), "packed"),
        (zipped({"Content/score.gpif": gpif()})[:-30], "damaged"),
        (b'{"downbeats": [1,]}', "trailing comma"),
        (b"<score-timewise/>", "partwise"),
        (musicxml(("Guitar", 25, "")), "no notes"),
        (ENTITY % b'"laugh"', "entities"),
        (ENTITY % b'SYSTEM "secret.txt"', "entities"),
        (mxl((ENTITY % b'"laugh"').decode().encode("utf-16")), "entities"),
        (musicxml(("Guitar", 25, *[note("E3")] * 30, REPEAT)), "2,000 bars"),
        (musicxml(("Guitar", 25, note("E3", 10**9))), "bar of more"),
        (gpif(bars="0 " * 9, beats="1 " * 400_000), "50,000 notes"),
        (musicxml(*[("Guitar", 25, "")] * 200), "128 tracks"),
        (b"MThd\0\0\0\6\0\0\0\1\0\x60MTrk\0\7\0\0" + b"\xff" * 400_000, "damaged"),
        (b"G D " * 400 + b"x99", "2,000 bars"),
        (b"e|--|\n" * 100_000, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_told_why(content, cause):
    with pytest.raises(TabFileError, match=cause):
        read_tab(content)


def test_a_zip_bomb_is_not_unpacked():
    bomb = mxl(bytes(100 << 20))
    tracemalloc.start()
    with pytest.raises(TabFileError, match="too large"):
        read_tab(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 << 20


@cache
def sample(kind):
    if kind == "gp":
        return gpif()
    if kind == "typed":
        staff = "".join(f"{name}|:-5h7-12b14r12-|-x-<7>~-:| x2\n" for name in "eBGDAE")
        return (
            f"Capo 2, 90 bpm in 6/8\n|: G . D | % :| x3\n[Am]La\n\n  C  E7\n{staff} PM--".encode()
        )
    return tabbot.export(lick(), kind)


def mutated(content, random):
    """Numbers are changed whole, so that most mutants still parse."""
    for _ in range(random.choice((1, 2, 5))):
        start = random.randrange(len(content))
        end = start + random.choice((0, 1, 1, 3, 40))
        new = random.choice(
            (b"", random.randbytes(1), content[random.randrange(len(content)) :][:30])
        )
        if random.random() < 0.6 and (number := re.compile(rb"\d+").search(content, start)):
            start, end = number.span()
            new = random.choice(b"0 1 3 7 13 25 99 -1 0.01 4000 1e99 nan inf".split())
        content = content[:start] + new + content[end:]
    return content


@pytest.mark.parametrize("kind", ["gp", "gp5", "musicxml", "midi", "text", "typed", "json"])
def test_a_damaged_file_gives_a_whole_tab_or_a_sentence(kind, rounds=60):
    read = 0
    for seed in range(rounds):
        random = Random(seed)
        try:
            take = read_tab(mutated(sample(kind), random), ReadOptions(max_seconds=900))
        except TabbotError:
            continue
        if take:
            read += 1
            bars = build_score(tabbot.loads(tabbot.dumps(take))).bars
            assert all(sum(column.ticks for column in bar.columns) == bar.ticks for bar in bars)
            struck = [n for bar in bars for c in bar.columns if not c.tied for n in c.notes]
            assert len(struck) == len(take.notes)
            tabbot.export(take, random.choice(["text", "gp5", "musicxml", "midi", "json", "pdf"]))
    assert read > 0
