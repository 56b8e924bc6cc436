"""Estimators that change a learner's seeds or prior, and the probabilities behind them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from lexchoice.cognates.features import BagOfWords
from lexchoice.cognates.probabilities import estimate_prior_log_odds, fit_platt_slope
from lexchoice.cognates.variations import FewerSeeds, WithPoolPrior


def test_fewer_seeds_limits_each_sense():
    rows, labels = pd.DataFrame({"confirmed": [True] + [False] * 7}), ["COG"] * 6 + ["FF"] * 2
    limited = FewerSeeds(DummyClassifier(), 3).fit(rows, labels)
    assert limited.learner_.class_prior_.tolist() == [0.6, 0.4]
    confirmed = FewerSeeds(DummyClassifier(), confirmed=True).fit(rows, labels)
    assert confirmed.learner_.class_prior_.tolist() == [1 / 3, 2 / 3]


@pytest.mark.parametrize("sense", ["COG", "FF"])
def test_a_sentence_without_features_gets_the_pools_prior(sense):
    rows = pd.DataFrame({"text": ["voleur", "sinistre"] * 60, "label": ["COG", "FF"] * 60})
    pool = pd.concat([rows[rows["label"] == sense], rows[rows["label"] != sense][:6]])
    learner = make_pipeline(BagOfWords(), LogisticRegression())
    model = WithPoolPrior(learner, pool).fit(rows, rows["label"])
    [probabilities] = model.predict_proba(pd.DataFrame({"text": ["La police."]}))
    assert probabilities[list(model.classes_).index(sense)] == pytest.approx(60 / 66, abs=0.06)


def test_platt_scaling_and_the_prior():
    generator = np.random.default_rng(0)
    is_ff = generator.random(20_000) < 0.15
    scores = generator.normal(np.where(is_ff, 1, -1))  # log-odds under equal priors: 2x
    assert fit_platt_slope(scores, is_ff, usual=4) == pytest.approx(2, abs=0.1)
    assert fit_platt_slope(scores[:0], is_ff[:0], usual=4) == pytest.approx(4)
    assert estimate_prior_log_odds(np.array([-50] * 7 + [50])) == pytest.approx(np.log(2 / 8))
