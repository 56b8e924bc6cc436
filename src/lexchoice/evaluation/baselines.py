"""A user's predictions beside those that a report saved for the same items."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from pandas.api.types import is_string_dtype

from lexchoice.errors import LexchoiceError
from lexchoice.evaluation import saved
from lexchoice.evaluation.protocol import Protocol
from lexchoice.reporting.manifest import get_results_directory

ITEM_KEY = ["item", "test", "label"]
ANSWER_COLUMNS = ["method", "predicted", "probability"]


def beside_saved(predictions: pd.DataFrame, report: Path | str | None = None) -> pd.DataFrame:
    """Add the saved predictions of each method that a report tested on the same items.

    Parameters
    ----------
    predictions : pandas.DataFrame
        The result of `evaluate` on one draw of `lexchoice.examples`.
    report : path, optional
        Directory of a report; by default, the report that ships with the package.

    Returns
    -------
    pandas.DataFrame
        `predictions`, then the saved methods' rows, for `compare`. Nothing is recomputed.

    Examples
    --------
    >>> lexchoice.compare(beside_saved(predictions), baseline="mine")  # doctest: +SKIP
    """
    protocol = Protocol.of(predictions)
    if protocol.repeats:
        raise LexchoiceError("Give predictions on one draw, as `lexchoice.examples` makes it.")
    rows = protocol.validate_rows(predictions, "predictions", "method", "label")
    tables = read_baselines(report)
    if "test" not in rows or rows["test"].eq("all").all():  # `evaluate` fills in "all"
        tests = pd.concat([pd.DataFrame(columns=ITEM_KEY), *(t.filter(ITEM_KEY) for t in tables)])
        test_by_item = tests.drop_duplicates("item").set_index("item")["test"]
        rows["test"] = rows["item"].map(test_by_item).fillna("all")
    rows["test"] = rows["test"].astype("str")
    return append_baselines(protocol.attach(rows), tables)


def read_baselines(report: Path | str | None) -> list[pd.DataFrame]:
    """Return each saved file's first draw. A file named `*_items` holds no method."""
    tables = []
    for path in sorted(get_results_directory(report).glob("*.parquet")):
        if not path.stem.endswith("_items") and len(rows := saved.read(path)):
            protocol = Protocol.of(rows)
            if protocol.repeats:
                rows = rows[rows[protocol.repeats] == 0].drop(columns=protocol.repeats)
            tables.append(replace(protocol, repeats=None).attach(rows))
    return tables


def append_baselines(predictions: pd.DataFrame, tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Append each method of `tables`, for the test sets in which it answered every given item."""
    items = predictions.drop_duplicates("item").drop(columns=ANSWER_COLUMNS, errors="ignore")
    # `merge` raises an error for a key that is text in only one table.
    parts = [
        items.merge(rows.filter([*ITEM_KEY, *ANSWER_COLUMNS]), on=ITEM_KEY)
        for rows in tables
        if all(
            key in rows and is_string_dtype(rows[key]) == is_string_dtype(items[key])
            for key in ITEM_KEY
        )
    ]
    baselines = pd.concat([predictions[:0], *parts], ignore_index=True)
    baselines = baselines.drop_duplicates(["method", "item"])
    answer_counts = baselines.groupby(["test", "method"])["item"].transform("size")
    baselines = baselines[answer_counts == baselines["test"].map(items["test"].value_counts())]
    if baselines.empty:
        raise LexchoiceError("The saved methods were not tested on these items, with these labels.")
    if clashes := set(predictions["method"].unique()) & set(baselines["method"].unique()):
        raise LexchoiceError(f"A saved method is called `{min(clashes)}` too; rename yours.")
    return pd.concat([predictions, baselines], ignore_index=True)
