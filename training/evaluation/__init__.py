"""Suites that score a model through the code that serves users.

Each suite is a module with `report(data, model)`. Those in NEED_CORPUS take the held-out sounds
of the corpus as a third argument.
"""

NEED_CORPUS = ("conditions", "rendered", "not-guitar", "songs")
SUITES = ("takes", "strums", *NEED_CORPUS, "fingering", "tuning", "rhythm", "compare", "paper")
