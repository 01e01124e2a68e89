"""What the names on a command line mean."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from tabbot.inference.errors import OptionError
from tabbot.inference.formats import Format
from tabbot.inference.formats.storage import SUFFIX

_ALSO_SPELLED = {
    ".cho": ".chopro .chord .chordpro .crd .pro",
    ".json": ".jsonl .ndjson",
    ".mid": ".midi",
    ".musicxml": ".xml",
    ".ogg": ".oga .opus",
    ".txt": ".text",
}
_USUAL_SPELLING = {other: usual for usual, all_ in _ALSO_SPELLED.items() for other in all_.split()}
_PLAIN_TEXT = (".txt", ".json", ".cho")
_FOREIGN = (
    ".3g2 .3gp .aac .ac3 .aif .aifc .aiff .amr .ape .asf .au .avi .caf .flac .flv .m2ts .m4a .m4b "
    ".m4v .mka .mkv .mov .mp2 .mp3 .mp4 .mpeg .mpg .mts .ogv .ts .w64 .wav .webm .wma .wmv .wv "
    ".avif .bmp .eps .gif .heic .ico .jpeg .jpg .ps .psd .svg .tif .tiff .webp "
    ".csv .doc .docx .epub .htm .html .numbers .odp .ods .odt .pages .ppt .pptx .rtf .tex .toml "
    ".tsv .xls .xlsx .yaml .yml "
    ".abc .gp .gp3 .gp4 .gp6 .gp7 .gp8 .gpx .jams .ly .mei .mscx .mscz .mus .musx .mxl .ptb .sib "
    ".tef .tg "
    ".7z .bz2 .db .exe .gz .h5 .npy .npz .onnx .rar .sqlite .tar .tgz .xz .zip .zst"
)


def format_named_by(output: str | None) -> Format:
    """The format that a file's name asks for, or else text."""
    suffix = _suffix(output or "")
    return next((format for format in Format if format.suffix == suffix), Format.TEXT)


def check_suffix(path: Path, written: str) -> None:
    """Refuses a name that would pass the kind of file `written` off as another."""
    suffix = _suffix(path)
    as_text = written in _PLAIN_TEXT and (suffix == ".txt" or path.suffix in (".crd", ".pro"))
    if suffix == written or as_text:
        return
    if suffix == SUFFIX:
        raise OptionError(f"Use --save, not --output, to write a {SUFFIX} file.")
    ours = any(format.suffix == suffix for format in Format)
    foreign = suffix in _FOREIGN.split()
    if ours or (foreign and written == SUFFIX):
        raise OptionError(f"I won't write a {written} file as {path}: end its name in {written}.")
    if foreign:
        raise OptionError(f"I don't write {suffix} files: the formats are {', '.join(Format)}.")


def expanded(names: Iterable[str]) -> list[str]:
    """With `*` and `?` matched, which Windows leaves to the program."""
    return [found for name in names for found in _matches(name) or [name]]


def _matches(name: str) -> list[str]:
    if not {"*", "?"} & set(name) or os.path.lexists(name):
        return []
    return sorted(glob.glob(name.replace("[", "[[]")))  # noqa: PTH207 (it may be absolute)


def _suffix(path: str | Path) -> str:
    suffix = Path(path).suffix.lower()
    return _USUAL_SPELLING.get(suffix, suffix)
