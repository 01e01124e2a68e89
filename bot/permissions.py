"""What the bot needs from Discord, and how to say what it lacks."""

import discord

from tabbot.bot.store.preferences import Mode

INVITE = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
)
INTENT_ADVICE = (
    "Practice channels need Message Content Intent. The bot's operator switches it on at "
    "discord.com/developers/applications, under Bot, Privileged Gateway Intents, and then "
    "restarts the bot. /tab, Get tab, mentions and direct messages work without it."
)

PracticeChannel = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel


def invite_link(application_id: int) -> str:
    return discord.utils.oauth_url(application_id, permissions=INVITE)


def own_permissions(post: discord.Message) -> discord.Permissions:
    if post.guild is None:
        return discord.Permissions.all()
    return post.channel.permissions_for(post.guild.me)


def may_send(allowed: discord.Permissions, channel: object) -> bool:
    in_thread = isinstance(channel, discord.Thread)
    return allowed.send_messages_in_threads if in_thread else allowed.send_messages


def can_answer(post: discord.Message) -> bool:
    return may_send(own_permissions(post), post.channel)


def missing_permissions(channel: discord.abc.GuildChannel, mode: Mode) -> list[str]:
    """As Discord's settings name them."""
    needed = ["view_channel", "send_messages", "attach_files", "read_message_history"]
    if not isinstance(channel, discord.VoiceChannel):
        needed.append("send_messages_in_threads")
    if mode is Mode.thread and isinstance(channel, discord.TextChannel):
        needed.append("create_public_threads")
    if mode is Mode.reaction:
        needed.append("add_reactions")
    allowed = channel.permissions_for(channel.guild.me)
    return [
        name.replace("_", " ").title().replace(" In ", " in ")
        for name in needed
        if not getattr(allowed, name)
    ]
