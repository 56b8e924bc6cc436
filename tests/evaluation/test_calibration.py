"""Calibration bins and error."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve

from lexchoice.evaluation.calibration import compute_calibration_bins, compute_calibration_error
from lexchoice.evaluation.scores import (
    ACCURACY,
    BALANCED,
)
from tests.evaluation.tables import (
    make_predictions,
)


def test_calibration_error():
    rows = pd.DataFrame({"document": range(10), "label": "a", "method": "m", "probability": 0.95})
    bins = compute_calibration_bins(rows.assign(predicted=["a"] * 8 + ["b"] * 2), ACCURACY)
    assert compute_calibration_error(bins)["m"] == pytest.approx(15)


def test_bins_match_scikit_learn_and_use_the_metrics_weights():
    rows = make_predictions(900, 0.6).assign(method="m", probability=np.linspace(0.301, 1, 900))
    correct, bins = rows["label"] == rows["predicted"], compute_calibration_bins(rows, ACCURACY)
    expected = calibration_curve(correct, rows["probability"], n_bins=10, strategy="uniform")
    assert bins[["accuracy", "confidence"]].T.to_numpy() == pytest.approx(100 * np.array(expected))
    assert bins["items"].to_numpy() == pytest.approx(900 * bins["share"].to_numpy())
    gaps = 100 * np.abs(np.subtract(*expected))
    assert compute_calibration_error(bins)["m"] == pytest.approx(
        np.average(gaps, weights=bins["items"])
    )
    uneven = {"label": list("aaab"), "predicted": "a", "probability": [0.91] * 3 + [0.99]}
    [one_bin] = compute_calibration_bins(rows[:4].assign(**uneven), BALANCED).to_numpy()
    assert one_bin[1:4].tolist() == pytest.approx([95, 50, 3])
