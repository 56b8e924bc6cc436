"""The French commands on a synthetic study, and the messages for an invalid study."""

import csv
import io
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import lexchoice
from lexchoice import paths
from lexchoice.errors import LexchoiceError
from lexchoice.models import loading
from lexchoice.neural.encoder import Encoder
from lexchoice.settings import load_study
from lexchoice.storage import model_files
from lexchoice.tools.cli import main
from lexchoice.wordlist import get_learner_words
from tests.conftest import add_settings


@pytest.fixture
def config(study_file, tiny_bert):
    add_settings(study_file, f"french_encoder = '{tiny_bert}'")
    return str(study_file)


@pytest.fixture
def encoded_texts(monkeypatch):
    """Stub the shipped model's encoder, and collect the text up to the end of each span."""
    texts = []

    def encode(self, spans, keep=True, together=False):
        assert not keep
        texts.extend(span.text[: span.end] for span in spans)
        return np.ones((len(spans), 768))

    monkeypatch.setattr(Encoder, "__call__", encode)
    return texts


def read_printed_rows(capsys):
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


@pytest.mark.parametrize(
    ("model", "unseeded"), [("best", "English examples"), ("paper", "too few")]
)
def test_sense_answers_each_row(config, tmp_path, capsys, model, unseeded):
    (tmp_path / "in.csv").write_text(
        "\ufeffId;Word;Sentence;sense\r\n"
        "007;POLICE ;La police prime sinistre contrat x.;FF\r\n"
        "=2;chat;Un chat.;\r\n\r\n"
        "3;police;Rien ici.;\r\n"
        "4;de\u0301tail;Un detail.;\r\n"
        "5;polices;La Police voleur patrouille enque\u0302te x.;COG\r\n",
        encoding="utf-8",
    )
    assert main(["sense", str(tmp_path / "in.csv"), "--config", config, "--model", model]) == 0
    rows = read_printed_rows(capsys)
    assert (
        " ".join(rows[0])
        == "Id word sentence input_sense sense probability english translation note"
    )
    assert [row["Id"] for row in rows] == ["007", "'=2", "3", "4", "5"]
    assert [rows[n]["sense"] for n in (0, 1, 2, 4)] == ["FF", "", "", "COG"]
    assert (rows[0]["english"], rows[4]["translation"]) == ("insurance; policy", "police")
    assert 0.5 < float(rows[0]["probability"]) <= 1
    for row, reason in zip(rows[1:4], ["unknown word", "does not contain", unseeded], strict=True):
        assert reason in row["note"]


@pytest.fixture
def model_file(config, tiny_bert, tmp_path, monkeypatch, capsys):
    """The output of `train`. French is trained; the slow Chinese training is stubbed."""
    monkeypatch.setattr(
        "lexchoice.models.chinese.training.train_custom_artifact",
        lambda study: model_files.ModelArtifact({"folds": study.folds}, {}),
    )
    shutil.copytree(tiny_bert, tmp_path / tiny_bert.name)  # a model finds its encoder beside it
    assert main(["train", "--config", config, "--out", str(tmp_path / "mine.npz")]) == 0
    assert "Training the `best` model" in capsys.readouterr().err
    return tmp_path / "mine.npz"


def test_a_trained_model_answers_without_corpora_or_heavy_imports(model_file, config, capsys):
    assert model_files.read_artifact(model_file, "classifiers").metadata["folds"] == 4
    sentence = "La police prime sinistre contrat x."
    arguments = ["sense", "--word", "police", "--sentence", sentence]
    assert main([*arguments, "--config", config]) == 0
    expected = capsys.readouterr()
    assert f"{sentence},FF," in expected.out
    assert "Training" not in expected.err
    model_file.with_name("seeds.fr").unlink()
    code = (
        "import sys, lexchoice.tools.cli as cli; cli.main(); print(*sys.modules, file=sys.stderr)"
    )
    command = [sys.executable, "-c", code, *arguments, "--model", model_file]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert process.stdout == expected.out
    modules = set(process.stderr.split())
    assert "ctranslate2" in modules
    assert not modules & {
        "torch",
        "sklearn",
        "scipy",
        "pydantic",
        "simplemma",
        "lexchoice.settings",
    }


