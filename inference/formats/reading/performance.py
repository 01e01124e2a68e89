"""From a sheet to the performance that it asks for."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tabbot.inference.arranging.harmony import find_key, key_fifths
from tabbot.inference.arranging.harmony.chart_names import retuned_by
from tabbot.inference.arranging.transposition import transposed_chords
from tabbot.inference.errors import TabFileError
from tabbot.inference.formats.reading.chord_names import CHORD_NAME, chord_named
from tabbot.inference.formats.reading.sheet import NO_RHYTHM, Sheet, Timing, Track, check_size
from tabbot.inference.formats.reading.strikes import PlayedTrack
from tabbot.inference.formats.reading.timeline import Timeline, timeline_of
from tabbot.inference.formats.reading.tracks import first_tracks, tuning_for
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.performance import HeardPart, Note, Performance
from tabbot.inference.music.song import Key
from tabbot.inference.music.times import format_time
from tabbot.inference.music.tuning import HIGHEST_CAPO
from tabbot.inference.music.written import Written

_NOTHING = "That file has no notes for a guitar, bass or ukulele, and no chords."
_APPROXIMATE = "Quintuplets, 64th notes and the like are written as the nearest plainer values."
_PLAIN_SIGNS = str.maketrans({"Δ": "maj", "♭": "b", "♯": "#"})  # which Guitar Pro cannot hold
_EXAMPLES = 4


def performance_of(sheet: Sheet, start: float, end: float) -> Performance:
    """The bars that sound between two times, in seconds at the sheet's own tempo."""
    tracks = first_tracks(sheet.tracks)
    named = [t for t in (*tracks.values(), *sheet.tracks) if any(bar.chords for bar in t.bars)]
    if not (tracks or named):
        raise TabFileError(_NOTHING)
    timeline = timeline_of(sheet.headers, [*tracks.values(), *named[:1]]).between(start, end)
    if not timeline.order:
        raise TabFileError(f"That tab has no bars after {format_time(start)}.")
    remarks = [NO_RHYTHM] if sheet.timing == Timing.NONE else []
    exact = sheet.timing in (Timing.EXACT, Timing.NONE)
    parts = [_part(*pair, timeline, exact, remarks) for pair in tracks.items()]
    parts = [part for part in parts if part.notes]
    notes = parts[0].notes if parts else ()
    times = timeline.seconds(timeline.edges)
    chords = _chords(named[0], timeline, remarks) if named else []
    if not (notes or any(span.chord for span in chords)):
        raise TabFileError(_NOTHING)
    shift = _shape_shift(sheet, named[0], chords, notes) if named else 0
    chords = list(transposed_chords(chords, shift))
    return Performance(
        times[0],
        times[-1],
        tuple(parts),
        tuple(chords) or (ChordSpan(times[0], times[-1], None),),
        rhythm=None if sheet.timing == Timing.PLAYED else timeline.rhythm(),
        written=Written(
            tuple(timeline.bars()) if exact else (),
            timeline.pickup,
            _key(sheet, shift, notes, chords),
            has_rhythm=sheet.timing != Timing.NONE,
            has_tempo=any(header.tempos for header in sheet.headers),
            remarks=tuple(dict.fromkeys(remarks)),
            strummed_on=None if parts else _strummed_on(named[0]),
        ),
    )


def _part(
    instrument: Instrument, track: Track, timeline: Timeline, exact: bool, remarks: list[str]
) -> HeardPart:
    tuning = track.tuning or ()
    usable = _usable(instrument, track)
    played = PlayedTrack(track, timeline, keeps_strings=usable)
    notes, strikes = played.notes(), tuple(played.strikes()) if exact else ()
    if played.approximate:
        remarks.append(_APPROXIMATE)
    if not usable:
        if tuning:
            remarks.append(f"I can't show the file's {instrument} as strung, so it is re-fingered.")
        tuning = tuning_for(instrument, min((note.midi for note in notes), default=0))
    return HeardPart(
        instrument,
        notes,
        played.dead_notes(),
        tuning=tuning,
        capo=track.capo if usable else 0,
        written=True,
        strikes=strikes,
    )


def _strummed_on(track: Track) -> tuple[Instrument, Tuning, int] | None:
    instrument = track.instrument or Instrument.GUITAR
    return (instrument, track.tuning or (), track.capo) if _usable(instrument, track) else None


def _usable(instrument: Instrument, track: Track) -> bool:
    return instrument.can_be_tuned_to(track.tuning or ()) and 0 <= track.capo <= HIGHEST_CAPO


def _chords(track: Track, timeline: Timeline, remarks: list[str]) -> list[ChordSpan]:
    check_size(notes=sum(len(track.bars[index].chords) for index in timeline.order))
    changes: dict[float, Chord | None] = {timeline.edges[0]: None}
    simplified: dict[str, None] = {}
    for place, name in _names(track, timeline):
        changes[place], simpler = chord_named(name[:30])
        if simpler and (match := CHORD_NAME.match(name.strip())):
            simplified[match[0].translate(_PLAIN_SIGNS)] = None
    if simplified:
        shown, more = ", ".join(list(simplified)[:_EXAMPLES]), len(simplified) > _EXAMPLES
        remarks.append(f"These chords are shown as simpler ones: {shown}{' and more' * more}.")
    places = sorted(changes)
    spans = pairwise(timeline.seconds([*places, timeline.edges[-1]]))
    return [ChordSpan(*span, changes[place]) for place, span in zip(places, spans, strict=True)]


def _names(track: Track, timeline: Timeline) -> Iterator[tuple[float, str]]:
    for index, (start, end) in zip(timeline.order, pairwise(timeline.edges), strict=True):
        for place, name in track.bars[index].chords:
            if 0 <= place < end - start:
                yield start + place, name


def _shape_shift(
    sheet: Sheet, track: Track, chords: Sequence[ChordSpan], notes: Sequence[Note]
) -> int:
    """Semitones from a chord's name to its sound."""
    shift, instrument = track.capo, track.instrument or Instrument.GUITAR
    if track.tuning and instrument.plays_chords and instrument.can_be_tuned_to(track.tuning):
        shift += retuned_by(instrument, track.tuning)
    if not shift:
        return 0
    starts = [span.start for span in chords]
    tones = [span.chord.pitch_classes if span.chord else frozenset() for span in chords]
    under = [(note.midi, tones[bisect_right(starts, note.onset + 1e-6) - 1]) for note in notes]
    choices = (shift, 0) if sheet.names_are_shapes else (0, shift)
    return max(choices, key=lambda up: sum((midi - up) % 12 in tones for midi, tones in under))


def _key(sheet: Sheet, shift: int, notes: Sequence[Note], chords: list[ChordSpan]) -> Key:
    given = sheet.key
    if given and not sheet.key_is_signature:
        return given.transposed(shift)
    found = find_key(notes, chords)
    # C major is what a file has when nobody chose, and many programs can write no minor key.
    if given and (given.minor or key_fifths(given) not in (0, key_fifths(found))):
        return given
    return found
