"""A chained Ogg, which is several files end to end, as those files.

FFmpeg restarts its clock at each join, and stops at one where the codec, rate or channels change.
"""

import io
import os
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any, BinaryIO

from tabbot.inference.errors import AudioError

_FIRST_PAGE = b"OggS\x00\x02" + bytes(8)  # of a stream: its flag, and a position of zero
_PAGE_HEADER = 27  # bytes, the last of which counts the segments
_CHUNK = 1 << 20
_MOST_STREAMS = 1000


def links(file: BinaryIO) -> list[BinaryIO]:
    """The files in a chain. Any other file is its own only link."""
    file.seek(0)
    if file.read(len(_FIRST_PAGE)) != _FIRST_PAGE:
        return [file]
    pages = list(islice(_first_pages(file), _MOST_STREAMS + 1))
    if len(pages) > _MOST_STREAMS:
        raise AudioError(f"That Ogg file joins more than {_MOST_STREAMS:,} recordings.")
    # Streams that play together, such as picture and sound, begin on neighbouring pages.
    joins = [page for before, page in pairwise(pages) if page != _page_end(file, before)]
    edges = [0, *joins, file.seek(0, os.SEEK_END)]
    return [io.BufferedReader(_Slice(file, start, end)) for start, end in pairwise(edges)]


def _first_pages(file: BinaryIO) -> Iterator[int]:
    for offset in range(0, file.seek(0, os.SEEK_END), _CHUNK):
        file.seek(offset)
        chunk, found = file.read(_CHUNK + len(_FIRST_PAGE) - 1), -1
        while (found := chunk.find(_FIRST_PAGE, found + 1)) >= 0:
            yield offset + found


def _page_end(file: BinaryIO, start: int) -> int:
    file.seek(start + _PAGE_HEADER - 1)
    segments = sum(file.read(1))
    return start + _PAGE_HEADER + segments + sum(file.read(segments))


class _Slice(io.RawIOBase):
    def __init__(self, file: BinaryIO, start: int, end: int) -> None:
        self._file, self._start, self._size, self._position = file, start, end - start, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._start + self._position)
        data = self._file.read(max(min(len(buffer), self._size - self._position), 0))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
