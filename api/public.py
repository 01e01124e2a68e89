"""The names that `import tabbot` offers."""

from tabbot.inference.corrections import (
    move_beat_one,
    play_near,
    rename_chord,
    retune,
    scale_tempo,
    set_instrument,
    set_metre,
    set_tempo,
    transpose,
)
from tabbot.inference.editing import bars_as_text, edit_bars
from tabbot.inference.errors import (
    AudioError,
    ModelError,
    NoGuitarError,
    OptionError,
    TabbotError,
    TabFileError,
)
from tabbot.inference.example import EXAMPLE
from tabbot.inference.formats import Format, RenderOptions, export
from tabbot.inference.formats.feedback import export_comparison
from tabbot.inference.formats.storage import dumps, loads
from tabbot.inference.hearing.model import Model, load_model
from tabbot.inference.music.instrument import Instrument, Setup
from tabbot.inference.music.performance import Note
from tabbot.inference.music.score import Score
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import TUNINGS
from tabbot.inference.notation import build_score
from tabbot.inference.pipeline import compare, transcribe
from tabbot.inference.practice.comparison import Comparison, Verdict

__all__ = [
    "EXAMPLE",
    "TUNINGS",
    "AudioError",
    "Comparison",
    "Format",
    "Instrument",
    "Model",
    "ModelError",
    "NoGuitarError",
    "Note",
    "OptionError",
    "RenderOptions",
    "Score",
    "Setup",
    "TabFileError",
    "TabbotError",
    "Transcription",
    "Verdict",
    "bars_as_text",
    "build_score",
    "compare",
    "dumps",
    "edit_bars",
    "export",
    "export_comparison",
    "load_model",
    "loads",
    "move_beat_one",
    "play_near",
    "rename_chord",
    "retune",
    "scale_tempo",
    "set_instrument",
    "set_metre",
    "set_tempo",
    "transcribe",
    "transpose",
]
