"""A new project that runs as it is."""

import asyncio
import json
import re
import sys
from pathlib import Path

from stepwell import overrides
from stepwell.agentfile.assemble import load_agent
from stepwell.agentfile.problems import choose_from
from stepwell.agentfile.providers import PROVIDERS, variables_of
from stepwell.errors import UsageError
from stepwell.testing import Recording, Scripted, call

SCHEMA = Path(__file__).with_name("agentfile.schema.json")
QUESTION = "Where is order 7?"
RECORDING = "tests/where_is_order.jsonl"

_AGENTFILE = """\
# yaml-language-server: $schema=./agentfile.schema.json
schema_version: "1.1"

agents:
  @NAME@:
    metadata:
      role: support agent for a shop
      goal: Tell customers where their orders are
      instructions: Look up the order before you answer. Answer in one sentence.
    runtime:
@MODEL@
      max_turns: 10
    tools:
      - ./tools/orders.py
      # - mcp://NAME    # a server of mcp.json
      # - filesystem    # or bash, memory, ask_user, sub_agent

# governance:
#   max_budget_per_run: 0.50
#   human_approval:
#     actions: [order_status]
"""
_NO_MODEL = """\
      # With none named here, STEPWELL_MODEL chooses the model, and without that the small embedded one answers.
      # provider: openai
      # model: gpt-4o"""
_TOOL = '''\
from stepwell import Tool, ToolError

ORDERS = {7: "shipped", 8: "cancelled"}


# A tool that changes anything leaves out effect="read". A crash inside it then pauses the run, and repeats nothing.
@Tool(effect="read")
def order_status(order_id: int) -> str:
    """Look up the status of an order.

    Args:
        order_id: The order's number.
    """
    if order_id not in ORDERS:
        raise ToolError(f"There is no order {order_id}. Ask the customer to check the number.")
    return ORDERS[order_id]
'''
_TEST = f'''\
"""Replays a recorded run against today's agentfile and tools. It needs no model.

The first recording has scripted replies. After a change that you intend, record a real run:
    stepwell run "{QUESTION}" && stepwell export last -o {RECORDING}
"""

from pathlib import Path

from stepwell.agentfile import load_agent
from stepwell.testing import assert_replays

PROJECT = Path(__file__).resolve().parent.parent


def test_where_is_order():
    assert_replays(load_agent(PROJECT / @FILE@), PROJECT / "{RECORDING}", real_tools=True)
'''
_EVAL = f'''\
"""Scores the agent with a real model: stepwell eval"""

from pathlib import Path

from pydantic_evals import Case, Dataset

from stepwell.agentfile import load_agent
from stepwell.evals import CalledWith

target_agent = load_agent(Path(__file__).resolve().parent.parent / @FILE@)

dataset_orders = Dataset(
    name="Orders",
    cases=[
        Case(
            inputs="{QUESTION}",
            expected_output="shipped",
            evaluators=[CalledWith("order_status", {{"order_id": 7}})],
        ),
        Case(inputs="What is the status of order 8?", expected_output="cancel"),
    ],
)


def evaluator_says_status(ctx):
    return ctx.expected_output in ctx.output.lower()
'''


def write_project(agentfile: Path, name: str, model: str | None = None) -> list[Path]:
    """Nothing that exists is replaced. Returns what was written."""
    if not re.fullmatch(r"\w[\w .-]*", name):
        raise UsageError(f"{name!r} cannot name an agent. Use letters, digits and hyphens.")
    folder, quoted = agentfile.parent, json.dumps(agentfile.name)
    files = {
        agentfile: _AGENTFILE.replace("@MODEL@", _model_lines(model)).replace("@NAME@", name),
        folder / "tools/orders.py": _TOOL,
        folder / "tests/test_replay.py": _TEST.replace("@FILE@", quoted),
        folder / "evals/eval_orders.py": _EVAL.replace("@FILE@", quoted),
    }
    if taken := [path for path in (*files, folder / RECORDING) if path.exists()]:
        raise UsageError(f"{taken[0]} exists, and nothing was written. Name a new folder: stepwell init FOLDER")
    keys = "".join(f"# {each}=\n" for each in (variables_of(model) if model else ("STEPWELL_MODEL", "OPENAI_API_KEY")))
    optional = {
        folder / SCHEMA.name: SCHEMA.read_text(encoding="utf-8"),
        folder / ".gitignore": ".env\n.stepwell/\n__pycache__/\n",
        folder / ".env_template": f"# Copy this to .env, and fill in what you need.\n{keys}",
    }
    files |= {path: text for path, text in optional.items() if not path.exists()}
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write {error.filename}: {error.strerror}. Name another folder.") from error
    asyncio.run(_record(agentfile))
    return [*files, folder / RECORDING]


def _model_lines(model: str | None) -> str:
    if not model:
        return _NO_MODEL
    provider, _, name = model.partition(":")
    if provider not in PROVIDERS:
        raise UsageError(f"There is no provider {provider!r}. {choose_from(provider, PROVIDERS)}")
    if provider == "local":
        return "      provider: local"
    if not name:
        raise UsageError(f"Name the model too, as in {provider}:NAME.")
    written = name if re.fullmatch(r"[A-Za-z][\w./-]*\d[\w./-]*", name) else json.dumps(name)
    return f"      provider: {provider}\n      model: {written}"


async def _record(agentfile: Path) -> None:
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        agent = load_agent(agentfile)
    finally:
        sys.dont_write_bytecode = before
    model = Scripted(call("order_status", order_id=7), "Order 7 has shipped.")
    agent = overrides.changed(agent, model=model, journal=False, _reference={})
    run = await agent.run(QUESTION)
    (await Recording.of(agent.open_journal(), run.id)).save(agentfile.parent / RECORDING)
