from collections import Counter
from itertools import accumulate, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference.music.song import Metre, Rhythm
from tabbot.inference.notation import build_score
from tabbot.inference.notation.values import PLAIN, TRIPLET, split_values
from tests.inference.arranging.rhythm.playing import note, transcription

METRES = st.builds(Metre, st.integers(2, 12), st.sampled_from([4, 8]))
GAPS = st.sampled_from([0, 0.003, 0.02, 0.06, 0.125, 0.25, 0.33, 1.0, 30.0]) | st.floats(0, 0.6)


@st.composite
def rhythms(draw):
    tempo = draw(st.floats(20, 400))
    periods = draw(st.lists(st.floats(0.7, 1.5), max_size=40))
    beats = tuple(accumulate((60 / tempo * p for p in periods), initial=draw(st.floats(0, 5))))
    downbeats = tuple(beat for beat in beats if draw(st.integers(0, 3)) == 0)
    return Rhythm(tempo, beats, downbeats, draw(METRES), draw(st.booleans()), draw(st.booleans()))


@st.composite
def transcriptions(draw):
    notes = [
        note(
            onset,
            draw(st.none() | st.integers(1, 6)),
            draw(st.integers(0, 12)),
            length=draw(st.floats(0.01, 6)),
        )
        for onset in accumulate(draw(st.lists(GAPS, max_size=40)))
    ]
    dead = sorted(draw(st.lists(st.floats(0, 10), max_size=3)))
    return transcription(notes, draw(rhythms()), dead_notes=dead)


@settings(max_examples=250)
@given(transcriptions())
def test_any_take_is_written_whole_in_bars_that_add_up(take):
    score = build_score(take)
    columns = [column for bar in score.bars for column in bar.columns]

    struck = [note for column in columns if not column.tied for note in column.notes]
    assert Counter(struck) == Counter(take.notes)
    for column in columns:
        strings = [note.string for note in column.notes if note.string is not None]
        assert len(strings) == len(set(strings))
    assert not columns[0].tied
    assert all(b.notes == a.notes for a, b in pairwise(columns) if b.tied)

    full = 96 * score.metre.numerator // score.metre.denominator
    first = score.bars[0].number
    assert [bar.number for bar in score.bars] == list(range(first, first + len(score.bars)))
    for bar in score.bars:
        lengths = [column.ticks for column in bar.columns]
        assert set(lengths) <= {*PLAIN, *TRIPLET}
        assert [*(c.tick for c in bar.columns), bar.ticks] == [*accumulate(lengths, initial=0)]
        assert bar.ticks == full if bar.number else 0 < bar.ticks < full
        assert bar.ticks % (full // score.metre.beats_per_bar) == 0
        assert bar.start <= bar.end


@given(st.sampled_from([(24, 96), (24, 72), (36, 72), (36, 144), (12, 84)]), st.data())
def test_triplets_stay_inside_one_beat(sizes, data):
    beat, bar = sizes
    start = data.draw(st.integers(0, bar - 1))
    end = data.draw(st.integers(start + 1, bar))
    values = split_values(start, end, beat, bar)
    assert sum(values) == end - start
    for tick, value in zip(accumulate(values, initial=start), values, strict=False):
        assert value in PLAIN or tick // beat == (tick + value - 1) // beat
