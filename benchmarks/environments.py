"""Separate installations of tabbot and of Basic Pitch, and what their processes cost."""

import json
import subprocess
import sys
import venv
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
# Basic Pitch's own list of dependencies would bring in TensorFlow, which it then prefers.
_PEER_NEEDS = ("librosa<1", "mir_eval", "onnxruntime", "pretty_midi", "resampy", "setuptools")
# A small process in between, since Linux counts a parent's memory into its child's peak.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float  # of CPU time
    megabytes: float

    def __float__(self) -> float:
        return self.seconds


def install_peer(folder: Path) -> list[str | Path]:
    """The command that starts peer_runner.py. An earlier installation is reused."""
    if not (folder / "bin/basic-pitch").exists():
        venv.create(folder, clear=True, with_pip=True)
        _pip(folder, *_PEER_NEEDS)
        _pip(folder, "--no-deps", "basic-pitch==0.4.0")
    return [folder / "bin/python", ROOT / "benchmarks/peer_runner.py"]


def peer_seconds(work: Path, clip: Path, repeats: int) -> float:
    """Basic Pitch's median CPU time for a warm call."""
    command = [*install_peer(work / "basic-pitch"), "call", clip, str(repeats + 1)]
    return median(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[1:])


def install_tabbot(folder: Path) -> Path:
    """A `tabbot` command that has never run."""
    venv.create(folder, clear=True, with_pip=True)
    _pip(folder, f"{ROOT}[cpu]")
    return folder / "bin/tabbot"


def process_cost(*command: str | Path) -> Cost:
    launched = subprocess.check_output([sys.executable, "-S", "-c", _LAUNCHER, *command])
    return Cost(*map(float, launched.split()))


def _pip(folder: Path, *arguments: str) -> None:
    subprocess.run([folder / "bin/pip", "install", "--quiet", *arguments], check=True)
