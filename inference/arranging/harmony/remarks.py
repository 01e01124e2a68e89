"""What the player must be told about the tuning and the fingering."""

from collections.abc import Iterator, Sequence

from tabbot.inference.arranging.harmony.capo import suggested_capo
from tabbot.inference.arranging.harmony.chart_names import chart_shift
from tabbot.inference.arranging.harmony.spelling import chord_name, key_name, note_name
from tabbot.inference.music.performance import Note
from tabbot.inference.music.song import Key
from tabbot.inference.music.times import format_time
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import string_names, tuning_name

_EXAMPLES = 3


def fingering_remarks(transcription: Transcription) -> tuple[str, ...]:
    """The tuning that was chosen, the notes that have no fret, and a capo that would help."""
    return (*_tuning(transcription), *unplayable_remarks(transcription), *_capo(transcription))


def _tuning(transcription: Transcription) -> Iterator[str]:
    tuning, instrument = transcription.tuning, transcription.part.instrument
    if transcription.part.tuning_detected and tuning != instrument.usual_tuning:
        notes = " ".join(string_names(tuning))
        name = tuning_name(tuning, instrument)
        yield f"The tuning sounds like {name} ({notes}); set it if that is wrong."
    choices, heard = transcription.choices, transcription.performance.parts
    told = choices.for_part(choices.shown).capo is not None
    if transcription.capo and not (told or choices.transpose or heard[choices.shown].written):
        yield f"It sounds like a capo on fret {transcription.capo}; set it to 0 to play without."
    if semitones := choices.transpose:
        size = f"{abs(semitones)} semitone{'s' * (abs(semitones) > 1)}"
        recorded = key_name(transcription.key.transposed(-semitones))
        yield f"Transposed {'up' if semitones > 0 else 'down'} {size} from {recorded}."


def unplayable_remarks(transcription: Transcription) -> Iterator[str]:
    lowest = min(transcription.tuning) + transcription.capo
    highest = max(transcription.tuning) + transcription.part.instrument.frets
    setup = "this tuning and capo" if transcription.capo else "this tuning"
    remedy = "lower the capo" if transcription.capo else "tune down or transpose up"
    left_out = [note for note in transcription.notes if note.string is None]
    causes = {
        f"too low for {setup}; {remedy}": [note for note in left_out if note.midi < lowest],
        "above the last fret; try an octave lower": [
            note for note in left_out if note.midi > highest
        ],
        "left off the tab as out of reach; check by ear": [
            n for n in left_out if lowest <= n.midi <= highest
        ],
    }
    for cause, notes in causes.items():
        if notes:
            subject = "1 note is" if len(notes) == 1 else f"{len(notes)} notes are"
            examples = _listed(notes, transcription.key)
            yield f"{subject} {cause}: {examples}."


def _listed(notes: Sequence[Note], key: Key) -> str:
    shown = [f"{note_name(n.midi, key)} at {format_time(n.onset)}" for n in notes[:_EXAMPLES]]
    return ", ".join(shown) + " and more" * (len(notes) > _EXAMPLES)


def _capo(transcription: Transcription) -> Iterator[str]:
    if not (suggestion := suggested_capo(transcription)):
        return
    capo, chords = suggestion
    lift = chart_shift(transcription.part.instrument, transcription.tuning, capo)
    shapes = [
        f"{chord_name(chord, transcription.key)} as "
        f"{chord_name(chord.transposed(-lift), transcription.key.transposed(-lift))}"
        for chord in chords[: _EXAMPLES + 1]
    ]
    too_low = any(note.midi < min(transcription.tuning) + capo for note in transcription.notes)
    price = ", without the lowest notes" if too_low else ""
    names = f": play {', '.join(shapes)}" if lift % 12 else ""  # it may only undo a lowered tuning
    yield f"A capo on fret {capo} gives open chords{price}{names}."
