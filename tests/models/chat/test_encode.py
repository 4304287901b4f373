"""What an earlier request left in its messages never shows in a later one."""

import json
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from stepwell.messages import Attachment, Call, Message
from stepwell.models.chat.encode import request_body
from stepwell.models.model import Request

MODELS = st.sampled_from(["a:x", "b:y"])
CHANGES = st.sampled_from(["user", "reply", "result", "picture", "ask", "ask", "drop", "rewrite"])


def body(messages, model="a:x", instructions=""):
    return json.loads(request_body(Request(messages, instructions), model, {"model": "m"}, "max_tokens"))


@given(st.lists(st.tuples(CHANGES, MODELS, st.integers(0, 9)), min_size=10, max_size=40))
def test_a_body_is_that_of_messages_never_sent_before(changes):
    messages = [Message("user", "Go")]
    for number, (change, model, at) in enumerate(changes):
        last = messages[-1]
        if change == "user":
            messages.append(Message("user", str(number)))
        elif change == "reply":
            messages.append(Message("assistant", calls=(Call("f", {}, f"id{number}", f"wire{number}"),), model=model))
        elif change in ("result", "picture") and (last.calls or last.call):
            shown = (Attachment("image/png", "AAAA"),) if change == "picture" else ()
            messages.append(Message("tool", str(number), shown, call=last.call or last.calls[0]))
        elif change == "drop":
            del messages[at + 1 :]
        elif change == "rewrite" and at < len(messages):
            messages[at] = replace(messages[at], text=f"again {number}")
        elif change == "ask":
            assert body(messages, model) == body([replace(each) for each in messages], model)
    assert body(messages) == body([replace(each) for each in messages])


def test_a_message_replaced_in_place_is_sent_as_it_is_now():
    messages = [Message("user", "Go"), Message("assistant", "Old"), Message("user", "More")]
    body(messages)
    messages[1] = Message("assistant", "New")
    messages += Message("assistant", "Next"), Message("user", "Last")
    assert [each["content"] for each in body(messages)["messages"]] == ["Go", "New", "More", "Next", "Last"]


def test_instructions_and_messages_may_each_be_absent():
    assert body([])["messages"] == []
    assert body([], instructions="Be brief")["messages"] == [{"role": "system", "content": "Be brief"}]
