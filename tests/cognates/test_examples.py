"""Which rows the cognate study trains and tests on."""

import pandas as pd
import pytest

import lexchoice
from lexchoice.cognates.examples import (
    build_examples,
    build_word_examples,
    count_seeds,
    draw_examples,
    label_study_pairs,
)
from lexchoice.settings import load_study
from tests import made_up
from tests.cognates.corpora import write_corpus


def generate_corpus(directory, name, count, seed):
    pairs = zip(*made_up.parallel_lines(count, seed), strict=True)
    return write_corpus(directory, *pairs, name=name)


@pytest.fixture
def study(study_file):
    """With 80 and 160 seeds of the two senses, 150 pairs of news and 30 everyday ones."""
    return load_study(
        study_file,
        news=generate_corpus(study_file.parent, "news", 150, 2),
        everyday=generate_corpus(study_file.parent, "everyday", 30, 3),
    )


def test_examples_are_balanced_and_independent_of_other_words_and_settings(study_file, monkeypatch):
    rows = build_examples(load_study(study_file))
    assert rows["label"].value_counts().to_dict() == {"COG": 60, "FF": 60}
    assert rows.groupby("document")["fold"].nunique().max() == 1
    monkeypatch.setenv("LEXCHOICE_CACHE", str(study_file.parent / "empty"))
    more = [{"french": "voleur", "cognate": "thief", "false_friends": ["premium"]}]
    words = load_study(study_file).words[::-1]
    other = load_study(study_file, words=words, more_words=more, folds=5, sample_size=100)
    pd.testing.assert_frame_equal(build_examples(other), rows)
    assert count_seeds(other)["note"].str.startswith("skipped").tolist() == [True, False, True]


def test_spare_seeds_are_balanced_untested_and_held_out_with_their_document(study_file):
    rows = build_examples(load_study(study_file), spare=3)
    assert rows.query("test == ''")["label"].value_counts().to_dict() == {"COG": 3, "FF": 3}
    assert rows.groupby("document")["fold"].nunique().max() == 1


def test_news_and_everyday_sentences_are_tested_and_never_trained_on(study):
    trained = set()

    class Spy:
        def fit(self, rows, labels):
            trained.update(rows["text"])

        def predict(self, rows):
            return ["COG"] * len(rows)

    tested = lexchoice.evaluate({"spy": Spy()}, draw_examples(study, 2, spare=5))
    sizes = tested.groupby(["draw", "test"]).size().unstack()
    assert sizes.to_dict("list") == {
        "everyday": [30] * 2,
        "in-domain": [120] * 2,
        "news": [120] * 2,
    }
    assert trained
    assert all(" n0x" in text for text in trained)


def test_other_domains_keep_their_proportions_and_their_items_in_every_draw(study):
    rows = draw_examples(study, 3)
    assert rows.query("test == 'everyday'")["label"].eq("FF").mean() == pytest.approx(1 / 3)
    items = rows.groupby(["test", "draw"])["item"].agg(frozenset)
    assert (items["news"].nunique(), items["in-domain"].nunique()) == (1, 3)
    assert set(rows.query("test == 'news'")["fold"]) == {0, 1, 2}


def test_a_draw_is_the_same_from_an_empty_cache(study, tmp_path, monkeypatch):
    first = draw_examples(study, 2)
    monkeypatch.setenv("LEXCHOICE_CACHE", str(tmp_path / "empty"))
    pd.testing.assert_frame_equal(draw_examples(study, 2), first)


def test_the_rarer_sense_limits_the_seeds_and_the_spare_ones(study):
    all_seeds = build_examples(study.model_copy(update={"max_seeds_per_sense": 100}), spare=5)
    counts = all_seeds.query("train").groupby("test")["label"].value_counts()
    assert counts.to_dict() == {("in-domain", "COG"): 80, ("in-domain", "FF"): 80}
    rows = build_examples(study, spare=50).query("train")
    assert rows.query("test == ''")["label"].value_counts().to_dict() == {"COG": 20, "FF": 20}
    folds = rows.query("test != ''").groupby("fold")["label"].value_counts()
    assert folds.between(17, 23).all()


def test_every_word_with_seeds_has_its_examples(study_file):
    for name in "seeds.fr", "seeds.en":
        text = (path := study_file.with_name(name)).read_text(encoding="utf-8")
        path.write_text(text + text.replace("police", "note"), encoding="utf-8")
    words = [
        {"french": word, "cognate": word, "false_friends": ["insurance", "policy"]}
        for word in ("police", "note")
    ]
    counts = build_examples(load_study(study_file, words=words))["target"].value_counts()
    assert counts.to_dict() == {"police": 120, "note": 120}


@pytest.mark.parametrize(("k", "sampled"), [(3, 20), (30, 40)])
def test_the_first_draw_is_a_prefix_of_a_sample_large_enough_for_the_control(
    study_file, k, sampled
):
    study, other = (
        load_study(study_file, max_seeds_per_sense=10, k_choices=[k], seed=seed) for seed in (0, 1)
    )
    sample, rows = label_study_pairs(study, study.words)[0].rows, build_examples(study, spare=k)
    assert sample["label"].value_counts().tolist() == [sampled] * 2
    seeds, spare = rows[rows["test"] != ""], rows[rows["test"] == ""]
    assert set(seeds["item"]) == set(sample.groupby("label").head(10)["item"])
    assert set(seeds["item"]) != set(build_examples(other)["item"])
    assert set(spare["fold"][~spare["document"].isin(seeds["document"])]) == {-1}


def test_a_further_test_set_changes_the_cache_key(study):
    assert set(build_examples(study.model_copy(update={"news": ()}))["test"]) == {
        "in-domain",
        "everyday",
    }
    assert "news" in set(build_examples(study)["test"])


def test_the_census_counts_what_the_rule_finds_and_what_is_used(study):
    police, detail = count_seeds(study).drop(columns=["word", "note"]).to_numpy().tolist()
    assert (police, detail) == ([160, 80, 0, 0, 120, 120, 30], [0] * 7)


@pytest.mark.parametrize(("pair_count", "expected_count"), [(50, 50), (200, 120)])
def test_extra_items_fill_the_everyday_set_and_change_no_other_row(
    study, tmp_path, pair_count, expected_count
):
    # The corpus repeats the 30 everyday pairs, and 3 seeds of the rarer sense.
    corpora = generate_corpus(tmp_path, "extra", pair_count, 3)
    corpora += write_corpus(
        tmp_path, *list(zip(*made_up.parallel_lines(9), strict=True))[::3], name="repeated"
    )
    before = draw_examples(study, 2, spare=5)
    after = draw_examples(study.model_copy(update={"extra_everyday": tuple(corpora)}), 2, spare=5)
    is_extra = after["document"].str.match("extra|repeated")
    pd.testing.assert_frame_equal(after[~is_extra].reset_index(drop=True), before)
    assert not after.duplicated(["item", "draw"]).any()
    assert after.query("test == 'everyday'").groupby("draw").size().tolist() == [expected_count] * 2
    extra = after[is_extra]
    assert (set(extra["test"]), set(extra["train"])) == ({"everyday"}, {False})
    assert set(extra["fold"]) == {0, 1, 2}
    assert extra.groupby(["draw", "document"])["fold"].nunique().max() == 1


def test_a_word_without_pairs_has_an_empty_table_with_the_usual_types(study):
    [police], [detail] = (build_word_examples(study, [word]) for word in study.words)
    assert (len(police), len(detail)) == (270, 0)
    assert detail.dtypes.equals(police.dtypes)
