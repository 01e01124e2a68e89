"""The small networks that ship beside the note network, whichever that is."""

from functools import cache
from pathlib import Path

from tabbot.inference.hearing.manifest import Manifest, read_manifest
from tabbot.inference.hearing.runtime import Session, open_session


@cache
def bundled_network(path: Path) -> tuple[Session, Manifest]:
    session = open_session(path, "cpu")  # too small to gain from a GPU
    return session, read_manifest(session.metadata)
