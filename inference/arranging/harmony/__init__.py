"""Keys, chord names, chord changes and the shapes that play them."""

from tabbot.inference.arranging.harmony.boxes import shape_of_each_span
from tabbot.inference.arranging.harmony.capo import noticed_capo
from tabbot.inference.arranging.harmony.changes import chord_changes
from tabbot.inference.arranging.harmony.chart_names import chart_name, chart_shift
from tabbot.inference.arranging.harmony.easy_shapes import easy_shape
from tabbot.inference.arranging.harmony.key import find_key
from tabbot.inference.arranging.harmony.remarks import fingering_remarks, unplayable_remarks
from tabbot.inference.arranging.harmony.spelling import (
    chord_name,
    key_fifths,
    key_name,
    note_name,
    parse_chord,
)

__all__ = [
    "chart_name",
    "chart_shift",
    "chord_changes",
    "chord_name",
    "easy_shape",
    "find_key",
    "fingering_remarks",
    "key_fifths",
    "key_name",
    "note_name",
    "noticed_capo",
    "parse_chord",
    "shape_of_each_span",
    "unplayable_remarks",
]
