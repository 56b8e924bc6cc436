"""Scores, intervals and paired tests for tables of per-item predictions."""

from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.outcomes import ACCURACY, BALANCED, METRICS, Estimate, Outcomes
from lexchoice.labels import SENSES
from lexchoice.text import normalize_text


def filter_rows(rows: pd.DataFrame, **values: Any) -> pd.DataFrame:
    """
    >>> filter_rows(pd.DataFrame({"test": ["news", "everyday"]}), test="news").shape
    (1, 1)
    """
    for column, value in values.items():
        rows = rows[rows[column] == value]
    return rows


def select_scored_rows(
    rows: pd.DataFrame, confirmed: bool = True, fewest: int | None = None
) -> pd.DataFrame:
    """Return the rows of one test set that enter its scores; `compare` explains the parameters."""
    return rows.take(Outcomes.from_rows(rows).select_scored(confirmed, fewest).indices)


def estimate_score(rows: pd.DataFrame, metric: str) -> Estimate:
    """Score all of one method's `rows`."""
    outcomes = Outcomes.from_rows(rows)
    return outcomes.estimate_score(outcomes.compute_correctness(), metric)


def estimate_gain(one: pd.DataFrame, other: pd.DataFrame, metric: str, tests: int = 1) -> Estimate:
    """Estimate by how many points all rows of `one` beat those of `other`, as one of `tests`."""
    rows = pd.concat([one.assign(method="one"), other.assign(method="other")])
    return Outcomes.from_rows(rows).pair_methods().estimate_gain("one", "other", metric, tests)


def pair_methods(predictions: pd.DataFrame, names: Collection[str]) -> Outcomes:
    """Return the outcomes of the named methods, aligned by item."""
    return Outcomes.from_rows(predictions[predictions["method"].isin(names)]).pair_methods()


def estimate_difference(
    predictions: pd.DataFrame, one: str, other: str, metric: str, tests: int = 1
) -> Estimate:
    """Estimate the gain of one named method over another, on the scored items of one test set."""
    scored = pair_methods(predictions, [one, other]).select_scored()
    return scored.estimate_gain(one, other, metric, tests)


def compare(
    predictions: pd.DataFrame,
    baseline: str | None = None,
    confirmed: bool = True,
    fewest: int | None = None,
) -> pd.DataFrame:
    """Score each method on each test set under the predictions' `Protocol`.

    Parameters
    ----------
    predictions : pandas.DataFrame
        The result of `evaluate` or `beside_saved`. Within a test set, all methods need the same
        items. An empty `predicted` is an abstention, which counts as wrong.
    baseline : str, optional
        Name of the method against which the others are tested.
    confirmed : bool, default True
        Whether to score only the rows that the protocol's `only` column selects.
    fewest : int, optional
        Overrides the protocol's `fewest`; 0 scores every word.

    Returns
    -------
    pandas.DataFrame
        A row for each test set and method: the numbers of `words` and `items` scored, and
        `accuracy` and `balanced accuracy` in percent. A `baseline` adds `accuracy gain`,
        `balanced gain`, `accuracy p` and `balanced p`. A score or gain `x` has its 95% interval
        in `x low` and `x high`.

    Examples
    --------
    >>> compare(lexchoice.evaluate(methods, examples), baseline="NB-K")  # doctest: +SKIP
    """
    outcomes = Outcomes.from_rows(predictions)
    names = outcomes.encode_column("method")[1]
    if baseline is not None and baseline not in names:
        raise LexchoiceError(f"No method is called `{baseline}`: {', '.join(map(str, names))}.")
    _validate_answers(outcomes)
    return pd.DataFrame(score_methods(outcomes, baseline, confirmed, fewest))


def score_methods(
    outcomes: Outcomes, baseline: str | None, confirmed: bool = True, fewest: int | None = None
) -> Iterator[dict[str, object]]:
    """Yield the rows of the table that `compare` returns."""
    protocol = outcomes.protocol
    for test, test_outcomes in outcomes.split_by("test" if "test" in outcomes.rows else None):
        scored = test_outcomes.pair_methods().select_scored(confirmed, fewest)
        if not len(scored.indices):
            continue
        sizes = (
            {"words": scored.count_values(protocol.average_over)} if protocol.average_over else {}
        )
        sizes["items"] = len(scored.indices) // scored.count_values(protocol.repeats)
        for name, correct in scored.correct.items():
            row = {"test": test, "method": name, **sizes}
            for metric in METRICS:
                row |= scored.estimate_score(correct, metric).columns(metric)
            for metric, prefix in (ACCURACY, "accuracy"), (BALANCED, "balanced"):
                if baseline is not None:
                    gain = (
                        Estimate()
                        if name == baseline
                        else scored.estimate_gain(name, baseline, metric)
                    )
                    row |= gain.columns(f"{prefix} gain") | {f"{prefix} p": gain.p}
            yield row


def _validate_answers(outcomes: Outcomes) -> None:
    """Reject answers that differ from the labels in type or spelling: they would score 0."""
    labels, values = set(outcomes.encode_column("label")[1]), outcomes.encode_column("predicted")[1]
    spellings = {normalize_text(str(label)).casefold() for label in labels}
    kinds = {isinstance(label, str) for label in labels}
    for name, method in outcomes.split_by("method"):
        answers = {values[code] for code in pd.unique(method.get_codes("predicted")) if code >= 0}
        for answer in sorted(answers - labels - {""}, key=str):
            if (
                isinstance(answer, str) not in kinds
                or normalize_text(str(answer)).casefold() in spellings
                or (labels <= {*SENSES} and answers.isdisjoint(SENSES))
            ):
                example = min(labels, key=str)
                raise LexchoiceError(
                    f"`{name}` answers {answer!r}, but labels look like {example!r}."
                )
