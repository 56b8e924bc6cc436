"""The `score` command: an external system's answers, scored beside the saved methods."""

import json
import re
from pathlib import Path

import pandas as pd

from lexchoice.decoding import decode_text, format_encoding_hint
from lexchoice.errors import LexchoiceError, log_message
from lexchoice.evaluation.baselines import read_baselines
from lexchoice.reporting.manifest import get_results_directory
from lexchoice.reporting.record import read_record
from lexchoice.reporting.table import Table
from lexchoice.text import normalize_text
from lexchoice.tools.io.documents import check_size
from lexchoice.tools.io.tabular import read_table
from lexchoice.tools.scorers import describe_values, reject_values
from lexchoice.tools.tasks import select_tasks

COLUMNS = "item", "predicted"
FENCE = "```"  # a language model often wraps its answer in a Markdown code block
JSON_START = re.compile(rf"\s*(?:{FENCE}\w*\s*)?(?:\[\s*)?\{{")


def read_answers(content: bytes, name: str, encoding: str) -> pd.DataFrame:
    """Read `item` and `predicted` as text from JSON Lines, a CSV file or a workbook."""
    if not JSON_START.match(content[:1000].replace(b"\0", b"").decode("ascii", "ignore")):
        return read_table(content, name, COLUMNS, encoding)
    check_size(len(content), name)
    text, rows = decode_text(content, encoding, name, format_encoding_hint("--encoding")), []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            record = json.loads(line)
        except ValueError, RecursionError:
            record = None
        match record:
            case {"item": str(item), "predicted": str() | int() | None as answer}:
                rows.append((item, "" if answer is None else str(answer)))
            case _ if line.strip() and not line.startswith(FENCE):
                raise LexchoiceError(
                    f"{name}, line {number}: expected one JSON object with a string `item`, and a "
                    "string, boolean or null `predicted`."
                )
    return pd.DataFrame(rows, columns=COLUMNS)


def score_predictions(
    answers: pd.DataFrame, report: Path | None = None, task_name: str | None = None
) -> dict[str, pd.DataFrame]:
    """Return a table of scores for each task that has items in `answers`, or for `task_name`."""
    tasks = select_tasks(task_name)
    if answers.empty:
        raise LexchoiceError("The file has no row to score.")
    answers = answers.rename(columns=lambda name: normalize_text(str(name)).lower())
    items = answers["item"].astype(str).map(normalize_text).str.lower()
    predicted = answers["predicted"].fillna("").astype(str).map(normalize_text).set_axis(items)
    if empty_count := items.fillna("").eq("").sum():
        raise LexchoiceError(f"The `item` is empty in {empty_count} of {len(items)} rows.")
    reject_values(items[items.duplicated()], "The item {} is repeated.")
    if task_name:
        is_selected = items.str.fullmatch(tasks[task_name].item_pattern)
        if not is_selected.any():
            raise LexchoiceError(f"The file has no item of the task `{task_name}`.")
        if len(skipped := items[~is_selected]):
            log_message(f"Skipping {describe_values(skipped)}: not of the task `{task_name}`.")
        items = items[is_selected]

    tables, selections = read_baselines(report), {}
    for name, task in tasks.items():
        if items.str.fullmatch(task.item_pattern).any():
            matches = (t for t in tables if t["item"][:1].str.fullmatch(task.item_pattern).any())
            saved = [*map(task.select_saved, matches)]
            is_known = items.isin({item for table in saved for item in table["item"].unique()})
            selections[name], items = (predicted[items[is_known]], saved), items[~is_known]
    reject_values(items, "The item {} is unknown; `lexchoice export` lists them.")
    return {name: _round_scores(tasks[name].score(*inputs)) for name, inputs in selections.items()}


def _round_scores(table: pd.DataFrame) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    table = table.round({name: 4 for name in table if not name.endswith(" p")})
    table.update(table.filter(regex=" p$").map(lambda p: float(f"{p:.3g}")))
    return table.astype(dict.fromkeys(table.filter(["words", "answered", "abstentions"]), "Int64"))


def format_latex(scores: dict[str, pd.DataFrame], report: Path | None = None) -> str:
    """Return a LaTeX float for each task, under the signature of `report`."""
    signature = read_record(get_results_directory(report)).signature
    caption = "Scores (%) on the task {}, with 95% intervals. A gain is over the first method."
    return "\n".join(
        Table(table, f"score-{name}", caption.format(name), signature).to_latex()
        for name, table in scores.items()
    )
