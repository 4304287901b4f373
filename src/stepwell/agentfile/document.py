"""An agentfile's YAML as plain data, with the line of every key."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from stepwell import settings
from stepwell.agentfile.problems import AgentfileError, Key, Report, choose_from

MAX_BYTES = 4 << 20
MAX_VALUES = 200_000
MAX_DEPTH = 100
_MERGE = "tag:yaml.org,2002:merge"
_SCALARS = tuple(f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool", "null"))
_TEXTS = tuple(f"tag:yaml.org,2002:{kind}" for kind in ("timestamp", "binary", "value"))


class _TooLarge(Exception):
    pass


def read_document(report: Report, environment: str | None) -> dict[str, Any]:
    """The file, with the environment merged in. Raises if it cannot be read at all."""
    data = _parse(report, _text(report))
    if not isinstance(data, dict):
        report.error((), "This is not an agentfile.", "Start it with agents:, or make one with: stepwell init")
    report.raise_for("error")
    environments = data.pop("environments", None) or {}
    if not isinstance(environments, dict) or not all(isinstance(each, dict | None) for each in environments.values()):
        report.error(("environments",), "It must map each name to a part of an agentfile.", "Write prod: {agents: ...}")
    elif environment in environments:
        overlay = {key: value for key, value in (environments[environment] or {}).items() if key != "environments"}
        data = _merged(data, overlay)
        for key, line in list(report.lines.items()):
            if key[:2] == ("environments", environment):
                report.lines[key[2:]] = line
    elif environment:
        hint = choose_from(environment, environments) if environments else "Add it under environments:."
        report.error(("environments",), f"There is no environment {environment!r}.", hint)
    report.raise_for("error")
    return dict(data)


def environments_in(report: Report) -> list[str]:
    return [str(key[1]) for key in report.lines if len(key) == 2 and key[0] == "environments"]


def _text(report: Report) -> str:
    try:
        with report.path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        report.error((), f"It cannot be read: {error.strerror}.", "Give the path of an agentfile.")
    else:
        if len(data) <= MAX_BYTES:
            return re.sub(r"\r\n?", "\n", settings.decode_text(data)).removesuffix("\x1a")
        report.error((), f"It is over {MAX_BYTES >> 20} MB.", "Move long text into skills.")
    raise AgentfileError(report.at("error"))


def _parse(report: Report, text: str) -> Any:
    try:
        loader = yaml.SafeLoader(text)
        node = loader.get_single_node()
        return _Reader(loader, report).value(node, ()) if node else None
    except yaml.MarkedYAMLError as error:
        mark, problem = error.problem_mark or error.context_mark, error.problem or ""
        begun = error.context_mark and mark and error.context_mark.line != mark.line
        start = f", {error.context} from line {error.context_mark.line + 1}" if begun and error.context_mark else ""
        hint = "Indent with spaces." if "\\t" in problem else "Check the indentation, and quote text that has : or #."
        if mark and text.startswith("```", mark.index):
            hint = "Remove the lines of the Markdown code fence."
        if (odd := text.find("\xa0", 0, mark.index + 1 if mark else 0)) >= 0:
            number = text.count("\n", 0, odd) + 1
            hint = f"Line {number} has a no-break space: retype it. {hint}"
        report.add("error", (), f"This is not valid YAML: {problem}{start}.", hint, line=mark.line + 1 if mark else 1)
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        report.add("error", (), "It holds a control character.", "Save it as plain text.", line=line)
    except (_TooLarge, RecursionError):
        limits = f"{MAX_VALUES:,} values, or {MAX_DEPTH} levels"
        report.error((), f"With its aliases written out, it is over {limits}.", "Remove the alias that repeats.")
    raise AgentfileError(report.at("error"))


class _Reader:
    """Keys are always text, so that an agent named 2024 or a property named `on` stays as written."""

    def __init__(self, loader: yaml.SafeLoader, report: Report) -> None:
        self._loader, self._report, self._count = loader, report, 0

    def value(self, node: yaml.Node, key: Key) -> Any:
        self._spend(len(key))
        if isinstance(node, yaml.MappingNode):
            return {name: self._child(item, (*key, name), at) for name, (at, item) in self._pairs(node, key).items()}
        if isinstance(node, yaml.SequenceNode):
            return [self._child(item, (*key, index), item) for index, item in enumerate(node.value)]
        if node.tag not in (*_SCALARS, *_TEXTS):
            raise yaml.MarkedYAMLError(problem=f"the tag {node.tag} is not known", problem_mark=node.start_mark)
        try:
            return node.value if node.tag in _TEXTS else self._loader.construct_object(node)
        except (ValueError, LookupError):
            return node.value

    def _child(self, node: yaml.Node, key: Key, at: yaml.Node) -> Any:
        self._report.lines[key] = at.start_mark.line + 1
        return self.value(node, key)

    def _pairs(self, node: yaml.MappingNode, key: Key, depth: int = 0) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        inherited: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for name, item in node.value:
            self._spend(depth)
            if name.tag == _MERGE:
                for source in _mappings(item):
                    inherited = self._pairs(source, key, depth + 1) | inherited
            elif not isinstance(name, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be text", problem_mark=name.start_mark)
            else:
                if name.value in own:
                    self._repeated((*key, name.value), own[name.value][0], name)
                own[name.value] = name, item
        return inherited | own

    def _repeated(self, key: Key, first: yaml.Node, second: yaml.Node) -> None:
        message = f"It is also on line {first.start_mark.line + 1}, which this replaces."
        level: Any = "unready" if "governance" in key else "warning"
        self._report.add(level, key, message, "Keep one of them.", line=second.start_mark.line + 1)

    def _spend(self, depth: int) -> None:
        self._count += 1
        if self._count > MAX_VALUES or depth > MAX_DEPTH:
            raise _TooLarge


def _mappings(node: yaml.Node) -> Iterator[yaml.MappingNode]:
    for each in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        if not isinstance(each, yaml.MappingNode):
            raise yaml.MarkedYAMLError(problem="<< takes a map, or a list of maps", problem_mark=each.start_mark)
        yield each


def _merged(base: Any, overlay: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(overlay, dict)):
        return overlay
    return base | {key: _merged(base.get(key), value) for key, value in overlay.items()}
