"""From what was played to what to play: rhythm, fingering and harmony."""
