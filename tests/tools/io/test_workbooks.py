import datetime
import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from lexchoice.errors import LexchoiceError
from lexchoice.tools.io import tabular, workbooks
from lexchoice.tools.io.rows import join_answers, prepare_table
from tests.tools.io.test_tabular import COLUMNS, ROWS, read_rows


def save_workbook(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_every_visible_sheet_is_read_and_the_others_are_named(capsys):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for title, rows in {
        "Old": [COLUMNS, ["route", "Vieux"]],
        "Monday": [COLUMNS, ["note", "Un"], [None, "Deux"]],
        "Friday": [["Sentence", "WORD", "sheet"], ["Trois", "mode", 4]],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    book["Monday"].merge_cells("A2:A3")
    assert tabular.read_table(save_workbook(book), "a", COLUMNS).to_dict("list") == {
        "sheet": ["Monday", "Monday", "Friday"],
        "word": ["note", "note", "mode"],
        "sentence": ["Un", "Deux", "Trois"],
        "input_sheet": ["", "", "4"],
    }
    messages = capsys.readouterr().err
    assert "“Old” is hidden" in messages
    assert "“Sheet” lacks the columns" in messages


def build_ods(*rows):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        namespaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("table", "office", "text"))
        table = f'<table:table {namespaces} table:name="A">{"".join(rows)}</table:table>'
        package.writestr("content.xml", table)
    return content.getvalue()


def build_ods_row(*cells, repeat_count=1):
    attribute = f'table:number-rows-repeated="{repeat_count}"'
    return f"<table:table-row {attribute}>{''.join(cells)}</table:table-row>"


def build_ods_cell(text, attributes=""):
    content = f"<text:p>{text}</text:p>"
    attributes += ' office:value-type="string"'
    return f"<table:table-cell {attributes}>{content}</table:table-cell>"


def test_an_opendocument_spreadsheet_with_a_merged_cell():
    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    content = build_ods(
        build_ods_row(gap, repeat_count=3),
        build_ods_row(gap, *map(build_ods_cell, COLUMNS)),
        build_ods_row(
            gap, build_ods_cell("mode", 'table:number-rows-spanned="2"'), build_ods_cell("Un")
        ),
        build_ods_row(gap, "<table:covered-table-cell/>", build_ods_cell("Deux")),
        build_ods_row(gap, "<table:table-cell/>", build_ods_cell("Trois")),
        build_ods_row(
            '<table:table-cell table:number-columns-repeated="1024"/>', repeat_count=1_000_000
        ),
    )
    assert read_rows(content) == [["mode", "Un"], ["mode", "Deux"], ["", "Trois"]]


def test_a_far_opendocument_cell_is_refused_before_it_is_loaded(monkeypatch):
    monkeypatch.setattr("python_calamine.CalamineWorkbook", None)
    with pytest.raises(LexchoiceError, match="row 9,000 and column 700"):
        read_rows(
            build_ods(
                build_ods_row(
                    build_ods_cell("x", 'table:number-columns-repeated="700"'), repeat_count=9000
                )
            )
        )


def test_numbers_and_dates_come_back_as_they_were():
    values = [7, 0.125, datetime.datetime(2024, 2, 29), datetime.time(8, 30), True, "007"]
    formats = ["000", "0.0%", "d/m/yy", "h:mm", "General", "General"]
    book = openpyxl.Workbook()
    book.active.append([])
    book.active.append([None, *COLUMNS, *"abcdef"])
    book.active.append([None, *ROWS[0], *values])
    for cell, number_format in zip(book.active[3][3:], formats, strict=True):
        cell.number_format = number_format
    table = prepare_table(tabular.read_table(save_workbook(book), "a", COLUMNS), COLUMNS)
    answered = join_answers(table, pd.DataFrame({"probability": [0.5], "note": [""]}))
    cells = openpyxl.load_workbook(io.BytesIO(workbooks.format_xlsx(answered))).active[2][2:8]
    assert [cell.value for cell in cells] == values
    assert [cell.number_format for cell in cells] == formats
    assert answered.iloc[0, 2:5].tolist() == ["7", "0.125", "2024-02-29"]


def test_a_workbook_is_written_with_no_temporary_file(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    assert read_rows(workbooks.format_xlsx(pd.DataFrame(ROWS, columns=COLUMNS))) == ROWS


def test_a_far_cell_is_refused_unless_it_is_empty():
    book = openpyxl.Workbook()
    for row in COLUMNS, *ROWS:
        book.active.append(row)
    book.active["XFD900000"].font = openpyxl.styles.Font(bold=True)
    assert read_rows(save_workbook(book)) == ROWS
    book.active["XFD900000"] = "x"
    with pytest.raises(LexchoiceError, match="row 900,000 and column 16,384"):
        read_rows(save_workbook(book))


def test_text_stays_text_in_a_workbook():
    cells = ["=1+1", "007", "#N/A", "a\x07b", "_x0041_", "书 é"]
    content = workbooks.format_xlsx(pd.DataFrame({"word": cells, "sentence": 0.5}))
    assert read_rows(content) == [[cell, "0.5"] for cell in cells]
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert [{cell.data_type for cell in sheet[column][1:]} for column in "AB"] == [{"s"}, {"n"}]
    with pytest.raises(LexchoiceError, match="32,767 characters"):
        workbooks.format_xlsx(pd.DataFrame({"a": ["x" * 40_000]}))


def test_a_workbook_with_a_cover_sheet_and_a_title():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in [["Title"], [], [None, "Word", "Sentence"], [None, *ROWS[0]], [], [None, *ROWS[1]]]:
        sheet.append(row)
    assert read_rows(save_workbook(book)) == ROWS
    with pytest.raises(LexchoiceError, match="not a readable workbook"):
        read_rows(save_workbook(book)[:200])


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_hidden_cells_are_left_out_and_named(suffix, capsys):
    """The .xls and the .ods are LibreOffice's conversions of the .xlsx."""
    content = (Path(__file__).parents[2] / "data" / f"hidden-cells.{suffix}").read_bytes()
    assert read_rows(content) == [
        ["note", "La note.", "a"],
        ["mode", "La mode.", ""],
        ["route", "La route.", ""],
    ]
    assert "column C, column D, row 3, cell E4, cell E5, row 6, row 7." in capsys.readouterr().err


def test_a_merged_cell_shows_neither_what_it_covers_nor_what_its_format_hides():
    book = xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True})
    sheet = book.add_worksheet()
    sheet.merge_range("B2:C2", "Un")
    sheet.merge_range("D2:D3", "key", book.add_format({"num_format": ';;;"?"'}))
    for row, cells in enumerate([[*COLUMNS, "a", "b"], ["note", "Un", "key"], ["mode", "Deux"]]):
        sheet.write_row(row, 0, cells)
    book.close()
    assert read_rows(content.getvalue()) == [["note", "Un", "", ""], ["mode", "Deux", "", ""]]


