"""Cross-validation: named methods and a table of examples in, a prediction for each item out."""

import pickle
import traceback
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone

from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.fitting import (
    accepts_object_columns,
    call_method,
    call_once,
    fit_copy,
    memoize_calls,
)
from lexchoice.evaluation.protocol import COLUMN, Protocol, fill_empty, parse_booleans
from lexchoice.parallel import run_parallel, track_progress
from lexchoice.storage.cache import get_entry_path, load_or_compute
from lexchoice.storage.fingerprint import Fingerprinter, compute_fingerprint

REQUIRED_COLUMNS = ["item", "document", "target", "text", "start", "end", "label", "fold"]
DEFAULT_COLUMNS = {"test": "all", "train": True}
VECTORIZER_HINT = (
    " A method gets the whole table. To give a vectoriser the column `text`, wrap it: "
    'make_column_transformer((TfidfVectorizer(), "text")), from sklearn.compose.'
)
type Answers = dict[str, pd.DataFrame]  # by method, in the order of the task's test indices
type WarningMessages = dict[tuple[type[Warning], str, int], str]  # by category, file and line


class _FoldAnswers(NamedTuple):
    predicted: list[Any]
    probabilities: NDArray | None
    details: pd.DataFrame | None


@dataclass
class _Task:
    """The unit of parallel work and of caching: all folds of one group, or else a single fold."""

    methods: dict[str, Any]
    rows: pd.DataFrame
    labels: NDArray
    splits: list[tuple[NDArray, NDArray]]  # training and test indices into `rows`
    hidden: list[str]
    digest: str  # of everything but the methods

    def select_methods(self, names: Collection[str]) -> _Task:
        return replace(self, methods={name: self.methods[name] for name in names})

    def run(self) -> tuple[Answers, WarningMessages]:
        rows, labels = self.rows, self.labels
        masks = {name: pd.api.types.is_bool_dtype(rows[name]) or "" for name in self.hidden}
        if all(map(accepts_object_columns, self.methods.values())):  # one block is faster to take
            rows = pd.DataFrame(rows.to_numpy(object), None, rows.columns.astype(object), object)
        tests = rows.take(np.concatenate([indices for _, indices in self.splits])).assign(**masks)
        folds: dict[str, list[_FoldAnswers]] = {name: [] for name in self.methods}
        memo, offset = None, 0
        with warnings.catch_warnings(record=True) as caught:
            for number, (train_indices, test_indices) in enumerate(self.splits):
                train, train_labels = _take_rows(rows, train_indices), labels[train_indices]
                test = tests[offset : (offset := offset + len(test_indices))]
                test.index = pd.RangeIndex(len(test))
                with (
                    memoize_calls(memo) as memo,
                    config_context(skip_parameter_validation=number > 0),
                ):
                    for name, method in self.methods.items():
                        folds[name].append(_predict_fold(name, method, train, train_labels, test))
        messages = {(w.category, w.filename, w.lineno): str(w.message) for w in caught}
        return {name: _join_folds(name, parts) for name, parts in folds.items()}, messages


