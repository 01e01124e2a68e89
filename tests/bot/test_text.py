import logging
import re
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from tabbot.bot.main import RedactingFormatter
from tabbot.bot.markdown import escape
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.ui.fixes import FIXES
from tabbot.bot.work.pages import HEADING_CHARACTERS, PAGE_CHARACTERS, Layout, paginate
from tabbot.inference.errors import OptionError

CONTROL_IDS = st.builds(
    ControlId,
    st.sampled_from([*FIXES, "next", "download"]),
    st.from_regex(r"[0-9a-f]{16}", fullmatch=True),
    st.integers(0, 2**64 - 1),
    st.builds(Layout, st.integers(0, 99_999), *[st.booleans()] * 4),
)


@given(CONTROL_IDS)
def test_a_control_id_fits_discord_and_reads_back(control):
    assert len(str(control)) <= 100
    assert ControlId.parse(str(control)) == control


@given(CONTROL_IDS, st.integers(0, 80), st.integers(0, 3), st.text(max_size=3))
def test_a_damaged_id_is_ignored_or_read_consistently(control, place, removed, inserted):
    text = str(control)
    parsed = ControlId.parse(text[:place] + inserted + text[place + removed :])

    assert parsed is None or ControlId.parse(str(parsed)) == parsed


def test_the_ids_on_old_messages_stay_readable():
    parsed = ControlId.parse("tab1:next:0123456789abcdef:42:3:wl")

    layout = replace(Layout(3), wide=True, left_handed=True)
    assert parsed == ControlId("next", "0123456789abcdef", 42, layout)


@given(st.lists(st.integers(1, 11 * 81), max_size=30), st.integers(0, HEADING_CHARACTERS))
def test_pages_fit_a_message_and_hold_every_block_whole(lengths, heading):
    blocks = [chr(ord("A") + index) * length for index, length in enumerate(lengths)]

    pages = paginate(blocks, "#" * heading, "#" * (heading // 2))

    assert max(map(len, pages)) <= PAGE_CHARACTERS
    assert [block for page in pages for block in page.split("```")[1].split()] == blocks


@given(st.sampled_from(list(FIXES.values())), st.data())
def test_any_answer_to_a_form_is_a_correction_or_a_sentence(fix, data):
    typed = st.text(max_size=12) | st.floats().map(str) | st.integers().map(str)
    answers = {question.name: data.draw(typed) for question in fix.questions}
    try:
        assert callable(fix.build(**answers))
    except OptionError as error:
        assert str(error).endswith(".")


@given(st.text(r"\`*_~|<>[]@#-:/ a" + "\n"))
def test_escaped_text_reads_the_same_and_holds_no_markup(text):
    escaped = escape(text)

    assert re.sub(r"\\(.)", r"\1", escaped) == text
    assert not re.search(r"[`*_~|<>\[\]@]|://|^[#-]", re.sub(r"\\.", ".", escaped), re.MULTILINE)


def test_the_token_is_kept_out_of_messages_and_tracebacks():
    error = ValueError("header Bot s3cret")
    record = logging.makeLogRecord(
        {"msg": "using %s", "args": ("s3cret",), "exc_info": (ValueError, error, None)}
    )

    line = RedactingFormatter("s3cret").format(record)

    assert "s3cret" not in line
    assert line.count("[token]") == 2
