"""The validation takes as people would post them: other recorders, rooms, amps and company."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import av
import numpy as np
import soxr

from tabbot.inference.audio.decoding import decode
from tabbot.inference.hearing.model import Model
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.evaluation.metrics import NoteScores
from tabbot.training.evaluation.takes import fingered_notes, validation_takes
from tabbot.training.synthesis.chance import Rng
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.labelling import piece_from
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering import accompaniment, effects, voice
from tabbot.training.synthesis.rendering.filters import band, filtered, gain_of

_SMALL_ROOM_WORDS = ("bedroom", "living", "office", "bath")
_SILENCE_SECONDS = 20


@dataclass(frozen=True, slots=True)
class Take:
    samples: np.ndarray  # at unit RMS
    piece: Piece
    rng: Rng
    corpus: Corpus
    stretch: float = 1.0  # a note at time t is now at stretch * t + delay
    delay: float = 0.0

    def sounding(self, samples: np.ndarray) -> "Take":
        return replace(self, samples=samples)


def _voice_message(take: Take) -> Take:
    file = io.BytesIO()
    with av.open(file, "w", "ogg") as container:
        stream = container.add_stream("libopus", 48_000, layout="mono", bit_rate=32_000)
        samples = take.samples[None] * np.float32(0.7 / np.abs(take.samples).max())
        frame = av.AudioFrame.from_ndarray(samples, "flt", "mono")
        frame.sample_rate = SAMPLE_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return take.sounding(decode(file.getvalue()).samples)


def _detuned(cents: float) -> Callable[[Take], Take]:
    def detune(take: Take) -> Take:
        stretch = 2 ** (-cents * take.rng.choice((-1, 1)) / 1200)
        samples = soxr.resample(take.samples, SAMPLE_RATE, SAMPLE_RATE * stretch)
        return replace(take, samples=samples, stretch=stretch)

    return detune


def _quiet(take: Take) -> Take:
    """30 dB under a take that peaks at full scale, in 16 bits."""
    return take.sounding(np.round(take.samples / np.abs(take.samples).max() * gain_of(-30) * 2**15))


def _phone_in_room(take: Take) -> Take:
    rooms = [group[0] for group in take.corpus.groups[Kind.ROOM]]
    small = [room for room in rooms if any(word in room.entry.group for word in _SMALL_ROOM_WORDS)]
    speakers = [group[0] for group in take.corpus.groups[Kind.SPEAKER]]
    phone = max(speakers, key=lambda speaker: "phone" in speaker.entry.group)
    room = (small or rooms)[take.rng.integers(len(small or rooms))]
    impulses = effects.aligned(room.samples), effects.aligned(phone.samples)
    return take.sounding(filtered(take.samples, impulses=impulses))


def _laptop(take: Take) -> Take:
    thin = effects.gain_control(filtered(take.samples, band(250, 7000)), take.rng)
    return take.sounding(np.clip(effects.at_unit_level(thin), -1.5, 1.5))


def _among_talk_and_silence(take: Take) -> Take:
    length = _SILENCE_SECONDS * SAMPLE_RATE
    talk = voice.talking(take.piece, length // 2, take.rng, take.corpus)
    hiss = effects.hiss(take.rng, length // 2) * gain_of(-50)
    samples = np.concatenate([talk / talk.std(), hiss, take.samples, hiss])
    return replace(take, samples=samples, delay=_SILENCE_SECONDS)


def _joined_by(player: accompaniment.Player, decibels: float) -> Callable[[Take], Take]:
    def join(take: Take) -> Take:
        sound = player(take.piece, len(take.samples), take.rng, take.corpus)
        return take.sounding(take.samples + sound * np.float32(gain_of(decibels) / sound.std()))

    return join


CONDITIONS: dict[str, Callable[[Take], Take]] = {
    "clean": lambda take: take,
    "voice message": _voice_message,
    "35 cents off": _detuned(35),
    "30 dB quieter": _quiet,
    "high-gain amp": lambda take: take.sounding(effects.amplifier(take.samples, take.rng, 25)),
    "crunch": lambda take: take.sounding(effects.amplifier(take.samples, take.rng, 4)),
    "small room through a phone speaker": _phone_in_room,
    "laptop with gain control and clipping": _laptop,
    "delay": lambda take: take.sounding(effects.delay(take.samples, take.rng)),
    "chorus": lambda take: take.sounding(effects.chorus(take.samples, take.rng)),
    "hum 20 dB below": _joined_by(lambda _, length, rng, __: effects.hum(rng, length), -20),
    "one loud bang": _joined_by(lambda _, length, rng, __: effects.bang(rng, length), 6),
    "talk and long silences around it": _among_talk_and_silence,
    "metronome 6 dB below": _joined_by(accompaniment.metronome, -6),
    "talk 6 dB below": _joined_by(voice.talking, -6),
    "singer 6 dB below": _joined_by(voice.singing, -6),
    "backing track as loud": _joined_by(accompaniment.backing_track, 0),
}


def report(data: Path, model: Model, corpus: Corpus) -> dict[str, float]:
    scores = {name: NoteScores() for name in CONDITIONS}
    for number, (annotation, audio) in enumerate(validation_takes(data)):
        piece = piece_from(annotation)
        for name, condition in CONDITIONS.items():
            rng = np.random.default_rng(number)
            take = condition(Take(audio.samples / audio.samples.std(), piece, rng, corpus))
            truth = [
                replace(n, onset=n.onset * take.stretch + take.delay) for n in annotation.notes
            ]
            scores[name].add(truth, fingered_notes(model, take.samples))
    return {k: v for name, score in scores.items() for k, v in score.figures(f"{name}: ").items()}
