import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.svm import SVC

from lexchoice.learners import svm
from lexchoice.learners.svm import RbfSvm
from tests.made_up import word_problem

COSTS, GAMMAS = [512, 2**-5, 1, 16], [2**-9, 2**-3, 2]


def predict_grid(train, labels, test):
    return RbfSvm().fit(train, labels).predict_grid(test, COSTS, GAMMAS)


def predict_with_libsvm(train, labels, test):
    return np.array(
        [[SVC(C=c, gamma=g).fit(train, labels).predict(test) for g in GAMMAS] for c in COSTS]
    )


@pytest.mark.parametrize("shape", [(0, 300, 30, 6), (1, 400, 7, 5), (2, 150, 60, 2)])
def test_predictions_match_libsvm_over_a_grid(shape):
    train, labels, test = word_problem(*shape)
    assert (
        predict_grid(train, labels, test) == predict_with_libsvm(train, labels, test)
    ).mean() >= 0.995


def test_fit_and_predict_use_the_given_point():
    train, labels, test = word_problem(0, 300, 30, 6)
    for point in {"C": 16, "gamma": 2**-3}, {"C": 2**-5, "gamma": 2}:
        expected = SVC(**point).fit(train, labels).predict(test)
        np.testing.assert_array_equal(RbfSvm(**point).fit(train, labels).predict(test), expected)


def test_margins_are_libsvms_decision_values():
    train, labels, test = word_problem(3, 200, 20, 2)
    expected = SVC(C=4, gamma=0.1).fit(train, labels).decision_function(test)
    margins = RbfSvm(4, 0.1).fit(train, labels).compute_margins(test)
    np.testing.assert_allclose(margins[:, 0] - margins[:, 1], expected, atol=5e-3)


def test_a_small_cache_changes_nothing(monkeypatch):
    problem = word_problem(0, 300, 30, 6)
    expected = predict_grid(*problem)
    monkeypatch.setattr(svm, "CACHE_BYTES", 1)
    np.testing.assert_array_equal(predict_grid(*problem), expected)


def test_one_class_and_rows_without_features():
    empty = csr_array((3, 1))
    assert RbfSvm().fit(empty, ["个", "个", "个"]).predict(empty).tolist() == ["个"] * 3
    assert RbfSvm().fit(empty, ["条", "个", "条"]).predict(empty).tolist() == ["条"] * 3


def test_rows_with_too_many_features_are_refused():
    with pytest.raises(ValueError, match="at most 127"):
        predict_grid(np.ones((2, 128)), [0, 1], np.ones((1, 128)))


@pytest.mark.parametrize("point", [{"C": 0}, {"C": np.nan}, {"gamma": -1}, {"gamma": np.inf}])
def test_invalid_parameters_are_refused(point):
    with pytest.raises(ValueError, match="C must be > 0 and gamma >= 0"):
        RbfSvm(**point).fit(np.eye(2), [0, 1]).predict(np.eye(2))


def test_rare_and_frequent_features_both_count_in_a_distance():
    generator = np.random.default_rng(0)
    rows = (generator.random((160, 60)) < np.repeat([0.5, 0.015], [4, 56])) * 1.0
    labels = generator.integers(2, size=120)
    expected = SVC(C=4, gamma=0.3).fit(rows[:120], labels).decision_function(rows[120:])
    margins = RbfSvm(4, 0.3).fit(rows[:120], labels).compute_margins(rows[120:])
    np.testing.assert_allclose(margins[:, 0] - margins[:, 1], expected, atol=5e-3)
