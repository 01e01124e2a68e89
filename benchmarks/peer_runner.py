"""Runs in Basic Pitch's own environment: `call FILE REPEATS`, `notes FILE...`, `command ...`."""

import contextlib
import io
import json
import os
import sys
import time
from functools import partial


def hold_to_one_thread() -> None:
    """Basic Pitch has no setting for this, and spare threads on one core would only slow it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # as tabbot has it
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    onnxruntime.InferenceSession = partial(onnxruntime.InferenceSession, sess_options=options)


def time_calls(path: str, repeats: int) -> list[float]:
    from basic_pitch import ICASSP_2022_MODEL_PATH
    from basic_pitch.inference import Model, predict

    model = Model(ICASSP_2022_MODEL_PATH)
    seconds = []
    for _ in range(repeats):
        began = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()):
            predict(path, model)
        seconds.append(time.process_time() - began)
    return seconds


def find_notes(paths: list[str]) -> list[list[tuple[float, float, int]]]:
    """Onset, offset and pitch of each note of each file."""
    from basic_pitch import ICASSP_2022_MODEL_PATH
    from basic_pitch.inference import Model, predict

    model = Model(ICASSP_2022_MODEL_PATH)
    with contextlib.redirect_stdout(io.StringIO()):
        found = [predict(path, model)[2] for path in paths]
    return [[(float(on), float(off), int(midi)) for on, off, midi, *_ in notes] for notes in found]


if __name__ == "__main__":
    hold_to_one_thread()
    mode = sys.argv.pop(1)
    if mode == "notes":
        print(json.dumps(find_notes(sys.argv[1:])))
    elif mode == "call":
        print(json.dumps(time_calls(sys.argv[1], int(sys.argv[2]))))
    else:
        from basic_pitch.predict import main

        main()
