"""Recordings and their labels, read as their authors publish them."""
