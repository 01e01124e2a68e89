import re
from contextlib import closing

import pytest

from benchmarks.environments import ROOT
from tabbot.bot.errors import SetupError
from tabbot.bot.main import run
from tabbot.bot.settings import Settings, load_settings
from tabbot.bot.store.database import MIGRATIONS, Database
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
