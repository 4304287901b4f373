"""
examples:
  stepwell validate
  stepwell validate agents/shop.yaml --environment prod --strict
  stepwell validate --schema > agentfile.schema.json

Tool files are imported, in a child process. No model is called and no MCP server is started.

exit codes: 0 no errors, 1 errors, 2 wrong usage
"""

import argparse
import json
from dataclasses import asdict

from stepwell.agentfile.examining import validate
from stepwell.agentfile.finding import locate, shown
from stepwell.agentfile.format import json_schema
from stepwell.cli.main import FAILED, FINISHED
from stepwell.cli.terminal import answer, print_json
from stepwell.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="default ./agentfile.yaml")
    parser.add_argument("--agent", metavar="FILE", help="the same as FILE")
    parser.add_argument("--environment", metavar="NAME", help="check only with this one merged in")
    parser.add_argument("--model", metavar="M", help="check as if run with this model")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--schema", action="store_true", help="print the JSON Schema, for an editor")
    parser.add_argument("--json", action="store_true", help="print JSON")


def execute(options: argparse.Namespace) -> int:
    if options.schema:
        print(json.dumps(json_schema(), indent=2))
        return FINISHED
    path, _ = locate(options.file or options.agent)
    if not path.exists():
        raise UsageError(f"There is no file {shown(path)}. Give the path of an agentfile.")
    problems = validate(path, options.environment, options.model)
    errors = [each for each in problems if each.level == "error"]
    valid = not (problems if options.strict else errors)
    if options.json:
        listed = [asdict(each) | {"level": "error" if each in errors else "warning"} for each in problems]
        print_json({"file": shown(path), "valid": valid, "problems": listed})
    else:
        counts = {"error": len(errors), "warning": len(problems) - len(errors)}
        found = " and ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items() if count)
        verdict = f"{shown(path)} has {found}." if found else f"{shown(path)} is valid."
        if not errors and any(each.level == "unready" for each in problems):
            verdict += " It will not run here until what it lacks is supplied."
        answer("\n".join([*map(str, problems), verdict]))
    return FINISHED if valid else FAILED
