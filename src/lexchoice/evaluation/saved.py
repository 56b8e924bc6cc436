"""Predictions on disk: Parquet, a row an item, without corpus text. `docs/reports.md` has more."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.protocol import Protocol, fill_empty
from lexchoice.reporting.manifest import check_files
from lexchoice.storage.migrations import upgrade_predictions

FORMAT = 2
TEXT_COLUMNS = ["text", "english"]


def write(path: Path, predictions: pd.DataFrame) -> None:
    """Store what all methods share of an item once, and the rest as columns `column|method`."""
    protocol = Protocol.of(predictions)
    keys = ["item", *filter(None, [protocol.repeats])]
    if "predicted" in predictions:  # in the file, a missing value means that a method has no row
        predictions = predictions.assign(predicted=fill_empty(predictions["predicted"]))
        if pd.api.types.infer_dtype(predictions["predicted"]) in ("mixed", "mixed-integer"):
            # A Parquet column has one type, and an abstention is text.
            predictions = predictions.astype({"label": str, "predicted": str})
    for name in *keys, "method", "predicted":
        protocol.get_column(predictions, name, "predictions")
    # In two steps, so that a last digit, which differs between processors, decides no rounding.
    rows = predictions.drop(columns=TEXT_COLUMNS, errors="ignore").round(9).round(3)
    item_indices = rows.groupby(keys, sort=False).ngroup().to_numpy()
    rows = rows.set_axis(item_indices)
    wide = rows[~rows.index.duplicated()]
    varying = [
        column
        for column in rows.columns.drop(["method", *keys])
        if column == "predicted" or not wide[column].take(item_indices).equals(rows[column])
    ]
    methods = dict(iter(rows[["method", *varying]].groupby("method", sort=False)))
    columns = {
        f"{column}|{name}": part[column]
        for name, part in methods.items()
        for column in varying
        if part[column].notna().any()
    }
    wide = wide.drop(columns=["method", *varying]).assign(**columns)
    metadata = {"format": FORMAT, "methods": list(methods), "columns": list(rows), "own": varying}
    table = pa.Table.from_pandas(wide, preserve_index=False)
    table = table.replace_schema_metadata({"lexchoice": json.dumps(metadata)})
    path.parent.mkdir(parents=True, exist_ok=True)
    encoded = True if protocol.repeats else table.column_names[1:]
    pq.write_table(table, path, compression="zstd", compression_level=9, use_dictionary=encoded)


def read(path: Path | str) -> pd.DataFrame:
    """Read a file of saved predictions. A report's file is first checked against its manifest.

    Parameters
    ----------
    path : path
        A Parquet file in the directory `predictions` of a report or of a notebook's output.

    Returns
    -------
    pandas.DataFrame
        A row for each method, item and draw, as `evaluate` returned it.

    Examples
    --------
    >>> lexchoice.compare(read("reports/predictions/cognates_best.parquet"))  # doctest: +SKIP
    """
    directory, name = (real_path := Path(path).resolve()).parent, real_path.name
    if directory.name == "predictions":
        check_files(directory.parent, f"predictions/{name}")
    try:
        table = pq.read_table(path)
        metadata = json.loads(table.schema.metadata[b"lexchoice"])
    except pa.ArrowInvalid, KeyError, TypeError:
        raise LexchoiceError(f"{path} is damaged, or holds no saved predictions.") from None
    if metadata["format"] > FORMAT:
        raise LexchoiceError(f"{path} is from a later version of lexchoice; upgrade to read it.")
    wide = table.to_pandas()
    shared, parts = wide.filter(metadata["columns"]), []
    for method in metadata["methods"]:
        columns = {c: wide[key] for c in metadata["own"] if (key := f"{c}|{method}") in wide}
        part = shared.assign(method=method, **columns)
        parts.append(part.dropna(subset="predicted") if part["predicted"].hasnans else part)
    rows = pd.concat(parts, ignore_index=True) if parts else shared
    rows = rows.reindex(columns=metadata["columns"]).infer_objects()
    return upgrade_predictions(rows, metadata["format"])
