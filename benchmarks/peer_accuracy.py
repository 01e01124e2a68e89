"""Scores Basic Pitch 0.4, with its default thresholds, on the scoreboard's solo guitar sets.

python -m benchmarks.peer_accuracy [SCRATCH FOLDER], with TABBOT_DATA set
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.environments import ROOT, install_peer
from tabbot.inference.music.performance import Note
from tabbot.training.datasets.catalogue import takes_of
from tabbot.training.evaluation.scoreboard import measures


def main() -> None:
    work = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "build/benchmarks"
    peer, data = install_peer(work / "basic-pitch"), Path(os.environ["TABBOT_DATA"])
    for name in ("notes", "electric", "amped", "validation"):
        takes = [take for take in takes_of(name, data) if take.annotation.instrument == "guitar"]
        command = [*peer, "notes", *(str(take.audio) for take in takes)]
        found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        figure, shares = measures.EXACT_PITCH if name == "notes" else measures.ONSET_F1, []
        for take, rows in zip(takes, found, strict=True):
            truth, heard = take.annotation.notes, [Note(*row) for row in sorted(rows)]
            lone = name == "notes"
            shares.append(
                measures.lone_note_measures(truth[0], heard)[figure]
                if lone
                else measures.f1(truth, heard)
            )
        right, total = np.sum(shares, axis=0)
        print(f"{name}, {figure}: {right / total:.3f}", flush=True)


if __name__ == "__main__":
    main()
