"""Compares a GPU with one core on a recording: times, notes and memory.

python -m benchmarks.gpu FILE
"""

import subprocess
import sys
import time
import timeit
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from tabbot.inference.audio.decoding import decode
from tabbot.inference.hearing.heads import OUTPUTS
from tabbot.inference.hearing.model import Model, load_model
from tabbot.inference.hearing.runtime import CPU
from tabbot.inference.hearing.windows import activate
from tabbot.inference.pipeline import transcribe


def gpu_megabytes() -> int:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query))


def time_and_hear(model: Model, file: Path) -> list[tuple[float, float, int, int | None]]:
    samples = decode(file).samples
    network = partial(activate, lambda audio: model.session.run(OUTPUTS, {"audio": audio}), samples)
    job = partial(transcribe, file, model=model)
    for name, call in (("CQT and network", network), ("whole job", job)):
        seconds = median(timeit.repeat(call, number=1, repeat=9))
        print(f"{model.provider}, {name}: {seconds * 1000:.0f} ms")
    return [(note.onset, note.offset, note.midi, note.string) for note in job().notes]


def main(file: Path) -> None:
    began = time.perf_counter()
    gpu = load_model()
    if gpu.provider == CPU:
        sys.exit("CUDA does not load here.")
    gpu.warm()
    print(f"Loading and warming: {time.perf_counter() - began:.1f} s")
    on_gpu = time_and_hear(gpu, file)
    print(f"In use on the card: {gpu_megabytes()} MB")
    print(f"This process's RAM: {psutil.Process().memory_info().rss >> 20} MB")
    print(f"The same notes on the CPU: {on_gpu == time_and_hear(load_model(device='cpu'), file)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
