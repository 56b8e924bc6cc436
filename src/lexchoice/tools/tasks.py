"""The tasks that `export` writes and `score` scores. Only this module knows their builders."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from lexchoice.errors import LexchoiceError
from lexchoice.models.french.marks import TEST, apply_answer_key
from lexchoice.settings import Study
from lexchoice.tools import scorers
from lexchoice.tools.datasets import examples

INPUT_COLUMNS = "item", "test", "text", "start", "end"


class Task(NamedTuple):
    build_examples: Callable[[Study], pd.DataFrame]
    item_pattern: str  # matches the ids of its items, and so selects the saved files
    select_saved: Callable[[pd.DataFrame], pd.DataFrame]  # the test rows of one such file
    input_columns: tuple[str, ...]  # all that a blind export keeps
    score: scorers.Scorer


def _build_uses(study: Study) -> pd.DataFrame:
    from lexchoice.models.french.running_text import has_labelled_corpora, load_labelled_uses

    if not has_labelled_corpora(study):
        return pd.DataFrame()
    return load_labelled_uses(TEST)[[*INPUT_COLUMNS, "target", "document", "acceptable"]]


def _score_uses(predicted: pd.Series, tables: list[pd.DataFrame]) -> pd.DataFrame:
    return scorers.score_words(
        predicted, tables, lambda rows: apply_answer_key(rows)["label"] == rows["predicted"]
    )


def _build_errors(study: Study) -> pd.DataFrame:
    from lexchoice.models.chinese.evaluation import build_test_examples

    if not study.tagged_essays:
        return pd.DataFrame()
    rows = build_test_examples(study).query("test == 'essays'")
    return rows[[*INPUT_COLUMNS, "document", "label", "error", "corrections"]]


def _select_saved_errors(rows: pd.DataFrame) -> pd.DataFrame:
    from lexchoice.models.chinese.candidates import CLASSIFIER_KINDS

    rows = rows.query("test == 'essays'")
    return rows.assign(is_classifier=rows["kind"].isin(CLASSIFIER_KINDS))


TASKS = {
    "cognates": Task(
        lambda study: examples("cognates", study),
        "fr-[0-9a-f]{10}",
        lambda rows: rows,
        (*INPUT_COLUMNS, "target", "cognate", "false friends"),
        scorers.score_labels,
    ),
    "classifiers": Task(
        lambda study: examples("classifiers", study),
        "zh-[0-9a-f]{10}",
        lambda rows: rows,
        (*INPUT_COLUMNS, "target"),
        scorers.score_labels,
    ),
    "french-uses": Task(
        _build_uses,
        "[0-9a-f]{16}-[0-9]+-[0-9]+",
        lambda rows: rows,
        (*INPUT_COLUMNS, "target"),
        _score_uses,
    ),
    "learner-errors": Task(
        _build_errors, "zh-[0-9]+-[0-9]+", _select_saved_errors, INPUT_COLUMNS, scorers.score_flags
    ),
}


def select_tasks(name: str | None) -> dict[str, Task]:
    """Return the task `name`, or all tasks if it is None."""
    if name is not None and name not in TASKS:
        raise LexchoiceError(f"There is no task `{name}`; choose from {', '.join(TASKS)}.")
    return TASKS if name is None else {name: TASKS[name]}
