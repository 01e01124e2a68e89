"""The classes that the beat network gives for each frame, side by side in one output."""

import numpy as np

from tabbot.inference.music.song import Metre

PHASES = 16  # equal parts of the way from one beat to the next
TEMPOS = np.geomspace(36, 256, 35)
METRES = (Metre(4, 4), Metre(3, 4), Metre(6, 8))
# The beat of the bar in each of those metres; then the first or a later one of any other metre.
COUNTS = (
    *((metre, beat) for metre in METRES for beat in range(metre.beats_per_bar)),
    (None, 0),
    (None, 1),
)

PHASE = slice(0, PHASES)
TEMPO = slice(PHASE.stop, PHASE.stop + 2 * len(TEMPOS))  # of beats in two parts, then in three
COUNT = slice(TEMPO.stop, TEMPO.stop + len(COUNTS))
FREE = slice(COUNT.stop, COUNT.stop + 2)  # in time, free
HEADS = (PHASE, TEMPO, COUNT, FREE)
