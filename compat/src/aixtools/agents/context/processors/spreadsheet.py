from typing import Any

from aixtools.agents.context.data_models import FileExtractionResult
from aixtools.agents.context.reader import FilePath, read_file
from stepwell.text.tokens import Tokenizer


def process_spreadsheet(
    file_path: FilePath,
    max_sheets: int | None = 3,
    max_rows_head: int | None = None,
    max_rows_tail: int | None = None,
    max_columns: int | None = None,
    max_cell_length: int | None = None,
    max_line_length: int | None = None,
    max_total_output: int | None = None,
    tokenizer: Tokenizer | None = None,
    **kwargs: Any,
) -> FileExtractionResult:
    """A workbook: the first `max_sheets` sheets, and the names and totals of the rest."""
    ends = (max_rows_head, max_rows_tail, kwargs.get("max_rows_per_sheet_head"), kwargs.get("max_rows_per_sheet_tail"))
    if any(count is not None for count in ends) and not any(name.endswith("middle") for name in kwargs):
        kwargs["rows_middle"] = 0  # whoever counts a sheet's rows expects no others
    options = {
        "max_sheets": max_sheets,
        "max_rows_head": max_rows_head,
        "max_rows_tail": max_rows_tail,
        "max_columns": max_columns,
        "max_cell_length": max_cell_length,
        "max_line_length": max_line_length,
    }
    return read_file(file_path, tokenizer, max_total_output=max_total_output, **options, **kwargs)