def evaluate(
    methods: Mapping[str, Any], examples: pd.DataFrame, cache: bool = True
) -> pd.DataFrame:
    """Cross-validate scikit-learn estimators under the examples' `Protocol`.

    For each fold, a copy of each estimator is fitted on the other folds' rows whose `train` is
    true, and predicts the fold's rows whose `test` names a test set.

    Parameters
    ----------
    methods : mapping of str to estimator
        Estimators by name. `fit` and `predict` receive a DataFrame without `label`.
    examples : pandas.DataFrame
        Rows as `lexchoice.examples` returns them. `test` and `train` are optional.
    cache : bool, default True
        Whether to store and reuse predictions. Disable it if an estimator opens a file itself.

    Returns
    -------
    pandas.DataFrame
        A row for each method and test item, with `label` and `predicted`; `probability` if the
        estimator has `predict_proba`; and the columns of its `details(rows)`, if it has that.

    Examples
    --------
    >>> evaluate({"mine": pipeline}, lexchoice.examples("cognates"))  # doctest: +SKIP
    """
    protocol = Protocol.of(examples)
    examples = _validate_inputs(methods, examples, protocol)
    indices, tasks = zip(*_plan_tasks(methods, examples, protocol), strict=True)
    try:
        results = _run_tasks(tasks, cache)
    except KeyboardInterrupt:
        hint = "Finished tasks are cached, so the same call resumes." if cache else ""
        raise KeyboardInterrupt(hint) from None

    test_indices = np.concatenate(indices)
    order = test_indices.argsort()
    protocol_columns = protocol.unit, protocol.average_over, protocol.repeats, protocol.only
    names = ["item", "document", "target", "test", "fold", *protocol_columns, "label", COLUMN]
    items = _take_rows(examples.filter(list(dict.fromkeys(names))), test_indices[order])
    parts = []
    for name in methods:
        answers = _take_rows(pd.concat(result[name] for result in results), order)
        _reject_reserved_columns(name, answers, {"method", *items})
        parts.append(pd.concat([items, answers], axis=1).assign(method=name))
    predictions = pd.concat(parts, ignore_index=True)
    return predictions[["method", *predictions.columns.drop("method")]]


def _validate_inputs(
    methods: Mapping[str, Any], rows: pd.DataFrame, protocol: Protocol
) -> pd.DataFrame:
    if not isinstance(methods, Mapping) or not methods:
        raise LexchoiceError('Give the methods by name, as in evaluate({"mine": estimator}, …).')
    for name, method in methods.items():
        if isinstance(method, type) or not (hasattr(method, "fit") and hasattr(method, "predict")):
            raise LexchoiceError(f"`{name}` is not an estimator with `fit` and `predict`.")
    if missing := [column for column in REQUIRED_COLUMNS if column not in rows]:
        raise LexchoiceError(f"The examples lack the column `{missing[0]}`.")
    rows = rows.assign(**{k: v for k, v in DEFAULT_COLUMNS.items() if k not in rows})
    rows = protocol.validate_rows(rows, "examples", "label", "fold", "train", protocol.fit_each)
    if (is_duplicate := rows.duplicated(["item", *filter(None, [protocol.repeats])])).any():
        item = rows["item"][is_duplicate].iloc[0]
        raise LexchoiceError(f"The item {item} occurs twice in the examples.")
    rows["test"], rows["train"] = fill_empty(rows["test"]), parse_booleans(rows["train"])
    if not (is_tested := rows["test"] != "").any():
        raise LexchoiceError("The examples have no row to test on.")
    if protocol.only:
        protocol.get_column(rows[is_tested], protocol.only, "test examples")
        rows[protocol.only] = parse_booleans(fill_empty(rows[protocol.only]).replace("", False))
    return protocol.attach(rows) if COLUMN in rows else rows


def _plan_tasks(
    methods: Mapping[str, Any], examples: pd.DataFrame, protocol: Protocol
) -> Iterator[tuple[NDArray, _Task]]:
    """Yield each task, preceded by the indices of its test rows in `examples`."""
    examples = examples.drop(columns=COLUMN, errors="ignore")
    hidden = [column for column in protocol.hidden if column in examples]
    # Hashing all rows at once is faster than a fingerprint of each task's columns.
    is_plain = examples.dtypes.map(lambda dtype: dtype == "str" or dtype.kind in "biuf")
    row_hashes = pd.util.hash_pandas_object(examples.loc[:, is_plain], index=False).to_numpy()
    other_cells = examples.loc[:, ~is_plain].to_numpy()
    schema_digest = compute_fingerprint(evaluate, examples[:0], hidden)
    labels, examples = examples["label"].to_numpy(), examples.drop(columns="label")
    column = protocol.fit_each or protocol.repeats
    for value, rows in examples.groupby(column, sort=False) if column else [(None, examples)]:
        indices, rows.index = rows.index.to_numpy(), pd.RangeIndex(len(rows))
        rows_digest = compute_fingerprint(
            schema_digest, row_hashes[indices], other_cells[indices].ravel()
        )
        with memoize_calls():  # methods with the same pool get the same object
            group_methods = {
                name: restrict_to_group(method, protocol.fit_each, value)
                for name, method in methods.items()
            }
        splits = list(_split_folds(rows, protocol.repeats))
        for batch in filter(None, [splits] if protocol.fit_each else [[s] for s in splits]):
            digest = compute_fingerprint(rows_digest, batch)
            task = _Task(group_methods, rows, labels[indices], batch, hidden, digest)
            yield indices[np.concatenate([test_indices for _, test_indices in batch])], task


