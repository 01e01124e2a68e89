"""Guitar recordings to chord names, tab and fretboard pictures.

    import tabbot

    take = tabbot.transcribe("riff.m4a")
    print(tabbot.export(take, tabbot.Format.TEXT).decode())

Everything that a caller or a file can get wrong raises a `TabbotError`, whose message is one
sentence for the player.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tabbot.public import *  # noqa: F403
else:
    # Loaded on first use: the commands and the bot live in this package too, and need far less.
    def __getattr__(name: str) -> object:
        if name.isidentifier() and find_spec(f"tabbot.{name}"):
            return import_module(f"tabbot.{name}")
        public = import_module("tabbot.public")
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module 'tabbot' has no attribute {name!r}")
        return getattr(public, name)

    def __dir__() -> list[str]:
        return [*globals(), *import_module("tabbot.public").__all__]
