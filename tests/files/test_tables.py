import csv
import datetime
import io
import re
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stepwell.files import read_file, read_text, source
from tests.support.sample_files import failure, package, pages_of, view, ways, workbook, write

ROWS = [["zip", "city", "price"], ["00501", "Zürich", "1,5"], ["02134", 'Bo, "the" town', "22,75"]]
CLEAN = '''\
File: a.csv
Columns: 3 (of 3 total)
Rows: 2 (of 2 total)

#,zip,city,price
1,00501,Zürich,"1,5"
2,02134,"Bo, ""the"" town","22,75"'''
LONG = "id,note\n" + "".join(f'{number},"note {number}\nsecond line"\n' for number in range(1, 20_001))


def as_csv(rows, **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows(rows)
    return out.getvalue()


def numbers(content):
    return [int(number) for number in re.findall(r"^(\d+),", content, re.M)]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_any_usual_spelling_reads_like_the_clean_file(delimiter, quoting):
    def spelled(rows):
        return as_csv(rows, delimiter=delimiter, quoting=quoting)

    assert view("a.csv", spelled(ROWS)) == CLEAN
    assert view("a.csv", spelled([[], ROWS[0], ["", " ", ""], ROWS[1], [], ROWS[2], [""] * 3])) == CLEAN
    assert view("a.csv", spelled([[*row, "", ""] for row in ROWS])) == CLEAN
    assert view("a.csv", f"sep={delimiter}\n" + spelled(ROWS)) == CLEAN
    titled = view("a.csv", spelled([["Prices, by city"], ["Made:", "2025-01-01"], [], *ROWS]))
    assert titled.replace("Above the header: Prices, by city\nAbove the header: Made: | 2025-01-01\n", "") == CLEAN


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5\n", 2, 2),
        ("price\n1,5\n2,25\n3\n", 1, 3),
        ("name\nAnn\nBo\n", 1, 2),
        ("a,b\n", 2, 0),
        ('a, b\n1, "x, y"\n2, "z\nw"\n', 2, 2),
        ('size,name\n5" pipe,x\n7" pipe,y\n9" pipe,z\n', 2, 3),
        ("id,tags\n1,a|b|c\n2,d|e|f\n3,g|h|i\n", 2, 3),
        (",a,b\nx,p,q\ny,r,s\n", 3, 2),
        ("a,b\n1,2,3\n4,5,6\n", 3, 2),
        ("Title\nregion,2023,2024\nN,1,2\nS,3,4\n", 3, 2),
        ("1.5,2.5\n3.5,4.5\n", 2, 2),
        ("Title\nid,2023\n1,5\n2,6\n", 2, 2),
        ("Sales,,,\nid,1,2,3\nx,4,5,6\ny,7,8,9\n", 4, 2),
        ("name,\nAnn,3\nBo,4\n", 2, 2),
        ("a,b\n1,2\n\x1a", 2, 1),
        ("id,100,200\na,1,2\n", 3, 1),
        ("0,1,label\n5,6,a\n7,8,b\n", 3, 2),
        ("item,2024-02,2024-01\na,1,2\nb,3,4\n", 3, 2),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", 3, 2),
        ("2024-01-02,Shop,-12.50\n2024-01-03,Pay,2000\n", 3, 2),
        ("Staff list,2024\nname,dept,city\nAnn,HR,Oslo\nBo,IT,Rome\n", 3, 2),
        ("Report,Sales,Made,2024-01-01\nid,name,qty,price,total\n1,a,2,3,6\n2,b,2,3,6\n", 5, 2),
        ("name,note,\nAnn,,x\nBo,y,z\nCy,w,v\n", 3, 3),
    ],
)
def test_totals_of_awkward_tables(text, columns, rows):
    assert f"(of {columns} total)\nRows: {rows} (of {rows} total)" in view("a.csv", text)


CELLS = st.text(' ,"\nab東\xa0', max_size=6)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.lists(st.lists(CELLS, max_size=5), max_size=25), st.integers(1, 40))
def test_the_scan_agrees_with_the_csv_module_wherever_blocks_end(monkeypatch, rows, block):
    monkeypatch.setattr(source, "BLOCK", block + 8)
    write("a.csv", "sep=,\nid,x\n" + as_csv(rows, lineterminator="\n"))
    filled = [row for row in rows if "".join(row).strip()]
    width = max([2, *(at + 1 for row in filled for at, cell in enumerate(row) if cell.strip())])
    details = read_file("a.csv", header_row=1).metadata.details
    assert (details["rows"], details["columns"]) == (len(filled), width)
    assert list(csv.reader(io.StringIO(read_text("a.csv"))))[1:] == [(row + [""] * 5)[:width] for row in filled]


