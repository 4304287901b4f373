import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from stepwell.serve.chat.markdown import block, literal, prose

PIECES = [*"ab1 \t\n`~*_#>-+=|\\<>[]()!&;:.é", "```", "```py\n", "\n```\n", "    ", "&amp;", "<b>", "1. ", "\r\n"]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
parse = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse


def indented(line):
    return re.sub(r"^\s+", " ", line)


def kinds(markdown):
    return {each.type for token in parse(markdown) for each in (token, *(token.children or ()))}


@given(texts, st.integers(0, 60))
def test_text_reads_back_as_it_was_wherever_it_is_cut(text, cut):
    text = text.replace("\r\n", "\n")
    markdown = literal(text[:cut]) + literal(text[cut:])
    assert kinds(markdown) <= {"paragraph_open", "paragraph_close", "inline", "text", "softbreak"}
    lines = [each.content for token in parse(markdown) for each in token.children or () if each.content]
    assert list(map(indented, lines)) == [indented(line) for line in text.split("\n") if line]


@given(texts)
def test_nothing_closes_a_block_and_an_answer_has_only_text_and_code(text):
    [fence] = parse(block(text))
    assert fence.content == text.replace("\r\n", "\n") + "\n"
    assert kinds(prose(text)) <= {"paragraph_open", "paragraph_close", "inline", "text", "softbreak", "fence"}


def test_code_keeps_its_language_and_hidden_characters_are_written_out():
    assert prose("Like *so*:\n```python\na * b\n```") == "Like \\*so\\*\\:\n\n```python\na * b\n```"
    assert block("pay \u202e001\x1b\ud800") == "```text\npay \\u202e001\\x1b\\ud800\n```"
