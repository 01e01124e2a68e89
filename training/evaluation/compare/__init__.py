"""Comparing takes: planted mistakes in real ones, and planted timing and jumps in rendered ones."""

from collections import Counter, defaultdict
from pathlib import Path

from tabbot.inference.hearing.model import Model
from tabbot.inference.practice.comparing import compare_take
from tabbot.training.datasets.catalogue import takes_of
from tabbot.training.evaluation.compare import chords, mistakes, timing
from tabbot.training.evaluation.scoreboard.serving import serve


def report(data: Path, model: Model) -> dict[str, float]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    changes: Counter[str] = Counter()
    pairs = []
    for name in ("validation", "electric", "amped"):
        for take in takes_of(name, data):
            if not (take.audio and (heard := serve(model, take.audio))):
                continue
            kind = "strummed" if take.name.endswith("comp") else "solos"
            group = f"amped {kind}" if name == "amped" else kind
            for planted in mistakes.references(take.annotation.notes):
                cases = {group: planted}
                if group == "solos":
                    cases["solos, no rhythm"] = mistakes.typed(planted)
                for label, case in cases.items():
                    counts[label] += mistakes.tally(case, compare_take(case.reference, heard))
            if take.annotation.comping:
                changes += chords.tally(take.annotation, heard)
            if name != "amped":
                pairs.append((planted.reference, heard))
    mixed_up = [
        compare_take(reference, heard).recognised
        for reference, own in pairs
        for _, heard in pairs
        if heard is not own
    ]
    return {
        **mistakes.figures(counts),
        **chords.figures(changes),
        "takes of another piece accepted": sum(mixed_up) / len(mixed_up),
        **timing.figures(model),
    }
