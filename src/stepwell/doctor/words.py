"""The words of a tool's definition, for telling what it says and what it resembles."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from stepwell.messages import ToolSpec

_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|[^\W_\u3040-\u9fff\uac00-\ud7af]+")  # CJK has no spaces
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_GRAMMAR = "a an and any are as at be by can for from given i in is it its me my of on or please s that the this to \
what which will with you your"
_SYNONYMS = dict.fromkeys(("fetch", "retrieve", "lookup", "load", "obtain"), "get") | {
    "find": "search",
    "remove": "delete",
}
_STOP = frozenset(_GRAMMAR.split())


def words_of(text: str) -> list[str]:
    """In lower case, without grammar and common endings."""
    return [_stem(word) for word in _WORD.findall(_HUMP.sub(" ", text).lower()) if word not in _STOP]


def are_opposites(one: str, other: str) -> bool:
    """Names with the same words but another direction: csv_to_json and json_to_csv, or copy_to and copy_from."""
    first, second = _direction(one), _direction(other)
    if not first or not second:
        return False
    return first != second and first[0] | first[1] == second[0] | second[1]


def _direction(name: str) -> tuple[set[str], set[str]] | None:
    """The words on the side of the source, and on that of the destination."""
    parts = re.split(r"\b(to|from)\b", " ".join(_WORD.findall(_HUMP.sub(" ", name).lower())), maxsplit=1)
    if len(parts) == 1:
        return None
    before, after = set(words_of(parts[0])), set(words_of(parts[2]))
    return (before, after) if parts[1] == "to" else (after, before)


def _stem(word: str) -> str:
    for ending, replacement in (("ies", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending) + replacement
            break
    word = _SYNONYMS.get(word) or _SYNONYMS.get(word + "e") or word
    return word.removesuffix("e") if len(word) > 3 else word


def rank_tools(task: str, specs: Sequence[ToolSpec]) -> list[tuple[ToolSpec, float]]:
    """Every tool with a score from 0 to 1, best first, by the words that it shares with the task (TF-IDF)."""
    documents = [Counter(words_of(f"{spec.name} {spec.name} {spec.description} {_about(spec)}")) for spec in specs]
    spread = Counter(word for document in documents for word in document)

    def unit(counts: Counter[str]) -> dict[str, float]:
        weights = {word: n * math.log(1 + len(specs) / spread[word]) for word, n in counts.items() if word in spread}
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}

    wanted = unit(Counter(words_of(task)))
    scores = [sum(weight * wanted.get(word, 0.0) for word, weight in unit(each).items()) for each in documents]
    return sorted(zip(specs, (round(float(score), 3) for score in scores), strict=True), key=lambda pair: -pair[1])


def parameters_of(spec: ToolSpec) -> dict[str, dict[str, object]]:
    """A schema may be any JSON that a server sent."""
    properties = spec.parameters.get("properties")
    pairs = properties.items() if isinstance(properties, dict) else ()
    return {name: part if isinstance(part, dict) else {} for name, part in pairs}


def _about(spec: ToolSpec) -> str:
    return " ".join(f"{name} {part.get('description', '')}" for name, part in parameters_of(spec).items())
