"""A tool's schema as one object with properties, which is all that providers take at its top."""

from stepwell import plain
from stepwell.tools.references import referred_to, without_references
from stepwell.tools.schema import Schema

_COMBINERS = ("allOf", "anyOf", "oneOf")
REFUSED_AT_TOP = ("$ref", "enum", "not", *_COMBINERS)


def one_object(schema: Schema) -> Schema:
    """It allows at least what `schema` does: of alternatives, only what all of them require stays required."""
    written = plain.dumps(schema)
    if any(f'"#/{combiner}/' in written for combiner in _COMBINERS):  # these are about to go
        schema = without_references(schema)
    return {"type": "object", "properties": {}} | _merged(schema, schema, frozenset("#"))


def _merged(part: Schema, root: Schema, followed: frozenset[str]) -> Schema:
    """Some servers send null for an empty `required`."""
    merged = {key: value for key, value in part.items() if key not in REFUSED_AT_TOP and value is not None}
    if (target := referred_to(root, reference := part.get("$ref"))) and reference not in followed:
        target = _merged(target, root, followed | {str(reference)})
        merged = target | merged
        _add(merged, [target], all_hold=True)
    for key in _COMBINERS:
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
