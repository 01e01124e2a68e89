"""From samples to what was played."""
