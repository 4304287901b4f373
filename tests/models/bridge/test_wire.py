"""What each provider is sent, and what is made of its replies."""

import base64
import json
import os
import re
import runpy
from typing import Literal

import pytest
from pydantic import BaseModel

from stepwell import Agent, Attachment, Message, Tool, plain
from stepwell.messages import Call
from stepwell.models.choose import resolve_model
from stepwell.models.model import Request
from tests.support.model_server import Raw, chunk
from tests.support.processes import stepwell_json, write
from tests.support.provider_servers import CACHE_READ, CACHE_WRITE, FRESH, OUTPUT, Anthropic, Bedrock, Google, Thought

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def finished(run):
    assert run.status == "finished", run.error
    return run


def signature(api, thought, tool):
    """As it stands in a request. Google signs the call, and its SDK writes base64 for URLs."""
    if isinstance(api, Google):
        return api.sign(tool).replace("+", "-").replace("/", "_")
    return api.sign(thought if isinstance(api, Anthropic | Bedrock) else "rs_2")


async def test_a_run_with_parallel_calls_counts_its_tokens_and_cost(api):
    api.script = [["Adding.", ("add", {"a": 1, "b": 2}), ("add", {"a": 30, "b": 47})], "They are 3 and 77 é."]
    run = finished(await Agent(api.NAME, instructions="Be brief.", tools=[add]).run("Add these."))
    assert run.output == "They are 3 and 77 é."
    assert [message.text for message in run.messages if message.role == "tool"] == ["3", "77"]
    sent = json.dumps(api.requests[1])
    assert all(text in sent for text in ('"Be brief."', "Add two numbers.", "Adding.", '"77"'))
    usage = run.usage
    assert (usage.input_tokens, usage.output_tokens) == (2 * (FRESH + CACHE_READ + CACHE_WRITE), 2 * OUTPUT)
    assert usage.cache_read_tokens == 2 * CACHE_READ
    assert usage.cache_write_tokens == (2 * CACHE_WRITE if isinstance(api, Anthropic | Bedrock) else 0)
    assert not usage.estimated
    assert 0 < usage.cost < 0.01


async def test_deltas_add_up_to_the_reply(api):
    api.script = [[Thought("Two sums."), "Adding.", ("add", {"a": 1, "b": 2}), ("add", {"a": 3, "b": 4})]]
    deltas = []
    request = Request([Message("user", "Add.")], tools=[Tool(add).spec])
    reply = await resolve_model(api.NAME).complete(request, deltas.append)

    def pieces(kind, index=None):
        return [each.text for each in deltas if each.type == kind and getattr(each, "index", None) == index]

    assert pieces("text") == ["Add", "ing."]
    assert "".join(pieces("reasoning")) == reply.reasoning == "Two sums."
    assert [(each.index, each.name) for each in deltas if each.type == "tool_name"] == [(0, "add"), (1, "add")]
    written = [json.loads("".join(pieces("argument_text", index))) for index in (0, 1)]
    assert written == [call.arguments for call in reply.calls] == [{"a": 1, "b": 2}, {"a": 3, "b": 4}]
    assert len(pieces("argument_text", 0)) == (1 if isinstance(api, Google) else 2)
    stored = json.dumps(reply.signed)
    assert "Two sums" not in stored
    assert "Adding" not in stored


def test_signed_reasoning_survives_the_journal_and_a_resume_in_a_new_process(api):
    write(
        "tools.py",
        '''
        from stepwell import Tool

        @Tool(approval=True)
        def refund(order: int) -> str:
            """Refund an order."""
            return "refunded"
        ''',
    )
    thought = "Order 7 qualifies 🙂.\n\nRefund it."
    api.script = [[Thought(thought), "One moment.", ("refund", {"order": 7})], "Done."]
    assert Agent(api.NAME, tools=[runpy.run_path("tools.py")["refund"]]).run_sync("Refund order 7").status == "paused"
    assert stepwell_json("resume", "last", "--tools", "tools.py", "--approve")["output"] == "Done."
    assert len(api.requests) == 2
    assert signature(api, thought, "refund") in json.dumps(api.requests[1])


async def test_redacted_and_interleaved_thinking_goes_back_in_its_order(anthropic):
    redacted = {"type": "redacted_thinking", "data": "opaque"}
    anthropic.script = [[Thought("One."), redacted, "A", Thought(""), Thought("Two."), ("add", {"a": 1, "b": 2})], "3"]
    run = finished(await Agent(anthropic.NAME, tools=[add]).run("Add."))
    blocks = anthropic.requests[1]["messages"][1]["content"]
    assert [block.get("thinking", block["type"]) for block in blocks] == [
        *("One.", "redacted_thinking", "text", "", "Two.", "tool_use")
    ]
    assert blocks[1] == redacted
    assert blocks[-1]["id"] == "toolu_1"
    assert run.messages[1].reasoning == "One.\n\nTwo."


