"""The corrections in the Fix menu, and the forms that some of them open."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from tabbot.bot.ui.forms import Question, number, whole
from tabbot.bot.work.jobs import Correction
from tabbot.inference import corrections
from tabbot.inference.errors import OptionError
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.tuning import HIGHEST_CAPO, choose_setup, parse_instrument, string_names


@dataclass(frozen=True, slots=True)
class Fix:
    label: str
    build: Callable[..., Correction]  # takes the answers by name
    questions: tuple[Question, ...] = ()

    def questions_for(self, instrument: Instrument) -> Iterator[Question]:
        """With the tunings of the instrument on show."""
        tunings = {name: " ".join(string_names(t)) for name, t in instrument.tunings.items()}
        for question in self.questions:
            if question.name == "tuning":
                yield replace(question, choices=tuple(tunings.items()))
            elif question.name == "notes":
                yield replace(question, example=list(tunings.values())[1])
            else:
                yield question


def _retune(tuning: str = "", notes: str = "", capo: str = "") -> Correction:
    if not (tuning or notes or capo):
        raise OptionError("Choose a tuning or a capo to change.")
    choose_setup(None, text := notes or tuning or None)
    return partial(corrections.retune, tuning=text, capo=whole(capo, "capo") if capo else None)


def _set_instrument(instrument: str = "") -> Correction:
    return partial(corrections.set_instrument, instrument=parse_instrument(instrument))


def _transpose(semitones: str = "") -> Correction:
    return partial(corrections.transpose, semitones=whole(semitones, "step"))


def _set_tempo(bpm: str = "") -> Correction:
    return partial(corrections.set_tempo, bpm=number(bpm.lower().removesuffix("bpm"), "tempo"))


def _set_metre(metre: str = "") -> Correction:
    return partial(corrections.set_metre, text=metre)


def _rename_chord(bar: str = "", name: str = "") -> Correction:
    return partial(corrections.rename_chord, bar=whole(bar, "bar"), name=name, as_shape=True)


def _play_near(first: str = "", last: str = "", fret: str = "") -> Correction:
    return partial(
        corrections.play_near,
        first_bar=whole(first, "first bar"),
        last_bar=whole(last or first, "last bar"),
        fret=whole(fret, "fret"),
    )


_INSTRUMENT_CHOICES = tuple((instrument.title(), "") for instrument in Instrument)
_STEP_CHOICES = tuple((f"{step:+}", "") for step in (*range(7, 0, -1), *range(-1, -8, -1)))
_CAPO_CHOICES = tuple((str(fret), "" if fret else "No capo") for fret in range(HIGHEST_CAPO + 1))

FIXES = {
    "retune": Fix(
        "Change tuning or capo…",
        _retune,
        (
            Question("tuning", "Tuning", "Leave as it is", required=False),
            Question("notes", "Or its notes, low to high", required=False),
            Question("capo", "Capo", "Leave as it is", _CAPO_CHOICES, required=False),
        ),
    ),
    "instrument": Fix(
        "Change instrument…",
        _set_instrument,
        (
            Question(
                "instrument",
                "Instrument",
                choices=_INSTRUMENT_CHOICES,
                advice="If I didn't hear it, I arrange the take for it",
            ),
        ),
    ),
    "transpose": Fix(
        "Transpose…",
        _transpose,
        (Question("semitones", "Semitones up or down from here", choices=_STEP_CHOICES),),
    ),
    "play_near": Fix(
        "Play some bars near a fret…",
        _play_near,
        (
            Question("first", "From bar", "3"),
            Question("last", "To bar", "The same bar", required=False),
            Question("fret", "Near fret", "7"),
        ),
    ),
    "rename_chord": Fix(
        "Rename a bar's chord…",
        _rename_chord,
        (Question("bar", "Bar", "5"), Question("name", "Chord, or two", "Am7, D/F#, C G or N.C.")),
    ),
    "halve_tempo": Fix("Halve the tempo", lambda: partial(corrections.scale_tempo, factor=0.5)),
    "double_tempo": Fix("Double the tempo", lambda: partial(corrections.scale_tempo, factor=2)),
    "set_tempo": Fix("Set the tempo…", _set_tempo, (Question("bpm", "Beats a minute", "96"),)),
    "set_metre": Fix(
        "Set the time signature…",
        _set_metre,
        (Question("metre", "Time signature", "4/4, 3/4 or 6/8"),),
    ),
    "beat_earlier": Fix(
        "Move beat one a beat earlier", lambda: partial(corrections.move_beat_one, beats=-1)
    ),
    "beat_later": Fix(
        "Move beat one a beat later", lambda: partial(corrections.move_beat_one, beats=1)
    ),
}
