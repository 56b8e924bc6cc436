"""Cross-validation of users' estimators by `evaluate`."""

import importlib
import os
import sys
import tempfile
import threading
import traceback
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import lexchoice
from lexchoice import paths
from lexchoice.classifiers.by_noun import CommonestForNoun, SeenElse
from lexchoice.cognates.examples import draw_examples
from lexchoice.errors import LexchoiceError
from lexchoice.evaluation import saved
from lexchoice.models.chinese.estimators import FirstInDictionary
from lexchoice.neural import encoder
from lexchoice.neural.encoder import Encoder, spans
from lexchoice.neural.translator import Translator
from lexchoice.parallel import run_parallel
from lexchoice.settings import load_study
from tests.evaluation.tables import (
    TFIDF,
    make_task_examples,
    make_user_examples,
)

ESTIMATOR_SOURCE = """
import os
def answer():
    return "{}"
class Mine:
    def fit(self, rows, labels):
        with open(os.environ["FITS"], "a") as log:
            log.write(".")
    def predict(self, rows):
        return [answer() for _ in rows.index]
"""


@pytest.fixture
def examples(study_file):
    return lexchoice.examples("cognates", study_file)


@pytest.fixture
def user_examples():
    return make_user_examples()


@pytest.fixture
def count_fits(tmp_path, monkeypatch):
    monkeypatch.setenv("FITS", str(tmp_path / "fits"))
    return lambda: len((tmp_path / "fits").read_text())


def get_answers(method, examples):
    return set(lexchoice.evaluate({"mine": method}, examples)["predicted"])


class LookupClassifier(DummyClassifier):
    """Predicts `table["x"]` for any training rows."""

    def __init__(self, table=None, extra=None):
        self.table, self.extra = table, extra

    def fit(self, rows, labels):
        self.classes_ = np.array(["B", "R"])
        return self

    def predict(self, rows):
        return [self.table["x"]] * len(rows)

    def predict_proba(self, rows):
        return np.tile([0.7, 0.3], (len(rows), 1))

    def details(self, rows):
        return pd.DataFrame({self.extra or "size": len(self.table)}, rows.index)


@pytest.mark.parametrize("study", ["cognates", "classifiers"])
def test_a_pipeline_matches_cross_val_predict(study_file, study):
    rows = lexchoice.examples(study, study_file)
    expected = cross_val_predict(
        TFIDF, rows, rows["label"].to_numpy(str), cv=PredefinedSplit(rows["fold"])
    )
    actual = lexchoice.evaluate({"tf-idf": TFIDF}, rows).set_index("item")["predicted"]
    assert actual[rows["item"]].tolist() == expected.tolist()
    assert len(actual) == len(rows)


def test_a_method_sees_one_word_no_test_label_and_no_other_domain(examples):
    calls = []

    class Spy:
        def fit(self, rows, labels):
            self.train = rows

        def predict(self, rows):
            calls.append((self.train, rows))
            return ["COG"] * len(rows)

    other = examples.assign(target="note", item=examples["item"] + "n")
    news = examples[:9].assign(item=examples["item"] + "x", test="news", train=False)
    predictions = lexchoice.evaluate({"spy": Spy()}, pd.concat([examples, other, news]))
    assert len(predictions) == 2 * len(examples) + 9
    assert len(calls) == 6
    for train, test in calls:
        assert len({*train["target"], *test["target"]}) == 1
        assert not {*train["document"]} & {*test["document"]}
        assert set(train["test"]) == {"in-domain"}
        assert "label" not in {*train, *test}
        assert train["english"].all()
        assert test[["english", "translation", "confirmed"]].nunique().tolist() == [1, 1, 1]


@pytest.mark.parametrize("namespace", [{"__name__": "__main__"}, {}, {"__name__": "in_memory"}])
def test_a_class_edited_in_a_notebook_is_run_again(examples, count_fits, namespace, monkeypatch):
    monkeypatch.setitem(sys.modules, "in_memory", type(sys)("in_memory"))
    for label, total in ("COG", 3), ("COG", 3), ("FF", 6):
        exec(ESTIMATOR_SOURCE.format(label), cell := dict(namespace))
        assert get_answers(cell["Mine"](), examples) == {label}
        assert count_fits() == total


