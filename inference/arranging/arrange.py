"""From what was heard, and what the player said, to what to play."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tabbot.inference.arranging.adaptation import adapted
from tabbot.inference.arranging.edited import merged, with_pitches, with_strings
from tabbot.inference.arranging.fingering.completion import completed
from tabbot.inference.arranging.fingering.decoder import finger
from tabbot.inference.arranging.fingering.strays import without_strays
from tabbot.inference.arranging.fingering.sustain import with_bends_held
from tabbot.inference.arranging.fingering.tuning_detection import detect_tuning
from tabbot.inference.arranging.harmony import chord_changes, find_key, noticed_capo
from tabbot.inference.arranging.instruments import (
    with_setup,
    with_usual_instrument,
    with_usual_tuning,
)
from tabbot.inference.arranging.marks import with_steady_marks, with_stiff_bends_slid
from tabbot.inference.arranging.rhythm import find_rhythm, group_strums
from tabbot.inference.arranging.rhythm.edits import check_tempo, counted, is_found_again
from tabbot.inference.arranging.transposition import (
    transposed_chords,
    transposed_part,
    transposed_song,
)
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.instrument import Instrument, Setup
from tabbot.inference.music.performance import HeardPart, Performance
from tabbot.inference.music.song import Rhythm, Song
from tabbot.inference.music.transcription import Choices, Counting, Part, PartChoices, Transcription
from tabbot.inference.music.tuning import checked_capo, with_capo


def arrange(
    performance: Performance,
    *,
    instrument: str | None = None,
    tuning: str | Sequence[int] | None = None,
    capo: int | None = None,
    tempo: float | None = None,
    usual: Setup | None = None,
) -> Transcription:
    """Makes every musical decision, working out what is None. `usual` only settles doubt."""
    performance, choices = with_usual_instrument(performance, usual)
    choices = with_setup(performance, choices, instrument, tuning)
    wanted = choices.for_part(choices.shown)
    if usual and wanted.instrument == usual.instrument and not wanted.tuning:
        wanted = replace(wanted, tuning=usual.tuning)
    choices = replace(
        choices.with_part(replace(wanted, capo=None if capo is None else checked_capo(capo))),
        counting=Counting(None if tempo is None else check_tempo(tempo)),
    )
    settled = (
        _settled(performance, heard, choices.for_part(index), usual)
        for index, heard in enumerate(performance.parts)
    )
    performance = replace(performance, parts=tuple(settled))
    choices = with_usual_tuning(performance, choices, usual)
    found = _found_rhythm(performance, choices.counting.tempo)
    chords = chord_changes(performance, found)
    written_key = performance.written and performance.written.key
    return Transcription(
        performance,
        choices,
        found,
        Song(found, written_key or find_key(performance.notes, chords), chords),
        tuple(
            _part(performance, index, choices, chords) for index in range(len(performance.parts))
        ),
    )


def rearranged(transcription: Transcription, choices: Choices) -> Transcription:
    """The same performance under other choices. What they do not touch stays as it is."""
    performance, before = transcription.performance, transcription.choices
    found, song = transcription.found_rhythm, transcription.song
    moved = choices.transpose - before.transpose
    if (choices.counting, choices.renamed_chords) != (before.counting, before.renamed_chords):
        key = song.key.transposed(-before.transpose)
        if choices.counting.tempo != before.counting.tempo:
            found = _found_rhythm(performance, choices.counting.tempo)
            key = find_key(performance.notes, chord_changes(performance, found))
        rhythm = (
            song.rhythm
            if choices.counting == before.counting
            else _as_counted(performance, found, choices.counting)
        )
        song = Song(rhythm, key, chord_changes(performance, rhythm, choices.renamed_chords))
        song = transposed_song(song, choices.transpose)
    elif moved:
        song = transposed_song(song, moved)
    parts = tuple(
        part
        if choices.for_part(index) == before.for_part(index)
        and not moved
        and not (part.adaptation.revoiced and song.chords != transcription.chords)
        else _part(performance, index, choices, song.chords)
        for index, part in enumerate(transcription.parts)
    )
    return Transcription(performance, choices, found, song, parts)


def _found_rhythm(performance: Performance, tempo: float | None) -> Rhythm:
    if (written := performance.rhythm) is None:
        return find_rhythm(performance, tempo=tempo)
    return written if tempo is None else counted(written, Counting(factor=tempo / written.tempo))


def _as_counted(performance: Performance, found: Rhythm, counting: Counting) -> Rhythm:
    if is_found_again(performance, found, counting):
        found = find_rhythm(performance, tempo=counting.tempo, metre=counting.metre)
    return counted(found, counting)


def _settled(
    performance: Performance, heard: HeardPart, wanted: PartChoices, usual: Setup | None
) -> HeardPart:
    """The part with its tuning worked out, and its strums, bends and marks made whole."""
    if heard.written:
        return heard
    heard = replace(heard, notes=with_bends_held(heard.notes))
    groups = group_strums(heard.notes)
    heard = replace(heard, notes=with_steady_marks(heard.notes, groups))
    expected = usual.tuning if usual and usual.instrument == heard.instrument else None
    detect = partial(detect_tuning, heard.notes, groups, heard.instrument, usual=expected)
    # What was played must not depend on the tuning asked for, so it is judged in the one heard.
    tuning = heard.tuning or detect()
    slid = with_stiff_bends_slid(heard.notes, groups, heard.instrument, tuning)
    if slid != heard.notes:
        heard, groups = replace(heard, notes=slid), group_strums(slid)
    whole = heard
    if heard.instrument == Instrument.GUITAR:
        capo = noticed_capo(heard.notes, performance.chords, tuning)
        open_pitches = with_capo(tuning, capo)
        clean = without_strays(heard, performance.chords, groups, open_pitches)
        if len(clean.notes) < len(heard.notes):
            groups = group_strums(clean.notes)
        whole = completed(clean, performance.chords, groups, open_pitches)
        whole = replace(whole, capo=capo)
    if wanted.capo and not (wanted.tuning or heard.tuning):
        tuning = detect(capo=wanted.capo)
    return replace(whole, tuning=tuning)


def _part(
    performance: Performance, index: int, choices: Choices, chords: Sequence[ChordSpan]
) -> Part:
    heard, wanted = performance.parts[index], choices.for_part(index)
    instrument, heard_chords = wanted.instrument or heard.instrument, performance.chords
    if choices.transpose:
        heard = transposed_part(heard, choices.transpose)
        heard_chords = transposed_chords(heard_chords, choices.transpose)
    own_tuning, own_capo = (
        (heard.tuning, heard.capo) if instrument == heard.instrument else (None, 0)
    )
    if not (own_tuning or wanted.tuning or heard.sure):  # it may well be what the player says
        played = performance.parts[index].notes
        own_tuning = detect_tuning(played, group_strums(played), instrument)
    part = Part(
        instrument,
        tuning=wanted.tuning or own_tuning or instrument.usual_tuning,
        capo=own_capo if wanted.capo is None else wanted.capo,
        dead_notes=heard.dead_notes,
        tuning_detected=bool(own_tuning) and not (wanted.tuning or heard.written),
    )
    arranged, setup = instrument != heard.instrument, (part.tuning, part.capo, choices.transpose)
    as_typed = [edit for edit in wanted.edits if edit.fingered_for == setup and not edit.movable]
    movable = [edit for edit in wanted.edits if edit.fingered_for == setup and edit.movable]
    refingered = [edit for edit in wanted.edits if edit.fingered_for != setup]
    inherited = choices.edits_as_heard(index) if arranged else ()
    notes = with_pitches(heard.notes, inherited if arranged else refingered, choices.transpose)
    heard = replace(heard, notes=notes)
    if arranged or choices.transpose:
        notes, adaptation = adapted(heard.notes, part, chords, borrowed=arranged)
        notes = with_pitches(notes, refingered if arranged else (), choices.transpose)
        heard, part = replace(heard, notes=notes), replace(part, adaptation=adaptation)
    edits = merged(inherited, wanted.edits) if inherited else wanted.edits
    if movable:
        heard = replace(heard, notes=with_strings(replace(part, notes=notes), edits, movable).notes)
    typed = {note.onset for edit in movable for strike in edit.strikes for note in strike.notes}
    part = replace(part, notes=finger(heard, part, heard_chords, wanted.position_hints, typed))
    return with_strings(part, edits, as_typed)
