"""Licks, riffs and single notes."""

from collections.abc import Sequence

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.constants import HIGHEST_FRET
from tabbot.inference.music.performance import Technique
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.composing.song import MAJOR_SCALE, Song
from tabbot.training.synthesis.piece import Bend, PlayedNote, could_be_slurred

_PENTATONIC = (0, 2, 4, 7, 9)
SCALES = (_PENTATONIC, _PENTATONIC, (0, 2, 3, 4, 7, 9), MAJOR_SCALE, MAJOR_SCALE, range(12))
_STEPS = {1: 10, -1: 10, 0: 3, 2: 3, -2: 3, 3: 1.5, -3: 1.5, 5: 1, -5: 1}


def lick(song: Song) -> None:
    rng, scale = song.rng, pick(song.rng, SCALES)
    position = pick(rng, (between(rng, 0, 5), between(rng, 3, 12), between(rng, 7, 20)))
    pace, ornament = pick(rng, (0.5, 1, 1, 1, 2)), pick(rng, (0, 0.5, 1, 2))
    pace = max(pace, 0.075 / song.time(1)) if song.time(2) < 0.3 else pace
    holds = pick(
        rng, (1.0, 1.0, 1.0, 0.85, 0.55, 0.3)
    )  # the share of its time that a note sounds for
    double_stops, overlap = pick(rng, (0, 0, 0.1, 0.5)), pick(rng, (0.0, 0.03, 0.15))
    place, before = between(rng, 0, 14), None
    for first, last in song.stretches((1, 2)):
        song.piece.harmony.append(ChordSpan(song.time(first), song.time(last), song.next_chord(1)))
        position = min(max(position + pick(rng, (0, 0, 0, 2, -2, 3, -3, 5, -5)), 0), 20)
        box = scale_box(song, scale, position)
        slot = float(first)
        while slot < last - 0.3:
            length = min(pace * pick(rng, (1, 1, 1, 1, 1, 2, 2, 3, 4, 8)), last - slot)
            onset, end = song.humanised(slot), song.time(slot + length)
            slot += length
            if rng.random() < 0.08:
                continue
            place = abs(place + pick_weighted(rng, _STEPS))
            place = place if place < len(box) else max(0, 2 * len(box) - 2 - place)
            string, fret = box[place]
            offset = onset + max(0.07, (end - onset) * holds + rng.uniform(0, overlap))
            note = song.pluck(onset, offset, string, fret)
            if rng.random() < double_stops and (partners := _above(box, string)):
                song.pluck(onset + rng.uniform(0, 0.015), offset, *pick(rng, partners))
            elif rng.random() < 0.02 * ornament:
                note.dead, note.offset = True, onset + 0.06
            else:
                _ornament(rng, before, note, fret, end - onset, ornament)
            before = note


def scale_box(song: Song, scale: Sequence[int], position: int) -> list[tuple[int, int]]:
    """String and fret of each note of the scale under the hand, from the lowest string up."""
    return [
        (string, fret)
        for string in range(len(song.piece.tuning), 0, -1)
        for fret in range(position, position + pick(song.rng, (4, 4, 5)))
        if (song.piece.tuning[-string] + fret - song.key) % 12 in scale
    ]


