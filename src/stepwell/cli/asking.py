"""Asking the person at the terminal about a waiting call."""

import getpass
import sys

from stepwell import plain
from stepwell.cli.terminal import note
from stepwell.cli.wording import describe_wait
from stepwell.errors import UsageError
from stepwell.events import Decision, Pending


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask_about(call: Pending) -> Decision | None:
    """None leaves the run paused. Only an explicit yes approves."""
    note(question_for(call))
    while True:
        try:
            if call.reason == "input":
                answer = _read("Your answer (none, to leave it for later): ")
                return call.result(answer, by=user()) if answer else None
            if call.reason == "unknown":
                return _ask_what_happened(call)
            choice = _read("Approve? [y]es, [n]o, [e]dit arguments, [l]ater: ").lower()
            if choice in ("y", "yes"):
                return call.approve(by=user())
            if choice in ("n", "no"):
                return call.deny(_read("Reason for the model (optional): "), by=user())
            if choice in ("e", "edit"):
                return call.approve(json_object(_read("Arguments to change, as a JSON object: ")), by=user())
            if choice in ("l", "later"):
                return None
        except UsageError as error:
            note(str(error))
        except (EOFError, KeyboardInterrupt):
            note("")
            return None


def question_for(call: Pending) -> str:
    is_a_question = call.reason == "input" and list(call.arguments) == ["question"] and not call.detail
    return f"The agent asks: {call.arguments['question']}" if is_a_question else describe_wait(call)


def _ask_what_happened(call: Pending) -> Decision | None:
    while True:
        choice = _read("Did it happen? [y]es, [n]o: run it again, [s]kip it, [l]ater: ").lower()
        if choice in ("y", "yes"):
            return call.result(_read("Its result, for the model (optional): ") or "done", by=user())
        if choice in ("n", "no"):
            return call.retry(by=user())
        if choice in ("s", "skip"):
            return call.deny(by=user())
        if choice in ("l", "later"):
            return None


def json_value(text: str) -> object:
    try:
        return plain.as_json(plain.loads(text))
    except ValueError as error:
        raise UsageError(f"""That is not JSON ({error}). Text needs double quotes, as in '"done"'.""") from error


def json_object(text: str) -> dict[str, object]:
    value = json_value(text)
    if not isinstance(value, dict):
        raise UsageError('The arguments must be a JSON object, such as {"amount": 5}.')
    return value


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


def _read(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not line:
        raise EOFError
    return line.strip()
