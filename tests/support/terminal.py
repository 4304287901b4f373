"""The command line on a pseudo-terminal that controls it, so that a typed Ctrl-C is a signal."""

import contextlib
import os
import pty
import select
import subprocess
import sys

import psutil

from tests.support.processes import STEPWELL, wait_until

CTRL_C = "\x03"
_TAKE_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self, *words):
        self.keys, tty = pty.openpty()
        self.transcript = self._unread = ""
        command = [sys.executable, "-c", _TAKE_TERMINAL, *STEPWELL, *words]
        self.process = subprocess.Popen(command, stdin=tty, stdout=tty, stderr=tty, env=os.environ | {"TERM": "xterm"})
        os.close(tty)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.keys)

    def expect(self, text):
        """What was printed since the last text that was expected, up to this one."""
        while text not in self._unread:
            assert select.select([self.keys], [], [], 120)[0], self.transcript
            more = ""
            with contextlib.suppress(OSError):
                more = os.read(self.keys, 65536).decode(errors="replace")
            assert more, self.transcript
            self.transcript += more
            self._unread += more
        before, _, self._unread = self._unread.partition(text)
        return before

    def type(self, text):
        if text == CTRL_C:
            self._wait_until_idle()
        os.write(self.keys, text.encode())

    def answer(self, question, text):
        before = self.expect(question)
        self.type(text)
        return before

    def _wait_until_idle(self):
        """Python's line editor misses a signal that comes in the instant after it writes. No person is so quick."""
        wait_until(lambda: psutil.Process(self.process.pid).status() == psutil.STATUS_SLEEPING)
