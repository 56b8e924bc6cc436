# ruff: noqa: F811

import numpy as np
import pandas as pd
import pytest

import lexchoice
from lexchoice.classifiers.detection import ErrorModel, error_examples, error_places
from lexchoice.models.chinese import edits, labelling
from lexchoice.models.chinese.edits import TEST_FOLD
from lexchoice.models.chinese.estimators import make_best_estimator
from lexchoice.models.chinese.evaluation import build_test_examples, check_examples
from lexchoice.models.chinese.model import load_model
from lexchoice.settings import load_study
from tests.conftest import add_settings
from tests.models.chinese.fixtures import config, small_cedict  # noqa: F401

ESSAY_COUNT = 40
# Each phrase, and the tag, the length and the correction of a mistake at its start.
PHRASES = [("个鱼", "Scl", 1, "条"), ("本猫", "Scl", 1, "只"), ("书", "Mcl", 0, "本")]
PHRASES += [("条河", "", 0, ""), ("只猫", "", 0, ""), ("本书", "Sn", 2, "杂志")]


@pytest.fixture
def essay_config(config, monkeypatch):
    rows = pd.DataFrame(
        {
            "document": f"e{number}",
            "text": f"他看见{300 + number}{phrase}。",
            "mistakes": [{"start": 6, "end": 6 + length, "tag": tag, "correction": new}]
            * bool(tag),
        }
        for number in range(ESSAY_COUNT)
        for phrase, tag, length, new in PHRASES
    )
    monkeypatch.setattr(edits, "load_dataframe", lambda _: rows)
    add_settings(config, 'tagged_essays = ["tocfl"]\nslot_sample = 20')
    return config


def test_no_row_is_counted_in_the_counts_that_describe_it(essay_config):
    study = load_study(essay_config)
    rows = labelling.label_learner_candidates(study)
    assert rows.value_counts(["kind", "error"]).to_dict() == {
        ("general", "general"): ESSAY_COUNT,
        ("wrong", "wrong"): ESSAY_COUNT,
        ("missing", "missing"): ESSAY_COUNT,
        ("wrong", ""): 2 * ESSAY_COUNT,
    }
    folds = rows["fold"][rows["kind"] == "general"]
    assert TEST_FOLD in folds.tolist()
    for fold, counts in enumerate(labelling.build_counts(study)):
        assert counts["k0个 鱼"] == {"条": (~folds.isin([fold, TEST_FOLD])).sum()}


def test_the_command_gives_the_verdicts_that_are_scored(essay_config):
    study = load_study(essay_config)
    rows = build_test_examples(study)
    tested = [f"e{n}" for n in range(ESSAY_COUNT) if edits.hash_text(f"e{n}") % 2]
    assert rows["document"][rows["label"]].tolist() == np.repeat(tested, 3).tolist()
    assert 0 < rows["document"][~rows["label"]].nunique() < len(tested)
    answers = check_examples(load_model("best", study), rows)
    checked = lexchoice.check(rows["text"].tolist(), config=essay_config)
    assert answers.to_numpy().tolist() == checked[["verdict", "suggestion"]].to_numpy().tolist()
    assert (answers["suggestion"] == rows["corrections"]).mean() > 0.9
    examples = error_examples(study, make_best_estimator(study), error_places(study))
    scored = lexchoice.evaluate({"best": ErrorModel()}, examples)
    assert set(scored["fold"]) == {TEST_FOLD}
    assert (scored["predicted"] == scored["label"]).mean() > 0.9


def test_the_model_learns_and_keeps_to_its_limits_on_weighted_false_positives():
    rng, count = np.random.default_rng(0), 3000
    label, kind = rng.random(count) < 0.1, rng.choice(["general", "missing"], count)
    rows = pd.DataFrame(
        {"kind": kind, "feature 0": rng.normal(3 * label), "screen": 0, "plausible": False}
    )
    rows = rows.assign(source="learners", fold=rows.index % 2, weight=1 + rows.index % 3)
    model = ErrorModel().fit(rows, label)
    flagged = model.judge_scores(rows, model.scores_)["verdict"] != "ok"
    rates = rows[flagged & ~label].groupby("kind")["weight"].sum()
    rates /= rows["weight"][~label & (kind == "general")].sum()
    assert rates.to_dict() == pytest.approx({"general": 0.023, "missing": 0.01}, abs=0.002)
    assert model.predict(rows)[label].mean() > 0.7
    assert not model.predict(rows.assign(screen=-9)).any()
