"""From what was heard to what to play: rhythm, tuning, fingering, chords and key."""

from dataclasses import replace

from tabbot.inference.arranging.fingering.completion import completed
from tabbot.inference.arranging.fingering.decoder import finger
from tabbot.inference.arranging.fingering.tuning_detection import detect_tuning
from tabbot.inference.arranging.harmony import chord_changes, find_key
from tabbot.inference.arranging.rhythm import find_rhythm, group_strums
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import Tuning, checked_capo, checked_tuning


def arrange(
    performance: Performance,
    *,
    tuning: Tuning | None = None,
    capo: int | None = None,
    tempo: float | None = None,
) -> Transcription:
    """Makes every musical decision. A tuning or tempo left as None is worked out."""
    capo = checked_capo(capo or 0)
    groups = group_strums(performance.notes)
    # What was played must not depend on the tuning asked for, so it is judged in the one heard.
    heard = detect_tuning(performance.notes, groups)
    if tuning is not None:
        strings = checked_tuning(tuning)
    else:
        strings = detect_tuning(performance.notes, groups, capo) if capo else heard
    count = len(performance.notes)
    performance = completed(performance, groups, heard)
    if len(performance.notes) > count:
        groups = group_strums(performance.notes)
    rhythm = find_rhythm(performance, tempo=tempo)
    chords = chord_changes(performance, rhythm)
    return Transcription(
        performance,
        notes=finger(performance, groups, strings, capo),
        chords=chords,
        rhythm=rhythm,
        key=find_key(performance.notes, chords),
        tuning=strings,
        capo=capo,
        tuning_detected=tuning is None,
    )


def refingered(transcription: Transcription) -> Transcription:
    """Brings the notes into line with the tuning, capo and position hints."""
    heard = transcription.performance
    notes = finger(
        heard,
        group_strums(heard.notes),
        transcription.tuning,
        transcription.capo,
        transcription.position_hints,
    )
    return replace(transcription, notes=notes)


def reharmonised(transcription: Transcription) -> Transcription:
    """Brings the chords into line with the beats and the player's renamings."""
    chords = chord_changes(
        transcription.performance, transcription.rhythm, transcription.renamed_chords
    )
    return replace(transcription, chords=chords)
