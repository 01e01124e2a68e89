"""The operator's settings, from the environment or a `.env` file."""

import json
import os
import socket
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from tabbot.bot.errors import SetupError

MEGABYTE = 2**20
ENV_FILE = Path(".env")

# Not `Path.expanduser`, which raises for a folder that merely begins with a tilde.
Folder = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]  # noqa: PTH111


class Settings(BaseSettings):
    """docs/hosting.md explains each one."""

    model_config = SettingsConfigDict(
        env_prefix="TABBOT_", env_ignore_empty=True, extra="ignore", frozen=True
    )

    token: SecretStr = Field(
        default=SecretStr(""), validation_alias=AliasChoices("DISCORD_TOKEN", "TABBOT_TOKEN")
    )
    state_dir: Folder = Path("state")
    model_dir: Folder = Field(default_factory=lambda known: known["state_dir"] / "models")
    host_name: str = Field(default_factory=socket.gethostname)

    workers: PositiveInt = min(os.cpu_count() or 1, 4)
    device: Literal["auto", "cpu"] = "auto"
    models_per_worker: PositiveInt = 2
    reload_seconds: NonNegativeFloat = 60
    job_seconds: PositiveFloat = 120
    shutdown_seconds: NonNegativeFloat = 7  # `docker stop` kills after ten

    max_file_mb: PositiveFloat = 100
    max_minutes: PositiveFloat = 15
    queue_jobs: PositiveInt = 100
    queue_mb: PositiveFloat = 500
    clips_per_minute: PositiveInt = 12
    clicks_per_minute: PositiveInt = 60
    result_days: PositiveFloat = 30
    kept_per_member: NonNegativeInt = 200

    http_host: str = "127.0.0.1"
    http_port: int = Field(default=8765, ge=0, le=65535)
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    shard_count: PositiveInt | None = None
    shard_ids: list[NonNegativeInt] | None = None

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.shard_ids and max(self.shard_ids) >= (self.shard_count or 0):
            raise ValueError("TABBOT_SHARD_COUNT must be above every one of TABBOT_SHARD_IDS")
        if self.max_file_mb > self.queue_mb:
            raise ValueError("TABBOT_QUEUE_MB must be at least TABBOT_MAX_FILE_MB")
        return self

    @property
    def database(self) -> Path:
        return self.state_dir / "tabbot.sqlite3"

    def require_token(self) -> str:
        if token := self.token.get_secret_value().strip():
            return token
        raise SetupError("Set DISCORD_TOKEN to the bot's token, in the environment or in .env.")


def load_settings() -> Settings:
    try:
        encoding = _encoding_of(ENV_FILE)
        return Settings(_env_file=ENV_FILE, _env_file_encoding=encoding)  # type: ignore[call-arg]
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "save it as UTF-8"
        raise SetupError(f"I can't read {ENV_FILE}: {cause}.") from None
    except SettingsError:
        raise SetupError("Write TABBOT_SHARD_IDS as a list, such as [0,1].") from None
    except ValidationError as error:
        # Not str(error): that quotes the input, which may hold the token.
        fault = error.errors()[0]
        name = "".join(f"TABBOT_{str(part).upper()}: " for part in fault["loc"][:1])
        raise SetupError(f"{name}{fault['msg'].removeprefix('Value error, ')}.") from None


def _encoding_of(path: Path) -> str:
    """PowerShell writes UTF-16, and Notepad may write a byte order mark or Windows-1252."""
    content = path.read_bytes() if path.is_file() else b""
    try:
        content.decode(encoding := json.detect_encoding(content))
    except UnicodeDecodeError:
        return "cp1252"
    return encoding
