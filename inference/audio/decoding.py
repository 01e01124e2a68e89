"""Any common audio or video file as the mono samples that the models hear."""

import io
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soxr

from tabbot.inference.audio.container import Block, SoundTrack, damage_reported
from tabbot.inference.errors import AudioError, TooLongError
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.times import check_span, format_time

MAX_SECONDS = 900.0
_MIN_SECONDS = 0.2
_MOST_TRACKS = 6  # as many as a screen recorder writes
_PADDING_SECONDS = 0.2  # lossy encoders lengthen a file, which must not push it over the limit
_SILENT_RMS = 1e-7  # -140 dBFS: below the last bit of a 24-bit file
_LARGEST_SAMPLE = 1e5  # some editors write floats on the 16-bit scale; beyond that is damage
_OPPOSED = -0.5  # the correlation under which a channel counts as wired backwards
_NARROW = 0.8  # and over which the sides are 10 dB under the middle


@dataclass(frozen=True, slots=True)
class Audio:
    samples: np.ndarray  # float32, mono, at SAMPLE_RATE
    start: float = 0.0  # seconds in the file
    track: int = 0  # its rank among the file's audio tracks
    # If much of the sound is at the sides: reads half of left less right, which only a band needs.
    side: Callable[[], np.ndarray] | None = None

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / SAMPLE_RATE


def decode(
    source: bytes | Path,
    *,
    start: float = 0,
    end: float | None = None,
    max_seconds: float = MAX_SECONDS,
    track: int = 0,
) -> Audio:
    """The sound between `start` and `end`. The format is judged by content, never by name."""
    return next(decode_tracks(source, start=start, end=end, max_seconds=max_seconds, first=track))


def decode_tracks(
    source: bytes | Path,
    *,
    start: float = 0,
    end: float | None = None,
    max_seconds: float = MAX_SECONDS,
    first: int = 0,
) -> Iterator[Audio]:
    """Each audio track that has sound, the main one first. If none has, raises that one's fault."""
    check_span(start, end)
    span = _Span(start, math.inf if end is None else end, max_seconds)
    faults = []
    with _open(source) as file:
        for rank in range(first, _MOST_TRACKS):
            track = SoundTrack(file, rank)
            try:
                audio, wide = _audio(track, span)
                audio = replace(audio, track=rank)
                wide &= isinstance(source, bytes) or source.is_file()  # a pipe is read only once
                yield replace(audio, side=partial(_side, source, start, audio)) if wide else audio
            except TooLongError:
                raise
            except AudioError as error:
                faults.append(error)
            if rank + 1 >= track.count:
                break
    if len(faults) > rank - first:
        raise faults[0]


def channel_blocks(
    source: bytes | Path, rate: int, *, start: float, end: float, track: int = 0
) -> Iterator[np.ndarray]:
    """A track as blocks of (channels, samples): mono if it starts so, or else stereo."""
    with _open(source) as file:
        blocks = _within(_Span(start, end, end), SoundTrack(file, track))
        channels = 0

        def mix(block: Block) -> np.ndarray:
            nonlocal channels
            samples = _repaired(block.samples)
            channels = channels or min(len(samples), 2)
            if len(samples) > 2:  # front left and right come first
                samples = (samples[:2] + samples[2:].mean(axis=0)) / 2
            elif len(samples) != channels:
                samples = np.tile(samples.mean(axis=0), (channels, 1))
            return samples.T

        yield from (chunk.T for chunk in _resampled(blocks, mix, rate) if len(chunk))
    if not channels:
        raise _no_sound(start)


def _side(source: bytes | Path, start: float, audio: Audio) -> np.ndarray:
    side, done = np.zeros_like(audio.samples), 0
    for block in channel_blocks(source, SAMPLE_RATE, start=start, end=audio.end, track=audio.track):
        kept = block[:, : len(side) - done]
        side[done : done + kept.shape[1]] = (kept[0] - kept[-1]) / 2
        done += kept.shape[1]
    return side


def _audio(track: SoundTrack, span: "_Span") -> tuple[Audio, bool]:
    """The sound, and whether it is spread between its channels."""
    if span.stop > span.limit and track.outlasts(span.limit):
        raise span.too_long()
    mixer = _Mixer()
    audio = _read(track, span, mixer)
    if mixer.opposed_channels():  # rare, and a second pass is leaner than keeping each channel
        del audio
        audio = _read(track, span, _Mixer(invert=mixer.opposed_channels()))
    if (seconds := audio.end - audio.start) < _MIN_SECONDS:
        raise AudioError(f"That recording is too short to transcribe: only {seconds:.2f} seconds.")
    if mixer.loudest_rms() < _SILENT_RMS:
        raise AudioError("That recording is silent.")
    np.subtract(audio.samples, audio.samples.mean(), out=audio.samples)  # DC would pass for level
    return audio, mixer.is_wide()


