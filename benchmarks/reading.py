"""CPU time to read a 200-bar tab in each format, beside transcribing 30 s of sound.

python -m benchmarks.reading
"""

import io
import time
import wave
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

import tabbot
from tabbot.inference.audio.decoding import decode
from tabbot.inference.formats import export_score
from tabbot.inference.music.constants import SAMPLE_RATE

BARS = 200
ROUNDS = 7
FORMATS = ("gp5", "musicxml", "midi", "text")
LICK = "-5-8-5-7-5-7-8-7-|"


def best_milliseconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def thirty_seconds() -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        samples = np.resize(decode(tabbot.EXAMPLE).samples, 30 * SAMPLE_RATE)
        sound.writeframes((samples * 30_000).astype("<i2").tobytes())
    return file.getvalue()


def lengthened(score: tabbot.Score) -> tabbot.Score:
    bars = (replace(score.bars[n % len(score.bars)], number=n + 1) for n in range(BARS))
    return replace(score, bars=tuple(bars))


def main() -> None:
    print(
        f"30 s of sound: {best_milliseconds(partial(tabbot.transcribe, thirty_seconds())):.0f} ms"
    )
    solo = "".join(f"{n}|{LICK if n == 'G' else '-' * 17 + '|'}\n" for n in "eBGDAE").encode()
    for name, source in (("solo", solo), ("strummed", tabbot.EXAMPLE)):
        score = lengthened(tabbot.build_score(tabbot.transcribe(source)))
        for format in FORMATS:
            read = partial(tabbot.transcribe, export_score(score, tabbot.Format(format)))
            notes = len(read().notes)
            print(f"{name}, {notes} notes, {format}: {best_milliseconds(read):.0f} ms")


if __name__ == "__main__":
    main()
