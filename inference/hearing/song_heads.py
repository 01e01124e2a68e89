"""The layout of the song network's outputs, shared by training and serving."""

from tabbot.inference.music.constants import HOP

# "chords", "bass" and the beats of "events" are laid out as in `heads`.
# "players": (frames / CHORD_STRIDE, len(PLAYERS)) logits of who is heard within a second or so
PLAYERS = ("drums", "bass", "keys", "voice")
OUTPUTS = ("events", "chords", "bass", "players")
EXCERPT = 80 * HOP  # samples that the players of its middle are judged from
