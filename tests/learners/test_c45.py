import numpy as np
import pytest
from scipy.stats import norm

from lexchoice.learners import C45Tree
from lexchoice.learners.c45 import LEAF
from tests.made_up import word_problem


def test_min_rows_bounds_each_side_of_a_split():
    rows, labels = np.repeat([[1], [0]], [3, 9], axis=0), np.repeat(["rare", "usual"], [3, 9])
    predicted = [C45Tree(min_rows=n).fit(rows, labels).predict([[1]]).item() for n in (3, 4)]
    assert predicted == ["rare", "usual"]


def test_a_smaller_confidence_prunes_more():
    rows = np.repeat([[1], [0]], [10, 10], axis=0)
    labels = np.repeat([1, 0, 1, 0], [6, 4, 3, 7])
    roots = [C45Tree(confidence).fit(rows, labels).nodes_[0] for confidence in (0.5, 0.001)]
    assert [root.feature for root in roots] == [0, LEAF]


def test_equally_good_features_tie_to_the_first():
    rows = np.repeat([[0, 1, 1], [0, 0, 0]], 5, axis=0)
    assert C45Tree().fit(rows, rows[:, 1]).nodes_[0].feature == 1


def estimate_leaf_errors(labels):
    """Quinlan's bound: the upper root of Wilson's interval, with a continuity correction."""
    size, z = len(labels), norm.isf(0.25)
    if (errors := size - np.bincount(labels).max()) == 0:
        return size * (1 - 0.25 ** (1 / size))
    rate = (errors + 0.5) / size
    return size * np.roots([1 + z**2 / size, -2 * rate - z**2 / size, rate**2]).max()


@pytest.mark.parametrize("seed", range(4))
def test_counts_and_error_estimates_describe_the_pruned_tree(seed):
    train, labels, _ = word_problem(seed, 300, 25, 3)
    nodes = C45Tree().fit(train, labels).nodes_

    def check_subtree(node, mask):
        assert node.counts == np.bincount(labels[mask], minlength=3).tolist()
        if node.feature == LEAF:
            return estimate_leaf_errors(labels[mask])
        has_feature = train[:, node.feature].toarray() == 1
        present_errors = check_subtree(nodes[node.present], mask & has_feature)
        return present_errors + check_subtree(nodes[node.absent], mask & ~has_feature)

    assert nodes[0].errors == pytest.approx(check_subtree(nodes[0], np.ones(300, bool)))
