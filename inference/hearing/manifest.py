"""What an ONNX file says about itself, in its metadata."""

from collections.abc import Mapping
from typing import Any

import msgspec

from tabbot.inference.errors import ModelError

METADATA_KEY = "tabbot"
FORMAT_VERSION = 1


class Manifest(msgspec.Struct, frozen=True):
    format_version: int
    kind: str  # "multitask" or "paper" for the models that hear audio
    front_end: dict[str, Any] = {}
    classes: dict[str, list[Any]] = {}
    thresholds: dict[str, float] = {}
    training: dict[str, Any] = {}  # how the weights were made


def read_manifest(metadata: Mapping[str, str]) -> Manifest:
    try:
        manifest = msgspec.json.decode(metadata.get(METADATA_KEY, ""), type=Manifest)
    except msgspec.DecodeError as error:
        raise ModelError("That ONNX file is not a tabbot model: it has no manifest.") from error
    if manifest.format_version > FORMAT_VERSION:
        raise ModelError("That model was made by a newer tabbot: upgrade to use it.")
    return manifest
