"""Lets the player edit bars as text tab."""

from tabbot.inference.editing.bars import bars_as_text, edit_bars

__all__ = ["bars_as_text", "edit_bars"]
