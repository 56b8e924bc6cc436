"""From predictions to verdicts, by the rules and by the notebooks' own statements of the claims."""

import re
from itertools import combinations
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lexchoice.evaluation import claims, scores
from lexchoice.evaluation.claims import FAILS, HOLDS, OPEN, PARTLY, Claim, evaluate_claims
from lexchoice.evaluation.protocol import Protocol
from lexchoice.reporting.declarations import read_declarations

PAIR = [("new", "base")]


def make_predictions(accuracies, size=4000, **columns):
    """Each method is correct on exactly that percentage of the items."""
    item = np.arange(size)
    rows = pd.DataFrame({"item": item, "document": item, "label": np.where(item % 2, "a", "b")})
    return pd.concat(
        rows.assign(
            method=name, predicted=rows["label"].where(item < size * correct / 100, "c"), **columns
        )
        for name, correct in accuracies.items()
    )


@pytest.mark.parametrize(
    ("expects", "gains", "size", "verdict"),
    [
        ("gain", [5, 4], 4000, HOLDS),
        ("gain", [5, -4], 4000, PARTLY),
        ("gain", [-4], 4000, FAILS),
        ("gain", [0], 4000, FAILS),
        ("gain", [0], 20, OPEN),
        ("gain", [5], 20, OPEN),
        ("no gain", [-2, 0], 4000, HOLDS),
        ("no gain", [4], 4000, FAILS),
        ("no difference", [0], 4000, HOLDS),
        ("no difference", [-4], 4000, FAILS),
        ("no difference", [0], 20, OPEN),
    ],
)
def test_verdicts(expects, gains, size, verdict):
    rows = make_predictions({"base": 60} | {f"m{gain}": 60 + gain for gain in gains}, size)
    claim = Claim("", "", expects, rows, [(f"m{gain}", "base") for gain in gains], ["accuracy"])
    actual, reason = evaluate_claims([claim])[["verdict", "reason"]].iloc[0]
    assert actual == verdict
    assert ("smallest effect" in reason) == (verdict == OPEN)


def test_comparisons_get_bonferronis_correction():
    rows = make_predictions({"base": 60, "a": 62.5, "b": 70, "c": 40}, size=200)

    def evaluate_claim(*names):
        return evaluate_claims(
            [Claim("", "", "gain", rows, [(n, "base") for n in names], ["accuracy"])]
        )

    correct = {n: (part["label"] == part["predicted"]) * 1.0 for n, part in rows.groupby("method")}
    single, corrected = evaluate_claim("a").iloc[0], evaluate_claim("a", "b", "c").iloc[0]
    assert single["p"] == pytest.approx(stats.ttest_rel(correct["a"], correct["base"]).pvalue)
    assert corrected["p"] == pytest.approx(3 * single["p"])
    assert (single["finding"], corrected["finding"]) == (HOLDS, OPEN)
    assert corrected[["verdict", "for", "against", "unclear"]].tolist() == [PARTLY, 1, 1, 1]
    assert (single["strict rule"], corrected["strict rule"]) == (HOLDS, FAILS)
    assert corrected["reason"].startswith("“b” beats “base” by 10.0 [")
    assert ", but “c” trails “base” by 20.0 [" in corrected["reason"]


def test_a_verdict_that_depends_on_the_cut_off_is_fragile():
    def make_words(names, gain, size):
        rows = make_predictions({"base": 50, "new": 50 + gain}, size)
        return pd.concat(rows.assign(target=n, item=n + rows["item"].astype(str)) for n in names)

    def evaluate_claim(*parts):
        rows = Protocol(average_over="target", fewest=5).attach(pd.concat(parts))
        return evaluate_claims([Claim("", "", "gain", rows, [("new", "base")], ["accuracy"])]).iloc[
            0
        ]

    common = make_words("abcdef", 10, 100)
    robust, fragile = evaluate_claim(common), evaluate_claim(common, make_words("ghijkl", -50, 4))
    assert robust[["verdict", "fragile", "cut-off 1"]].tolist() == [HOLDS, False, HOLDS]
    assert fragile[["verdict", "fragile", "cut-off 3"]].tolist() == [HOLDS, True, HOLDS]
    assert fragile["cut-off 1"] != HOLDS


def test_a_reason_names_the_weakest_and_the_strongest_comparison():
    rows = make_predictions({"base": 60, "a": 64, "b": 62, "c": 68, "d": 59, "e": 55})

    def get_reason(expects, names):
        claim = Claim("", "", expects, rows, [(n, "base") for n in names], ["accuracy"])
        return evaluate_claims([claim])["reason"][0]

    assert get_reason("gain", "abc").startswith(
        "In the weakest comparison, “b” beats “base” by 2.0"
    )
    assert re.match("“c” beats .* but “e” trails", get_reason("gain", "acde"))
    assert re.match("“e” trails .* but “c” beats", get_reason("no gain", "acde"))
    assert get_reason("no difference", "bde") == "“e” trails “base” by 5.0 [4.2, 5.8] points."


