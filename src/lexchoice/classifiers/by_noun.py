"""Methods that depend only on the noun: the paper's baseline and its experiment 4."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from lexchoice.classifiers.inventory import GENERAL
from lexchoice.evaluation.fitting import call_method, fit_copy


class CommonestForNoun(ClassifierMixin, BaseEstimator):
    """The baseline: the most frequent classifier of the noun in `target`, or 个 for a new noun.

    A tie goes to the classifier that is more frequent overall, then to the later in sort order.
    """

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        pairs = pd.DataFrame({"noun": rows["target"].to_numpy(), "label": np.asarray(labels)})
        counts = pairs.groupby(["noun", "label"]).size().rename("count").reset_index()
        counts["overall"] = counts["label"].map(pairs["label"].value_counts())
        ranked = counts.sort_values(["count", "overall", "label"])
        self.by_noun_ = ranked.groupby("noun")["label"].last().to_dict()
        return self

    def predict(self, rows: pd.DataFrame) -> NDArray:
        return np.array([self.by_noun_.get(noun, GENERAL) for noun in rows["target"]], object)


class SeenElse(ClassifierMixin, BaseEstimator):
    """The paper's experiment 4: one estimator for known nouns, and another for new ones.

    Parameters
    ----------
    seen : estimator
        Predicts the rows whose `target` occurs in the training rows.
    unseen : estimator
        Predicts the other rows. Both estimators are fitted on all training rows.
    """

    is_pure = True

    def __init__(self, seen: Any, unseen: Any) -> None:
        self.seen, self.unseen = seen, unseen

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        self.nouns_ = rows["target"].unique()
        self.models_ = [fit_copy(method, rows, labels) for method in (self.seen, self.unseen)]
        return self

    def predict(self, rows: pd.DataFrame) -> NDArray:
        is_seen = rows["target"].isin(self.nouns_).to_numpy()
        predicted = np.empty(len(rows), object)
        for model, mask in zip(self.models_, (is_seen, ~is_seen), strict=True):
            if getattr(model, "is_pure", False):  # `evaluate` reuses its predictions for all rows
                predicted[mask] = np.asarray(call_method(model, "predict", rows))[mask]
            elif mask.any():
                predicted[mask] = call_method(model, "predict", rows[mask])
        return predicted
