"""Compares a GPU with one core on a recording: times, notes and memory.

    python -m benchmarks.gpu FILE

The GPU runs the note network's float graph and the CPU its int8 one, so a few notes may differ.
"""

import subprocess
import sys
import time
import timeit
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from benchmarks.timing import ms
from tabbot.inference.audio.decoding import decode
from tabbot.inference.hearing.model import Model, load_model
from tabbot.inference.hearing.runtime import CPU
from tabbot.inference.hearing.windows import activate
from tabbot.inference.music.performance import Note
from tabbot.inference.pipeline import transcribe
from tabbot.training.evaluation.scoreboard.measures import f1


def gpu_megabytes() -> int:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query))


def time_and_hear(model: Model, file: Path) -> tuple[Note, ...]:
    def network(audio: object) -> list[object]:
        return model.session.run(model.classes.outputs, {"audio": audio})

    job = partial(transcribe, file, model=model)
    calls = {"note network": partial(activate, network, decode(file).samples), "whole job": job}
    for name, call in calls.items():
        print(f"{model.provider}, {name}: {ms(median(timeit.repeat(call, number=1, repeat=9)))}")
    return job().notes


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
    matched, total = f1(on_gpu, time_and_hear(load_model(device="cpu"), file))
    print(f"The CPU's notes against the GPU's, F1: {matched / total:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
