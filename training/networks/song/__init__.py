"""The song network: chords, beats and players from a whole mix."""
