import json

import numpy as np
import soxr
from scipy.special import expit

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.corpus import Entry, Kind, Sound, load_corpus, write_corpus
from tabbot.training.synthesis.rendering.captures import read_capture, through_capture


def test_a_capture_survives_the_corpus_and_sounds_as_pytorchs_lstm_would(tmp_path):
    rng, units, knob = np.random.default_rng(0), 3, 0.7
    w, r, b, c = (rng.normal(0, 0.7, (4 * units, *shape)) for shape in ((2,), (units,), (), ()))
    linear = rng.normal(size=(1, units))
    names = (
        "rec.weight_ih_l0",
        "rec.weight_hh_l0",
        "rec.bias_ih_l0",
        "rec.bias_hh_l0",
        "lin.weight",
    )
    state = {name: array.tolist() for name, array in zip(names, (w, r, b, c, linear), strict=True)}
    (tmp_path / "amp.json").write_text(json.dumps({"state_dict": state}))
    stored = Sound(Entry(Kind.AMP, "amp"), read_capture(tmp_path / "amp.json"))
    write_corpus(tmp_path / "corpus.zip", {}, [stored])
    capture = load_corpus(tmp_path / "corpus.zip").sound(Kind.AMP, rng).samples

    dry = np.sin(np.arange(2000, dtype=np.float32) / 9) * 0.8
    hidden, cell, wet = np.zeros(units), np.zeros(units), []
    for sample in soxr.resample(dry, SAMPLE_RATE, 44_100):
        i, f, g, o = (w @ (sample, knob) + r @ hidden + b + c).reshape(4, -1)
        cell = expit(f) * cell + expit(i) * np.tanh(g)
        hidden = expit(o) * np.tanh(cell)
        wet.append(sample + (linear @ hidden)[0])
    error = through_capture(dry, capture, knob) - soxr.resample(np.array(wet), 44_100, SAMPLE_RATE)
    assert np.ptp(error[200:-200]) < 0.01
