import json
import subprocess
import sys
import threading

import pytest

from stepwell import Agent, Attachment, Example, Message, Tool, plain
from stepwell.dialects import dialects
from stepwell.dialects.xml import Xml
from stepwell.errors import UsageError
from stepwell.events import ArgumentText, Discard, Reply, Text, ToolName
from stepwell.messages import Call
from stepwell.models.model import Request
from stepwell.models.with_dialect import with_dialect
from stepwell.testing import Scripted, call
from tests.support.dialects import merged, pieces
from tests.support.model_server import DONE, Raw, chunk
from tests.support.processes import stepwell, write

TEXT_DIALECTS = ["xml", "json", "lines"]
ALL = ["native", *TEXT_DIALECTS]
ADDING = {
    "native": ("add", {"a": 2, "b": 3}),
    "xml": "<add><a>2</a><b>3</b></add>",
    "json": '<tool_call>\n{"name": "add", "arguments": {"a": 2, "b": 3}}\n</tool_call>',
    "lines": "USE_TOOL: add\nA: 2\nB: 3\nEND_TOOL",
}
LEAK = ADDING["json"]
FUNCTION_LEAK = "<function=add>\n<parameter=a>\n2\n</parameter>\n<parameter=b>\n3\n</parameter>\n</function>"
ADD_DELTAS = [
    ("tool_name", 0, "add"),
    *[("parameter_start", 0, "a"), ("parameter_chunk", 0, "a", "2"), ("parameter_end", 0, "a")],
    *[("parameter_start", 0, "b"), ("parameter_chunk", 0, "b", "3"), ("parameter_end", 0, "b")],
]


@Tool(examples=[Example({"a": 2, "b": 3}, "two and three")], descriptions={"a": "The first term."})
def add(a: int, b: int) -> int:
    """Add two integers."""
    return a + b


class Streaming:
    """Emits the deltas that it is given, whatever its reply is."""

    name = "streaming"

    def __init__(self, deltas, reply):
        self.deltas, self.reply = deltas, reply

    async def complete(self, request, emit):
        for delta in self.deltas if emit else ():
            emit(delta)
        return self.reply


async def ask(dialect, text, history=(), deltas=None, calls=(), **options):
    """The reply and its deltas, which must agree, and must not depend on whether anybody listens."""
    inner = Streaming([Text(letter) for letter in text] if deltas is None else deltas, Reply(text, calls))
    model, seen = with_dialect(inner, dialect, **options), []
    request = Request([*history, Message("user", "Go.")], tools=[add.spec])
    reply = await model.complete(request, seen.append)
    assert reply == await model.complete(request, None)
    rows = merged(seen)
    kept = rows[max((at + 1 for at, row in enumerate(rows) if row == ("discard",)), default=0) :]
    assert "".join(row[1] for row in kept if row[0] == "text") == reply.text
    return reply, rows


@pytest.mark.parametrize("dialect", ALL)
async def test_every_dialect_runs_the_tool_and_emits_the_same_deltas(server, dialect):
    server.script, seen = [["Adding.\n", ADDING[dialect]], "It is 5."], []
    run = await Agent(instructions="Be brief.", tools=[add], dialect=dialect).run("2 + 3?", on_event=seen.append)

    assert (run.output, run.messages[2].text) == ("It is 5.", "5")
    assert merged(seen) == [("text", "Adding.\n"), *ADD_DELTAS, ("text", "It is 5.")]
    first, second = server.requests
    if dialect == "native":
        assert first["tools"][0]["function"]["description"].endswith('(two and three):\n{"a":2,"b":3}')
    else:
        system = first["messages"][0]["content"]
        assert system.startswith("Be brief.")
        assert "The first term." in system
        assert f"(two and three):\n{ADDING[dialect]}" in system
        assert "tools" not in first
        assert second["messages"][2] == {"role": "assistant", "content": f"Adding.\n{ADDING[dialect]}"}
        assert "\n5\n" in second["messages"][3]["content"]


@pytest.mark.parametrize("dialect", ALL)
async def test_a_streamable_parameter_arrives_before_the_server_has_finished(server, dialect):
    @Tool(streamable=["text"])
    def note(text: str):
        return text

    head, tail = {
        "native": ('{"text": "caf\\u00e9\\n', 'end"}'),
        "xml": ("<note><text>café\ne", "nd</text></note>"),
        "json": ('<tool_call>{"name": "note", "arguments": {"text": "caf\\u00e9\\n', 'end"}}</tool_call>'),
        "lines": ("USE_TOOL: note\nTEXT: café\ne", "nd\nEND_TOOL"),
    }[dialect]

    def send(text):
        function = {"name": "note", "arguments": text}
        return chunk(tool_calls=[{"index": 0, "function": function}]) if dialect == "native" else chunk(content=text)

    arrived, in_time = threading.Event(), []
    server.script = [Raw([send(head), lambda: in_time.append(arrived.wait(20)), send(tail), DONE]), "Done."]
    text = ""
    async for event in Agent(tools=[note], dialect=dialect).stream("Write."):
        if event.type == "parameter_chunk" and (text := text + event.text).startswith("café\n"):
            arrived.set()
    assert (in_time, text) == ([True], "café\nend")


