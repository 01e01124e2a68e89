"""Talking and singing, made from the corpus's speech."""

import numpy as np
from scipy import fft

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.measures import hertz_of
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering.sampled import excerpt

_FRAME = 512
_ENVELOPE_DETAIL = 28  # cepstral coefficients: enough for formants, too few for pitch


def talking(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    return excerpt(corpus.sound(Kind.SPEECH, rng), length, rng)


def real_singing(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    """A recorded singer, in no particular key."""
    if singer := corpus.sound(Kind.SINGING, rng):
        return excerpt(singer, length, rng)
    return singing(piece, length, rng, corpus)


def singing(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    """Slowed speech lends its vowels to a tune that follows the piece's harmony."""
    hop, window = _FRAME // 2, np.hanning(_FRAME).astype(np.float32)
    count = length // hop + 2
    words = talking(piece, length, rng, corpus)
    starts = (np.arange(count) * hop / rng.uniform(1.5, 4)).astype(int)
    spoken = fft.rfft(words.take(starts[:, None] + np.arange(_FRAME), mode="clip") * window)
    cepstrum = fft.irfft(np.log(np.abs(spoken) + 1e-5))
    cepstrum[:, _ENVELOPE_DETAIL : 1 - _ENVELOPE_DETAIL] = 0
    formants = np.exp(fft.rfft(cepstrum).real)

    hertz = np.repeat(hertz_of(_tune(piece, (count + 1) * 8, hop // 8, rng)), hop // 8)
    phase = (np.cumsum(hertz / SAMPLE_RATE) % 1 * np.pi + 1e-4).astype(np.float32)
    harmonics = (2 * (SAMPLE_RATE / 2.2 // hertz) + 1).astype(np.float32)
    buzz = np.sin(harmonics * phase) / np.sin(phase) - 1
    buzz += rng.standard_normal(len(buzz), np.float32) * np.float32(log_uniform(rng, 0.1, 1.5))
    frames = np.lib.stride_tricks.sliding_window_view(buzz, _FRAME)[::hop][:count]
    sung = fft.irfft(fft.rfft(frames * window) * formants) * np.sqrt(window)
    return (sung[1:, :hop] + sung[:-1, hop:]).ravel()[:length]


def _tune(piece: Piece, points: int, step: int, rng: Rng) -> np.ndarray:
    """MIDI pitch every `step` samples, with a singer's glides, drift and vibrato."""
    times = np.arange(points) * step / SAMPLE_RATE
    pitch, centre, time = np.zeros(points), between(rng, 48, 72), 0.0
    while time <= times[-1]:
        chords = [span.chord for span in piece.harmony if span.start <= time < span.end]
        tones = chords[0].pitch_classes if chords and chords[0] else range(12)
        near = [midi for midi in range(centre - 5, centre + 7) if midi % 12 in tones]
        pitch[times >= time] = pick(rng, near) + rng.normal(0, 0.15)
        time += log_uniform(rng, 0.2, 1.5)
    glide = np.hanning(between(rng, 30, 120))
    pitch = np.convolve(np.pad(pitch, len(glide), "edge"), glide / glide.sum(), "same")
    drift = np.interp(
        times, np.arange(0, time, 0.08), rng.normal(0, 0.07, len(np.arange(0, time, 0.08)))
    )
    vibrato = rng.uniform(0, 0.5) * np.sin(2 * np.pi * rng.uniform(4.5, 6.5) * times)
    return pitch[len(glide) : -len(glide)] + drift + vibrato
