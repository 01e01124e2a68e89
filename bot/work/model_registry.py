"""The models that servers may choose from: those bundled, overlaid by the operator's folder."""

import asyncio
import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tabbot.bot.errors import sentence_for
from tabbot.bot.settings import Settings
from tabbot.bot.work.jobs import warm_up
from tabbot.bot.work.model_cache import ModelFile
from tabbot.bot.work.pool import Pool
from tabbot.models import MODEL_FOLDER

log = logging.getLogger(__name__)

DEFAULT = "default"
BUNDLED = (DEFAULT, "paper")


@dataclass
class Reload:
    swapped: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    rejected: dict[str, str] = field(default_factory=dict)  # name -> reason


class ModelRegistry:
    def __init__(self, settings: Settings, pool: Pool) -> None:
        self._settings = settings
        self._pool = pool
        self._bundled = {name: self._read(MODEL_FOLDER / f"{name}.onnx") for name in BUNDLED}
        self._serving = dict(self._bundled)
        self._lock = asyncio.Lock()
        self.providers: dict[str, str] = {}  # by name: what each last really ran on

    @property
    def names(self) -> list[str]:
        return sorted(self._serving)

    def resolve(self, choice: str | None) -> tuple[str, ModelFile]:
        """A server's choice, or the default while that model is missing."""
        name = choice if choice in self._serving else DEFAULT
        return name, self._serving[name]

    async def reload(self, in_demand: Sequence[str]) -> Reload:
        """Re-reads the folder. Jobs go on with the old models until the new ones are warm."""
        async with self._lock:
            report = Reload()
            models = dict(self._bundled)
            folder = self._settings.model_dir
            for path in await asyncio.to_thread(lambda: sorted(folder.glob("*.onnx"))):
                try:
                    models[path.stem] = await self._validated(path)
                except Exception as error:
                    unreadable = isinstance(error, OSError)
                    reason = "I can't read the file." if unreadable else sentence_for(error)
                    log.warning("Rejected %s: %s", path, reason)
                    report.rejected[path.stem] = reason
                    if path.stem in self._serving:
                        models[path.stem] = self._serving[path.stem]
            await self._warm(models, in_demand)
            report.swapped = [name for name in models if models[name] != self._serving.get(name)]
            report.removed = [name for name in self._serving if name not in models]
            self._serving = models
            return report

    async def warm(self, in_demand: Sequence[str]) -> None:
        async with self._lock:
            await self._warm(self._serving, in_demand)

    async def _warm(self, models: dict[str, ModelFile], in_demand: Sequence[str]) -> None:
        wanted = [name for name in dict.fromkeys([DEFAULT, *in_demand]) if name in models]
        names = wanted[: self._settings.models_per_worker]
        by_worker = await self._pool.warm(partial(warm_up, [models[name] for name in names]))
        for name, providers in zip(names, zip(*by_worker, strict=True), strict=True):
            self.providers[name] = " and ".join(sorted(set(providers)))

    async def _validated(self, path: Path) -> ModelFile:
        file = await asyncio.to_thread(self._read, path)
        if file != self._serving.get(path.stem):
            await self._pool.run_once(partial(warm_up, [file]))
        return file

    def _read(self, path: Path) -> ModelFile:
        content = path.read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        return ModelFile(digest, content, self._settings.device, self._settings.models_per_worker)
