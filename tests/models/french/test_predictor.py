"""The French predictor gives one answer through `sense`, `annotate` and `evaluate`."""

import numpy as np
import pandas as pd
import pytest

import lexchoice
from lexchoice.models import loading
from lexchoice.models.french.every_use import combine_seeds_and_uses
from lexchoice.models.french.occurrences import OccurrenceFinder
from lexchoice.models.french.predictor import FrenchModel, SensePredictor
from lexchoice.models.french.training import make_best_estimator
from lexchoice.models.french.training_data import append_aligned_seeds, build_aligned_seeds
from lexchoice.models.french.word_model import WordModel
from lexchoice.neural.encoder import Encoder, Span
from lexchoice.settings import load_study
from lexchoice.storage.model_files import pack_artifacts
from lexchoice.wordlist import PartialCognate
from tests.conftest import add_settings

NOTE = PartialCognate(french="note", cognate="note", false_friends=["bill", "grade"])


def write_model_file(path, word, word_model, threshold=0.5):
    finder = OccurrenceFinder.from_words([word], ("fr", "en"))
    predictor = SensePredictor(Encoder("none", 16), {word.french: word_model})
    artifact = FrenchModel(finder, predictor, threshold).to_artifact()
    path.write_bytes(pack_artifacts({"cognates": artifact}))
    return path


@pytest.fixture
def note_model(tmp_path, monkeypatch):
    """Answers "grade" for a first sentence, and abstains on a second."""
    weights = np.hstack([np.zeros((3, 2)), 4 * np.eye(3)])
    monkeypatch.setattr(Encoder, "__call__", lambda *_, **__: np.array([[0, 0, 1], [0, 1, 0.99]]))
    model = WordModel(NOTE.english, ["je _"], np.eye(3), weights)
    return write_model_file(tmp_path / "model.npz", NOTE, model)


def test_the_shipped_model_survives_a_round_trip():
    shipped = loading.load_shipped_artifact("cognates")
    copy = FrenchModel.from_artifact(shipped).to_artifact()
    assert copy.metadata == shipped.metadata
    np.testing.assert_equal(copy.arrays, shipped.arrays)


def test_an_abstention_names_both_candidates(note_model):
    table = pd.DataFrame({"word": "note", "sentence": ["La note.", "Ma note."]})
    confident, unsure = lexchoice.sense(table, note_model).itertuples()
    assert (confident.translation, confident.note) == ("grade", "")
    assert confident.probability == pytest.approx(np.exp(4) / (np.exp(4) + 2), abs=1e-3)
    assert (unsure.sense, unsure.note) == ("FF", "unsure: bill or grade")
    assert pd.isna(unsure.translation)
    assert unsure.probability > 0.95  # of the sense


def test_a_page_names_the_misleading_cognate_and_does_not_repeat_a_gloss(note_model):
    page = lexchoice.annotate("Voici la note. Voici ma note.", note_model).page()
    assert page.count("not “note”") == 1
    assert "bill/grade" in page
    assert "bill or grade" not in page


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Un regime strict.", Span("Un régime strict.", 3, 9)),
        ("Regimes a suivre.", Span("Régimes a suivre.", 0, 7)),
        ("UN REGIME STRICT.", Span("Un régime strict.", 3, 9)),
        ("Un régime strict.", Span("Un régime strict.", 3, 9)),
    ],
)
def test_the_encoder_reads_the_word_with_its_accents(tmp_path, monkeypatch, typed, expected):
    word = PartialCognate(french="régime", cognate="regime", false_friends=["diet"])
    model, encoded = WordModel(word.english, [], np.eye(2), np.zeros((2, 2))), []
    monkeypatch.setattr(
        Encoder, "__call__", lambda _, s, **__: encoded.extend(s) or np.ones((1, 1))
    )
    lexchoice.sense(typed, write_model_file(tmp_path / "model.npz", word, model))
    assert encoded == [expected]


def test_sense_annotate_and_evaluate_agree(study_file, tiny_bert):
    add_settings(study_file, f"french_encoder = '{tiny_bert}'")
    # In capitals, and with the two words too far apart for one context window.
    sentence = f"la police {'la prime ' * 10}le détail {'la patrouille ' * 10}.".upper()
    annotated = pd.DataFrame(lexchoice.annotate(sentence, config=study_file))
    answered = lexchoice.sense(annotated[["word", "sentence"]], config=study_file)
    assert annotated["probability"].tolist() == answered["probability"].round(3).tolist()

    study = load_study(study_file)
    aligned = build_aligned_seeds(study, study.get_all_words())
    seeds = append_aligned_seeds(lexchoice.examples("cognates", study), aligned)
    record = {"item": "a", "document": "a", "label": "COG", "fold": 0, "test": "a", "train": False}
    use = annotated[["start", "end"]][:1].assign(target="police", text=sentence, **record)
    methods = {"best": make_best_estimator(study, aligned)}
    scored = lexchoice.evaluate(methods, combine_seeds_and_uses(seeds, use)).iloc[0]
    assert scored["English word"] == answered["translation"][0]
    assert scored["its probability"] == pytest.approx(answered["probability"][0], abs=0.002)
