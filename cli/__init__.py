"""The `tabbot` and `tabbot-train` commands."""
