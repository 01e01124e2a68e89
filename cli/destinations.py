"""Where the command line writes. A file is replaced only if the user named it as the output."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path

from tabbot.inference.errors import OptionError

STANDARD_STREAM = "-"
_RECORDING = re.compile(
    r"\.(aac|aiff?|caf|flac|m4a|mkv|mov|mp[34]|ogg|opus|wav|webm)", re.IGNORECASE
)


class Destination:
    """Standard output, one file, or a folder of files named after the inputs.

    Args:
        target: As the user typed it.
        suffix: For the names that are made up here.
        names: The inputs.
        kept: Paths that must never be written.
        joined: Whether the results of several inputs can follow each other in one file.
    """

    def __init__(
        self,
        target: str,
        suffix: str,
        names: Sequence[str],
        *,
        kept: Iterable[str],
        joined: bool = False,
    ) -> None:
        self._stream = target == STANDARD_STREAM
        self._path = Path(target)
        self._suffix = suffix
        self._kept = [Path(name) for name in kept if name != STANDARD_STREAM]
        several = len(names) > 1
        self._folder = (
            os.path.isdir(target)  # noqa: PTH112 (unlike Path.is_dir, it never raises)
            or target.endswith(("/", os.sep))
            or (several and not self._path.suffix)
        )
        self._one_file = not self._folder and (joined or not several)
        self._started = False
        if self._stream and several and not joined:
            raise OptionError(f"Several {suffix} files can't share stdout: name a folder.")

    def write(self, name: str, content: bytes, *, update: bool = False) -> None:
        """Writes the result for the input `name`, which only an `update` may replace."""
        if self._started and self._suffix != ".json" and (self._stream or self._one_file):
            content = b"\n" + content
        if self._stream:
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        else:
            try:
                path = self._to_named_file(name, content, update) or self._to_new_file(
                    name, content
                )
            except OSError as error:
                reason = str(error.strerror).lower()
                raise OptionError(f"I can't write to {self._path}: {reason}.") from error
            print(f"Wrote {path}", file=sys.stderr)
        self._started = True

    def _to_named_file(self, name: str, content: bytes, update: bool) -> Path | None:
        if not self._one_file:
            return None
        for kept in self._kept:
            if _same_file(kept, self._path) and not (update and kept == Path(name)):
                raise OptionError(f"I won't write over {kept}, which this command also uses.")
        suffix = self._path.suffix
        if suffix != self._suffix and _RECORDING.fullmatch(suffix) and self._path.exists():
            # As in `--save *.wav`, where the option swallows the first recording.
            raise OptionError(f"I won't write over {self._path}, which looks like a recording.")
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab" if self._started else "wb") as file:
            file.write(content)
        return self._path

    def _to_new_file(self, name: str, content: bytes) -> Path:
        """take.mid, or take-2.mid if that exists, and so on."""
        stem = "stdin" if name == STANDARD_STREAM else Path(name).stem
        folder, suffix = self._path, self._suffix
        if not self._folder:
            folder, stem, suffix = folder.parent, f"{folder.stem}-{stem}", folder.suffix
        folder.mkdir(parents=True, exist_ok=True)
        paths = (folder / f"{stem}{tag}{suffix}" for tag in chain([""], map(str, count(-2, -1))))
        path = next(path for path in paths if not path.exists())
        with path.open("xb") as file:
            file.write(content)
        return path


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()
