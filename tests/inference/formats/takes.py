"""Small takes with known contents, and random ones for the property tests."""

from dataclasses import replace

from hypothesis import strategies as st

from tabbot.inference.music.chord import QUALITIES, Chord, ChordSpan
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance, Technique
from tabbot.inference.music.song import Key, Metre, Rhythm
from tabbot.inference.notation import build_score
from tests.inference.arranging.rhythm.playing import as_given

BEAT = 0.5  # seconds
OPEN_CHORDS = {
    "G": (Chord(7, "maj"), (3, 2, 0, 0, 0, 3)),
    "D": (Chord(2, "maj"), (None, None, 0, 2, 3, 2)),
    "Em": (Chord(4, "min"), (0, 2, 2, 0, 0, 0)),
    "C": (Chord(0, "maj"), (None, 3, 2, 0, 1, 0)),
    "Bm": (Chord(11, "min"), (7, 9, 9, 7, 7, 7)),
}


def note(beat, beats, string, fret, *techniques, tuning=STANDARD_TUNING, capo=0, **fields):
    fields = {"confidence": 0.95, "string": string, "fret": fret, **fields}
    return Note(
        beat * BEAT,
        (beat + beats) * BEAT,
        tuning[-string] + capo + fret,
        string_evidence=(1 / 6,) * 6,
        techniques=frozenset(techniques),
        **fields,
    )


def take(notes, chords=(), *, metre=None, dead=(), swing=False, free_time=False, **fields):
    metre = metre or Metre()
    notes = tuple(sorted(notes, key=lambda one: (one.onset, one.midi)))
    end = max(one.offset for one in notes)
    beats = tuple(BEAT * index for index in range(int(end / BEAT) + 2))
    downbeats = () if free_time else beats[:: metre.beats_per_bar]
    chords = tuple(chords) or (ChordSpan(0, end, None),)
    guitar = HeardPart(Instrument.GUITAR, notes, tuple(beat * BEAT for beat in dead))
    return as_given(
        Performance(0, end, (guitar,), chords),
        Rhythm(60 / BEAT, beats, downbeats, metre, swing, free_time),
        **{"key": Key(7, False), **fields},
    )


def strummed(names, **fields):
    """A bar of D DU UDU on each chord."""
    notes, chords = [], []
    for bar, name in enumerate(names.split()):
        chord, frets = OPEN_CHORDS[name]
        chords.append(ChordSpan(4 * bar * BEAT, 4 * (bar + 1) * BEAT, chord))
        for beat, beats in ((0, 1), (1, 0.5), (1.5, 1), (2.5, 0.5), (3, 0.5), (3.5, 0.5)):
            notes += [
                note(4 * bar + beat, beats, 6 - index, fret)
                for index, fret in enumerate(frets)
                if fret is not None
            ]
    return take(notes, chords, **fields)


def lick():
    """Every technique once, then a triplet, a tie, a doubtful bar and a note below the guitar."""
    third = 1 / 3
    notes = [
        note(0, 0.5, 3, 5),
        note(0.5, 0.5, 3, 7, Technique.LEGATO),
        note(1, 0.5, 3, 5, Technique.LEGATO),
        note(1.5, 0.5, 3, 9, Technique.SLIDE),
        note(2, 0.5, 3, 7, Technique.SLIDE),
        note(2.5, 1.5, 2, 8, Technique.VIBRATO),
        note(4, 1, 3, 7, Technique.BEND, bend=2),
        note(5, 1, 2, 10, Technique.BEND, bend=1, bend_released=True),
        *(note(6 + n * third, third, 1, fret) for n, fret in enumerate((12, 10, 8))),
        note(7, 2, 2, 10),
        *(note(10 + n / 4, 0.25, 6, 0, Technique.PALM_MUTE) for n in range(4)),
        note(11, 0.5, 6, 3, Technique.PALM_MUTE),
        note(12, 0.75, 5, 5, confidence=0.3),
        note(12.75, 0.25, 5, 7, confidence=0.3),
        replace(note(13.5, 0.5, 6, -2, confidence=0.3), string=None, fret=None),
        note(14, 2, 4, 7, confidence=0.3),
    ]
    return take(notes, dead=(11.5,), key=Key(9, True))


@st.composite
def takes(draw):
    tuning = draw(
        st.sampled_from([STANDARD_TUNING, (39, 44, 49, 54, 58, 63), (38, 45, 50, 55, 57, 62)])
    )
    capo = draw(st.sampled_from([0, 0, 2]))
    random = draw(st.randoms(use_true_random=True))
    gaps = draw(
        st.sampled_from([(0.5, 1), (0.25, 0.5, 0.75), (1 / 3, 2 / 3, 1), (0.13, 0.4, 3, 14)])
    )
    notes, dead, chords, beat = [], [], [], random.choice((0, 0.5, 2, 2.5))
    for _ in range(random.choice((1, 3, 12, 24, 40))):
        gap, low_fret = random.choice(gaps), random.choice((0, 5, 17))
        if notes and random.random() < 0.1:
            dead.append(beat)
        else:
            for string in random.sample(range(1, 7), random.choice((1, 1, 1, 2, 4, 6))):
                techniques = random.sample(list(Technique), random.choice((0, 0, 1, 2)))
                fret = low_fret + random.randrange(4)
                played = note(
                    beat,
                    gap * random.choice((0.5, 1, 4)),
                    string,
                    fret,
                    *techniques,
                    tuning=tuning,
                    capo=capo,
                )
                if Technique.BEND in techniques:
                    played = replace(played, bend=random.randint(1, 3), bend_released=fret % 2 == 0)
                if random.random() < 0.04:
                    played = replace(played, midi=29 + string, string=None, fret=None)
                notes.append(replace(played, confidence=random.uniform(0.5, 1)))
        beat += gap
    start = 0
    while start < beat:
        bass = random.choice((None, random.randrange(12)))
        chord = Chord(random.randrange(12), random.choice(list(QUALITIES)), bass)
        end = start + random.choice((1, 1, 2, 4, 8))
        chords.append(
            ChordSpan(start * BEAT, end * BEAT, random.choice((chord, chord, chord, None)))
        )
        start = end
    metre = draw(
        st.sampled_from([Metre(4, 4), Metre(3, 4), Metre(6, 8), Metre(7, 8), Metre(12, 4)])
    )
    return take(
        notes,
        chords if draw(st.booleans()) else (),
        metre=metre,
        dead=dead,
        swing=not metre.compound and draw(st.booleans()),
        free_time=random.random() < 0.2,
        key=Key(random.randrange(12), random.random() < 0.5),
        tuning=tuning,
        capo=capo,
    )


scores = takes().map(build_score)


def struck_notes(score):
    """(tick from the start, note) for every note, worked out apart from the renderers."""
    found, start = [], 0
    for bar in score.bars:
        found += [
            (start + column.tick, one)
            for column in bar.columns
            if not column.tied
            for one in column.notes
        ]
        start += bar.ticks
    return found
