"""`beside_saved`."""

import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import lexchoice
from lexchoice.cognates.examples import draw_examples
from lexchoice.errors import LexchoiceError
from lexchoice.evaluation import saved
from lexchoice.paths import RESULTS
from lexchoice.settings import load_study
from tests.evaluation.tables import (
    TFIDF,
    make_task_examples,
)


@pytest.fixture
def examples(study_file):
    return lexchoice.examples("cognates", study_file)


def test_complete_methods_of_every_saved_file_are_appended(study_file, examples, tmp_path):
    directory, two_draws = tmp_path / "predictions", draw_examples(load_study(study_file), 2)
    saved.write(directory / "a.parquet", lexchoice.evaluate({"drawn": TFIDF}, two_draws))
    once = lexchoice.evaluate({"once": TFIDF, "partial": DummyClassifier()}, examples)
    saved.write(directory / "b.parquet", once[:-1])
    saved.write(directory / "c_items.parquet", once.assign(method=once["method"] + "!"))
    mine = lexchoice.evaluate({"mine": DummyClassifier()}, examples)
    both = lexchoice.beside_saved(mine, tmp_path).pivot(
        index="item", columns="method", values="predicted"
    )
    assert list(both) == ["drawn", "mine", "once"]
    assert both["drawn"].tolist() == both["once"].tolist()
    with pytest.raises(LexchoiceError, match="not tested on these items"):
        lexchoice.beside_saved(mine.assign(label=mine["label"].str.lower()), tmp_path)
    with pytest.raises(LexchoiceError, match="called `once` too"):
        lexchoice.beside_saved(mine.assign(method="once"), tmp_path)


@pytest.mark.parametrize("column", ["test", "protocol"])
def test_a_dropped_column_changes_no_score(column, tmp_path):
    rows = make_task_examples()
    rows = rows.assign(test=rows["test"].where(rows["target"] == "note", "everyday"))
    saved.write(tmp_path / "predictions/a.parquet", lexchoice.evaluate({"saved": TFIDF}, rows))
    method = {"mine": DummyClassifier()}
    predictions = lexchoice.evaluate(method, rows)
    expected = lexchoice.compare(lexchoice.beside_saved(predictions, tmp_path))
    assert len(expected) == 4
    for narrow in (
        predictions.drop(columns=column),
        lexchoice.evaluate(method, rows.drop(columns=column)),
    ):
        actual = lexchoice.compare(lexchoice.beside_saved(narrow, tmp_path))
        pd.testing.assert_frame_equal(actual, expected)


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.convert_dtypes,
        lambda rows: rows.astype("category"),
        lambda rows: rows.astype(object),
    ],
    ids=["nullable", "categorical", "object"],
)
def test_dtypes_change_no_score(convert, tmp_path):
    rows = make_task_examples()
    saved.write(tmp_path / "predictions/a.parquet", lexchoice.evaluate({"saved": TFIDF}, rows))
    predictions = lexchoice.evaluate({"mine": DummyClassifier()}, rows)
    saved.write(tmp_path / "predictions/b.parquet", predictions.assign(label=True, predicted=True))
    expected, actual = (
        lexchoice.compare(lexchoice.beside_saved(table, tmp_path))
        for table in (predictions, convert(predictions))
    )
    pd.testing.assert_frame_equal(actual, expected)


def test_methods_that_read_the_english_side_are_no_baselines_for_french_items():
    rows = saved.read(RESULTS / "cognates_best.parquet").query("method == 'best'")[:50]
    methods = set(lexchoice.beside_saved(rows.assign(method="mine"))["method"])
    assert "NB-K + MB-F" in methods
    assert not {"NB-K on English", "NB-K + MB-E"} & methods
