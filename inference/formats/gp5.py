"""A Guitar Pro 5 file."""

from collections.abc import Sequence
from io import BytesIO

import guitarpro as gp

from tabbot.inference.formats.chart import first_fret, first_of_each_name, shapes_to_show
from tabbot.inference.formats.events import Event, Fretted, Measure, read_measures
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.values import quarters_per_minute, signature, value_of
from tabbot.inference.formats.words import sounding_name, title_in, unplayable_text
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.score import Bar, Score, Shape, Stroke

_ENCODING = "cp1252"  # the format has no Unicode
_BASS_CLEF = 12
_STROKES = {Stroke.DOWN: gp.BeatStrokeDirection.down, Stroke.UP: gp.BeatStrokeDirection.up}


def write(score: Score, options: RenderOptions, others: Sequence[Score] = ()) -> bytes:
    key = gp.KeySignature((score.key_fifths, int(score.key_minor)))
    song = gp.Song(
        title=title_in(score, _ENCODING),
        notice=list(score.remarks),
        tempo=round(quarters_per_minute(score.bars[0])),
        tempoName="Free time" if score.free_time else "",
        key=key,
        measureHeaders=[_header(bar, score, key) for bar in score.bars],
    )
    song.tracks = [
        _track(song, number, part, options) for number, part in enumerate([score, *others], 1)
    ]
    file = BytesIO()
    gp.write(song, file, version=(5, 1, 0), encoding=_ENCODING)
    return file.getvalue()


def _track(song: gp.Song, number: int, score: Score, options: RenderOptions) -> gp.Track:
    channel = gp.MidiChannel(channel=2 * number - 2, effectChannel=2 * number - 1)
    track = gp.Track(song, number, channel=channel)
    track.name, track.offset, track.indicateTuning = score.instrument.title(), score.capo, True
    track.channel.instrument = score.instrument.program
    clef = _BASS_CLEF if score.instrument == Instrument.BASS else 0
    track.clefTranspose = track.clefTransposeSecondary = clef  # two clefs would give two staves
    track.strings = [gp.GuitarString(*string) for string in enumerate(score.tuning[::-1], 1)]
    shapes = first_of_each_name(shapes_to_show(score, easy=options.easy_shapes))
    for measure, written in zip(read_measures(score), track.measures, strict=True):
        _fill(written.voices[0], measure, score, shapes)
        written.voices[1].beats.append(gp.Beat(written.voices[1]))  # as Guitar Pro itself writes
    return track


def _header(bar: Bar, score: Score, key: gp.KeySignature) -> gp.MeasureHeader:
    metre = signature(bar.ticks, bar.metre)
    beams = [3 if metre.compound else 2] * min(metre.beats_per_bar, 4)
    return gp.MeasureHeader(
        keySignature=key,
        timeSignature=gp.TimeSignature(
            metre.numerator, gp.Duration(metre.denominator), beams + [0] * (4 - len(beams))
        ),
        tripletFeel=gp.TripletFeel.eighth if score.swing else gp.TripletFeel.none,
    )


def _fill(voice: gp.Voice, measure: Measure, score: Score, shapes: dict[str, Shape]) -> None:
    for event in measure.events:
        beat = _beat(voice, event)
        # A name can only sit on a beat, so further changes under a held note become text.
        names = [sounding_name(mark.chord, score) for mark in event.chords]
        if names:
            beat.effect.chord = _chord(
                names[0], shapes.get(event.chords[0].name), len(score.tuning)
            )
        words = names[1:]
        if event.struck and event.unplayable:
            words.append(unplayable_text(event.unplayable, score))
        if measure.bar.doubtful and event.column.tick == 0:
            words.append("(?)")
        if measure.bar.new_tempo and event.column.tick == 0:
            tempo = gp.MixTableItem(round(quarters_per_minute(measure.bar)))
            beat.effect.mixTableChange = gp.MixTableChange(tempo=tempo, hideTempo=False)
        beat.text = " ".join(words) or None
        voice.beats.append(beat)


def _beat(voice: gp.Voice, event: Event) -> gp.Beat:
    value = value_of(event)
    tuplet = gp.Tuplet(3, 2) if value.triplet else gp.Tuplet()
    beat = gp.Beat(voice, duration=gp.Duration(value.denominator, value.dotted, tuplet))
    beat.notes = [_note(beat, one, event) for one in event.fretted]
    beat.notes += [gp.Note(beat, string=n, type=gp.NoteType.dead) for n in event.dead_strings]
    beat.status = gp.BeatStatus.normal if beat.notes else gp.BeatStatus.rest
    if event.column.stroke:
        beat.effect.pickStroke = _STROKES[event.column.stroke]
    return beat


def _note(beat: gp.Beat, one: Fretted, event: Event) -> gp.Note:
    link = one.link_out
    effect = gp.NoteEffect(
        bend=_bend(one.note) if one.note.bend and event.struck else None,
        harmonic=gp.NaturalHarmonic() if one.harmonic else None,
        hammer=link is not None and not link.is_slide,
        slides=[gp.SlideType.legatoSlideTo] if link and link.is_slide else [],
        letRing=event.column.let_ring,
        palmMute=Technique.PALM_MUTE in one.note.techniques,
        vibrato=one.vibrato,
    )
    kind = gp.NoteType.tie if event.column.tied else gp.NoteType.normal
    return gp.Note(beat, value=one.fret, string=one.string, effect=effect, type=kind)


def _bend(note: Note) -> gp.BendEffect:
    top = 2 * note.bend  # quarter tones, at twelfths of the note's length
    points: Sequence[tuple[int, int]] = ((0, 0), (6, top), (12, top))
    kind = gp.BendType.bend
    if note.bend_released:
        points, kind = ((0, 0), (3, top), (6, top), (9, 0), (12, 0)), gp.BendType.bendRelease
    return gp.BendEffect(kind, 25 * top, [gp.BendPoint(*point) for point in points])


def _chord(name: str, shape: Shape | None, string_count: int) -> gp.Chord:
    frets = (
        [-1 if fret is None else fret for fret in shape.frets[::-1]]
        if shape
        else [-1] * string_count
    )
    first = first_fret(shape) if shape else 1
    return gp.Chord(
        string_count,
        sharp=True,
        add=False,
        name=name,
        firstFret=first,
        strings=frets,
        show=bool(shape),
    )
