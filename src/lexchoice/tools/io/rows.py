"""Validating a user's table for a model, and joining the model's answers to it."""

from collections.abc import Collection, Sequence

import pandas as pd

from lexchoice.errors import LexchoiceError
from lexchoice.tools.io.cleaning import CleanedText, clean_text
from lexchoice.tools.io.documents import check_length

MAX_ROWS = 200_000
BATCH_SIZE = 5000


def normalize_column_name[T](name: T, known: Collection[str]) -> T | str:
    """Return the one of `known` that `name` spells, ignoring case and markup, or else `name`."""
    normalized = clean_text(str(name)).text.casefold()
    return normalized if normalized in known else name


def prepare_table(
    table: pd.DataFrame | str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    **constants: str | None,
) -> pd.DataFrame:
    """Return `table` with its `required` and `optional` columns under their normalised names.

    A string is the `sentence` of one row. Each of `constants` fills a column, unless it is None.
    If `required` is empty, the table needs one of the `optional` columns.
    """
    values = {name: text for name, text in constants.items() if text is not None}
    if isinstance(table, str):
        if missing := [name for name in required if name not in (*values, "sentence")]:
            raise LexchoiceError(f"A sentence needs its `{missing[0]}`.")
        return pd.DataFrame([values | {"sentence": table}])
    if not isinstance(table, pd.DataFrame):
        raise LexchoiceError(f"Give a DataFrame or a sentence, not a {type(table).__name__}.")
    if len(table) > MAX_ROWS:
        raise LexchoiceError(f"The table is over the limit of {MAX_ROWS:,} rows; split it.")
    known = [*required, *optional]
    table = table.rename(columns=lambda name: normalize_column_name(name, known))
    if duplicates := [name for name in values if name in table]:
        raise LexchoiceError(
            f"The table has a column `{duplicates[0]}`, so do not name one as well."
        )
    table = table.assign(**values)
    for name in known:
        if (count := list(table).count(name)) > 1 or (name in required and not count):
            raise LexchoiceError(f"The table needs one column `{name}`, and has {count}.")
    if not any(name in table for name in known):
        raise LexchoiceError(f"The table needs a column `{'` or `'.join(known)}`.")
    return table


def clean_column(table: pd.DataFrame, column: str) -> list[CleanedText]:
    """Clean each cell of `column`. A missing cell or column is empty text."""
    cells = table[column].astype(object).fillna("") if column in table else [""] * len(table)
    check_length(max((len(str(cell)) for cell in cells), default=0), f"A cell of `{column}`")
    return [clean_text(str(cell)) for cell in cells]


def join_answers(table: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """Append the columns of `answers`, whose index is the position of a row in `table`.

    A row is repeated for each of its answers, and kept if it has none.
    """
    row_indices = pd.DataFrame(index=pd.RangeIndex(len(table)))
    outputs = row_indices.join(
        answers.set_axis(answers.index.astype(int)).sort_index(kind="stable")
    )
    outputs = outputs.assign(
        probability=outputs["probability"].astype(float).round(3),
        note=outputs["note"].fillna("").astype("str"),
    )
    # An input column with the name of an output column, such as a gold label, is renamed.
    new_names = {name: get_unused_name(name, table) for name in outputs}
    inputs = table.rename(columns=new_names).iloc[outputs.index]
    parts = [inputs.reset_index(drop=True), outputs.reset_index(drop=True)]
    return pd.concat(parts, axis=1).set_axis(inputs.index)


def get_unused_name(name: str, table: pd.DataFrame) -> str:
    """Prefix `name` with `input_` until `table` has no such column."""
    return get_unused_name(f"input_{name}", table) if name in table else name
