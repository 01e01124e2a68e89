import pytest

from tabbot.bot.captions import with_caption
from tabbot.bot.work.jobs import TabOptions
from tabbot.inference.music.tuning import choose_setup, tuning_name


@pytest.mark.parametrize(
    ("text", "tuning", "capo"),
    [
        ("capo 2", None, 2),
        ("<@123> Capo on the 3rd fret, drop D", "Drop D", 3),
        ("here's my take (capo: 5)!", None, 5),
        ("second fret capo and **DADGAD**", "DADGAD", 2),
        ("can you tab this? it's in drop c#", "Drop C#", None),
        ("could you tab this, capo two?", None, 2),
        ("half step down no capo", "Half step down", 0),
        ("slide riff in open G", "Open G", None),
        ("Eb standard btw. I'm not happy with it", "Half step down", None),
        ("tuning: D A D G B E", "Drop D", None),
        ("capo2 drop-d", "Drop D", 2),
        ("drop a", "Drop A", None),
        ("<@123> low G", "Low G", None),
        ("my ukulele with a low G, capo 2", "Low G", 2),
        ("first song on my low-g uke!", "Low G", None),
        ("on a baritone uke", "Baritone", None),
        ("new 5-string bass", "Five-string", None),
        ("7 string", "Seven-string", None),
        ("capo 4 this time", None, 4),
        ("my new riff, capo 7 🎸", None, 7),
    ],
)
def test_what_a_message_says_of_its_take_is_read(text, tuning, capo):
    said = with_caption(TabOptions(), text)
    setup = choose_setup(None, said.tuning)
    assert (setup and tuning_name(setup.tuning, setup.instrument), said.capo) == (tuning, capo)


@pytest.mark.parametrize(
    "text",
    [
        "drop a like",
        "Drop a comment below",
        "sorry, I drop a beat in bar 3",
        "the bass drop b4 the chorus",
        "open a window",
        "it ends on the low G",
        "my high G is sharp",
        "low G to high E",
        "I broke the 5 string",
        "it starts on the open D string",
        "switching from G to an open D chord",
        "a standard blues",
        "should I use capo 2?",
        "it's not in drop D",
        "the original is capo 2",
        "I'll do it in drop D tomorrow",
        "got my capo 2 days ago",
        "capo 2:30 into the song",
        "capo 2 for the verse and capo 4 for the chorus",
        "capo 40",
        "> capo 2\nhere is mine",
        "https://example.com/drop-d",
        "the riff moves a half step down",
        "then go a whole step down from the G",
        "I dropped a pick",
        "BAD tuning today",
        "my dad gad about",
    ],
)
def test_ordinary_chat_sets_nothing(text):
    assert with_caption(TabOptions(), text) == TabOptions()


def test_an_option_outranks_the_message():
    given = TabOptions(tuning="open G", capo=0)
    assert with_caption(given, "drop D, capo 2") == given