def test_a_module_edited_and_reloaded_reaches_the_workers(
    examples, count_fits, tmp_path, monkeypatch
):
    monkeypatch.setenv("LEXCHOICE_JOBS", "2")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for label in "COG", "FF":
        (tmp_path / "user_model.py").write_text(
            ESTIMATOR_SOURCE.format(label).replace('os.environ["FITS"]', "os.devnull")
        )
        module = importlib.reload(importlib.import_module("user_model"))
        predictions = lexchoice.evaluate({"a": module.Mine(), "b": module.Mine()}, examples)
        assert set(predictions["predicted"]) == {label}


def test_a_method_that_has_no_fingerprint_still_runs(examples):
    lock = threading.Lock()

    class Locking(DummyClassifier):
        def fit(self, rows, labels):
            with lock:
                return super().fit(rows, labels)

    assert get_answers(Locking(strategy="constant", constant="FF"), examples) == {"FF"}
    assert not (paths.get_cache_directory() / "predictions").exists()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_cluster_without_a_shared_disk_gives_the_same_results(
    study_file, tiny_bert, tiny_t5, tmp_path, monkeypatch
):
    rows = lexchoice.examples("classifiers", study_file)
    word_spans = spans(lexchoice.examples("cognates", study_file))

    def compute_results():
        monkeypatch.setenv("LEXCHOICE_CACHE", tempfile.mkdtemp(dir=tmp_path))
        encoder._get_memoized_vectors.cache_clear()
        return lexchoice.evaluate({"tf-idf": TFIDF}, rows), Encoder(tiny_bert, 4, 1)(word_spans)

    separate, worker_directory = compute_results(), tmp_path / "the workers' disk"
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        env={"LEXCHOICE_DATA": str(worker_directory), "LEXCHOICE_CACHE": str(worker_directory)},
    ) as cluster:
        monkeypatch.setenv("LEXCHOICE_SCHEDULER", cluster.scheduler_address)
        assert os.getpid() not in run_parallel(os.getpid, [()] * 4, "")
        predictions, vectors = compute_results()
        assert Translator(tiny_t5)(["the road", "the bill", "road"]) == [
            "la route",
            "la note",
            "route",
        ]
    pd.testing.assert_frame_equal(predictions, separate[0])
    np.testing.assert_array_equal(vectors, separate[1])
    assert [kind.name for kind in worker_directory.iterdir()] == ["quantised"]
    assert len([*worker_directory.glob("quantised/*/model.bin")]) == 2


def test_invalid_arguments_are_rejected(examples):
    with pytest.raises(LexchoiceError, match="not an estimator"):
        lexchoice.evaluate({"mine": LogisticRegression}, examples)
    with pytest.raises(LexchoiceError, match="lack the column `fold`"):
        lexchoice.evaluate({"mine": TFIDF}, examples.drop(columns="fold"))
    with pytest.raises(LexchoiceError, match="occurs twice in the examples"):
        lexchoice.evaluate({"mine": TFIDF}, pd.concat([examples, examples[:1]]))
    with pytest.raises(LexchoiceError, match="no study `cognate`"):
        lexchoice.examples("cognate")


def test_the_index_of_a_parameter_is_part_of_the_cache_key(user_examples):
    for index, expected in (["x", "y"], "R"), (["y", "x"], "B"):
        assert get_answers(LookupClassifier(pd.Series(["R", "B"], index)), user_examples) == {
            expected
        }


def test_a_probability_is_that_of_the_answer_given(user_examples):
    assert set(
        lexchoice.evaluate({"m": LookupClassifier({"x": "R"})}, user_examples)["probability"]
    ) == {0.3}


@pytest.mark.parametrize("column", ["label", "predicted", "fold"])
def test_details_cannot_use_reserved_column_names(user_examples, column):
    with pytest.raises(LexchoiceError, match=f"column `{column}`: rename"):
        lexchoice.evaluate({"m": LookupClassifier({"x": "R"}, column)}, user_examples)


@pytest.mark.parametrize("column", ["fold", "target", "label"])
def test_a_row_with_an_empty_cell_is_named(user_examples, column):
    user_examples[column] = user_examples[column].where(user_examples["item"] != "e")
    with pytest.raises(LexchoiceError, match=f"Row 5 .*item e.* no `{column}`"):
        lexchoice.evaluate(
            {"m": TFIDF}, lexchoice.Protocol(fit_each="target").attach(user_examples)
        )


@pytest.mark.parametrize("labels", [[0, 1], [False, True]])
def test_labels_may_be_integers_or_booleans(user_examples, labels, tmp_path):
    methods = {"tf-idf": TFIDF, "zero": DummyClassifier()}
    saved.write(tmp_path / "p", lexchoice.evaluate(methods, user_examples.assign(label=labels * 3)))
    assert lexchoice.compare(saved.read(tmp_path / "p"))["accuracy"].tolist() == pytest.approx(
        [100, 50]
    )


