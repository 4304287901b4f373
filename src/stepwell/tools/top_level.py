"""A tool's schema as one object with properties, which is all that providers take at its top."""

from typing import Any

from stepwell.tools.schema import Schema

COMBINERS = ("allOf", "anyOf", "oneOf")
_REFUSED_AT_TOP = ("$ref", "enum", "not", *COMBINERS)


def one_object(schema: Schema) -> Schema:
    """It allows at least what `schema` does: of alternatives, only what all of them require stays required."""
    return {"type": "object", "properties": {}} | _merged(schema, schema, frozenset("#"))


def referred_to(root: Schema, reference: object) -> Schema | None:
    if not isinstance(reference, str) or not reference.startswith("#"):
        return None
    node: Any = root
    for step in reference.split("/")[1:]:
        if isinstance(node, list):
            node = dict(enumerate(node)).get(int(step)) if step.isdecimal() else None
        else:
            node = node.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else None


def _merged(part: Schema, root: Schema, followed: frozenset[str]) -> Schema:
    """Some servers send null for an empty `required`."""
    merged = {key: value for key, value in part.items() if key not in _REFUSED_AT_TOP and value is not None}
    if (target := referred_to(root, reference := part.get("$ref"))) and reference not in followed:
        target = _merged(target, root, followed | {str(reference)})
        merged = target | merged
        _add(merged, [target], all_hold=True)
    for key in COMBINERS:
        if branches := [_merged(each, root, followed) for each in part.get(key) or () if isinstance(each, dict)]:
            _add(merged, branches, all_hold=key == "allOf")
    return merged


def _add(merged: Schema, branches: list[Schema], *, all_hold: bool) -> None:
    forms: dict[str, list[Schema]] = {}
    for branch in branches:
        for name, form in branch.get("properties", {}).items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    combiner = "allOf" if all_hold else "anyOf"
    added = {name: each[0] if len(each) == 1 else {combiner: each} for name, each in forms.items()}
    merged["properties"] = added | merged.get("properties", {})
    lists = [branch.get("required", ()) for branch in branches]
    required = [name for names in lists for name in names if all_hold or all(name in other for other in lists)]
    if required:
        merged["required"] = list(dict.fromkeys([*merged.get("required", ()), *required]))