def test_train_replaces_no_file_but_a_model(tmp_path):
    (tmp_path / "thesis").write_text("mine")
    assert main(["train", "--out", str(tmp_path / "thesis")]) == 1
    assert (tmp_path / "thesis").read_text() == "mine"


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b[:-99],
        lambda b: b[:9000] + b"x" + b[9001:],
        lambda b: b"\x80\x04.",
        lambda b: b"",
    ],
)
def test_a_damaged_or_foreign_model_is_refused(tmp_path, damage):
    (tmp_path / "m").write_bytes(
        damage(model_files.pack_artifacts({"cognates": loading.load_shipped_artifact("cognates")}))
    )
    with pytest.raises(LexchoiceError, match="is damaged, or is not from"):
        lexchoice.sense("La note.", tmp_path / "m")


@pytest.mark.parametrize(
    ("word", "sentence", "prefix", "note"),
    [
        ("mode", "Ces modes passent, la mode reste.", "Ces modes", "2 uses"),
        ("note", "Il note tout et paie la <b>note</b>.", "Il note tout et paie la note", ""),
        ("note", "Il note tout et paie la {{c1::note}}.", "Il note tout et paie la note", ""),
        ("detail", "Il vend au d&eacute;tail.", "Il vend au détail", ""),
        ("blanches", "Une robe blanche.", "Une robe blanche", ""),
        ("chaine", "Il change de chaine.", "Il change de chaîne", ""),
        ("note", "VOICI LA NOTE", "Voici la note", ""),
        ("note", "Que note-t-elle ?", "Que note", ""),
        ("commission", "La Commission siège.", "La Commission", ""),
        ("police", "Ils veulent policer le débat.", None, "does not contain"),
        ("marche", "Le marché ferme.", None, "does not contain"),
        ("blanc", "J'ai vu Mme Blanche hier.", None, "name"),
        ("blanc", "Blanche Roux chante.", None, "name"),
        ("blanc", "Un blanc-bec parle.", None, "compound"),
        ("blanc", "Il a passé une nuit blanche.", None, "expression"),
        ("police", "The police have left.", None, "another language"),
        ("polise", "La police part.", None, "did you mean police?"),
    ],
)
def test_which_occurrence_is_encoded(encoded_texts, word, sentence, prefix, note):
    [answer] = lexchoice.sense(sentence, word=word).to_dict("records")
    assert encoded_texts == [prefix] * bool(prefix)
    assert pd.isna(answer["sense"]) == (prefix is None)
    # With a stubbed encoder, the model may abstain.
    assert note in answer["note"] if note else re.fullmatch("(unsure[^;]*)?", answer["note"])


def test_annotate_finds_every_use_at_its_offset_in_the_raw_text(encoded_texts):
    text = (
        "Les <i>journaux</i>\r\nparlent du de\u0301tail.  M. Blanc dort. Rien ici. Le déﬁ du mandat"
    )
    rows = lexchoice.annotate(text)
    forms = ["journaux", "de\u0301tail", "Blanc", "mandat"]
    assert [text[a:b] for a, b in rows[["start", "end"]].to_numpy()] == forms == list(rows["form"])
    assert rows["word"].tolist() == ["journal", "détail", "blanc", "mandat"]
    assert rows["sense"].isna().tolist() == [False, False, True, False]
    assert lexchoice.annotate("").empty


def test_lookup_gives_each_sense_with_examples(config):
    table = lexchoice.lookup("Polices", config)
    assert table["translation"].unique().tolist() == ["police", "insurance", "policy"]
    assert table["in English"][table["translation"] == "insurance"].str.contains("insurance").all()


