"""Finding a text's encoding, and turning any text into UTF-8 with plain line ends."""

import codecs
import re
from collections.abc import Iterable, Iterator

from stepwell.errors import MissingExtra, UsageError

MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# What is labelled or detected as one of these was nearly always written in Windows' superset of it.
SUPERSETS = {
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "gbk": "gb18030",
    "gb2312": "gb18030",
    "big5": "cp950",
    "iso8859-1": "cp1252",
}
DECLARED = re.compile(rb"""(?i)(?:<\?xml[^>]*encoding|<meta[^>]*charset|^#.*coding)\s*[=:]\s*["']?([\w-]+)""")
# Signs and punctuation alone give a detector nothing to go on.
WESTERN_SIGNS = re.compile("£(?![A-Za-z])|(?<=m)³|[€°µ§©®±²½¼–—‘’“”…•™·×\xa0]")
WESTERN_LETTERS = re.compile("[àáâãäåæçèéêëìíîïñòóôõöøùúûüßÄÅÆÇÉÑÖØÜ]")
INSIDE_WORD = re.compile("(?<=[A-Za-z])[^\0-\x7f‘’´–—…·•×°\xa0\xad](?=[a-z])")
KANA = re.compile("[ぁ-ヶ]")
NOT_JAPANESE = re.compile("[\ufffd\uff61-\uff9f\ue000-\uf8ff]")
STRAY_BYTE = re.compile("[\udc80-\udcff]")
DOS_END = b"\x1a"
SAMPLE = 64 * 1024


def known(name: str) -> str:
    try:
        b"a".decode(name, "replace")
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise UsageError(f"There is no encoding {name!r}. Name one such as utf-8, cp1252 or cp932.") from None


def decode(data: bytes) -> str:
    """UTF-8, in which a stray byte is read as Windows-1252: files get appended to by several programs."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode("utf-8", "surrogateescape")
        return STRAY_BYTE.sub(lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), text)


def evident(head: bytes) -> str | None:
    """The encoding that a byte order mark, a pattern of zeros or an escape sequence gives away."""
    for mark, name in MARKS.items():
        if head.startswith(mark):
            return name
    sample = head[:4096]
    if b"\0" not in sample:
        return "iso2022_jp" if b"\x1b$B" in sample and sample.isascii() else None
    for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        try:
            text = codecs.getincrementaldecoder(name)().decode(sample)
        except UnicodeDecodeError:
            continue
        plain = sum(character.isascii() for character in text)
        is_text = text and "".join(text.split()).isprintable()
        if is_text and (plain * 2 > len(text) or ("\n" in text and plain * 20 > len(text))):
            return name
    return None


class Transcoder:
    """Decides on the encoding at the first block that is not ASCII, which may come late in a file."""

    def __init__(self, name: str | None) -> None:
        self.name = name
        self.guessed = False
        self._declared: bytes | None = None
        self._joined_at: int | None = None

    def blocks(self, raw: Iterable[bytes]) -> Iterator[bytes]:
        ended_in_return, held = False, b""
        for index, block in enumerate(self._as_utf8(raw)):
            while index == 0 and block.startswith(codecs.BOM_UTF8):
                block = block[3:]
            if b"\0" in block:  # padding, which providers and databases refuse
                block = block.replace(b"\0", b"")
            if not block:
                continue
            if ended_in_return and block.startswith(b"\n"):
                block = block[1:]
            ended_in_return = block.endswith(b"\r")
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            block, held = held + block, DOS_END * block.endswith(DOS_END)  # a mark only if nothing follows it
            if block := block.removesuffix(held):
                yield block

    def _as_utf8(self, raw: Iterable[bytes]) -> Iterator[bytes]:
        decoder = None
        source = iter(raw)
        for index, block in enumerate(source):
            if index == 0 and self.name is None:
                self.name = evident(block)
                self._declared = match[1] if (match := DECLARED.search(block[:2048])) else None
            if self.name is None and not block.isascii():
                if block[: -SAMPLE // 4].isascii():
                    following = next(source, b"")  # too little to judge by, perhaps half a character
                    self.name = self._guess(block + following, whole=not following)
                    block, self._joined_at = block + following, index
                else:
                    self.name = self._guess(block, whole=False)
            elif index == self._joined_at:  # readers count on every pass giving the same blocks
                block += next(source, b"")
            if self.name in (None, "utf-8"):
                yield block
            else:
                decoder = decoder or codecs.getincrementaldecoder(str(self.name))("replace")
                yield decoder.decode(block).encode("utf-8", "replace")
        if decoder:
            yield decoder.decode(b"", True).encode("utf-8", "replace")

    def _guess(self, block: bytes, *, whole: bool) -> str:
        text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(block, whole)
        stray = len(text) - len(text.encode("utf-8", "ignore").decode())
        if stray <= len(text) - len(text.encode("ascii", "ignore")) - stray:
            return "utf-8"
        name = _declared(self._declared)
        if name is None:
            sample = b"\n".join(line for line in block.splitlines() if not line.isascii())[:SAMPLE]
            name = _detect(sample)
            name = _older_western(sample, name) or name
            self.guessed = True
        return SUPERSETS.get(name, name)


def _declared(label: bytes | None) -> str | None:
    try:
        name = known(label.decode()) if label else None
    except UsageError:
        return None
    return None if name is None or name.startswith(("utf", "ascii")) else name


def _detect(sample: bytes) -> str:
    if WESTERN_SIGNS.sub("", sample.decode("cp1252", "replace")).isascii():
        return "cp1252"
    japanese = sample.decode("cp932", "replace")
    if len(KANA.findall(japanese)) > 2 + 20 * len(NOT_JAPANESE.findall(japanese)):
        return "cp932"
    try:
        from chardetng_py.detector import EncodingDetector  # type: ignore[import-untyped]
    except ModuleNotFoundError as error:
        raise MissingExtra(
            "This text is not UTF-8. Name its encoding, or to have it detected: pip install 'stepwell[files]'"
        ) from error
    detector = EncodingDetector()
    detector.feed(sample, last=False)
    return known(detector.guess(tld=None, allow_utf8=False))


def _older_western(sample: bytes, guess: str) -> str | None:
    """Excel's "CSV (MS-DOS)" or "CSV (Macintosh)", which the detector does not know.

    One is chosen if it makes letters of what the guess reads as signs and capitals in the middle of words.
    """

    def oddities(name: str) -> int:
        return sum(not character.islower() for character in INSIDE_WORD.findall(sample.decode(name, "replace")))

    def letters(name: str) -> int:
        return len(WESTERN_LETTERS.findall(sample.decode(name)))

    high = len(sample) - len(sample.decode("ascii", "ignore"))
    if oddities(guess) < max(2, high / 3):
        return None
    fitting = [name for name in ("cp850", "mac-roman") if letters(name) >= 0.9 * high and not oddities(name)]
    return max(fitting, key=letters, default=None)
