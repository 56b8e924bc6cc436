"""Sharing steps between methods changes no prediction."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import lexchoice
from lexchoice.cognates.features import BagOfWords
from tests.evaluation.tables import make_user_examples

CALLS = []


class Recorder(TransformerMixin, BaseEstimator):
    def __init__(self, name):
        self.name = name

    def fit(self, rows, labels):
        CALLS.append(f"fit {self.name}")
        return self

    def transform(self, rows):
        CALLS.append(f"transform {self.name}")
        return rows[["start"]]


def overwrite_in_place(matrix):
    matrix.data[:] = 5
    return matrix


def clear_texts(rows):
    rows.loc[:, "text"] = "vide"
    return rows


def test_equal_steps_are_fitted_and_applied_once_per_fold():
    CALLS.clear()
    methods = {
        "first": make_pipeline(Recorder("a"), DummyClassifier()),
        "second": make_pipeline(Recorder("a"), MultinomialNB()),
        "third": make_pipeline(Recorder("b"), DummyClassifier()),
    }
    lexchoice.evaluate(methods, make_user_examples(), cache=False)
    assert [CALLS.count(call) for call in ("fit a", "fit b", "transform a")] == [3, 3, 6]


def test_each_method_matches_a_plain_fit_beside_methods_that_mutate_their_input():
    bag, counts = BagOfWords(min_count=1), make_column_transformer((CountVectorizer(), "text"))
    texts = FunctionTransformer(lambda rows: (text for text in rows["text"]))
    methods = {
        "mutates rows": make_pipeline(FunctionTransformer(clear_texts), bag, MultinomialNB()),
        "mutates matrix": make_pipeline(
            bag, FunctionTransformer(overwrite_in_place), MultinomialNB()
        ),
        "plain": make_pipeline(bag, MultinomialNB()),
        "other parameter": make_pipeline(bag, MultinomialNB(alpha=3)),
        "passthrough": make_pipeline(counts, "passthrough", LogisticRegression()),
        "nested": make_pipeline(make_pipeline(counts, TfidfTransformer()), MultinomialNB()),
        "generator": make_pipeline(texts, CountVectorizer(), MultinomialNB()),
    }
    rows = make_user_examples()
    predictions = lexchoice.evaluate(methods, rows).query("fold == 0")
    for name, actual in predictions.groupby("method"):
        model = clone(methods[name]).fit(rows[2:].copy(), rows["label"][2:])
        expected = np.max(model.predict_proba(rows[:2].copy()), axis=1)
        assert actual["probability"].tolist() == pytest.approx(expected.tolist()), name
    assert not hasattr(bag, "vocabulary_")
