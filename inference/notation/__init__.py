"""Writes a transcription down as bars of columns."""

from tabbot.inference.notation.build import build_score, build_tracks

__all__ = ["build_score", "build_tracks"]
