"""The trained models that ship in the wheel."""

from pathlib import Path

MODEL_FOLDER = Path(__file__).parent
DEFAULT_MODEL = MODEL_FOLDER / "default.onnx"
SONG_MODEL = MODEL_FOLDER / "song.onnx"
PLAYERS_MODEL = MODEL_FOLDER / "players.onnx"
BASS_MODEL = MODEL_FOLDER / "bass.onnx"
STRINGS_MODEL = MODEL_FOLDER / "strings.onnx"
SEPARATION_MODEL = MODEL_FOLDER / "separation.onnx"
