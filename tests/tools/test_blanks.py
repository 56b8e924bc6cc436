# ruff: noqa: F811

import subprocess
import sys

import pandas as pd
import pytest

import lexchoice
from lexchoice import paths
from lexchoice.models import loading
from lexchoice.models.chinese import paper_model
from lexchoice.models.chinese.estimators import make_best_estimator
from lexchoice.models.chinese.examples import build_slot_examples
from lexchoice.settings import load_study
from lexchoice.storage import model_files
from lexchoice.tools.cli import main
from tests.models.chinese.fixtures import config, network_inputs, small_cedict  # noqa: F401


def test_radicals_are_read_as_characters(network_inputs):
    assert lexchoice.classifier("⼀_⻥")["classifier"].item() == "条"
    assert network_inputs == ["一_鱼。"]


def test_a_table_keeps_its_index_and_repeats_a_row_for_each_blank(network_inputs):
    sentences = ["三_书和两_鱼", "没有空。", None, "a _ b", "她要两个_书。", "他很_兴。"]
    answers = lexchoice.classifier(pd.DataFrame({"Sentence": sentences}, [9, 9, 7, 6, 5, 4]))
    assert answers.index.tolist() == [9, 9, 9, 7, 6, 5, 4]
    assert answers["classifier"].fillna("").tolist() == ["本", "条", "", "", "", "", ""]
    notes = "blank 1 of 2", "blank 2 of 2", "no blank", "no blank", "no Chinese", "fits", "fits"
    assert all(part in note for part, note in zip(notes, answers["note"], strict=True))
    assert answers.iloc[0].tolist()[1:6] == ["本", 0.795, "běn", "位", "道"]


def test_a_noun_needs_no_sentence(network_inputs):
    assert lexchoice.classifier(pd.DataFrame({"noun": ["貓"]}))["classifier"].item() == "隻"
    for sentence in "", "一_", "书我买了三_。":
        lexchoice.classifier(sentence, noun="书")
    assert network_inputs == ["一_猫。", "一_书。", "一_书。", "书我买了三_。"]


def test_the_answer_is_in_the_script_of_its_row_or_else_of_the_table(network_inputs):
    sentences = ["這裡有一_貓。", "她戴著一_戒指。", "他有五_台灣同事。", "这里有一_猫。", "一_河"]
    answers = lexchoice.classifier(pd.DataFrame({"sentence": sentences}))
    assert "".join(answers["classifier"]) == "隻只個只條"


def test_a_word_that_is_counted_directly_takes_none(network_inputs):
    answers = lexchoice.classifier(
        pd.DataFrame({"sentence": ["我住了五_年。", "兩_分鐘", "五_台詞"]})
    )
    assert answers["classifier"].tolist() == ["none", "none", "個"]
    assert "分鐘 is counted directly" in answers["note"][1]
    assert lexchoice.classifier("", noun="天")["classifier"].item() == "none"


def test_an_empty_table_needs_no_network():
    assert "classifier" in lexchoice.classifier(pd.DataFrame({"sentence": []}))


def test_the_default_model_end_to_end(tiny_bert, config, capsys):
    for sentence, answer, trains in (
        ("他看見207_魚。", "條", True),
        ("他看见218_词典。", "本", False),
    ):
        assert main(["classifier", "--sentence", sentence, "--config", str(config)]) == 0
        output = capsys.readouterr()
        assert output.out.splitlines()[1].startswith(f"{sentence},{answer},")
        assert ("Training the `best` model" in output.err) == trains

    def list_cache_files():
        return {
            file: file.stat().st_size
            for file in paths.get_cache_directory().rglob("*")
            if file.is_file()
        }

    before = list_cache_files()
    checked = lexchoice.check("他看见132张鱼。他看见213条鱼。", config=config)
    assert checked["suggestion"].tolist() == ["条", ""]
    assert list_cache_files() == before

    file = config.with_name("model.npz")
    file.write_bytes(
        model_files.pack_artifacts(
            {"classifiers": loading.load_artifact("classifiers", "best", config)}
        )
    )
    (file.parent / tiny_bert.name).symlink_to(tiny_bert)
    code = (
        "import sys, lexchoice;"
        f"print(lexchoice.classifier('他看见129_猫。', {str(file)!r}).pinyin[0]);"
        "print(*{'torch', 'sklearn', 'scipy', 'spacy', 'pydantic', 'pypinyin'} & {*sys.modules})"
    )
    process = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True)
    assert process.stdout.decode().split() == ["zhī"], process.stderr


def test_the_paper_model_goes_by_the_noun_or_its_ontology(config, monkeypatch):
    monkeypatch.setattr(
        paper_model, "find_counted_nouns", lambda texts, _: [text[-2] for text in texts]
    )
    table = pd.DataFrame({"sentence": ["三_书", "一_江", "猫我养了两_。"], "noun": ["", "", "猫"]})
    answers = lexchoice.classifier(table, "paper", config)
    assert "".join(answers["classifier"]) == "本条只"
    with pytest.raises(lexchoice.LexchoiceError, match="too few classifiers"):
        lexchoice.check("三本书", "paper", config)


def test_the_command_predicts_what_evaluate_scores(config):
    study = load_study(config)
    slots = build_slot_examples(study)
    texts = [f"他看见{500 + n}_{noun}。" for n, noun in enumerate("鱼猫书河路马")]
    unseen = slots[: len(texts)].assign(
        item=texts, text=texts, start=6, end=7, fold=99, train=False
    )
    examples = pd.concat([slots.assign(test=""), unseen])
    scored = lexchoice.evaluate({"best": make_best_estimator(study)}, examples)
    answers = lexchoice.classifier(pd.DataFrame({"sentence": texts}), config=config)
    assert answers["classifier"].nunique() > 1
    assert answers["classifier"].tolist() == scored["predicted"].tolist()
    assert answers["probability"].tolist() == pytest.approx(
        scored["probability"].tolist(), abs=0.02
    )