def test_each_alternative_protocol_can_change_a_verdict():
    def make_word(name, gain, size, confirmed=True):
        rows = make_predictions({"base": 50, "new": 50 + gain}, size, target=name)
        return rows.assign(item=name + rows["item"].astype(str), confirmed=confirmed, document=name)

    def evaluate_claim(protocol, *parts):
        claim = Claim("", "", "gain", protocol.attach(pd.concat(parts)), PAIR, ["accuracy"])
        return evaluate_claims([claim]).iloc[0]

    by_word = Protocol(average_over="target", only="confirmed", fewest=5)
    small = [make_word(name, 10, 20) for name in "abcdefghijklmnop"]
    unconfirmed = [make_word(name, -50, 20, False) for name in "vwxyz"]
    row = evaluate_claim(by_word, *small, *unconfirmed)
    assert row[["verdict", "all labels"]].tolist() == [HOLDS, OPEN]
    for protocol in by_word, Protocol():  # the one weighs words alike, the other items
        row = evaluate_claim(protocol, *small, make_word("z", -10, 2000))
        assert {row["verdict"] == HOLDS, row["other weights"] == HOLDS} == {True, False}


def test_single_draws_and_other_rules_are_reported():
    draws = [make_predictions({"base": 60, "new": 60 + g}, draw=n) for n, g in enumerate([0, 2, 2])]
    rows = Protocol(repeats="draw").attach(pd.concat(draws))
    row = evaluate_claims([Claim("", "", "gain", rows, PAIR, ["accuracy"])]).iloc[0]
    assert row[["verdict", "single draws"]].tolist() == [OPEN, "0 of 3"]
    rows = make_predictions({"base": 60, "new": 50, "near": 61}, size=200)
    pairs = [("near", "base"), *PAIR]
    row = evaluate_claims([Claim("", "", "gain", rows, pairs, ["accuracy"])]).iloc[0]
    assert row[["verdict", "unanimous rule", "single draws"]].tolist() == [FAILS, PARTLY, "1 of 1"]


def evaluate_notebook_claims(sign):
    """Return the verdicts on results as the papers describe them (1), or the reverse (-1)."""

    def make_results(levels, **columns):
        return make_predictions({name: 60 + sign * d for name, d in levels.items()}, **columns)

    learners = {"NB-K": 15, "J48": 5, "SMO": 10}
    supervised = {"ZeroR": 0, **learners} | {
        f"{n} with stop words": d - 3 for n, d in learners.items()
    }
    selection = {"NB-K": 0, "NB-K with chi-square": 4, "NB-K + MB-F without chi-square": 2}
    enlarged = {"NB-K": 0, "NB-K + MB-F": 6, "NB-K + BB": 7, "NB-K + MB-F + BB": 8}
    suffix = " (everyday pools)"
    everyday = {name + suffix: level for name, level in enlarged.items()}
    nouns = ["noun", "ontology", "noun and ontology", "noun, else ontology"]
    context = {"baseline": -9, "noun and context": -8, "everything": -8}
    unseen = make_results(dict(zip(nouns, [-4, 4, 4, 4], strict=True)) | context, seen=False)
    seen = make_results(dict(zip(nouns, [4, -4, -4, -4], strict=True)) | context, seen=True)
    files = {
        "cognates_supervised": make_results(supervised, test="in-domain"),
        "cognates_bootstrapping": make_results(selection | enlarged, test="in-domain"),
        "cognates_bilingual": pd.concat(
            make_results(enlarged | everyday, test=test)
            for test in ("in-domain", "news", "everyday")
        ),
        "classifiers_corpus": pd.concat([unseen, seen.assign(item=-1 - seen["item"])]),
    }
    summaries = {}
    namespace = vars(scores) | vars(claims) | {"combinations": combinations, "EVERYDAY": suffix}
    namespace["corpus"] = files["classifiers_corpus"]
    namespace["notebook"] = SimpleNamespace(load=files.get, save_summary=summaries.__setitem__)
    for declaration in read_declarations().values():
        for cell in nbformat.read(declaration.path, 4).cells:
            if "claims" in cell.metadata.get("tags", ()):
                exec(cell.source, dict(namespace))
    return pd.concat(summaries.values()).groupby("claim")["verdict"].first()


def test_each_claim_of_the_paper_has_the_expected_direction():
    assert evaluate_notebook_claims(1).tolist() == [HOLDS] * 12
    reversed_verdicts = evaluate_notebook_claims(-1)
    assert reversed_verdicts.pop("The four noun experiments do not differ") == HOLDS
    assert reversed_verdicts.tolist() == [FAILS] * 11
