"""The comparison of a report with one recomputed from raw data."""

import csv
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from lexchoice import paths
from lexchoice.errors import LexchoiceError
from lexchoice.evaluation import saved
from lexchoice.reporting.manifest import VERSION, check_files, read_manifest
from lexchoice.reporting.run import run_report
from lexchoice.reporting.table import is_p_value
from lexchoice.settings import Study

TOLERANCE_POINTS = 2.0  # a neural result may move this far, or by 5% of a count,
TOLERANCE_OF_INTERVAL = 0.3  # or by this share of its interval: 3 standard errors if 2% flip
MAX_CHANGED_SHARE = 0.05  # of a neural notebook's answers
NUMBER = re.compile(r"[-−]?\d+(?:\.\d+)?")


def verify_report(
    study: Study,
    directory: Path,
    notebooks: Path | None = None,
    verify_models: Callable[[], list[str]] = list,
) -> list[str]:
    """The differences between the report in `directory` and a run with an empty cache.

    For the default study and notebooks, `verify_models` adds those of the shipped models.
    """
    if not any(directory.glob("tables/*.csv")):
        raise LexchoiceError(f"{directory} holds no tables to verify.")
    if (version := read_manifest(directory).version) < VERSION:
        raise LexchoiceError(
            f"{directory} has format version {version}; only the release that wrote it can "
            "reproduce it."
        )
    check_files(directory, "tables/", "predictions/")
    (data_directory := paths.get_data_directory()).mkdir(parents=True, exist_ok=True)
    previous_cache = os.environ.get("LEXCHOICE_CACHE", "")
    with TemporaryDirectory(prefix=".verify-", dir=data_directory) as temporary:
        os.environ["LEXCHOICE_CACHE"] = str(Path(temporary, "interim"))
        try:
            recomputed = run_report(study, Path(temporary, "report"), notebooks)
            differences = list(compare_reports(directory, recomputed))
            is_default = dict(study) == dict(Study()) and notebooks is None
            return differences + verify_models() if is_default else differences
        finally:
            os.environ["LEXCHOICE_CACHE"] = previous_cache


def compare_reports(stored: Path, recomputed: Path) -> Iterator[str]:
    neural = read_manifest(recomputed).neural
    comparers = {"tables/*.csv": _compare_tables, "predictions/*.parquet": _compare_predictions}
    for pattern, compare in comparers.items():
        old = {path.relative_to(stored).as_posix() for path in stored.glob(pattern)}
        new = {path.relative_to(recomputed).as_posix() for path in recomputed.glob(pattern)}
        for name in sorted(old | new):
            if name in old and name in new:
                is_neural = Path(name).name.removesuffix(".csv") in neural
                differences = compare(stored / name, recomputed / name, is_neural)
                yield from (f"{name}: {difference}" for difference in differences)
            else:
                yield f"{name}: only in the {'stored' if name in old else 'recomputed'} report"


def _compare_predictions(stored: Path, recomputed: Path, neural: bool) -> Iterator[str]:
    """The items, their labels and the answers. Probabilities show in the tables."""
    old, new = (
        saved.read(path).filter(["method", "item", "label", "predicted"]).astype(str).fillna("")
        for path in (stored, recomputed)
    )
    changed = old["predicted"].ne(new["predicted"]).sum()
    if not old.drop(columns="predicted").equals(new.drop(columns="predicted")):
        yield "its methods, items or labels differ"
    elif changed > neural * MAX_CHANGED_SHARE * len(old):
        yield f"{changed:,} of {len(old):,} answers differ"


def _compare_tables(stored: Path, recomputed: Path, neural: bool) -> Iterator[str]:
    old, new = _read_rows(stored), _read_rows(recomputed)
    if old[:1] != new[:1] or list(map(len, old)) != list(map(len, new)):
        yield "its columns or its number of rows differ"
        return
    for number, rows in enumerate(zip(old[1:], new[1:], strict=True), 1):
        cells = dict(zip(old[0], rows[0], strict=True))
        for column, old_cell, new_cell in zip(new[0], *rows, strict=True):
            if old_cell == new_cell or "seconds" in column or "a second" in column:
                continue
            if not (neural and _is_within_tolerance(column, cells, new_cell)):
                yield f"row {number}, {column}: was {old_cell}, now {new_cell}"


def _read_rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def _parse_number(text: str) -> float:
    return float(text.replace("−", "-"))


def _measure_interval(column: str, cells: dict[str, str]) -> float:
    """The width of the interval in the cell or in its `low` and `high` columns; else 0."""
    name = re.sub(" (low|high)$", "", column)
    bounds = [cells.get(f"{name} {bound}", "") for bound in ("low", "high")]
    if inline := re.search(r"\[(\S+), (\S+)\]", cells[column]):
        bounds = list(inline.groups())
    low, high = map(_parse_number, bounds) if all(map(NUMBER.fullmatch, bounds)) else (0, 0)
    return high - low


def _is_within_tolerance(column: str, cells: dict[str, str], new_cell: str) -> bool:
    """The same words, around numbers that are within the tolerance."""
    old_cell = cells[column]
    points = max(TOLERANCE_POINTS, TOLERANCE_OF_INTERVAL * _measure_interval(column, cells))
    old_numbers, new_numbers = NUMBER.findall(old_cell), NUMBER.findall(new_cell)
    if NUMBER.sub("#", old_cell) != NUMBER.sub("#", new_cell) or column == "signature":
        return False
    for old_text, new_text in zip(old_numbers, new_numbers, strict=True):
        old, new = _parse_number(old_text), _parse_number(new_text)
        if is_p_value(column):
            # One changed answer can move a p-value far, so only a reversed conclusion counts.
            return not (min(old, new) < 0.01 and max(old, new) > 0.1)
        if abs(old - new) > (max(0.05 * old, TOLERANCE_POINTS) if old_text.isdigit() else points):
            return False
    return True
