"""Chooses a string and fret for every note, and the tuning when none is given."""
