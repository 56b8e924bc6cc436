"""The `best` model of the cognates, what it learns from, and the test on every use."""

import tomllib

import numpy as np
import pandas as pd
import pytest

from lexchoice import paths
from lexchoice.cognates.examples import build_examples
from lexchoice.models.french.estimator import WEIGHTS, Translations, compute_overlap
from lexchoice.models.french.every_use import build_use_examples, combine_seeds_and_uses
from lexchoice.models.french.training_data import (
    append_aligned_seeds,
    build_aligned_seeds,
    get_sense,
    read_usage_examples,
)
from lexchoice.models.french.word_model import WordModel
from lexchoice.neural.encoder import Span
from lexchoice.settings import load_study
from lexchoice.wordlist import PartialCognate, get_learner_words, get_study_words
from scripts.search_french_settings import build_problems, fit_evidence_weights, fit_overlap_weights

NOTE = PartialCognate(french="note", cognate="note", false_friends=["bill", "grade"])
# One axis for each meaning, and a larger one for each language.
AXES = {"note": 0, "bill": 1, "check": 1, "grade": 2, "write": 3, "vague": 4, "fr": 5, "en": 6}


def encode_spans(spans, keep=True):
    return np.array([np.eye(7)[[AXES[w] for w in s.text.split()[:2]]].T @ [1, 2] for s in spans])


def make_rows(language, meanings, **columns):
    table = pd.DataFrame({"translation": meanings, "read": True, "counted": True, "listed": True})
    table["target"], table["gloss"] = "note", True
    table["text"] = table["translation"] + f" {language} note"
    label = np.where(table["translation"] == "note", "COG", "FF")
    length = table["text"].str.len()
    return table.assign(start=length - 4, end=length, label=label, **columns)


def fit_estimator(english, seeds, usage=None, **options):
    usage = seeds[:0] if usage is None else usage
    synonyms = pd.DataFrame({"translation": ["bill", "check"], "other": ["check", "bill"]})
    synonyms = synonyms.assign(cosine=0.5, **{"same sense": True})
    estimator = Translations(encode_spans, make_rows("en", english), usage, synonyms, **options)
    return estimator.fit(seeds, seeds["label"])


@pytest.mark.parametrize("count", [0, 4])
def test_meanings_carry_over_from_english_whatever_the_languages_offset(count):
    meanings = ["note", "bill", "grade", "write"]
    model = fit_estimator(meanings, make_rows("fr", ["note", "bill"] * 2)[:count])
    assert list(model.predict(make_rows("fr", meanings))) == ["COG", "FF", "FF", "FF"]
    assert model.details(make_rows("fr", meanings))["English word"].tolist() == meanings


def test_a_written_example_teaches_a_use_that_no_english_one_is_near():
    meanings, queries = ["note", "bill", "grade"], make_rows("fr", ["write"])
    seeds = make_rows("fr", meanings * 2)
    for meaning in "bill", "grade":
        usage = pd.concat([make_rows("fr", ["note"]), queries.assign(translation=meaning)])
        assert (
            fit_estimator(meanings, seeds, usage).details(queries)["English word"].item() == meaning
        )


def test_every_written_example_has_its_word_once():
    words = get_study_words() + get_learner_words()
    counts = read_usage_examples(words, ("fr", "en")).groupby(["target", "text"])["start"].nunique()
    written = tomllib.loads(
        (paths.PACKAGE / "models/french/usage.toml").read_text(encoding="utf-8")
    )
    assert counts.to_dict() == {
        (word, text): 1
        for word, examples in written.items()
        for texts in examples.values()
        for text in texts
    }
    assert read_usage_examples(words, ("es", "en")).empty


def test_the_sense_is_the_likelier_one_even_if_the_likeliest_word_is_of_the_other():
    senses = {"note": "COG", "bill": "FF", "grade": "FF"}
    model = WordModel(senses, [], np.eye(3), np.log([[0.4, 1], [0.35, 1], [0.25, 1]]))
    [choice] = model.predict(np.ones((1, 1)), [Span("la note", 3, 7)])
    assert choice == ("note", pytest.approx(0.4), "FF", pytest.approx(0.6), "bill")


