"""One folder for each model: how it is built, trained and exported."""
