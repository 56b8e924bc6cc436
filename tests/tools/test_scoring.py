"""Scores of an external system's answers."""

import pandas as pd
import pytest

import lexchoice
from lexchoice.errors import LexchoiceError
from lexchoice.evaluation import saved
from lexchoice.reporting.record import StudyRecord, write_record
from lexchoice.settings import Study
from lexchoice.tools.cli import main
from lexchoice.tools.scoring import read_answers, score_predictions
from tests.evaluation.tables import TFIDF, make_task_examples


@pytest.fixture
def answers(tmp_path):
    """The answer COG for each item of a report in `tmp_path`."""
    rows = make_task_examples()
    saved.write(tmp_path / "predictions/best.parquet", lexchoice.evaluate({"tf-idf": TFIDF}, rows))
    return rows[["item", "label"]].assign(predicted="COG")


def test_a_system_is_scored_beside_ours_on_its_items(answers, tmp_path, capsys):
    note = answers[4:40]
    skewed = pd.concat([note.query("label == 'COG'"), note.query("label == 'FF'")[:6]])
    capsys.readouterr()
    table = score_predictions(skewed, tmp_path)["cognates"]
    assert table[["method", "items", "accuracy", "balanced accuracy"]].to_numpy().tolist() == [
        ["your system", 24, 75, 50],
        ["tf-idf", 24, 100, 100],
    ]
    assert (table["balanced gain"][1], capsys.readouterr().err) == (50, "")


def test_items_that_the_protocol_excludes_are_named_and_scored_too(answers, tmp_path, capsys):
    table = score_predictions(answers.assign(predicted=["FF"] + ["COG"] * 69), tmp_path)["cognates"]
    system = table[table["method"] == "your system"]
    assert system[["test", "items", "accuracy"]].to_numpy().tolist() == [
        ["news", 60, 50],
        ["news, all given items", 70, round(100 * 34 / 70, 4)],
    ]
    message = capsys.readouterr().err
    assert "4 that are not `confirmed`, “fr-0000000000” (and 3 more)" in message
    assert "6 of words with fewer than 5 items of a sense, “fr-0000000040”" in message


def test_only_unconfirmed_items_are_scored_too(answers, tmp_path):
    table = score_predictions(answers[:4], tmp_path)["cognates"]
    assert table[["test", "items"]].to_numpy().tolist() == [["news, all given items", 4]] * 2


def test_an_abstention_counts_as_wrong(answers, tmp_path):
    rows = answers.assign(predicted=answers["label"].where(answers.index % 4 > 0))[4:40]
    table = score_predictions(rows, tmp_path)["cognates"]
    assert table[["accuracy", "abstentions"]].to_numpy().tolist() == [[75, 9], [100, 0]]
    assert 0 < table["accuracy p"][1] < 0.01


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: pd.concat([rows, rows[:1]]), "is repeated"),
        (lambda rows: rows.assign(item=""), "`item` is empty in \\d+ of"),
        (lambda rows: rows.assign(item=rows["item"] + "0"), "is unknown; `lexchoice export`"),
        (lambda rows: rows.assign(predicted=1), "The label “1”"),
    ],
)
def test_invalid_answers_are_rejected(answers, tmp_path, change, message):
    with pytest.raises(LexchoiceError, match=message):
        score_predictions(change(answers), tmp_path)


def save_uses(directory):
    """Five uses, of which the last has a note in place of an answer."""
    rows = pd.DataFrame({"item": [f"{n:016x}-3-7" for n in range(5)], "document": range(5)})
    rows = rows.assign(method="saved", test="news", label="", acceptable="bill; check")
    rows = rows.assign(predicted=["bill", "note", "check", "note", ""])
    rows = rows.assign(probability=[0.9, 0.8, 0.7, 0.6, 0])
    saved.write(directory / "predictions/uses.parquet", lexchoice.Protocol().attach(rows))
    return rows[["item"]]