def test_only_grouped_parameters_are_filtered_to_the_group(user_examples):
    class Counting(LookupClassifier):
        def predict(self, rows):
            return [str(len(self.table))] * len(rows)

    class Grouped(Counting):
        grouped_parameters = ("table",)

    table, rows = (
        pd.DataFrame({"target": list("xyy")}),
        lexchoice.Protocol("target").attach(user_examples),
    )
    assert get_answers(Counting(table), rows) == {"3"}
    assert get_answers(make_pipeline(Grouped(table)), rows) == {"1"}


def test_a_failing_estimator_is_named_in_one_line(user_examples):
    with pytest.raises(
        LexchoiceError, match=r"^The method `user` failed.*make_column_transformer.*$"
    ):
        lexchoice.evaluate(
            {"user": make_pipeline(TfidfVectorizer(), MultinomialNB())}, user_examples
        )
    with pytest.raises(
        LexchoiceError, match=r"KeyError: 'x' \(in `predict`, line \d+ of test_runner"
    ):
        lexchoice.evaluate({"user": LookupClassifier({})}, user_examples)


def test_our_estimators_have_a_score(user_examples):
    rows = user_examples.assign(target=user_examples["text"], label=["条", "个"] * 3)
    listed = FirstInDictionary({"rouge vif": ["条"]})
    for method in CommonestForNoun(), listed, SeenElse(CommonestForNoun(), listed):
        assert cross_val_score(method, rows, rows["label"], cv=3).tolist() == [1, 1, 1]


def test_each_draw_is_a_separate_cross_validation(study_file, examples):
    two_draws = draw_examples(load_study(study_file), 2)
    first, second = (rows.set_index("item") for _, rows in two_draws.groupby("draw"))
    assert first["fold"].to_dict() == examples.set_index("item")["fold"].to_dict()
    assert set(first.index) != set(second.index)
    joint = lexchoice.evaluate({"m": TFIDF}, two_draws).query("draw == 1")
    separate = lexchoice.evaluate({"m": TFIDF}, second.reset_index())
    assert joint["probability"].tolist() == separate["probability"].tolist()


def test_hidden_columns_are_masked_only_in_predict_and_enter_the_cache_key(user_examples):
    class ColumnReader:
        def fit(self, rows, labels):
            self.trained = f"{rows['hint'].iloc[0]} {rows['is_certain'].iloc[0]}"

        def predict(self, rows):
            assert "index" not in rows
            return [f"{self.trained}/{row.hint} {row.is_certain}" for row in rows.itertuples()]

    rows = user_examples.assign(hint="R", is_certain=False)
    assert get_answers(ColumnReader(), rows) == {"R False/R False"}
    masked = lexchoice.Protocol(hidden=("hint", "is_certain")).attach(rows)
    assert get_answers(ColumnReader(), masked) == {"R False/ True"}


@pytest.mark.parametrize(("classes", "expected"), [(["R", "B"], 0.7), (None, 0.3)])
def test_probabilities_follow_the_estimators_class_order(user_examples, classes, expected):
    class Ordered(LookupClassifier):
        def fit(self, rows, labels):
            if classes:
                self.classes_ = classes

    assert set(lexchoice.evaluate({"m": Ordered({"x": "R"})}, user_examples)["probability"]) == {
        expected
    }


def test_an_abstention_keeps_its_row_and_has_no_probability(user_examples):
    rows = lexchoice.evaluate({"m": LookupClassifier({"x": None})}, user_examples)
    kept = ["item", "document", "target"]
    assert rows[kept].to_dict("list") == user_examples[kept].to_dict("list")
    assert (set(rows["predicted"]), rows["probability"].count()) == ({""}, 0)


def test_nested_grouped_parameters_are_filtered(user_examples):
    class Grouped(LookupClassifier):
        grouped_parameters = ("table",)

        def predict(self, rows):
            return [str(len(self.table))] * len(rows)

    nested = make_pipeline(make_pipeline(Grouped(pd.DataFrame({"target": list("xyy")}))))
    assert get_answers(nested, lexchoice.Protocol("target").attach(user_examples)) == {"1"}


