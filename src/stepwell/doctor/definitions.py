"""What can be told from tools' definitions alone."""

import itertools
from collections.abc import Iterator, Sequence

from stepwell import plain
from stepwell.context.window import BYTES_PER_TOKEN
from stepwell.doctor.providers import MAX_TOOLS, rejections
from stepwell.doctor.report import Finding
from stepwell.doctor.words import are_opposites, parameters_of, words_of
from stepwell.messages import ToolSpec

COSTLY_TOKENS = 1000
SAME_DESCRIPTION = 0.85
_TYPED_BY = ("type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf", "properties", "items")
_EMPTY_WORDS = frozenset(
    words_of(
        "call data description do does execute function generic get handle helper here info information input "
        "item method misc operation output perform process result return run some something stuff task tbd thing "
        "todo tool use used useful using utility value various work fixme"
    )
)
_EMPTY_NAMES = frozenset(["arg", "args", "data", "input", "obj", "opts", "param", "params", "payload", "val"])


def tokens_of(spec: ToolSpec) -> int:
    definition = {"name": spec.name, "description": spec.description, "parameters": spec.parameters}
    return len(plain.wire(definition)) // BYTES_PER_TOKEN


def check_definitions(specs: Sequence[ToolSpec]) -> list[Finding]:
    """For tools that a model is offered together."""
    return [*(finding for spec in specs for finding in check_one(spec)), *check_together(specs)]


def check_one(spec: ToolSpec) -> Iterator[Finding]:
    name, description = spec.name, spec.description.strip()
    cure = "Say what it does, when to use it and what it returns."
    if not description:
        yield Finding("error", "missing-description", name, f"It has no description. {cure}")
    elif not set(words_of(description)) - set(words_of(name)) - _EMPTY_WORDS:
        yield Finding("warning", "vague-description", name, f"{description[:100]!r} adds nothing to the name. {cure}")
    yield from _check_parameters(spec)
    for severity, message in dict.fromkeys(rejections(spec)):
        yield Finding(severity, "rejected-schema", name, message)
    if (tokens := tokens_of(spec)) > COSTLY_TOKENS:
        message = f"It adds about {tokens:,} tokens to every request. Trim it, or drop parameters that are rarely used."
        yield Finding("warning", "costly-schema", name, message)


def check_together(specs: Sequence[ToolSpec]) -> Iterator[Finding]:
    if len(specs) > MAX_TOOLS:
        message = f"OpenAI refuses more than {MAX_TOOLS} tools, and there are {len(specs)}. Offer fewer, with only=."
        yield Finding("error", "too-many-tools", "", message)
    profiles = [(spec, set(words_of(spec.name)), set(words_of(spec.description))) for spec in specs]
    reported = set()
    for (one, its_name, its_text), (other, name, text) in itertools.combinations(profiles, 2):
        overlap = len(its_text & text) / len(its_text | text) if text else 0.0
        # Siblings such as start_server and stop_server share all words but the one in which their names differ.
        told_apart = bool((its_name - name) & (its_text - text) and (name - its_name) & (text - its_text))
        same_name = its_name == name and (bool(name) or one.name == other.name)
        alike = same_name or (overlap >= SAME_DESCRIPTION and not told_apart)
        if alike and id(other) not in reported and not are_opposites(one.name, other.name):
            reported.add(id(other))
            message = (
                f"Its {'name' if same_name else 'description'} says much the same as that of {one.name}. "
                "Merge them, or say in each when to use the other."
            )
            yield Finding("warning", "near-duplicate", other.name, message)


def _check_parameters(spec: ToolSpec) -> Iterator[Finding]:
    undescribed = []
    for name, part in parameters_of(spec).items():
        if not any(key in part for key in _TYPED_BY):
            message = f"Parameter {name} has no type, so a model must guess one. Add a type hint."
            yield Finding("warning", "untyped-parameter", spec.name, message)
        if not (part.get("description") or "enum" in part or "$ref" in part):
            says_nothing = name.lower() in _EMPTY_NAMES or (len(name) == 1 and part.get("type") in ("string", "object"))
            if says_nothing and not set(words_of(name)) & set(words_of(spec.description)) - _EMPTY_WORDS:
                message = f"Parameter {name} has no description, and its name says nothing. Describe it, or rename it."
                yield Finding("warning", "undescribed-parameter", spec.name, message)
            else:
                undescribed.append(name)
    if undescribed:
        message = f"No description for: {', '.join(undescribed)}. Give any unit, format or limit."
        yield Finding("note", "undescribed-parameter", spec.name, message)
