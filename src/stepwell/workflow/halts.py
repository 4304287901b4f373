"""Reasons to stop a run that the workflow's own code cannot catch."""

from stepwell import events
from stepwell.agent.open_call import OpenCall
from stepwell.plain import signature

_SHOWN = 200


class Halt(Exception):
    def __init__(self, ending: events.RunFailed) -> None:
        self.ending = ending


class Diverged(Halt):
    def __init__(self, call: OpenCall, now: str = "", line: str = "", *, why: str = "") -> None:
        assert call.step is not None
        self.step, self.after = call.step, now
        self.before = described(call.call.name, call.call.arguments, call.step.on)
        before, after = _where_they_part(self.before, now)
        asks = why or (f"{line} now calls {after}" if now else "the code no longer reaches it")
        super().__init__(
            events.RunFailed(
                f"The workflow no longer matches its record. Step {call.step.key} (event {call.step.seq}) was "
                f"{before}, and {asks}. Resume with the code as it was, or keep the steps before it: "
                f"stepwell fork {call.step.run_id} --at {call.step.seq - 1}",
                "diverged",
            )
        )


def described(name: str, arguments: dict[str, object], on: str) -> str:
    return signature(name, arguments) + (f" of {on}" if on else "")


def never_awaited(problem: str) -> Halt:
    cure = "In a workflow every tool call is awaited, that of a sync tool too. Add await, then resume."
    return Halt(events.RunFailed(f"{problem} {cure}", "error"))


def _where_they_part(one: str, other: str) -> tuple[str, str]:
    common = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), 0)
    start = common - _SHOWN // 2 if common > _SHOWN // 2 else 0

    def cut(text: str) -> str:
        return "…" * bool(start) + text[start : start + _SHOWN] + "…" * (len(text) > start + _SHOWN)

    return cut(one), cut(other)
