"""Monolingual and bilingual bootstrapping."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import lexchoice
from lexchoice.cognates.bootstrapping import (
    BilingualBootstrapping,
    MonolingualBootstrapping,
    select_most_confident,
)
from lexchoice.cognates.features import BagOfWords
from lexchoice.learners import ChiSquareSelector, KernelNaiveBayes
from tests.made_up import parallel_lines

BAYES = make_pipeline(BagOfWords(), KernelNaiveBayes())
ENGLISH_BAYES = make_pipeline(BagOfWords("en"), KernelNaiveBayes())


def make_rows(count, seed):
    french, english = parallel_lines(count, seed)
    labels = ["FF" if "insurance" in text else "COG" for text in english]
    rows = pd.DataFrame({"text": french, "english": english, "label": labels, "start": 3, "end": 9})
    return rows.assign(item=rows.index, document=0, target="police", fold=rows.index % 2)


def translate(sentences):
    return ["bailleur" if "insurance" in text else "gendarme" for text in sentences]


def test_without_features_the_labeller_predicts_the_majority():
    model = make_pipeline(BagOfWords(), ChiSquareSelector(), KernelNaiveBayes())
    rows = pd.DataFrame({"text": ["a", "b", "c"]})
    assert list(model.fit(rows, ["FF", "COG", "FF"]).predict(rows)) == ["FF"] * 3


def test_k_of_each_sense_are_selected_by_log_odds_above_the_threshold():
    log_odds = np.array([50, 90, 70, 1.7, -1.7, -1.8, 0, 70])  # 0.85 is 1.73 in log-odds
    selected = dict(zip(*select_most_confident(log_odds, 2, 0.85), strict=True))
    assert selected == {5: "COG", 1: "FF", 2: "FF"}


@pytest.mark.parametrize(("rounds", "added_count"), [(1, 4), (2, 5), (9, 5)])
def test_later_rounds_use_words_learnt_in_earlier_ones(rounds, added_count):
    rows = pd.DataFrame({"text": ["voleur"] * 3 + ["z", "w"] + ["prime"] * 3 + ["x", "y"]})
    texts = [f"prime sinistre n{n}" for n in range(4)] + ["sinistre", "inconnu"]
    pool = pd.DataFrame({"text": texts, "start": 0, "end": 0}, index=[0] * 6)
    model = MonolingualBootstrapping(BAYES, BAYES, pool, 9, 0.85, rounds)
    model.fit(rows, ["COG"] * 5 + ["FF"] * 5)
    added = model.added_[["text", "label"]].to_numpy().tolist()
    assert added == [[text, "FF"] for text in texts[:added_count]]
    assert model.predict(pool[4:5]) == ["FF"]


def test_an_empty_pool_leaves_the_learner_unchanged():
    rows = make_rows(30, 0)
    model = MonolingualBootstrapping(BAYES, BAYES, rows[:0], 5).fit(rows, rows["label"])
    expected = clone(BAYES).fit(rows, rows["label"]).predict_proba(rows)
    np.testing.assert_array_equal(model.predict_proba(rows), expected)


def test_bilingual_bootstrapping_adds_translations_with_their_english_labels():
    rows, pool = make_rows(120, 0), make_rows(40, 1)
    pool = pool.assign(text=pool["english"])
    model = BilingualBootstrapping(BAYES, ENGLISH_BAYES, pool, translate, 3, rounds=2)
    model.fit(rows.drop(columns="label"), rows["label"])
    counts = model.added_.value_counts(["label", "text"]).to_dict()
    assert counts == {("COG", "gendarme"): 6, ("FF", "bailleur"): 6}
    assert list(model.predict(pd.DataFrame({"text": ["bailleur", "gendarme"]}))) == ["FF", "COG"]
    assert translate(model.select_english(rows)["text"]) == model.added_["text"].tolist()


def test_methods_that_share_a_labeller_match_separate_fits():
    rows, pool, other_pool = make_rows(40, 0), make_rows(30, 1), make_rows(30, 2)
    bootstrapping = MonolingualBootstrapping(BAYES, BAYES, pool, 2)
    english_pool = pool.assign(text=pool["english"])
    methods = {
        "k = 2": bootstrapping,
        "k = 5": MonolingualBootstrapping(BAYES, BAYES, pool, 5),
        "other pool": MonolingualBootstrapping(BAYES, BAYES, other_pool, 5),
        "nested": BilingualBootstrapping(bootstrapping, ENGLISH_BAYES, english_pool, translate, 3),
    }
    predictions = lexchoice.evaluate(methods, lexchoice.Protocol("target").attach(rows))
    for (name, fold), actual in predictions.groupby(["method", "fold"]):
        train, test = rows[rows["fold"] != fold], rows[rows["fold"] == fold]
        model = clone(methods[name]).fit(train.drop(columns="label"), train["label"])
        assert actual["probability"].tolist() == model.predict_proba(test).max(axis=1).tolist()
        assert set(actual["added"]) == {len(model.added_)}
