"""Chainlit's own environment, and a page of it in Chromium."""

import contextlib
import urllib.request
from pathlib import Path

import pytest

from tests.support.browser import CHROMIUM

CHAINLIT_PYTHON = Path(__file__).parents[2] / ".venv-chainlit" / "bin" / "python"
needs_chat_page = [
    pytest.mark.skipif(not CHAINLIT_PYTHON.exists(), reason="needs .venv-chainlit: run scripts/chainlit_env.sh"),
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium"),
]


@contextlib.contextmanager
def tab(browser, url):
    """At the end, checks that the page wanted nothing from another origin and that no script failed."""
    origin, troubles = "/".join(url.split("/")[:3]), []
    with browser.new_context(viewport={"width": 1000, "height": 900}, reduced_motion="reduce") as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.on("request", lambda sent: sent.url.startswith((origin, "blob:", "data:")) or troubles.append(sent.url))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))
        page.goto(url)
        yield page
    assert troubles == []


def status_of(url, data=None, **headers):
    """None if nothing listens there."""
    try:
        return urllib.request.urlopen(urllib.request.Request(url, data, headers)).status
    except OSError as error:
        return getattr(error, "code", None)


def say(page, text):
    page.locator("#chat-input").fill(text)
    page.locator("#chat-submit").click()


def shown(page, text):
    page.get_by_text(text).last.wait_for()


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()
