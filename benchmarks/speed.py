"""Times tabbot beside Basic Pitch 0.4 on one core, and prints Markdown tables. Linux only.

    python -m benchmarks.speed [stages] [exports] [call] [command]

Times are medians of CPU time, which on an idle core is also the time on the clock. Real takes come
from TABBOT_DATA. Basic Pitch needs `ffmpeg` on the PATH to read the video.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from threadpoolctl import threadpool_limits

import tabbot
from benchmarks.clips import DENSE, LONG, MEDIUM, TYPICAL, make_clips
from benchmarks.environments import ROOT, Cost, install_peer, install_tabbot, process_cost
from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.rhythm import find_rhythm
from tabbot.inference.audio.decoding import decode
from tabbot.inference.formats import PHONE_WIDTH
from tabbot.inference.formats.engraving.fretboard import fretboard_png
from tabbot.inference.formats.text import tab_systems

Clips = dict[str, Path]


def time_commands(clips: Clips, work: Path) -> None:
    peer, command = install_peer(work / "basic-pitch"), install_tabbot(work / "tabbot")

    def ours(label: str) -> Cost:
        return process_cost(command, "transcribe", clips[label], "--format", "json")

    def theirs(label: str) -> Cost:
        with tempfile.TemporaryDirectory() as output:
            return process_cost(*peer, "command", output, clips[label])

    def middle(measure: Callable[[str], Cost], label: str) -> Cost:
        return sorted(measure(label) for _ in range(_repeats(label)))[_repeats(label) // 2]

    first = ours(TYPICAL)
    theirs(TYPICAL)  # its first run compiles, and only its later runs count
    costs = {label: (middle(ours, label), middle(theirs, label)) for label in clips}
    costs[f"{TYPICAL}, first run after installing"] = first, costs[TYPICAL][1]
    _print_table(
        ("Whole process", "tabbot", "Basic Pitch", "Speed-up", "Peak memory", "Basic Pitch's"),
        (
            (label, *_compared(a.seconds, b.seconds), *(f"{c.megabytes:.0f} MB" for c in (a, b)))
            for label, (a, b) in costs.items()
        ),
    )


def time_calls(clips: Clips, work: Path) -> None:
    peer = install_peer(work / "basic-pitch")
    rows, seconds = [], {}
    for label, path in clips.items():
        seconds[label] = _warm_seconds(partial(tabbot.transcribe, path))
        arguments = [*peer, "call", path, str(_repeats(label) + 1)]
        printed = subprocess.run(arguments, capture_output=True, check=True).stdout
        rows.append((label, *_compared(seconds[label], median(json.loads(printed)[1:]))))
    _print_table(("Python call, warm", "tabbot", "Basic Pitch", "Speed-up"), rows)
    print(f"15 minutes take {seconds[LONG] / seconds[MEDIUM]:.1f} times as long as 90 s.\n")


def time_stages(clips: Clips, _: Path) -> None:
    model = tabbot.load_model(device="cpu")

    def stages(path: Path) -> dict[str, Callable[[], object]]:
        audio = decode(path)
        performance = model.hear(audio)
        return {
            "decode": partial(decode, path),
            "network and notes": partial(model.hear, audio),
            "arrange": partial(arrange, performance),
            "of which rhythm": partial(find_rhythm, performance),
        }

    _print_timings("Stage", stages, clips)


def time_exports(clips: Clips, _: Path) -> None:
    def jobs(path: Path) -> dict[str, Callable[[], object]]:
        take = tabbot.transcribe(path)
        saved = tabbot.dumps(take)

        def stored(job: Callable[[tabbot.Transcription], object]) -> Callable[[], object]:
            return lambda: job(tabbot.loads(saved))

        return {
            "the transcription itself": partial(tabbot.transcribe, path),
            **{format: stored(partial(tabbot.export, format=format)) for format in tabbot.Format},
            "fretboard picture": stored(lambda take: fretboard_png(tabbot.build_score(take))),
            "page turn": stored(lambda take: tab_systems(tabbot.build_score(take), PHONE_WIDTH)),
            "change of tuning": stored(partial(tabbot.retune, tuning="drop D")),
        }

    _print_timings("From the saved transcription", jobs, clips)


def _print_timings(
    title: str, jobs_for: Callable[[Path], dict[str, Callable[[], object]]], clips: Clips
) -> None:
    labels = (TYPICAL, DENSE, LONG)
    rows: dict[str, list[str]] = {}
    for label in labels:
        for name, job in jobs_for(clips[label]).items():
            rows.setdefault(name, [name]).append(_ms(_warm_seconds(job)))
    _print_table((title, *labels), rows.values())


def _repeats(label: str) -> int:
    return 1 if label == LONG else 5  # Basic Pitch takes half a minute over the long one


def _warm_seconds(job: Callable[[], object]) -> float:
    """The median of three to nine runs, as many as fit in a second or so, after one to warm up."""
    job()
    seconds: list[float] = []
    while len(seconds) < 3 or (len(seconds) < 9 and sum(seconds) < 1):
        began = time.process_time()
        job()
        seconds.append(time.process_time() - began)
    return median(seconds)


def _compared(ours: float, theirs: float) -> tuple[str, str, str]:
    return _ms(ours), _ms(theirs), f"{theirs / ours:.1f}x"


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def _print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (heads, ["---"] * len(heads), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


# Processes come first, since Linux counts the parent's peak memory into a child's.
SECTIONS = {
    "command": time_commands,
    "call": time_calls,
    "stages": time_stages,
    "exports": time_exports,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=", ".join(SECTIONS))
    parser.add_argument("--work", type=Path, default=ROOT / "build/benchmarks", help="scratch")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        sys.exit(f"There is no section called {unknown.pop()}.")
    data = os.environ.get("TABBOT_DATA")
    with ProcessPoolExecutor(1) as pool:
        clips = pool.submit(make_clips, arguments.work, Path(data) if data else None).result()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
    for name, section in SECTIONS.items():
        if name in arguments.sections:
            section(clips, arguments.work)


if __name__ == "__main__":
    main()
