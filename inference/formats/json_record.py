"""The JSON record: what was played, in seconds and not quantised."""

import json

from tabbot.inference.arranging.harmony import chart_name, chord_name
from tabbot.inference.music.performance import Note
from tabbot.inference.music.score import Score
from tabbot.inference.music.transcription import Transcription

_DIGITS = 4


def json_line(transcription: Transcription, score: Score) -> bytes:
    performance, rhythm = transcription.performance, transcription.rhythm
    record = {
        "file": score.title,
        "duration": _rounded(performance.end - performance.start),
        "start": _rounded(performance.start),
        "end": _rounded(performance.end),
        "tempo": _rounded(rhythm.tempo),
        "metre": str(rhythm.metre),
        "changes": [
            {
                "bar": bar.number,
                "time": _rounded(bar.start),
                "tempo": _rounded(bar.tempo),
                "metre": str(bar.metre),
            }
            for bar in score.bars
            if bar.new_tempo or bar.new_metre
        ],
        "swing": rhythm.swing,
        "free_time": rhythm.free_time,
        "has_rhythm": transcription.has_rhythm,
        "key": score.key_name,
        "instrument": transcription.instrument,
        "instruments": transcription.instruments,
        "tuning": [int(midi) for midi in transcription.tuning],
        "tuning_name": score.tuning_name,
        "capo": transcription.capo,
        "transpose": transcription.choices.transpose,
        "cents": round(float(performance.cents), 1),
        "beats": [_rounded(time) for time in rhythm.beats],
        "downbeats": [_rounded(time) for time in rhythm.downbeats],
        "notes": [_note(note) for note in transcription.notes],
        "dead_notes": [_rounded(time) for time in transcription.part.dead_notes],
        "chords": [
            {
                "start": _rounded(span.start),
                "end": _rounded(span.end),
                "label": span.chord.label if span.chord else "N",
                "name": chord_name(span.chord, transcription.key) if span.chord else "N.C.",
                "chart_name": chart_name(span.chord, transcription),
                "shape": shape and shape.frets,
            }
            for span, shape in zip(transcription.chords, score.span_shapes, strict=True)
        ],
        "doubtful_bars": [bar.number for bar in score.bars if bar.doubtful],
        "steadiness": score.steadiness or None,
        "remarks": score.remarks,
    }
    return (json.dumps(record) + "\n").encode()


def _note(note: Note) -> dict[str, object]:
    return {
        "onset": _rounded(note.onset),
        "offset": _rounded(note.offset),
        "midi": note.midi,
        "string": note.string,
        "fret": note.fret,
        "confidence": _rounded(note.confidence),
        "techniques": sorted(note.techniques),
        "bend": note.bend,
        "bend_released": note.bend_released,
    }


def _rounded(value: float) -> float:
    return round(float(value), _DIGITS)
