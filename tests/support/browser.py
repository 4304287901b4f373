"""The viewer in a process of its own, and Chromium to look at it."""

import contextlib
import os
import shutil
import subprocess

from playwright.sync_api import sync_playwright

from tests.support.processes import STEPWELL

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--no-proxy-server"]


@contextlib.contextmanager
def viewing(*words):
    """Yields the page's URL."""
    with subprocess.Popen(
        [*STEPWELL, "view", "--port", "0", *map(str, words)], stdout=subprocess.PIPE, text=True
    ) as viewer:
        try:
            yield viewer.stdout.readline().strip()
        finally:
            viewer.terminate()


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        # Every name but loopback's fails to resolve, so a page that did call out would reach nothing.
        arguments = [*QUIET, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
        # Chromium keeps a socket in TMPDIR, and a test's own folder has too long a path for one.
        environment = {name: value for name, value in os.environ.items() if name != "TMPDIR"}
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments, env=environment)
        yield browser
        browser.close()
