"""A scorer for each type of answer: a label, an English word, or a flag.

Each takes the system's answers, indexed by item, and the saved predictions of the task. It returns
a row for the system and for each saved method, with that method's gain over the system.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import pandas as pd

from lexchoice.classifiers.inventory import CLASSIFIERS
from lexchoice.errors import LexchoiceError, log_message
from lexchoice.evaluation.baselines import append_baselines
from lexchoice.evaluation.coverage import estimate_rate, select_most_confident
from lexchoice.evaluation.outcomes import Outcomes
from lexchoice.evaluation.protocol import BOOLEANS, Protocol
from lexchoice.evaluation.scores import score_methods
from lexchoice.evaluation.views import pick

type Scorer = Callable[[pd.Series, list[pd.DataFrame]], pd.DataFrame]
SYSTEM_NAME = "your system"
FLAGS = BOOLEANS | {"yes": True, "no": False, "": False}


def score_labels(predicted: pd.Series, tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Score accuracy on each test set. An empty answer is an abstention, which counts as wrong."""
    scores = []
    for table in tables:
        rows = table[table["item"].isin(predicted.index)].drop_duplicates("item")
        if rows.empty:
            continue
        answers = predicted[rows["item"]].str.upper()
        predicted = predicted.drop(answers.index)
        labels = set(table["label"].unique())
        expected = " or ".join(sorted(labels))
        if labels & CLASSIFIERS:
            labels, expected = labels | CLASSIFIERS, "a classifier in simplified characters"
        unknown = answers[~answers.isin({"", *labels})]
        reject_values(unknown, f"The label {{}} is unknown; expected {expected}.")
        rows = rows.assign(method=SYSTEM_NAME, predicted=answers.to_numpy())
        for test, test_rows in append_baselines(rows, tables).groupby("test", sort=False):
            scores += _score_test_set(str(test), test_rows)
    return pd.concat(scores, ignore_index=True)


def score_words(
    predicted: pd.Series,
    tables: list[pd.DataFrame],
    is_acceptable: Callable[[pd.DataFrame], pd.Series],
) -> pd.DataFrame:
    """Score at equal coverage: each saved method gives only its most confident answers."""
    rows = _join_system(predicted.str.lower(), tables)
    is_system = rows["method"] == SYSTEM_NAME
    is_answered = is_system & (rows["predicted"] != "")
    count = int(is_answered.sum())
    is_answered |= rows.index.isin(select_most_confident(rows[~is_system], count).index)
    is_right = is_answered & is_acceptable(rows)
    table = _compare_rates(rows, is_right, "accuracy").assign(test="every use", answered=count)
    wrong = pd.DataFrame(
        estimate_rate(rows[is_answered & (rows["method"] == name)], ~is_right).columns("wrong")
        for name in table["method"]
    )
    columns = "test", "method", "items", "answered", "wrong", "accuracy"
    return pick(table.join(wrong), *columns, "accuracy gain", "accuracy p")


def score_flags(predicted: pd.Series, tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Score the share of items flagged: recall on the errors, false positives on the others."""
    flags = predicted.str.lower().map(FLAGS)
    reject_values(predicted[flags.isna()], "The label {} is unknown; expected true or false.")
    rows = _join_system(flags.astype(bool), tables)

    def split_rows() -> Iterator[tuple[str, pd.DataFrame]]:
        errors, correct = rows[rows["label"]], rows[~rows["label"]]
        yield "errors", errors
        yield from ((f"errors: {kind}", part) for kind, part in errors.groupby("error"))
        yield "correct classifiers", correct[correct["is_classifier"]]
        yield "other correct spans", correct[~correct["is_classifier"]]

    table = pd.concat(
        _compare_rates(part, part["predicted"], "flagged").assign(test=name)
        for name, part in split_rows()
        if len(part)
    )
    return pick(table, "test", "method", "items", "flagged", "flagged gain", "flagged p")


def _join_system(predicted: pd.Series, tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Return the system's rows, then those of each saved method that has all of its items."""
    rows = pd.concat(tables).drop_duplicates(["method", "item"])
    rows = rows[rows["item"].isin(predicted.index)]
    system = rows.drop_duplicates("item")
    system = system.assign(method=SYSTEM_NAME, predicted=predicted[system["item"]].to_numpy())
    is_complete = rows.groupby("method")["item"].transform("size") == len(system)
    return Protocol().attach(pd.concat([system, rows[is_complete]], ignore_index=True))


def _compare_rates(rows: pd.DataFrame, outcome: pd.Series, name: str) -> pd.DataFrame:
    """Return each method's rate of `outcome` as the column `name`, with its paired test."""
    outcomes = Outcomes.from_rows(rows.assign(test="all", label=True, predicted=outcome))
    table = pd.DataFrame(score_methods(outcomes, SYSTEM_NAME))
    return table.rename(columns=lambda column: column.replace("accuracy", name))


def _score_test_set(test: str, rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Score under the protocol and, if that excludes any item, also with equal weight for all."""
    outcomes = Outcomes.from_rows(rows)
    scored, protocol = outcomes.select_scored(), outcomes.protocol
    selections = {test: scored} if len(scored.indices) else {}
    if len(scored.indices) < len(rows):
        selections[f"{test}, all given items"] = replace(outcomes, protocol=Protocol())
        given = rows[rows["method"] == SYSTEM_NAME]
        excluded = given[~given["item"].isin(rows["item"].take(scored.indices))]
        is_confirmed = excluded[protocol.only] if protocol.only else excluded["item"].notna()
        causes = {
            f"that are not `{protocol.only}`": excluded["item"][~is_confirmed],
            f"of words with fewer than {protocol.fewest} items of a sense": excluded["item"][
                is_confirmed
            ],
        }
        counts = (
            f"{len(x):,} {cause}, {describe_values(x)}" for cause, x in causes.items() if len(x)
        )
        log_message(
            f"Of your {len(given):,} {test} items, the protocol excludes {', and '.join(counts)}. "
            f"The rows “{test}, all given items” count every item."
        )
    tables = []
    for name, selection in selections.items():
        table = pd.DataFrame(score_methods(selection, SYSTEM_NAME, fewest=0)).assign(test=name)
        selected = rows.take(selection.indices)
        abstentions = selected["predicted"].eq("").groupby(selected["method"]).sum()
        tables.append(table.assign(abstentions=table["method"].map(abstentions)))
    return tables


def describe_values(values: pd.Series) -> str:
    return f"“{values.iloc[0]}”" + (f" (and {len(values) - 1:,} more)" if len(values) > 1 else "")


def reject_values(values: pd.Series, message: str) -> None:
    if len(values):
        raise LexchoiceError(message.format(describe_values(values)))
