"""One training clip: a guitar from some source, in some company, through some recorder."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.signal import resample_poly

from tabbot.inference.music.constants import SAMPLE_RATE, STRINGS
from tabbot.inference.music.performance import Technique
from tabbot.training.networks.multitask.pieces import (
    annotated_excerpt,
    composed_excerpt,
    lone_chugs,
    low_notes,
    palm_mute,
)
from tabbot.training.networks.multitask.targets import CLIP_SAMPLES, SECONDS, Labels, draw_targets
from tabbot.training.synthesis.bands import Band
from tabbot.training.synthesis.bands.instruments import Orchestra
from tabbot.training.synthesis.bands.lead_sheet import lead_sheet_of
from tabbot.training.synthesis.bands.mixing import any_room, equalised
from tabbot.training.synthesis.chance import Rng, pick, pick_weighted
from tabbot.training.synthesis.composing import (
    compose,
    compose_for_bass,
    compose_for_ukulele,
)
from tabbot.training.synthesis.composing.bass import bass_line, doubling
from tabbot.training.synthesis.corpus import Corpus, Kind, Sound
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering import (
    accompaniment,
    any_instrument,
    effects,
    render,
    voice,
)
from tabbot.training.synthesis.rendering.filters import (
    gain_of,
    mix_in,
)
from tabbot.training.synthesis.rendering.signal_chain import through_pedals, through_recorder

_RARE_STYLES = ("harmonics", "legato_run", "tremolo")  # need more clips than their share of music
_SOURCES: dict[str | None, float] = {
    Kind.TAKE: 0.11,
    Kind.REBUILT_TAKE: 0.1,
    Kind.MODEL_LABELLED_TAKE: 0.06,
    "annotated": 0.2,
    "composed": 0.24,
    "harmonics": 0.04,
    "legato_run": 0.04,
    "tremolo": 0.05,
    "chugs": 0.025,
    "low_strings": 0.02,
    "bass": 0.07,
    "ukulele": 0.05,
    "backing": 0.025,
    "other": 0.075,
    None: 0.06,
}
_BAND_SHARE = 0.42
_OVERDUB_SHARE = 0.15
_DOUBLED_SHARE = 0.08  # of chordal parts are tracked twice, as on records
_DETUNE_CENTS = 9  # serving corrects larger offsets before the network hears them
_TAKE_SHIFTS = {0: 16, 1: 3, -1: 3, 2: 2, -2: 2, 3: 1, -3: 1, 4: 0.5, -4: 0.5, -5: 0.5, 5: 0.3}
_AMPED_SHARE = {"electric": 0.55, "steel": 0.25, "nylon": 0.08, "bass": 0.15}
NO_NOTES = {
    voice.talking: 3,
    voice.singing: 1,
    voice.real_singing: 4,
    accompaniment.choir: 0.7,
    accompaniment.drums: 1,
    accompaniment.drum_loop: 0.5,
    accompaniment.thumps: 0.5,
    accompaniment.metronome: 0.7,
    accompaniment.everyday_noise: 2,
    accompaniment.hum_or_hiss: 1.5,
}
# Who joins in, how often, and at how many dB against the rest
_COMPANY: tuple[tuple[accompaniment.Player, float, tuple[int, int]], ...] = (
    (accompaniment.metronome, 0.05, (-22, -2)),
    (accompaniment.thumps, 0.07, (-10, 24)),
    (voice.talking, 0.06, (-18, 3)),
    (voice.singing, 0.03, (-14, 3)),
    (voice.real_singing, 0.07, (-14, 4)),
    (accompaniment.everyday_noise, 0.1, (-32, -4)),
)

Track = tuple[Labels, np.ndarray]


@dataclass(frozen=True, slots=True)
class Clip:
    audio: np.ndarray
    targets: dict[str, np.ndarray]


def make_clip(corpus: Corpus, rng: Rng) -> Clip:
    sources = {s: w for s, w in _SOURCES.items() if not isinstance(s, Kind) or s in corpus.groups}
    source = pick_weighted(rng, sources)
    lead, audio = _lead(source, corpus, rng)
    audio = effects.at_unit_level(audio)
    others: list[Labels] = []
    guitar_leads = lead.piece.instrument == "guitar" and source is not None
    if source == "backing" or (guitar_leads and lead.piece.beats and rng.random() < _BAND_SHARE):
        others, band = _band(lead.piece, corpus, rng)
        audio = effects.at_unit_level(audio + band * np.float32(gain_of(rng.triangular(-9, 2, 15))))
    elif source == "bass" and rng.random() < 0.3:
        audio = _joined(
            audio, accompaniment.drums(lead.piece, len(audio), rng, corpus), rng, -10, 3
        )
    for player, chance, levels in _COMPANY if source else ():
        if rng.random() < chance:
            audio = _joined(audio, player(lead.piece, len(audio), rng, corpus), rng, *levels)
    pieces = [labels.piece for labels in (lead, *others)]
    audio = effects.at_unit_level(_cut(through_recorder(audio, rng, corpus), pieces, rng))
    audio *= np.float32(gain_of(pick(rng, (0, 0, 0, rng.uniform(-18, 6)))))
    return Clip(np.clip(audio, -500, 500).astype(np.float16), draw_targets(lead, *others))


def _lead(source: str | None, corpus: Corpus, rng: Rng) -> Track:
    if isinstance(source, Kind):
        labels, audio = _recorded(corpus.group(source, rng)[0], corpus, rng)
        if rng.random() < _OVERDUB_SHARE:
            audio = _overdubbed(audio, labels.piece, corpus, rng)
        return labels, through_pedals(audio, rng, corpus, 0.55)
    if source == "bass":
        return _bass(composed_excerpt(compose_for_bass, rng), corpus, rng)
    if source == "ukulele":
        return _rendered(composed_excerpt(compose_for_ukulele, rng), corpus, rng)
    if source == "chugs":
        piece = lone_chugs(rng)
        dry = render(piece, any_instrument("guitar", corpus, rng), SECONDS, rng, corpus=corpus)
        return Labels(piece, strings=0.2), effects.real_amplifier(dry, rng, corpus, boosted=0.9)
    if source == "low_strings":
        return _rendered(low_notes(rng), corpus, rng)
    write = partial(compose, style=source if source in _RARE_STYLES else None)
    annotated = source == "annotated" and bool(corpus.pieces)
    piece = annotated_excerpt(corpus, rng) if annotated else composed_excerpt(write, rng)
    if source == "other":
        return _not_fretted(piece, corpus, rng, alone=True)
    if source == "backing":
        return Labels(replace(piece, notes=[], chords=[])), np.zeros(CLIP_SAMPLES, np.float32)
    if source is None:
        return Labels(Piece()), pick_weighted(rng, NO_NOTES)(piece, CLIP_SAMPLES, rng, corpus)
    if rng.random() < (0.55 if annotated else 0.3):
        piece.move_across_strings(pick(rng, (1, 1, 2, -1, -1)))
    if not piece.chords and rng.random() < (0.35 if len(piece.notes) == 1 else 0.06):
        palm_mute(piece)
    labels, audio = _rendered(piece, corpus, rng)
    if piece.chords and rng.random() < _DOUBLED_SHARE:
        audio, again = effects.at_unit_level(audio), _rendered(piece, corpus, rng)[1]
        mix_in(audio, effects.at_unit_level(again), rng.normal(0, 0.01), rng.uniform(0.5, 1))
    # Scores come without chords and beats.
    return replace(
        labels,
        chords=bool(piece.harmony) or not annotated,
        beats=bool(piece.beats) or not annotated,
    ), audio


def _rendered(piece: Piece, corpus: Corpus, rng: Rng) -> Track:
    guitar = any_instrument(piece.instrument, corpus, rng)
    audio = render(piece, guitar, SECONDS, rng, corpus=corpus, cents=rng.normal(0, _DETUNE_CENTS))
    amped = _AMPED_SHARE.get(guitar.family, 0)
    if piece.instrument == "guitar" and any(Technique.PALM_MUTE in n.marks for n in piece.notes):
        amped *= 1.4
    return Labels(piece, guitar.string_trust), through_pedals(audio, rng, corpus, amped)


def _bass(piece: Piece, corpus: Corpus, rng: Rng) -> Track:
    labels, audio = _rendered(piece, corpus, rng)
    if rng.random() < 0.4:
        audio = effects.darkened(audio, rng)
    return labels, effects.gain_control(audio, rng) if rng.random() < 0.3 else audio


def _not_fretted(piece: Piece, corpus: Corpus, rng: Rng, *, alone: bool) -> Track:
    """Keys, winds or strings. Their notes are never taught as silence, since a network that
    learns to be deaf to a piano grows deaf to unfamiliar guitars too.
    """
    kind, copies = pick(rng, (Kind.KEYS, Kind.KEYS, Kind.SUSTAINED)), alone and rng.random() < 0.7
    samples = corpus.group(kind, rng)
    write = accompaniment.on_keyboard if copies else accompaniment.keyboard_chords
    notes = write(piece, rng) if samples else []
    played = replace(piece, notes=notes, instrument="other")
    labels = Labels(played, onsets=alone and kind is Kind.KEYS, chords=copies and kind is Kind.KEYS)
    return labels, accompaniment.played_on(samples, notes, CLIP_SAMPLES, rng)


def _band(piece: Piece, corpus: Corpus, rng: Rng) -> tuple[list[Labels], np.ndarray]:
    """Some of drums, bass, keys and a singer, at unit level."""
    line = doubling if piece.chords and piece.notes and rng.random() < 0.25 else bass_line
    tracks = [_bass(line(piece, rng), corpus, rng)] if rng.random() < 0.9 else []
    if rng.random() < 0.35:
        tracks.append(_not_fretted(piece, corpus, rng, alone=False))
    sounds = [sound for _, sound in tracks]
    if rng.random() < 0.9:
        sounds.append(_drums(piece, corpus, rng))
    if rng.random() < 0.6:
        sounds.append(_singer(piece, corpus, rng))
    mix = np.zeros(CLIP_SAMPLES, np.float32)
    for sound in sounds:
        mix = _joined(mix, sound, rng, -5, 5)
    return [labels for labels, _ in tracks], effects.at_unit_level(mix)


def _drums(piece: Piece, corpus: Corpus, rng: Rng) -> np.ndarray:
    """Fills, crashes and ringing heads teach that a hit is not another strum."""
    sheet = lead_sheet_of(piece)
    if sheet is None or Kind.DRUMS not in corpus.groups or rng.random() < 0.25:
        return accompaniment.drums(piece, CLIP_SAMPLES, rng, corpus)
    sound = Band(Orchestra(corpus, {}), sheet, CLIP_SAMPLES, 0, rng).drums().samples
    return equalised(sound, rng, any_room(corpus, rng) if rng.random() < 0.5 else None)


def _singer(piece: Piece, corpus: Corpus, rng: Rng) -> np.ndarray:
    sing = voice.singing if rng.random() < 0.15 else voice.real_singing
    sound = sing(piece, CLIP_SAMPLES, rng, corpus)
    if rng.random() < 0.15:
        sound = effects.amplifier(sound, rng, rng.uniform(0.5, 3))
    return effects.gain_control(sound, rng) if rng.random() < 0.6 else sound


def _joined(audio: np.ndarray, sound: np.ndarray, rng: Rng, low: int, high: int) -> np.ndarray:
    """Adds a sound at between `low` and `high` dB against unit level."""
    return audio + effects.at_unit_level(sound) * np.float32(gain_of(rng.uniform(low, high)))


def _recorded(take: Sound, corpus: Corpus, rng: Rng) -> Track:
    shift = pick_weighted(rng, _TAKE_SHIFTS)
    down = round(200 * 2 ** ((shift + rng.normal(0, _DETUNE_CENTS) / 100) / 12))
    length = CLIP_SAMPLES * down // 200 + 8
    start = rng.uniform(-2, max(0, (len(take.samples) - length) / SAMPLE_RATE + 2))
    crop = np.zeros(length, np.float32)
    mix_in(crop, take.samples, -start)
    entry = take.entry
    piece = corpus.pieces[entry.group].cropped(start, SECONDS, 200 / down)
    piece.transpose(shift)
    # Resampling keeps a string's stiffness, which a real change of fret would not.
    strings = 0.6 ** abs(shift) * entry.string_trust
    labels = Labels(piece, strings, entry.gestures, chords=entry.harmony, beats=entry.harmony)
    return labels, resample_poly(crop, 200, down)[:CLIP_SAMPLES].astype(np.float32)


def _overdubbed(audio: np.ndarray, piece: Piece, corpus: Corpus, rng: Rng) -> np.ndarray:
    """Adds a real solo to the audio and the piece, since the few real takes are soon memorised."""
    takes = (group[0] for group in corpus.groups.get(Kind.TAKE, []) if group[0].entry.harmony)
    solos = [take for take in takes if not corpus.pieces[take.entry.group].chords]
    if not solos:
        return audio
    solo, sound = _recorded(pick(rng, solos), corpus, rng)
    piece.notes = sorted(piece.notes + solo.piece.notes, key=lambda note: note.onset)
    return _joined(effects.at_unit_level(audio), sound, rng, -8, 0)


def _cut(audio: np.ndarray, pieces: list[Piece], rng: Rng) -> np.ndarray:
    """Files start and stop anywhere, and serving pads them with silence. Trims the pieces too."""
    piece = pieces[0]
    start = rng.uniform(0.1, 4) if rng.random() < 0.15 else -SECONDS
    end = rng.uniform(max(start, 0) + 1, SECONDS) if rng.random() < 0.15 else 2 * SECONDS
    if 0 < len(piece.notes) <= STRINGS and rng.random() < 0.6:  # one strum, trimmed tight
        start = piece.notes[0].onset + rng.uniform(-0.06, 0.02)
        end = max(start + 0.7, piece.notes[-1].offset + rng.uniform(-1, 0.3))
    elif start > 0 and piece.notes and rng.random() < 0.5:  # trimmed right up to a note
        start = min(max(pick(rng, piece.notes).onset - rng.uniform(0, 0.02), 0.05), end - 1)
    audio[: max(0, round(start * SAMPLE_RATE))] = 0
    audio[round(end * SAMPLE_RATE) :] = 0
    for piece in pieces:
        piece.notes = [
            replace(note, onset=max(note.onset, start), offset=min(note.offset, end))
            for note in piece.notes
            if note.onset < end - 0.03
            and (note.onset > start - 0.04 or (note.offset > start + 0.15 and not note.bend))
        ]
        piece.chords = [
            replace(span, start=max(span.start, start), end=min(span.end, end))
            for span in piece.chords
        ]
    return audio
