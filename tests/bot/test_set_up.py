import re
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain
from pathlib import Path

import aiohttp
import pytest

from benchmarks.environments import ROOT
from tabbot.bot.doctor import _storage
from tabbot.bot.errors import SetupError
from tabbot.bot.main import explained_login, run
from tabbot.bot.monitoring import _DatabaseProbe
from tabbot.bot.settings import Settings, load_settings
from tabbot.bot.store.database import Database
from tabbot.bot.store.migrations import MIGRATIONS
from tabbot.bot.store.preferences import Preferences

ADD_CAPO = "ALTER TABLE servers ADD COLUMN capo INTEGER NOT NULL DEFAULT 2"


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISCORD_TOKEN", "TABBOT_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / ".env"


@pytest.fixture
async def path(tmp_path):
    with closing(Database(path := tmp_path / "tabbot.sqlite3")) as database:
        await Preferences(database).set_model(1, "paper")
    return path


async def test_an_old_database_is_upgraded_once_and_keeps_its_data(path):
    for _ in range(2):
        with closing(Database(path, [*MIGRATIONS, ADD_CAPO])) as database:
            assert tuple((await database.run("SELECT model, capo FROM servers"))[0]) == ("paper", 2)


async def test_a_failed_upgrade_changes_nothing(path):
    with pytest.raises(SetupError, match="can't use the database"):
        Database(path, [*MIGRATIONS, f"DELETE FROM servers; {ADD_CAPO}; NOT SQL"])

    with closing(Database(path)) as database:
        assert (await Preferences(database).server(1)).model == "paper"


async def test_a_newer_database_is_left_alone(path):
    Database(path, [*MIGRATIONS, ADD_CAPO]).close()

    with pytest.raises(SetupError, match="newer tabbot"):
        Database(path)


def test_first_starts_that_race_all_succeed(tmp_path):
    together = threading.Barrier(4)

    def start(path):
        together.wait()
        Database(path, [*MIGRATIONS, ADD_CAPO]).close()

    with ThreadPoolExecutor(together.parties) as threads:
        for attempt in range(5):
            list(threads.map(start, [tmp_path / f"{attempt}.sqlite3"] * together.parties))


def corrupt(path):
    """The last page, which opening the file does not read."""
    with path.open("r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 4096)


def make_read_only(path):
    """By the format's write version, since permissions do not bind root."""
    with path.open("r+b") as file:
        file.seek(18)
        file.write(b"\x03")


@pytest.mark.parametrize(
    ("spoil", "cause"), [(corrupt, "damaged|malformed"), (make_read_only, "readonly")]
)
async def test_the_doctor_fails_a_database_that_is_unusable(path, spoil, cause):
    spoil(path)
    before = path.read_bytes()

    with pytest.raises(SetupError, match=cause):
        await _storage(Settings(state_dir=path.parent))
    assert path.read_bytes() == before


@pytest.mark.parametrize("spoil", [corrupt, Path.unlink])
async def test_the_health_check_sees_a_database_go_bad(path, spoil, caplog):
    with closing(Database(path)) as database:
        probe = _DatabaseProbe(database)
        assert await probe.is_sound()
        await database.checkpoint()

        spoil(path)

        assert not await probe.is_sound()
    assert "can't use the database" in caplog.text
    caplog.clear()


async def test_a_certificate_error_is_not_blamed_on_the_network(discord):
    async with aiohttp.ClientSession() as session:
        with pytest.raises(SetupError, match="certificate"), explained_login():
            await session.get(discord.url.replace("http", "https"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_env_file_is_read_however_it_was_saved(env_file, monkeypatch, encoding):
    monkeypatch.setenv("HOME", str(env_file.parent))
    env_file.write_bytes("DISCORD_TOKEN=abc\r\nTABBOT_STATE_DIR=~/café\r\n".encode(encoding))

    settings = load_settings()

    assert settings.require_token() == "abc"
    assert settings.model_dir == env_file.parent / "café/models"


def test_every_extra_is_locked():
    lock = (ROOT / "requirements.lock").read_text().lower()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

    for requirement in chain(project["dependencies"], *project["optional-dependencies"].values()):
        name = re.sub(r"[._]", "-", re.match(r"[\w.-]+", requirement)[0]).lower()
        assert f"\n{name}==" in lock


def test_the_environment_overrides_the_env_file(env_file, monkeypatch):
    env_file.write_text("DISCORD_TOKEN=abc\nTABBOT_WORKERS=3\nTABBOT_STATE_DIR=here\nOTHER=1\n")
    monkeypatch.setenv("TABBOT_WORKERS", "5")

    settings = load_settings()

    assert (settings.require_token(), settings.workers) == ("abc", 5)
    assert settings.model_dir.parts == ("here", "models")
    assert "abc" not in repr(settings.token)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("DISCORD_TOKEN=", "DISCORD_TOKEN"),
        ("TABBOT_WORKERS=many", "TABBOT_WORKERS"),
        ("TABBOT_SHARD_IDS=[1]", "TABBOT_SHARD_COUNT"),
        ("TABBOT_SHARD_IDS=0,1", "TABBOT_SHARD_IDS"),
    ],
)
def test_a_bad_setting_gets_one_sentence(env_file, capsys, line, named):
    env_file.write_text(line)

    assert run() == 1

    (sentence,) = capsys.readouterr().err.splitlines()
    assert named in sentence


def test_the_guide_names_every_setting_and_no_other():
    named = set(re.findall(r"TABBOT_([A-Z_]+)", (ROOT / "docs/hosting.md").read_text()))

    assert named | {"TOKEN"} == {name.upper() for name in Settings.model_fields}
