"""Runs a command, then ends all that it started. It is run as a script: reaper.py COMMAND...

Anything on its input, or the end of it, stops the command. So that happens even if Stepwell is killed.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

PR_SET_CHILD_SUBREAPER = 36


def main(command: list[str]) -> int:
    if sys.platform == "linux":
        import ctypes

        # Orphans become our children, whatever session or group they have moved to.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)

    def stop_after(wait: Callable[[], object]) -> None:
        wait()
        stop.set()

    for wait in (child.wait, lambda: os.read(0, 1)):
        threading.Thread(target=stop_after, args=(wait,), daemon=True).start()
    stop.wait()
    _end_group(child.pid)
    code = child.wait()
    if sys.platform == "linux":
        _end_orphans()
    return code if code >= 0 else 128 - code


def _end_group(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
    else:
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def _end_orphans() -> None:
    """Each that dies leaves its own children to us, so this goes on until there are none."""
    if sys.platform == "win32":
        return
    deadline = time.monotonic() + 4
    while time.monotonic() < deadline:
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return
        for pid in filter(str.isdecimal, os.listdir("/proc")):
            with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as status:
                if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    os.kill(int(pid), signal.SIGKILL)
        time.sleep(0.005)


if __name__ == "__main__":
    os._exit(main(sys.argv[1:]))
