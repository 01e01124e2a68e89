"""The values that every stage passes on: instruments, notes, chords, parts and scores."""
