"""`bash`: one command, with a deadline, bounded output, no keys, and nothing left running."""

import asyncio
import contextlib
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from stepwell import settings
from stepwell.errors import ToolError
from stepwell.tools.tool import AnyTool, Tool

KEPT_BYTES = 10_000
"""Of the output's start, and again of its end."""
CLEANUP_SECONDS = 5.0
_REAPER = os.path.join(os.path.dirname(__file__), "reaper.py")
# A list of what may pass, since a key can have any name.
_HARMLESS = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_\w+|VIRTUAL_ENV|SSL_CERT_(FILE|DIR)"
    r"|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|(HTTPS?|ALL|NO)_PROXY"
    r"|SYSTEMROOT|SYSTEMDRIVE|COMSPEC|PATHEXT|TEMP|TMP|USERPROFILE",
    re.IGNORECASE,
)


def bash_tool(folder: Path, seconds: float, passed: Sequence[str] = (), *, approval: bool = True) -> AnyTool:
    async def bash(command: str, timeout: float | None = None) -> str:
        """Run a bash command, and get its output and exit code.

        Each command gets a new shell in the workspace, and no input. Whatever it leaves running is ended.

        Args:
            command: The command line.
            timeout: Seconds to allow, if fewer than usual.
        """
        return await _run(command, folder, min(seconds, timeout if timeout and timeout > 0 else seconds), passed)

    return Tool(bash, approval=approval, timeout=seconds + 2 * CLEANUP_SECONDS)


class _Ends:
    def __init__(self) -> None:
        self._head, self._tail, self._size = b"", b"", 0

    async def fill(self, stream: asyncio.StreamReader) -> None:
        while data := await stream.read(1 << 16):
            room = KEPT_BYTES - len(self._head)
            self._head, self._tail = self._head + data[:room], (self._tail + data[room:])[-KEPT_BYTES:]
            self._size += len(data)

    def text(self) -> str:
        from stepwell.testing.masking import Masker

        left_out = self._size - len(self._head) - len(self._tail)
        gap = f"\n[{left_out:,} bytes left out. Narrow the command, or send its output to a file.]\n" * bool(left_out)
        return str(Masker().value((self._head + gap.encode() + self._tail).decode("utf-8", "replace").rstrip("\n")))


async def _run(command: str, folder: Path, seconds: float, passed: Sequence[str]) -> str:
    if not (shell := shutil.which("bash")):
        raise ToolError("This machine has no bash.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", "-S", _REAPER, shell, "--noprofile", "--norc", "-c", command),
            cwd=folder,
            env=_environment(passed),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise ToolError(f"The command could not start: {error}. Put long text in a file first.") from None
    assert process.stdin
    assert process.stdout
    output = _Ends()
    work = asyncio.gather(output.fill(process.stdout), process.wait())
    try:
        in_time = bool((await asyncio.wait([work], timeout=seconds))[0])
    finally:
        if not work.done():
            process.stdin.write(b"\n")
        process.stdin.close()
        if not (await asyncio.wait([work], timeout=CLEANUP_SECONDS))[0]:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            work.cancel()
    if not in_time:
        stopped = f"The command was stopped after {seconds:g} s, and what it had done stays done."
        raise ToolError(f"{stopped} Its output so far:\n{output.text()}")
    return f"{output.text()}\n[exit code {process.returncode}]".removeprefix("\n")


def _environment(passed: Sequence[str]) -> dict[str, str]:
    usual = {name: value for name, value in os.environ.items() if _HARMLESS.fullmatch(name)}
    chosen = {name: value for name in passed if (value := settings.get(name))}
    return {name: value for name, value in usual.items() if not re.search(r"://[^/]*@|^\S+:\S+@", value)} | chosen
