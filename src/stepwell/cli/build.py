"""
examples:
  stepwell build
  stepwell build --environment prod --tag registry.example.com/shop:2 --push
  stepwell build --context-only --context image

It builds with docker, podman or buildah, whichever works. With none, it only writes the build context.
"""

import argparse
import os
import re
import shlex
from pathlib import Path

from stepwell import settings
from stepwell.agentfile.finding import locate, shown
from stepwell.agentfile.image.context import Context
from stepwell.agentfile.image.engines import ENGINES, engine_for_building
from stepwell.agentfile.reading import read_agentfile
from stepwell.cli.main import FINISHED
from stepwell.cli.terminal import answer, note, print_json
from stepwell.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE[:NAME]", nargs="?", help="default ./agentfile.yaml, with all its agents")
    parser.add_argument("--agent", metavar="FILE[:NAME]", help="the same")
    parser.add_argument("--environment", metavar="NAME", help="one of the agentfile's environments")
    parser.add_argument("-t", "--tag", metavar="IMAGE", help="default stepwell/NAME:latest")
    parser.add_argument("--base-image", metavar="IMAGE", help="instead of the file's, or python:3.12-slim")
    parser.add_argument(
        "--include", metavar="PATH", action="append", default=[], help="copy this file or folder too; repeatable"
    )
    parser.add_argument(
        "--extra", metavar="NAME", action="append", default=[], help="install this extra of Stepwell; repeatable"
    )
    parser.add_argument("--engine", choices=ENGINES, help="instead of STEPWELL_ENGINE, or the first that works")
    parser.add_argument("--context", metavar="FOLDER", help="where the context goes (default .stepwell/build/NAME)")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--context-only", action="store_true", help="write the context, and build nothing")
    how.add_argument("--push", action="store_true", help="push the image afterwards")
    parser.add_argument("--json", action="store_true", help="print JSON")


def execute(options: argparse.Namespace) -> int:
    path, key = locate(options.file or options.agent)
    file = read_agentfile(path, options.environment)
    include = [Path(os.path.abspath(each)) for each in options.include]
    context = Context(file, key, base=options.base_image, extras=options.extra, include=include)
    for problem in file.report.at("unready", "warning"):
        note(str(problem))
    name = image_name(context.key)
    image = options.tag or f"stepwell/{name}:latest"
    folder = Path(os.path.abspath(options.context or path.parent / ".stepwell/build" / name))
    context.write(folder)
    tools = [tool["name"] for tool in context.manifest]
    note(f"Wrote the build context to {shown(folder)}. Python tools: {', '.join(tools) or 'none'}.")
    wanted = options.engine or settings.get("STEPWELL_ENGINE")
    engine = None if options.context_only else engine_for_building(context.recipe.base, wanted)
    if engine:
        engine.build(folder, image)
        if options.push:
            engine.push(image)
        note(f'Built with {engine.name}. Run it with: stepwell run --image {shlex.quote(image)} "your question"')
    elif not options.context_only and (wanted or options.push):
        raise UsageError(f"{wanted or 'No engine'} {'does not work' if wanted else 'works'} here. Install or start it.")
    else:
        why = "" if options.context_only else "No image was built: none of docker, podman and buildah works here. "
        note(f"{why}To build it: {shlex.join(['docker', 'build', '--tag', image, shown(folder)])}")
    if options.json:
        built = {"image": image, "engine": engine.name} if engine else {"image": None, "engine": None}
        print_json(built | {"context": str(folder), "tools": tools})
    else:
        answer(image if engine else shown(folder))
    return FINISHED


def image_name(key: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", key.lower()).strip("-") or "agent"
