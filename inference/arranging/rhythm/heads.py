"""The logits that the beat network gives for each stroke, side by side in one output."""

from tabbot.inference.music.song import Metre

PHASES = 16  # equal parts of the way from one beat to the next
METRES = (Metre(4, 4), Metre(3, 4), Metre(6, 8))
# The beat of the bar in each of those metres; then the first or a later one of any other metre.
COUNTS = (
    *((metre, beat) for metre in METRES for beat in range(metre.beats_per_bar)),
    (None, 0),
    (None, 1),
)

PLACE = slice(0, len(COUNTS) * PHASES)  # where in the bar the stroke is, if the tempo is right
TEMPO = PLACE.stop  # how right that is, against the same logit at another tempo
FREE = TEMPO + 1  # whether there is no tempo at all
OUTPUTS = FREE + 1


def columns(metre: Metre | None) -> slice:
    """Those of COUNTS that belong to the metre."""
    first = COUNTS.index((metre if metre in METRES else None, 0))
    return slice(first, first + (metre.beats_per_bar if metre and metre in METRES else 2))
