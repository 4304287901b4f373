"""Chainlit reads every message as Markdown. These write text so that it is shown as it is."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_INDENT = re.compile(r"(?<=\n)[ \t]+")
_EDGE_SPACE = re.compile(r"^[ \t]+|(?<![ \t])[ \t]++$", re.MULTILINE)
# Controls, the bidirectional overrides, lone surrogates, and the character that Chainlit draws as its cursor.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FENCE = re.compile(r" {0,8}(`{3,})([\w+#-]{0,30}) *")


def literal(text: str) -> str:
    """Pieces of a text can be escaped one by one, and joined."""
    escaped = _PUNCTUATION.sub(r"\\\g<0>", _visible(text))
    # The page trims ordinary spaces after a line break, even those written as entities.
    escaped = _INDENT.sub(lambda found: "&nbsp;" * len(found[0].expandtabs(4)), escaped)
    return _EDGE_SPACE.sub(lambda found: "".join(f"&#{ord(space)};" for space in found[0]), escaped)


def block(text: str, language: str = "text") -> str:
    """A code block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{_visible(text)}\n{fence}"


def prose(text: str) -> str:
    """A model's answer: as `literal`, except that its fenced code becomes code blocks."""
    parts: list[str] = []
    lines: list[str] = []
    opening = None
    for line in text.replace("\r\n", "\n").split("\n"):
        fence = _FENCE.fullmatch(line)
        if fence and not opening:
            parts.append(literal("\n".join(lines)))
            opening, lines = fence, []
        elif fence and opening and not fence[2] and len(fence[1]) >= len(opening[1]):
            parts.append(block("\n".join(lines), opening[2] or "text"))
            opening, lines = None, []
        else:
            lines.append(line)
    parts.append(block("\n".join(lines), opening[2] or "text") if opening else literal("\n".join(lines)))
    return "\n\n".join(filter(None, parts))


def _visible(text: str) -> str:
    return _INVISIBLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
