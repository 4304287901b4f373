from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwell.files import read_text
from stepwell.files.encoding import Transcoder
from stepwell.files.source import BLOCK


@given(st.lists(st.lists(st.sampled_from([b"a", b"\r", b"\n", b"\0", b"\x1a"]), max_size=3).map(b"".join)))
def test_the_text_is_the_same_wherever_its_blocks_end(blocks):
    plain = b"".join(blocks).replace(b"\0", b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    assert b"".join(Transcoder("utf-8").blocks(blocks)) == plain.removesuffix(b"\x1a")


@pytest.mark.parametrize("length", [BLOCK - 2, BLOCK - 1, BLOCK])
def test_control_z_is_dropped_only_at_the_end_of_the_file(length):
    text = "a" * length + "\x1ab\n"
    Path("dos.txt").write_bytes(text.encode() + b"\x1a")
    assert read_text("dos.txt") == text


def test_every_pass_cuts_its_blocks_alike():
    """A table decides block by block what a backslash means, so its index holds only if they do."""
    raw, transcoder = [b"a,b\n", b"1,\xa3", b"2\n", b"3,4\n"], Transcoder(None)
    first = list(transcoder.blocks(raw))
    assert b"".join(first).decode() == "a,b\n1,£2\n3,4\n"
    assert list(transcoder.blocks(raw)) == first
