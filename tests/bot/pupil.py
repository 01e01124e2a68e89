"""A four-bar study, synthetic takes of it, and a class that practises it."""

from functools import cache

from tabbot.inference.formats import Format, RenderOptions, export
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.formats.reading import read_tab
from tests.bot.world import World, tab_lines

TEMPO = 120
STUDY = """\
 [1]   .   .   .   [2]   .   .   .   [3]   .   .   .   [4]   .   .   .
e|-----------------|-----------------|-0---3---5---3---|-----------------|
B|-----------------|-0---1---3---1---|-----------------|-3---0-----------|
G|---------0---2---|-----------------|-----------------|---------2---0---|
D|-0---2-----------|-----------------|-----------------|-----------------|
A|-----------------|-----------------|-----------------|-----------------|
E|-----------------|-----------------|-----------------|-----------------|
"""
SLIPPED = STUDY.replace("0---3---5---3", "0---3---7---3")  # in bar 3
CLUMSY = SLIPPED.replace("0---1---3---1", "0---1---5---1")  # and in bar 2


@cache
def study_file():
    return "study.gp5", export(read_tab(STUDY.encode(), ReadOptions(tempo=TEMPO)), Format.GP5)


@cache
def played(tab=STUDY, tempo=TEMPO, bars=None):
    transcription = read_tab(tab.encode(), ReadOptions(tempo=tempo))
    return "take.ogg", export(transcription, Format.OGG, options=RenderOptions(bars=bars))


def rows_of(table):
    return {row.split()[-1]: row.split()[:-1] for row in tab_lines(table)[1:]}


class Lesson(World):
    def __init__(self, world):
        vars(self).update(vars(world))
        self.teacher = self.member("teacher", manage_messages=True, manage_threads=True)

    async def teach(self, command, member=None, channel=None, **options):
        member, channel = member or self.teacher, channel or self.channel
        result = await member.slash(channel, f"exercise {command}", **options)
        assert result.ephemeral or command == "set"
        return result.response.content

    async def hand_in(self, member, file, channel=None):
        await member.send(channel or self.channel, attachments=[file])
        return self.replies(channel)[-1]

    async def table(self):
        return rows_of(await self.teach("class"))

    async def thread(self, kind):
        await self.env.bot.get_channel(self.channel.id).create_thread(name="week one", type=kind)
        return self.channel.threads[-1]
