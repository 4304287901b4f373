"""CSV and its relatives. Rows are counted by scanning bytes; only those that may be shown are parsed."""

import re
from collections import Counter
from collections.abc import Generator, Iterator

from stepwell.files.encoding import decode
from stepwell.files.limits import MEBIBYTE
from stepwell.files.lines import Lines
from stepwell.files.records import Index
from stepwell.files.request import Request
from stepwell.files.result import ReadError
from stepwell.files.search import Search
from stepwell.files.source import Source
from stepwell.files.tables.dialect import EXCEL_HINT, Row, extent, is_filled, sniff
from stepwell.files.tables.render import view_tables
from stepwell.files.tables.table import as_csv, pick
from stepwell.files.view import View

LONGEST_QUOTED = 8 * MEBIBYTE
ESCAPE = re.compile(rb'\\[\\"]')
# Bytes that a blank row may hold besides delimiters and quotes: `str.strip`'s whitespace, in UTF-8.
BLANKS = rb" \t\x0b\x0c\x1c-\x1f\x80-\x8a\x9a\x9f\xa0\xa8\xa9\xaf\xc2\xe1-\xe3"


class Delimited:
    def __init__(self, source: Source) -> None:
        self._source = source
        first = next((decode(block) for block in source.line_blocks() if block.strip()), "")
        self._dialect = sniff(first, source.suffix)
        if first.lstrip().startswith("```"):
            source.report("The file begins with a Markdown code fence. Its two ``` lines are not data: delete them.")
        self._hint = len(hint[0].encode()) if (hint := EXCEL_HINT.match(first)) else 0
        self._delimiter = self._dialect.delimiter.encode()
        mark = re.escape(self._delimiter)
        # As for the csv module, a quote opens a cell only at the cell's start.
        start = rb'(?<![^%b\n]")' % mark
        opening = rb"(?<![^%b\n]) *\"" % mark if self._dialect.padded else rb'"' + start
        self._quoted = re.compile(opening + rb'[^"]*+(?:""[^"]*+)*+(?:"|\Z)')
        self._cell_end = re.compile(rb" *+(?:[%b\n]|\Z)" % mark)
        self._maybe_blank = re.compile(rb'\n[%b%b"]*+\n' % (BLANKS, mark))
        self._content = bytes(set(range(256)) - {*self._delimiter, ord("\n")})
        self._unquoted: set[int] = set()
        self.width = self.height = 0
        self._index: Index | None = None

    def view(self, request: Request) -> View:
        if request.lines:
            return Lines(self._source).view(request)
        request.allow("a table", "rows", "columns", "chars", "search", "header_row", "lines")
        self._scan()
        table = pick(self, request)
        self._source.details.update(rows=table.height, columns=self.width, delimiter=self._dialect.delimiter)
        return view_tables(self._source, request, [table])

    def text(self) -> str:
        self._scan()
        return as_csv(self)

    def rows(self, indexes: range, search: Search | None = None) -> Iterator[tuple[int, Row]]:
        assert self._index
        for chunk, data in self._index.chunks(indexes):
            text = decode(data)
            if search and search.rules_out(text):
                continue
            rows = filter(is_filled, self._dialect.parse(text, quoted=chunk.before not in self._unquoted))
            for index, row in zip(range(chunk.before, indexes.stop), rows, strict=False):
                if index >= indexes.start:
                    yield index, row

    def _scan(self) -> None:
        self._index = Index(self._blocks, self._counted())
        if not self.height:
            raise ReadError(f"{self._source.name} is empty: it has only delimiters.")

    def _blocks(self) -> Iterator[bytes]:
        """Spark, R and MySQL put a backslash before a quote in a cell, where others double it."""
        for block in self._source.line_blocks():
            if b"\\" in block and b'\\"' in block and self._is_misquoted(block):
                doubled = ESCAPE.sub(lambda pair: b'""' if pair[0] == b'\\"' else pair[0], block)
                block = block if self._is_misquoted(doubled) else doubled
            yield block

    def _is_misquoted(self, data: bytes) -> bool:
        """Whether a cell goes on after its closing quote."""
        return any(not self._cell_end.match(data, cell.end()) for cell in self._quoted.finditer(data))

    def _has_plain_quotes(self, block: bytes) -> bool:
        """Many programs write TSV with no quoting at all, so a cell may simply begin with a quote."""
        if self._delimiter != b"\t" or not self._is_misquoted(block):
            return False
        tabs = Counter(block.translate(None, self._content).splitlines())
        usual, lines = tabs.most_common(1)[0]
        return bool(usual) and lines >= 0.9 * tabs.total()

    def _counted(self) -> Iterator[tuple[bytes, int]]:
        for data, bare in self._whole_rows():
            count = self._count(data, bare)
            self.height += count
            yield data, count

    def _whole_rows(self) -> Iterator[tuple[bytes, bytes | None]]:
        """Pieces that end between rows, each also with its quoted cells reduced to one quote."""
        carried, plain_quotes = b"", False
        for number, block in enumerate(self._blocks()):
            if number == 0 and self._hint:
                yield block[: self._hint], b""
                block = block[self._hint :]
            if b'"' in block and (plain_quotes := plain_quotes or self._has_plain_quotes(carried + block)):
                self._unquoted.add(self.height)
                yield carried + block, None
                carried = b""
                continue
            if carried and b'"' not in block and len(carried) <= LONGEST_QUOTED:
                carried += block
                continue
            carried = yield from self._split(carried + block, LONGEST_QUOTED)
        yield from self._split(carried, 0)

    def _split(self, data: bytes, most_carried: int) -> Generator[tuple[bytes, bytes | None], None, bytes]:
        """Yield the whole rows of `data`, and return the row whose quote is still open."""
        while data:
            bare = self._quoted.sub(b'"', data) if b'"' in data else data
            if bare.endswith(b"\n"):
                yield data, bare
                break
            end = self._start_of_open_row(data)
            if end:
                yield data[:end], bare[: bare.rfind(b"\n") + 1]
            if len(data) - end <= most_carried:
                return data[end:]
            if not self._unquoted:
                self._source.report(
                    f"A quote in filled row {self.height + 1} of the file is never closed, so that line is "
                    "read with its quotes as text. The file may be corrupt or cut short."
                )
            self._unquoted.add(self.height)
            line_end = data.index(b"\n", end) + 1
            yield data[end:line_end], None
            data = data[line_end:]
        return b""

    def _start_of_open_row(self, data: bytes) -> int:
        start = outside = 0
        for match in self._quoted.finditer(data):
            start = data.rfind(b"\n", outside, match.start()) + 1 or start
            outside = match.end()
        return start

    def _count(self, data: bytes, bare: bytes | None) -> int:
        """Count by newlines, unless a row may be blank or wider than any so far: then parse."""
        if bare == b"":
            return 0
        if bare is not None:
            skeleton = bare.translate(None, self._content)
            if self._delimiter * self.width not in skeleton and not self._maybe_blank.search(b"\n" + data):
                return skeleton.count(b"\n")
        count = 0
        for row in filter(is_filled, self._dialect.parse(decode(data), quoted=bare is not None)):
            count += 1
            if len(row) > self.width:
                self.width = max(self.width, extent(row))
        return count
