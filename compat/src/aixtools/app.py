"""The chat page: `python -m aixtools.app [the flags of stepwell serve]`, or `chainlit run` on this file."""

import os
import sys


def main(arguments: list[str]) -> int:
    # Running a file puts its folder first on the path, where aixtools' `logging` and `mcp` would hide the real ones.
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != here]
    from stepwell.cli.main import main as stepwell

    return stepwell(["serve", "--chat", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
elif __name__.endswith(".py"):  # Chainlit names an app's module by its path. Its own server checks no Host or token.
    _asked = sys.modules["chainlit.config"].config.run
    if _asked.ssl_cert or _asked.root_path or _asked.watch:
        sys.exit(
            "aixtools.app cannot honour --ssl-cert, --root-path or --watch. Use a reverse proxy for the first two."
        )
    sys.exit(main(["--host", _asked.host, "--port", str(_asked.port)]))
