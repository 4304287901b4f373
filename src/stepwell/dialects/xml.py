"""`<tool_name><param>value</param></tool_name>`, with raw values."""

import re

from stepwell import plain
from stepwell.dialects.dialect import Dialect, Tools
from stepwell.dialects.members import end_of
from stepwell.dialects.prose import SPACE, marks
from stepwell.dialects.reply import ReplyParser, result_name, tagged_result
from stepwell.dialects.values import json_body, raw_values, schema_of
from stepwell.messages import Call, Message, ToolSpec

_RESULT = "tool_result"
_CDATA, _END_CDATA = "<![CDATA[", "]]>"
_NAME = r"[^\s<>/]{1,128}"
_WRITABLE = re.compile(_NAME)
_OPENING = re.compile(r"<([\w.:-]{1,128})(?:[ ]{0,8}(/?)(>)|([ ]{0,8}/?\Z)|([ ]{1,8}[\w-]{1,64}(?:=|\Z)))?")
_TAG = re.compile(rf"\s*(?:<(/?)({_NAME})[ ]{{0,8}}(/?)>|((?:</?(?:{_NAME}[ ]{{0,8}}/?)?)?\Z))?")
_PADDING = re.compile(r"\s{0,32}")


class Xml(Dialect):
    name = "xml"
    offer = (
        f"{Dialect.offer}\nValues are raw text, and lists and objects are JSON. "
        f"Wrap a value that holds its own closing tag in {_CDATA}...{_END_CDATA}. A call in a code fence does not run."
    )

    def format_rules(self, tools: Tools) -> str:
        return "To call a tool, reply with its complete XML element as under Usage, and fill in the values."

    def format_tool(self, tool: ToolSpec) -> str:
        return f"{super().format_tool(tool)}\nUsage:\n{_usage(tool)}"

    def format_call(self, call: Call, tools: Tools) -> str:
        values = raw_values(call, tools.get(call.name), _WRITABLE.fullmatch)
        if values is None:
            return f"<{call.name}>{json_body(call.arguments)}</{call.name}>"
        tags = [f"<{name}>{_escaped(text, name, call.name)}</{name}>" for name, text in values.items()]
        return "".join([f"<{call.name}>", *tags, f"</{call.name}>"])

    def format_result(self, result: Message, tools: Tools) -> str:
        return tagged_result(_RESULT, result, tools, f"</{result_name(result)}>")

    def parser(self, tools: Tools) -> "XmlParser":
        return XmlParser(tools)


XML = Xml()


class XmlParser(ReplyParser):
    def __init__(self, tools: Tools) -> None:
        names = "|".join(map(re.escape, [*tools, _RESULT]))
        super().__init__(tools, marks(rf"<(?:(?:{names})[ />]|[\w.:-]{{0,128}}\Z)"))

    @property
    def _form(self) -> str:  # type: ignore[override]
        assert self._tool
        return _usage(self._tool)

    def _opening(self, text: str, at: int) -> int:
        found = _OPENING.match(text, at)
        if found is None or found[4] is not None or (found[5] and not found[5].endswith("=")):
            return self._hold(text, at)
        name, end = found[1], found.end()
        if name not in self._tools:
            return self._invented_result(text, at)
        if not found[3] and not found[5] and self._indent() is None:
            return self._pass(text, at, at + 1)
        if found[3] and not found[2] and (mention := self._is_mention(text, end)) is not False:
            return self._pass(text, at, end) if mention else self._hold(text, at)
        self._begin_call(name)
        self._closer = f"</{name}>"
        if not found[3]:
            self._fail("parameters go in tags of their own, not in attributes")
        elif found[2]:
            self._end_call()
        else:
            self._state = self._tag
        return end

    def _at_end(self) -> None:
        found = _OPENING.match(self._held) if self._call is None and self._state == self._prose else None
        if found and found[3] and found[1] in self._tools:
            self._begin_call(found[1])
            self._stop(plain.CUT_OFF)
        elif self._state in (self._value, self._cdata) and self._closer in "".join(self._pieces) + self._held:
            self._fail(f"{self._until} is missing")
        else:
            super()._at_end()

    def _tag(self, text: str, at: int) -> int:
        assert self._call
        found = _TAG.match(text, at)
        assert found
        closes, name, empty, unfinished = found.groups()
        at = found.end()
        if unfinished is not None:
            self._held = unfinished
        elif name is None:
            if text[at] == "{" and not self._call.arguments:
                self._begin_json(at, 1, self._member)
                return at + 1
            self._fail("each value must stand between the tags of its parameter")
        elif not closes:
            self._until = f"</{name}>"
            self._begin_parameter(name, self._tag if empty else self._value_start)
            if empty and self._call:
                self._end_parameter()
        elif name == self._call.name:
            self._end_call()
        else:
            self._fail(f"</{name}> closes nothing")
        return at

    def _value_start(self, text: str, at: int) -> int:
        if text[at] == "<" or text[at].isspace():
            start = end_of(_PADDING, text, at)
            if text.startswith(_CDATA, start):
                self._until, self._state = _END_CDATA, self._cdata
                return start + len(_CDATA)
            if _CDATA.startswith(text[start : start + len(_CDATA)]):
                return self._hold(text, at)
        self._state = self._value
        return self._value(text, at)

    def _value(self, text: str, at: int) -> int:
        until = self._until
        end = text.find(until, at)
        if end < 0:
            end = text.rfind("<", at)
            if end < 0 or not until.startswith(text[end:]):
                self._write(text[at:])
                return len(text)
            self._write(text[at:end])
            return self._hold(text, end)
        self._state = self._tag
        value = self._end_parameter(text[at:end])
        if self._closer in value and self._closer.replace("/", "") in value.partition(self._closer)[2]:
            self._fail(f"{until} is missing")  # the value ran on into the next call
        return end + len(until)

    def _cdata(self, text: str, at: int) -> int:
        end = text.find(_END_CDATA, at)
        if end < 0:
            end = max(at, len(text) - 2 if text.endswith("]]") else len(text) - text.endswith("]"))
            self._write(text[at:end])
            return self._hold(text, end)
        self._write(text[at:end])
        self._state = self._after_cdata
        return end + len(_END_CDATA)

    def _after_cdata(self, text: str, at: int) -> int:
        at, until = end_of(SPACE, text, at), f"</{self._parameter}>"
        if text.startswith(_CDATA, at):
            self._state = self._cdata
            return at + len(_CDATA)
        if text.startswith(until, at):
            self._end_parameter()
            self._state = self._tag
            return at + len(until)
        if any(word.startswith(text[at : at + len(word)]) for word in (_CDATA, until)):
            return self._hold(text, at)
        self._fail(f"{until} must follow {_END_CDATA}")
        return at


def _usage(tool: ToolSpec) -> str:
    tags = [f"<{name}>...</{name}>" for name in schema_of(tool)["properties"]]
    return "".join([f"<{tool.name}>", *tags, f"</{tool.name}>"])


def _escaped(text: str, parameter: str, tool: str) -> str:
    if f"</{parameter}>" in text or f"</{tool}>" in text or text.lstrip().startswith(_CDATA):
        return _CDATA + text.replace(_END_CDATA, f"]]{_END_CDATA}{_CDATA}>") + _END_CDATA
    return text
