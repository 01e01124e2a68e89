"""The recording with the shown part turned down, to play over."""

from functools import partial

from tabbot.inference.formats import stem

write = stem.write
write_over = partial(stem.write_over, backing=True)
