"""The predictions of LIBSVM's RBF C-SVC on binary features, at one C and γ or a whole grid."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.base import ClassifierMixin

from lexchoice.learners import smo
from lexchoice.learners.binary import Array, BinaryEstimator, Matrix

CACHE_BYTES = 2**30
INITIAL_TOLERANCE = 0.4
MAX_ROW_FEATURES = 127  # so that a distance fits in a byte


class RbfSvm(ClassifierMixin, BinaryEstimator):
    """One-against-one SVMs with an RBF kernel, as scikit-learn's `SVC`, for 0/1 features.

    A row may have at most 127 features set. `fit` only stores the rows: the SVM of a pair of
    classes is solved when a prediction needs it.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a training error. It must be positive.
    gamma : float, default=0.5
        The kernel of two rows is exp(-gamma × the number of features in which they differ).
    """

    is_pure = True

    def __init__(self, C: float = 1.0, gamma: float = 0.5) -> None:
        self.C, self.gamma = C, gamma

    def fit(self, X: Matrix, y: Any) -> Self:
        self.rows_, self.codes_ = self._check_training(X, y)
        self.class_order_ = np.argsort(-np.bincount(self.codes_), kind="stable")
        return self

    def predict(self, X: Matrix) -> Array:
        return self.predict_grid(X, [self.C], [self.gamma])[0, 0]

    def predict_grid(self, X: Matrix, costs: Sequence[float], gammas: Sequence[float]) -> Array:
        """Shape (costs, gammas, rows). The points of a grid share most of their work."""
        _validate_grid(costs, gammas)
        test, inverse = _deduplicate_rows(self._check_test(X))
        problem = _build_problem(self.rows_, self.codes_, test)
        winners = np.empty((len(costs), len(gammas), test.shape[0]), dtype=np.int64)
        for column, gamma in enumerate(gammas):
            state = _create_state(problem, gamma)
            for row in np.argsort(costs, kind="stable"):
                cost, out = float(costs[row]), winners[row, column]
                smo.find_winners(problem, state, self.class_order_, cost, INITIAL_TOLERANCE, out)
        return self.classes_[winners[:, :, inverse]]

    def compute_margins(self, X: Matrix, tolerance: float = smo.TOLERANCE) -> Array:
        """Shape (rows, classes): 0 for the winner, else its decision value against that class."""
        _validate_grid([self.C], [self.gamma])
        test, inverse = _deduplicate_rows(self._check_test(X))
        problem = _build_problem(self.rows_, self.codes_, test)
        state, winners = _create_state(problem, self.gamma), np.empty(test.shape[0], np.int64)
        smo.find_winners(problem, state, self.class_order_, float(self.C), tolerance, winners)
        margins = np.zeros((len(winners), len(self.classes_)))
        smo.find_margins(problem, state, winners, float(self.C), tolerance, margins)
        # The class with most votes can have a negative decision value; it still ranks first.
        margins = np.maximum(margins, smo.TOLERANCE)
        margins[np.arange(len(winners)), winners] = 0
        return margins[inverse]


def _validate_grid(costs: Sequence[float], gammas: Sequence[float]) -> None:
    if not all(0 < c < np.inf for c in costs) or not all(0 <= g < np.inf for g in gammas):
        raise ValueError(f"C must be > 0 and gamma >= 0, both finite; got {costs} and {gammas}.")


def _build_problem(train: csr_array, codes: Array, test: csr_array) -> smo.Problem:
    # Identical rows of a class become one row with a larger bound.
    keys = codes * len(codes) + _compute_row_ids(train)
    _, kept, weights = np.unique(keys, return_index=True, return_counts=True)
    rows, columns = vstack([train[kept], test], format="csr"), train[kept].astype(np.uint8).tocsc()
    sizes = np.diff(rows.indptr)
    if sizes.max() > MAX_ROW_FEATURES:
        raise ValueError(f"A row has {sizes.max()} features; at most {MAX_ROW_FEATURES} may be 1.")
    is_dense = np.diff(columns.indptr) > len(kept) / 32
    slot_count = max(min(len(sizes), CACHE_BYTES // len(kept)), 1)
    return smo.Problem(
        class_starts=np.searchsorted(codes[kept], range(codes.max() + 2)),
        weights=weights.astype(np.float64),
        row_pointers=rows.indptr.astype(np.uint32),
        features=rows.indices.astype(np.uint32),
        sizes=sizes.astype(np.uint8),
        column_pointers=columns.indptr.astype(np.uint32),
        postings=columns.indices.astype(np.uint32),
        dense_indices=np.where(is_dense, is_dense.cumsum() - 1, -1),
        dense_columns=columns[:, is_dense].T.toarray(order="C"),
        distances=np.empty((slot_count, len(kept)), dtype=np.uint8),
        cached_rows=np.full(slot_count, -1),
    )


def _create_state(problem: smo.Problem, gamma: float) -> smo.State:
    class_count, row_count = len(problem.class_starts) - 1, len(problem.weights)
    by_row, by_pair = (class_count, row_count), (class_count, class_count)
    return smo.State(
        kernel=_build_kernel_table(float(gamma)),
        output=np.zeros(by_row),
        support=np.empty(by_row, dtype=np.uint32),
        coefficients=np.empty(by_row),
        support_count=np.zeros(by_pair, dtype=np.int64),
        cost=np.zeros(by_pair),
        error=np.zeros(by_pair),
        bias=np.zeros(by_pair),
        versions=np.zeros(by_pair),
        memo=np.zeros((len(problem.sizes) - row_count, class_count, 2)),
        workspace=np.zeros((8, row_count)),
    )


@cache
def _build_kernel_table(gamma: float) -> Array:
    """By distance. NumPy's `exp` differs between processors in its last digit, which is enough
    to change the solver's working set and a close decision."""
    return np.array([float(Decimal(-gamma * distance).exp()) for distance in range(256)])


def _deduplicate_rows(matrix: csr_array) -> tuple[csr_array, Array]:
    """The distinct rows, and the index among them of each row of `matrix`."""
    _, first, inverse = np.unique(_compute_row_ids(matrix), return_index=True, return_inverse=True)
    return matrix[first], inverse


def _compute_row_ids(matrix: csr_array) -> Array:
    """Equal IDs for equal rows, numbered in order of first occurrence."""
    ids: dict[bytes, int] = {}
    data, offsets = matrix.indices.tobytes(), matrix.indptr * np.int64(matrix.indices.itemsize)
    return np.array([ids.setdefault(data[a:b], len(ids)) for a, b in pairwise(offsets.tolist())])
