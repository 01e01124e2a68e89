"""A transcription as bytes, to correct or export later without the audio."""

import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from tabbot.inference.errors import TabbotError
from tabbot.inference.formats import migrations
from tabbot.inference.music.transcription import Transcription

SUFFIX = ".tabbot"
_MAGIC = b"tabbot\x00"
_VERSION = len(migrations.STEPS) + 1
_HEADER = _MAGIC + bytes([_VERSION])
_MAX_BYTES = 64 << 20  # unpacked; fifteen minutes of dense strumming take about a tenth of this
_DAMAGED = "That saved transcription is damaged."


class StorageError(TabbotError):
    """The bytes are not a transcription that this release can read."""


def dumps(transcription: Transcription) -> bytes:
    return _HEADER + zlib.compress(msgspec.msgpack.encode(transcription, order="deterministic"), 1)


def saved_bytes(source: bytes | Path) -> bytes | None:
    """The content if it came from `dumps`. Anything else is left for the audio decoder to judge."""
    if isinstance(source, bytes):
        return source if source.startswith(_MAGIC) else None
    with suppress(OSError):
        if source.is_file():  # looking into a pipe would use up its first bytes
            with source.open("rb") as file:
                return _MAGIC + file.read() if file.read(len(_MAGIC)) == _MAGIC else None
    return None


def loads(saved: bytes | bytearray | memoryview) -> Transcription:
    if not isinstance(saved, bytes | bytearray | memoryview):
        raise StorageError("`loads` takes a saved file's bytes: give its path to `transcribe`.")
    if not (saved := bytes(saved)).startswith(_MAGIC):
        raise StorageError("That is not a saved transcription.")
    if saved[: len(_HEADER)] > _HEADER:
        raise StorageError("That transcription was saved by a newer tabbot: upgrade to read it.")
    unpacker = zlib.decompressobj()
    try:
        packed = unpacker.decompress(saved[len(_HEADER) :], _MAX_BYTES)
        if unpacker.eof:  # only then has the checksum been verified
            return _decoded(packed, version=saved[len(_MAGIC)])
    except (zlib.error, msgspec.DecodeError, LookupError, TypeError, ValueError) as error:
        raise StorageError(_DAMAGED) from error
    raise StorageError(_DAMAGED)


def _decoded(packed: bytes, version: int) -> Transcription:
    if version == _VERSION:
        return msgspec.msgpack.decode(packed, type=Transcription)
    record = msgspec.msgpack.decode(packed)
    for step in migrations.STEPS[range(1, _VERSION).index(version) :]:
        record = step(record)
    return msgspec.convert(record, Transcription)
