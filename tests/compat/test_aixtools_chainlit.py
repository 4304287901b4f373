"""`aixtools.app` and the display helpers, in Chromium."""

import contextlib
import subprocess
from pathlib import Path

import pytest

import aixtools
from aixtools.agents.agent import get_agent
from aixtools.utils.chainlit.cl_agent_show import show_agent_response, show_run
from aixtools.utils.chainlit.cl_utils import cl_step, format_message
from stepwell.errors import UsageError
from stepwell.mcp.listening import listen
from tests.support.browser import chromium
from tests.support.chat_page import CHAINLIT_PYTHON, needs_chat_page, press, say, shown, status_of, tab
from tests.support.processes import stepwell, wait_until, write
from tests.support.serving import serving

OWN_APP = """
    import chainlit as cl
    from aixtools.agents.agent import get_agent
    from aixtools.utils.chainlit.cl_agent_show import show_agent_response, show_run
    from aixtools.utils.chainlit.cl_utils import cl_step, format_message
    from stepwell import Tool

    @cl_step(name="ledger")
    def book(order: int):
        return f"booked {order}"

    @cl_step
    async def warm_up():
        return "warm"

    agent = get_agent(tools=[Tool(book, approval=True)])

    @cl.on_message
    async def answer(message):
        await cl.Message(format_message(content=f"*{await warm_up()}*", message_type="info")).send()
        nodes = await show_run(agent, message.content, cl.Message(""))
        await show_agent_response(response=f"<b>{nodes[-1].data.output}", metadata={"model": "m_1", "tokens": 150})
"""


def in_chromium(test):
    for mark in needs_chat_page:
        test = mark(test)
    return test


def test_format_message_labels_text_and_keeps_it_text():
    assert format_message(content="1 * [a]", message_type="warning") == "**Warning:** 1 \\* \\[a\\]"
    with pytest.raises(UsageError, match="'info', 'success'"):
        format_message("x", "shout")


async def test_outside_a_chat_the_helpers_fall_back_or_say_what_is_missing(server, capsys):
    async def later(x):
        return x + 1

    assert (cl_step(lambda x: x * 2)(2), await cl_step(name="n")(later)(2)) == (4, 3)
    await show_agent_response(response="Hi.", metadata={"tokens": 150})
    assert capsys.readouterr().out == "Hi.\ntokens: 150\n"
    with pytest.raises(UsageError, match="on_message"):
        await show_run(get_agent(), "Hi.")
    assert "stepwell[chainlit]" in stepwell("serve", "--chat", "--port", "0", expect=2).stderr


@in_chromium
@pytest.mark.parametrize(
    "words",
    [
        ("-m", "aixtools.app"),
        pytest.param(("-m", "chainlit", "run", Path(aixtools.__file__).with_name("app.py")), marks=pytest.mark.slow),
    ],
)
def test_the_ready_app_answers_and_is_closed_to_other_hosts(server, words, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    server.script = ["Hello there."]
    with serving("--port", "0", command=(CHAINLIT_PYTHON, *words)) as process:
        with chromium() as browser, tab(browser, process.origin) as page:
            say(page, "Hi.")
            shown(page, "Hello there.")
        assert status_of(f"{process.origin}/chat/", Host="evil.example") == 403


@in_chromium
def test_the_helpers_show_a_run_in_an_app_of_ones_own(server):
    server.script = [("book", {"order": 7}), "It is booked."]
    listener, origin = listen("127.0.0.1", 0)
    listener.close()
    words = ["-m", "chainlit", "run", write("mine.py", OWN_APP), "--headless", "--port", origin.rpartition(":")[2]]
    with subprocess.Popen([CHAINLIT_PYTHON, *words]) as process, contextlib.ExitStack() as stack:
        stack.callback(process.kill)
        wait_until(lambda: status_of(origin) or process.poll() is not None, 180)
        page = stack.enter_context(chromium()).new_page()
        page.set_default_timeout(90_000)
        page.route(lambda url: not url.startswith(origin), lambda route: route.abort())  # Chainlit's own fonts
        page.goto(origin)
        say(page, "Book order 7.")
        shown(page, "Info: *warm*")
        press(page, "Approve")
        shown(page, "<b>It is booked.")
        shown(page, "model: m_1 · tokens: 150")
        assert page.get_by_text("It is booked.", exact=True).count() == 1
        assert [page.locator(f"#step-{name}").count() for name in ("warm_up", "book", "ledger")] == [1, 1, 1]
    assert server.requests[-1]["messages"][-1]["content"] == "booked 7"
