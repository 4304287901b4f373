"""`USE_TOOL: name`, a `PARAMETER: value` line for each argument, then `END_TOOL`."""

import functools
import re

from stepwell import plain
from stepwell.dialects.dialect import Dialect, Tools
from stepwell.dialects.members import end_of
from stepwell.dialects.prose import marks, unfinished
from stepwell.dialects.reply import NAMELESS, TOOL_NAME, ReplyParser, result_name, result_text
from stepwell.dialects.values import json_body, raw_values, schema_of
from stepwell.messages import Call, Message, ToolSpec

_USE, _END, _RESULT, _END_RESULT = "USE_TOOL:", "END_TOOL", "TOOL_RESULT:", "END_RESULT"
_FORM = f"{_USE} <tool-name>\n<PARAMETER>: <value>\n{_END}"
_MARKS = marks(f"{_USE}|{_RESULT}|{unfinished(_USE, _RESULT)}")
_OPENING = re.compile(rf"{_USE}[ \t]{{0,8}}(?:({TOOL_NAME.pattern})[ \t]{{0,8}})?(?:(\r?)(\n)|(\r?\Z))?")
_KEY = "[A-Z][A-Z0-9_-]{0,63}"
_ANY_CASE_KEY = "[A-Za-z][A-Za-z0-9_-]{0,63}"
_FIRST_LINE = re.compile(
    rf"(?:[ \t\r]{{0,32}}\n)*([ \t]{{0,32}})(?:({_ANY_CASE_KEY}):|({_END})[ \t\r\n]|(\{{)|((?:{_ANY_CASE_KEY}|\r)?\Z))?"
)
_BACKSLASHES = re.compile(r"\\*")
_NEEDS_ESCAPE = re.compile(rf"\n(?=\\*(?:{_KEY}:|{_END}[ \t\r]{{0,8}}(?:\n|\Z)))")
_RESULT_WORDS = re.compile(r"(?:TOOL|END)(?=\\*_RESULT)")
_ALL_WORDS = re.compile(rf"{_RESULT_WORDS.pattern}|(?:USE|END)(?=\\*_TOOL)")


class Lines(Dialect):
    name = "lines"
    offer = (
        f"{Dialect.offer}\nValues are raw text, and lists and objects are JSON. Inside a value, put a backslash before "
        f"a line that starts with {_END} or with capitals and a colon. A call in a code fence does not run."
    )

    def format_rules(self, tools: Tools) -> str:
        return (
            f"Write each call between a USE_TOOL line and an {_END} line:\n{_FORM}\nA call without {_END} does not run."
        )

    def format_tool(self, tool: ToolSpec) -> str:
        return f"{super().format_tool(tool)}\nUsage:\n{_usage(tool)}"

    def format_call(self, call: Call, tools: Tools) -> str:
        tool = tools.get(call.name)
        values = raw_values(call, tool, lambda name: _is_writable(name, tool))
        if values is None:
            return f"{_USE} {call.name}\n{json_body(call.arguments)}\n{_END}"
        lines = [f"{name.upper()}: " + _NEEDS_ESCAPE.sub(r"\n\\", text) for name, text in values.items()]
        return "\n".join([f"{_USE} {call.name}", *lines, _END])

    def format_result(self, result: Message, tools: Tools) -> str:
        # What is wrong with a call is in our own words, which show the lines to use.
        reserved = _RESULT_WORDS if result.call and result.call.problem else _ALL_WORDS
        text = reserved.sub(r"\g<0>\\", result_text(result, _END))
        return f"{_RESULT} {result_name(result)}{' (error)' if result.is_error else ''}\n{text}\n{_END_RESULT}"

    def parser(self, tools: Tools) -> "LinesParser":
        return LinesParser(tools)


LINES = Lines()


