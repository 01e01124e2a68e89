"""Downloads the official GuitarSet and checks it."""

import hashlib
import tempfile
import urllib.request
import zipfile
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path, PurePosixPath

from rich.progress import wrap_file

from tabbot.inference.errors import TabbotError

GUITARSET_URL = "https://zenodo.org/record/3371780/files/"
GUITARSET_MD5 = {
    "annotation": "b39b78e63d3446f2e54ddb7a54df9b10",
    "audio_mono-mic": "275966d6610ac34999b58426beb119c3",
}
_TIMEOUT_SECONDS = 60


def fetch_guitarset(
    data: Path, *, base_url: str = GUITARSET_URL, checksums: Mapping[str, str] = GUITARSET_MD5
) -> None:
    """Fills data/guitarset. Each folder appears whole or not at all; a filled one is left alone."""
    for name, md5 in checksums.items():
        folder = data / "guitarset" / name
        if any(folder.glob("*")):
            print(f"{folder} is already there.")
            continue
        url = f"{base_url.rstrip('/')}/{name}.zip"
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                archive, unpacked = Path(scratch, f"{name}.zip"), Path(scratch, name)
                if _download(url, archive) != md5:
                    raise TabbotError(f"{url} arrived damaged (its MD5 is wrong): fetch it again.")
                _unpack(archive, unpacked)
                unpacked.replace(folder)
        except (OSError, HTTPException) as error:
            raise TabbotError(f"I couldn't fetch {url}: {error}.") from error


def _download(url: str, path: Path) -> str:
    """Returns the MD5 of what arrived."""
    digest = hashlib.md5(usedforsecurity=False)
    with (
        urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response,
        wrap_file(response, response.length or 0, description=path.name) as body,
        path.open("wb") as file,
    ):
        while chunk := body.read(1 << 20):
            digest.update(chunk)
            file.write(chunk)
    return digest.hexdigest()


def _unpack(archive: Path, folder: Path) -> None:
    """Drops the archive's own folders, and the hidden files that macOS adds."""
    folder.mkdir()
    with zipfile.ZipFile(archive) as members:
        for member in members.infolist():
            name = PurePosixPath(member.filename).name
            if not member.is_dir() and not name.startswith("."):
                (folder / name).write_bytes(members.read(member))
