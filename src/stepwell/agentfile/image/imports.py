"""Run while an image is built, so that a package which nobody declared fails the build and not the first run."""

import os
import sys
from pathlib import Path

from stepwell.agentfile.tool_files import missing_module, tools_of
from stepwell.errors import UsageError


def main(names: list[str]) -> int:
    for name in names:
        try:
            tools_of(Path(name), Path.cwd())
        except UsageError as error:  # any other failure may be for want of a key, which the image never has
            if missing_module(error):
                print(f"{error}. List its package under dependencies: pip:, or add it with --include.", flush=True)
                return 1
    return 0


if __name__ == "__main__":
    os._exit(main(sys.argv[1:]))