@dataclass(frozen=True, slots=True)
class _Span:
    start: float
    stop: float
    max_seconds: float

    @property
    def limit(self) -> float:
        return self.start + self.max_seconds + _PADDING_SECONDS

    def too_long(self) -> TooLongError:
        return TooLongError(
            f"That recording is longer than {format_time(self.max_seconds)}, which is the limit: "
            "choose a part of it with a start and an end."
        )


class _Mixer:
    """Averages the channels, and learns on the way how loud they are and how they agree."""

    def __init__(self, invert: Iterable[int] = ()) -> None:
        self._invert = frozenset(invert)
        self._products: dict[int, np.ndarray] = {}  # by channel count, which can change mid-file
        self._length = 0

    def mix(self, samples: np.ndarray) -> np.ndarray:
        channels, length = samples.shape
        samples = _repaired(samples)
        centred = samples - samples[:, :1]  # exact for a constant, unlike subtracting the mean
        # For so few rows, `einsum`, `vecdot` and `dot` are several times as fast as `sum` and `@`.
        centred -= np.einsum("ij->i", centred)[:, None] / length
        products = np.vecdot(centred[:, None], centred)
        self._products[channels] = self._products.get(channels, 0) + products
        self._length += length
        if channels == 1 and not self._invert:
            return samples[0]
        signs = [-1 if channel in self._invert else 1 for channel in range(channels)]
        return np.dot(np.array(signs, np.float32) / channels, samples)

    def loudest_rms(self) -> float:
        return math.sqrt(self._main_products().max() / self._length)

    def opposed_channels(self) -> list[int]:
        """Those that would cancel the loudest one."""
        products = self._main_products()
        levels = np.sqrt(products.diagonal())
        loudest = levels.argmax()
        return np.flatnonzero(products[loudest] < _OPPOSED * levels[loudest] * levels).tolist()

    def is_wide(self) -> bool:
        front = self._main_products()[:2, :2]
        return len(front) == 2 and bool(
            _OPPOSED < 2 * front[0, 1] / (front.trace() + 1e-20) < _NARROW
        )

    def _main_products(self) -> np.ndarray:
        return max(self._products.values(), key=np.max)


def _open(source: bytes | Path) -> BinaryIO:
    file: BinaryIO
    if isinstance(source, Path):
        try:
            file = io.FileIO(source)
        except OSError as error:
            raise AudioError(f"I can't open that file: {str(error.strerror).lower()}.") from error
        file.name = ""  # FFmpeg would take a hint from a wrong extension
        if not file.seekable():
            with file:
                return _open(file.read())
    else:
        file = io.BytesIO(source)
    if not file.read(1):
        file.close()
        raise AudioError("That file is empty.")
    return file


def _read(track: SoundTrack, span: _Span, mixer: _Mixer) -> Audio:
    pcm = bytearray()  # grows in place, where joining arrays would need the memory twice
    times = []

    def mix(block: Block) -> np.ndarray:
        times.append(block.time)
        return mixer.mix(block.samples)[:, None]

    for chunk in _resampled(_within(span, track), mix, SAMPLE_RATE):
        pcm += chunk.data
    if not times:
        raise _no_sound(span.start)
    return Audio(np.frombuffer(pcm, np.float32), times[0])


def _resampled(
    blocks: Iterator[Block], mix: Callable[[Block], np.ndarray], new_rate: int
) -> Iterator[np.ndarray]:
    """Chunks of (samples, channels), as `mix` gives them, with silence where packets were lost."""
    time = None
    with damage_reported():
        for rate, stretch in groupby(blocks, key=lambda block: block.rate):
            resampler = None
            for block in stretch:
                mixed = np.ascontiguousarray(mix(block))
                resampler = resampler or soxr.ResampleStream(rate, new_rate, mixed.shape[1])
                if time is not None and (lost := round((block.time - time) * rate)):
                    yield resampler.resample_chunk(np.zeros((lost, mixed.shape[1]), np.float32))
                yield resampler.resample_chunk(mixed)
                time = block.end
            assert resampler
            yield resampler.resample_chunk(mixed[:0], last=True)


def _repaired(samples: np.ndarray) -> np.ndarray:
    if not -_LARGEST_SAMPLE < samples.min() <= samples.max() < _LARGEST_SAMPLE:
        samples[~(np.abs(samples) < _LARGEST_SAMPLE)] = 0  # NaN and infinity too
    return samples


def _no_sound(start: float) -> AudioError:
    return AudioError(
        f"That recording has no sound after {format_time(start)}."
        if start
        else "That file holds no sound: it is damaged or was cut off."
    )


def _within(span: _Span, track: SoundTrack) -> Iterator[Block]:
    for block in track.blocks(span.start):
        if block.time >= span.stop:
            return
        end = min(block.end, span.stop)
        if end > span.limit:
            raise span.too_long()
        first = max(round((span.start - block.time) * block.rate), 0)
        last = round((end - block.time) * block.rate)
        if first < last:
            yield Block(block.time + first / block.rate, block.rate, block.samples[:, first:last])
