"""Calibration: predicted probabilities against observed accuracy."""

import numpy as np
import pandas as pd

from lexchoice.evaluation.outcomes import Outcomes

BIN_COUNT = 10


def compute_calibration_bins(predictions: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Return each method's mean probability and accuracy by bin, weighted as in `metric`.

    `items` is a bin's effective size, and `share` its part of the total weight.
    """
    predictions, rows = predictions.dropna(subset="probability"), []
    for method, outcomes in Outcomes.from_rows(predictions).split_by("method"):
        probabilities = predictions["probability"].to_numpy(float)[outcomes.indices]
        weights, correct = outcomes.get_weighting(metric).weights, outcomes.compute_correctness()
        bins = (probabilities.clip(max=0.999) * BIN_COUNT).astype(int)
        for mask in ((bins == index) & (weights > 0) for index in np.unique(bins[weights > 0])):
            means = (np.average(x[mask], weights=weights[mask]) for x in (probabilities, correct))
            share = weights[mask].sum()
            size = share**2 / (weights[mask] ** 2).sum()
            rows.append((method, *(100 * mean for mean in means), size, share))
    return pd.DataFrame(rows, columns=["method", "confidence", "accuracy", "items", "share"])


def compute_calibration_error(bins: pd.DataFrame) -> pd.Series:
    """Return each method's expected calibration error, in points."""
    gaps = (bins["confidence"] - bins["accuracy"]).abs() * bins["share"]
    return gaps.groupby(bins["method"]).sum()
