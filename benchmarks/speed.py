"""Times tabbot beside Basic Pitch 0.4 on one core, and prints the tables of docs/figures.md.

    python -m benchmarks.speed [SECTION...] [--skip-long]

Linux only. Times are medians of CPU time, which on an idle core is also the time on the clock.
Real takes come from TABBOT_DATA. Basic Pitch needs `ffmpeg` on the PATH to read the video.
"""

import argparse
import asyncio
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

from threadpoolctl import threadpool_limits

import tabbot
from benchmarks.clips import (
    BAND,
    BAND_LONG,
    BAND_MEDIUM,
    BAND_TYPICAL,
    DENSE,
    LONE,
    LONG,
    MEDIUM,
    SHORT,
    SHORT_BASS,
    SHORT_SOLO,
    SHORT_STRUMS,
    TYPICAL,
    VIDEO,
    Clips,
    make_clips,
)
from benchmarks.environments import (
    ROOT,
    Cost,
    install_peer,
    install_tabbot,
    peer_seconds,
    process_cost,
)
from benchmarks.timing import cpu_seconds, in_turns, ms, peak_megabytes, print_table, warm_seconds
from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.rhythm import find_rhythm
from tabbot.inference.audio.decoding import decode
from tabbot.inference.formats import export_score
from tabbot.inference.formats.engraving.fretboard import fretboard_png

Job = Callable[[], object]

BESIDE_THE_PEER = (SHORT, TYPICAL, DENSE, VIDEO, MEDIUM, BAND)
SHORTS = (SHORT, SHORT_SOLO, SHORT_STRUMS, SHORT_BASS)
FURTHER_CLIPS = dict.fromkeys(SHORTS, 100) | {TYPICAL: 15, DENSE: 15, VIDEO: 15, MEDIUM: 5, BAND: 2}
READ_BARS = 200
READ_FORMATS = ("gp5", "musicxml", "midi", "text")
LICK = "-5-8-5-7-5-7-8-7-|"
OVER_THE_RECORDING = {"play-along video": "mp4", "stem": "stem"}
ANY_SIZE = tabbot.RenderOptions(max_bytes=1 << 30)


def time_commands(clips: Clips, work: Path) -> None:
    peer, command = install_peer(work / "basic-pitch"), install_tabbot(work / "tabbot")

    def ours(label: str) -> Cost:
        return process_cost(command, "transcribe", clips[label], "--format", "json")

    def theirs(label: str) -> Cost:
        with tempfile.TemporaryDirectory() as output:
            return process_cost(*peer, "command", output, clips[label])

    theirs(TYPICAL)  # its first run compiles, and only its later runs count
    first = ours(TYPICAL), theirs(TYPICAL)
    costs = {name: in_turns(partial(ours, name), partial(theirs, name)) for name in BESIDE_THE_PEER}
    costs[f"{TYPICAL}, first run after installing"] = first
    print_table(
        ("Whole process", "tabbot", "Basic Pitch", "Speed-up", "Peak memory", "Basic Pitch's"),
        (
            (label, *_compared(a.seconds, b.seconds), *(f"{c.megabytes:.0f} MB" for c in (a, b)))
            for label, (a, b) in costs.items()
        ),
    )