def test_local_and_remote_methods_keep_their_answers(user_examples):
    class Network(str):
        is_parallel = True

    methods = {
        "local": LookupClassifier({"x": "R"}, Network("size")),
        "remote": LookupClassifier({"x": "B"}),
    }
    for _ in "computed", "cached":
        answers = lexchoice.evaluate(methods, user_examples).groupby("method")["predicted"].sum()
        assert answers.to_dict() == {"local": "R" * 6, "remote": "B" * 6}


@pytest.mark.parametrize("worker_count", ["1", "2"])
def test_an_estimators_traceback_is_the_cause(user_examples, worker_count, monkeypatch):
    monkeypatch.setenv("LEXCHOICE_JOBS", worker_count)
    with pytest.raises(LexchoiceError) as raised:
        lexchoice.evaluate({"m": make_pipeline(TfidfVectorizer(), MultinomialNB())}, user_examples)
    assert "naive_bayes.py" in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("flags", [("False", "True"), ("FALSE ", "true"), (0, 1)])
def test_train_is_parsed(user_examples, flags):
    rows = user_examples.assign(train=[flags[0], flags[1]] * 3)
    assert get_answers(DummyClassifier(), rows.assign(label=["A", "B"] * 3)) == {"B"}


def test_an_unknown_flag_is_rejected(user_examples):
    with pytest.raises(LexchoiceError, match="`train` must be true or false, not “non”"):
        lexchoice.evaluate({"m": TFIDF}, user_examples.assign(train="non"))


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.convert_dtypes,
        lambda rows: rows.astype("category"),
        lambda rows: rows.astype({"confirmed": str}),
        lambda rows: rows.set_index(["item", "target"], drop=False).rename_axis([0, "target"]),
    ],
    ids=["nullable", "categorical", "text flags", "index names"],
)
def test_dtypes_and_index_change_no_score(convert):
    rows = make_task_examples()
    expected, actual = (
        lexchoice.compare(lexchoice.evaluate({"m": TFIDF}, table))
        for table in (rows, convert(rows))
    )
    pd.testing.assert_frame_equal(actual, expected)


def test_an_interrupted_run_resumes(user_examples, tmp_path):
    log = str(tmp_path / "fits")

    class Interrupted(DummyClassifier):
        def fit(self, rows, labels):
            with Path(log).open("a") as file:
                file.write(".")
            if Path(log).stat().st_size == 3:
                raise KeyboardInterrupt
            return super().fit(rows, labels)

    with pytest.raises(KeyboardInterrupt, match="resumes") as raised:
        lexchoice.evaluate({"m": Interrupted()}, user_examples)
    assert "joblib" not in "".join(traceback.format_exception(raised.value))
    assert len(lexchoice.evaluate({"m": Interrupted()}, user_examples)) == 6
    assert (tmp_path / "fits").read_text() == "...."  # only the third fold is fitted again


def test_a_damaged_cache_entry_is_recomputed(user_examples):
    expected = lexchoice.evaluate({"m": TFIDF}, user_examples)
    next((paths.get_cache_directory() / "predictions").glob("[!.]*")).write_bytes(b"damaged")
    pd.testing.assert_frame_equal(lexchoice.evaluate({"m": TFIDF}, user_examples), expected)


def test_progress_names_the_methods_and_each_warning_is_issued_once(user_examples, capsys):
    class Noisy(DummyClassifier):
        def fit(self, rows, labels):
            warnings.warn(f"no convergence on {rows['item'].sum()}", stacklevel=1)
            return super().fit(rows, labels)

    with pytest.warns(UserWarning, match="no convergence") as caught:
        lexchoice.evaluate({"noisy": Noisy()}, user_examples)
    assert len(caught) == 1
    assert "Cross-validating noisy:   0%" in capsys.readouterr().err


def test_an_invalid_parameter_is_named():
    with pytest.raises(LexchoiceError, match="'strategy' parameter"):
        lexchoice.evaluate({"m": DummyClassifier(strategy="best")}, make_task_examples())


@pytest.mark.parametrize("values", [("a", "b"), (1, 2), ([1], [2]), (1, "1")], ids=str)
def test_every_cell_and_column_name_is_part_of_the_cache_key(user_examples, values):
    class CellReader(DummyClassifier):
        def predict(self, rows):
            return [
                f"{rows.columns.difference(user_columns)[0]} {v!r}"
                for v in rows.iloc[:, 7].tolist()
            ]

    user_columns = [*user_examples, "test", "train"]
    for name, value in product("xy", values):
        rows = user_examples.assign(**{name: [value] * 6})
        assert get_answers(CellReader(), rows) == {f"{name} {value!r}"}
