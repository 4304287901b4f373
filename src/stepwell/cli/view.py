"""
examples:
  stepwell view
  stepwell view ~/projects --read-only

It listens on loopback only. To see a server's runs: ssh -L 8765:localhost:8765 HOST
"""

import argparse
import asyncio
import contextlib
import socket
import sys
import threading
import webbrowser

from stepwell.cli.journal_options import count
from stepwell.cli.main import FINISHED
from stepwell.errors import UsageError, needs_extra
from stepwell.journal.location import open_journal
from stepwell.journal.store import Query
from stepwell.viewer.journals import Journals

USUAL_PORT = 8765


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("location", metavar="JOURNAL", nargs="?", help="a journal's file or URL, or a folder of them")
    parser.add_argument("--port", type=count, help=f"default {USUAL_PORT}, or a free one; 0 is any free one")
    parser.add_argument("--read-only", action="store_true", help="no approving, cancelling or forking")
    parser.add_argument("--no-open", action="store_true", help="do not open a browser")


def execute(options: argparse.Namespace) -> int:
    with needs_extra("server", "The viewer"):
        import uvicorn

        from stepwell.viewer.app import viewer_app
    journals = Journals(options.location)
    asyncio.run(open_journal(journals.path(None), create=False).rows(Query(limit=1)))  # a foreign file fails here
    listener = _listen(options.port)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    print(url, flush=True)
    if sys.stdout.isatty() and not options.no_open:
        threading.Thread(target=_open_browser, args=(url,), daemon=True).start()
    config = uvicorn.Config(viewer_app(journals, read_only=options.read_only), log_level="warning", ws="none")
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    return FINISHED


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return _listen(0)
        raise UsageError(f"Cannot listen on port {port} ({error}). Choose another with --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _open_browser(url: str) -> None:
    with contextlib.suppress(webbrowser.Error):
        browser = webbrowser.get()
        if type(browser) is not webbrowser.GenericBrowser:  # lynx and its like would take over the terminal
            browser.open(url)