def time_further_clips(clips: Clips, work: Path) -> None:
    """What one more file adds to a command, against a warm call of the peer."""

    def command(files: list[Path]) -> float:
        arguments = "transcribe", *files, "--format", "json"
        return process_cost(sys.executable, "-m", "tabbot.cli.main", *arguments).seconds

    def row(label: str) -> tuple[str, ...]:
        file, count = clips[label], FURTHER_CLIPS[label]

        def ours() -> float:
            return (command([file] * (1 + count)) - command([file])) / count

        theirs = partial(peer_seconds, work, file, max(count // 4, 1))
        return label, *_compared(*in_turns(ours, theirs))

    print_table(
        ("Each further clip, to JSON", "tabbot", "Basic Pitch", "Speed-up"),
        map(row, FURTHER_CLIPS),
    )


def time_features(clips: Clips, work: Path) -> None:
    file = clips[TYPICAL]
    ours = partial(warm_seconds, _transcribing(file))
    theirs = partial(peer_seconds, work, file, 2)
    jobs = {
        "comparing a take of 30 s": _comparing(file, clips[VIDEO]),
        **dict(_reading_long_tabs()),
    }
    exports = {f"{name} of 30 s": _exporting(f, file) for name, f in OVER_THE_RECORDING.items()}

    def row(name: str, job: Job, measure: Callable[[], float]) -> tuple[str, ...]:
        time, other = in_turns(partial(warm_seconds, job), measure)
        return name, ms(time), ms(other), f"{time / other:.2f}"

    for title, group, measure in (("Transcribing", jobs, ours), ("Basic Pitch", exports, theirs)):
        rows = (row(name, job, measure) for name, job in group.items())
        print_table(("Warm", "Time", f"{title}, 30 s", "Ratio"), rows)


def time_clicks(clips: Clips, _: Path) -> None:
    from benchmarks.bot_speed import click_seconds  # the bot must not weigh on the other rows

    labels = [label for label in (BAND_TYPICAL, BAND_LONG) if label in clips]
    files = (clips[label] for label in labels)
    seconds = [asyncio.run(click_seconds(file.name, file.read_bytes())) for file in files]

    def cell(clicks: list[float]) -> str:
        return f"{ms(median(clicks))}; the first {ms(clicks[0])}" if clicks else "not offered"

    print_table(
        ("In Discord, on the clock", *labels),
        ((name, *(cell(clicks[name]) for clicks in seconds)) for name in seconds[0]),
    )


def time_growth(clips: Clips, _: Path) -> None:
    if LONG not in clips:
        return
    lone, band = (clips[MEDIUM], clips[LONG]), (clips[BAND_MEDIUM], clips[BAND_LONG])
    jobs = {
        "transcribing a guitar": (_transcribing, lone),
        "transcribing a band": (_transcribing, band),
        "comparing a take": (_comparing, lone),
        "reading its tab, gp5": (_reading_its_tab, lone),
        "play-along video": (partial(_exporting, "mp4"), lone),
        "stem": (partial(_exporting, "stem"), band),
    }
    costs = ((name, *_apart(_growth, job, *files)) for name, (job, files) in jobs.items())
    print_table(
        ("Growth", "90 s", "15 minutes", "Ratio", "Peak memory"),
        ((name, *_compared(medium, long), f"{peak:.0f} MB") for name, medium, long, peak in costs),
    )


def time_stages(clips: Clips, _: Path) -> None:
    model = tabbot.load_model(device="cpu")

    def stages(path: Path) -> dict[str, Job]:
        audio = decode(path)
        performance = model.hear(audio)
        return {
            "decode": partial(decode, path),
            "networks and notes": partial(model.hear, audio),
            "arrange": partial(arrange, performance),
            "of which rhythm": partial(find_rhythm, performance),
        }

    _print_timings("Stage", stages, clips)


def time_exports(clips: Clips, _: Path) -> None:
    formats = [f for f in tabbot.Format if f not in (*OVER_THE_RECORDING.values(), "backing")]

    def jobs(path: Path) -> dict[str, Job]:
        saved = tabbot.dumps(tabbot.transcribe(path))

        def stored(job: Callable[[tabbot.Transcription], object]) -> Job:
            return lambda: job(tabbot.loads(saved))

        return {
            **{format: stored(partial(tabbot.export, format=format)) for format in formats},
            "fretboard picture": stored(lambda take: fretboard_png(tabbot.build_score(take))),
            "change of tuning": stored(partial(tabbot.retune, tuning="drop D")),
        }

    _print_timings("From the saved transcription", jobs, clips)


def _transcribing(file: Path) -> Job:
    return lambda: tabbot.export(tabbot.transcribe(file), tabbot.Format.JSON)


def _comparing(reference: Path, take: Path | None = None) -> Job:
    """With no other take, the reference stands in for one."""
    piece = tabbot.transcribe(reference)
    played = tabbot.transcribe(take) if take else piece
    return lambda: tabbot.export_comparison(tabbot.compare(piece, played), tabbot.Format.JSON)


def _exporting(format: str, file: Path) -> Job:
    return partial(tabbot.export, tabbot.transcribe(file), format, options=ANY_SIZE, recording=file)


def _reading_its_tab(file: Path) -> Job:
    tab = tabbot.export(tabbot.transcribe(file), tabbot.Format.GP5)
    return partial(tabbot.transcribe, tab, max_seconds=float("inf"))


def _reading_long_tabs() -> Iterator[tuple[str, Job]]:
    solo = "".join(f"{n}|{LICK if n == 'G' else '-' * 17 + '|'}\n" for n in "eBGDAE").encode()
    for name, source in (("solo", solo), ("strumming", tabbot.EXAMPLE)):
        score = tabbot.build_score(tabbot.transcribe(source))
        bars = (replace(score.bars[n % len(score.bars)], number=n + 1) for n in range(READ_BARS))
        score = replace(score, bars=tuple(bars))
        for format in READ_FORMATS:
            read = partial(tabbot.transcribe, export_score(score, tabbot.Format(format)))
            yield f"reading {READ_BARS} bars of {name}, {len(read().notes):,} notes, {format}", read


def _growth(job_for: Callable[[Path], Job], medium: Path, long: Path) -> tuple[float, float, float]:
    """The seconds that each takes, and the peak memory of a worker that does both."""
    return warm_seconds(job_for(medium)), cpu_seconds(job_for(long)), peak_megabytes(os.getpid())


def _apart(function: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, whose memory counts against nothing else."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _print_timings(title: str, jobs_for: Callable[[Path], dict[str, Job]], clips: Clips) -> None:
    labels = [label for label in (TYPICAL, DENSE, LONG) if label in clips]
    rows: dict[str, list[str]] = {}
    for label in labels:
        for name, job in jobs_for(clips[label]).items():
            rows.setdefault(name, [name]).append(ms(warm_seconds(job)))
    print_table((title, *labels), rows.values())


def _compared(ours: float, theirs: float) -> tuple[str, str, str]:
    return ms(ours), ms(theirs), f"{theirs / ours:.1f}x"


SECTIONS = {
    "command": time_commands,
    "further": time_further_clips,
    "features": time_features,
    "clicks": time_clicks,
    "growth": time_growth,
    "stages": time_stages,
    "exports": time_exports,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=", ".join(SECTIONS))
    parser.add_argument("--skip-long", action="store_true", help="leave out all of 15 minutes")
    parser.add_argument("--work", type=Path, default=ROOT / "build/benchmarks", help="scratch")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        sys.exit(f"There is no section called {unknown.pop()}.")
    labels = (*SHORTS, *LONE, BAND_TYPICAL, BAND_MEDIUM, BAND, BAND_LONG)
    skipped = (LONG, BAND_LONG) if arguments.skip_long else ()
    clips = _apart(make_clips, arguments.work, [label for label in labels if label not in skipped])
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
    for name, section in SECTIONS.items():
        if name in arguments.sections:
            section(clips, arguments.work)


if __name__ == "__main__":
    main()