@pytest.mark.parametrize(("is_1904", "serial"), [(False, 45351), (True, 43889)])
def test_dates_keep_their_value_and_their_built_in_format(is_1904, serial):
    book = xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True, "date_1904": is_1904})
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, [*COLUMNS, *"abcd"])
    for column, (value, code) in enumerate(
        [(serial, 31), (serial, 14), (0.75, 32), (2.5, "[h]:mm")], 2
    ):
        sheet.write(1, column, value, book.add_format({"num_format": code}))
    book.close()
    table = tabular.read_table(content.getvalue(), "a", COLUMNS)
    assert table.iloc[0, 2:5].tolist() == ["2024-02-29", "2024-02-29", "18:00:00"]
    package = zipfile.ZipFile(io.BytesIO(workbooks.format_xlsx(table)))
    values = re.findall(rb's="\d"><v>(.*?)<', package.read("xl/worksheets/sheet1.xml"))
    assert list(map(float, values)) == [45351, 45351, 0.75, 2.5]
    assert re.findall(rb'<xf numFmtId="([1-9]\d*)', package.read("xl/styles.xml")) == [
        b"31",
        b"14",
        b"32",
        b"164",
    ]


def test_days_and_hours_keep_their_days():
    book = openpyxl.Workbook()
    for row in [*COLUMNS, "spent"], [*ROWS[0], 1.5]:
        book.active.append(row)
    book.active["C2"].number_format = "d h:mm"
    content = workbooks.format_xlsx(tabular.read_table(save_workbook(book), "a", COLUMNS))
    assert b"<v>1.5</v>" in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