class LinesParser(ReplyParser):
    _closer = _END

    def __init__(self, tools: Tools) -> None:
        super().__init__(tools, _MARKS)

    @property
    def _form(self) -> str:  # type: ignore[override]
        return _usage(self._tool) if self._tool else _FORM

    def _opening(self, text: str, at: int) -> int:
        if text.startswith(_RESULT, at):
            return self._invented_result(text, at)
        found = _OPENING.match(text, at)
        if found is None or found[4] is not None:
            return self._hold(text, at)
        name = found[1]
        if not (found[3] and name in self._tools) and self._indent() is None:
            return self._pass(text, at, at + 1)
        self._begin_call(name or NAMELESS)
        if name and found[3]:
            self._newline, self._state = found[2] + "\n", self._first_line
        else:
            self._fail(f"the tool's name must stand alone after {_USE}")
        return found.end()

    def _at_end(self) -> None:
        if self._call is None and self._state == self._prose and self._held.startswith(_USE) and self._indent() == 0:
            name = self._held.removeprefix(_USE).strip()
            self._begin_call(name if name in self._tools else NAMELESS)
            self._stop(plain.CUT_OFF)
            return
        if self._call and self._held.strip() == _END:  # the last line needs no line break
            out = self._out
            self._out = out + self.feed("\n")
        super()._at_end()

    def _first_line(self, text: str, at: int) -> int:
        """It sets the call's margin, and whether names count in lower case."""
        found = _FIRST_LINE.match(text, at)
        assert found
        margin, key, end, brace, unfinished = found.groups()
        if unfinished is not None:
            self._held = margin + unfinished
        elif key:
            names = tuple(schema_of(self._tool)["properties"]) if self._tool and not key.isupper() else ()
            self._stops, self._marker = _patterns(self._newline, margin, names)
            self._begin_key(key)
        elif end:
            self._end_call()
        elif brace:
            self._begin_json(found.start(4), 1, self._member)
        else:
            self._fail("each value must follow its parameter's name and a colon")
        return found.end()

    def _begin_key(self, key: str) -> None:
        if key == _USE[:-1]:
            self._fail(f"{_END} is missing")
        elif name := _parameter_for(key, self._tool):
            self._begin_parameter(name, self._value_start)
        else:  # the value before it would be cut short, and not every tool refuses an unknown argument
            self._fail(f"{key} is not a parameter. Put a backslash before that line if it belongs to a value")

    def _value_start(self, text: str, at: int) -> int:
        """One space follows the colon. A value that begins on the next line does not begin with a line break."""
        self._state, self._on_next_line = self._value, text[at] in "\r\n"
        return at + (text[at] == " ")

    def _value(self, text: str, at: int) -> int:
        found = self._stops.search(text, at)
        end = len(text) if found is None else found.start()
        if self._on_next_line and end > at:
            self._on_next_line = False
            at += len(self._newline) if text.startswith(self._newline, at) else 0
        if found is None:
            self._write(text[at:])
            return end
        key, last, escape = found.groups()
        if key or last:
            self._end_parameter(text[at:end])
            self._begin_key(key) if key else self._end_call()
            return found.end()
        self._write(text[at:end])
        if not escape:
            return self._hold(text, end)
        self._write("" if self._on_next_line else self._newline)
        self._on_next_line, self._state = False, self._escape
        return found.end()

    def _escape(self, text: str, at: int) -> int:
        """A line began with a backslash, which is kept back until it is known whether a marker follows."""
        end = end_of(_BACKSLASHES, text, at)
        self._write(text[at:end])
        found = self._marker.match(text, end)
        if found and not (found[1] or found[2]):
            return self._hold(text, end)
        self._write("" if found else "\\")
        self._state = self._value
        return end


@functools.lru_cache(maxsize=64)
def _patterns(newline: str, margin: str, names: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Where a value may end, and what a backslash escapes. With no group set, a match is unfinished."""
    key = "|".join([_KEY, *(f"(?i:{re.escape(name)})" for name in names)])
    begun = _ANY_CASE_KEY if names else _KEY
    marker = rf"({key}):|({_END})(?=[ \t\r]{{0,8}}\n)|(?:{_END}[ \t\r]{{0,8}}|{begun})?\Z"
    indent = f"[ \\t]{{0,{len(margin)}}}" if margin else ""
    stops = rf"{newline}{indent}(?:{marker}|(\\))" + (r"|\r\Z" if newline == "\r\n" else "")
    return re.compile(stops), re.compile(marker)


def _parameter_for(key: str, tool: ToolSpec | None) -> str:
    """Empty if the tool has no such parameter, and does not say that it takes others."""
    if tool is None:
        return key.lower()
    if "keys" not in tool.cache:
        schema = schema_of(tool)
        takes_others = schema.get("additionalProperties", False) is not False or "patternProperties" in schema
        tool.cache["keys"] = {name.upper(): name for name in schema["properties"]}, takes_others
    names, takes_others = tool.cache["keys"]
    return str(names.get(key.upper(), key.lower() if takes_others or not names else ""))


def _is_writable(name: str, tool: ToolSpec | None) -> bool:
    key = name.upper()
    return bool(re.fullmatch(_KEY, key)) and key not in (_USE[:-1], _END) and _parameter_for(key, tool) == name


def _usage(tool: ToolSpec) -> str:
    names = list(schema_of(tool)["properties"])
    if all(_is_writable(name, tool) for name in names):
        lines = [f"{name.upper()}: ..." for name in names]
    else:
        lines = ["{" + ", ".join(f"{plain.dumps(name)}: ..." for name in names) + "}"]
    return "\n".join([f"{_USE} {tool.name}", *lines, _END])