def _split_folds(rows: pd.DataFrame, repeats: str | None) -> Iterator[tuple[NDArray, NDArray]]:
    draws = pd.factorize(rows[repeats])[0] if repeats else np.zeros(len(rows), int)
    folds, is_trainable = rows["fold"].to_numpy(), rows["train"].to_numpy()
    is_tested = (rows["test"] != "").to_numpy()
    for in_draw in (draws == draw for draw in range(draws.max() + 1)):
        for fold in np.unique(folds[in_draw & is_tested]):
            if not (is_training := in_draw & is_trainable & (folds != fold)).any():
                raise LexchoiceError(f"No other fold has a row to train on for fold {fold}.")
            yield np.flatnonzero(is_training), np.flatnonzero(in_draw & is_tested & (folds == fold))


def restrict_to_group(method: Any, column: str | None, value: Any) -> Any:
    """Return `method` with each table in `grouped_parameters` filtered to `column == value`."""
    parameters, tables = _get_parameters(method) if column else {}, {}
    for path, table in parameters.items():
        owner, _, name = path.rpartition("__")
        if name in getattr(parameters.get(owner, method), "grouped_parameters", ()):
            tables[path] = call_once(_select_group, table, column, value)
    return clone(method).set_params(**tables) if tables else method


def _select_group(table: pd.DataFrame, column: str, value: Any) -> pd.DataFrame:
    return table[table[column] == value].reset_index(drop=True)


def _get_parameters(method: Any) -> dict[str, Any]:
    return method.get_params() if hasattr(method, "get_params") else {}


def _take_rows(rows: pd.DataFrame, indices: NDArray) -> pd.DataFrame:
    selected = rows.take(indices)
    selected.index = pd.RangeIndex(len(indices))
    return selected


def _get_cache_paths(task: _Task, fingerprinter: Fingerprinter) -> dict[str, Path]:
    paths = {}
    for name, method in task.methods.items():
        # A method that holds an object without content, such as a connection, is not cached.
        with suppress(TypeError, ValueError, RecursionError, pickle.PicklingError):
            digest = call_once(fingerprinter.digest, method)
            paths[name] = get_entry_path("predictions", digest, task.digest)
    return paths


def _run_tasks(tasks: tuple[_Task, ...], cache: bool) -> list[Answers]:
    """Return each task's answers. Each is cached on arrival, so an interrupted run resumes."""
    fingerprinter = Fingerprinter()  # also collects the user's modules, which the workers need
    with memoize_calls():
        paths = [_get_cache_paths(task, fingerprinter) for task in tasks]
    paths = paths if cache else [{} for _ in tasks]
    # A method with a network runs in this process, beside the cache, and distributes its own work.
    local_names = {
        name
        for name, method in tasks[0].methods.items()
        if any(getattr(v, "is_parallel", False) for v in _get_parameters(method).values())
    }
    results: list[Answers] = [{} for _ in tasks]
    reported: WarningMessages = {}
    for is_local in False, True:
        pending = {}
        for index, task in enumerate(tasks):
            cached = {name for name, path in paths[index].items() if path.exists()}
            if names := [
                n for n in task.methods if n not in cached and is_local == (n in local_names)
            ]:
                pending[index] = task.select_methods(names)
        if not pending:
            continue
        names = list(dict.fromkeys(name for task in pending.values() for name in task.methods))
        label = shorten(f"Cross-validating {', '.join(map(str, names))}", 60, placeholder="…")
        calls = [(task,) for task in pending.values()]
        outputs = (
            track_progress(map(_Task.run, pending.values()), label, len(calls), delay=0)
            if is_local
            else run_parallel(_Task.run, calls, label, modules=fingerprinter.modules, delay=0)
        )
        for index, (answers, messages) in zip(pending, outputs, strict=True):
            results[index] |= answers
            for name in answers.keys() & paths[index].keys():
                load_or_compute(paths[index][name], answers[name].copy)
            for source in sorted(messages.keys() - reported.keys(), key=str):
                warnings.warn_explicit(messages[source], *source)
            reported |= messages
    for task, task_paths, answers in zip(tasks, paths, results, strict=True):
        for name in task_paths.keys() - answers.keys():
            answers[name] = _load_answers(task, name, task_paths[name])
    return results


