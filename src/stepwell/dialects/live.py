"""From a model's deltas to those that a consumer sees, for one request."""

from typing import TYPE_CHECKING

from stepwell.dialects.dialect import Dialect, Tools
from stepwell.dialects.members import ArgumentParser
from stepwell.dialects.scanner import parameter_deltas
from stepwell.events import (
    ArgumentText,
    Delta,
    Discard,
    Emit,
    ParameterChunk,
    ParameterEnd,
    ParameterStart,
    Reply,
    Text,
    ToolName,
)

if TYPE_CHECKING:
    from stepwell.dialects.leaks import LeakGate

_OF_CALLS = (ToolName, ArgumentText, ParameterStart, ParameterChunk, ParameterEnd)


class NativeRelay:
    """Decodes arguments, and with `guard` keeps back text that may be a leaked call."""

    def __init__(self, emit: Emit, tools: Tools, *, guard: bool) -> None:
        self._emit, self._tools, self._guard = emit, tools, guard
        self._reset()

    def _reset(self) -> None:
        self._shown: list[str] = []
        self._parsers: dict[int, ArgumentParser] = {}
        self._gate: LeakGate | None = None
        self._gated = 0
        """How many of the pieces shown the gate has read. It catches up only when a `<` comes."""
        self._holding = False

    def relay(self, delta: Delta) -> None:
        if type(delta) is Text:
            if self._holding or ("<" in delta.text and self._guard):
                self._through_gate(delta.text)
            else:
                self._shown.append(delta.text)
                self._emit(delta)
        elif type(delta) is ArgumentText:
            if parser := self._parsers.get(delta.index):
                for each in parser.feed(delta.text):
                    self._emit(each)
        else:
            if type(delta) is ToolName:
                tool = self._tools.get(delta.name)
                self._parsers[delta.index] = ArgumentParser(delta.index, tool.streamable if tool else ())
            elif type(delta) is ParameterStart and delta.index in self._parsers:  # the model decodes for itself
                self._parsers[delta.index].started += 1
            elif type(delta) is Discard:
                self._reset()
            self._emit(delta)

    def finish(self, reply: Reply) -> None:
        """Send whatever of the reply has not been seen."""
        shown = "".join(self._shown)
        if not reply.text.startswith(shown):
            self.relay(Discard())
            shown = ""
        if rest := reply.text[len(shown) :]:
            self._emit(Text(rest))
        for index, call in enumerate(reply.calls):
            parser = self._parsers.get(index)
            if parser is None:
                self._emit(ToolName(index, call.name))
            if parser is None or parser.started < len(call.arguments):
                for each in parameter_deltas(index, call.arguments, parser.started if parser else 0):
                    self._emit(each)
            if parser:
                parser.let_go()

    def _through_gate(self, text: str) -> None:
        if self._gate is None:
            from stepwell.dialects import leaks

            self._gate = leaks.LeakGate()
        if self._gated < len(self._shown):
            self._gate.feed("".join(self._shown[self._gated :]))
        if passed := "".join([each.text for each in self._gate.feed(text) if type(each) is Text]):
            self._shown.append(passed)
            self._emit(Text(passed))
        self._gated, self._holding = len(self._shown), self._gate.is_holding


class TextRelay:
    """Parses a reply in a text dialect, as it is written if anybody listens."""

    def __init__(self, emit: Emit | None, dialect: Dialect, tools: Tools) -> None:
        self._emit, self._dialect, self._tools = emit, dialect, tools
        self._reset()

    def _reset(self) -> None:
        self._parser = self._dialect.parser(self._tools)
        self._fed: list[str] = []

    def relay(self, delta: Delta) -> None:
        if type(delta) is Text:
            self._fed.append(delta.text)
            self._send(self._parser.feed(delta.text.encode("utf-8", "replace")))
        elif not isinstance(delta, _OF_CALLS):
            if type(delta) is Discard:
                self._reset()
            self._send([delta])

    def finish(self, reply: Reply) -> None:
        """Move the calls in the reply's text to its `calls`, ahead of any that the server made itself."""
        fed = "".join(self._fed)
        if not reply.text.startswith(fed):
            self.relay(Discard())
            fed = ""
        if rest := reply.text[len(fed) :]:
            self.relay(Text(rest))
        self._send(self._parser.close())
        thoughts = self._without_drafts(reply.text) if self._parser.calls and "</think>" in reply.text else ""
        written = list(self._parser.calls)
        known = [(call.name, call.arguments) for call in written]
        others = [call for call in reply.calls if (call.name, call.arguments) not in known]
        for index, call in enumerate(others, len(written)):
            self._send([ToolName(index, call.name), *parameter_deltas(index, call.arguments)])
        reply.text, reply.calls = thoughts + self._parser.text, (*written, *others)

    def _without_drafts(self, text: str) -> str:
        """If the reply turns out to begin with thoughts, read only what follows them. Returns the thoughts."""
        from stepwell.dialects.prose import unopened_thoughts

        if thoughts := unopened_thoughts(text, self._parser.text):
            self.relay(Discard())
            self._send([Text(thoughts)])
            self.relay(Text(text[len(thoughts) :]))
            self._send(self._parser.close())
        return thoughts

    def _send(self, deltas: list[Delta]) -> None:
        if self._emit:
            for delta in deltas:
                self._emit(delta)