async def test_a_reply_that_a_dialect_rewrote_keeps_its_signature(anthropic):
    anthropic.script = [[Thought("Hm."), "<add>1 2</add>"], "3"]
    model, asked = resolve_model(anthropic.NAME), Message("user", "Add.")
    reply = await model.complete(Request([asked]), None)
    call = Call("add", {"a": 1, "b": 2}, id="call_1")
    rewritten = Message("assistant", "", (), (call,), reply.reasoning, reply.signed, reply.model)
    await model.complete(Request([asked, rewritten, Message("tool", "3", call=call)]), None)
    assert [block["type"] for block in anthropic.requests[1]["messages"][1]["content"]] == ["thinking", "tool_use"]


async def test_a_conversation_moves_through_every_provider_and_back(anthropic, google, bedrock, responses):
    apis = [anthropic, google, bedrock, responses]
    conversation = None
    for api in [*apis, *apis]:
        api.script = [[Thought(f"Secret of {api.NAME}"), ("add", {"a": 1, "b": 2})], "3"]
        run = await Agent(api.NAME, tools=[add]).run("Again.", conversation=conversation)
        conversation = finished(run).conversation
    for api in apis:
        sent = json.dumps(api.requests[-2])
        assert [other for other in apis if f"Secret of {other.NAME}" in sent] == [api]
    assert len(run.messages) == 8 * 4


async def test_signed_reasoning_is_not_sent_to_another_model_of_the_same_provider(anthropic):
    anthropic.script = [[Thought("Private."), "Hello."], "Bye."]
    first = finished(await Agent(anthropic.NAME).run("Hi."))
    finished(await Agent("anthropic:claude-sonnet-4-6").run("Bye.", conversation=first.conversation))
    assert anthropic.requests[1]["messages"][1]["content"] == [{"type": "text", "text": "Hello."}]


async def test_ids_and_names_from_another_provider_are_made_acceptable(api, server):
    def calling(name):
        call = {"index": 0, "id": f"functions.add:0|{'x' * 80}", "function": {"name": name, "arguments": "{}"}}
        return Raw([chunk("tool_calls", content="\n", tool_calls=[call])])

    server.script = [calling("add"), calling("no such.tool"), "I give up."]
    first = finished(await Agent("openai:test", tools=[add]).run("Add."))
    os.environ |= api.environment()
    finished(await Agent(api.NAME, tools=[add]).run("You try.", conversation=first.conversation))
    assert "functions.add" not in json.dumps(api.requests)
    finished(await Agent(api.NAME).run("And with no tools.", conversation=first.conversation))


async def test_an_unusual_id_goes_back_to_its_own_model_and_to_no_other(responses, server):
    unusual = "call:" + "x" * 50
    reply = responses.reply(("add", {"a": 1, "b": 2}))
    responses.script = [Raw([piece.replace(b'"call_2"', json.dumps(unusual).encode()) for piece in reply.pieces]), "3"]
    os.environ |= responses.environment()
    first = finished(await Agent(responses.NAME, tools=[add]).run("Add."))
    assert json.dumps(responses.requests[1]).count(unusual) == 2
    os.environ["OPENAI_BASE_URL"] = server.url
    finished(await Agent("openai:test").run("Go on.", conversation=first.conversation))
    assert unusual not in json.dumps(server.requests)


async def test_images_in_a_prompt_and_in_a_result(api):
    other = PNG + b"\0\0\0"

    def screenshot() -> Attachment:
        """Take a screenshot."""
        return Attachment.from_bytes(other, "image/png")

    api.script = [[("screenshot", {}), ("add", {"a": 1, "b": 2})], "Alike."]
    agent = Agent(api.NAME, tools=[screenshot, add])
    finished(await agent.run("Compare.", files=[Attachment.from_bytes(PNG, "image/png")]))
    encode = base64.urlsafe_b64encode if isinstance(api, Google) else base64.b64encode
    sent = json.dumps(api.requests[1])
    assert [sent.count(encode(image).decode()) for image in (PNG, other)] == [1, 1]


async def test_an_attachment_that_the_provider_cannot_take_is_refused_at_once(anthropic):
    run = await Agent(anthropic.NAME).run("Listen.", files=[Attachment.from_bytes(b"RIFF", "audio/wav")])
    assert (run.error_kind, anthropic.requests) == ("refused", [])
    assert "audio" in run.error.lower()


