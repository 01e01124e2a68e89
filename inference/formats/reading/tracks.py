"""Which tracks of a file are its guitar, bass and ukulele, and how each is tuned."""

import re
from collections.abc import Iterator, Sequence

from tabbot.inference.formats.reading.sheet import Track
from tabbot.inference.music.instrument import Instrument, Tuning

_NAMES = {
    Instrument.UKULELE: re.compile(r"uku|\buke\b", re.IGNORECASE),
    Instrument.BASS: re.compile(r"bass(?!oon)|bajo|baixo", re.IGNORECASE),
    Instrument.GUITAR: re.compile(r"g[u]?it|gtr|chitarra", re.IGNORECASE),
}
_PROGRAMS = {Instrument.GUITAR: range(24, 32), Instrument.BASS: range(32, 40)}
_SHOWN_FIRST = (Instrument.GUITAR, Instrument.UKULELE, Instrument.BASS)


def first_tracks(tracks: Sequence[Track]) -> dict[Instrument, Track]:
    """The first with notes of each instrument. A piano or voice stands in if there is none."""
    sounding = [track for track in tracks if any(bar.notes for bar in track.bars)]
    found: dict[Instrument, Track] = {}
    for track in sounding:
        if instrument := next(_clues(track), None):
            found.setdefault(instrument, track)
    for track in sounding:
        if not any(track is other for other in found.values()) and not next(_clues(track), None):
            fitting = (one for one in Instrument if one.can_be_tuned_to(track.tuning or ()))
            if track.tuning or not found:
                found.setdefault(next(fitting, Instrument.GUITAR), track)
    return dict(sorted(found.items(), key=lambda pair: _SHOWN_FIRST.index(pair[0])))


def tuning_for(instrument: Instrument, lowest: int) -> Tuning:
    """The commonest that reaches a note, or else the deepest."""
    tunings = instrument.tunings.values()
    return next((one for one in tunings if min(one) <= lowest), min(tunings, key=min))


def _clues(track: Track) -> Iterator[Instrument]:
    """The surest first. Nearly every Guitar Pro track has a guitar's tuning, so that is no clue."""
    if track.instrument:
        yield track.instrument
    if track.tuning:
        fitting = [one for one in Instrument if one.can_be_tuned_to(track.tuning)]
        if fitting and fitting[0] != Instrument.GUITAR:
            yield fitting[-1] if min(track.tuning) >= 48 else fitting[0]
    elif _NAMES[Instrument.UKULELE].search(track.name):
        yield Instrument.UKULELE
    for instrument, programs in _PROGRAMS.items():
        if track.program in programs:
            guitar_strings = Instrument.GUITAR.can_be_tuned_to(track.tuning or ())
            if instrument == Instrument.GUITAR or not guitar_strings:
                yield instrument
    if not track.program:  # 0 is the piano, and also what is left when nobody chose
        yield from (instrument for instrument, name in _NAMES.items() if name.search(track.name))