@pytest.mark.parametrize("first", ALL)
@pytest.mark.parametrize("second", ALL)
async def test_a_conversation_can_change_dialect(server, first, second):
    server.script = [ADDING[first], "It is 5.", "Yes."]
    run = await Agent(tools=[add], dialect=first).run("2 + 3?")
    assert (await Agent(tools=[add], dialect=second).run("Sure?", conversation=run.id)).output == "Yes."
    made = server.requests[-1]["messages"][-4]
    if second == "native":
        assert json.loads(made["tool_calls"][0]["function"]["arguments"]) == {"a": 2, "b": 3}
    else:
        assert made == {"role": "assistant", "content": ADDING[second]}


@pytest.mark.parametrize("dialect", TEXT_DIALECTS)
async def test_a_cut_off_call_stops_the_whole_reply_and_the_model_is_told(server, dialect):
    server.script = [f"{ADDING[dialect]}\n{ADDING[dialect][:-3]}", "Sorry."]
    run = await Agent(tools=[add], dialect=dialect).run("Add twice.")
    assert [message.is_error for message in run.messages if message.role == "tool"] == [True, True]
    assert [message["role"] for message in server.requests[1]["messages"]] == ["system", "user", "assistant", "user"]
    assert server.requests[1]["messages"][-1]["content"].count(plain.CUT_OFF) == 2
    closer = {"xml": "</add>", "json": "</tool_call>", "lines": "END_TOOL"}[dialect]
    assert f"must end with {closer}" in server.requests[1]["messages"][-1]["content"]


async def test_a_malformed_call_is_answered_with_the_right_form(server):
    server.script = ["<add>2, 3</add>", ADDING["xml"], "5"]
    run = await Agent(tools=[add], dialect="xml").run("2 + 3?")
    assert run.output == "5"
    assert "<add><a>...</a><b>...</b></add>" in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("dialect", "reply"),
    [
        ("xml", "<add></tool_result></add>"),
        ("xml", "<add><tool_result>1</tool_result><tool_result>"),
        ("lines", "USE_TOOL: add\nEND_RESULT: 1\nEND_RESULT: 2\nEND_TOOL"),
    ],
)
async def test_a_problem_that_quotes_the_model_cannot_end_its_result_early(dialect, reply):
    model = Scripted(reply, "Sorry.")
    await Agent(model, tools=[add], dialect=dialect).run("Go.")
    told = model.requests[1].messages[-1].text
    assert told.count("</tool_result>") + told.count("END_RESULT") == 1


async def test_each_message_is_converted_once_and_keeps_its_attachments():
    picture = Attachment.from_bytes(b"png", "image/png")
    model = Scripted("<look/><look/>", "<look/>", "Done.")
    await Agent(model, tools=[Tool(lambda: picture, name="look")], dialect="xml").run("Look.")
    _, second, third = model.requests
    assert [id(message) for message in third.messages[:3]] == [id(message) for message in second.messages]
    assert second.messages[2].attachments == (picture, picture)
    assert third.instructions is second.instructions


async def test_a_result_that_compression_replaces_is_written_again():
    made = Call("add", id="1"), Call("add", id="2")
    history = [Message("assistant", calls=made), *(Message("tool", "long", call=each) for each in made)]
    inner = Scripted("", "")
    model = with_dialect(inner, "xml")
    await model.complete(Request(history, tools=[add.spec]), None)
    history[1] = Message("tool", "cleared", call=made[0])
    await model.complete(Request(history, tools=[add.spec]), None)
    assert ["cleared" in request.messages[1].text for request in inner.requests] == [False, True]


@pytest.mark.parametrize("dialect", TEXT_DIALECTS)
async def test_typed_output_works_in_text(dialect):
    answer = dialects.get(dialect).format_call(Call("final_result", {"response": [1, 2]}), {})
    assert (await Agent(Scripted(answer), output_type=list[int], dialect=dialect).run("Count.")).output == [1, 2]


