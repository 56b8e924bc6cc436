"""Validation of 0/1 input and counting, shared by the estimators."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import xlogy
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

type Array = NDArray[Any]
type Matrix = Any  # a SciPy sparse matrix or anything array-like


def as_binary(matrix: Matrix) -> csr_array:
    """Return a canonical CSR copy. Raise ValueError for values other than 0 and 1."""
    matrix = csr_array(matrix, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if (others := matrix.data[matrix.data != 1]).size:
        raise ValueError(f"Features must be 0 or 1, but X holds {others[0]:g}. Binarise it first.")
    return matrix


def is_canonical_binary(matrix: Matrix) -> bool:
    """Whether `matrix` is non-empty and equals its `as_binary`, so validation can be skipped."""
    return (
        type(matrix) is csr_array
        and matrix.dtype == np.float64
        and matrix.ndim == 2
        and min(matrix.shape) > 0
        and matrix.has_canonical_format
        and bool((matrix.data == 1).all())
    )


def count_presence(matrix: csr_array, labels: Array, class_count: int) -> Array:
    """Count the rows of each class that have each feature; the shape is (classes, features)."""
    width = matrix.shape[1]
    cells = np.repeat(labels, np.diff(matrix.indptr)) * width + matrix.indices
    return np.bincount(cells, minlength=class_count * width).reshape(class_count, width)


def compute_information(counts: Array) -> Array:
    """Return the entropy in bits over the first axis, times the number of rows."""
    total = counts.sum(axis=0)
    return (xlogy(total, total) - xlogy(counts, counts).sum(axis=0)) / np.log(2)


class BinaryEstimator(BaseEstimator):
    def _check_training(self, X: Matrix, y: Any) -> tuple[csr_array, Array]:
        is_text = isinstance(y, np.ndarray) and y.ndim == 1 and set(map(type, y)) == {str}
        if is_text and is_canonical_binary(X) and len(y) == X.shape[0]:
            validate_data(self, X, y, skip_check_array=True)
            self.classes_ = np.array(sorted(set(y)), dtype=object)
            return X, np.searchsorted(self.classes_, y)
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return as_binary(X), labels

    def _check_test(self, X: Matrix) -> csr_array:
        if is_canonical_binary(X) and X.shape[1] == getattr(self, "n_features_in_", None):
            return X
        check_is_fitted(self)
        return as_binary(validate_data(self, X, accept_sparse="csr", reset=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags
