"""Writes that leave either all of the content or no trace, even on a full disk."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path


def replace(path: Path, content: bytes) -> None:
    """An earlier file stays until the new one is on the disk, and passes on its permissions."""
    path = path.resolve()  # a link stays a link
    partial = path.with_name(f".tabbot-{os.urandom(4).hex()}.part")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(content)
            if path.exists() and path.stat().st_size:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def create(names: Iterable[Path], content: bytes) -> Path:
    """Takes the first name that is free, even if another process is choosing too."""
    for path in names:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        try:
            replace(path, content)
        except BaseException:
            path.unlink()
            raise
        return path
    raise FileExistsError


def append(path: Path, content: bytes) -> None:
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(content)
    except BaseException:
        os.truncate(path, size)
        raise
