"""Just enough of Discord's gateway, REST API and CDN, on loopback, to run the real bot against."""

import asyncio
import itertools
import json
import random
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import discord
from aiohttp import web

Json = dict[str, Any]

TOKEN = "loopback.token-that-must-stay-out-of-logs"
BOT, ADMIN = 1, 2
SERVERS = (11 << 22, 12 << 22, 13 << 22)  # each has one text channel, whose id is one higher
FOREIGN = 14 << 22  # a server that the bot has not joined
BOT_ROLE = 3
EPHEMERAL = 1 << 6
# The last two come after Discord has acted, so that the bot cannot tell whether it has.
FAILURES = ("429", "500", "503", "dropped", "502 after", "dropped after")
MESSAGE_CONTENT_INTENT, MESSAGE_CONTENT_FLAG = 1 << 15, 1 << 19
EVERYTHING = str(discord.Permissions.all().value)
SEND_MESSAGES = str(discord.Permissions(send_messages=True).value)
_OPTION_TYPES = {str: 3, int: 4, bool: 5, float: 10, dict: 11}
_CONTENT = web.RequestKey("content", tuple)
_PROGRESS = ("You're number", "Working on it")


@dataclass
class Message:
    """As it stands now."""

    id: int
    author: int
    server: int
    body: Json
    files: dict[str, bytes] = field(default_factory=dict)
    edits: int = 0

    @property
    def text(self) -> str:
        return self.body.get("content") or ""

    @property
    def private(self) -> bool:
        return bool(self.body.get("flags", 0) & EPHEMERAL)

    def payload(self) -> Json:
        body = dict(self.body)
        if self.author == BOT:
            file = {"id": "1", "size": 0, "url": "", "proxy_url": ""}
            body["attachments"] = [file | {"filename": name} for name in self.files]
        return message(self.id, self.author, self.server) | body


@dataclass
class Said:
    """A message of the bot's, as it was when it answered."""

    id: int
    text: str
    files: dict[str, bytes]
    body: Json
    seconds: float  # since the request

    @property
    def on_chart(self) -> bool:
        """Whether its Tab button is there to be pressed."""
        return "'label': 'Tab'" in str(self.body.get("components"))


@dataclass
class Request:
    """A command, a click or a post, and all that the bot said to it."""

    id: int
    server: int
    original: int | None = None  # the message that its token edits
    clicked: int | None = None
    began: float = field(default_factory=time.perf_counter)
    acknowledged_after: float | None = None
    progress: list[Said] = field(default_factory=list)
    answers: list[Said] = field(default_factory=list)  # the last word of each message
    _answered: asyncio.Event = field(default_factory=asyncio.Event)

    async def answer(self) -> Said:
        await asyncio.wait_for(self._answered.wait(), 300)
        return self.answers[0]

    def hear(self, message: Message, files: dict[str, bytes]) -> None:
        seconds = time.perf_counter() - self.began
        said = Said(message.id, message.text, files, dict(message.body), seconds)
        if said.text.startswith(_PROGRESS):
            self.progress.append(said)
        else:
            self.answers = [*(other for other in self.answers if other.id != said.id), said]
            self._answered.set()


@dataclass
class Trap:
    """What happens to the next calls that match: one of `FAILURES`, or a wait for `release`."""

    pattern: str  # searched for in, for instance, "PATCH /api/webhooks/1/2/messages/@original"
    failure: str | None
    times: float
    sprung: asyncio.Event = field(default_factory=asyncio.Event)
    release: asyncio.Event = field(default_factory=asyncio.Event)


class Refusal(Exception):
    """Its arguments are the HTTP status, Discord's error code and any message."""