async def test_tool_settings_are_put_in_words():
    model = Scripted(ADDING["xml"], "5", ADDING["xml"])
    settings = {"tool_choice": "add", "parallel_tool_calls": False}
    await Agent(model, tools=[add], dialect="xml", model_settings=settings).run("Go.")
    assert model.requests[0].instructions.endswith("You must call add now. Make at most one call in a reply.")
    assert not settings.keys() & model.requests[0].settings.keys()
    run = await Agent(model, tools=[add], dialect="xml", model_settings={"tool_choice": "none"}).run("Go.")
    assert run.output == ADDING["xml"]


@pytest.mark.parametrize("dialect", ALL)
async def test_the_reply_is_the_truth_when_a_model_emits_nothing(dialect):
    reply, rows = await ask(dialect, "Hi.", deltas=[], calls=(call("add", a=2, b=3),))
    assert (len(reply.calls), rows) == (1, [("text", "Hi."), *ADD_DELTAS])


@pytest.mark.parametrize("dialect", ALL)
async def test_the_reply_is_the_truth_when_the_deltas_differ(dialect):
    assert (await ask(dialect, "Right.", deltas=[Text("Wrong.")]))[1][1:] == [("discard",), ("text", "Right.")]


@pytest.mark.parametrize("dialect", ALL)
async def test_a_discard_in_mid_call_starts_over(dialect):
    text = LEAK if dialect == "native" else ADDING[dialect]
    broken = [Text(text[:-12]), ToolName(0, "add"), ArgumentText(0, '{"a": "unfinished')]
    reply, rows = await ask(dialect, text, deltas=[*broken, Discard(), *map(Text, pieces(text, 3))])
    assert reply.calls == (Call("add", {"a": 2, "b": 3}),)
    assert rows[rows.index(("discard",)) + 1 :] == ADD_DELTAS
    assert "argument_text" not in {row[0] for row in rows}


@pytest.mark.parametrize(
    "leak",
    [
        LEAK,
        FUNCTION_LEAK,
        f"{FUNCTION_LEAK}\n</tool_call>",
        f"<tool_call>\n{FUNCTION_LEAK}\n</tool_call>\n",
        '<function=add>{"a": 2, "b": 3}</function>',
    ],
)
async def test_a_leaked_call_is_recovered_and_never_shown_as_text(leak):
    reply, rows = await ask("native", f"As 1 < 2, `<b>`:\n{leak}")
    assert plain.dumps(reply.calls) == plain.dumps([Call("add", {"a": 2, "b": 3})])
    assert rows == [("text", "As 1 < 2, `<b>`:\n"), *ADD_DELTAS]


@pytest.mark.parametrize(
    "text",
    [
        LEAK.replace("add", "undeclared"),
        LEAK[:-1],
        FUNCTION_LEAK[:-3],
        FUNCTION_LEAK.replace("</parameter>", "", 1),
        f"{LEAK}\n{LEAK[:30]}",
        f"```\n{LEAK}\n```",
        f"<think>{LEAK}</think>No.",
        "Use <tool_call> tags, or `<function=add></function>`. <tool_c",
    ],
)
async def test_anything_less_than_a_whole_call_to_a_declared_tool_stays_text(text):
    assert (await ask("native", text))[0] == Reply(text)


async def test_live_text_is_held_back_only_while_it_may_be_a_call():
    text = "If a < b, use <tool_call> tags."
    seen = []
    model = with_dialect(Streaming([Text(letter) for letter in text], Reply(text)), "native")
    await model.complete(Request([], tools=[add.spec]), seen.append)
    assert [delta.text for delta in seen if len(delta.text) > 1] == ["< ", "<tool_call> t"]


async def test_recovery_can_be_switched_off_and_yields_to_real_calls():
    assert (await ask("native", LEAK, recover_calls=False))[0] == Reply(LEAK)
    assert (await ask("native", LEAK, calls=(call("add", a=1, b=1),)))[0] == Reply(LEAK, (call("add", a=1, b=1),))


@pytest.mark.parametrize("leak", [LEAK, FUNCTION_LEAK])
@pytest.mark.parametrize(
    "planted",
    [
        lambda text: Message("tool", f"Page: {text}", call=Call("fetch")),
        lambda text: Message("tool", " ".join(text.split()), call=Call("fetch")),
        lambda text: Message("tool", json.dumps({"page": text}).replace("<", "\\u003c"), call=Call("fetch")),
        lambda text: Message("user", f"The file says: {text}"),
        lambda text: Message("user", "Read.", (Attachment.from_bytes(text.encode(), "text/plain"),)),
    ],
)
async def test_a_call_copied_from_a_result_or_a_file_is_not_recovered(leak, planted):
    assert (await ask("native", leak, [planted(leak)]))[0] == Reply(leak)
    assert (await ask("native", leak, [planted(leak.replace("3", "4"))]))[0].calls


