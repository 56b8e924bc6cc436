"""Reading a table from a CSV file or a workbook, as users save or type it."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, tee
from typing import NamedTuple

import pandas as pd

from lexchoice.decoding import OLD_OFFICE, ZIP, decode_text, format_encoding_hint
from lexchoice.errors import LexchoiceError, log_message
from lexchoice.tools.io.documents import MAX_FILE_BYTES, check_size
from lexchoice.tools.io.rows import MAX_ROWS, get_unused_name, normalize_column_name
from lexchoice.tools.io.workbooks import read_visible_sheets

MAX_HEADER_ROW = 50
MAX_CSV_CELLS = 20_000_000  # short rows are padded to the header's width
LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
DELIMITERS = ",;\t|，"
SENTENCE_ENDINGS = tuple(".!?…。！？")
HAN = re.compile("[\u3400-\u9fff]")
# The header lines of an Anki text file, of which `#columns:` names the columns.
ANKI_HEADER = re.compile(
    r"(?i)#(?:columns:|(?:separator|html|tags|notetype|deck|if matches|\w+ column):[^\r\n]*)"
)


class Row(NamedTuple):
    line_number: int
    cells: list[str]
    source: str = ""


def read_table(
    content: bytes,
    name: str,
    required: Sequence[str],
    encoding: str = "utf-8",
    optional: Sequence[str] = (),
) -> pd.DataFrame:
    """Return, as text, the rows below the first row that names the `required` columns.

    If `required` is empty, the header needs one of the `optional` columns.
    """
    check_size(len(content), name)
    if content.startswith((ZIP, OLD_OFFICE)):
        table = _read_workbook(content, name, required, optional)
    else:
        text = decode_text(content, encoding, name, format_encoding_hint("--encoding"))
        table = _read_csv(text, name, required, optional)
    if table is None:
        columns = "` and `".join(required) or "` or `".join(optional)
        raise LexchoiceError(f"{name} has no header row with `{columns}`.")
    if len(table) > MAX_ROWS:
        raise LexchoiceError(f"{name} is over the limit of {MAX_ROWS:,} rows; split it.")
    return table.loc[
        :, [bool(title) or any(map(str.strip, cells)) for title, cells in table.items()]
    ]


def _find_header(
    rows: Iterator[Row], required: Sequence[str], optional: Sequence[str]
) -> Row | None:
    known = {*required, *optional}
    try:
        for row in islice(rows, MAX_HEADER_ROW):
            titles = [normalize_column_name(cell.strip(), known) for cell in row.cells]
            if known & set(titles) and set(required) <= set(titles):
                return row._replace(cells=titles)
    except LexchoiceError:
        pass  # the quotes do not parse with this delimiter
    return None


def _drop_empty_rows(rows: Iterator[Row]) -> Iterator[Row]:
    """Also drop the closing fence of a Markdown code block. Stop one row past `MAX_ROWS`."""
    rows = (row for row in rows if "".join(row.cells).strip() not in ("", "```"))
    return islice(rows, MAX_ROWS + 1)


def _read_workbook(
    content: bytes, name: str, required: Sequence[str], optional: Sequence[str]
) -> pd.DataFrame | None:
    """Concatenate the sheets that have the columns."""
    tables, sheets, skipped_sheets = [], [], []
    for sheet, grid in read_visible_sheets(content, name):
        rows = (Row(number, cells) for number, cells in enumerate(grid, 1))
        if header := _find_header(rows, required, optional):
            # Columns are matched across sheets by title and, if it is repeated, by rank.
            titles = header.cells
            keys = [(title, titles[:index].count(title)) for index, title in enumerate(titles)]
            tables.append(
                pd.DataFrame([row.cells for row in _drop_empty_rows(rows)], None, keys, object)
            )
            sheets += [sheet] * len(tables[-1])
        elif grid:
            skipped_sheets.append(sheet)
    if not tables:
        return None
    for sheet in skipped_sheets:
        log_message(f"{name}: the sheet “{sheet}” lacks the columns, and is left out.")
    table = pd.concat(tables, ignore_index=True).fillna("")
    table = table.set_axis([title for title, _ in list(table)], axis=1)
    if len(tables) > 1:
        table = table.rename(columns={"sheet": get_unused_name("sheet", table)})
        table.insert(0, "sheet", pd.Series(sheets, dtype="str"))
    return table


def _read_csv(
    text: str, name: str, required: Sequence[str], optional: Sequence[str]
) -> pd.DataFrame | None:
    candidates = [
        (header, rows, delimiter)
        for delimiter in DELIMITERS
        if (
            header := _find_header(
                rows := _parse_csv_rows(text, delimiter, name), required, optional
            )
        )
    ]
    if not candidates:
        return None
    header, rows, delimiter = max(candidates, key=lambda candidate: len(candidate[0].cells))
    body = []
    for row in _drop_empty_rows(rows):
        body.append(_align_cells(row, header, delimiter, name))
        if len(body) * len(header.cells) > MAX_CSV_CELLS:
            raise LexchoiceError(f"{name} is over the limit of {MAX_CSV_CELLS:,} cells; split it.")
    return pd.DataFrame(body, columns=header.cells, dtype="str")


def _split_lines(text: str) -> Iterator[str]:
    """Yield the lines with their endings. Of a leading Anki header, only the column names stay."""
    lines = (match[0] for match in LINE.finditer(text))
    for line in lines:
        yield line[match.end() :] if (match := ANKI_HEADER.match(line)) else line
        if not line.startswith("#"):
            yield from lines


def _parse_csv_rows(text: str, delimiter: str, name: str) -> Iterator[Row]:
    """Parse lazily, so that an oversized table is refused before it fills the memory."""
    csv.field_size_limit(MAX_FILE_BYTES)
    lines, copies = tee(_split_lines(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    for cells in reader:
        source = list(islice(copies, reader.line_num - start))
        if '"' in source[0] and not _is_well_quoted(source, delimiter):
            # An unclosed quote would silently absorb the following rows.
            if len(source) > 1:
                raise LexchoiceError(f'{name}, line {start + 1}: a quote (") is never closed.')
            cells = source[0].rstrip("\r\n").split(delimiter)  # the quotes are literal
        yield Row(start + 1, cells, "".join(source))
        start = reader.line_num


def _is_well_quoted(lines: list[str], delimiter: str) -> bool:
    try:
        return bool(
            list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
        )
    except csv.Error:
        return False


def _align_cells(row: Row, header: Row, delimiter: str, name: str) -> list[str]:
    """Return as many cells as `header` has, rejoining a sentence with unquoted delimiters."""
    (line, cells, source), titles = row, header.cells
    width, is_spaced = len(titles), f"{delimiter} " in header.source
    # Excel ends a row with CRLF and a line within a cell with LF, which is unambiguous.
    from_excel = source.endswith("\r\n") and source.count("\r") == 1
    if (
        width > 1
        and not from_excel
        and any(_contains_rows(cell, delimiter, is_spaced) for cell in cells)
    ):
        raise LexchoiceError(
            f'{name}, line {line}: a quote (") seems to swallow the rows below it. Close it on '
            "its own line or, if the cell does have several lines, save the table as xlsx."
        )
    index = titles.index("sentence") if "sentence" in titles else width
    raw_cells = source.split(delimiter)
    if "".join(cells[width:]).strip() or _is_split_sentence(
        cells[index:], raw_cells[index:], delimiter, is_spaced
    ):
        # In a last column of sentences, unquoted delimiters are part of the text.
        if index == width or any(titles[index + 1 :]) or delimiter in "".join(cells[:index]):
            raise LexchoiceError(
                f"{name}, line {line}: "
                + (
                    f"{len(cells)} cells under {width} columns. "
                    if len(cells) > width
                    else "the sentence seems to run on into the next column. "
                )
                + f"Put the sentence, and any cell that holds “{delimiter}”, in double quotes."
            )
        cells = [*cells[:index], delimiter.join(raw_cells[index:]).strip().rstrip(delimiter)]
    return cells[:width] + [""] * (width - len(cells))


def _contains_rows(cell: str, delimiter: str, is_spaced: bool) -> bool:
    """Return whether the lines of `cell` have delimiters that are spaced like the header's."""
    if len(lines := cell.split("\n")) == 1:
        return False
    separator, letter = re.escape(delimiter) + " ?" * is_spaced, r"[^\s\d]"
    row = re.compile(f"{letter}{{3}}{separator}{letter}|{letter}{separator}{letter}{{3}}")
    count = sum(bool(row.search(line)) for line in lines)
    return count >= max(sum(bool(line.strip()) for line in lines) - 1, 1)


def _is_split_sentence(
    cells: list[str], raw_cells: list[str], delimiter: str, is_spaced: bool
) -> bool:
    """Return whether the first two cells are one unquoted sentence, split at its comma."""
    if delimiter not in ",;，" or min(len(cells), len(raw_cells)) < 2:
        return False
    sentence, rest = cells[0].strip(), "".join(cells[1:]).strip()
    unquoted = [sentence, cells[1].strip()] == [raw_cells[0].strip(), raw_cells[1].strip()]
    if not (unquoted and sentence and cells[1].strip()) or sentence.endswith(SENTENCE_ENDINGS):
        return False
    is_continuation = bool(HAN.search(rest)) if HAN.search(sentence) else rest[0].islower()
    return (raw_cells[1].startswith(" ") and not is_spaced) or (
        is_continuation and rest.endswith(SENTENCE_ENDINGS)
    )
