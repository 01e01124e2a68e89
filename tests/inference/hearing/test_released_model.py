"""An operator's model from release 3fa35a0 keeps working, whatever the bundled one becomes."""

from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from tabbot.inference.audio.decoding import Audio
from tabbot.inference.hearing.model import load_model

MANIFEST = Path(__file__).with_name("released_manifest.json")  # as that release exported it


def test_the_outputs_of_manifest_1_are_read_as_they_were_meant():
    """The numbers are that release's layout, written out so that a change to `heads` shows."""
    notes, chords = np.full((64, 54, 13), -9, np.float32), np.full((16, 169), -9, np.float32)
    notes[..., 2] = 0  # no bend
    for midi, string in ((45, 5), (52, 4), (60, 2)):
        notes[16, midi - 35, 0] = notes[16:48, midi - 35, 1] = 9
        notes[:, midi - 35, 2 + string] = notes[:, midi - 35, 12] = 9  # palm-muted
    chords[:, 1 + 12 + 9] = 9
    outputs = {
        "notes": notes,
        "events": np.full((64, 3), -9, np.float32),
        "chords": chords,
        "bass": np.zeros((16, 12), np.float32),
    }
    graph = helper.make_graph(
        [
            helper.make_node("Constant", [], [name], value=numpy_helper.from_array(value[None]))
            for name, value in outputs.items()
        ],
        "released",
        [helper.make_tensor_value_info("audio", TensorProto.FLOAT, [1, None])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"tabbot": MANIFEST.read_text()})

    samples = np.random.default_rng(0).standard_normal(22_050, np.float32)
    performance = load_model(model.SerializeToString()).hear(Audio(samples))
    (part,) = performance.parts
    assert part.instrument == "guitar"
    assert [(n.midi, np.argmax(n.string_evidence) + 1, *n.techniques) for n in part.notes] == [
        (45, 5, "palm_mute"),
        (52, 4, "palm_mute"),
        (60, 2, "palm_mute"),
    ]
    assert [span.chord.label for span in performance.chords] == ["A:min"]
