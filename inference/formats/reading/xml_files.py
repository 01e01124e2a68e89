"""XML from strangers, bare or zipped, handed to the reader of its kind."""

import zlib
from contextlib import suppress
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from tabbot.inference.errors import TabFileError
from tabbot.inference.formats.reading import gp, musicxml
from tabbot.inference.formats.reading.sheet import Sheet
from tabbot.inference.formats.reading.tab_files import ZIP, decoded

_MOST_BYTES = 16 << 20
_MOST_TAGS = 1_000_000  # each costs over a hundred bytes of memory, however short it is
_MOST_LINES = 2 * _MOST_TAGS
_MUSESCORE = "MuseScore files: export it as MusicXML"
_NOT_READ = {
    ".mscx": _MUSESCORE,
    "content.xml": "that kind of file: export it as .gp5, MusicXML or plain text",
    "word/document.xml": "Word files: save it as plain text",
}


class _PrologueEndedError(Exception):
    pass


def read(content: bytes) -> Sheet | None:
    try:
        root = _unzipped(content) if content.startswith(ZIP) else _parse(content)
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise ValueError from error
    if root.tag == "museScore":
        raise TabFileError(f"I don't read {_MUSESCORE}.")
    if root.tag == "GPIF":
        return gp.read(root)
    return musicxml.read(root) if root.tag.startswith("score-") else None


def _unzipped(content: bytes) -> Element:
    with ZipFile(BytesIO(content)) as archive:
        names = archive.namelist()
        for ending, advice in _NOT_READ.items():
            if any(name.endswith(ending) for name in names):
                raise TabFileError(f"I don't read {advice}.")
        if "Content/score.gpif" in names:
            return _parse_member(archive, "Content/score.gpif")
        if "META-INF/container.xml" not in names:
            raise TabFileError("I don't look inside archives: unpack it first.")
        container = _parse_member(archive, "META-INF/container.xml")
        return _parse_member(archive, container.findall(".//{*}rootfile")[0].attrib["full-path"])


def _parse_member(archive: ZipFile, name: str) -> Element:
    # The other methods unpack a block whole, however little is asked for.
    if archive.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise TabFileError("That file is packed in a way that I don't read: export it again.")
    with archive.open(name) as member:
        return _parse(member.read(_MOST_BYTES + 1))


def _parse(content: bytes) -> Element:
    count = content.count
    if len(content) > _MOST_BYTES or count(b"<") > _MOST_TAGS or count(b"\n") > _MOST_LINES:
        raise TabFileError("That score is too large to read: export only the part that you need.")
    # Keeping each line's indent in the tree would double the time to parse it.
    text = " ".join(map(str.strip, decoded(content).split("\n"))).lstrip()
    # Declarations are the only way to make XML grow or reach outside, and come before the root.
    prologue = expat.ParserCreate()
    prologue.EntityDeclHandler = prologue.AttlistDeclHandler = _refuse
    prologue.StartElementHandler = _stop
    with suppress(_PrologueEndedError, expat.ExpatError):  # damage is found again below
        prologue.Parse(text, True)
    return fromstring(text)


def _refuse(*_: object) -> None:
    raise TabFileError("That file declares XML entities, which I don't read: export it again.")


def _stop(*_: object) -> None:
    raise _PrologueEndedError
