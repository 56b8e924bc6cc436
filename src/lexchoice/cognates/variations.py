"""Estimators that change a learner's training rows, prior or features."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

from lexchoice.cognates.probabilities import estimate_prior_log_odds
from lexchoice.evaluation.fitting import fit_copy
from lexchoice.learners.binary import Array
from lexchoice.neural.encoder import Encoder, spans


class FewerSeeds(ClassifierMixin, BaseEstimator):
    """Fit a learner on a random subset of the seeds.

    Parameters
    ----------
    learner : estimator
        The estimator to fit.
    count : int, optional
        Number of seeds of each sense; by default, all.
    confirmed : bool, default False
        Whether to use only `confirmed` seeds. A sense without one keeps its other seeds.
    seed : int, default 0
        Random seed of the sample.
    """

    def __init__(
        self, learner: Any, count: int | None = None, confirmed: bool = False, seed: int = 0
    ) -> None:
        self.learner, self.count, self.confirmed, self.seed = learner, count, confirmed, seed

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        seeds = rows.assign(label=labels).sample(frac=1, random_state=self.seed)
        if self.confirmed:
            has_confirmed = seeds.groupby("label")["confirmed"].transform("any")
            seeds = seeds[seeds["confirmed"] | ~has_confirmed]
        seeds = seeds.groupby("label").head(len(rows) if self.count is None else self.count)
        self.learner_ = fit_copy(
            self.learner, seeds.drop(columns="label"), seeds["label"].to_numpy()
        )
        self.classes_ = self.learner_.classes_
        return self

    def predict(self, rows: pd.DataFrame) -> Array:
        return self.learner_.predict(rows)


class WithPoolPrior(ClassifierMixin, BaseEstimator):
    """Shift a learner's log-odds by the prior that it estimates on unlabelled text.

    Parameters
    ----------
    learner : estimator with `predict_log_proba`
        An estimator that gives both senses equal priors.
    pool : pandas.DataFrame
        Unlabelled sentences, with the columns `target`, `text`, `start` and `end`.
    """

    grouped_parameters = ("pool",)

    def __init__(self, learner: Any, pool: pd.DataFrame) -> None:
        self.learner, self.pool = learner, pool

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        self.learner_ = fit_copy(self.learner, rows, labels)
        self.prior_ = (
            estimate_prior_log_odds(self._predict_log_odds(self.pool)) if len(self.pool) else 0
        )
        self.classes_ = self.learner_.classes_
        return self

    def _predict_log_odds(self, rows: pd.DataFrame) -> Array:
        return np.diff(self.learner_.predict_log_proba(rows))[:, 0]

    def predict_proba(self, rows: pd.DataFrame) -> Array:
        return expit(np.outer(self._predict_log_odds(rows) + self.prior_, [-1, 1]))

    def predict(self, rows: pd.DataFrame) -> Array:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]


class Vectors(TransformerMixin, BaseEstimator):
    """Transform each example into the `encoder`'s contextual vector of its word."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def fit(self, rows: pd.DataFrame, labels: Any = None) -> Self:
        return self

    def transform(self, rows: pd.DataFrame) -> Array:
        return self.encoder(spans(rows))
