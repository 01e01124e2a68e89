"""Strummed and picked chords."""

from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice

from tabbot.inference.arranging.fingering.hand import Frets
from tabbot.inference.music.chord import Chord
from tabbot.training.synthesis.chance import between, log_uniform, pick
from tabbot.training.synthesis.composing.song import Song
from tabbot.training.synthesis.composing.voicings import Voicer, keep_strings, played_strings

_RINGING = 48  # the last so many notes hold all that can still sound


def plain_strumming(song: Song) -> None:
    """The common chords of one key, which share notes and ring on, so that changes are faint."""
    strumming(song, plain=True)


def strumming(song: Song, *, plain: bool = False) -> None:
    rng, bar, beat = song.rng, song.slots_per_bar, song.division
    usual, other, variety = _strum_pattern(song), _strum_pattern(song), pick(rng, (0, 0, 0.1, 0.3))
    scratchiness, backbeat = pick(rng, (0, 0, 0, 0.15, 0.4)), rng.random() < 0.08
    scratched = {
        mark
        for mark in usual[1:]
        if rng.random() < scratchiness or (backbeat and mark / beat % 2 == 1)
    }
    gap = rng.uniform(0.016, 0.04) if song.timing.beginner else log_uniform(rng, 0.002, 0.03)
    gap = min(gap, song.time(2) / (14 if all(mark % 1 == 0 for mark in usual) else 28))
    ring = pick(rng, (9.0, 9.0, 9.0, rng.uniform(0.08, 0.3)))
    alternates, bass_first = rng.random() < 0.75 or plain, rng.random() < (0.35 if plain else 0.15)
    hand = (
        1 if song.feel.metre.compound and alternates and rng.random() < 0.7 else 2
    )  # slots a swing
    bass_every = bar if song.beats_per_bar % 2 or rng.random() < 0.3 else 2 * beat
    push = beat // 2 if beat % 2 == 0 and rng.random() < 0.1 else 0  # the chord comes this early
    for start, end, chord, frets in _progression(
        song, ((1,), (1,), (1,), (0.5, 1), (1, 2), (2,)), 1 if plain else 0.4
    ):
        first, last = max(start - push, 0), end - push
        song.name_chord(song.time(first), song.time(last), chord)
        lift = song.time(last) - (0 if plain else log_uniform(rng, 0.01, 0.2))
        pattern = other if rng.random() < variety else usual
        later = (line + mark for line in range(start - start % bar, end, bar) for mark in pattern)
        slots = [first, *(slot for slot in later if first < slot < last)]
        for slot in slots:
            onset, up = song.humanised(slot) - gap, alternates and slot % hand > 0
            struck = _partly(song, frets, up=up) if slot > first else frets
            if bass_first and slot % bass_every == 0 and len(slots) > 2:
                struck = keep_strings(
                    frets, played_strings(frets)[int(slot / bass_every) % 2 :][:1]
                )
            offset = min(onset + ring, max(lift, onset + 0.1))
            level = -3.0 * up + 2.0 * (slot % beat == 0)
            notes = song.strum(onset, offset, struck, gap * (0.7 if up else 1), up=up, level=level)
            if slot > first and slot % bar in scratched:
                for note in song.piece.notes[-_RINGING:]:
                    note.offset = min(note.offset, onset - 0.01)
                for note in notes:
                    note.dead, note.offset = True, note.onset + 0.06


def _strum_pattern(song: Song) -> list[float]:
    """A pattern that is taught, or one drawn by lot so that those are not all there is."""
    if song.rng.random() < 0.7:
        return song.marks(song.feel.strums)
    return song.marks_by_lot(song.rng.uniform(0.15, 0.9))


def _progression(
    song: Song, paces: Sequence[Sequence[float]], diatonic: float
) -> Iterator[tuple[int, int, Chord, Frets]]:
    """Stretches of slots, each with a chord and its grip. Half of all songs loop a few chords."""
    rng, voicer = song.rng, Voicer(song.rng, song.piece.tuning)
    grips: Iterator[tuple[Chord, Frets]] = (
        voicer.voice(song.next_chord(diatonic)) for _ in count()
    )
    if diatonic == 1:
        voicer.inventiveness, voicer.lowest_strings = 0, None
    if diatonic == 1 or rng.random() < 0.5:
        grips = cycle(islice(grips, pick(rng, (2, 4, 4, 4, 8))))
    for first, last in song.stretches(pick(rng, paces)):
        yield first, last, *next(grips)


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
    """Any strings of the chord in any order."""
    rng = song.rng
    pinches, rests = pick(rng, (0, 0.15, 0.4, 0.9)), pick(rng, (0, 0.1, 0.35))
    ring = pick(rng, (9.0, 9.0, rng.uniform(0.15, 0.8)))
    for first, last, chord, frets in _progression(song, ((1,), (1, 2), (0.5, 1)), 0.6):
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


def arpeggio(song: Song) -> None:
    """One picking pattern through all the chords, from the bass on beat one."""
    rng, bar, compound = song.rng, song.slots_per_bar, song.division == 3
    pace = 1 if compound or song.division == 1 or rng.random() < 0.85 else 2  # slots a note
    steps = bar // pace
    length = steps // pick(rng, (1, 2, 4 if compound else 2)) if song.beats_per_bar == 4 else steps
    # Which of the chord's strings: 0 is its lowest and -1 its highest.
    strings = [0, *(-between(rng, 1, 4) for _ in range(length - 1))]
    if rng.random() < 0.5:  # up and back down
        top = pick(rng, (length // 2, length // 2, 3))
        strings = [0, *(-1 - min(abs(step - top), 3) for step in range(1, length))]
    if not compound and rng.random() < 0.35:  # the thumb, or one finger, marks each beat
        anchors = (0, 1) if song.beats_per_bar == 4 else (0, *[-between(rng, 2, 3)] * 6)
        strings = [
            -1 - i // 2 % 2 if i % 2 else anchors[i // 2 % len(anchors)] for i in range(length)
        ]
    held_over = 0.1 * compound + pick(rng, (0, 0.1, 0.3))
    left_out = {
        step for step in range(steps) if step * pace % song.division and rng.random() < held_over
    }
    pinch = pick(rng, (0, 0, steps, song.division))  # steps between notes with the top string added
    for first, last, chord, frets in _progression(song, ((1,), (1,), (1,), (1, 2), (2,)), 0.9):
        played = played_strings(frets)
        for step in range(first // pace, last // pace):
            if step % steps not in left_out:
                indices = [played[strings[step % length] % len(played)]]
                indices += played[-1:] if pinch and step % pinch == 0 else []
                onset = song.humanised(step * pace)
                song.strum(onset, song.time(last), keep_strings(frets, indices), 0.004)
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
