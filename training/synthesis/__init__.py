"""Composed pieces, and the instruments, amps and rooms that make them sound."""
