"""What a target is, and ways to cut and change its input."""

import json
import random
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

Text = TypeVar("Text", str, bytes)

_ODD_VALUES = [None, True, 0, -1, 1, 2, 10**30, 10**400, 0.5, float("nan"), float("inf"), "", "x", "\0", "\ud83d"]
_ODD_VALUES += ["²", [], {}, [[]], [None], ["x"], [1, 2], [[1, 10**12]], [{}], {"x": 1}]


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]
    words: Sequence[str] = ()
    """Pieces of the format, for the fuzzer to insert."""
    is_json_lines: bool = False


def cuts(data: Text) -> list[list[Text]]:
    """The input whole, one unit at a time, and cut at places that follow from its content."""
    chance = random.Random(zlib.crc32(ascii(data).encode()))
    ends = sorted(chance.choices(range(len(data) + 1), k=chance.randint(1, 8)))
    uneven = [data[start:end] for start, end in zip([0, *ends], [*ends, len(data)], strict=True)]
    return [[data], uneven, *([[data[at : at + 1] for at in range(len(data))]] if len(data) <= 300 else [])]


def however_cut(data: Text, read: Callable[[list[Text]], Any]) -> Any:
    """What `read` makes of the input, which must not depend on how it is cut."""
    whole, *others = cuts(data)
    expected = read(whole)
    for pieces in others:
        found = read(pieces)
        assert repr(found) == repr(expected), f"Whole: {expected!r}\nIn pieces {pieces!r}: {found!r}"
    return expected


def with_json_changed(data: bytes, chance: random.Random) -> bytes:
    """Drop, copy or move a line, or change one value in it. Changing bytes seldom leaves JSON that can be read."""
    lines = data.split(b"\n")
    at = chance.choice([at for at, line in enumerate(lines) if line] or [0])
    if chance.random() < 0.25:
        line = lines.pop(at)
        for _ in range(chance.randint(0, 2)):
            lines.insert(chance.randint(0, len(lines)), line)
        return b"\n".join(lines)
    before, brace, rest = lines[at].partition(b"{")
    try:
        value = json.loads(brace + rest)
        holder, key = chance.choice(slots := _slots(value))
        other, its_key = chance.choice(slots)
        if chance.random() < 0.2:
            del holder[key]
        else:
            holder[key] = chance.choice([*_ODD_VALUES, *[json.loads(json.dumps(other[its_key]))] * 4])
        lines[at] = before + json.dumps(value).encode()
    except (ValueError, IndexError, RecursionError):
        return data
    return b"\n".join(lines)


def _slots(value: Any) -> list[tuple[Any, Any]]:
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for key in keys for slot in [(value, key), *_slots(value[key])]]
