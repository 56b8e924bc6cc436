"""What the workbook reader does not report: hidden cells, number formats and a sheet's extent."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import IO, Any

from lxml import etree

from lexchoice.decoding import ZIP
from lexchoice.errors import LexchoiceError
from lexchoice.tools.io.documents import check_size

MAX_CELLS = 4_000_000  # from A1 to a sheet's last row and column, filled or not
MAX_COLUMNS = 16_384
# A smaller row or column shows nothing. A column's width is given in characters.
MIN_POINTS, MIN_CHARACTERS = 2, 0.4
POINTS_PER_UNIT = {"in": 72, "cm": 28.35, "mm": 2.835}
FIRST_CUSTOM_FORMAT = 164
TRUE = "1", "true"

type Position = tuple[int, int]  # row and column, from 0
type NumberFormat = str | int  # a format code, or the id of a built-in format


@dataclass
class SheetLayout:
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    hidden_cells: set[Position] = field(default_factory=set)
    numbers: dict[Position, tuple[float, NumberFormat]] = field(default_factory=dict)
    merged_ranges: list[tuple[Position, Position]] = field(default_factory=list)  # of an .ods
    is_ods: bool = False
    is_1904: bool = False  # whether dates count from 1904 instead of 1900

    def add_cell(self, position: Position, number: float | None, code: NumberFormat) -> None:
        """Record a cell's format, whose sections are `positive;negative;zero;text`."""
        sections = re.sub(r'\[[^\]]{3,}\]|"\s*"|\\? ', "", str(code)).split(";")
        if number is None:
            is_hidden = len(sections) == 4 and not re.search("@|General", sections[3])
        else:
            self.numbers[position] = number, code
            is_hidden = len(sections) > 1 and not sections[0]
        if is_hidden:
            self.hidden_cells.add(position)


def read_layouts(content: bytes, name: str) -> dict[str, SheetLayout]:
    """Return each sheet's layout. Raise before the reader allocates an oversized sheet."""
    if not content.startswith(ZIP):
        return dict(_read_xls(content))
    package = zipfile.ZipFile(io.BytesIO(content))
    check_size(sum(part.file_size for part in package.filelist), f"Unpacked, {name}")
    return dict((_read_ods if "content.xml" in package.namelist() else _read_xlsx)(package, name))


def check_extent(height: int, width: int, name: str, previous_cell_count: int = 0) -> None:
    if previous_cell_count + height * width > MAX_CELLS:
        raise LexchoiceError(
            f"{name} has a sheet that reaches row {height:,} and column {width:,}, over the limit "
            f"of {MAX_CELLS:,} cells. Delete any stray cell out there, or split the table."
        )


def _iterate_elements(part: IO[bytes], *tags: str) -> Iterator[tuple[str, dict[str, str], Any]]:
    """Yield (tag, attributes, element) without namespaces, and free each element after use."""
    patterns = [f"{{*}}{tag}" for tag in tags]
    for _, element in etree.iterparse(part, tag=patterns, resolve_entities=False):
        yield element.tag.rpartition("}")[2], _get_attributes(element), element
        element.clear()


def _get_attributes(element: Any) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.items()}


def _read_xlsx(package: zipfile.ZipFile, name: str) -> Iterator[tuple[str, SheetLayout]]:
    def find_all(part: str, path: str) -> list[dict[str, str]]:
        xml = package.read(part) if part in package.namelist() else b"<absent/>"
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
        return list(map(_get_attributes, root.iterfind(path, {"": "*"})))

    styles, workbook = "xl/styles.xml", "xl/workbook.xml"
    codes = {entry["numFmtId"]: entry["formatCode"] for entry in find_all(styles, "numFmts/numFmt")}
    format_ids = [entry.get("numFmtId", "0") for entry in find_all(styles, "cellXfs/xf")]
    formats = {str(index): codes.get(key, int(key)) for index, key in enumerate(format_ids)}
    relations = find_all("xl/_rels/workbook.xml.rels", "Relationship")
    parts = {entry["Id"]: "xl/" + re.sub("^/?xl/", "", entry["Target"]) for entry in relations}
    is_1904 = any(entry.get("date1904") in TRUE for entry in find_all(workbook, "workbookPr"))
    for sheet in find_all(workbook, "sheets/sheet"):
        layout = SheetLayout(is_1904=is_1904)
        _read_xlsx_sheet(package.open(parts[sheet["id"]]), formats, layout, name)
        yield sheet["name"], layout


