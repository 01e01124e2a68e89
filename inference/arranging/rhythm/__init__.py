"""Tempo, beats, bars and strums, found from the notes."""

from tabbot.inference.arranging.rhythm.edits import counted
from tabbot.inference.arranging.rhythm.find import find_rhythm
from tabbot.inference.arranging.rhythm.strums import group_strums

__all__ = ["counted", "find_rhythm", "group_strums"]
