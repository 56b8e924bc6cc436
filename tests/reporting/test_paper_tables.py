import pandas as pd
import pytest

from lexchoice.evaluation.protocol import COGNATE_PROTOCOL
from lexchoice.reporting import paper_tables
from lexchoice.reporting.table import Table, flatten_frame


def make_predictions(method, correct_by_word, test="in-domain"):
    """Twenty items of each word, of which `method` answers the given number correctly."""
    rows = [
        (f"{test}-{word}-{index}", word, label, label if index < correct_count else "")
        for word, correct_count in correct_by_word.items()
        for index, label in enumerate(["COG", "FF"] * 10)
    ]
    rows = pd.DataFrame(rows, columns=["item", "target", "label", "predicted"])
    rows = rows.assign(method=method, test=test, document=rows["item"], confirmed=True)
    return COGNATE_PROTOCOL.attach(rows)


def test_the_supervised_table_has_the_papers_words_and_both_means():
    predictions = pd.concat(
        make_predictions(name, {"route": 10, "note": count, "pièce": 6})
        for name, count in {"ZeroR": 8, "NB-K": 20, "another": 0}.items()
    )
    assert Table(
        flatten_frame(paper_tables.tabulate_supervised(predictions)["frame"])
    ).to_rows() == [
        ["word", "ZeroR", "NB-K"],
        ["note", "40.0", "100.0"],
        ["route", "50.0", "50.0"],
        ["mean, the paper's words (2)", "45.0", "75.0"],
        ["mean, all words (3)", "40.0", "60.0"],
    ]


def test_a_study_without_the_papers_words_gets_only_its_mean():
    table = paper_tables.tabulate_supervised(make_predictions("NB-K", {"pièce": 6}))["frame"]
    assert table["NB-K"].to_dict() == {"mean, all words (1)": pytest.approx(30)}


def test_only_the_everyday_test_set_uses_the_everyday_pools():
    def make_side(counts):
        return pd.concat(
            make_predictions(name, {"note": count}, test)
            for name, count in counts.items()
            for test in ("news", "everyday")
        )

    french = make_side({"NB-K": 10, "NB-K + BB": 12, "NB-K + BB (everyday pools)": 14})
    table = paper_tables.tabulate_bootstrapping(french, make_side({"NB-K + MB-E": 16}))["frame"]
    assert list(table) == ["French seeds", "+ BB", "+ MB-E"]
    assert table.round(6).to_numpy().tolist() == [[50, 60, 80], [50, 70, 80]]


def test_published_figures_keep_their_decimals_under_their_experiment_numbers():
    comparison = pd.DataFrame({"method": ["noun, else ontology"], "published, all": [58.71]})
    arguments = paper_tables.tabulate_classifiers(comparison)
    assert Table(arguments["frame"], formats=arguments["formats"]).to_rows() == [
        ["experiment", "published, all nouns"],
        ["4 noun, else ontology", "58.71"],
    ]
