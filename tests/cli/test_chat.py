import subprocess
import threading
from pathlib import Path

import pytest

from tests.support.model_server import DONE, Raw, chunk, error
from tests.support.processes import STEPWELL, stepwell, stepwell_json, wait_until, write
from tests.support.terminal import CTRL_C, Terminal

CTRL_D, UP = "\x04", "\x1b[A"
TOOLS = """
    import asyncio
    from pathlib import Path
    from stepwell import Tool, ToolContext

    @Tool(approval=True)
    def refund(amount: int, context: ToolContext):
        context.progress("paying")
        print(amount, file=open("paid", "a"))
        return "\\x1b[2Jrefunded"

    @Tool(external=True)
    def ask_user(question: str): ...

    @Tool
    async def send():
        print("once", file=open("sent", "a"), flush=True)
        await asyncio.Event().wait()

    LOOPS = []

    @Tool(effect="read")
    async def loops():
        LOOPS.append(asyncio.get_running_loop())
        return len(set(LOOPS))
"""


@pytest.fixture
def chat(server):
    write("tools.py", TOOLS)
    with Terminal("chat", "--tools", "tools.py") as terminal:
        yield terminal


def said(server):
    return [message["content"] for message in server.requests[-1]["messages"] if message["content"]]


def leave(chat):
    chat.answer("> ", CTRL_D)
    chat.expect("Go on later with: stepwell chat --conversation")
    assert chat.process.wait(60) == 0
    assert "Traceback" not in chat.transcript


def test_turns_stream_share_a_conversation_and_go_on_in_a_later_chat(server, chat):
    seen = threading.Event()
    slow = Raw([chunk(content="first \x1b[2J"), lambda: seen.wait(60), chunk("stop", content=" last"), DONE])
    server.script = [slow, ("loops", {}), "Two.", ("loops", {}), "Three.", "Four.", "Fresh."]
    chat.answer("> ", "one \\\nline\n")
    chat.expect("first \\x1b[2J")
    seen.set()
    chat.answer("> ", "\x1b[200~pasted\nlines\x1b[201~\n")
    chat.expect("Two.")
    chat.answer("> ", f"{UP}\n")
    chat.expect("Three.")
    leave(chat)
    assert said(server) == ["one \nline", "first \x1b[2J last", "pasted\nlines", "1", "Two.", "pasted\nlines", "1"]

    with Terminal("chat", "-c") as later:
        assert "model  Three." in later.answer("> ", "//etc\n")
        later.expect("Four.")
        assert (said(server)[0], said(server)[-1]) == ("one \nline", "/etc")
        later.answer("> ", "/new\n")
        later.answer("> ", "Hello\n")
        later.expect("Fresh.")
        assert said(server) == ["Hello"]
        leave(later)


def test_approvals_and_questions_are_put_to_the_person(server, chat):
    server.script = [("refund", {"amount": 5}), ("ask_user", {"question": "Which?"}), ("refund", {"amount": 9}), "Ok."]
    chat.answer("> ", "Refund.\n")
    assert "refund(amount=5)" in chat.answer("Approve?", "l\n")
    chat.answer("> ", "/resume\n")
    assert not Path("paid").exists()
    chat.answer("Approve?", "y\n")
    shown = chat.answer("Your answer", "The blue one\n")
    for line in ("call  refund(amount=5)", "progress  refund: paying", "refund: \\x1b[2Jrefunded", "Which?"):
        assert line in shown
    chat.answer("Approve?", "n\n")
    chat.answer("Reason", "Too much\n")
    chat.expect("Ok.")
    leave(chat)
    assert Path("paid").read_text() == "5\n"
    assert said(server)[-2:] == ["The blue one", "A person denied this call. Reason: Too much"]


def test_ctrl_c_cancels_a_turn_and_not_the_chat(server, chat):
    over = threading.Event()
    server.script = [
        Raw([chunk(content="half"), lambda: over.wait(60)]),
        ("send", {}),
        "Noted.",
        ("refund", {"amount": 1}),
        "Bye.",
    ]
    chat.answer("> ", "never sent")
    chat.answer("never sent", CTRL_C)
    chat.answer("> ", "Talk.\n")
    chat.answer("half", CTRL_C)
    chat.expect("The turn is cancelled.")
    over.set()

    chat.answer("> ", "Send.\n")
    wait_until(lambda: Path("sent").exists() and Path("sent").read_text())
    chat.type(CTRL_C)
    assert "send() may or may not have taken effect" in chat.answer("> ", "/resume\n")
    chat.answer("Did it happen?", "y\n")
    chat.answer("result", "It went out\n")
    chat.expect("Noted.")

    chat.answer("> ", "Refund.\n")
    chat.answer("Approve?", CTRL_C)
    chat.answer("> ", "Forget it.\n")
    chat.expect("Bye.")
    leave(chat)
    assert (Path("sent").read_text(), Path("paid").exists()) == ("once\n", False)
    assert said(server)[:3] == ["Talk.", "Send.", "It went out"]
    assert [run["status"] for run in stepwell_json("runs")] == ["finished", "cancelled", "finished", "cancelled"]


def test_files_go_with_one_message_and_mistakes_leave_the_chat_open(server, chat):
    write("my notes.txt", "the code is 42")
    server.script = [error(401, "bad key"), "Read.", "Done."]
    chat.answer("> ", "/file nothing.txt\n")
    assert "There is no file nothing.txt" in chat.answer("> ", "/fiel x\n")
    assert "There is no command /fiel" in chat.answer("> ", "/file my\\ notes.txt\n")
    chat.answer("> ", "Read it.\n")
    assert "bad key" in chat.answer("> ", "/resume\n")
    chat.answer("> ", "Thanks.\n")
    chat.expect("Done.")
    first, _, last = said(server)
    assert ("the code is 42" in first, last) == (True, "Thanks.")


def test_piped_lines_are_turns_and_a_pause_ends_them(server):
    write("tools.py", TOOLS)
    server.script = ["One.", ("ask_user", {"question": "Which?"}), "Two.", ("refund", {"amount": 5})]
    done = stepwell("chat", "--tools", "tools.py", stdin="\ufeffa\r\n\r\né\r\nblue\nc\nyes\n", expect=3)
    assert (done.stdout, said(server)) == ("One.\nTwo.\n", ["a", "One.", "é", "blue", "Two.", "c"])
    assert "--approve" in done.stderr


@pytest.mark.parametrize(("encoding", "end"), [("utf-16", "\r\n"), ("cp1252", "\r")])
def test_piped_lines_may_be_saved_in_any_usual_way(server, encoding, end):
    subprocess.run([*STEPWELL, "chat"], input=f"café{end}thé".encode(encoding), check=True)
    assert said(server) == ["café", "OK", "thé"]


def test_a_thread_id_names_the_conversation(server, monkeypatch):
    monkeypatch.setenv("AGENTFILE_THREAD_ID", "t1")
    stepwell("chat", stdin="a\n")
    stepwell("chat", stdin="b\n")
    assert said(server) == ["a", "OK", "b"]


@pytest.mark.real_model
@pytest.mark.slow
def test_the_embedded_model_uses_a_tool_in_a_chat():
    write(
        "weather.py",
        """
        from stepwell import Tool

        @Tool(effect="read")
        def get_weather(city: str):
            "Get the current weather in a city."
            return "17 degrees and foggy"
        """,
    )
    done = stepwell("chat", "--model", "local", "--tools", "weather.py", stdin="What is the weather in Oslo?\n")
    assert 'get_weather(city="Oslo")' in done.stderr
    assert "17" in done.stdout
