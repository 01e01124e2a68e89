import pytest

import tabbot
from tests.inference.formats.takes import lick


def test_a_saved_file_opens_with_the_options_given(tmp_path):
    (path := tmp_path / "x.tabbot").write_bytes(tabbot.dumps(take := lick()))
    assert tabbot.transcribe(str(path)) == tabbot.loads(path.read_bytes())
    opened = tabbot.transcribe(path, tuning="drop D", capo=1)
    assert opened.notes == tabbot.retune(tabbot.loads(tabbot.dumps(take)), "drop D", 1).notes
    with pytest.raises(tabbot.OptionError, match="need the recording"):
        tabbot.transcribe(path, start=1)


@pytest.mark.parametrize("kind", [bytearray, memoryview])
def test_any_buffer_is_as_good_as_bytes(kind):
    saved, tab = tabbot.dumps(lick()), tabbot.export(lick(), "gp5")
    assert tabbot.loads(kind(saved)) == tabbot.transcribe(kind(saved)) == tabbot.loads(saved)
    assert tabbot.compare(kind(tab), kind(tab)).score == 1
    assert tabbot.transcribe(kind(tabbot.EXAMPLE.read_bytes()), end=2).notes


def test_what_is_no_file_gets_a_sentence(tmp_path):
    with pytest.raises(tabbot.OptionError, match="its path or its bytes"):
        tabbot.transcribe(None)
    for path in (tmp_path / "x.tabbot", "x.tabbot"):
        with pytest.raises(tabbot.TabbotError, match="give its path to"):
            tabbot.loads(path)
