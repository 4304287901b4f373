import importlib
import json
import re
from pathlib import Path

import pytest
from PIL import Image

import aixtools.utils
import stepwell.text
from aixtools.agents.context import config
from aixtools.agents.context.data_models import BinaryContent, FileType
from aixtools.agents.context.processors.document import process_document
from aixtools.agents.context.processors.spreadsheet import process_spreadsheet
from aixtools.agents.context.processors.tabular import process_tabular
from aixtools.agents.context.reader import read_file
from tests.support.sample_files import pdf, workbook, write

TABLE = "n,x\n" + "".join(f"{number},x\n" for number in range(1000))


@pytest.mark.parametrize(("start", "end"), [(100, 200), (-5, None), (None, 3), (-10, -8), (990, None), (0, -997)])
def test_rows_are_a_python_slice(start, end):
    result = process_tabular(file_path=Path(write("a.csv", TABLE)), start_row=start, end_row=end, max_columns=20)
    wanted = range(1000)[start:end]
    assert re.findall(r"^\d+,(\d+),x", result.content, re.M) == list(map(str, wanted))
    assert (result.truncation_info.rows_shown, result.truncation_info.columns_shown) == (
        f"{len(wanted)} of 1000",
        "2 of 2",
    )


def test_the_reader_passes_options_on_and_returns_failures():
    result = read_file(Path(write("a.csv", TABLE)), len, 300, start_row=7)
    assert (result.file_type, result.was_extracted) == (FileType.CSV, False)
    assert "8,7,x" in result.content
    assert len(result.content) <= 300
    missing = read_file(Path("absent"))
    assert (missing.success, missing.content, missing.error_message) == (False, None, "File not found: absent")
    unknown = read_file(write("a.bin", bytes(range(256))))
    assert (unknown.success, unknown.content) == (True, None)


def test_spreadsheets_take_both_spellings_and_name_the_sheets_left_out():
    workbook("a.xlsx", **{f"S{n}": [["n"], *([row] for row in range(99))] for n in range(5)})
    result = process_spreadsheet("a.xlsx", max_sheets=3, max_rows_per_sheet_head=2, max_rows_per_sheet_tail=1)
    assert result == process_spreadsheet("a.xlsx", 3, 2, 1)
    assert re.findall(r"Rows: (\d+)", result.content) == ["3", "3", "3", "0", "0"]
    assert result.file_type == FileType.SPREADSHEET


def test_documents_need_no_file_type_and_leave_nothing_behind():
    result = process_document(file_path=Path(pdf("a.pdf", [["Hello"]])), max_lines=200, max_line_length=1000)
    assert result.was_extracted
    assert "Hello" in result.content
    assert result == process_document("a.pdf", FileType.PDF)
    assert list(Path().iterdir()) == [Path("a.pdf")]


def test_an_image_is_binary_content():
    Image.new("RGB", (3, 2)).save("a.png")
    assert read_file("a.png").content == BinaryContent(Path("a.png").read_bytes(), "image/png")


@pytest.mark.parametrize(
    ("kind", "name", "text"),
    [
        ("text", "a.txt", "hi"),
        ("code", "a.py", "hi()"),
        ("json", "a.json", '["hi"]'),
        ("yaml", "a.yml", "- hi"),
        ("xml", "a.xml", "<hi/>"),
    ],
)
def test_the_other_processors(kind, name, text):
    process = getattr(importlib.import_module(f"aixtools.agents.context.processors.{kind}"), f"process_{kind}")
    result = process(write(name, text))
    assert (result.file_type.value, result.content[-len(text) :]) == (kind, text)


def test_config_follows_the_environment(monkeypatch):
    assert (config.MAX_TOKENS_PER_FILE, config.DEFAULT_ROWS_HEAD, config.MAX_ARRAY_ITEMS) == (5000, 20, 50)
    monkeypatch.setenv("MAX_LINES", "7")
    assert config.MAX_LINES == 7


def test_the_truncation_names_are_stepwells():
    for name in set(stepwell.text.__all__) - {"estimate_tokens"}:
        assert getattr(aixtools.utils, name) is getattr(stepwell.text, name)


NESTED = json.dumps({"text": "y" * 90, "list": list(range(100, 140)), "a": {"b": {"c": "deep"}}, "k1": 1, "k2": 2})


@pytest.mark.parametrize(
    ("variable", "value", "name", "text", "gone"),
    [
        ("MAX_TOKENS_PER_FILE", 100, "a.txt", "\n".join(f"line {n}." for n in range(150)), "line 75."),
        ("MAX_TOTAL_OUTPUT", 400, "a.txt", "\n".join(f"line {n}." for n in range(150)), "line 75."),
        ("MAX_LINES", 10, "a.txt", "\n".join(f"line {n}." for n in range(150)), "line 75."),
        ("MAX_LINE_LENGTH", 20, "a.txt", "y" * 90, "y" * 90),
        ("MAX_COLUMNS", 2, "a.csv", "a,b,mid,d,e\n1,2,3,4,5\n", "mid"),
        ("MAX_CELL_LENGTH", 20, "a.csv", f"a,b\n1,{'y' * 90}\n", "y" * 90),
        ("DEFAULT_ROWS_HEAD", 1, "a.csv", TABLE, ",5,x"),
        ("DEFAULT_ROWS_MIDDLE", 0, "a.csv", TABLE, ",500,x"),
        ("DEFAULT_ROWS_TAIL", 1, "a.csv", TABLE, ",995,x"),
        ("MAX_ARRAY_ITEMS", 4, "a.json", NESTED, "120"),
        ("MAX_OBJECT_KEYS", 1, "a.json", NESTED, "deep"),
        ("MAX_STRING_VALUE_LENGTH", 20, "a.json", NESTED, "y" * 90),
        ("MAX_NESTING_DEPTH", 1, "a.json", NESTED, "deep"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_each_variable_limits_the_view(monkeypatch, variable, value, name, text, gone):
    assert gone in read_file(write(name, text)).content
    monkeypatch.setenv(variable, str(value))
    assert gone not in read_file(name).content
