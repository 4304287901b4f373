"""The `ninetrix` command: its flags, handed on to `stepwell`."""

import argparse
import os
import sys
from collections.abc import Sequence

from stepwell import __version__, settings
from stepwell.agentfile.finding import NAMES, locate
from stepwell.cli.main import WRONG_USAGE
from stepwell.cli.main import main as stepwell
from stepwell.cli.terminal import note
from stepwell.errors import UsageError

# The model that `init` writes for a provider. For the others it must be named.
_MODELS = {"anthropic": "claude-sonnet-4-6", "openai": "gpt-4o", "google": "gemini-2.5-flash", "local": ""}
_INSTEAD = {
    **dict.fromkeys(("up", "dev"), "stepwell serve"),
    **dict.fromkeys(("status", "ls"), "stepwell runs"),
    **dict.fromkeys(("logs", "trace"), "stepwell show RUN, or stepwell view"),
    "invoke": "ninetrix run MESSAGE",
    "schema": "stepwell validate --schema",
    "deploy": "ninetrix build --push",
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        if words[0] in _INSTEAD:
            raise UsageError(f"{words[0]} is not offered. Use: {_INSTEAD[words[0]]}")
        options = _parser().parse_args(words)
        return stepwell(options.translate(options))
    except UsageError as error:
        note(f"ninetrix: {error}")
        return WRONG_USAGE


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("ninetrix", description="The ninetrix commands, on Stepwell.")
    parser.add_argument("--version", action="version", version=f"ninetrix, on stepwell {__version__}")
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    init = verbs.add_parser("init", help="write a new project")
    init.add_argument("output", nargs="?", default=NAMES[0])
    init.add_argument("-n", "--name")
    init.add_argument("-p", "--provider")
    init.add_argument("--model")
    init.add_argument("-y", "--yes", action="store_true", help="nothing is ever asked")
    validate = verbs.add_parser("validate", help="check an agentfile")
    validate.add_argument("--no-render", action="store_true", help="nothing is ever rendered")
    validate.add_argument("--json", action="store_true")
    build = verbs.add_parser("build", help="make the image ninetrix/AGENT:TAG")
    build.add_argument("--push", action="store_true")
    build.add_argument("--agent", metavar="KEY")
    run = verbs.add_parser("run", help="run the image, or with none the agentfile")
    run.add_argument("message", nargs="?", help="with none, a conversation on stdin")
    run.add_argument("--image")
    run.add_argument("-e", "--env", metavar="KEY=VALUE", action="append", default=[])
    run.add_argument("--thread-id", metavar="ID")
    for each in (validate, build, run):
        each.add_argument("-f", "--file", default=".")
        each.add_argument("--environment", metavar="NAME")
    for each in (build, run):
        each.add_argument("-t", "--tag")
    for each, translate in ((init, _init), (validate, _validate), (build, _build), (run, _run)):
        each.set_defaults(translate=translate)
    return parser


def _flags(**values: object) -> list[str]:
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in values.items() if value]


def _init(options: argparse.Namespace) -> list[str]:
    model = options.model
    if provider := options.provider:
        if not model and provider not in _MODELS:
            raise UsageError(f"Name the model of {provider} too: --model NAME")
        model = f"{provider}:{model or _MODELS[provider]}".removesuffix(":")
    return ["init", *_flags(name=options.name, model=model), "--", options.output]


def _validate(options: argparse.Namespace) -> list[str]:
    return ["validate", *_flags(agent=options.file, environment=options.environment, json=options.json)]


def _build(options: argparse.Namespace) -> list[str]:
    named = f"{locate(options.file)[0]}:{options.agent}" if options.agent else options.file
    return [
        "build",
        *_flags(agent=named, environment=options.environment, tag=_image(named, options), push=options.push),
    ]


def _run(options: argparse.Namespace) -> list[str]:
    from stepwell.agentfile.image.engines import engine_with

    os.environ |= {"AGENTFILE_THREAD_ID": options.thread_id} if options.thread_id else {}
    for name, has_value, value in (each.partition("=") for each in options.env):
        if not name or not has_value:
            raise UsageError("-e takes KEY=VALUE.")
        os.environ[name] = value
    words = ["chat"] if options.message is None else ["run", "--", options.message]
    flags = _flags(agent=options.file != "." and options.file, environment=options.environment)
    image = options.image or _image(options.file, options)
    if options.image or options.tag or engine_with(image, settings.get("STEPWELL_ENGINE")):
        flags += [f"--image={image}", *(f"--env={each.partition('=')[0]}" for each in options.env)]
        return ["run", *flags, *(["--exec", "chat"] if options.message is None else words[1:])]
    note(f"There is no image {image}, so the agentfile runs on this machine.")
    return [words[0], *flags, *words[1:]]


def _image(named: str, options: argparse.Namespace) -> str:
    from stepwell.agentfile.reading import read_agentfile
    from stepwell.cli.build import image_name

    path, key = locate(named)
    file = read_agentfile(path, options.environment)
    if not file.agents:
        file.report.raise_for("error")
    return f"ninetrix/{image_name(file.entry(key))}:{options.tag or 'latest'}"
