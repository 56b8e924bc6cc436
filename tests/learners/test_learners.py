import json
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array
from scipy.stats import chi2_contingency
from sklearn.base import clone
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

from lexchoice.learners import C45Tree, ChiSquareSelector, KernelNaiveBayes, binary
from tests.made_up import WEKA_PROBLEMS, word_problem

LEARNERS = {"NB-K": KernelNaiveBayes, "J48": C45Tree, "SMO": lambda: SVC(kernel="linear")}
WEKA = json.loads((Path(__file__).parents[1] / "data" / "weka.json").read_bytes())
ESTIMATORS = [KernelNaiveBayes(), C45Tree(), ChiSquareSelector()]
problems = pytest.mark.parametrize("number", range(len(WEKA_PROBLEMS)))


@problems
@pytest.mark.parametrize(("name", "tolerance"), [("NB-K", 2e-6), ("J48", 1e-6)])
def test_posteriors_match_weka(number, name, tolerance):
    train, labels, test = word_problem(*WEKA_PROBLEMS[number])
    actual = LEARNERS[name]().fit(train, labels).predict_proba(test)
    np.testing.assert_allclose(actual, WEKA[name][number], atol=tolerance)


@problems
def test_chi_square_matches_weka(number):
    train, labels, _ = word_problem(*WEKA_PROBLEMS[number])
    selector = ChiSquareSelector().fit(train, labels)
    [scores] = np.array(WEKA["chi-square"][number])
    np.testing.assert_allclose(selector.scores_, scores, atol=1e-5)
    assert list(selector.get_support()) == list(scores > 0)


@pytest.mark.parametrize("number", range(1, len(WEKA_PROBLEMS)))  # problem 0 is full of exact ties
def test_the_library_svm_matches_wekas_smo(number):
    train, labels, test = word_problem(*WEKA_PROBLEMS[number])
    actual = LEARNERS["SMO"]().fit(train, labels).predict(test)
    np.testing.assert_array_equal(actual, np.argmax(WEKA["SMO"][number], axis=1))


def test_chi_square_is_over_the_whole_table():
    column, labels = np.repeat([1, 0, 1, 0], [30, 10, 5, 55]), np.repeat([0, 1], [40, 60])
    expected = chi2_contingency([[30, 10], [5, 55]], correction=False).statistic
    assert ChiSquareSelector().fit(column[:, None], labels).scores_ == pytest.approx([expected])


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("matrix", [[[0, 2], [1, 0]], csr_array([[0.5, 0], [0, 1]])])
def test_values_other_than_0_and_1_are_rejected(estimator, matrix):
    with pytest.raises(ValueError, match="must be 0 or 1"):
        estimator.fit(matrix, [0, 1])


@pytest.mark.filterwarnings("ignore:No features were selected")
@estimator_checks.parametrize_with_checks(
    ESTIMATORS,
    expected_failed_checks=lambda _: {"check_classifiers_train": "needs more than two bits"},
)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    # The checks feed real numbers, so threshold them on the way in.
    as_binary = binary.as_binary
    monkeypatch.setattr(binary, "as_binary", lambda matrix: as_binary(csr_array(matrix) > 0.5))
    check(estimator)


def test_tree_depth_may_exceed_the_recursion_limit():
    word_count = 1100
    rare = np.repeat(np.eye(word_count, dtype=np.int8), 26, axis=0)
    matrix = csr_array(np.vstack([rare, np.zeros((len(rare) + 9, word_count), np.int8)]))
    labels = np.arange(matrix.shape[0]) < len(rare)
    tree = C45Tree().fit(matrix, labels)
    assert tree.predict(eye_array(word_count)).all()


@pytest.mark.parametrize("estimator", [KernelNaiveBayes(), ChiSquareSelector()], ids=repr)
def test_canonical_input_matches_validated_input_and_is_still_checked(estimator):
    train, labels, test = word_problem(*WEKA_PROBLEMS[4])
    labels = np.array(list("cab"), object)[labels]
    method = "transform" if hasattr(estimator, "transform") else "predict_proba"
    expected = getattr(clone(estimator).fit(train.tocsc(), list(labels)), method)(test.tocsc())
    model = clone(estimator).fit(train, labels)
    assert (csr_array(getattr(model, method)(test)) != csr_array(expected)).nnz == 0
    assert list(model.classes_) == list("abc")
    with pytest.raises(ValueError, match="features"):
        getattr(model, method)(test[:, 1:])