def test_english_words_are_scored_at_the_systems_coverage(tmp_path):
    uses = save_uses(tmp_path)
    answers = uses.assign(predicted=["", "Check", "grade", "bills", ""])
    table = score_predictions(answers, tmp_path)["french-uses"]
    assert table[["method", "items", "answered", "wrong", "accuracy"]].to_numpy().tolist() == [
        ["your system", 5, 3, 33.3333, 40],
        ["saved", 5, 3, 33.3333, 40],
    ]
    table = score_predictions(uses.assign(predicted=["bill"] * 2 + [""] * 3), tmp_path)
    assert table["french-uses"]["wrong"].tolist() == [0, 50]
    with pytest.raises(LexchoiceError, match=r"-3-70” .*is unknown"):
        score_predictions(uses.assign(item=uses["item"] + "0", predicted="bill"), tmp_path)


def test_flags_are_scored_by_kind_of_error_beside_the_false_positives(tmp_path):
    errors = ["general", "general", "missing", "", "", ""]
    rows = pd.DataFrame({"item": [f"zh-{n}-3" for n in range(6)], "error": errors})
    rows = rows.assign(label=rows["error"] != "", kind=["general", "general", "missing"] * 2)
    rows = rows.assign(document=range(6), test="essays", method="saved")
    saved.write(tmp_path / "predictions/errors.parquet", rows.assign(predicted=rows.index < 2))
    answers = rows[["item"]].assign(predicted=["TRUE", "no", "1", "true", "", "false"])
    table = score_predictions(answers, tmp_path)["learner-errors"]
    assert table.groupby("test", sort=False)["flagged"].agg(list).to_dict() == {
        "errors": [66.6667, 66.6667],
        "errors: general": [50, 100],
        "errors: missing": [100, 0],
        "correct classifiers": [50, 0],
        "other correct spans": [0, 0],
    }
    with pytest.raises(LexchoiceError, match=r"“本” .* expected true or false"):
        score_predictions(answers.assign(predicted="本"), tmp_path)


def test_one_task_of_a_mixed_file_is_scored_as_latex(answers, tmp_path, capsys):
    write_record(StudyRecord(Study(), "seed 7"), tmp_path / "predictions")
    mixed = pd.concat([answers[4:40], save_uses(tmp_path)[:2].assign(predicted="bill")])
    mixed[["item", "predicted"]].to_json(file := tmp_path / "a.jsonl", orient="records", lines=True)
    arguments = ["score", str(file), f"--report={tmp_path}", "--format=latex"]
    capsys.readouterr()
    assert main(arguments) == 0
    assert capsys.readouterr().out.count(r"\begin{table*}") == 2
    assert main([*arguments, "--task=french-uses"]) == 0
    latex, message = capsys.readouterr()
    assert latex.startswith("% seed 7\n")
    assert "every use & your system & 2 & 2 & 0.0" in latex
    assert "tf-idf" not in latex
    assert "(and 35 more): not of the task `french-uses`" in message
    assert main([*arguments, "--task=classifiers"]) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_are_read_as_text(encoding):
    text = '\n```jsonl\n{"item": "a", "predicted": "条", "why": "x\u2028y"}\r\n\n'
    text += '{"predicted": null, "item": "b"}\n{"item": "c", "predicted": true}\n```'
    table = read_answers(text.encode(encoding), "a.jsonl", "utf-8")
    assert table.to_numpy().tolist() == [["a", "条"], ["b", ""], ["c", "True"]]


@pytest.mark.parametrize(
    "line", ['{"item": "b"}', '{"item": "b", "predicted": ["x"]}', '{"item', "3"]
)
def test_an_invalid_json_line_is_named(line):
    with pytest.raises(LexchoiceError, match="answers, line 2: expected one JSON object"):
        read_answers(f'{{"item": "a", "predicted": ""}}\n{line}'.encode(), "answers", "utf-8")
