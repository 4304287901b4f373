"""A model that is spoken to in a dialect."""

from collections.abc import Sequence
from dataclasses import replace
from operator import is_

from stepwell.dialects.dialect import Dialect, Native, Tools, dialect_for
from stepwell.events import Emit, Reply
from stepwell.messages import Message, ToolSpec
from stepwell.models.model import Model, Request
from stepwell.models.wrapper import Wrapper


def with_dialect(model: Model, dialect: str | Dialect | Native, *, recover_calls: bool = True) -> Model:
    chosen = dialect_for(dialect)
    return _NativeModel(model, chosen, recover_calls) if isinstance(chosen, Native) else _TextModel(model, chosen)


class _NativeModel(Wrapper):
    def __init__(self, model: Model, dialect: Native, recover_calls: bool) -> None:
        self._model, self._dialect, self._recover_calls = model, dialect, recover_calls
        self._specs: Sequence[ToolSpec] = ()
        self._tools: Tools = {}
        self._described: Sequence[ToolSpec] | None = None

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        if request.tools is not self._specs:
            self._learn(request.tools)
        tools = self._tools
        if self._described:
            request = replace(request, tools=self._described)
        guard = self._recover_calls and bool(tools) and request.settings.get("tool_choice") != "none"
        live = None
        if emit:
            from stepwell.dialects.live import NativeRelay

            live = NativeRelay(emit, tools, guard=guard)
        reply = await self._model.complete(request, live.relay if live else None)
        # Beside calls that the server did parse, a tagged one is their echo or a quotation.
        if guard and not reply.calls and ("<tool_call>" in reply.text or "<function=" in reply.text):
            from stepwell.dialects.leaks import recover

            text, calls = recover(reply.text, tools, request.messages)
            reply = replace(reply, text=text, calls=tuple(calls))
        if live:
            live.finish(reply)
        return reply

    def _learn(self, specs: Sequence[ToolSpec]) -> None:
        self._specs, self._tools = tuple(specs), {spec.name: spec for spec in specs}
        described = tuple(map(self._dialect.format_tool, specs))
        self._described = None if all(map(is_, described, specs)) else described


class _TextModel(Wrapper):
    def __init__(self, model: Model, dialect: Dialect) -> None:
        self._model, self._dialect = model, dialect
        self._prompt: tuple[str, Sequence[ToolSpec], str] | None = None

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        from stepwell.dialects.live import NativeRelay, TextRelay

        tools = {spec.name: spec for spec in request.tools}
        settings = request.settings.copy()
        choice, parallel = settings.pop("tool_choice", "auto"), settings.pop("parallel_tool_calls", True)
        instructions = self._instructions(request, tools)
        if tools and (demand := _demand(choice, parallel)):
            instructions = f"{instructions}\n\n{demand}"
        messages = self._messages(request.messages, tools)
        written = replace(request, messages=messages, instructions=instructions, tools=(), settings=settings)
        live: NativeRelay | TextRelay
        if tools and choice != "none":
            live = TextRelay(emit, self._dialect, tools)
        elif emit:
            live = NativeRelay(emit, {}, guard=False)
        else:
            return await self._model.complete(written, None)
        reply = replace(await self._model.complete(written, live.relay if emit else None))
        live.finish(reply)
        return reply

    def _instructions(self, request: Request, tools: Tools) -> str:
        if self._prompt is None or self._prompt[:2] != (request.instructions, tuple(request.tools)):
            text = self._dialect.format_instructions(request.instructions, tools)
            self._prompt = request.instructions, tuple(request.tools), text
        return self._prompt[2]

    def _messages(self, messages: Sequence[Message], tools: Tools) -> list[Message]:
        """The user's side of each turn becomes one message: many chat templates demand that roles alternate."""
        dialect = self._dialect
        key = f"dialect {dialect.name} {' '.join(tools)}"  # what a result must not say depends on the tools
        turns: list[list[Message]] = []
        for message in messages:
            cached = message.cache.get(key)
            if cached is None or cached[0] is not dialect:
                cached = message.cache[key] = dialect, dialect.format_message(message, tools)
            if (written := cached[1]) is None:
                continue
            if turns and written.role == "user" == turns[-1][0].role:
                turns[-1].append(written)
            else:
                turns.append([written])
        return [turn[0] if len(turn) == 1 else _joined(turn) for turn in turns]


def _joined(turn: list[Message]) -> Message:
    """Compression can replace any one of the messages, so the cached whole is checked against its parts."""
    parts, whole = turn[-1].cache.get("joined", ((), None))
    if whole is None or len(parts) != len(turn) or not all(map(is_, parts, turn)):
        attachments = tuple(attachment for message in turn for attachment in message.attachments)
        whole = Message("user", "\n\n".join(message.text for message in turn), attachments, id=turn[-1].id)
        turn[-1].cache["joined"] = turn, whole
    joined: Message = whole
    return joined


def _demand(choice: str, parallel: bool) -> str:
    """The settings about tools, which a server refuses in a request that declares none, put in words."""
    if choice == "none":
        return "Do not call a tool now. Answer in plain text."
    demand = {"auto": "", "required": "You must call a tool now."}.get(choice, f"You must call {choice} now.")
    return demand if parallel else f"{demand} Make at most one call in a reply.".lstrip()
