"""The hand model, which helps choose strings."""
