"""Fuzz each parser with atheris. A clear error is fine. A crash, a hang or a wrong result is not."""

import argparse
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.fuzz import targets
from benchmarks.harness import ROOT, peer_python, print_table

HANG_SECONDS = 30


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of: {', '.join(targets.HOMES)} (default: all)")
    parser.add_argument("--seconds", type=int, default=120, help="of CPU for each target (default 120)")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/fuzz", help="for corpora, logs and failing inputs")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="check this one input, with no fuzzer")
    options = parser.parse_args()
    if unknown := [name for name in options.targets if name not in targets.HOMES]:
        parser.error(f"there is no target {unknown[0]}. Choose from: {', '.join(targets.HOMES)}")
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    if options.replay:
        if len(options.targets) != 1 or not options.replay.is_file():
            parser.error("--replay needs one target, and a file that exists")
        targets.load(options.targets[0]).check(options.replay.read_bytes())
        print("The input passes.")
        return 0
    atheris = _atheris_folder()
    rows = [
        _fuzz(name, options.folder.resolve() / name, atheris, options.seconds)
        for name in options.targets or targets.HOMES
    ]
    print_table(["Target", "CPU seconds", "Inputs", "Edges at the start", "At the end", "Result"], rows)
    return 0 if all(row[-1] == "ok" for row in rows) else 1


def _atheris_folder() -> str:
    """It has no dependencies, so it can be borrowed from its own environment, and fuzz the packages of this one."""
    if importlib.util.find_spec("atheris"):
        return str(ROOT)
    where = "import sysconfig; print(sysconfig.get_path('platlib'))"
    return subprocess.check_output([peer_python("fuzz", ["atheris>=3"]), "-c", where], text=True).strip()


def _fuzz(name: str, folder: Path, atheris: str, seconds: int) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    flags = [f"-timeout={HANG_SECONDS}", "-print_final_stats=1"]
    command = [sys.executable, "-m", "benchmarks.fuzz.engine", name, folder, str(seconds), atheris, *flags]
    began = sum(os.times()[2:4])
    with (folder / "log").open("wb") as file, tempfile.TemporaryDirectory() as scratch:  # libFuzzer skips all tidying
        failed = subprocess.call(command, cwd=ROOT, stdout=file, stderr=file, env=os.environ | {"TMPDIR": scratch})
    log = (folder / "log").read_text(errors="replace")
    inputs = int(found[1]) if (found := re.search(r"number_of_executed_units: (\d+)", log)) else 0
    edges = [f"{int(count):,}" for count in re.findall(r" cov: (\d+)", log)] or ["0"]
    result = "FAILED" if failed or not inputs else "ok"
    print(f"{name}: {result} after {inputs:,} inputs. The log is {folder / 'log'}", file=sys.stderr)
    if found := re.search(r"Test unit written to (.+)", log):
        print(f"  To see it again: python -m benchmarks.fuzz {name} --replay {found[1]}", file=sys.stderr)
    return [name, f"{sum(os.times()[2:4]) - began:.0f}", f"{inputs:,}", edges[0], edges[-1], result]


if __name__ == "__main__":
    sys.exit(main())
