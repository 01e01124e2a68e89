"""Strummed and picked chords."""

from tabbot.inference.arranging.fingering.hand import Frets
from tabbot.training.synthesis.chance import between, log_uniform, pick
from tabbot.training.synthesis.composing.song import Song
from tabbot.training.synthesis.composing.voicings import Voicer, keep_strings, played_strings


def strumming(song: Song) -> None:
    rng, voicer = song.rng, Voicer(song.rng, song.piece.tuning)
    density, scratchiness = rng.uniform(0.15, 0.9), pick(rng, (0, 0, 0, 0.15, 0.4))
    pattern = [
        slot == 0 or rng.random() < (density if slot % song.division else density + 0.3)
        for slot in range(song.slots_per_bar)
    ]
    scratched = [slot > 0 and rng.random() < scratchiness for slot in range(song.slots_per_bar)]
    gap = min(log_uniform(rng, 0.002, 0.03), song.time(2) / 14)
    ring = pick(rng, (9.0, 9.0, 9.0, rng.uniform(0.08, 0.3)))
    alternates, bass_first = rng.random() < 0.75, rng.random() < 0.15
    for first, last in song.stretches(pick(rng, ((1,), (0.5, 1), (1, 2)))):
        chord, frets = voicer.voice(song.next_chord())
        song.name_chord(song.time(first), song.time(last), chord)
        lift = song.time(last) - log_uniform(rng, 0.01, 0.2)
        slots = [
            slot for slot in range(first, last) if slot == first or pattern[slot % len(pattern)]
        ]
        for slot in slots:
            onset, up = song.humanised(slot) - gap, alternates and slot % 2 == 1
            struck = _partly(song, frets, up=up) if slot > first else frets
            if bass_first and slot % (2 * song.division) == 0 and len(slots) > 2:
                struck = keep_strings(
                    frets, played_strings(frets)[slot // (2 * song.division) % 2 :][:1]
                )
            offset = min(onset + ring, max(lift, onset + 0.1))
            level = -3.0 * up + 2.0 * (slot % song.division == 0)
            notes = song.strum(onset, offset, struck, gap * (0.7 if up else 1), up=up, level=level)
            if slot > first and scratched[slot % len(pattern)]:
                for note in song.piece.notes:
                    note.offset = min(note.offset, onset - 0.01)
                for note in notes:
                    note.dead, note.offset = True, note.onset + 0.06


def lone_strums(song: Song) -> None:
    """A learner trying chords one at a time, with no pulse."""
    rng, voicer = song.rng, Voicer(song.rng, song.piece.tuning)
    song.piece.beats, song.piece.downbeats = [], []
    onset, pause = 0.0, pick(rng, (0.2, 1.0, 6.0))
    song.unevenness = rng.uniform(2, 7)
    while onset < song.seconds:
        chord, frets = voicer.voice(song.next_chord(diatonic=0))
        start, gap = onset, log_uniform(rng, 0.004, 0.07)
        for _ in range(pick(rng, (1, 1, 1, 2, 3))):
            offset = onset + 6 * gap + log_uniform(rng, 0.6, 3.5)
            for note in song.strum(onset, offset, frets, gap, up=rng.random() < 0.12):
                if rng.random() < 0.06:  # a finger that does not press hard enough
                    note.offset = note.onset + log_uniform(rng, 0.05, 0.5)
                    note.level -= rng.uniform(0, 8)
            onset = offset
        song.name_chord(start, onset, chord)
        onset += rng.uniform(0.05, pause)


def fingerpicking(song: Song) -> None:
    rng, voicer = song.rng, Voicer(song.rng, song.piece.tuning)
    pinches, rests = pick(rng, (0, 0.15, 0.4, 0.9)), pick(rng, (0, 0.1, 0.35))
    ring = pick(rng, (9.0, 9.0, rng.uniform(0.15, 0.8)))
    for first, last in song.stretches(pick(rng, ((1,), (1, 2), (0.5, 1)))):
        chord, frets = voicer.voice(song.next_chord(diatonic=0.6))
        played = played_strings(frets)
        order = [played[0], *rng.permutation(played[1:]).tolist()]
        if rng.random() < 0.4:
            order = played + played[-2:0:-1]
        for slot in range(first, last):
            if slot > first and rng.random() < rests:
                continue
            indices = [order[(slot - first) % len(order)]]
            if rng.random() < pinches:
                indices += played[-between(rng, 1, 3) :]
            onset = song.humanised(slot)
            offset = max(min(onset + ring, song.time(last) + rng.normal(0, 0.06)), onset + 0.1)
            song.strum(onset, offset, keep_strings(frets, indices), log_uniform(rng, 0.001, 0.008))
        song.name_chord(song.time(first), song.time(last), chord)


def _partly(song: Song, frets: Frets, *, up: bool) -> Frets:
    """A moving hand seldom catches every string."""
    played, count = played_strings(frets), between(song.rng, 3, 6)
    if up:
        return keep_strings(frets, played[-(count - 1) :])
    return pick(
        song.rng,
        (frets, frets, keep_strings(frets, played[:count]), keep_strings(frets, played[-count:])),
    )
