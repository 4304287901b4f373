"""Writing agentfiles, and small things to put in them."""

import json
import os
import sys
from pathlib import Path

import pytest
import yaml

from stepwell.agentfile import load_agent
from stepwell.agentfile.reading import read_agentfile
from tests.support.processes import write
from tests.support.shared import ROOT

BARE_SERVER = ROOT / "tests/support/mcp_bare.py"
SHOP = """
    from stepwell import Tool

    @Tool(effect="read")
    def price(item: str) -> int:
        "Look up a price."
        return 12

    @Tool
    def refund(amount: int) -> str:
        "Refund an amount."
        print(amount, file=open("refunds", "a"))
        return "refunded"
"""


def agentfile(agent=None, /, **top):
    """One agent, `main`, unless `agents` is given."""
    return write("agentfile.yaml", yaml.safe_dump({"agents": {"main": agent or {}}, **top}, sort_keys=False))


def loaded(agent=None, /, **top):
    return load_agent(agentfile(agent, **top))


def problems_in(text, environment=None):
    path = write("agentfile.yaml", text.lstrip("\n")) if isinstance(text, str) else text
    return read_agentfile(Path(path).absolute(), environment).report.at("error", "unready", "warning")


def bare_server(name="bare", **entry):
    servers = {name: {"command": sys.executable, "args": [str(BARE_SERVER)], **entry}}
    return write("mcp.json", json.dumps({"mcpServers": servers}))


def tool_names(request):
    return [tool["function"]["name"] for tool in request.get("tools", ())]


@pytest.fixture(autouse=True)
def own_imports(tmp_path, monkeypatch):
    """Forgets the modules that a test imported from its folder."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in repr(vars(module).get("__spec__") if module else ""):
            del sys.modules[name]


def fake_engines(**works):
    """Puts alone on the PATH programs of those names, which fail or only note what they were asked. Gives the notes."""
    log = write("bin/asked.jsonl", "").absolute()
    for name, is_working in works.items():
        script = f"""\
            #!{sys.executable} -IS
            import json, os, sys
            secrets = [open(word.split("src=")[1]).read() for word in sys.argv if word.startswith("id=network")]
            asked = {{"words": [{name!r}, *sys.argv[1:]], "env": dict(os.environ), "network": "".join(secrets)}}
            print(json.dumps(asked), file=open({str(log)!r}, "a"))
            if "inspect" in sys.argv:
                print(json.dumps([{{"Config": {{"Labels": {{"stepwell.variables": "SHOP_TOKEN UNSET PATH"}}}}}}]))
            sys.exit({int(not is_working)})
            """
        write(f"bin/{name}", script).chmod(0o755)
    os.environ["PATH"] = str(log.parent)
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]
