"""Comparing methods that may abstain, at equal coverage: the share of items that they answer."""

import pandas as pd

from lexchoice.evaluation.outcomes import ACCURACY, Estimate
from lexchoice.evaluation.scores import estimate_score


def select_most_confident(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return each method's `count` rows of highest `probability`. Ties go to the lower `item`."""
    ranked = rows.sort_values(["probability", "item"], ascending=[False, True])
    return ranked.groupby("method", sort=False).head(count)


def estimate_rate(rows: pd.DataFrame, outcome: pd.Series) -> Estimate:
    """Estimate the percentage of `rows` for which `outcome`, which shares their index, is true."""
    return estimate_score(rows.assign(label=True, predicted=outcome[rows.index]), ACCURACY)
