"""`export`, and `score` on what it writes."""

import io

import pandas as pd
import pytest

import lexchoice
from lexchoice.evaluation import saved
from lexchoice.models.chinese import evaluation
from lexchoice.settings import Study
from lexchoice.tools import tasks
from lexchoice.tools.cli import main
from tests.conftest import add_settings
from tests.evaluation.tables import TFIDF


def test_an_export_keeps_its_offsets_and_protocol_and_can_be_scored(study_file, tmp_path, capsys):
    add_settings(study_file, "learner_text = []")
    directory = tmp_path / "export"
    assert main(["export", "--out", str(directory), "--config", str(study_file)]) == 0
    tables = {name: pd.read_csv(directory / f"{name}.csv") for name in ("cognates", "classifiers")}
    for name, rows in tables.items():
        original = lexchoice.examples(name, study_file)
        assert lexchoice.Protocol.of(rows) == lexchoice.Protocol.of(original)
    both = pd.concat(tables.values())
    assert both["item"].is_unique
    spans = both[["text", "start", "end"]].to_numpy()
    assert {text[start:end] for text, start, end in spans} == {"police", "_"}

    predictions = lexchoice.evaluate({"tf-idf": TFIDF}, tables["cognates"])
    saved.write(tmp_path / "predictions/best.parquet", predictions)
    tables["cognates"].assign(predicted="COG").to_csv(tmp_path / "mine.csv", index=False)
    capsys.readouterr()
    assert main(["score", str(tmp_path / "mine.csv"), "--report", str(tmp_path)]) == 0
    scores = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert scores["balanced accuracy"].tolist() == [50, 100]


def test_a_blind_export_of_one_task_has_only_inputs_in_the_order_of_the_ids(study_file, tmp_path):
    arguments = ["export", "--blind", "--task=cognates", f"--config={study_file}"]
    assert main([*arguments, f"--out={tmp_path / 'blind'}"]) == 0
    [file] = (tmp_path / "blind").iterdir()
    rows, original = pd.read_csv(file), lexchoice.examples("cognates", study_file)
    assert not {"label", "english", "translation", "confirmed", "fold"} & set(rows)
    assert rows["item"].tolist() == sorted(original["item"][original["test"] != ""])
    assert rows["text"].tolist() == original.set_index("item")["text"][rows["item"]].tolist()


@pytest.mark.parametrize(
    ("task", "message"), [("cognate", "no task `cognate`"), ("french-uses", "has no examples")]
)
def test_an_unknown_or_empty_task_is_refused(study_file, tmp_path, capsys, task, message):
    assert main(["export", f"--task={task}", f"--config={study_file}", f"--out={tmp_path}"]) == 1
    assert message in capsys.readouterr().err


def test_learners_errors_are_those_of_the_test_essays(monkeypatch):
    rows = pd.DataFrame({"item": ["zh-0-0", "zh-1-0"], "test": ["essays", "planted"]})
    rows = rows.assign(text="有一个书", start=2, end=3, document="d")
    rows = rows.assign(label=True, error="general", corrections="本")
    monkeypatch.setattr(evaluation, "build_test_examples", lambda _: rows)
    assert tasks.TASKS["learner-errors"].build_examples(Study())["item"].tolist() == ["zh-0-0"]
