"""The ready page, in Chromium."""

import contextlib
import os
import threading
from pathlib import Path

import pytest

from tests.support.browser import chromium
from tests.support.chat_page import CHAINLIT_PYTHON, needs_chat_page, press, say, shown, status_of, tab
from tests.support.model_server import CUT, DONE, Raw, by_turn, chunk, error
from tests.support.processes import stepwell_json, wait_until, write
from tests.support.serving import serving

pytestmark = needs_chat_page
APP = """
    import asyncio, sys

    def watch(event, arguments):
        if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
            if "127.0.0.1" not in str(arguments[1] if event in ("socket.connect", "socket.sendto") else arguments[0]):
                print(event, arguments, file=open("elsewhere", "a"), flush=True)
                raise OSError("only loopback")

    sys.addaudithook(watch)

    from stepwell import Agent, Tool, ToolContext
    from stepwell.serve import AgentServer
    from stepwell.serve.chat import add_chat

    @Tool(approval=True)
    def refund(order: int, note: str, context: ToolContext):
        context.progress("paying")
        print(order, context.user, file=open("paid", "a"))
        return note

    @Tool(external=True)
    def ask_user(question: str): ...

    @Tool
    async def send():
        print("once", file=open("sent", "a"), flush=True)
        await asyncio.Event().wait()

    app = AgentServer(Agent(name="shop", tools=[refund, ask_user, send]))
    add_chat(app)
    app.run(port=0)
"""
MARKUP = (
    "<img src=/x onerror=alert(1)> <b>b</b> ![p](/project/pixel.png) [here](/away) **x** a:b $1$ &amp; \\n\n"
    "# no heading\n    indented\n:::warning\nw\n:::"
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@contextlib.contextmanager
def chat():
    write("app.py", APP)
    with serving(command=(CHAINLIT_PYTHON, "app.py")) as process:
        yield process
    assert "Traceback" not in process.log.read_text(), process.log.read_text()
    assert not Path("elsewhere").exists(), Path("elsewhere").read_text()


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("chat")))


def said(server):
    return [message["content"] for message in server.requests[-1]["messages"] if message["content"]]