def _read_xlsx_sheet(
    part: IO[bytes], formats: dict[str, NumberFormat], layout: SheetLayout, name: str
) -> None:
    from xlsxwriter.utility import xl_cell_to_rowcol

    row, height, width = -1, 0, 0
    for tag, attributes, element in _iterate_elements(part, "sheetFormatPr", "col", "row"):
        size = float(attributes.get("ht" if tag == "row" else "width", "inf"))
        is_hidden = attributes.get("hidden") in TRUE
        if tag == "col":
            columns = range(MAX_COLUMNS)[int(attributes["min"]) - 1 : int(attributes["max"])]
            layout.hidden_columns.difference_update(columns)
            layout.hidden_columns.update(columns if is_hidden or size < MIN_CHARACTERS else ())
        elif tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1
            layout.hidden_rows.update([row] if is_hidden or size < MIN_POINTS else ())
            for cell in element.iterchildren("{*}c"):
                column = xl_cell_to_rowcol(cell.get("r"))[1] if cell.get("r") else column + 1
                if len(cell):
                    height, width = max(height, row + 1), max(width, column + 1)
                    value = cell.get("t", "n") == "n" and cell.findtext("{*}v")
                    if code := formats.get(cell.get("s", "0")):
                        layout.add_cell((row, column), float(value) if value else None, code)
        elif float(attributes.get("defaultColWidth", "inf")) < MIN_CHARACTERS:
            layout.hidden_columns.update(range(MAX_COLUMNS))
    check_extent(height, width, name)


def _read_xls(content: bytes) -> Iterator[tuple[str, SheetLayout]]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as error:  # xlrd raises many unrelated types on a damaged file
        raise ValueError from error
    for sheet in book.sheets():
        rows, columns = sheet.rowinfo_map.items(), sheet.colinfo_map.items()
        layout = SheetLayout(
            {index for index, row in rows if row.hidden or row.height / 20 < MIN_POINTS},
            {index for index, x in columns if x.hidden or x.width / 256 < MIN_CHARACTERS},
            is_1904=bool(book.datemode),
        )
        for row, cells in enumerate(sheet.get_rows()):
            for column, cell in enumerate(cells):
                if cell.value != "" and (key := book.xf_list[cell.xf_index].format_key):
                    code = key if key < FIRST_CUSTOM_FORMAT else book.format_map[key].format_str
                    number = cell.value if isinstance(cell.value, float) else None
                    layout.add_cell((row, column), number, code)
        yield sheet.name, layout


def _read_ods(package: zipfile.ZipFile, name: str) -> Iterator[tuple[str, SheetLayout]]:
    layout, tiny_styles = SheetLayout(is_ods=True), set()
    cell_count, bottom, column_count, height, width = [0] * 5
    tags = "table-column-properties", "table-row-properties", "table-column", "table-row", "table"
    for tag, attributes, element in _iterate_elements(package.open("content.xml"), *tags):
        is_hidden = attributes.get("visibility", "visible") != "visible"
        is_hidden |= attributes.get("style-name") in tiny_styles
        if size := attributes.get("column-width") or attributes.get("row-height"):
            if float(size[:-2]) * POINTS_PER_UNIT.get(size[-2:], 1) < MIN_POINTS:
                tiny_styles.add(_get_attributes(element.getparent())["name"])
        elif tag == "table-column":
            left = column_count
            column_count += int(attributes.get("number-columns-repeated", 1))
            layout.hidden_columns.update(range(MAX_COLUMNS)[left:column_count] if is_hidden else ())
        elif tag == "table-row":
            top, bottom, right = bottom, bottom + int(attributes.get("number-rows-repeated", 1)), 0
            for cell in element.iterchildren("{*}table-cell", "{*}covered-table-cell"):
                values = _get_attributes(cell)
                left, right = right, right + int(values.get("number-columns-repeated", 1))
                if (row_span := int(values.get("number-rows-spanned", 1))) > 1:
                    layout.merged_ranges.append(((top, left), (top + row_span - 1, left)))
                if not re.search("value|formula", " ".join(values)):
                    continue
                height, width = bottom, max(width, right)
                check_extent(height, width, name, cell_count)  # all sheets are loaded at once
                layout.hidden_rows.update(range(top, bottom) if is_hidden else ())
                # A cell's paragraphs hold the displayed text, which a format such as ;;; empties.
                paragraphs = cell.findall("{*}p")
                is_blank = paragraphs and not any(x.xpath("normalize-space()") for x in paragraphs)
                if is_blank or cell.tag.endswith("covered-table-cell"):
                    layout.hidden_cells.update(product(range(top, bottom), range(left, right)))
        elif tag == "table":
            yield attributes.get("name", ""), layout
            layout, cell_count = SheetLayout(is_ods=True), cell_count + height * width
            bottom, column_count, height, width = [0] * 4
