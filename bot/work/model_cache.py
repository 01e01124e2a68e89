"""The few models that one worker keeps loaded."""

from dataclasses import dataclass, field
from typing import Literal

from tabbot.inference.hearing.model import Model, load_model


@dataclass(frozen=True, slots=True)
class ModelFile:
    """A model as it was read. Jobs carry the bytes, so later changes on disk cannot reach them."""

    digest: str
    content: bytes = field(compare=False, repr=False)
    device: Literal["auto", "cpu"]
    cache_size: int


_recent: dict[str, Model] = {}  # by digest, least recently used first


def loaded(file: ModelFile) -> Model:
    if not (model := _recent.pop(file.digest, None)):
        model = load_model(file.content, device=file.device)
        model.warm()
    _recent[file.digest] = model
    while len(_recent) > file.cache_size:
        del _recent[next(iter(_recent))]
    return model
