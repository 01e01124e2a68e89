"""The sound track of an untrusted audio or video file, read with PyAV."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any, BinaryIO, NamedTuple, Self

import av
import numpy as np

from tabbot.inference.audio.ogg_chain import links
from tabbot.inference.errors import AudioError

UNREADABLE = "That file is damaged, or is not an audio or video file, nor a tab that I can read."

_FORMATS = "aac,ac3,aiff,amr,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv"
_CODECS = re.compile("aac|e?ac3|(ad)?pcm_|alac|amr|flac|gsm|mp[23]|opus|vorbis|wavpack|wma")
_OPTIONS = {
    # Playlist formats name other files and addresses; with no protocol, none could be opened.
    "format_whitelist": _FORMATS,
    "protocol_whitelist": "none",
    # Otherwise FFmpeg decodes some of the video while it probes the file.
    "codec_whitelist": ",".join(filter(_CODECS.match, av.codecs_available)),
    "max_probe_packets": "1",  # by default a WAV is searched at length for hidden DTS sound
}
# Tags are often not UTF-8. PyAV 19, which Python 3.11 cannot have, needs no telling.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__[:3] == "18." else {}
_RATES = range(1_000, 1_000_000)
_BLOCK_SAMPLES = 1 << 16
_WARM_UP_SECONDS = 1.0  # a lossy decoder needs the packets before the first one wanted
_DROPOUT_SECONDS = (0.1, 10.0)  # a shorter jump is timestamp jitter, a longer one a new clock


class Block(NamedTuple):
    time: float  # seconds in the file
    rate: int
    samples: np.ndarray  # (channels, samples) float32

    @property
    def end(self) -> float:
        return self.time + self.samples.shape[1] / self.rate


class SoundTrack:
    """One of a file's audio tracks, from the start of the file to its end.

    Args:
        rank: 0 is the track that a player would choose; the rest follow in the file's order.
    """

    def __init__(self, file: BinaryIO, rank: int = 0) -> None:
        self._links = links(file)
        self._rank = rank
        self._unread: _Stream | None = None  # opening takes as long as decoding a short clip
        self.count = 1  # of the file's tracks; known once this one has been read

    def outlasts(self, seconds: float) -> bool:
        """A header only raises suspicion. The packets confirm it, without being decoded."""
        if len(self._links) == 1:
            self._unread = _Stream(self._links[0], self._rank)
            if 0 < self._unread.claimed_seconds <= seconds:
                return False
        for stream in self._streams():
            if (seconds := seconds - stream.packet_seconds(most=seconds)) < 0:
                return True
        return False

    def blocks(self, start: float) -> Iterator[Block]:
        """The sound from a little before `start`. Blocks leave a gap where packets were lost."""
        offset = 0.0
        for stream in self._streams():
            length = None
            for block in stream.blocks(start - offset):
                length = block.end
                yield block._replace(time=offset + block.time)
            offset += stream.skipped_seconds if length is None else length

    def _streams(self) -> Iterator["_Stream"]:
        for link in self._links:
            try:
                stream, self._unread = self._unread or _Stream(link, self._rank), None
            except AudioError as error:
                if link is self._links[0] or str(error) != UNREADABLE:
                    raise
                continue  # cut off within its headers
            self.count = max(self.count, stream.count)
            with stream:
                yield stream


@contextmanager
def damage_reported() -> Iterator[None]:
    try:
        yield
    except MemoryError:  # FFmpeg's is also an FFmpegError, yet no fault of the file
        raise
    except (av.FFmpegError, OSError, ValueError) as error:
        raise AudioError(UNREADABLE) from error


@contextmanager
def _false_sizes_reported() -> Iterator[None]:
    """True headers and packets are small, so one that FFmpeg has no room for is damaged."""
    try:
        yield
    except av.error.MemoryError as error:
        raise AudioError(UNREADABLE) from error


class _Stream:
    """One pass over an audio stream of an unchained file."""

    def __init__(self, file: BinaryIO, rank: int) -> None:
        file.seek(0)
        with damage_reported(), _false_sizes_reported():
            self._container = av.open(file, "r", container_options=_OPTIONS, **_ANY_TAGS)
        streams = self._container.streams
        if not streams.audio:
            raise AudioError("That video has no sound." if streams.video else UNREADABLE)
        # Phones add a spatial track that FFmpeg cannot decode beside the ordinary one.
        decodable = [stream for stream in streams.audio if stream.codec_context]
        if not decodable:
            raise AudioError("That file's sound is in a format I can't decode.")
        decodable.sort(key=lambda stream: av.stream.Disposition.default not in stream.disposition)
        self.count = len(decodable)
        self.skipped_seconds = 0.0
        self._stream = decodable[min(rank, self.count - 1)]
        self._tick = float(self._stream.time_base or 1)
        for stream in streams:
            if stream is not self._stream:
                stream.discard = av.stream.Discard.all
        # Encoder delay gives the first kept sample a timestamp other than zero.
        self._origin = (self._container.start_time or 0) / av.time_base

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    @property
    def claimed_seconds(self) -> float:
        """The length in the header, which may be false, or 0 if it is missing."""
        return (self._container.duration or 0) / av.time_base

    def packet_seconds(self, most: float) -> float:
        """What the packets add up to. Counting stops once that is over `most`."""
        seconds = 0.0
        for packet in self._packets():
            if (seconds := seconds + (packet.duration or 0) * self._tick) > most:
                break
        return seconds

    def blocks(self, start: float) -> Iterator[Block]:
        for (origin, rate, *_), frames in groupby(self._frames(start), key=lambda pair: pair[0]):
            to_float = av.AudioResampler("fltp", threads=1)
            time = origin
            for joined in _joined(frame for _, frame in frames):
                (converted,) = to_float.resample(joined)
                block = Block(time, rate, converted.to_ndarray())
                time = block.end
                yield block

    def _frames(self, start: float) -> Iterator[tuple[tuple[float, int, str, str], av.AudioFrame]]:
        """Each frame, with the start and the form of the unbroken stretch that it belongs to."""
        stretch = None
        time = 0.0
        origin = self._origin
        for frame in self._decoded(start):
            stamp = time if frame.time is None else frame.time - origin
            form = (frame.sample_rate, frame.format.name, frame.layout.name)
            if stretch is None or _DROPOUT_SECONDS[0] < stamp - time < _DROPOUT_SECONDS[1]:
                time = max(stamp, 0.0)
                stretch = (time, *form)
            elif form != stretch[1:]:
                stretch = (time, *form)
            time += frame.samples / frame.sample_rate
            yield stretch, frame

    def _decoded(self, start: float) -> Iterator[av.AudioFrame]:
        skipping = start > _WARM_UP_SECONDS
        for packet in self._packets():
            if skipping and packet.pts is not None:
                end = (packet.pts + (packet.duration or 0)) * self._tick - self._origin
                if end < start - _WARM_UP_SECONDS:
                    self.skipped_seconds = end
                    continue
            skipping = False
            try:
                frames = self._stream.decode(packet)
            except MemoryError:
                raise
            except av.FFmpegError:
                continue  # a damaged packet costs only its own few milliseconds
            yield from (frame for frame in frames if frame.samples and frame.sample_rate in _RATES)

    def _packets(self) -> Iterator[av.Packet]:
        try:
            with _false_sizes_reported():
                yield from self._container.demux(self._stream)
        except (av.FFmpegError, OSError, ValueError, IndexError):
            # A cut-off file keeps what it has. PyAV raises IndexError if damage invents a stream.
            return


def _joined(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Frames of a few milliseconds joined into long ones, which NumPy handles far faster."""
    fifo = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        fifo.write(frame)
        if fifo.samples >= _BLOCK_SAMPLES:
            yield from fifo.read_many(_BLOCK_SAMPLES)
    if rest := fifo.read():
        yield rest
