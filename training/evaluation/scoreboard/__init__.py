"""The scoreboard: every held-out set of real recordings, through the code that serves users."""

SETS = (
    "notes",
    "bass-notes",
    "power-chords",
    "electric",
    "amped",
    "validation",
    "multitracks",
    "bass-stems",
    "amped-in-band",
    "unlabelled",
    "classtab",
)