def test_head_middle_and_true_tail():
    result = read_file(write("a.csv", LONG))
    assert "Rows: 40 (of 20000 total)" in result.content
    assert numbers(result.content) == [*range(1, 21), *range(9996, 10_006), *range(19_991, 20_001)]
    assert result.truncation_info.rows_shown == "40 of 20000"


def test_a_tight_budget_shrinks_every_part():
    shown = numbers(view("a.csv", LONG, max_tokens_per_file=150))
    assert len(shown) < 15
    assert {1, 10_000, 20_000} <= set(shown)


def test_the_table_variables_are_honoured(monkeypatch):
    for name, value in {
        "DEFAULT_ROWS_HEAD": 2,
        "DEFAULT_ROWS_MIDDLE": 0,
        "DEFAULT_ROWS_TAIL": 1,
        "MAX_COLUMNS": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    content = view("a.csv", LONG)
    assert numbers(content) == [1, 2, 20_000]
    assert "Truncated: columns: 1 of 2, rows: 3 of 20000" in content


def test_following_the_views_gives_every_row_once():
    write("a.csv", LONG)
    assert numbers("".join(pages_of("a.csv", {"rows": "4000-6000"}))) == list(range(4000, 6001))
    assert numbers("".join(pages_of("a.csv", {"search": r"^note \d*77$"}, max_tokens_per_file=400))) == list(
        range(77, 20_000, 100)
    )


def test_wide_tables_keep_their_outer_columns_and_the_rest_can_be_reached():
    write("a.csv", as_csv([[f"c{n}" for n in range(1, 3001)], [f"v{n}" for n in range(1, 3001)]]))
    content = view("a.csv")
    assert "Columns: 50 (of 3000 total)" in content
    assert "c25,...,c2976" in content
    assert "#,c26,c27," in view("a.csv", **ways(content)[0])
    assert "#,c9,c1500\n1,v9,v1500" in view("a.csv", columns="C9, 1500")
    assert "v1777" in view("a.csv", search="v1777")
    assert "c1, c2" in failure("a.csv", columns="d").error_message


def test_a_long_cell_is_cut_and_can_be_read_whole():
    result = read_file(write("a.csv", "a,b\n1," + "x" * 1000 + "needle" + "y" * 1000))
    assert result.truncation_info.cells_truncated == 1
    assert "needle" not in result.content
    assert "needle" in view("a.csv", **ways(result.content)[0])


def test_an_unclosed_quote_is_named_and_swallows_nothing():
    result = failure("a.csv", 'a,b\n1,"open\n2,x\n3,y\n')
    assert "never closed" in result.error_message
    assert numbers(result.content) == [1, 2, 3]


def test_a_code_fence_does_not_pass_for_a_row():
    assert "code fence" in failure("a.csv", "```csv\na,b\n1,2\n```\n").error_message


def test_the_header_can_be_named():
    assert "#,A,B\n1,a,b" in view("a.csv", "a,b\nc,d\n", header_row=0)
    assert "Above the header: a | b\n\n#,c,d\n1,e,f" in view("a.csv", "a,b\nc,d\ne,f\n", header_row=2)


def test_workbook_values_read_as_they_are_shown():
    row = [
        datetime.date(2024, 2, 29),
        datetime.datetime(2024, 3, 1, 9, 30),
        datetime.timedelta(hours=30),
        "007",
        501,
        0.1 + 0.2,
        3.0,
        True,
        "#N/A",
        "=1+2",
    ]
    content = view(workbook("a.xlsx", formats=[("E2", "00000")], S=[list("abcdefghij"), row]))
    assert content.endswith("1,2024-02-29,2024-03-01T09:30:00,30:00:00,007,00501,0.3,3,TRUE,#N/A,=1+2")


def test_a_table_may_start_anywhere_on_its_sheet():
    content = view(workbook("a.xlsx", S=[[], [None, "Report"], [], *([None, *row] for row in ROWS)]))
    assert "Rows: 2 (of 2 total)\nAbove the header: Report\n" in content
    assert content.endswith(CLEAN[CLEAN.index("#") :])


def test_every_sheet_is_named_with_its_totals_however_tight_the_budget():
    sheets = {f"Month{number}": [["id", "v"], *([row, "x"] for row in range(100 + number))] for number in range(30)}
    workbook("a.xlsx", Blank=[], **sheets)
    for budget in (5000, 900):
        content = view("a.xlsx", max_tokens_per_file=budget)
        assert re.findall(r"Sheet: Month(\d+)\n.*\nRows: \d+ \(of (\d+)", content) == [
            (str(n), str(100 + n)) for n in range(30)
        ]
    assert all(name in view("a.xlsx", max_tokens_per_file=200) for name in sheets)
    assert "Rows: 3 (of 107 total)" in view("a.xlsx", sheet="month7", rows="-3")
    assert "Blank, Month0" in failure("a.xlsx", sheet="Nope").error_message


def test_a_stray_far_cell_costs_only_its_own_sheet():
    book = openpyxl.load_workbook(workbook("a.xlsx", Good=ROWS, Stray=ROWS, Styled=ROWS))
    book["Stray"]["XFD1048576"] = 1
    book["Styled"]["XFD1048576"].number_format = "0.00"
    book.save("a.xlsx")
    result = failure("a.xlsx")
    assert "'Stray' spans 1,048,576 rows" in result.error_message
    assert result.content.count("Zürich") == 2


def test_an_ods_keeps_padding_and_dates():
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    cells = [
        ['string"><text:p>zip', 'string"><text:p>day'],
        ['float" office:value="501"><text:p>00501', 'date" office:date-value="2024-02-29"><text:p>29.2.'],
    ]
    rows = [
        "".join(f'<table:table-cell office:value-type="{cell}</text:p></table:table-cell>' for cell in row)
        for row in cells
    ]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {spaces}>"
        f'<table:table table:name="S">{table}</table:table></office:document-content>',
    }
    assert view(package("a.ods", parts)).endswith("#,zip,day\n1,00501,2024-02-29")
    parts["META-INF/manifest.xml"] = "<manifest><manifest:encryption-data/></manifest>"
    assert "password" in failure(package("a.ods", parts)).error_message


