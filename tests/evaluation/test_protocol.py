"""Our items keep their protocol when the table loses the column."""

import io
from dataclasses import replace

import pandas as pd
import pytest

import lexchoice
from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.protocol import (
    COGNATE_PROTOCOL,
    DETECTION_PROTOCOL,
    EVERY_USE_PROTOCOL,
    Protocol,
)
from tests.evaluation.tables import TFIDF, make_task_examples

LOSSES = {
    "dropped": lambda rows: rows.drop(columns="protocol"),
    "merged": lambda rows: rows.merge(rows[["item", "protocol"]], on="item"),
    "half": lambda rows: pd.concat([rows[:30], rows[30:].drop(columns="protocol")]),
    "csv": lambda rows: pd.read_csv(io.StringIO(rows.drop(columns="protocol").to_csv())),
}
losses = pytest.mark.parametrize("lose_protocol", LOSSES.values(), ids=LOSSES)


class TranslationReader:
    def fit(self, rows, labels):
        return self

    def predict(self, rows):
        return rows["translation"]


@losses
def test_scores_do_not_depend_on_the_column(lose_protocol):
    predictions = lexchoice.evaluate({"m": TFIDF}, make_task_examples())
    expected = lexchoice.compare(predictions)
    assert expected[["words", "items"]].to_numpy().tolist() == [[2, 60]]
    pd.testing.assert_frame_equal(lexchoice.compare(lose_protocol(predictions)), expected)


@losses
def test_hidden_columns_stay_hidden(lose_protocol):
    rows = lose_protocol(make_task_examples())
    assert set(lexchoice.evaluate({"m": TranslationReader()}, rows)["predicted"]) == {""}


@pytest.mark.parametrize(("column", "field"), [("confirmed", "only"), ("target", "fit_each")])
def test_a_missing_column_is_named_with_its_purpose(column, field):
    predictions = lexchoice.evaluate({"m": TFIDF}, make_task_examples())
    with pytest.raises(
        LexchoiceError, match=f"`{column}`, which their protocol needs for `{field}`"
    ):
        lexchoice.compare(predictions.drop(columns=["protocol", column]))


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("fr-00aa11bb22", COGNATE_PROTOCOL),
        ("use-00aa11bb22", EVERY_USE_PROTOCOL),
        ("zh-00aa11bb22", Protocol()),
        ("zh-12-3", DETECTION_PROTOCOL),
        ("fr-1", Protocol()),
        (7, Protocol()),
    ],
)
def test_an_id_names_its_task(item, expected):
    assert Protocol.of(pd.DataFrame({"item": [item]})) == expected


def test_draws_are_resolved_and_training_rows_are_ignored():
    rows = pd.DataFrame({"item": ["fr-00aa11bb22", "mine"], "test": ["news", None], "draw": 0})
    assert Protocol.of(rows) == replace(COGNATE_PROTOCOL, repeats="draw")
    with pytest.raises(LexchoiceError, match="same protocol"):
        Protocol.of(rows.assign(test="news"))


def test_an_attached_protocol_overrides_the_tasks():
    assert Protocol.of(Protocol().attach(make_task_examples())) == Protocol()
