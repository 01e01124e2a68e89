"""CPU time to compare a take and to make a video, beside transcribing 30 s of sound.

python -m benchmarks.practice
"""

import tracemalloc
from functools import partial

import tabbot
from benchmarks.reading import best_milliseconds, thirty_seconds
from tests.inference.practice.pupil import BAR, heard, melody, moved, written


def main() -> None:
    sound = thirty_seconds()
    take = tabbot.transcribe(sound)
    slowed = tabbot.RenderOptions(speed=0.5, bars=range(1, 7))
    jobs = {
        "transcribe 30 s": partial(tabbot.transcribe, sound),
        "compare it with itself": partial(tabbot.compare, take, take),
        "its video": partial(tabbot.export, take, "mp4", recording=sound),
        "half of it at half speed": partial(
            tabbot.export, take, "mp4", options=slowed, recording=sound
        ),
    }
    for minutes in (0.5, 5, 15):
        tune = melody(round(60 * minutes / BAR))
        job = partial(tabbot.compare, written(tune), heard(moved(tune, 1)))
        jobs[f"compare {minutes:g} minutes, {len(tune)} notes"] = job
    for name, timed in jobs.items():
        print(f"{best_milliseconds(timed):8.0f} ms  {name}", flush=True)
    tracemalloc.start()
    job()
    print(f"{tracemalloc.get_traced_memory()[1] / 1e6:8.0f} MB  at the peak of the last")


if __name__ == "__main__":
    main()
