"""The `export` command: each task's examples as CSV."""

from pathlib import Path

import pandas as pd

from lexchoice.errors import LexchoiceError, log_message
from lexchoice.settings import Study
from lexchoice.storage.csv_files import escape_formula, format_csv
from lexchoice.storage.files import write_atomically
from lexchoice.tools.tasks import select_tasks


def export_examples(
    study: Study, directory: Path, task_name: str | None = None, is_blind: bool = False
) -> None:
    """Write `TASK.csv` for each task, unless one of those files exists with other content.

    They need no column `protocol`: `Protocol.of` resolves it from the item ids.
    """
    contents = {}
    for name, task in select_tasks(task_name).items():
        rows = task.build_examples(study).drop(columns="protocol", errors="ignore")
        if rows.empty:
            if task_name:
                raise LexchoiceError(f"This study has no examples of the task `{name}`.")
            log_message(f"Skipping the task `{name}`: this study has no examples of it.")
            continue
        if is_blind:  # sorted, because the order of the examples can follow their labels
            rows = rows.loc[rows["test"] != "", list(task.input_columns)].sort_values("item")
        text = format_csv(rows.columns, _escape_formulas(rows).itertuples(index=False))
        contents[directory / f"{name}.csv"] = text.encode("utf-8")
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise LexchoiceError(f"{path} exists with other content; choose another directory.")
    for path, content in contents.items():
        write_atomically(path, content)


def _escape_formulas(rows: pd.DataFrame) -> pd.DataFrame:
    """Prefix each text that a spreadsheet would evaluate with an apostrophe; shift its offsets."""
    text = rows["text"].map(escape_formula)
    shift = text.str.len() - rows["text"].str.len()
    return rows.assign(text=text, start=rows["start"] + shift, end=rows["end"] + shift)
