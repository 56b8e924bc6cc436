"""C4.5 with WEKA's J48 defaults, on numeric 0/1 attributes.

In pruning and prediction a set of rows is a Python integer used as a bit set. Trees over words
are deeper than Python's recursion limit, so every traversal uses an explicit stack.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt
from typing import Any, Self

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.special import ndtri, xlogy
from sklearn.base import ClassifierMixin

from lexchoice.learners.binary import Array, BinaryEstimator, Matrix

LEAF = -1
EPSILON = 1e-6  # the tolerance of WEKA's comparisons


@dataclass
class Node:
    counts: list[int]  # training rows of each class
    feature: int = LEAF
    absent: int = LEAF  # the children, as indices into `nodes_`
    present: int = LEAF
    errors: float = 0.0  # the estimated errors of the pruned subtree


class C45Tree(ClassifierMixin, BinaryEstimator):
    """WEKA's J48 for 0/1 features: gain-ratio splits, and pruning with subtree raising.

    Parameters
    ----------
    confidence : float, default=0.25
        J48's `-C`, the confidence factor of the error estimate. A smaller value prunes more.
    min_rows : int, default=2
        J48's `-M`, the minimum number of training rows on each side of a split.

    Attributes
    ----------
    nodes_ : list of Node
        The tree; `nodes_[0]` is its root.
    """

    is_pure = True

    def __init__(self, confidence: float = 0.25, min_rows: int = 2) -> None:
        self.confidence = confidence
        self.min_rows = min_rows

    def fit(self, X: Matrix, y: Any) -> Self:
        X, labels = self._check_training(X, y)
        self._grow(X, labels)
        self._collapse()
        class_rows = [_pack_bits(labels == label) for label in range(len(self.classes_))]
        self._prune(self._pack_columns(X), class_rows)
        return self

    def predict_proba(self, X: Matrix) -> Array:
        X = self._check_test(X)
        size = X.shape[0]
        counts = np.zeros((size, len(self.classes_)))
        for node, rows in self._route_rows(self.nodes_[0], 2**size - 1, self._pack_columns(X)):
            if node.feature == LEAF:
                packed = np.frombuffer(rows.to_bytes(size // 8 + 1, "little"), np.uint8)
                counts[np.unpackbits(packed, bitorder="little").nonzero()] = node.counts
        return counts / counts.sum(axis=1, keepdims=True)

    def predict(self, X: Matrix) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _grow(self, X: csr_array, labels: Array) -> None:
        self.nodes_ = [Node(np.bincount(labels).tolist())]
        sizes = np.arange(len(labels) + 1)
        n_log_n = xlogy(sizes, sizes) / np.log(2)
        training = X.indptr.astype(np.intp), X.indices.astype(np.uint32), labels, n_log_n
        stack = [(self.nodes_[0], sizes[:-1])]
        while stack:
            node, rows = stack.pop()
            if max(node.counts) == len(rows):
                continue
            min_rows = max(min(0.1 * len(rows) / len(node.counts), 25), self.min_rows, 1) - EPSILON
            present = np.zeros((X.shape[1], len(node.counts)), dtype=np.intp)
            has_feature = np.zeros(len(rows), dtype=bool)
            counts = np.array(node.counts)
            node.feature = _find_split(*training, rows, counts, min_rows, present, has_feature)
            if node.feature != LEAF:
                node.absent, node.present = len(self.nodes_), len(self.nodes_) + 1
                moved = present[node.feature]
                self.nodes_ += Node((counts - moved).tolist()), Node(moved.tolist())
                stack += (self.nodes_[-2], rows[~has_feature]), (self.nodes_[-1], rows[has_feature])

    def _collapse(self) -> None:
        """Remove the subtrees that classify no more training rows correctly than a leaf would."""
        correct = [max(node.counts) for node in self.nodes_]
        for index, node in reversed(list(enumerate(self.nodes_))):
            if node.feature != LEAF:
                subtree_correct = correct[node.absent] + correct[node.present]
                if subtree_correct <= correct[index]:
                    node.feature = LEAF
                correct[index] = subtree_correct

    def _prune(self, columns: dict[int, int], class_rows: list[int]) -> None:
        def count_classes(rows: int) -> list[int]:
            return [(rows & members).bit_count() for members in class_rows]

        def estimate_raised_errors(child: Node, added_rows: int) -> float:
            errors = child.errors
            for leaf, rows in self._route_rows(child, added_rows, columns):
                if leaf.feature == LEAF:
                    counts = map(int.__add__, leaf.counts, count_classes(rows), strict=True)
                    errors += _estimate_errors(self.confidence, *counts) - leaf.errors
            return errors

        # Popping from a list in top-down order visits children before their parent.
        stack = list(self._route_rows(self.nodes_[0], sum(class_rows), columns))
        while stack:
            node, rows = stack.pop()
            node.counts = count_classes(rows)
            node.errors = _estimate_errors(self.confidence, *node.counts)
            if node.feature == LEAF:
                continue
            absent, present = self.nodes_[node.absent], self.nodes_[node.present]
            largest, other_rows = absent, rows & columns[node.feature]
            if sum(present.counts) >= sum(absent.counts):
                largest, other_rows = present, rows ^ other_rows
            kept_errors = absent.errors + present.errors
            raised_errors = estimate_raised_errors(largest, other_rows)
            if node.errors <= min(kept_errors, raised_errors) + 0.1 + EPSILON:
                node.feature = LEAF
            elif raised_errors <= kept_errors + 0.1 + EPSILON:
                vars(node).update(vars(largest))
                stack += self._route_rows(node, rows, columns)
            else:
                node.errors = kept_errors

    def _route_rows(
        self, root: Node, rows: int, columns: dict[int, int]
    ) -> Iterator[tuple[Node, int]]:
        """Yield, top-down, each node under `root` that some of `rows` reach, with those rows."""
        stack = [(root, rows)]
        while stack:
            node, rows = stack.pop()
            yield node, rows
            if node.feature != LEAF:
                present = rows & columns[node.feature]
                if present != rows:
                    stack.append((self.nodes_[node.absent], rows ^ present))
                if present:
                    stack.append((self.nodes_[node.present], present))

    def _pack_columns(self, X: csr_array) -> dict[int, int]:
        """The rows that have each feature that the tree tests."""
        tested = sorted({node.feature for node in self.nodes_} - {LEAF})
        positions = np.full(X.shape[1], len(tested))  # one extra row takes the other features
        positions[tested] = range(len(tested))
        flags = np.zeros((len(tested) + 1, X.shape[0]), dtype=bool)
        flags[positions[X.indices], np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))] = True
        return dict(zip(tested, map(_pack_bits, flags[:-1]), strict=True))


@njit(cache=True, nogil=True, error_model="numpy")
def _find_split(
    pointers: Array,
    features: Array,
    labels: Array,
    n_log_n: Array,
    rows: Array,
    counts: Array,
    min_rows: float,
    present: Array,
    has_feature: Array,
) -> int:
    """Return the feature with the best gain ratio among those of at least average gain, or LEAF.

    Fill `present` (feature, class) with the counts of `rows`, and `has_feature` for that feature.
    """
    for row in rows:
        for feature in features[pointers[row] : pointers[row + 1]]:
            present[feature, labels[row]] += 1
    total, ratios, gains = len(rows), np.zeros(len(present)), np.zeros(len(present))
    gain_sum, useful_count = 0.0, 0
    for feature in range(len(present)):
        size, information = 0, 0.0
        for label in range(len(counts)):
            count = present[feature, label]
            size += count
            information += n_log_n[count] + n_log_n[counts[label] - count] - n_log_n[counts[label]]
        split_information = n_log_n[total] - n_log_n[size] - n_log_n[total - size]
        gain = (information + split_information) / total
        if min(size, total - size) >= min_rows and gain > EPSILON:
            gains[feature], ratios[feature] = gain, gain * total / split_information
            gain_sum, useful_count = gain_sum + gain, useful_count + 1
    if useful_count == 0:
        return LEAF
    best_ratio, best = 0.0, 0
    for feature in range(len(present)):
        if gains[feature] < gain_sum / useful_count - 1e-3:
            ratios[feature] = 0
        best_ratio = max(best_ratio, ratios[feature])
    while ratios[best] <= best_ratio - EPSILON:
        best += 1
    for index, row in enumerate(rows):
        for feature in features[pointers[row] : pointers[row + 1]]:
            has_feature[index] |= feature == best
    return best


def _pack_bits(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


@lru_cache(maxsize=2**14)
def _estimate_errors(confidence: float, *counts: int) -> float:
    """The upper confidence limit on the number of errors at a leaf."""
    size, error_count = sum(counts), sum(counts) - max(counts)
    if error_count == 0:
        return size * (1 - confidence ** (1 / size))
    z, rate = float(ndtri(1 - confidence)), (error_count + 0.5) / size
    spread = z * sqrt(rate * (1 - rate) / size + z**2 / (4 * size**2))
    return size * (rate + z**2 / (2 * size) + spread) / (1 + z**2 / size)
