import re
import subprocess
import sys

import pytest

from stepwell.events import STORED
from tests.support import references
from tests.support.processes import write
from tests.support.shared import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"(<!-- not run: .*?-->\n+)?^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
RUNNER = """
    import ast, asyncio, inspect
    code = compile(open("page.py", encoding="utf-8").read(), "page.py", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    __file__ = "page.py"
    if inspect.iscoroutine(running := eval(code)):
        asyncio.run(running)
"""


def examples(page):
    return [code for excused, code in EXAMPLE.findall(page.read_text(encoding="utf-8")) if not excused]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, server):
    write("page.py", "\n".join(examples(page)))
    done = subprocess.run([sys.executable, write("runner.py", RUNNER)], input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_link_leads_somewhere_and_every_page_is_in_the_readme():
    for page in PAGES:
        prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            text = (page.parent / path if path else page).read_text(encoding="utf-8", errors="replace")
            headings = [
                re.sub(r"[^\w -]", "", line).strip().lower().replace(" ", "-")
                for line in text.splitlines()
                if line.startswith("#")
            ]
            assert not anchor or anchor in headings, f"{page.name} links to {path}#{anchor}"
    assert [page.name for page in PAGES[2:] if f"docs/{page.name}" not in PAGES[0].read_text(encoding="utf-8")] == []


def test_the_command_reference_is_current():
    # Python versions differ in how they wrap and repeat options, so the words are compared as sets.
    written, current = (set(re.findall(r"[\w-]+", text)) for text in (references.PAGE.read_text(), references.render()))
    assert written == current, "run: python -m tests.support.references"


def test_the_settings_reference_is_current_and_has_every_setting_that_is_read():
    page = references.SETTINGS_PAGE.read_text(encoding="utf-8")
    assert page == references.render_settings(), "run: python -m tests.support.references"
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    read = re.findall(r'(?:settings\.(?:get|number|integer)\("|"(?=STEPWELL_))([A-Z_]+[A-Z])"', source)
    assert {name for name in read if f"`{name}`" not in page} == set()


def test_the_format_page_names_every_event():
    page = (ROOT / "docs/journal.md").read_text(encoding="utf-8")
    assert [kind for kind in STORED if f"`{kind}`" not in page] == []
