"""Where the command line writes. Only a named file that tabbot itself wrote is ever replaced."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

from tabbot.cli import whole_files
from tabbot.cli.file_names import check_suffix
from tabbot.cli.own_files import is_own_export
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import storage

STANDARD_STREAM = "-"


class Destination:
    """Standard output, one file, or a folder of files named after the inputs.

    Args:
        target: As the user typed it.
        suffix: Of the format that is written.
        names: The inputs.
        kept: Paths that must never be written, but for a saved input that is saved again.
        joined: Whether the results of several inputs can follow each other in one file.

    Raises:
        OptionError: If the target may not be written, so that no work is done in vain.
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
        several = len(names) > 1
        self._folder = (
            os.path.isdir(target)  # noqa: PTH112 (unlike Path.is_dir, it never raises)
            or target.endswith(("/", os.sep))
            or (several and not self._path.suffix and not os.path.exists(target))  # noqa: PTH110
        )
        self._one_file = not self._folder and (joined or not several)
        self._started = False
        if self._stream:
            if several and not joined:
                raise OptionError(f"Several {suffix} files can't share stdout: name a folder.")
            if sys.stdout is None:
                raise OptionError("Standard output is closed: name a file with --output.")
        elif not self._folder:
            if self._one_file:
                updated = names if suffix == storage.SUFFIX else ()
                with self._failure_reported():
                    self._check_unused(set(kept) - {STANDARD_STREAM, *updated})
                    self._check_replaceable()
            check_suffix(self._path, suffix)

    def write(self, name: str, content: bytes) -> None:
        """Writes the result for the input `name`."""
        if self._started and self._suffix != ".json" and (self._stream or self._one_file):
            content = b"\n" + content
        if self._stream:
            _print(content)
        else:
            with self._failure_reported():
                path = self._to_named(content) if self._one_file else self._to_new(name, content)
            print(f"Wrote {path}", file=sys.stderr)
        self._started = True

    @contextmanager
    def _failure_reported(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            reason = str(error.strerror).lower()
            raise OptionError(f"I can't write to {self._path}: {reason}.") from error

    def _check_unused(self, others: Iterable[str]) -> None:
        for other in map(Path, others):
            if _same_file(other, self._path):
                raise OptionError(f"I won't write over {other}, which this command also uses.")

    def _check_replaceable(self) -> None:
        """As in `--save *.wma`, an option can swallow the name of a recording."""
        path = self._path
        if not path.is_file() or not path.stat().st_size:
            return
        saving = self._suffix == storage.SUFFIX
        if not (storage.saved_bytes(path) if saving else is_own_export(path)):
            kind = "a saved transcription" if saving else "one of my exports"
            raise OptionError(f"I won't write over {path}, which is not {kind}.")
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))

    def _to_named(self, content: bytes) -> Path:
        path = self._path
        if path.exists() and not path.is_file():  # a pipe or a device
            path.write_bytes(content)
        elif self._started:
            whole_files.append(path, content)
        else:
            self._check_replaceable()  # again, since a transcription takes a while
            path.parent.mkdir(parents=True, exist_ok=True)
            whole_files.replace(path, content)
        return path

    def _to_new(self, name: str, content: bytes) -> Path:
        """take.mid, or take-2.mid if that exists, and so on."""
        stem = "stdin" if name == STANDARD_STREAM else Path(name).stem
        folder, suffix = self._path, self._suffix
        if not self._folder:
            folder, stem, suffix = folder.parent, f"{folder.stem}-{stem}", folder.suffix or suffix
        folder.mkdir(parents=True, exist_ok=True)
        tags = chain([""], map(str, count(-2, -1)))
        return whole_files.create((folder / f"{stem}{tag}{suffix}" for tag in tags), content)


def _print(content: bytes) -> None:
    """A failure ends the whole run, in `main`: no other file would fare better."""
    left = memoryview(content)
    while left:  # an unbuffered stream may take only a part
        left = left[sys.stdout.buffer.write(left) :]
    sys.stdout.buffer.flush()


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
