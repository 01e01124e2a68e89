"""Renders clips once and keeps their features, which are a third of the size of their sound."""

from collections.abc import Iterator
from pathlib import Path

import keras
import numpy as np

from tabbot.inference.hearing.heads import CHORD_STRIDE
from tabbot.training.networks.song.frontend import ATTACK_FEATURES, PITCHES, features
from tabbot.training.networks.song.scenes import FRAMES, SAMPLES, SECONDS, make_clip
from tabbot.training.synthesis.bands.instruments import Orchestra
from tabbot.training.synthesis.chance import Rng, between, pick

Batch = tuple[dict[str, np.ndarray], dict[str, np.ndarray]]

EXCERPT_FRAMES = 640
_INPUTS = ("pitches", "attacks")
_SHARD = 100  # clips a file


def missing_shards(folder: Path, hours: float) -> list[Path]:
    count = max(1, round(hours * 3600 / SECONDS / _SHARD))
    return [path for n in range(count) if not (path := folder / f"{n}.npz").exists()]


def render_shards(orchestra: Orchestra, paths: list[Path], seed: int, clips: int = _SHARD) -> None:
    audio = keras.Input((SAMPLES,))
    front_end = keras.Model(audio, dict(zip(_INPUTS, features(audio), strict=True)))
    for path in paths:
        rows = []
        for number in range(clips):
            sound, targets = make_clip(
                orchestra, np.random.default_rng([seed, int(path.stem), number])
            )
            shown = front_end.predict_on_batch(sound[None])
            rows.append(targets | {name: shown[name][0] for name in _INPUTS})
        path.parent.mkdir(parents=True, exist_ok=True)
        arrays = {name: np.array([row[name] for row in rows], np.float16) for name in rows[0]}
        with path.with_suffix(".part").open("wb") as draft:
            np.savez(draft, allow_pickle=False, **arrays)
        path.with_suffix(".part").replace(path)
        print(f"Rendered {path}", flush=True)


def batches(folder: Path, size: int, seed: int) -> Iterator[Batch]:
    shards = [dict(np.load(path)) for path in sorted(folder.glob("*.npz"))]
    clips = [(shard, row) for shard in shards for row in range(len(shard["chords"]))]
    rng = np.random.default_rng(seed)
    while True:
        chosen = (clips[number] for number in rng.integers(len(clips), size=size))
        varied = [_varied({name: shard[name][row] for name in shard}, rng) for shard, row in chosen]
        batch = {name: np.stack([clip[name] for clip in varied]) for name in varied[0]}
        yield {name: batch.pop(name) for name in _INPUTS}, batch


def _varied(clip: dict[str, np.ndarray], rng: Rng) -> dict[str, np.ndarray]:
    """An excerpt at another tempo, pitch and balance, so that no clip is learnt by heart."""
    speed = rng.uniform(0.88, 1.09)
    frames = np.arange(EXCERPT_FRAMES) * speed
    frames += pick(rng, (0, rng.uniform(0, FRAMES - CHORD_STRIDE - 1 - frames[-1])))
    steps = np.rint(frames[::CHORD_STRIDE] / CHORD_STRIDE).astype(int)
    varied = {name: clip[name][steps].astype(np.float32) for name in clip}
    for name in ("attacks", "events"):
        late, early = np.modf(frames)
        before, after = (clip[name][early.astype(int) + n].astype(np.float32) for n in (0, 1))
        varied[name] = before + (after - before) * late[:, None].astype(np.float32)
    varied["attacks"] *= rng.lognormal(0, 0.2, ATTACK_FEATURES).astype(np.float32)

    shift = between(rng, -2, 2)
    varied["pitches"] = varied["pitches"].take(np.arange(PITCHES) - shift, axis=1, mode="clip")
    varied["pitches"] += rng.normal(0, 0.04, (PITCHES, 1)).astype(np.float32)
    chords, bass = varied["chords"], varied["bass"]
    chords += np.where(chords > 0, (chords - 1 + shift) % 12 - (chords - 1) % 12, 0)
    bass += np.where(bass >= 0, (bass + shift) % 12 - bass, 0)
    return varied