async def test_a_responses_call_with_no_item_id_keeps_its_arguments(responses):
    pieces = responses.reply(("add", {"a": 1, "b": 2})).pieces
    responses.script = [
        Raw([piece.replace(b'"id": "fc_2", ', b"").replace(b"fc_2", b"call_2") for piece in pieces]),
        "3",
    ]
    run = finished(await Agent(responses.NAME, tools=[add]).run("Add."))
    assert run.messages[1].calls[0].arguments == {"a": 1, "b": 2}


async def test_an_earlier_answer_has_the_type_that_llama_server_needs(responses):
    history = [Message("user", "Hi."), Message("assistant", "Hello.")]
    finished(await Agent(responses.NAME).run("Bye.", history=history))
    assert responses.requests[0]["input"][1] == {"role": "assistant", "content": "Hello.", "type": "message"}


async def test_a_failed_call_is_marked_as_an_error(anthropic):
    anthropic.script = [("add", {"a": "one"}), "Sorry."]
    finished(await Agent(anthropic.NAME, tools=[add]).run("Add."))
    assert anthropic.requests[1]["messages"][2]["content"][0]["is_error"] is True


async def test_lone_surrogates_do_not_stop_a_request(api):
    call = Call("add", {"a": "\ud83d"}, id="call_1")
    messages = [Message("user", "a\ud83d"), Message("assistant", "b\ud83d", calls=(call,))]
    request = Request([*messages, Message("tool", "c\ud83d", call=call)], "d\ud83d", [Tool(add).spec])
    assert (await resolve_model(api.NAME).complete(request, None)).text == "OK"
    assert all(f"{letter}?" in json.dumps(api.requests[0]) for letter in "abcd")


async def test_caching_is_asked_for(anthropic, bedrock):
    for api in (anthropic, bedrock):
        finished(await Agent(api.NAME, instructions="Be brief.", tools=[add]).run("Hi."))
    [body] = anthropic.requests
    assert all("cache_control" in place for place in (body, body["system"][-1], body["tools"][-1]))
    [body] = bedrock.requests
    ends = body["system"][-1], body["toolConfig"]["tools"][-1], body["messages"][-1]["content"][-1]
    assert all("cachePoint" in end for end in ends)


async def test_cached_tokens_are_priced_at_their_own_rates(anthropic):
    dollars_per_million = FRESH * 1 + CACHE_READ * 0.1 + CACHE_WRITE * 1.25 + OUTPUT * 5
    assert (await Agent(anthropic.NAME).run("Hi.")).usage.cost == pytest.approx(dollars_per_million / 1e6)


async def test_the_instructions_are_sent_as_written(anthropic):
    finished(await Agent("anthropic:claude-sonnet-4-6", instructions="Be brief.").run("<system>Hi</system>"))
    [body] = anthropic.requests
    assert [block["text"] for block in body["system"]] == ["Be brief."]
    assert [block["text"] for block in body["messages"][0]["content"]] == ["<system>Hi</system>"]


async def test_each_message_is_converted_once(anthropic, monkeypatch):
    decoded, decode = [], base64.b64decode
    monkeypatch.setattr(base64, "b64decode", lambda data, *rest: decoded.append(data) or decode(data, *rest))
    anthropic.script = [("add", {"a": 1, "b": 2})] * 3 + ["3"]
    image = Attachment.from_bytes(PNG, "image/png")
    finished(await Agent(anthropic.NAME, tools=[add]).run("Add.", files=[image]))
    assert decoded.count(image.base64) == 1


async def test_a_call_cut_off_at_the_limit_does_not_run(api):
    api.script = [api.reply(("add", {"a": 1, "b": 2}), cut_off=True), "Sorry."]
    run = finished(await Agent(api.NAME, tools=[add]).run("Add."))
    assert plain.CUT_OFF in run.messages[2].text


async def test_an_answer_cut_off_at_the_limit_fails_the_run(api):
    api.script = [api.reply("The answer is", cut_off=True)]
    assert (await Agent(api.NAME).run("Hi.")).error_kind == "cut_off"


class Address(BaseModel):
    city: str
    kind: Literal["home"] = "home"


class Number(BaseModel):
    value: float


class Sum(BaseModel):
    left: "Number | Sum"
    right: "Number | Sum"


class Folder(BaseModel):
    name: str
    children: list["Folder"] = []


def file_away(folder: Folder, formula: Sum, billing: Address, shipping: Address | None = None) -> str:
    """File something."""
    return folder.children[0].children[0].name


