"""The examples that no other test runs."""

import re
import signal
from pathlib import Path

from tests.support.model_server import by_turn
from tests.support.processes import stepwell, stepwell_json, write
from tests.support.shared import ROOT


def test_the_readmes_crash_goes_as_it_shows(server):
    readme, source = (ROOT.joinpath(name).read_text(encoding="utf-8") for name in ("README.md", "examples/refund.py"))
    assert source[source.index("@Tool") :] in readme
    server.script = by_turn(("refund", {"order_id": 7, "amount": 20}), "Done.")
    killed = stepwell(
        "run", "Refund 20 dollars on order 7", "--agent", ROOT / "examples/refund.py", expect=-signal.SIGTERM
    )
    paused = stepwell("resume", "last", expect=3)
    [shown] = re.findall(r"^Outcome unknown.*", readme, re.MULTILINE)
    finished = stepwell("resume", "last", "--result", '"done"')
    assert (shown in paused.stderr, finished.stdout) == (True, "Done.\n")
    assert "".join(each.stderr for each in (killed, paused, finished)).count("Refunded 20.0 on order 7.") == 1


def test_the_digest(server):
    write("notes/a.txt", "apples"), write("notes/b.csv", "fruit,count\npears,2")
    server.script = lambda body: "Apples." if "apples" in body["messages"][-1]["content"] else "Pears."
    stepwell("run", "notes", "--agent", f"{ROOT}/examples/digest.py:digest", expect=3)
    name = stepwell_json("resume", "last", "--approve")["output"]
    assert Path(name).read_text() == "- a.txt: Apples.\n- b.csv: Pears.\n"
