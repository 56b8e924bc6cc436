"""Reading workbooks as grids of text, and writing tables with numbers and dates restored."""

import datetime
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import pandas as pd
from lxml import etree

from lexchoice.errors import LexchoiceError, log_message
from lexchoice.tools.io.sheet_layout import NumberFormat, SheetLayout, check_extent, read_layouts

SHEET_NAME = "answers"
# zipfile raises RuntimeError for an encrypted archive.
UNREADABLE_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, ValueError
MAX_NAMED_POSITIONS = 8
DEFAULT_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
# Built-in formats of Chinese, Japanese and Korean dates, which the reader takes for numbers.
EAST_ASIAN_DATE_FORMATS = {*range(27, 37), *range(50, 59)}
EPOCH_1900, DAYS_TO_1904 = datetime.datetime(1899, 12, 30), 1462


class Cell(str):
    """The text of a number, a date or a boolean, with its value and format for `format_xlsx`."""

    value: Any
    number_format: NumberFormat


def read_visible_sheets(content: bytes, name: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield the name and the rows of each visible sheet. Hidden cells are logged and emptied."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        layouts = read_layouts(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for metadata in book.sheets_metadata:
            if metadata.visible != SheetVisibleEnum.Visible:
                log_message(f"{name}: the sheet “{metadata.name}” is hidden, and is left out.")
            elif metadata.typ == SheetTypeEnum.WorkSheet:
                layout = layouts[metadata.name]
                sheet = book.get_sheet_by_name(metadata.name, load_merged_cells=not layout.is_ods)
                grid = _build_grid(sheet, layout, name)
                if hidden := _clear_hidden_cells(grid, layout):
                    log_message(
                        f"{name}: hidden in the sheet “{sheet.name}”, and left out: {hidden}."
                    )
                yield sheet.name, grid
    except (*UNREADABLE_ERRORS, CalamineError, etree.XMLSyntaxError):
        raise LexchoiceError(
            f"{name} is not a readable workbook (.xlsx, .xls or .ods), or has a password."
        ) from None


def _build_cell(value: Any, stored: tuple[float, NumberFormat] | None, is_1904: bool) -> str:
    """`stored` is the cell's raw number and format, which a conversion to a date would alter."""
    if isinstance(value := getattr(value, "value", value), str):  # an error's value is "#N/A"
        return value
    number, number_format = stored or (value, DEFAULT_FORMATS.get(type(value), "General"))
    is_east_asian_date = number_format in EAST_ASIAN_DATE_FORMATS
    if stored and is_1904 and number >= 1 and (is_east_asian_date or hasattr(value, "year")):
        number += DAYS_TO_1904
    if is_east_asian_date and number >= 0:
        with suppress(OverflowError):
            moment = EPOCH_1900 + datetime.timedelta(seconds=round(number * 86_400))
            value = moment.time() if number < 1 else moment if number % 1 else moment.date()
    cell = Cell(str(value).removesuffix(".0"))
    cell.value, cell.number_format = number, number_format
    return cell


def _build_grid(sheet: Any, layout: SheetLayout, name: str) -> list[list[str]]:
    if sheet.end is None:
        return []
    check_extent(sheet.end[0] + 1, sheet.end[1] + 1, name)
    grid = [
        [
            _build_cell(value, layout.numbers.get((row, column)), layout.is_1904)
            for column, value in enumerate(values)
        ]
        for row, values in enumerate(sheet.to_python(skip_empty_area=False, preserve_errors=True))
    ]
    # A merged cell belongs to each of its non-empty rows, and hides the cells that it covers.
    merged_ranges = layout.merged_ranges if layout.is_ods else sheet.merged_cell_ranges
    for (top, left), (bottom, right) in merged_ranges:
        is_hidden = (top, left) in layout.hidden_cells
        for row, cells in enumerate(grid[top : bottom + 1], top):
            layout.hidden_cells.update((row, x) for x in range(len(cells))[left + 1 : right + 1])
            if left < len(cells) and any(cells):
                cells[left] = grid[top][left]
                (layout.hidden_cells.add if is_hidden else layout.hidden_cells.discard)((row, left))
    return grid


def _clear_hidden_cells(grid: list[list[str]], layout: SheetLayout) -> str:
    """Empty the hidden cells of `grid`, and name the columns, rows and cells that had content."""
    from xlsxwriter.utility import xl_col_to_name

    names = []
    for row, cells in enumerate(grid):
        for column in (column for column, cell in enumerate(cells) if cell):
            if column in layout.hidden_columns:
                names.append(f"column {xl_col_to_name(column)}")
            elif row in layout.hidden_rows:
                names.append(f"row {row + 1}")
            elif (row, column) in layout.hidden_cells:
                names.append(f"cell {xl_col_to_name(column)}{row + 1}")
            else:
                continue
            cells[column] = ""
    extra_count = len(names := list(dict.fromkeys(names))) - MAX_NAMED_POSITIONS
    return ", ".join(names[:MAX_NAMED_POSITIONS]) + f" and {extra_count:,} more" * (extra_count > 0)


def format_xlsx(table: pd.DataFrame) -> bytes:
    from xlsxwriter import Workbook

    # In memory, so that no temporary file holds the user's sentences.
    with Workbook(content := io.BytesIO(), {"in_memory": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # reruns give equal bytes
        sheet = book.add_worksheet(SHEET_NAME)
        get_style = cache(lambda number_format: book.add_format({"num_format": number_format}))
        for row, values in enumerate([tuple(table), *table.itertuples(index=False)]):
            for column, value in enumerate(values):
                if isinstance(value, Cell):
                    failed = sheet.write(row, column, value.value, get_style(value.number_format))
                elif isinstance(value, str):  # never a formula or a link
                    failed = value and sheet.write_string(row, column, value)
                else:
                    failed = pd.notna(value) and sheet.write(row, column, value)
                if failed:
                    raise LexchoiceError(
                        "A workbook holds at most 1,048,576 rows, and 32,767 characters in a "
                        "cell. Write a .csv instead."
                    )
    return content.getvalue()