def _load_answers(task: _Task, name: str, path: Path) -> pd.DataFrame:
    """Read a cache entry; a damaged one is computed again."""
    return load_or_compute(path, lambda: task.select_methods([name]).run()[0][name])


def _predict_fold(
    name: str, method: Any, train: pd.DataFrame, labels: NDArray, test: pd.DataFrame
) -> _FoldAnswers:
    """Fit and predict. An answer of None is an abstention, and becomes empty text."""
    probabilities = details = None
    try:
        model = fit_copy(method, train, labels)
        answers = np.asarray(call_method(model, "predict", test)).tolist()
        predicted = ["" if answer is None else answer for answer in answers]
        if hasattr(model, "predict_proba") and len(predicted) == len(test):
            classes = getattr(model, "classes_", None)
            classes = np.unique(labels) if classes is None else classes
            class_indices = {label: index for index, label in enumerate(classes)}
            columns = np.array([class_indices.get(answer, -1) for answer in predicted])
            table = np.asarray(call_method(model, "predict_proba", test))
            probabilities = np.where(columns < 0, np.nan, table[np.arange(len(test)), columns])
        if hasattr(model, "details"):
            details = pd.DataFrame(call_method(model, "details", test))
    except LexchoiceError:
        raise
    except Exception as error:
        raise LexchoiceError(_describe_failure(name, method, error)) from error
    if len(predicted) != len(test) or (
        details is not None and details.size and len(details) != len(test)
    ):
        raise LexchoiceError(f"`{name}` does not give one answer for each of its {len(test)} rows.")
    return _FoldAnswers(predicted, probabilities, details)


def _join_folds(name: str, folds: list[_FoldAnswers]) -> pd.DataFrame:
    predicted, probabilities, details = zip(*folds, strict=True)
    answers = pd.DataFrame({"predicted": [answer for fold in predicted for answer in fold]})
    if probabilities[0] is not None:
        answers["probability"] = np.concatenate(probabilities)
    if details[0] is None:
        return answers
    detail_columns = pd.concat(details, ignore_index=True)
    _reject_reserved_columns(name, detail_columns, set(answers))
    return pd.concat([answers, detail_columns], axis=1)


def _reject_reserved_columns(name: str, table: pd.DataFrame, reserved: set[str]) -> None:
    if clashes := reserved & set(table):
        raise LexchoiceError(f"The details of `{name}` have a column `{min(clashes)}`: rename it.")


def _describe_failure(name: str, method: Any, error: Exception) -> str:
    """Summarize `error` in one line, with the innermost frame outside the libraries and runner."""
    directory = str(Path(__file__).parent)
    frames = [
        f" (in `{frame.name}`, line {frame.lineno} of {Path(frame.filename).name})"
        for frame in traceback.extract_tb(error.__traceback__)
        if "site-packages" not in frame.filename and not frame.filename.startswith(directory)
    ]
    first_step = getattr(method, "steps", [(name, method)])[0][1]
    hint = VECTORIZER_HINT if hasattr(first_step, "build_analyzer") else ""
    reason = str(error).strip().partition("\n")[0].rstrip(".") + "".join(frames[-1:])
    return f"The method `{name}` failed with {type(error).__name__}: {reason}.{hint}"
