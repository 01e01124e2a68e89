"""XML from strangers, bare or zipped."""

from contextlib import suppress
from xml.etree.ElementTree import Element, fromstring
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from tabbot.inference.errors import TabFileError

MOST_BYTES = 16 << 20
_MOST_TAGS = 1_000_000  # each costs over a hundred bytes of memory, however short it is
_TOO_LARGE = "That score is too large to read: export only the part that you need."


class _PrologueEndedError(Exception):
    pass


def parse_xml(content: bytes) -> Element:
    if len(content) > MOST_BYTES or content.count(b"<") > _MOST_TAGS:
        raise TabFileError(_TOO_LARGE)
    # Declarations are the only way to make XML grow or reach outside, and come before the root.
    prologue = expat.ParserCreate()
    prologue.EntityDeclHandler = prologue.AttlistDeclHandler = _refuse
    prologue.StartElementHandler = _stop
    with suppress(_PrologueEndedError, expat.ExpatError):  # damage is found again below
        prologue.Parse(content, True)
    return fromstring(content)


def parse_member(archive: ZipFile, name: str) -> Element:
    # The other methods unpack a block whole, however little is asked for.
    if archive.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise TabFileError("That file is packed in a way that I don't read: export it again.")
    with archive.open(name) as member:
        return parse_xml(member.read(MOST_BYTES + 1))


def _refuse(*_: object) -> None:
    raise TabFileError("That file declares XML entities, which I don't read: export it again.")


def _stop(*_: object) -> None:
    raise _PrologueEndedError
