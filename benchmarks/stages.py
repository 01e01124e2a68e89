"""What each stage after the network earns: the scoreboard's figures that move without it.

python -m benchmarks.stages [MODEL], with TABBOT_DATA set
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from tabbot.training.evaluation.scoreboard.sets import scoreboard_of

_SETS = ("power-chords", "electric", "amped", "validation")
_NOTICEABLE = 0.003


def _unchanged(first: Any, *_: Any) -> Any:
    return first


# The function that is taken out, by the module that calls it, and what stands in for it
_STAGES: dict[str, Callable[..., Any]] = {
    "hearing.multitask.cents_off": lambda _: 0.0,
    "hearing.onsets.rescored": lambda _frames, _pitches, odds: odds,
    "hearing.multitask._is_playing": lambda notes, *_: bool(notes),
    "hearing.string_evidence.measure": lambda *_: None,
    "hearing.stiffness._allowing_for_distortion": lambda likelihoods: likelihoods[:, :-1],
    "hearing.chord_decoder.accompaniment_cue": lambda times, _: np.zeros(len(times)),
    "hearing.chord_decoder.without_solos": _unchanged,
    "arranging.arrange.with_bends_held": _unchanged,
    "arranging.arrange.with_stiff_bends_slid": _unchanged,
    "arranging.arrange.without_strays": _unchanged,
    "arranging.arrange.completed": _unchanged,
    "arranging.harmony.changes._part_that_settles_names": lambda _: None,
}


def _figures(model: Path | None) -> dict[str, float]:
    board = scoreboard_of(model, Path(os.environ["TABBOT_DATA"]), _SETS)
    return {
        f"{name}, {label}": figure.pooled
        for name, row in board.sets.items()
        for label, figure in row.figures.items()
        if figure.pooled is not None
    }


def main() -> None:
    model = Path(sys.argv[1]) if sys.argv[1:] else None
    whole = _figures(model)
    for stage, stand_in in _STAGES.items():
        with patch(f"tabbot.inference.{stage}", stand_in):
            without = _figures(model)
        print(f"Without {stage}:", flush=True)
        for name in sorted(whole.keys() & without.keys()):
            if abs(without[name] - whole[name]) > _NOTICEABLE:
                print(f"  {name}: {whole[name]:.3f} to {without[name]:.3f}")


if __name__ == "__main__":
    main()