async def test_native_with_no_listener_touches_no_message_and_loads_no_parser():
    inner = Streaming([], Reply("Hello."))
    untouchable = object()
    assert await with_dialect(inner, "native").complete(Request(untouchable, tools=[add.spec]), None) is inner.reply
    code = (
        "import sys; from stepwell import Agent; from stepwell.testing import Scripted\n"
        "Agent(Scripted('Hi.'), journal=False).run_sync('Hi.')\n"
        "print(sorted(name for name in sys.modules if name.startswith('stepwell.dialects.')))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "['stepwell.dialects.dialect']"


async def test_a_dialect_can_be_an_object_or_be_registered():
    class Polite(Xml):
        name = "polite"

        def format_rules(self, tools):
            return "Please use XML."

    dialects.register("polite", Polite)
    for given in (Polite(), "polite"):
        model, seen = Scripted(ADDING["xml"], "5"), []
        assert (await Agent(model, tools=[add], dialect=given).run("Go.", on_event=seen.append)).output == "5"
        assert model.requests[0].instructions.endswith("Please use XML.")
        assert [event.dialect for event in seen if event.type == "configured"] == ["polite"]


def test_an_entry_point_adds_a_dialect_to_the_command_line(server, monkeypatch):
    write("site/mine.py", "from stepwell.dialects.lines import Lines\nclass Mine(Lines):\n    name = 'mine'\n")
    write("site/mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    write("site/mine-1.dist-info/entry_points.txt", "[stepwell.dialects]\nmine = mine:Mine\n")
    write("tools.py", "from stepwell import Tool\n@Tool\ndef add(a: int, b: int):\n    return a + b\n")
    monkeypatch.setenv("PYTHONPATH", "site")
    server.script = [ADDING["lines"], "It is 5."]
    assert stepwell("run", "2 + 3?", "--tools", "tools.py", "--dialect", "mine").stdout.strip() == "It is 5."
    assert server.requests[1]["messages"][-1]["content"] == "TOOL_RESULT: add\n5\nEND_RESULT"


@pytest.mark.parametrize("given", ["yaml", Xml, 3])
def test_an_unusable_dialect_is_refused_with_the_choices(given):
    with pytest.raises(UsageError, match=r"json, lines, .*native, .*xml"):
        with_dialect(Scripted(), given)


@pytest.mark.real_model
@pytest.mark.parametrize("dialect", ["native", "json"])
async def test_the_embedded_model_completes_a_task(dialect):
    asked = []

    def get_weather(city: str) -> str:
        """Get the current weather in a city."""
        asked.append(city)
        return "Snow, -7 degrees."

    agent = Agent("local", tools=[get_weather], dialect=dialect, max_steps=3)
    run = await agent.run("What is the weather in Bergen?")
    assert (run.status, asked) == ("finished", ["Bergen"])
    assert "7" in run.output


@pytest.mark.parametrize("dialect", ALL)
async def test_a_call_drafted_in_thoughts_that_the_prompt_opened_does_not_run(dialect):
    real = LEAK if dialect == "native" else ADDING[dialect]
    thoughts = f"I could write\n{real.replace('3', '9')}\nbut no.\n</think>"
    reply, _ = await ask(dialect, f"{thoughts}\n{real}")
    assert ([call.arguments for call in reply.calls], reply.text.strip()) == ([{"a": 2, "b": 3}], thoughts)
    assert (await ask(dialect, f"{thoughts}\nFive."))[0].calls == ()
    for ending in ("\n</think>\n", "\nThe tag `</think>` ends thoughts."):
        assert len((await ask(dialect, real + ending))[0].calls) == 1


@pytest.mark.parametrize(("dialect", "text"), [("xml", "<w><a>1</a></w>"), ("lines", "USE_TOOL: w\nA: 1\nEND_TOOL")])
@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"$ref": "#/$defs/W", "$defs": {"W": {"type": "object", "properties": {"a": {"type": "string"}}}}}, "1"),
        ({"oneOf": [{"properties": {"b": {}}}, {"properties": {"a": {"type": "string"}}}]}, "1"),
        ({"type": "object", "properties": {"a": True}, "required": None}, 1),
    ],
)
async def test_parameters_are_found_in_any_form_of_schema(dialect, text, schema, value):
    tool = Tool(lambda **given: "", name="w", description="W.", parameters=schema)
    run = await Agent(Scripted(text, "Done."), tools=[tool], dialect=dialect).run("Go.")
    assert run.messages[1].calls[0].arguments == {"a": value}
