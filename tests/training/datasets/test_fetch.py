import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tabbot.inference.errors import TabbotError
from tabbot.training.datasets.fetch import fetch_guitarset
from tabbot.training.datasets.guitarset import audio_path, take_names

TAKE = "00_BN1-129-Eb_comp"


@pytest.fixture
def site(tmp_path):
    """A loopback copy of the download site: its address and its checksums."""
    folder = tmp_path / "site"
    folder.mkdir()
    checksums = {}
    for name, member in (("annotation", f"{TAKE}.jams"), ("audio_mono-mic", f"../{TAKE}_mic.wav")):
        with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
            archive.writestr(member, name)
            archive.writestr("__MACOSX/._junk.jams", "")
        checksums[name] = hashlib.md5((folder / f"{name}.zip").read_bytes()).hexdigest()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/", checksums
        server.shutdown()


def test_the_download_lands_where_the_loader_looks(site, tmp_path):
    url, checksums = site
    data = tmp_path / "data"
    fetch_guitarset(data, base_url=url, checksums=checksums)
    assert take_names(data, validation=False) == [TAKE]
    assert audio_path(data, TAKE).read_text() == "audio_mono-mic"
    assert len([path for path in data.rglob("*") if path.is_file()]) == 2


def test_a_second_run_keeps_what_is_there(site, tmp_path):
    url, checksums = site
    fetch_guitarset(tmp_path, base_url=url, checksums=checksums)
    audio_path(tmp_path, TAKE).write_text("mine")
    fetch_guitarset(tmp_path, base_url=url + "gone", checksums=checksums)
    assert audio_path(tmp_path, TAKE).read_text() == "mine"


@pytest.mark.parametrize(("folder", "cause"), [("", "MD5"), ("gone", "404")])
def test_a_bad_download_leaves_nothing(site, tmp_path, folder, cause):
    with pytest.raises(TabbotError, match=cause):
        fetch_guitarset(tmp_path, base_url=site[0] + folder)
    assert not list((tmp_path / "guitarset").iterdir())
