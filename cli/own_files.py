"""Tells a file that tabbot exported, in this release or an earlier one, from anybody else's."""

import re
from pathlib import Path

_EDGE = 1 << 16  # bytes read at each end
# An entry stays for as long as files of its form may exist. tests/cli checks every format.
_SIGNATURES = (
    rb"\A(?:OggS|.{4}ftyp).*written by tabbot",  # the comment tag of a sound or a video
    rb'\A\{"file": .*?"(?:duration|score)": ',
    rb"\A(?:[^\n]+\n){0,12}Key\sof\s[A-G][#b]?\sm(?:aj|in)or,\s(?:\d+\sbpm\sin\s\d|free\stime)",
    rb"\A(?:[^\n]+\n){0,7}(?:Score\s\d+%:\s\d+\sright|\nThat take doesn't\ssound\slike)",
    rb"\A\{title: [^\n]*\}\n\{key: [^\n]*\}\n(?:\{t[^\n]*\n)*\{comment: [^\n]*[Tt]uning[ }]",
    rb"\A<\?xml.{0,2000}<software>tabbot</software>",
    rb"\A%PDF.*/Creator \(tabbot\)",
    rb"\A\x89PNG.{33}PLTE\x18\x1b\x21\x19\x1c\x22\x1b\x1e\x24",  # our palette
    # Guitar Pro itself names these fields in capitals.
    rb"\A\x18FICHIER GUITAR PRO v5\.10.{0,4000}%title%.{5}%subtitle%",
    # The title, tempo and key open the first track, and our bend range opens the second.
    rb"\AMThd.{10}MTrk.{4}\x00\xff\x03.{1,121}\x00\xffQ\x03.{3}\x00\xffY\x02"
    rb".*?MTrk.{4}\x00\xff\x03.{1,20}\x00(?:[\xc0-\xcf].\x00[\xb0-\xbf]e\x00\x00d\x00\x00\x06\x0c)",
    # Mono low-delay Opus from 24 kHz, whose only tags are the title and the muxer's name.
    rb"\AOggS.{24}OpusHead\x01\x01x\x00\xc0\]\x00\x00.{0,700}encoder=Lavf[\d.]+OggS",
)


def is_own_export(path: Path) -> bool:
    with path.open("rb") as file:
        edges = file.read(_EDGE)
        file.seek(max(path.stat().st_size - _EDGE, len(edges)))
        edges += file.read()
    return any(re.search(signature, edges, re.DOTALL) for signature in _SIGNATURES)
