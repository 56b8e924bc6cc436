"""Projections and pivots of the table that `compare` returns."""

import pandas as pd

from lexchoice.evaluation.outcomes import METRICS, Outcomes
from lexchoice.evaluation.scores import score_methods


def pick(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Select columns of a table of scores, each with the bounds of its interval.

    Parameters
    ----------
    table : pandas.DataFrame
        The result of `compare`.
    *columns : str
        Column names. `x` brings `x low` and `x high`; a column that `table` lacks is empty.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> list(pick(pd.DataFrame(columns=["items", "accuracy", "accuracy low"]), "accuracy"))
    ['accuracy', 'accuracy low']
    """
    names = [name for column in columns for name in (column, f"{column} low", f"{column} high")]
    return table.reindex(columns=[name for name in names if name in table or name in columns])


def pivot_scores(table: pd.DataFrame, rows: str, columns: str, value: str) -> pd.DataFrame:
    """Return the score `value`, with its interval, in a column for each value of `columns`."""
    table = table.reindex(columns=[rows, columns, value, f"{value} low", f"{value} high"])
    wide = table[[rows]].drop_duplicates()
    for name, part in table.groupby(columns, sort=False):
        header = [rows, name, f"{name} low", f"{name} high"]
        wide = wide.merge(part.drop(columns=columns).set_axis(header, axis=1), how="left")
    return wide


def compare_by_word(predictions: pd.DataFrame) -> pd.DataFrame:
    """Return the scores of each word that enters the average of one test set."""
    scored = Outcomes.from_rows(predictions).select_scored()
    words = scored.split_by(scored.protocol.average_over)
    table = (row | {"word": word} for word, items in words for row in score_methods(items, None))
    return pick(pd.DataFrame(table), "word", "method", "items", *METRICS)
