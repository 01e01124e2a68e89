"""A take against a stored tab, as a reply. Runs in the workers."""

from dataclasses import dataclass, replace

from tabbot.bot.store.scores import TakeScore
from tabbot.bot.work.jobs import Tab, Upload, check_fretted, file_name, first_page
from tabbot.bot.work.pages import Layout, Page, paginate
from tabbot.inference.errors import NoGuitarError
from tabbot.inference.formats import PHONE_WIDTH, Format, storage
from tabbot.inference.formats.feedback import export_comparison
from tabbot.inference.formats.feedback.marks import headline
from tabbot.inference.formats.feedback.text import marked_systems
from tabbot.inference.formats.words import bar_label
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.practice.comparing import compare_take
from tabbot.inference.practice.comparison import Comparison, Stumble

_UNTIMED = "The exercise gives no rhythm, so I can't check your tempo against the target."


@dataclass(frozen=True, slots=True)
class Reference:
    stored: bytes
    title: str
    target_tempo: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Feedback(Tab):
    score: TakeScore


def review(reference: Reference, unasked: bool, take: Transcription, title: str) -> Tab:
    """`Feedback`, or the plain tab of anything that is not a recording of this piece."""
    if unasked:
        check_fretted(take)
    if take.performance.written:  # handing in the tab itself would score 100%
        return first_page(take, title)
    piece = storage.loads(reference.stored)
    try:
        comparison = compare_take(piece, take, target_tempo=reference.target_tempo)
    except NoGuitarError:  # chords alone against notes, or the other way round
        return first_page(take, title)
    if not comparison.recognised:
        return first_page(take, title)
    if reference.target_tempo and not piece.has_rhythm:
        comparison = replace(comparison, remarks=(*comparison.remarks, _UNTIMED))
    uploads = tuple(
        Upload(
            file_name(title, f"-feedback{format.suffix}"),
            export_comparison(comparison, format, title=reference.title),
        )
        for format in (Format.PNG, Format.TEXT)
    )
    page = Page((_text(comparison, f"`{title}` against `{reference.title}`"),), Layout())
    return Feedback(storage.dumps(take), page, uploads, score=_score(comparison))


def _text(comparison: Comparison, titles: str) -> str:
    """The picture has every bar, so the message shows only the one to work on first."""
    score, *timing = headline(comparison)
    lines = [f"**{score}**", titles, *timing]
    lines += [f"> {remark}" for remark in comparison.remarks]
    lines += [f"- {sentence}" for sentence in comparison.advice]
    heading = "\n".join(lines)
    if worst := _worst_bar(comparison):
        return paginate(marked_systems(worst, PHONE_WIDTH), heading, heading)[0]
    return heading


def _worst_bar(comparison: Comparison) -> Comparison | None:
    skipped = {one.bar for one in comparison.stumbles if one.kind == Stumble.Kind.SKIP}
    faulty = [bar for bar in comparison.bars if bar.mistakes and bar.number not in skipped]
    if not (faulty and comparison.notes):
        return None
    bar = max(faulty, key=lambda bar: bar.mistakes)
    notes = tuple(one for one in comparison.notes if one.bar == bar.number)
    sounded = any(one.onset is not None for one in notes)  # an extra note is shown after one
    return replace(
        comparison,
        bars=(bar,),
        notes=notes,
        extra=tuple(one for one in comparison.extra if one.bar == bar.number and sounded),
    )


def _score(comparison: Comparison) -> TakeScore:
    piece = comparison.reference
    labels = {bar.number: bar_label(replace(bar, doubtful=False), piece) for bar in piece.bars}
    return TakeScore(
        accuracy=comparison.score,
        coverage=comparison.coverage,
        tempo=comparison.tempo,
        bar_count=len(piece.bars),
        mistakes={labels[bar.number]: bar.mistakes for bar in comparison.bars if bar.judged},
    )
