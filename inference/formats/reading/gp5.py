"""Guitar Pro 3, 4 and 5, through PyGuitarPro."""

from collections.abc import Iterator, Sequence
from io import BytesIO

import guitarpro as gp
from guitarpro.io import getVersionAndGPFile

from tabbot.inference.errors import TabFileError
from tabbot.inference.formats.reading.repeats import add_direction
from tabbot.inference.formats.reading.sheet import (
    NO_RHYTHM,
    BarHeader,
    Sheet,
    SheetBar,
    SheetNote,
    Timing,
    Track,
    bend_of,
    check_size,
    key_of_signature,
)
from tabbot.inference.music.performance import Technique
from tabbot.inference.music.song import Metre

_QUARTER = gp.Duration.quarterTime
_SLIDES = {gp.SlideType.shiftSlideTo, gp.SlideType.legatoSlideTo}
_REST, _TIE, _DEAD = gp.NoteType.rest, gp.NoteType.tie, gp.NoteType.dead
_LONGEST_NAME = 30  # bytes of the version's


def read(content: bytes) -> Sheet:
    song = _parse(content)
    headers = [_header(header) for header in song.measureHeaders]
    headers[0].tempos.append((0, song.tempo))
    tracks = [_track(track, headers) for track in song.tracks]
    return Sheet(
        headers,
        [ours for ours, one in zip(tracks, song.tracks, strict=True) if not one.isPercussionTrack],
        Timing.NONE if NO_RHYTHM in song.notice else Timing.EXACT,
        key_of_signature(*song.measureHeaders[0].keySignature.value),
        key_is_signature=True,
    )


def _parse(content: bytes) -> gp.Song:
    name = content[1 : 1 + min(content[0], _LONGEST_NAME)].decode("latin-1")
    try:
        version, reader = getVersionAndGPFile(name)
    except gp.GPException:
        raise TabFileError(
            "That version of Guitar Pro file is not one I read: save it as .gp5 or .gp."
        ) from None

    class Reader(reader):  # type: ignore[misc, valid-type]
        """Without the library's two searches back through the song, which take quadratic time."""

        def getTiedNoteValue(self, note: gp.Note) -> int:
            return 0

        def getBeat(self, voice: gp.Voice, start: int) -> gp.Beat:
            if not voice.beats or voice.beats[-1].start != start:
                voice.beats.append(gp.Beat(voice, start=start))
            return voice.beats[-1]

        def readMeasureHeaders(self, song: gp.Song, count: int, *rest: object) -> None:
            check_size(bars=count)
            super().readMeasureHeaders(song, count, *rest)

        def readTracks(self, song: gp.Song, count: int, channels: object) -> None:
            check_size(tracks=count)
            super().readTracks(song, count, channels)

    try:
        file = BytesIO(content[1 + _LONGEST_NAME :])
        return Reader(file, "latin-1", version=name, versionTuple=version).readSong()
    except Exception as error:  # it lets damage raise whatever it happens to
        if isinstance(cause := error.__cause__ or error, TabFileError | MemoryError):
            raise cause from None
        raise ValueError from error


def _header(given: gp.MeasureHeader) -> BarHeader:
    header = BarHeader(
        Metre(given.timeSignature.numerator, given.timeSignature.denominator.value),
        swing=given.tripletFeel == gp.TripletFeel.eighth,
        opens_repeat=given.isRepeatOpen,
        times=given.repeatClose + 1,
        endings=frozenset(n + 1 for n in range(8) if given.repeatAlternative >> n & 1),
    )
    for sign in filter(None, (given.direction, given.fromDirection)):
        add_direction(header, sign.name)
    return header


def _track(track: gp.Track, headers: Sequence[BarHeader]) -> Track:
    return Track(
        [_bar(measure, header) for measure, header in zip(track.measures, headers, strict=True)],
        track.name,
        track.channel.instrument if track.channel else None,
        tuple(string.value for string in reversed(track.strings)),
        track.offset,
    )


def _bar(measure: gp.Measure, header: BarHeader) -> SheetBar:
    bar = SheetBar()
    for voice in measure.voices:
        for beat in voice.beats:
            start = float((beat.start - measure.header.start) / _QUARTER)
            effect, length = beat.effect, float(beat.duration.time / _QUARTER)
            if effect.mixTableChange and effect.mixTableChange.tempo:
                header.tempos.append((start, effect.mixTableChange.tempo.value))
            if effect.chord and effect.chord.name:
                bar.chords.append((start, effect.chord.name))
            if beat.status != gp.BeatStatus.empty:
                bar.filled = max(bar.filled, start + length)
                bar.notes += _notes(beat, start, length)
            beat.notes.clear()  # they point back at it, and collecting such cycles is slow
        voice.beats.clear()
    return bar


def _notes(beat: gp.Beat, start: float, length: float) -> Iterator[SheetNote]:
    brushed = beat.effect.stroke.direction if beat.effect.stroke else gp.BeatStrokeDirection.none
    stroke = (beat.effect.pickStroke if beat.effect.hasPickStroke else brushed).name
    for given in beat.notes:
        effect, kind = given.effect, given.type
        if kind is _REST:
            continue
        if grace := effect.grace:
            into = {"slide": Technique.SLIDE, "hammer": Technique.LEGATO}.get(grace.transition.name)
            yield SheetNote(
                start, 0, given.string, grace.fret, leads_to=into, dead=grace.isDead, grace=1
            )
        note = SheetNote(start, length, given.string, given.value, let_ring=effect.letRing)
        note.tied, note.dead = kind is _TIE, kind is _DEAD
        if stroke != "none":
            note.stroke = "D" if stroke == "down" else "U"
        if effect.vibrato or beat.effect.vibrato:
            note.marks |= {Technique.VIBRATO}
        if effect.palmMute:
            note.marks |= {Technique.PALM_MUTE}
        if effect.hammer or (effect.slides and _SLIDES.intersection(effect.slides)):
            note.leads_to = Technique.LEGATO if effect.hammer else Technique.SLIDE
        if effect.bend:
            note.bend, note.bend_released = bend_of([p.value / 2 for p in effect.bend.points])
        note.harmonic = isinstance(effect.harmonic, gp.NaturalHarmonic)
        yield note
