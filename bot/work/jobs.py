"""Everything that costs processor time. These functions run in the workers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from threadpoolctl import threadpool_limits

from tabbot.bot.work.model_cache import ModelFile, loaded
from tabbot.bot.work.pages import SONG, Layout, Page, page_of
from tabbot.inference.corrections import retune
from tabbot.inference.errors import ModelError, NoGuitarError, TabFileError
from tabbot.inference.example import EXAMPLE
from tabbot.inference.formats import Format, RenderOptions, export, export_score, storage
from tabbot.inference.formats.chart import opens_on_chart
from tabbot.inference.formats.engraving.fretboard import fretboard_png
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.music.score import Score
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.notation import build_score
from tabbot.inference.pipeline import transcribe_file

Correction = Callable[[Transcription], Transcription]

WARM_UP_AUDIO_SECONDS = 6
_REMIXES = {Format.STEM: "-turned-up", Format.BACKING: "-turned-down"}


@dataclass(frozen=True, slots=True)
class TabOptions(ReadOptions):
    assume_usual_tuning: bool = False  # on its instrument, whatever the sound says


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

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        files = (upload.content for upload in self.uploads or ())
        return sum(map(len, (self.transcription, *self.page.texts, *files)))


Presenter = Callable[[Transcription, str], Tab]  # takes the title too


def first_page(transcription: Transcription, title: str) -> Tab:
    return _tab(transcription, title, None)


def transcribe_clip(
    recording: bytes,
    title: str,
    model_file: ModelFile,
    options: TabOptions,
    present: Presenter = first_page,
) -> Tab:
    if storage.saved_bytes(recording):  # its length and its text would pass every check unseen
        raise TabFileError("I don't open saved .tabbot files here: export it as .gp5 first.")
    model = loaded(model_file)
    assumed = options.usual if options.assume_usual_tuning and not options.tuning else None
    transcription = transcribe_file(recording, options, model)
    if assumed and assumed.tuning and not transcription.performance.written:
        shown = transcription.part
        if shown.instrument == assumed.instrument and shown.tuning != assumed.tuning:
            transcription = retune(transcription, assumed.tuning)
    return replace(present(transcription, title), provider=model.provider)


def fretted_page(transcription: Transcription, title: str) -> Tab:
    """For a post that asked for nothing, and may be a piano or a lyric sheet with chords."""
    check_fretted(transcription)
    return first_page(transcription, title)


def check_fretted(transcription: Transcription) -> None:
    if not transcription.parts:
        raise NoGuitarError("That has chords, but no guitar, bass or ukulele part.")


def turn_page(stored: bytes, title: str, layout: Layout) -> Tab:
    transcription = storage.loads(stored)
    return Tab(stored, _page(transcription, build_score(transcription, title=title), layout), None)


def redraw(
    stored: bytes, title: str, layout: Layout | None, correction: Correction | None = None
) -> Tab:
    before = storage.loads(stored)
    after = correction(before) if correction else before
    return _tab(after, title, layout, reopen=after.part.instrument != before.part.instrument)


def export_file(
    stored: bytes,
    title: str,
    format: Format,
    options: RenderOptions,
    recording: bytes | None = None,
) -> Upload:
    content = export(
        storage.loads(stored), format, title=title, options=options, recording=recording
    )
    return Upload(file_name(title, _REMIXES.get(format, "") + format.suffix), content)


def warm_up(model_files: Sequence[ModelFile]) -> list[str]:
    """Proves each model on a real job, so that no member pays for a first call.

    Returns what each one runs on.
    """
    threadpool_limits(1)  # one core a worker
    recording = EXAMPLE.read_bytes()
    options = TabOptions(end=WARM_UP_AUDIO_SECONDS)
    try:
        return [
            transcribe_clip(recording, "example", file, options).provider for file in model_files
        ]
    except NoGuitarError:
        raise ModelError("The model hears no guitar in the bundled example.") from None


def _page(transcription: Transcription, score: Score, layout: Layout | None) -> Page:
    performance, parts = transcription.performance, transcription.parts
    shown = transcription.choices.shown
    heard = str(transcription.recorded_instrument or SONG)
    following = (shown + 1) % max(len(parts), 1)
    return replace(
        page_of(score, layout),
        heard="" if performance.written or transcription.choices.transpose else heard,
        next_part=None if following == shown else (following, parts[following].instrument),
    )


def _tab(
    transcription: Transcription, title: str, layout: Layout | None, *, reopen: bool = False
) -> Tab:
    """`reopen` shows what another instrument's player wants first: the chart, or the tab's top."""
    score = build_score(transcription, title=title)
    if layout and reopen:
        layout = replace(layout, page=0, chord_sheet=opens_on_chart(score))
    page = _page(transcription, score, layout)
    layout = page.layout
    picture = fretboard_png(score, left_handed=layout.left_handed, easy_shapes=layout.easy_shapes)
    uploads = (
        Upload(file_name(title, "-fretboard.png"), picture),
        Upload(file_name(title, Format.TEXT.suffix), export_score(score, Format.TEXT)),
    )
    return Tab(storage.dumps(transcription), page, uploads)


def file_name(title: str, suffix: str) -> str:
    return (re.sub(r"[\W_]+", "-", title).strip("-") or "tab") + suffix
