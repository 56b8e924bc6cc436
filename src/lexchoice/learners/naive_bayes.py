"""Naive Bayes with a kernel estimator (NB-K), as WEKA computes it on numeric 0/1 attributes."""

from typing import Any, Self

import numpy as np
from scipy.special import log_softmax, ndtr, softmax
from sklearn.base import ClassifierMixin

from lexchoice.learners.binary import Array, BinaryEstimator, Matrix, count_presence

MIN_KERNEL_WIDTH = 1 / 6
NEGLIGIBLE_WEIGHT = 0.01


class KernelNaiveBayes(ClassifierMixin, BinaryEstimator):
    """Naive Bayes for 0/1 features, smoothed by a Gaussian kernel on each training value.

    Attributes
    ----------
    coef_ : ndarray of shape (classes, features)
    intercept_ : ndarray of shape (classes,)
        The joint log probability is `X @ coef_.T + intercept_`, up to a constant for each row.
    """

    is_pure = True

    def fit(self, X: Matrix, y: Any) -> Self:
        X, labels = self._check_training(X, y)
        class_sizes = np.bincount(labels)[:, None]
        present = count_presence(X, labels, len(class_sizes))
        absent = class_sizes - present
        has_both_values = (present > 0) & (absent > 0)
        width = np.maximum(1 / np.sqrt(class_sizes), MIN_KERNEL_WIDTH)
        masses = zip(_compute_masses(width), _compute_masses(MIN_KERNEL_WIDTH), strict=True)
        same_mass, other_mass = (np.where(has_both_values, *pair) for pair in masses)
        is_varying = present.any(axis=0) & absent.any(axis=0)
        log_present = np.log((present * same_mass + absent * other_mass) / class_sizes) * is_varying
        # WEKA stops summing kernels at 0 if those at 1 weigh under a hundredth as much. Each
        # omission is tiny, but over thousands of rare words they move a posterior visibly.
        summed = present * (present >= NEGLIGIBLE_WEIGHT * absent)
        log_absent = np.log((absent * same_mass + summed * other_mass) / class_sizes) * is_varying
        self.coef_ = log_present - log_absent
        self.intercept_ = np.log(class_sizes[:, 0] + 1) + log_absent.sum(axis=1)
        return self

    def predict_joint_log_proba(self, X: Matrix) -> Array:
        """Return the unnormalized log posteriors; the shape is (rows, classes)."""
        return self._check_test(X) @ self.coef_.T + self.intercept_

    def predict_log_proba(self, X: Matrix) -> Array:
        """Return log posteriors, whose differences rank even rows whose posteriors round to 1."""
        return log_softmax(self.predict_joint_log_proba(X), axis=1)

    def predict_proba(self, X: Matrix) -> Array:
        return softmax(self.predict_joint_log_proba(X), axis=1)

    def predict(self, X: Matrix) -> Array:
        """Break ties, to within rounding error, in favour of the first class."""
        joint = self.predict_joint_log_proba(X)
        return self.classes_[(joint > joint.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)]


def _compute_masses(width: Array | float) -> tuple[Array, Array]:
    """Return the mass of a kernel within half a unit of its own value, and of the other value."""
    return 2 * ndtr(0.5 / width) - 1, ndtr(1.5 / width) - ndtr(0.5 / width)
