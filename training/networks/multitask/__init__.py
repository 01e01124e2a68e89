"""The default model, which hears notes."""
