"""WEKA's chi-square attribute selection on numeric 0/1 attributes."""

from math import log2
from typing import Any, Self

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from lexchoice.learners.binary import (
    Array,
    BinaryEstimator,
    Matrix,
    compute_information,
    count_presence,
    is_canonical_binary,
)


class ChiSquareSelector(SelectorMixin, BinaryEstimator):
    """Select the 0/1 features whose χ² score is above 0.

    The score is Pearson's χ² over the whole table of presence by class. It is 0 where the split
    into absent and present fails the minimum-description-length test of WEKA's discretiser.

    Attributes
    ----------
    scores_ : ndarray of shape (features,)
        The score of each feature.
    """

    is_pure = True

    def fit(self, X: Matrix, y: Any) -> Self:
        X, labels = self._check_training(X, y)
        class_sizes = np.bincount(labels)[:, None]
        present = count_presence(X, labels, len(class_sizes))
        table = np.stack([class_sizes - present, present], axis=1)  # class, side, feature
        sides = table.sum(axis=0)
        expected = class_sizes[:, None] * sides / len(labels)
        chi_square = ((table - expected) ** 2 / np.where(expected > 0, expected, 1)).sum((0, 1))

        class_information, side_information = map(compute_information, (class_sizes, table))
        gain = class_information - side_information.sum(axis=0)
        side_cost = (table > 0).sum(axis=0) * side_information / np.maximum(sides, 1)
        unsplit_cost = len(class_sizes) * class_information / len(labels)
        threshold = log2(3 ** len(class_sizes) - 2) - unsplit_cost + side_cost.sum(axis=0)
        self.scores_ = np.where(gain > threshold, chi_square, 0)
        return self

    def transform(self, X: Matrix) -> Matrix:
        """With no feature selected, return a zero column, from which a learner fits the prior."""
        if not (mask := self._get_support_mask()).any():
            return np.zeros((self._check_test(X).shape[0], 1))
        return self._check_test(X)[:, mask] if is_canonical_binary(X) else super().transform(X)

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.scores_ > 0
