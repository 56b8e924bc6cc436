"""Our results in the layout and metric of each paper.

An experiment's notebook publishes its table, and the findings notebook shows it again.
"""

from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd

from lexchoice.evaluation.outcomes import ACCURACY, Outcomes
from lexchoice.wordlist import get_paper_words

EVERYDAY = " (everyday pools)"  # the suffix of a method that uses those pools
BOOTSTRAPPING_COLUMNS = {
    "NB-K": "French seeds",
    "NB-K + MB-F": "+ MB-F",
    "NB-K + BB": "+ BB",
    "NB-K + MB-F + BB": "+ both",
    "NB-K on English": "English seeds",
    "NB-K + MB-E": "+ MB-E",
}
EXPERIMENTS = {
    "baseline": "baseline",
    "noun": "1 noun",
    "ontology": "2 ontology",
    "noun and ontology": "3 noun and ontology",
    "noun, else ontology": "4 noun, else ontology",
    "noun and context": "5 noun and context",
    "everything": "6 everything",
}


class TableArguments(TypedDict):
    """Keyword arguments of `Notebook.table`."""

    frame: pd.DataFrame
    caption: str
    neural: bool
    formats: NotRequired[dict[str, str]]


def _tabulate_words(
    predictions: pd.DataFrame, test: str, columns: dict[str, str], with_words: bool = True
) -> pd.DataFrame:
    """Accuracy on each of the paper's words that has both senses, their mean, and the mean of all
    scored words if those are others. `columns` maps each method to its header."""
    rows = predictions[(predictions["test"] == test) & predictions["method"].isin(columns)]
    outcomes = Outcomes.from_rows(rows).pair_methods()
    words = [word.french for word in get_paper_words()]
    is_listed = np.array([word in words for word in outcomes.encode_column("target")[1]], bool)
    listed = outcomes.select(is_listed[outcomes.get_codes("target")]).select_scored(fewest=1)
    parts = dict(sorted(listed.split_by("target"), key=lambda pair: pair[0])) if with_words else {}
    parts[f"mean, the paper's words ({listed.count_values('target')})"] = listed
    if not np.array_equal(listed.indices, (scored := outcomes.select_scored()).indices):
        parts[f"mean, all words ({scored.count_values('target')})"] = scored
    scores = {
        label: {columns[m]: part.estimate_score(x, ACCURACY).value for m, x in part.correct.items()}
        for label, part in parts.items()
        if len(part.indices)
    }
    return pd.DataFrame.from_dict(scores, "index").rename_axis("word")


def tabulate_supervised(predictions: pd.DataFrame) -> TableArguments:
    columns = {name: name for name in ("ZeroR", "NB-K", "J48", "SMO")}
    return TableArguments(
        frame=_tabulate_words(predictions, "in-domain", columns),
        caption="Frunza and Inkpen's supervised experiment on our corpora: in-domain accuracy (%). "
        "The seeds are balanced, so ZeroR averages about 50%. Our copy of the paper lacks its "
        "result tables, so we have no published figures to compare with.",
        neural=False,
    )


def tabulate_bootstrapping(french: pd.DataFrame, english: pd.DataFrame) -> TableArguments:
    """`french` and `english` are the predictions on each side of the same items."""
    tables, methods = {}, {*french["method"].unique(), *english["method"].unique()}
    for test in french["test"].unique():
        suffix = EVERYDAY if test == "everyday" else ""
        columns = {
            (name + suffix if name + suffix in methods else name): header
            for name, header in BOOTSTRAPPING_COLUMNS.items()
        }
        sides = (_tabulate_words(x, test, columns, test == "in-domain") for x in (french, english))
        tables[test] = pd.concat(sides, axis=1)
    pools = "; for the everyday test set, it is everyday text" * (f"NB-K + BB{EVERYDAY}" in methods)
    return TableArguments(
        frame=pd.concat(tables, names=["test set"]),
        caption="Frunza and Inkpen's bootstrapping experiments on our corpora: accuracy (%) of "
        "NB-K on the seeds alone, and with monolingual (MB-F), bilingual (BB) or both kinds of "
        "bootstrapping. The last two columns are trained and tested on the English sides. The "
        f"unlabelled text is news{pools}. Parentheses count the words that have enough test "
        "items of both senses.",
        neural=True,
    )


def tabulate_classifiers(comparison: pd.DataFrame) -> TableArguments:
    """`comparison` is the saved summary `classifiers_beside_paper`."""
    table = comparison.replace({"method": EXPERIMENTS}).rename(columns={"method": "experiment"})
    table = table.rename(columns=lambda name: name.replace(", all", ", all nouns"))
    return TableArguments(
        frame=table,
        caption="Guo and Zhong's six experiments: accuracy (%) as published, and ours on a sample "
        "of the same size from another corpus, with 95% intervals. “Seen twice” keeps the nouns "
        "that occur at least twice. Our copy of their table lacks the baseline and the header, so "
        "the order of its columns is inferred.",
        neural=False,
        formats=dict.fromkeys(table.filter(like="published"), ".2f"),
    )