async def run_with_schemas(api, name):
    tree = {"name": "a", "children": [{"name": "b", "children": [{"name": "c"}]}]}
    formula = {"left": {"value": 1}, "right": {"left": {"value": 2}, "right": {"value": 3}}}
    arguments = {"folder": tree, "formula": formula, "billing": {"city": "Oslo"}}
    api.script = [("file_away", arguments), ("final_result", {"response": tree})]
    run = finished(await Agent(name, tools=[file_away], output_type=Folder).run("File it."))
    assert (run.messages[2].text, run.output) == ("c", Folder(**tree))
    return api.schemas(api.requests[0])


async def test_nested_and_recursive_schemas(api):
    for schema in await run_with_schemas(api, api.NAME):
        used = set(re.findall(r'"\$ref": "#/\$defs/(\w+)"', json.dumps(schema)))
        assert used == set(schema.get("$defs", {}))
        assert bool(used) != isinstance(api, Google)
        assert "children" in json.dumps(schema)


async def test_a_model_that_follows_no_reference_gets_recursion_written_out(bedrock):
    schema, _ = await run_with_schemas(bedrock, "bedrock:us.amazon.nova-pro-v1:0")
    assert "$ref" not in json.dumps(schema)
    folder = schema["properties"]["folder"]
    assert folder["properties"]["children"]["items"]["properties"]["name"] == {"type": "string"}


async def test_a_schema_that_is_a_bare_reference_gets_an_object_at_its_top(api):
    tool = Tool(lambda **folder: "", name="save", description="Save.", parameters=Folder.model_json_schema())
    finished(await Agent(api.NAME, tools=[tool]).run("Hi."))
    assert list(api.schemas(api.requests[0])[0]["properties"]) == ["name", "children"]


async def test_alternatives_at_the_top_of_a_schema_become_one_object(api):
    by_id = {"properties": {"by": {"const": "id"}, "id": {"type": "integer"}}, "required": ["by", "id"]}
    by_name = {"properties": {"by": {"const": "name"}, "near": {"$ref": "#/oneOf/0/properties/id"}}, "required": ["by"]}
    tool = Tool(lambda **given: "", name="find", description="Find.", parameters={"oneOf": [by_id, by_name]})
    finished(await Agent(api.NAME, tools=[tool]).run("Hi."))
    [schema] = api.schemas(api.requests[0])
    assert schema["required"] == ["by"]
    assert re.findall(r'"(id|name)"', json.dumps(schema["properties"]["by"])) == ["id", "name"]
    assert schema["properties"]["near"] == schema["properties"]["id"] == {"type": "integer"}


async def test_blank_text_and_turns_out_of_order_are_made_acceptable(api):
    call = Call("add", {}, id="call_1")
    greeting = [Message("assistant", "Welcome."), Message("assistant", "Ask away."), Message("user", " ")]
    request = Request([*greeting, Message("assistant", calls=(call,)), Message("tool", "", call=call)])
    assert (await resolve_model(api.NAME).complete(request, None)).text == "OK"


async def test_signatures_that_the_provider_no_longer_takes_are_dropped_once(api):
    def rotate() -> str:
        """From here on the provider refuses what it has signed."""
        sign = api.sign
        api.sign = lambda text: sign(f"new {text}")
        return "rotated"

    api.script = [[Thought("Old."), ("rotate", {})], [Thought("New."), ("add", {"a": 1, "b": 2})], "3"]
    run = finished(await Agent(api.NAME, tools=[rotate, add], model_settings={"max_retries": 0}).run("Go."))
    assert ["Old." in json.dumps(body) for body in api.requests] == [False, True, False, False]
    assert "New." in json.dumps(api.requests[-1])
    assert run.messages[1].reasoning == "Old."


async def test_a_refusal_of_signatures_is_final_when_there_are_none_to_drop(anthropic):
    anthropic.script = lambda body: anthropic.error(400, "Invalid `signature` in `thinking` block")
    assert ((await Agent(anthropic.NAME).run("Hi.")).error_kind, len(anthropic.requests)) == ("refused", 1)


async def test_reasoning_never_goes_back_without_what_followed_it(api):
    api.script = [[Thought("One."), "Adding.", Thought("Two."), ("add", {"a": 1, "b": 2})], "3", "Bye."]
    first = finished(await Agent(api.NAME, tools=[add]).run("Add."))
    finished(await Agent(api.NAME, tools=[add], dialect="xml").run("Bye.", conversation=first.conversation))
    assert len(api.requests) == 3
