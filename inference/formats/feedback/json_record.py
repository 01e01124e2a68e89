"""A comparison as one line of JSON."""

import json
from dataclasses import fields
from typing import Any

from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.practice.comparison import Comparison

_DIGITS = 4


def write(comparison: Comparison, title: str, options: RenderOptions) -> bytes:
    record = {"file": title, "score": round(comparison.score, _DIGITS)} | _record(comparison)
    return (json.dumps(record, default=_record) + "\n").encode()


def _record(value: Any) -> dict[str, object]:
    pairs = ((field.name, getattr(value, field.name)) for field in fields(value))
    return {
        name: round(item, _DIGITS) if isinstance(item, float) else item
        for name, item in pairs
        if name != "reference"
    }
