"""Passages built on one technique, which licks hold too seldom to learn from."""

from tabbot.inference.music.performance import Technique
from tabbot.training.synthesis.chance import between, log_uniform, pick
from tabbot.training.synthesis.composing.lines import SCALES, scale_box
from tabbot.training.synthesis.composing.song import Song
from tabbot.training.synthesis.piece import Bend, could_be_slurred

_HARMONICS = (12, 12, 19, 19, 24)  # semitones above the open string, at frets 12, 7 and 5


def tremolo(song: Song) -> None:
    """Each pitch picked again and again, 7 to 15 times a second; on low strings often muted."""
    rng, box = song.rng, _any_box(song, 15)
    beat = song.time(song.division)
    strokes = max(2, round(beat * rng.uniform(7, 14)))
    muted, gallops = rng.random() < 0.4, rng.random() < 0.3
    box, fifths = (box[:6], rng.random() < 0.4) if muted else (box, False)
    place, song.unevenness = between(rng, 0, len(box) - 1), rng.uniform(0.5, 2.5)
    for first, last in song.stretches(pick(rng, ((0.25,), (0.25, 0.5), (0.5, 1)))):
        place = min(max(place + between(rng, -2, 2), 0), len(box) - 1)
        string, fret = box[place]
        start, count = song.time(first), (last - first) // song.division * strokes
        step = (song.time(last) - start) / count
        for stroke in range(count):
            if gallops and stroke % 4 == 1:
                continue
            onset = start + step * (stroke + rng.normal(0, 0.05))
            notes = [song.pluck(onset, onset + 1.2 * step, string, fret, -1.5 * (stroke % 2))]
            if fifths and string > 3:
                notes.append(song.pluck(onset + 0.004, onset + 1.2 * step, string - 1, fret + 2))
            for note in notes if muted else ():
                note.marks = frozenset({Technique.PALM_MUTE})


def legato_run(song: Song) -> None:
    """Scale runs and trills in which only the first note on each string is picked."""
    rng, box = song.rng, _any_box(song, 16)
    pace = max(pick(rng, (0.5, 0.5, 1, 1)), 0.08 / song.time(1))
    picked_share, turns = pick(rng, (0, 0, 0.1, 0.4, 1)), rng.uniform(0.1, 0.7)
    place, direction, before, slot = between(rng, 0, len(box) - 1), 1, None, 0.0
    while song.has_room(slot):
        if rng.random() < turns or not 0 <= place + direction < len(box):
            direction = -direction if 0 <= place - direction < len(box) else direction
        place += direction
        if rng.random() < 0.2 and 0 <= place + direction < len(box):
            place += direction
        length = pace * pick(rng, (1, 1, 1, 1, 1, 1, 2, 4))
        onset = song.time(slot) + rng.normal(0, 0.006)
        note = song.pluck(onset, song.time(slot + length) + 0.01, *box[place])
        same_string = before and before.string == note.string and could_be_slurred(before, note)
        if before and same_string and rng.random() >= picked_share:
            note.marks, note.level = frozenset({Technique.LEGATO}), rng.uniform(-7, 2)
            before.offset = note.onset
        before, slot = note, slot + length


def bends(song: Song) -> None:
    """Slow lead playing: held bends, releases and unison bends, among plain notes and vibrato."""
    rng, slot = song.rng, 0
    box = [(string, fret) for string, fret in _any_box(song, 17) if string < 5 and fret > 1]
    while song.has_room(slot):
        length = pick(rng, (1, 1, 2, 2, 3, 4, 6, 8))
        onset, seconds = song.humanised(slot), song.time(slot + length) - song.time(slot)
        slot += length
        string, fret = pick(rng, box or [(3, 7)])
        note = song.pluck(onset, onset + seconds, string, fret)
        if seconds > 0.17 and rng.random() < 0.6:
            steps = pick(rng, (1, 1, 1, 2, 2, 2, 2, 3))
            rise = min(log_uniform(rng, 0.05, 0.6), seconds * 0.4)
            start = min(log_uniform(rng, 0.003, 0.5), seconds * 0.3)
            room = seconds - start - 2 * rise - 0.01
            release = start + rise + room * rng.random() if room > 0 else 1e3
            note.bend = Bend(steps + rng.normal(0, 0.1), start, rise, pick(rng, (release, 1e3)))
            if steps == 2 and string in (2, 3) and rng.random() < 0.2:
                unison = note.midi + 2 - song.piece.tuning[1 - string]
                if unison >= 0:
                    song.pluck(onset + 0.008, note.offset, string - 1, unison)
        elif seconds > 0.35 and rng.random() < 0.4:
            note.marks = frozenset({Technique.VIBRATO})


def harmonics(song: Song) -> None:
    """Natural harmonics: across the strings at one fret, or here and there in a fretted line."""
    rng, slot, tuning = song.rng, 0, song.piece.tuning
    share, ring, box = pick(rng, (0.25, 0.5, 1, 1)), pick(rng, (1, 1, 3)), _any_box(song, 15)
    interval, moves = pick(rng, _HARMONICS), pick(rng, (0.1, 0.2, 0.8))
    string, lengths = between(rng, 1, len(tuning)), pick(rng, ((1, 2, 2, 4), (2,), (4,), (3, 6)))
    while song.has_room(slot):
        length = pick(rng, lengths)
        onset, seconds = song.humanised(slot), song.time(slot + length) - song.time(slot)
        slot += length
        string = (string - 1 + pick(rng, (-1, -1, -1, 1, 1, 2, 3))) % len(tuning) + 1
        interval = pick(rng, _HARMONICS) if rng.random() < moves else interval
        if rng.random() < share:
            note = song.pluck(onset, onset + seconds * ring, string, interval)
            note.marks = frozenset({Technique.HARMONIC})
        elif rng.random() < 0.4:  # the same pitch, so that only the sound tells
            frets = tuning[-string] + interval - tuning[-(other := between(rng, 1, string))]
            song.pluck(onset, onset + seconds, other, min(abs(frets), 22))
        else:
            song.pluck(onset, onset + seconds, *pick(rng, box))


def _any_box(song: Song, highest: int) -> list[tuple[int, int]]:
    return scale_box(song, pick(song.rng, SCALES), between(song.rng, 0, highest))