def test_a_conversation_with_streaming_a_file_steps_and_questions(server, browser, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql://127.0.0.1:1/not_for_chainlit")
    seen, note = threading.Event(), f"```\n{MARKUP}"
    server.script = [
        Raw([chunk(content="A broken start"), CUT]),
        Raw(
            [
                chunk(content="Reading <i>now"),
                lambda: seen.wait(90),
                chunk("stop", content=f"\n{MARKUP}\n```py\nx = 1\n```"),
                DONE,
            ]
        ),
        ("refund", {"order": 7, "note": note}),
        ("ask_user", {"question": "Which card?"}),
        ("refund", {"order": 8, "note": ""}),
        "One refund is done.",
    ]
    write("orders.csv", "order,total\n7,19.5\n")
    write("chainlit.md", "Ask about orders.")
    with chat() as process, tab(browser, process.origin) as page:
        page.locator("#upload-button:enabled").wait_for()
        with page.expect_response("**/project/file*"):
            page.locator("#upload-button-input").set_input_files("orders.csv")
        say(page, "What is in it?")
        shown(page, "Reading <i>now")
        seen.set()
        page.locator("code", has_text="x = 1").wait_for()
        assert (
            page.locator("[role=article]", has_text="Reading").inner_text().replace("\xa0", " ")
            == f"Reading <i>now\n{MARKUP}"
        )
        assert "19.5" in said(server)[0]
        assert 'name="orders.csv"' in said(server)[0]

        say(page, "Refund both.")
        shown(page, "needs your approval")
        assert not Path("paid").exists()
        press(page, "Approve")
        shown(page, "Which card?")
        say(page, "The blue one")
        shown(page, '"order": 8')
        press(page, "Deny")
        shown(page, "One refund is done.")
        page.locator("#step-refund").first.click()
        assert page.locator("code", has_text="# no heading\n    indented").last.inner_text().strip() == note
        shown(page, "Used refund (denied)")
        assert page.locator("code").evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")
        assert page.locator(".message-content").locator("img, a, b, i, h1").count() == 0
        assert page.get_by_text("A broken start").count() == page.get_by_role("button", name="Deny").count() == 0
        press(page, "Readme")
        shown(page, "Ask about orders.")

        for path, headers in [("/chat/", {"Host": "evil.example"}), ("/chat/user", {"Origin": "http://evil.example"})]:
            assert status_of(process.origin + path, **headers) == 403
        assert status_of(f"{process.origin}/chat/mcp", b"{}") == 404
        process.terminate()
        assert process.wait(90) == 0
    assert said(server)[-3:] == [note, "The blue one", "A person denied this call."]
    assert Path("paid").read_text() == "7 default\n"
    mine = {"app.py", "orders.csv", "chainlit.md", "paid", process.log.name}
    assert (set(os.listdir()) - mine, os.listdir(os.environ["TMPDIR"])) == ({".stepwell"}, [])


@pytest.mark.slow
def test_stop_a_failure_and_a_write_whose_outcome_is_unknown(server, browser):
    server.script = [error(401, "bad key"), ("send", {}), "Noted."]
    with chat() as process, tab(browser, f"{process.origin}/chat") as page:
        say(page, "Send it.")
        shown(page, "bad key")
        press(page, "Go on with it")
        wait_until(Path("sent").exists)
        page.locator("#stop-button").click()
        shown(page, "This turn is cancelled")
        assert stepwell_json("runs")[0]["status"] == "cancelled"
        press(page, "Go on with it")
        press(page, "It happened")
        shown(page, "Noted.")
    assert Path("sent").read_text() == "once\n"


def test_users_sign_in_stay_apart_and_find_their_call_after_a_restart(server, browser, monkeypatch):
    monkeypatch.setenv("STEPWELL_TOKENS", "ann:A1,bob:B2")
    server.script = by_turn(("refund", {"order": 7, "note": "ok"}), "Refunded.")

    def sign_in(page, token):
        page.get_by_label("Your token").fill(token)
        press(page, "Sign in")

    with chat() as process, tab(browser, process.origin) as page:
        sign_in(page, "wrong")
        shown(page, "does not know that token")
        with page.expect_request("**/set-session-cookie") as sent:
            sign_in(page, "A1")
        say(page, "Refund order **7**.")
        button = page.get_by_role("button", name="Approve").get_attribute("id")
        session = sent.value.post_data_json["session_id"]
        assert page.request.get(f"{process.origin}/v1/models").status == 401
        assert status_of(f"{process.origin}/chat/project/settings") == 401

        def as_user(token, path, **options):
            return page.request.post(process.origin + path, headers={"Authorization": f"Bearer {token}"}, **options)

        as_user(
            "B2",
            "/chat/project/action",
            data={"sessionId": session, "action": {"name": "stepwell", "payload": {}, "id": button}},
        )
        upload = {"file": {"name": "a.html", "mimeType": "text/html", "buffer": b"<script>1</script>"}}
        assert as_user("B2", f"/chat/project/file?session_id={session}", multipart=upload).status == 404
        file = as_user("A1", f"/chat/project/file?session_id={session}", multipart=upload).json()["id"]
        served = page.request.get(f"{process.origin}/chat/project/file/{file}?session_id={session}")
        assert served.headers["content-security-policy"].startswith("sandbox")
        polling = "/chat/ws/socket.io/?EIO=4&transport=polling"
        bob = {"Authorization": "Bearer B2"}
        polling += "&sid=" + page.request.get(process.origin + polling, headers=bob).text().split('"')[3]
        as_user("B2", polling, data=f'40{{"sessionId": "{session}", "clientType": "webapp"}}')
        assert page.request.get(process.origin + polling, headers=bob).text().startswith("44")  # refused
        assert (stepwell_json("runs")[0]["status"], Path("paid").exists()) == ("paused", False)

    with chat() as process, tab(browser, process.origin) as page:
        sign_in(page, "A1")
        press(page, "Go back to it")
        press(page, "Approve")
        shown(page, "Refunded.")
        assert page.get_by_text("Refund order **7**.").count() == 2
    assert Path("paid").read_text() == "7 ann\n"
