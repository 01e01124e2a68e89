"""A take against a reference: where the player is in it, and what went wrong."""
