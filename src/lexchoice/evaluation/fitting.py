"""Fitting and applying estimators so that the methods of one fold compute each common step once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

type Memo = dict[object, tuple]
_MEMOS: ContextVar[tuple[Memo, Memo] | None] = ContextVar("memos", default=None)


@contextmanager
def memoize_calls(previous: Memo | None = None) -> Iterator[Memo]:
    """Open a scope in which `call_once` reuses its results and those of a `previous` scope."""
    memo: Memo = {}
    with _MEMOS.set((memo, previous or {})):
        yield memo


def call_once[Result](function: Callable[..., Result], *arguments: Any) -> Result:
    """Return `function(*arguments)`, memoized. Mutate neither the arguments nor the result."""
    if (memos := _MEMOS.get()) is None:
        return function(*arguments)
    (memo, previous), key = memos, (function, _make_key(arguments))
    if key not in memo:
        # The entry references the arguments, so that no `id` in its key is reused.
        memo[key] = previous.get(key) or (function(*arguments), arguments)
    return memo[key][0]


def _make_key(value: Any) -> object:
    """Key unfitted estimators by their parameters, and fitted ones and tables by identity."""
    if type(value) in (list, tuple):
        return type(value), *map(_make_key, value)
    if isinstance(value, BaseEstimator) and not any(name.endswith("_") for name in vars(value)):
        return type(value), *((name, _make_key(item)) for name, item in vars(value).items())
    try:
        hash(value)
    except TypeError:
        return id(value)
    return type(value), value


def fit_copy(estimator: Any, rows: Any, labels: Any) -> Any:
    """Return a fitted copy of `estimator`, as `clone(estimator).fit(rows, labels)` would."""
    if not _is_plain_pipeline(estimator):
        return call_once(_fit_estimator, estimator, rows, labels)
    steps = []
    for name, step in estimator.steps[:-1]:
        if step is not None and step != "passthrough":
            step, rows = call_once(_fit_transformer, step, rows, labels)
        steps.append((name, step))
    name, final_step = estimator.steps[-1]
    return Pipeline([*steps, (name, fit_copy(final_step, rows, labels))])


def call_method(model: Any, name: str, rows: Any) -> Any:
    """Return `getattr(model, name)(rows)` for a `model` that `fit_copy` returned."""
    if not _is_plain_pipeline(model):
        return call_once(_call_isolated, model, name, rows)
    for _, step in model.steps[:-1]:
        if step is not None and step != "passthrough":
            rows = call_once(_call_isolated, step, "transform", rows)
    return call_method(model.steps[-1][1], name, rows)


def accepts_object_columns(estimator: Any) -> bool:
    return _is_pure(estimator.steps[0][1] if _is_plain_pipeline(estimator) else estimator)


def _is_pure(estimator: Any) -> bool:
    """A class sets `is_pure` if it mutates no parameter and no input, and ignores the dtypes of
    columns. The attribute is not inherited."""
    return vars(type(estimator)).get("is_pure", False)


def _is_plain_pipeline(estimator: Any) -> bool:
    return type(estimator) is Pipeline and estimator.memory is None and not estimator.verbose


def _fit_estimator(estimator: Any, rows: Any, labels: Any) -> Any:
    model = copy(estimator) if _is_pure(estimator) else clone(estimator, safe=False)
    _call_isolated(model, "fit", rows, labels)
    return model


def _fit_transformer(transformer: Any, rows: Any, labels: Any) -> tuple[Any, Any]:
    if _is_pure(transformer) or not hasattr(transformer, "fit_transform"):
        model = _fit_estimator(transformer, rows, labels)
        return model, _call_isolated(model, "transform", rows)
    model = clone(transformer, safe=False)
    return model, _call_isolated(model, "fit_transform", rows, labels)


def _call_isolated(model: Any, name: str, *inputs: Any) -> Any:
    """Unless `model` is pure, call it on copies and outside the memo: it may mutate its input."""
    if _is_pure(model):
        return getattr(model, name)(*inputs)
    with _MEMOS.set(None):
        result = getattr(model, name)(*map(_copy_input, inputs))
        return list(result) if isinstance(result, Iterator) else result


def _copy_input(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return value.copy(deep=False)  # pandas copies on write
    return value.copy() if hasattr(value, "copy") else value