def test_lookup_lists_the_words_and_finds_the_french_for_an_english_one():
    words = lexchoice.lookup().set_index("word")
    assert len(words) >= 600
    assert "bill" in words.loc["addition", "FF"]
    pure = [word.french for word in get_learner_words() if word.pure]
    assert words.loc[pure, "COG"].isna().all()
    assert {"addition", "note"} <= set(lexchoice.lookup("Bill")["word"])
    with pytest.raises(LexchoiceError, match="unknown word"):
        lexchoice.lookup("xyzzy")


def test_a_homograph_has_the_meanings_of_both_words():
    meanings = lexchoice.lookup().set_index("word").loc["lit", "FF"].split("; ")
    assert sorted(meanings) == ["bed", "read"]


def test_annotate_takes_a_list_and_its_rows_carry_their_sentence(encoded_texts):
    rows = lexchoice.annotate(["Il pleut. La chaine rouille.", "Une chaîne, et un prix."])
    assert rows[["file", "word", "sentence"]].to_numpy().tolist() == [
        [0, "chaîne", "La chaine rouille."],
        [1, "chaîne", "Une chaîne, et un prix."],
    ]


def test_a_word_that_no_list_has_is_learnt_from_the_corpora(config):
    [answer] = lexchoice.sense("Le voleur part.", config=config, word="voleur").itertuples()
    assert (answer.sense, answer.translation) == ("FF", "thief")
    with pytest.raises(LexchoiceError, match="too few uses of chameau"):
        lexchoice.sense("Le chameau boit.", config=config, word="chameau")


def test_any_word_chooses_among_the_english_words_given(monkeypatch, capsys):
    axes = {"Un jet privé.": 0, "jet": 0, "Un jet de pierre.": 1, "throw": 1}
    monkeypatch.setattr(
        Encoder, "__call__", lambda _, spans, **__: np.eye(2)[[axes[span.text] for span in spans]]
    )
    for sentence, expected in ("Un jet privé.", "COG jet"), ("Un jet de pierre.", "FF throw"):
        assert main(["sense", "--word=jet", "--english=jet,Throw", "--sentence", sentence]) == 0
        [row] = read_printed_rows(capsys)
        assert f"{row['sense']} {row['translation']}" == expected
        assert "English examples alone" in row["note"]
    with pytest.raises(LexchoiceError, match="at least two"):
        lexchoice.sense("Un jet privé.", word="jet", english="jet")


def test_a_study_in_another_language_takes_none_of_our_french():
    spanish = paths.PACKAGE.parents[1] / "studies" / "spanish.toml"
    assert {
        source.languages[0] for source in load_study(spanish).get_sources() if source.languages
    } == {"es", "en"}
    with pytest.raises(LexchoiceError, match="`news` has wmt-news, which is in fr and en"):
        load_study(spanish, news=["wmt-news"])


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda f: add_settings(f, "treshold = 0.9"), "Did you mean `threshold`?"),
        (lambda f: add_settings(f, "threshold = 85"), "`threshold`: Input should be less than 1"),
        (lambda f: add_settings(f, "threshold ="), "not valid TOML"),
        (lambda f: f.unlink(), "Cannot read"),
        (lambda f: f.with_name("seeds.en").unlink(), "there is no file at"),
        (lambda f: f.with_name("seeds.en").write_text("one line"), "must match line for line"),
        (lambda f: f.with_name("seeds.en").write_text("the nothing\n" * 480), "hold no match"),
        (lambda f: f.with_name("seeds.en").write_text("the police\n" * 480), "both senses"),
        (lambda f: f.with_name("seeds.fr").write_bytes(b"\xe9\n" * 480), "not utf-8 text"),
    ],
)
def test_an_invalid_study_gives_a_one_line_error(study_file, capsys, corrupt, message):
    corrupt(study_file)
    assert main(["export", f"--out={study_file.parent}", f"--config={study_file}"]) == 1
    output = capsys.readouterr()
    assert output.out == ""
    assert message in output.err.splitlines()[-1]


def test_a_missing_input_file(capsys):
    assert main(["sense", "absent.csv"]) == 1
    assert capsys.readouterr().err == "lexchoice: absent.csv: No such file or directory.\n"