def test_frequency_and_neighbours_decide_what_the_vector_leaves_open():
    def vague(meanings, neighbour):
        return make_rows("fr", meanings, read=False).assign(
            text=f"vague fr {neighbour} note", start=12, end=16
        )

    seeds = pd.concat([vague(["note"] * 60, "la"), vague(["write"] * 20, "je")])
    queries = seeds.iloc[[0, -1]]
    model = fit_estimator(["write", "note"], seeds)
    assert model.details(queries)["English word"].tolist() == ["note", "write"]
    by_frequency = fit_estimator(["write", "note"], seeds, weights=WEIGHTS | {"neighbours": 0})
    assert by_frequency.details(queries)["English word"].tolist() == ["note", "note"]
    even = fit_estimator(["write", "note"], seeds, prior=False).model_.predict_proba(
        np.eye(7)[[4]], [Span("", 0, 0)]
    )
    assert even[0] == pytest.approx([0.5, 0.5])


def test_a_word_with_one_meaning_needs_no_encoder():
    model = fit_estimator(["bill", "check"], make_rows("fr", ["bill", "check", "check"]))
    model.encoder = None
    assert model.details(make_rows("fr", ["grade"])).to_numpy().tolist() == [
        ["check", pytest.approx(1)]
    ]


def test_a_tie_between_synonyms_causes_no_abstention():
    model = fit_estimator(["note", "bill", "check", "grade"], make_rows("fr", ["note"])[:0])
    [[word, probability]] = model.details(make_rows("fr", ["bill"])).to_numpy()
    assert word in ("bill", "check")
    assert probability > 0.9


@pytest.mark.parametrize("translations", [["note", "bill"], ["bill", "note"]])
def test_the_fitted_weights_follow_the_translations_even_against_the_evidence(translations):
    model = fit_estimator(["note", "bill"], make_rows("fr", ["note", "bill"]))
    uses = make_rows("fr", ["note", "bill"], acceptable=translations)
    weights = fit_evidence_weights(build_problems({"note": model}, uses))
    total = sum(weight * model.evidence_[name] for name, weight in weights.items())
    model.model_ = model.model_._replace(weights=total)
    assert model.details(uses)["English word"].tolist() == translations


@pytest.mark.parametrize(("acceptable", "is_synonym"), [("note; bill", True), ("note", False)])
def test_the_fitted_overlap_follows_the_labels(acceptable, is_synonym):
    model = fit_estimator(["note", "bill"], make_rows("fr", ["note", "bill"]))
    problems = build_problems({"note": model}, make_rows("fr", ["note"] * 9, acceptable=acceptable))
    overlap = compute_overlap(model.relations_, fit_overlap_weights(problems, WEIGHTS))
    assert (overlap[1, 0] > 0.5) == is_synonym


def test_a_pure_false_friend_is_never_a_cognate():
    assert [get_sense(NOTE, english) for english in ("note", "notes", "memo")] == [
        "COG",
        "COG",
        "FF",
    ]
    assert get_sense(NOTE.model_copy(update={"pure": True}), "note") == "FF"


def test_an_aligned_seed_is_held_out_with_its_sentence_or_its_document(study_file):
    study = load_study(study_file)
    examples, aligned = build_examples(study), build_aligned_seeds(study, study.get_all_words())
    assert aligned[aligned["read"]].value_counts("translation")[
        ["police", "insurance"]
    ].tolist() == [12, 12]
    copy = examples[:1].assign(
        item="copy", document="elsewhere", text=examples["text"][0].upper(), test=""
    )
    both = append_aligned_seeds(examples, pd.concat([aligned, copy]))
    assert both["fold"].iloc[-1] == examples["fold"][0]
    assert both[:-1].groupby("document")["fold"].nunique().max() == 1
    assert (both["test"] != "").sum() == len(examples)


def test_no_use_is_tested_in_a_document_that_is_trained_on(study_file):
    study = load_study(study_file)
    both = combine_seeds_and_uses(
        build_aligned_seeds(study, study.get_all_words()), build_use_examples(study)
    )
    assert set(both["half"].dropna()) == {"development", "test"}
    assert both.groupby("document")["train"].nunique().max() == 1
    assert set(both["train"]) == {True, False}
