"""Chords and beats of a whole mix, from the song network. A lone guitar pays only for a glance."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tabbot.inference.audio.level import playing_level
from tabbot.inference.hearing.chord_decoder import decode_chords
from tabbot.inference.hearing.companions import bundled_network
from tabbot.inference.hearing.heads import CHORD_STRIDE, read_chords
from tabbot.inference.hearing.note_decoder import Clock, decode_pulses, sigmoid, softmax
from tabbot.inference.hearing.song_heads import EXCERPT, OUTPUTS, PLAYERS
from tabbot.inference.hearing.windows import joined_outputs
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.constants import FRAME_RATE, SAMPLE_RATE
from tabbot.inference.music.performance import Performance, Pulse
from tabbot.models import PLAYERS_MODEL, SONG_MODEL

_WINDOW_LENGTHS = range(32, 2049, 32)  # frames
_MARGIN = 160  # frames: the beat is judged from far around
_SECONDS_AN_EXCERPT = 18
_MOST_EXCERPTS = 6
# A bass is not among them: the note network tells it from a guitar's low strings better.
_COMPANY = [PLAYERS.index(name) for name in ("drums", "keys", "voice")]
_RHYTHM_SECTION = [PLAYERS.index(name) for name in ("drums", "bass")]  # together they are a song
# The mean chances that show company beside a bass, whose own attacks pass for a kick drum
_BESIDE_A_BASS = {"drums": 0.85, "keys": 0.4, "voice": 0.4}
_SURE_BESIDE_A_BASS = 0.95  # and the chance in one excerpt that makes them worth measuring
_SHORTEST_SONG = 4.0  # seconds; a fretted instrument's own network names anything shorter
_SHORTEST_RECORD = 90.0
_FEWEST_CHORD_SECONDS = 1.0
_LEAST_CHORD_SHARE = 0.2  # of the take, or of a minute if it is longer


@dataclass(frozen=True, slots=True)
class HeardSong:
    chords: tuple[ChordSpan, ...]
    pulses: tuple[Pulse, ...]
    players: dict[str, float]  # the mean chance that each of PLAYERS is heard
    keyboard: bool  # both networks take the notes for a keyboard's
    duo: bool  # what seemed one guitar has a bass under it


def hear_song(
    performance: Performance,
    samples: np.ndarray,
    clock: Clock,
    *,
    like_keys: bool = False,
    wide: bool = False,
    has_bass: Callable[[], bool] = lambda: False,
) -> HeardSong | None:
    """None if the note network's `performance` is one player's, or no music.

    If its notes are `like_keys`, it takes less to believe in a keyboard. A long take that is
    `wide` in stereo is likely a record, whose drums a glance can miss behind a wall of guitars.
    `has_bass` takes time, so it is asked only of a guitar in which a glance suspects one.
    """
    lone = len(performance.parts) == 1
    if performance.parts and performance.end < _SHORTEST_SONG:
        return None
    like_a_record = wide and performance.end > _SHORTEST_RECORD
    bass_alone = lone and not performance.parts[0].instrument.plays_chords
    duo = False
    if lone:
        company, bass_suspected = glance(samples, beside_a_bass=bass_alone)
        duo = bass_suspected and not bass_alone and has_bass()
        if not (like_keys or like_a_record or company or duo):
            return None
    session, manifest = bundled_network(SONG_MODEL)
    events, logits, bass, players = joined_outputs(
        lambda audio: session.run(OUTPUTS, {"audio": audio}), samples, _WINDOW_LENGTHS, _MARGIN
    )
    chances = dict(zip(PLAYERS, sigmoid(players).mean(axis=0).tolist(), strict=True))
    keyboard = like_keys and chances["keys"] > manifest.thresholds["keys"]
    if lone and not (keyboard or duo or _is_company(players, manifest.thresholds)):
        return None
    if bass_alone and all(chances[name] < least for name, least in _BESIDE_A_BASS.items()):
        return None
    classes = read_chords(manifest.classes["chords"])
    chords = decode_chords(logits, bass, classes, None, manifest.thresholds, clock)
    sure = softmax(logits)[:, classes.index(None)] < manifest.thresholds["sure_chord"]
    sure |= (sigmoid(players[:, _RHYTHM_SECTION]) > manifest.thresholds["player"]).all(axis=1)
    if not performance.parts and not _is_music(performance, chords, int(sure.sum())):
        return None
    return HeardSong(chords, decode_pulses(events, clock), chances, keyboard, duo)


def glance(samples: np.ndarray, *, beside_a_bass: bool = False) -> tuple[bool, bool]:
    """Whether drums, keys or a singer are in a few excerpts of the take, and whether a bass is."""
    session, manifest = bundled_network(PLAYERS_MODEL)
    count = min(1 + len(samples) // SAMPLE_RATE // _SECONDS_AN_EXCERPT, _MOST_EXCERPTS)
    excerpts = np.array([_loudest(stretch) for stretch in np.array_split(samples, count)])
    (players,) = session.run(None, {"audio": excerpts})
    middles = players[:, players.shape[1] // 2]
    bass = sigmoid(middles[:, PLAYERS.index("bass")].max()) > manifest.thresholds["player"]
    thresholds = manifest.thresholds | ({"player": _SURE_BESIDE_A_BASS} if beside_a_bass else {})
    return _is_company(middles, thresholds), bool(bass)


def _is_company(players: np.ndarray, thresholds: Mapping[str, float]) -> bool:
    """`players` is (moments, len(PLAYERS)) logits."""
    sure = sigmoid(players[:, _COMPANY]) > thresholds["player"]
    return bool(sure.any(axis=1).mean() >= thresholds["company"])


def _is_music(performance: Performance, chords: Sequence[ChordSpan], sure_steps: int) -> bool:
    """An engine's drone can pass for a chord, but it has no notes and never changes."""
    needed = max(_FEWEST_CHORD_SECONDS, _LEAST_CHORD_SHARE * min(performance.end, 60))
    roots = {span.chord.root for span in chords if span.chord}
    played = any(span.chord for span in performance.chords)
    return sure_steps * CHORD_STRIDE / FRAME_RATE >= needed and len(roots) >= (1 if played else 2)


def _loudest(samples: np.ndarray) -> np.ndarray:
    """The loudest excerpt, at unit level."""
    excerpts = samples[: len(samples) // EXCERPT * EXCERPT].reshape(-1, EXCERPT)
    loudest = excerpts[np.einsum("ij,ij->i", excerpts, excerpts).argmax()]
    return loudest / np.float32(playing_level(loudest))