def riff(song: Song) -> None:
    """Power chords or low single notes around a palm-muted pedal note."""
    rng, tuning = song.rng, song.piece.tuning
    low = len(tuning)
    pedal = pick(rng, ((low, 0), (low, 0), (low, 0), (low - 1, 0), (low, between(rng, 1, 7))))
    slides = pick(rng, (0, 0, 0.6))
    thickness, pedal_share = pick(rng, (1, 2, 2, 3, 3)), pick(rng, (0, 0.3, 0.6))
    muted, gap = rng.random() < 0.65, log_uniform(rng, 0.002, 0.009)
    density, holds = rng.uniform(0.45, 1), pick(rng, (1, 1, 0.7))
    for first, last in song.stretches(pick(rng, ((0.25, 0.5), (0.5, 1), (1, 2)))):
        on_pedal = rng.random() < pedal_share
        string, fret = (
            pedal if on_pedal else (low - pick(rng, (0, 0, 1, 1, 2)), between(rng, 0, 10))
        )
        root = tuning[-string] + fret
        voices = min(thickness, pick(rng, (1, 2, 3))) if on_pedal else thickness
        span = ChordSpan(song.time(first), song.time(last), Chord(root % 12, "5"))
        song.piece.harmony.append(span)
        if voices > 1:
            song.piece.chords.append(span)
        slots = [slot for slot in range(first, last) if slot == first or rng.random() < density]
        chugs = muted and (on_pedal or rng.random() < 0.3)
        for slot, following in zip(slots, [*slots[1:], last], strict=True):
            frets: list[int | None] = [None] * low
            for index, interval in enumerate((0, 7, 12)[:voices], low - string):
                frets[index] = (
                    fret if root + interval < tuning[index] else root + interval - tuning[index]
                )
            if thickness == 1 and not on_pedal:
                fret = min(max(fret + pick(rng, (0, 1, -1, 2, -2, 3, -3)), 0), 12)
                frets[low - string] = fret
            onset = song.humanised(slot)
            offset = onset + max(0.07, (song.time(following) - onset) * holds)
            for note in song.strum(onset, offset, frets, gap):
                if chugs:
                    note.marks = frozenset({Technique.PALM_MUTE})
                    note.offset = min(note.offset, onset + 0.3)
    _slide_between_grips(song, slides)


def _slide_between_grips(song: Song, chance: float) -> None:
    """Whole power chords slide, which must not be heard as bends."""
    piece, decided, slides = song.piece, -1.0, False
    piece.settle()
    for before, note in piece.with_predecessors():
        if note.onset - decided > 0.05:
            decided, slides = note.onset, song.rng.random() < chance
        stopped = before and piece.fret(before) and piece.fret(note)
        if slides and before and stopped and could_be_slurred(before, note) and not note.marks:
            note.marks, note.level = frozenset({Technique.SLIDE}), before.level - 2
            before.offset = note.onset


def scattered_notes(song: Song) -> None:
    """Any fret on any string, so that only the sound can tell the string."""
    rng, onset = song.rng, 0.0
    song.piece.beats, song.piece.downbeats = [], []
    longest = pick(rng, (0.4, 1.0, 3.0))
    while onset < song.seconds:
        seconds = log_uniform(rng, 0.12, longest)
        fret = between(rng, 0, pick(rng, (5, 12, HIGHEST_FRET)))
        note = song.pluck(onset, onset + seconds, between(rng, 1, len(song.piece.tuning)), fret)
        _ornament(rng, None, note, fret, seconds, 0.7)
        onset += seconds * rng.uniform(0.6, 1.6)


def _above(box: list[tuple[int, int]], string: int) -> list[tuple[int, int]]:
    return [place for place in box if place[0] in (string - 1, string - 2)]


def _ornament(
    rng: Rng, before: PlayedNote | None, note: PlayedNote, fret: int, seconds: float, often: float
) -> None:
    if before and before.string == note.string and not before.bend and rng.random() < 0.5 * often:
        slur(rng, before, note, fret)
    if fret < 2 or note.marks:
        return
    if seconds > 0.18 and note.string < 5 and rng.random() < 0.17 * often:
        rise = min(log_uniform(rng, 0.06, 0.35), seconds * 0.45)
        start = min(log_uniform(rng, 0.015, 0.25), seconds * 0.25)
        release = seconds - rise - 0.05 if seconds > 3 * rise and rng.random() < 0.4 else 1e3
        note.bend = Bend(pick(rng, (1, 1, 2, 2, 2, 3)) + rng.normal(0, 0.12), start, rise, release)
    elif seconds > 0.35 and rng.random() < 0.3 * often:
        note.marks = frozenset({Technique.VIBRATO})


def slur(rng: Rng, before: PlayedNote, note: PlayedNote, fret: int) -> None:
    """Makes the note a slide, hammer-on or pull-off where the hand could play it so."""
    if could_be_slurred(before, note):
        leap = note.midi - before.midi
        slides = min(fret, fret - leap) > 0 and rng.random() < (0.35 if abs(leap) < 4 else 0.8)
        note.marks = frozenset({Technique.SLIDE if slides else Technique.LEGATO})
        note.level = before.level - rng.uniform(1, 7)
        before.offset = note.onset
