"""Posting a corrected tab, so that a teacher's fix reaches the student."""

from functools import partial

from tabbot.bot.deleting import Deleter
from tabbot.bot.editing import Editor
from tabbot.bot.errors import OptedOutError, RefusedError
from tabbot.bot.permissions import may_send
from tabbot.bot.services import Services
from tabbot.bot.store.results import Result
from tabbot.bot.ui.clicks import Click
from tabbot.bot.ui.interactions import is_reachable
from tabbot.bot.ui.responders import InteractionResponder


async def check_players(
    services: Services, result: Result, channel_id: int, *, reachable: bool = True
) -> None:
    """Refuses to let a tab's owner post it where the member who played it may not want it."""
    if not (others := result.players - {result.owner_id}):
        return
    if await services.preferences.opted_out(*others):
        raise OptedOutError
    here = await services.replies.of_family(result.root_id, channel_id)
    if not (reachable and (here or channel_id == result.clip_channel_id)):
        raise RefusedError(
            "That is somebody else's playing, so I post it only in the channel that it "
            "came from, and only where I can delete it again."
        )


async def post_copy(services: Services, editor: Editor, deleter: Deleter, click: Click) -> None:
    interaction, result = click.interaction, click.result
    if interaction.user.id != result.owner_id:
        raise RefusedError("You can post only a tab of your own.")
    # Nobody gets to speak through the bot where they could not speak themselves.
    if interaction.guild_id and not may_send(interaction.permissions, interaction.channel):
        raise RefusedError("You can't send messages here, so I can't post it for you.")
    reachable = is_reachable(interaction)

    async def check(current: Result) -> None:
        here = await services.replies.of_family(current.root_id, interaction.channel_id or 0)
        if posted := [reply for reply, result_id in here if result_id == current.id]:
            raise RefusedError(f"It is posted here already, with every fix: {posted[0].link}")
        await check_players(services, current, interaction.channel_id or 0, reachable=reachable)

    await check(result)  # while a refusal can still be private
    responder = InteractionResponder(interaction, private=False)
    await editor.post(
        result, responder, click.control.layout, check, partial(deleter.track, reachable=reachable)
    )