class LoopbackDiscord:
    def __init__(self) -> None:
        self.url = ""
        self.message_content_allowed = True
        self.refuse_with: int | None = None  # a gateway close code
        self.logins: list[Json] = []
        self.downloads = 0
        self.commands: list[Json] = []
        self.messages: dict[int, Message] = {}  # those that have not been deleted
        self.failure_rate = 0.0
        self.chance = random.Random(0)
        self.calls: Counter[str] = Counter()  # by how they failed, or "ok"
        self._traps: list[Trap] = []
        self._nonces: dict[str, Message] = {}
        self._ids = itertools.count(discord.utils.time_snowflake(discord.utils.utcnow()))
        self._sequence = itertools.count(1)
        self._requests: dict[str, Request] = {}
        self._files: dict[str, bytes] = {}
        self._socket: web.WebSocketResponse

    @property
    def replies(self) -> list[Message]:
        """The bot's public messages."""
        return [m for m in self.messages.values() if m.author == BOT and not m.private]

    def trap(self, pattern: str, failure: str | None = None, times: float = 1) -> Trap:
        self._traps.append(trap := Trap(pattern, failure, times))
        return trap

    def attachment(self, name: str, content: bytes, **more: Any) -> Json:
        id = str(next(self._ids))
        self._files[id] = content
        url = f"{self.url}/cdn/{id}"
        return dict(id=id, filename=name, size=len(content), url=url, proxy_url=url, **more)

    async def tab(
        self, member: int, name: str, content: bytes, server: int = SERVERS[0]
    ) -> Request:
        file = self.attachment(name, content)
        data = {
            "name": "tab",
            "options": [{"name": "audio", "type": 11, "value": file["id"]}],
            "resolved": {"attachments": {file["id"]: file}},
        }
        return await self._interact(2, member, data, server)

    async def get_tab(self, member: int, post: Request) -> Request:
        resolved = {"messages": {str(post.id): self.messages[post.id].payload()}}
        data = {"name": "Get tab", "type": 3, "target_id": str(post.id), "resolved": resolved}
        return await self._interact(2, member, data, post.server)

    async def mytabs(self, member: int, command: str, **options: str | bool) -> Request:
        data = {"name": "mytabs", "options": [_subcommand(command, options)]}
        return await self._interact(2, member, data, SERVERS[0])

    async def admin(self, command: str, server: int = SERVERS[0], **options: str) -> Request:
        channel, subcommand = _channel(server), _subcommand(command, options)
        if command == "add":
            subcommand["options"].append({"name": "channel", "type": 7, "value": channel["id"]})
        data = {
            "name": "tabadmin",
            "options": [subcommand],
            "resolved": {"channels": {channel["id"]: channel | {"permissions": EVERYTHING}}},
        }
        return await self._interact(2, ADMIN, data, server)

    async def command(
        self, member: int, name: str, server: int = SERVERS[0], **options: Any
    ) -> Request:
        """Any slash command. A file is given as the result of `attachment`."""
        files = {value["id"]: value for value in options.values() if isinstance(value, dict)}
        name, _, subcommand = name.partition(" ")
        inner = _subcommand(subcommand, options)
        data = {"name": name, "options": [inner] if subcommand else inner["options"]}
        return await self._interact(2, member, data | {"resolved": {"attachments": files}}, server)

    async def use(
        self, member: int, reply: Said | Message, action: str, *values: str, **form: str
    ) -> Request:
        """Presses one of a reply's buttons, picks from a menu, or submits that choice's form."""
        custom_id = control_id(reply, action)
        data: Json = {"custom_id": custom_id, "component_type": 2}
        if form:
            entries = [{"type": 4, "custom_id": name, "value": text} for name, text in form.items()]
            data = {
                "custom_id": custom_id.replace(action, values[0]),
                "components": [{"type": 18, "component": entry} for entry in entries],
            }
        elif values:
            data |= {"component_type": 3, "values": values}
        clicked = self.messages[reply.id]
        return await self._interact(5 if form else 3, member, data, clicked.server, clicked)

    async def post(self, member: int, server: int = SERVERS[0], **fields: Any) -> Request:
        request = self._request(server)
        self.messages[request.id] = post = Message(request.id, member, server, fields)
        await self._announce("MESSAGE_CREATE", post)
        return request

    async def reply(self, member: int, to: Said | Message, **fields: Any) -> Request:
        earlier = self.messages[to.id]
        reference = {"message_id": str(to.id), "channel_id": str(earlier.server + 1)}
        quoted = {"message_reference": reference, "referenced_message": earlier.payload()}
        return await self.post(member, earlier.server, type=19, **quoted, **fields)

    async def forward(self, member: int, source: Request) -> Request:
        original = self.messages[source.id].payload()
        reference = {"type": 1, "message_id": original["id"], "channel_id": original["channel_id"]}
        snapshots = original.get("message_snapshots") or [{"message": original}]
        return await self.post(
            member, flags=1 << 14, message_reference=reference, message_snapshots=snapshots
        )

    async def delete(self, post: Request | Message) -> None:
        await self._announce("MESSAGE_DELETE", self.messages.pop(post.id))

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        app = web.Application(client_max_size=2**26, middlewares=[self._unreliably])
        app.router.add_get("/gateway", self._gateway)
        app.router.add_get("/cdn/{id}", self._cdn)
        app.router.add_route("*", "/api/{path:.*}", self._rest)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield
        finally:
            await runner.cleanup()

    def _request(self, server: int) -> Request:
        request = Request(next(self._ids), server)
        self._requests[str(request.id)] = request
        return request

    async def _interact(
        self, kind: int, member: int, data: Json, server: int, clicked: Message | None = None
    ) -> Request:
        request = self._request(server)
        permissions = EVERYTHING if member == ADMIN else SEND_MESSAGES
        interaction = {
            "id": str(request.id),
            "token": str(request.id),
            "application_id": str(BOT),
            "type": kind,
            "version": 1,
            "guild_id": str(server),
            "channel": _channel(server),
            "member": _member(member) | {"permissions": permissions},
            "attachment_size_limit": 10 * 2**20,
            "data": {"id": "3", "type": 1} | data,
        }
        if clicked:
            request.clicked = clicked.id
            interaction["message"] = clicked.payload()
        await self._emit("INTERACTION_CREATE", interaction)
        return request

    async def _announce(self, event: str, message: Message) -> None:
        if message.server != FOREIGN and not message.private:
            with suppress(ConnectionError):  # the bot may be offline
                await self._emit(event, message.payload())

    async def _emit(self, event: str, data: Json) -> None:
        await self._socket.send_json({"op": 0, "t": event, "s": next(self._sequence), "d": data})

    async def _gateway(self, http: web.Request) -> web.WebSocketResponse:
        socket = self._socket = web.WebSocketResponse()
        await socket.prepare(http)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            payload = frame.json()
            if payload["op"] == 1:
                await socket.send_json({"op": 11})
            elif payload["op"] == 2:
                await self._identify(payload["d"])
            elif payload["op"] == 8:
                members = [_member(int(id)) for id in payload["d"]["user_ids"]]
                chunk = {"members": members, "chunk_index": 0, "chunk_count": 1}
                await self._emit("GUILD_MEMBERS_CHUNK", payload["d"] | chunk)
        return socket

    async def _identify(self, login: Json) -> None:
        self.logins.append(login)
        denied = login["intents"] & MESSAGE_CONTENT_INTENT and not self.message_content_allowed
        if code := 4014 if denied else self.refuse_with:
            await self._socket.close(code=code)
            return
        ready = {
            "user": _user(BOT),
            "guilds": [{"id": str(id), "unavailable": True} for id in SERVERS],
            "session_id": "loopback",
            "resume_gateway_url": f"{self.url}/gateway",
            "shard": login["shard"],
        }
        await self._emit("READY", ready)
        for id in SERVERS:
            everyone = {"id": str(id), "name": "@everyone", "permissions": EVERYTHING}
            own = {"id": str(BOT_ROLE), "name": "tabbot", "managed": True, "tags": {"bot_id": BOT}}
            me = _member(BOT) | {"roles": [own["id"]]}
            parts = {"roles": [everyone, own], "channels": [_channel(id)], "members": [me]}
            await self._emit("GUILD_CREATE", {"id": str(id), "unavailable": False, **parts})

    @web.middleware
    async def _unreliably(
        self, http: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        if http.path == "/gateway":
            return await handler(http)
        http[_CONTENT] = await _content(http)
        failure = await self._failure(f"{http.method} {http.path}")
        self.calls[failure or "ok"] += 1
        if not failure or failure.endswith("after"):
            try:
                response = await handler(http)
            except Refusal as refusal:
                status, code, *detail = refusal.args
                response = _json({"message": " ".join(detail), "code": code}, status)
            if not failure:
                return response
        if failure.startswith("dropped"):
            if http.transport:
                http.transport.abort()
            return web.Response()
        response = _json({"message": failure, "code": 0, "retry_after": 0.05}, int(failure[:3]))
        response.headers["Via"] = "1.1 loopback"  # without it, discord.py takes a 429 for a ban
        return response

    async def _failure(self, call: str) -> str | None:
        for trap in self._traps:
            if trap.times > 0 and re.search(trap.pattern, call):
                trap.times -= 1
                trap.sprung.set()
                if not trap.failure:
                    await trap.release.wait()
                return trap.failure
        return self.chance.choice(FAILURES) if self.chance.random() < self.failure_rate else None

    async def _cdn(self, http: web.Request) -> web.Response:
        self.downloads += 1
        return web.Response(body=self._files[http.match_info["id"]])

    async def _rest(self, http: web.Request) -> web.Response:
        if http.headers.get("Authorization", f"Bot {TOKEN}") != f"Bot {TOKEN}":
            return _json({"message": "401: Unauthorized", "code": 0}, 401)
        body, files = http[_CONTENT]
        match http.match_info["path"].split("/"):
            case ["users", "@me"]:
                return _json(_user(BOT))
            case ["oauth2", "applications", "@me"]:
                return _json(self._application())
            case ["gateway", "bot"]:
                return _json({"url": f"{self.url}/gateway", "shards": 1, "session_start_limit": {}})
            case ["applications", _, "commands"]:
                self.commands = body
                return _json([])
            case ["interactions", id, _, "callback"]:
                await self._respond(self._requests[id], body)
                return _json({"interaction": {"id": id, "type": 2}})
            case ["webhooks", _, token]:
                request = self._requests[token]
                return _json((await self._create(request.server, request, body, files)).payload())
            case ["webhooks", _, token, "messages", id]:
                request = self._requests[token]
                target = request.original if id == "@original" else int(id)
                return await self._on_message(http, target, request)
            case ["channels", channel, *_] if int(channel) - 1 not in SERVERS:
                raise Refusal(403, 50001)
            case ["channels", channel, "messages"]:
                return _json((await self._send(int(channel) - 1, body, files)).payload())
            case ["channels", _, "messages", id]:
                return await self._on_message(http, int(id), None)
        raise Refusal(404, 0)

    async def _respond(self, request: Request, body: Json) -> None:
        if request.acknowledged_after is not None:
            raise Refusal(400, 40060)
        request.acknowledged_after = time.perf_counter() - request.began
        kind = discord.InteractionResponseType(body["type"])
        if kind is discord.InteractionResponseType.deferred_message_update:
            request.original = request.clicked
        elif kind is not discord.InteractionResponseType.modal:
            data = body.get("data") or {}
            request.original = (await self._create(request.server, request, data, {})).id

    async def _send(self, server: int, body: Json, files: dict[str, bytes]) -> Message:
        if body["nonce"] not in self._nonces:
            post = (body.get("message_reference") or {}).get("message_id")
            if post and int(post) not in self.messages:
                raise Refusal(400, 50035, "In message_reference: Unknown message")
            request = self._requests.get(str(post))
            self._nonces[body["nonce"]] = await self._create(server, request, body, files)
        return self._nonces[body["nonce"]]

    async def _create(
        self, server: int, request: Request | None, body: Json, files: dict[str, bytes]
    ) -> Message:
        created = Message(next(self._ids), BOT, server, body, files)
        self.messages[created.id] = created
        if request and created.text:
            request.hear(created, files)
        await self._announce("MESSAGE_CREATE", created)
        return created

    async def _on_message(
        self, http: web.Request, id: int | None, request: Request | None
    ) -> web.Response:
        target = self.messages.get(id or 0)
        if not target or (target.private and not request):
            raise Refusal(404, 10008)
        if http.method == "DELETE":
            await self.delete(target)
            return web.Response(status=204, content_type="text/plain")
        if http.method == "PATCH":
            body, files = http[_CONTENT]
            target.body = target.body | body
            target.files = files if "attachments" in body else target.files
            target.edits += 1
            if request and "content" in body:
                request.hear(target, files)
            await self._announce("MESSAGE_UPDATE", target)
        return _json(target.payload())

    def _application(self) -> Json:
        blank = dict.fromkeys(("name", "description", "verify_key", "icon"), "")
        flags = MESSAGE_CONTENT_FLAG if self.message_content_allowed else 0
        public = {"bot_public": True, "bot_require_code_grant": False}
        return {"id": str(BOT), "owner": _user(ADMIN), "flags": flags, **public, **blank}


def control_id(reply: Said | Message, action: str) -> str:
    items = [item for row in reply.body["components"] for item in row["components"]]
    return next(item["custom_id"] for item in items if f":{action}:" in item["custom_id"])


def message(id: int, author: int, server: int = SERVERS[0]) -> Json:
    return {
        "id": str(id),
        "type": 0,
        "guild_id": str(server),
        "channel_id": str(server + 1),
        "author": _user(author),
        "content": "",
        "timestamp": discord.utils.snowflake_time(id).isoformat(),
        "edited_timestamp": None,
        **{name: [] for name in ("attachments", "embeds", "mentions", "mention_roles")},
    }


def _subcommand(name: str, options: dict[str, Any]) -> Json:
    typed = [
        {"name": option, "type": _OPTION_TYPES[type(value)]}
        | {"value": value["id"] if isinstance(value, dict) else value}
        for option, value in options.items()
    ]
    return {"name": name, "type": 1, "options": typed}


def _user(id: int) -> Json:
    return {"id": str(id), "username": f"user{id}", "discriminator": "0", "avatar": None} | {
        "bot": id == BOT
    }


def _member(id: int) -> Json:
    return {"user": _user(id), "roles": [], "flags": 0}


def _channel(server: int) -> Json:
    return {"id": str(server + 1), "type": 0, "name": "practice", "position": 0}


def _json(value: object, status: int = 200) -> web.Response:
    # Not `json_response`: discord.py parses only a content type that has no charset.
    body = json.dumps(value).encode()
    return web.Response(body=body, status=status, content_type="application/json")


async def _content(http: web.Request) -> tuple[Json, dict[str, bytes]]:
    if http.content_type != "multipart/form-data":
        return (await http.json() if http.can_read_body else {}), {}
    body, files = {}, {}
    async for part in await http.multipart():
        if part.filename:
            files[part.filename] = bytes(await part.read())
        else:
            body = await part.json()
    return body, files
