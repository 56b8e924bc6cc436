"""Predictions on disk."""

import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import lexchoice
from lexchoice.errors import LexchoiceError
from lexchoice.evaluation import saved
from lexchoice.reporting.manifest import VERSION, Manifest, compute_digests
from tests.evaluation.tables import (
    TFIDF,
    make_task_examples,
)


def test_predictions_round_trip_without_corpus_text(tmp_path):
    predictions = lexchoice.evaluate(
        {"tf-idf": TFIDF, "zero": DummyClassifier()}, make_task_examples()
    )
    predictions = predictions[:-5].round(3)
    saved.write(tmp_path / "p.parquet", predictions.assign(text="a corpus sentence"))
    pd.testing.assert_frame_equal(saved.read(tmp_path / "p.parquet"), predictions)


def test_a_reports_file_is_checked_against_its_manifest(tmp_path):
    predictions = lexchoice.evaluate({"zero": DummyClassifier()}, make_task_examples())
    changed, intact = (tmp_path / "predictions" / f"{name}.parquet" for name in "ab")
    for path in changed, intact:
        saved.write(path, predictions)
    Manifest(compute_digests(tmp_path), [], VERSION).write(tmp_path)
    saved.write(changed, predictions.assign(predicted=predictions["label"]))
    with pytest.raises(LexchoiceError, match=r"a\.parquet.*changed"):
        saved.read(changed)
    assert len(saved.read(str(intact))) == len(predictions)


def test_a_missing_answer_is_saved_as_an_abstention(tmp_path):
    rows = pd.DataFrame({"method": "m", "item": ["a", "b"], "predicted": ["FF", None]})
    saved.write(tmp_path / "p.parquet", rows)
    assert saved.read(tmp_path / "p.parquet")["predicted"].tolist() == ["FF", ""]


@pytest.mark.parametrize(("label", "other"), [(True, False), (1, 2)])
def test_abstentions_can_be_saved_beside_labels_that_are_not_text(tmp_path, label, other):
    columns = {"item": list("abcd"), "document": list("abcd"), "method": "mine", "label": label}
    predictions = pd.DataFrame(columns | {"predicted": [label, other, "", label]})
    saved.write(tmp_path / "mine.parquet", predictions)
    assert lexchoice.compare(saved.read(tmp_path / "mine.parquet"))["accuracy"].item() == 50
