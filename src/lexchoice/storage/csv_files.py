"""CSV output that a spreadsheet opens without evaluating any cell."""

import csv
import io
import re
from collections.abc import Iterable

import pandas as pd

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")


def escape_formula(cell: object) -> object:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else "" if pd.isna(cell) else cell


def format_csv(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    lines = []
    for row in header, *rows:
        # With CRLF as its terminator the writer quotes a lone CR too.
        csv.writer(line := io.StringIO()).writerow(map(escape_formula, row))
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)
