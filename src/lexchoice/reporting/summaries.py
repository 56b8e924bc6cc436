"""Small tables as CSV that reads back with the same types. A first line names them."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from lexchoice.errors import LexchoiceError

HEADER_PREFIX = b"# lexchoice summary 1 "


def write(path: Path, frame: pd.DataFrame) -> None:
    table = pa.table({name: _to_arrow(_round_floats(values)) for name, values in frame.items()})
    types = json.dumps([str(kind) for kind in table.schema.types])
    with path.open("wb") as file:
        file.write(HEADER_PREFIX + types.encode() + b"\n")
        # An apostrophe keeps a spreadsheet from running text as a formula.
        csv.write_csv(_replace_in_text(table, r"^[=+\-@'\t\r]", r"'\0"), file)


def read(path: Path) -> pd.DataFrame:
    """Read a summary that `Notebook.save_summary` wrote, with its column types.

    Parameters
    ----------
    path
        A `.csv` file in a report's `predictions/`.
    """
    header, _, body = path.read_bytes().partition(b"\n")
    try:
        types = json.loads(header.removeprefix(HEADER_PREFIX))
        if not types:
            return pd.DataFrame()
        parse_options = csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
        names = csv.read_csv(pa.BufferReader(body), parse_options=parse_options).column_names
        convert_options = csv.ConvertOptions(
            column_types=dict(zip(names, types, strict=True)),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        )
        table = csv.read_csv(pa.BufferReader(body), None, parse_options, convert_options)
    except ValueError:
        raise LexchoiceError(f"{path} is damaged, or from a newer lexchoice.") from None
    return _replace_in_text(table, "(?s)^'(.*)", r"\1").to_pandas()


def _round_floats(values: pd.Series) -> pd.Series:
    """Without the last digits, which differ between processors."""
    return values.map(lambda x: float(f"{x:.10g}")) if values.dtype == float else values


def _to_arrow(values: pd.Series) -> pa.Array:
    """Numbers and booleans stay as they are; anything else becomes text."""
    native_types = "integer", "floating", "mixed-integer-float", "boolean"
    if pd.api.types.infer_dtype(values.astype(object) if len(values) else values) in native_types:
        return pa.array(values if values.dtype != "category" else values.tolist(), from_pandas=True)
    return pa.array(values.astype("str"))


def _replace_in_text(table: pa.Table, pattern: str, replacement: str) -> pa.Table:
    columns = [
        pc.replace_substring_regex(column, pattern, replacement)
        if pa.types.is_large_string(column.type)
        else column
        for column in table.columns
    ]
    return pa.table(columns, table.column_names)
