"""Brings what earlier releases saved up to date, one version at a time.

A step works on plain dictionaries, so that it stays true when the classes change again.
"""

from collections.abc import Callable
from typing import Any

Record = dict[str, Any]


def _into_song_and_parts(old: Record) -> Record:
    """Version 1 held one guitar, and only the outcome of corrections to the beat.

    Its metre and bar lines may have been the player's, so they are kept as if they were.
    """
    performance, rhythm = dict(old["performance"]), old["rhythm"]
    guitar = {"instrument": "guitar", "tuning": old["tuning"]}
    heard = {name: performance.pop(name) for name in ("notes", "dead_notes", "faint_onsets")}
    # Chords heard in a solo were dropped only from the result, and must not come back.
    named = [span for span in old["chords"] if span["chord"]]
    for span in performance["chords"]:
        if not any(one["start"] < span["end"] and span["start"] < one["end"] for one in named):
            span["chord"] = None
    counting = {}
    if rhythm["downbeats"]:
        counting = {"metre": rhythm["metre"], "downbeat": rhythm["downbeats"][0]}
    said = {
        "tuning": None if old["tuning_detected"] else old["tuning"],
        "capo": old["capo"],
        "position_hints": old["position_hints"],
    }
    played = {name: old[name] for name in ("capo", "notes", "tuning_detected")}
    return {
        "performance": performance | {"parts": [guitar | heard]},
        "choices": {"counting": counting, "renamed_chords": old["renamed_chords"], "parts": [said]},
        "found_rhythm": rhythm,
        "song": {name: old[name] for name in ("rhythm", "key", "chords")},
        "parts": [guitar | played | {"dead_notes": heard["dead_notes"]}],
    }


# From version 1 to 2, and so on. Add a step when old files would be misread; a new field with a
# default needs none.
STEPS: tuple[Callable[[Record], Record], ...] = (_into_song_and_parts,)
