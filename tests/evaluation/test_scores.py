"""Scores, intervals and paired tests, against SciPy and scikit-learn."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.protocol import Protocol
from lexchoice.evaluation.scores import (
    ACCURACY,
    BALANCED,
    compare,
    estimate_gain,
    estimate_score,
    select_scored_rows,
)
from lexchoice.evaluation.views import compare_by_word, pick, pivot_scores
from tests.evaluation.tables import (
    make_predictions,
    make_word_predictions,
)


@pytest.mark.filterwarnings("ignore:y_pred contains")
def test_scores_match_scikit_learn():
    rows = make_predictions(500, 0.6)
    pair = rows["label"], rows["predicted"]
    assert estimate_score(rows, ACCURACY).value == pytest.approx(
        100 * metrics.accuracy_score(*pair)
    )
    assert estimate_score(rows, BALANCED).value == pytest.approx(
        100 * metrics.balanced_accuracy_score(*pair)
    )


def test_the_interval_matches_scipys_binomial_one():
    rows = make_predictions(900, 0.6)
    correct = (rows["label"] == rows["predicted"]).sum()
    expected = stats.binomtest(correct, 900).proportion_ci(method="wilson")
    assert estimate_score(rows, ACCURACY)[1:3] == pytest.approx(100 * np.array(expected), abs=0.02)


def test_five_correct_answers_give_a_wide_interval():
    estimate = estimate_score(make_predictions(5, 1), ACCURACY)
    assert (estimate.value, estimate.high) == pytest.approx((100, 100))
    assert estimate.low < 57  # Wilson's bound for five independent items


def test_copies_within_a_document_do_not_narrow_the_interval():
    rows = make_predictions(100, 0.6)
    assert estimate_score(pd.concat([rows] * 10), ACCURACY)[:3] == pytest.approx(
        estimate_score(rows, ACCURACY)[:3]
    )


def test_a_gain_over_words_is_scipys_paired_t_test():
    one, other = make_word_predictions(900, 0.7, 0), make_word_predictions(900, 0.5, 1)
    by_word = (
        [
            100 * metrics.balanced_accuracy_score(r["label"], r["predicted"])
            for _, r in rows.groupby("target")
        ]
        for rows in (one, other)
    )
    expected = stats.ttest_rel(*by_word)
    actual = estimate_gain(one, other.sample(frac=1, random_state=0), BALANCED)
    assert actual[1:4] == pytest.approx((*expected.confidence_interval(), expected.pvalue))
    assert actual.value == pytest.approx(np.mean(expected.confidence_interval()))
    third = estimate_gain(one, other, BALANCED, tests=3)
    assert third[1:4] == pytest.approx((*expected.confidence_interval(1 - 0.05 / 3), 3 * actual.p))
    error = actual.value / expected.statistic
    assert actual.detectable == pytest.approx(error * stats.t.ppf([0.975, 0.8], expected.df).sum())
    assert estimate_gain(one, one, BALANCED, tests=3).p == 1


@given(st.integers(2, 80), st.floats(0, 1), st.integers(1, 9), st.sampled_from([1, 3]))
def test_interval_and_p_value_agree(size, accuracy, words, tests):
    for metric in ACCURACY, BALANCED:
        effect = estimate_gain(
            make_word_predictions(size, accuracy, 0, words),
            make_word_predictions(size, 0.5, 1, words),
            metric,
            tests,
        )
        assert (effect.low > 0 or effect.high < 0) == (effect.p < 0.05)


def test_words_have_equal_weights_and_need_five_confirmed_items_of_each_sense():
    cells = {("x", "COG"): 15, ("x", "FF"): 5, ("y", "COG"): 5, ("y", "FF"): 5, ("z", "FF"): 30}
    rows = pd.DataFrame(
        [c for c, n in cells.items() for _ in range(n)], columns=["target", "label"]
    )
    rows = rows.assign(item=rows.index, document=0, method="m", predicted="COG", confirmed=True)
    rows = Protocol(average_over="target", only="confirmed", fewest=5).attach(rows)
    assert compare(rows)[["words", ACCURACY, BALANCED]].iloc[0].tolist() == pytest.approx(
        [2, 62.5, 50]
    )
    assert len(select_scored_rows(rows, fewest=99)) == len(rows)  # all words, if none has enough
    assert compare(rows, fewest=0)[ACCURACY].item() == pytest.approx(125 / 3)
    assert set(select_scored_rows(rows.assign(confirmed=rows["item"] != 20))["target"]) == {"x"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="target"), "lack the column `target`"),
        (lambda rows: rows.assign(predicted=1), "answers 1, but labels look like 'COG'"),
        (lambda rows: rows[1:], "same test items"),
        (lambda rows: pd.concat([rows, rows]), "two predictions for one item"),
        (lambda rows: rows.replace("m0", "other"), "No method is called `m0`"),
    ],
)
def test_invalid_predictions_are_rejected(change, message):
    with pytest.raises(LexchoiceError, match=message):
        compare(
            change(
                pd.concat([make_word_predictions(400, 0.6, 0), make_word_predictions(400, 0.6, 1)])
            ),
            "m0",
        )


def test_a_small_samples_interval_is_wilsons_with_students_quantile():
    rows = make_predictions(12, 1).assign(label="a", predicted=list("aaaaaaaaaaaa"))
    level = 2 * stats.norm.cdf(stats.t.ppf(0.975, 11)) - 1
    expected = stats.binomtest(12, 12).proportion_ci(level, "wilson")
    assert estimate_score(rows, ACCURACY)[1:3] == pytest.approx(100 * np.array(expected))


def test_each_test_set_is_scored_apart_and_the_views_keep_its_intervals():
    sets = {
        "news": make_word_predictions(400, 0.9, 0),
        "in-domain": make_word_predictions(400, 0.5, 0),
    }
    rows = pd.concat(
        r.assign(test=name, item=name + r["item"].astype(str)) for name, r in sets.items()
    )
    table, expected = (
        compare(rows, "m0"),
        [estimate_score(select_scored_rows(r), ACCURACY)[:3] for r in sets.values()],
    )
    assert pick(table, ACCURACY).to_numpy() == pytest.approx(np.array(expected))
    assert table["accuracy gain"].isna().all()
    wide = pivot_scores(table, "method", "test", ACCURACY)
    assert list(wide)[1::3] == list(sets)
    assert wide.iloc[0, 1:].tolist() == pytest.approx(np.ravel(expected))
    words = compare_by_word(sets["news"]).set_index("word")
    assert words[ACCURACY].mean() == pytest.approx(expected[0][0])
    assert (
        words["items"].to_dict()
        == select_scored_rows(sets["news"])["target"].value_counts().to_dict()
    )


def test_the_spelling_of_the_labels_changes_no_score():
    rows = make_word_predictions(900, 0.7)
    lower = rows.assign(label=rows["label"].str.lower(), predicted=rows["predicted"].str.lower())
    pd.testing.assert_frame_equal(compare(lower), compare(rows))
    plain = compare(rows.drop(columns="protocol"))[ACCURACY].item()
    assert plain == pytest.approx(100 * metrics.accuracy_score(rows["label"], rows["predicted"]))
    with pytest.raises(LexchoiceError, match="answers 'cog', but"):
        compare(rows.assign(predicted=lower["predicted"]))


def test_mixed_protocols_and_empty_cells_are_rejected():
    one, other = make_word_predictions(90, 0.7, 0), make_word_predictions(90, 0.7, 1)
    with pytest.raises(LexchoiceError, match="same protocol"):
        compare(pd.concat([one, other.drop(columns="protocol")]))
    with pytest.raises(LexchoiceError, match="same protocol"):
        compare(pd.concat([one, Protocol(unit="item").attach(other)]))
    with pytest.raises(LexchoiceError, match=r"Row 4 .*item 3.* no `target`"):
        compare(one.assign(target=one["target"].where(one["item"] != 3)))


def test_precision_weighting_weights_a_word_by_its_item_count():
    rows = Protocol(average_over="target", weighting="precision").attach(
        make_word_predictions(900, 0.6)
    )
    expected = 100 * metrics.accuracy_score(rows["label"], rows["predicted"])
    assert estimate_score(rows, ACCURACY).value == pytest.approx(expected)


def test_draws_add_variance_and_no_items():
    def join_draws(*parts):
        rows = pd.concat(part.assign(draw=n, method="m") for n, part in enumerate(parts))
        return Protocol(repeats="draw").attach(rows)

    one, other = make_predictions(400, 0.9, 0), make_predictions(400, 0.3, 1)
    assert estimate_score(join_draws(one, one, one), ACCURACY)[:3] == pytest.approx(
        estimate_score(one, ACCURACY)[:3]
    )
    assert compare(join_draws(one, one))["items"].item() == 400
    correct = np.array([rows["label"] == rows["predicted"] for rows in (one, other)], float)
    error = np.hypot(stats.sem(correct.mean(axis=0)), stats.sem(correct.mean(axis=1)))
    always_wrong = join_draws(one, one).assign(predicted="x")[::-1]
    effect = estimate_gain(join_draws(one, other), always_wrong, ACCURACY)
    assert effect[1:3] == pytest.approx(
        100 * np.array(stats.t.interval(0.95, 399, correct.mean(), error))
    )


def test_fewest_applies_per_draw():
    rows = pd.DataFrame({"target": ["x"] * 10 + ["y"] * 8, "label": ["a", "b"] * 9})
    both = pd.concat(rows.assign(item=rows.index, draw=draw) for draw in (0, 1))
    both = Protocol(average_over="target", fewest=5, repeats="draw").attach(both)
    assert set(select_scored_rows(pd.concat([both, both]))["target"]) == {"x"}


def test_p_value_is_positive():
    rows = make_predictions(5000, 1)
    assert 0 < estimate_gain(rows, rows.assign(predicted="x"), ACCURACY).p < 1e-100


@pytest.mark.filterwarnings("ignore:y_pred contains")
def test_groups_have_equal_weights_for_any_label_count():
    groups = {"x": ("aabbcc", "aabacb"), "y": ("aaab", "aabb"), "z": ("aa", "bb")}
    rows = pd.concat(
        pd.DataFrame({"target": name, "label": [*labels], "predicted": [*answers]})
        for name, (labels, answers) in groups.items()
    )
    rows = Protocol(average_over="target").attach(rows.assign(item=range(12), document=0))
    x, y = (metrics.balanced_accuracy_score(*map(list, groups[name])) for name in "xy")
    assert estimate_score(rows, BALANCED).value == pytest.approx(
        50 * (x + y)
    )  # z has nothing to balance
    assert estimate_score(rows[6:], BALANCED).value == pytest.approx(100 * y)
    assert estimate_score(rows, ACCURACY).value == pytest.approx(100 * (4 / 6 + 3 / 4 + 0) / 3)
    one_label = rows[:8].assign(label="a")
    assert estimate_score(one_label, BALANCED).value == pytest.approx(50 * (3 / 6 + 2 / 2))


def test_unconfirmed_items_count_only_with_confirmed_false():
    rows = make_predictions(4, 1).assign(method="m", predicted="a", label=list("aaab"))
    rows = Protocol(only="confirmed").attach(rows.assign(confirmed=[True] * 3 + [False]))
    assert compare(rows)[ACCURACY].item() == pytest.approx(100)
    assert compare(rows, confirmed=False)[ACCURACY].item() == pytest.approx(75)


@pytest.mark.parametrize("draws", [1, 3])
def test_standard_error_is_at_least_one_items_weight(draws):
    rows = pd.concat(make_predictions(20, 0.6).assign(draw=draw) for draw in range(draws))
    rows = Protocol(repeats="draw").attach(rows)
    assert estimate_gain(rows, rows, ACCURACY).high == pytest.approx(
        100 / 20 * stats.t.ppf(0.975, 19)
    )


def test_different_or_duplicate_items_are_rejected_at_equal_row_counts():
    rows = make_predictions(20, 0.6).assign(method="m")
    with pytest.raises(LexchoiceError, match="same test items"):
        estimate_gain(rows, rows.assign(item=rows["item"] + 1), ACCURACY)
    with pytest.raises(LexchoiceError, match="two predictions"):
        compare(pd.concat([rows, rows.assign(predicted="x")]))


@pytest.mark.parametrize("template", ["{} ", "\u00a0{}", "sense {}"])
def test_misspelt_answers_are_named(template):
    rows = make_word_predictions(90, 0.7)
    with pytest.raises(LexchoiceError, match=r"`m0` answers '.*COG.*', but labels look like 'COG'"):
        compare(rows.assign(predicted=rows["predicted"].map(template.format)))


def test_methods_need_the_same_items_and_labels_without_a_baseline_too():
    one, other = make_word_predictions(90, 0.7, 0), make_word_predictions(90, 0.7, 1)
    with pytest.raises(LexchoiceError, match="only one of `m0` and `m1` has 80; 10 differ"):
        compare(pd.concat([one, other[:80]]))
    with pytest.raises(LexchoiceError, match="different labels"):
        compare(pd.concat([one, other.assign(label="FF")]))


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.convert_dtypes,
        lambda rows: rows.astype("category"),
        lambda rows: pd.read_csv(io.StringIO(rows.to_csv(index=False))),
        lambda rows: rows.astype({"confirmed": str}),
        lambda rows: rows.set_index(["method", "item"], drop=False).rename_axis([0, "item"]),
    ],
    ids=["nullable", "categorical", "csv", "text flags", "index names"],
)
def test_dtypes_and_index_change_no_score(convert):
    rows = pd.concat([make_word_predictions(200, 0.7, seed) for seed in (0, 1)])
    rows = rows.assign(confirmed=rows["item"] % 9 > 0)
    rows["predicted"] = rows["predicted"].where(rows["item"] % 7 > 0, "")
    rows = Protocol(average_over="target", only="confirmed").attach(rows)
    pd.testing.assert_frame_equal(compare(convert(rows), "m0"), compare(rows, "m0"))
