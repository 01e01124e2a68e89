"""A player's side of a lesson: feedback on a take, and their progress."""

from dataclasses import replace
from functools import partial

import discord

from tabbot.bot.clips import Clip
from tabbot.bot.dispatcher import Dispatcher
from tabbot.bot.editing import Editor
from tabbot.bot.errors import GONE, RefusedError, WithdrawnError
from tabbot.bot.services import Services
from tabbot.bot.store.results import Result
from tabbot.bot.tabbing import Tabber
from tabbot.bot.ui.feedback import feedback_answer, progress_text
from tabbot.bot.ui.reply import Answer, tab_answer
from tabbot.bot.ui.responders import InteractionResponder, Responder
from tabbot.bot.work.fair_queue import Ticket
from tabbot.bot.work.feedback import Feedback, Reference, review
from tabbot.bot.work.jobs import Tab, Upload
from tabbot.bot.work.progress_chart import progress_png

# Each must fit in what `PAGE_CHARACTERS` leaves over.
OTHER_PIECE = "That didn't sound like the piece, so no score. Here's what I heard."
EXPIRED_PIECE = "That tab has expired, so I can't compare. Here's what I heard."
NO_SCORES = (
    "You have no scores on that yet. Post a take where there is an exercise, "
    "or reply to any of my tabs with a recording."
)


class Coach:
    def __init__(
        self, services: Services, dispatcher: Dispatcher, editor: Editor, tabber: Tabber
    ) -> None:
        self._services = services
        self._dispatcher = dispatcher
        self._editor = editor
        self._tabber = tabber

    async def exercise_for(self, channel: discord.abc.Snowflake) -> Result | None:
        """A thread without one of its own follows its channel."""
        parents = [channel.parent_id] if isinstance(channel, discord.Thread) else []
        for place in (channel.id, *parents):
            if exercises := await self._services.results.exercises_in(place):
                return exercises[0]
        return None

    async def piece_shown_by(self, message_id: int) -> Result | None:
        """The tab in one of the bot's messages, even if it has expired."""
        results = self._services.results
        shown = await results.shown_by(message_id)
        if shown and shown.reference_id:
            return await results.get_even_if_expired(shown.reference_id)
        return shown

    async def review(
        self, clip: Clip, responder: Responder, piece: Result, *, share: bool
    ) -> Exception | None:
        """Gives feedback on a take. With `share`, teachers see its score."""
        if piece.expired:
            publish = partial(self._publish_tab, EXPIRED_PIECE)
            return await self._tabber.tab(clip, responder, publish=publish)
        reference = Reference(piece.transcription, piece.title, piece.target_tempo)
        return await self._tabber.tab(
            clip,
            responder,
            present=partial(review, reference, responder.unasked),
            publish=partial(self._publish, clip, piece.id, share),
        )

    async def show_piece(self, interaction: discord.Interaction, take: Result) -> None:
        piece = await self._editor.stored(take.reference_id or "")
        await self._editor.show(piece, InteractionResponder(interaction, private=True), None)

    async def show_heard(self, interaction: discord.Interaction, take: Result) -> None:
        """Its owner gets a copy, since a fix to the take itself would replace the feedback."""
        results, shown = self._services.results, take
        if interaction.user.id == take.owner_id:
            copy = take.copy_for(take.owner_id, take.expires or self._services.expiry())
            async with self._editor.lock(take, take.owner_id):
                shown = await results.equal_copy(copy) or copy
                if shown is copy and not await results.add(copy):
                    raise RefusedError(GONE)
        await self._editor.show(shown, InteractionResponder(interaction, private=True), None)

    async def show_progress(self, interaction: discord.Interaction, piece_id: str | None) -> None:
        """Always the member's own, whoever's take they clicked on."""
        services, member_id = self._services, interaction.user.id
        pieces = await services.scores.pieces(member_id)
        piece = next((one for one in pieces if one.id == piece_id), None)
        attempts = await services.scores.attempts(member_id, piece.id) if piece else []
        if not (piece and attempts):
            raise RefusedError(NO_SCORES)
        responder = InteractionResponder(interaction, private=True)
        text = progress_text(piece, attempts, services.settings.result_days)

        async def work(ticket: Ticket) -> bytes:
            job = partial(progress_png, attempts, piece.name, piece.target_tempo)
            return await services.pool.run(ticket, job)

        async def deliver(picture: bytes) -> None:
            await responder.deliver(Answer(text, (Upload("progress.png", picture),)))

        await self._dispatcher.serve("view", responder, work, deliver, size=0, result_id=piece.id)

    async def _publish(
        self, clip: Clip, piece_id: str, share: bool, take: Result, tab: Tab, responder: Responder
    ) -> None:
        if not isinstance(tab, Feedback):
            note = OTHER_PIECE if clip.looks_like_recording else ""
            return await self._publish_tab(note, take, tab, responder)
        services = self._services
        own = len(take.players) == 1  # a forward of somebody else's playing scores for nobody
        shared = share and own and not await services.preferences.opted_out(take.player_id)
        score = tab.score if own else None
        if not await services.scores.add(take.id, piece_id, score, shared=shared):
            raise WithdrawnError
        return await self._tabber.post(take, feedback_answer(take, tab, shared), responder)

    async def _publish_tab(self, note: str, take: Result, tab: Tab, responder: Responder) -> None:
        answer = tab_answer(take, tab)
        text = f"{note}\n{answer.text}".lstrip()
        await self._tabber.post(take, replace(answer, text=text), responder)
