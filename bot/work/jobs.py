"""Everything that costs processor time. These functions run in the workers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

from threadpoolctl import threadpool_limits

from tabbot.bot.work.model_cache import ModelFile, loaded
from tabbot.bot.work.pages import Layout, Page, page_of
from tabbot.inference.errors import ModelError, NoGuitarError
from tabbot.inference.example import EXAMPLE
from tabbot.inference.formats import Format, RenderOptions, export, export_score, storage
from tabbot.inference.formats.engraving.fretboard import fretboard_png
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.notation import build_score
from tabbot.inference.pipeline import transcribe

Correction = Callable[[Transcription], Transcription]

WARM_UP_AUDIO_SECONDS = 6


@dataclass(frozen=True, slots=True)
class TabOptions:
    tuning: tuple[int, ...] | None = None
    capo: int | None = None
    tempo: float | None = None
    start: float = 0
    end: float | None = None


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Tab:
    """A reply, and the transcription to store behind it."""

    transcription: bytes
    page: Page
    uploads: tuple[Upload, ...] | None  # None: those already on the message still hold
    provider: str = ""  # what the network ran on, if it ran


Presenter = Callable[[Transcription, str], Tab]  # takes the title too


def first_page(transcription: Transcription, title: str) -> Tab:
    return _tab(transcription, title, Layout())


def transcribe_clip(
    recording: bytes,
    title: str,
    model_file: ModelFile,
    options: TabOptions,
    max_seconds: float,
    present: Presenter = first_page,
) -> Tab:
    model = loaded(model_file)
    transcription = transcribe(recording, model=model, max_seconds=max_seconds, **asdict(options))
    return replace(present(transcription, title), provider=model.provider)


def fretted_page(transcription: Transcription, title: str) -> Tab:
    """For a post that asked for nothing, and may be a piano or a lyric sheet with chords."""
    check_fretted(transcription)
    return first_page(transcription, title)


def check_fretted(transcription: Transcription) -> None:
    if not transcription.parts:
        raise NoGuitarError("That has chords, but no guitar, bass or ukulele part.")


def turn_page(stored: bytes, title: str, layout: Layout) -> Tab:
    return Tab(stored, page_of(build_score(storage.loads(stored), title=title), layout), None)


def redraw(stored: bytes, title: str, layout: Layout, correction: Correction | None = None) -> Tab:
    transcription = storage.loads(stored)
    return _tab(correction(transcription) if correction else transcription, title, layout)


def export_file(stored: bytes, title: str, format: Format, options: RenderOptions) -> Upload:
    content = export(storage.loads(stored), format, title=title, options=options)
    return Upload(file_name(title, format.suffix), content)


def warm_up(model_files: Sequence[ModelFile]) -> list[str]:
    """Proves each model on a real job, so that no member pays for a first call.

    Returns what each one runs on.
    """
    threadpool_limits(1)  # one core a worker
    recording = EXAMPLE.read_bytes()
    options = TabOptions(end=WARM_UP_AUDIO_SECONDS)
    try:
        return [
            transcribe_clip(recording, "example", file, options, WARM_UP_AUDIO_SECONDS + 1).provider
            for file in model_files
        ]
    except NoGuitarError:
        raise ModelError("The model hears no guitar in the bundled example.") from None


def _tab(transcription: Transcription, title: str, layout: Layout) -> Tab:
    score = build_score(transcription, title=title)
    picture = fretboard_png(score, left_handed=layout.left_handed, easy_shapes=layout.easy_shapes)
    uploads = (
        Upload(file_name(title, "-fretboard.png"), picture),
        Upload(file_name(title, Format.TEXT.suffix), export_score(score, Format.TEXT)),
    )
    return Tab(storage.dumps(transcription), page_of(score, layout), uploads)


def file_name(title: str, suffix: str) -> str:
    return (re.sub(r"[\W_]+", "-", title).strip("-") or "tab") + suffix
