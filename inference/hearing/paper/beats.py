"""Ellis's 2007 beat tracker, which the paper uses through `librosa.beat.beat_track`.

librosa compiles its version with numba on first use, which makes a user wait for seconds. This one
has the same settings, and a test holds it to the same beats.
"""

from collections.abc import Callable, Sequence

import numpy as np

from tabbot.inference.music.constants import FRAME_RATE, HOP, SAMPLE_RATE

_FFT = 2048
_RANGE_DB = 80
_TEMPO_WINDOW = int(8 * FRAME_RATE)
_USUAL_PERIOD = FRAME_RATE * 60 / 120
_SHORTEST_PERIOD = FRAME_RATE * 60 / 320
_TIGHTNESS = 100
_BATCH = 1024  # frames transformed at once, to bound memory


def track_beats(samples: np.ndarray, mel_edges: Sequence[float]) -> np.ndarray:
    """Sample positions of the beats. `mel_edges` are the corners of the mel bands, in hertz."""
    strength = _onset_strength(samples, mel_edges)
    if not strength.any():
        return np.zeros(0, int)
    period = _beat_period(strength)
    blur = np.exp(-0.5 * (np.arange(-period, period + 1) * 32 / period) ** 2)
    reward = np.convolve(strength / strength.std(ddof=1), blur)[period:-period]
    beats = _best_path(reward, period)
    # The path runs on through the silence at either end.
    typical = np.convolve(reward[beats], np.hanning(5))[2:]
    sounding = np.flatnonzero(reward > 0.5 * np.sqrt(np.mean(typical**2)))
    return (
        HOP
        * beats[(beats >= sounding.min(initial=len(reward))) & (beats <= sounding.max(initial=0))]
    )


def _onset_strength(samples: np.ndarray, mel_edges: Sequence[float]) -> np.ndarray:
    hertz = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
    corners = np.lib.stride_tricks.sliding_window_view(mel_edges, 3)
    bands = np.array([np.interp(hertz, c, (0, 2 / (c[2] - c[0]), 0)) for c in corners], np.float32)
    power = _over_windows(
        np.pad(samples, _FFT // 2), _FFT, HOP, lambda rows: np.abs(np.fft.rfft(rows)) ** 2 @ bands.T
    )
    decibels = 10 * np.log10(np.maximum(power, max(power.max() * 10 ** (-_RANGE_DB / 10), 1e-10)))
    rises = np.median(np.maximum(np.diff(decibels, axis=0), 0), axis=1)
    return np.pad(rises, (1 + _FFT // (2 * HOP), 0))[: len(power)]


def _beat_period(strength: np.ndarray) -> int:
    """In frames: the strongest lag of the local autocorrelations, leaning toward 120 a minute."""

    def autocorrelation(rows: np.ndarray) -> np.ndarray:
        lags = np.fft.irfft(np.abs(np.fft.rfft(rows, 1024)) ** 2)[:, :_TEMPO_WINDOW]
        return (lags / np.maximum(lags[:, :1], 1e-30)).sum(axis=0, keepdims=True)

    padded = np.pad(strength, (_TEMPO_WINDOW // 2, _TEMPO_WINDOW // 2), "linear_ramp")[:-1]
    salience = _over_windows(padded, _TEMPO_WINDOW, 1, autocorrelation).sum(axis=0) / len(strength)
    periods = np.arange(int(_SHORTEST_PERIOD) + 1, _TEMPO_WINDOW)
    prior = -0.5 * np.log2(periods / _USUAL_PERIOD) ** 2
    return int(periods[np.argmax(np.log1p(1e6 * salience[periods].clip(0)) + prior)])


def _best_path(reward: np.ndarray, period: int) -> np.ndarray:
    """The frames that gather the most reward while staying about a period apart."""
    steps = np.arange(round(period / 2), 2 * period + 1)
    penalty = _TIGHTNESS * np.log(steps / period) ** 2
    total = reward.copy()
    previous = np.full(len(reward), -1)
    for frame in range(steps[0], len(reward)):
        reachable = frame - steps[: frame - steps[0] + 1]
        scores = total[reachable] - penalty[: len(reachable)]
        total[frame] += scores.max()
        previous[frame] = reachable[scores.argmax()]
    previous[: np.argmax(reward >= 0.01 * reward.max())] = -1
    rising = np.diff(total, prepend=np.inf) > 0
    peaks = np.flatnonzero(rising & (np.diff(total, append=-np.inf) <= 0))
    strong = peaks[total[peaks] >= 0.5 * np.median(total[peaks])] if len(peaks) else peaks
    beats = [strong[-1] if len(strong) else total.argmax()]
    while previous[beats[-1]] >= 0:
        beats.append(previous[beats[-1]])
    return np.array(beats[::-1])


def _over_windows(
    signal: np.ndarray, length: int, hop: int, transform: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(signal, length)[::hop]
    hann = np.hanning(length + 1)[:-1].astype(np.float32)
    starts = range(0, len(windows), _BATCH)
    return np.concatenate([transform(windows[first : first + _BATCH] * hann) for first in starts])
