import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.errors import OptionError
from tabbot.inference.music.times import format_time, parse_bars, parse_time


@pytest.mark.parametrize(
    "text",
    [
        "83.5",
        " 83.5 ",
        "83,5",
        "83.5s",
        "1:23.5",
        "01:23,5",
        "0:01:23.5",
        "1m23.5s",
        "1 MIN 23.5 sec",
    ],
)
def test_usual_spellings_of_a_time(text):
    assert parse_time(text) == 83.5


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("0", 0), (".5", 0.5), ("2m", 120), ("1h", 3600), ("1:00:00", 3600), ("90:00", 5400)],
)
def test_other_times(text, seconds):
    assert parse_time(text) == seconds


@pytest.mark.parametrize(
    "text",
    [
        "",
        " ",
        "-1",
        "nan",
        "inf",
        "1e9",
        "1:60",
        "1:5",
        "1:234",
        "1::2",
        "1.2.3",
        "1 2",
        "s",
        "9" * 400,
    ],
)
def test_a_doubtful_time_is_refused(text):
    with pytest.raises(OptionError, match="not a time"):
        parse_time(text)


@given(st.integers(0, 360_000))
def test_a_written_time_reads_back(tenths):
    assert parse_time(format_time(tenths / 10)) == pytest.approx(tenths / 10)


@given(st.text("0123456789:.,hms -") | st.text())
def test_any_text_is_a_time_or_a_sentence(text):
    with contextlib.suppress(OptionError):
        assert 0 <= parse_time(text) < 1e10


@given(
    st.integers(0, 999),
    st.integers(0, 50),
    st.sampled_from(["-", " - ", "..", " to ", "\N{EN DASH}"]),
)
def test_bars(first, more, dash):
    assert parse_bars(f"{first}{dash}{first + more}") == range(first, first + more + 1)
    assert list(parse_bars(f" {first} ")) == [first]


@pytest.mark.parametrize("text", ["", "8-5", "-3", "3-", "1.5", "a"])
def test_doubtful_bars_are_refused(text):
    with pytest.raises(OptionError, match="bars"):
        parse_bars(text)
