"""How like itself a take is some notes or beats later, which tells threes from twos and fours."""

import numpy as np

NOTE_LAGS = (2, 3, 4, 6, 8)  # in the take's usual gap between strokes
BEAT_LAGS = (2, 3, 4, 5, 6, 7, 8)
SIGNALS = 3
FEATURES = 1 + SIGNALS * (len(NOTE_LAGS) + len(BEAT_LAGS))

_RATE = 50
_ONE_STROKE = 0.07  # seconds
_LONGEST_GAP = 1.5
_SLACK, _DRIFT = 0.04, 0.02  # seconds, and a share of the lag


def periodicity(onsets: np.ndarray, pitches: np.ndarray, beat: float | None) -> np.ndarray:
    """(FEATURES,) for notes in order of onset. `beat` is its length in seconds, if known."""
    firsts = np.flatnonzero(np.diff(onsets, prepend=-np.inf) > _ONE_STROKE)
    if len(firsts) < 4:
        return np.zeros(FEATURES)
    times, lowest = onsets[firsts], np.minimum.reduceat(pitches, firsts)
    gaps = np.minimum(np.diff(times, append=np.inf), _LONGEST_GAP)
    steps = np.clip(np.diff(lowest, prepend=lowest[0]) / 3, -1, 1)
    places = np.rint((times - times[0]) * _RATE).astype(int)
    # Rows: the stress of long notes, the contour, and the twelve pitch classes.
    signals = np.zeros((14, places[-1] + 1), np.float32)
    signals[0, places], signals[1, places] = gaps, steps - steps.mean()
    signals[2 + lowest.astype(int) % 12, places] = 1
    size = 1 << int(places[-1] + (max(NOTE_LAGS) + 1) * _LONGEST_GAP * _RATE).bit_length()
    spectra = np.fft.rfft(signals, size)
    powers = np.add.reduceat(spectra.real**2 + spectra.imag**2, np.arange(SIGNALS))
    correlations = np.fft.irfft(powers)
    totals = (correlations / (correlations[:, :1] + 1e-3)).cumsum(axis=1)

    def contrast(unit: float, multiples: tuple[int, ...]) -> np.ndarray:
        lags = unit * np.array(multiples)
        slack = np.minimum(_SLACK + _DRIFT * lags, 0.4 * unit)
        early, late = np.rint(np.array([lags - slack, lags + slack]) * _RATE).astype(int)
        alike = totals[:, late] - totals[:, early - 1]
        return 4 * (alike - alike.mean(axis=1, keepdims=True)).ravel()

    short = np.sort(gaps)[len(gaps) // 3]
    usual = float(gaps[np.abs(gaps / short - 1) < 0.25].mean())
    by_beat = contrast(beat, BEAT_LAGS) if beat else np.zeros(SIGNALS * len(BEAT_LAGS))
    return np.concatenate([[np.log(usual / 0.3)], contrast(usual, NOTE_LAGS), by_beat])