def test_an_xls_keeps_padding_errors_and_dates():
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for column, name in enumerate(["zip", "day", "ratio"], 1):
        sheet.write(0, column, name)
    sheet.write(1, 1, 501, xlwt.easyxf(num_format_str="00000"))
    sheet.write(1, 2, datetime.date(2024, 2, 29), xlwt.easyxf(num_format_str="D.M.YY"))
    sheet.row(1).set_cell_error(3, "#DIV/0!")
    book.save("a.xls")
    assert view("a.xls").endswith("#,zip,day,ratio\n1,00501,2024-02-29,#DIV/0!")


def test_padding_with_zero_bytes_is_dropped():
    assert view("a.csv", as_csv(ROWS).replace("Zürich", "Zürich\0")) == CLEAN


@pytest.mark.parametrize("before", [0, 30_000])
def test_quotes_escaped_by_a_backslash_or_not_at_all(before):
    def rows(name, text):
        return list(csv.reader(io.StringIO(read_text(write(name, text)))))[1 + before :]

    escaped = "id,text\n" + "0,plain\n" * before + '1,"say \\"hi\\", ok"\n2,"5\\" disk"\n'
    assert rows("a.csv", escaped) == [["1", 'say "hi", ok'], ["2", '5" disk']]
    assert rows("a.csv", "id,text\n" + "0,plain\n" * before + '"C:\\","b"\n') == [["C:\\", "b"]]
    bare = "id\ttext\n" + "0\tplain\n" * before + '1\t"Hello\n2\tplain\n3\t"Hi" she said\n'
    assert rows("a.tsv", bare) == [["1", '"Hello'], ["2", "plain"], ["3", '"Hi" she said']]
    assert f"(of {before + 3} total)" in view("a.tsv")
    assert rows("a.tsv", "id\ttext\n" + "0\tplain\n" * before + '1\t"a\nb\tc"\n') == [["1", "a\nb\tc"]]


@pytest.mark.parametrize("code", ["00000;@", "[$-409]00000"])
def test_other_spellings_of_a_padded_format(code):
    assert view(workbook("a.xlsx", [("A2", code)], S=[["zip"], [501]])).endswith("1,00501")


@pytest.mark.parametrize(
    ("cell", "is_refused"), [('<c r="XFD9000"><v>1</v></c>', True), ('<c r="XFD9000" s="0"></c>', False)]
)
def test_a_far_cell_counts_if_it_is_filled_however_it_is_spelt(cell, is_refused):
    with zipfile.ZipFile(workbook("a.xlsx", S=ROWS)) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace("</sheetData>", f'<row r="9000">{cell}</row></sheetData>')
    assert ("spans 9,000 rows" in (read_file(package("a.xlsx", parts)).error_message or "")) == is_refused


def test_an_ods_sheet_that_is_too_sparse_says_so():
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    rows = (
        f'<table:table-row>{cell}</table:table-row><table:table-row table:number-rows-repeated="1000000">'
        "<table:table-cell/></table:table-row><table:table-row>"
        f'<table:table-cell table:number-columns-repeated="16000"/>{cell}</table:table-row>'
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>',
    }
    assert "stray cell" in failure(package("a.ods", parts)).error_message
    parts["content.xml"] = parts["content.xml"].replace("1000000", "10")
    assert "(of 16001 total)" in view(package("a.ods", parts))
