"""Numbers that training and serving must agree on."""

SAMPLE_RATE = 22_050
HOP = 512
FRAME_RATE = SAMPLE_RATE / HOP

# What the bundled network learns to hear. A part's strings and frets come from its
# `Instrument`, and a loaded model's pitches from its manifest.
LOWEST_MIDI = 23  # the low string of a five-string bass
HIGHEST_MIDI = 88  # fret 24 on the high e
PITCHES = HIGHEST_MIDI - LOWEST_MIDI + 1

STRINGS = 6
HIGHEST_FRET = 24
STANDARD_TUNING = (40, 45, 50, 55, 59, 64)  # low to high, so string n is tuning[-n]
LOW_E = STANDARD_TUNING[0]
LOW_B = 35  # a seven-string's lowest
