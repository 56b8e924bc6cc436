"""Choosing C and γ for a pipeline that ends in `RbfSvm`, without the fold that tests them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline

from lexchoice.evaluation.fitting import call_method, fit_copy
from lexchoice.evaluation.protocol import Protocol
from lexchoice.learners.svm import RbfSvm
from lexchoice.parallel import run_parallel
from lexchoice.storage.cache import cached

type Values = Sequence[float]
type Point = dict[str, float]  # parameters for `set_params`


def sample_pairs(pairs: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """Pairs keep their folds, so a search that excludes a fold uses none of its rows."""
    return pairs.sample(min(size, len(pairs)), random_state=seed).sort_index()


def _count_groups(pairs: pd.DataFrame) -> int:
    return min(3, (pairs["fold"].max() + 1) // 2)


def _predict_grid(train: Any, labels: NDArray, test: Any, costs: Values, gammas: Values) -> NDArray:
    return RbfSvm().fit(train, labels).predict_grid(test, costs, gammas)


@cached
def search_grid(pipeline: Pipeline, pairs: pd.DataFrame, costs: Values, gammas: Values) -> NDArray:
    """Whether each prediction is correct, in the shape (costs, gammas, pairs).

    The folds are split into three groups, and each group is predicted from the other two.
    """
    groups, labels = pairs["fold"].to_numpy() % _count_groups(pairs), pairs["label"].to_numpy(str)
    rows, calls, selections = pairs.drop(columns="label"), [], []
    for is_test in (groups == group for group in np.unique(groups)):
        features = clone(pipeline[:-1])
        train = features.fit_transform(rows[~is_test], labels[~is_test])
        test = features.transform(rows[is_test])
        for offset in range(min(2, len(gammas))):  # in halves, to balance the workers' load
            calls.append((train, labels[~is_test], test, costs, gammas[offset::2]))
            selections.append((offset, is_test))
    is_correct = np.empty((len(costs), len(gammas), len(pairs)), bool)
    results = run_parallel(_predict_grid, calls, "Searching the grid")
    for (offset, is_test), predicted in zip(selections, results, strict=True):
        is_correct[:, offset::2, is_test] = predicted == labels[is_test]
    return is_correct


class PerFold(ClassifierMixin, BaseEstimator):
    """A pipeline whose last step takes `points[draw, fold]`, for the draw of the training rows
    and the fold that they lack. If they lack no fold, or several, it takes `otherwise`."""

    is_pure = True

    def __init__(self, pipeline: Pipeline, points: dict[tuple, Point], otherwise: Point) -> None:
        self.pipeline, self.points, self.otherwise = pipeline, points, otherwise

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        draw, folds = max(rows.get("draw", [0])), set(rows.get("fold", ()))
        held_out = [point for (d, f), point in self.points.items() if d == draw and f not in folds]
        pipeline = clone(self.pipeline)
        pipeline[-1].set_params(**held_out[0] if len(held_out) == 1 else self.otherwise)
        self.model_ = fit_copy(pipeline, rows, labels)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, rows: pd.DataFrame) -> NDArray:
        return call_method(self.model_, "predict", rows)

    def with_overall_point(self) -> PerFold:
        """The paper's protocol: all folds take the best point of the whole search."""
        return PerFold(self.pipeline, {}, self.otherwise)


def repeat_folds(pairs: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """The pairs in their given folds, then in reshuffled ones, numbered in the column `draw`.

    A document is in the same group of the grid search in every draw, so one search serves all.
    """
    documents = pairs.groupby("document")["fold"].first()
    generator, parts = np.random.default_rng(seed), [pairs.assign(draw=0)]
    for draw in range(1, count):
        folds = documents.groupby(documents % _count_groups(pairs)).transform(generator.permutation)
        parts.append(pairs.assign(draw=draw, fold=pairs["document"].map(folds)))
    return Protocol(repeats="draw").attach(pd.concat(parts, ignore_index=True))


def tuned(
    pipeline: Pipeline,
    pairs: pd.DataFrame,
    costs: Values,
    gammas: Values,
    draws: pd.DataFrame | None = None,
) -> PerFold:
    """Search a grid of C and γ, and return `pipeline` with a separate point for each fold.

    A fold takes the point with the best accuracy on the other folds of its group, so its rows
    were neither trained nor scored on. A tie goes to the smaller C, then to the smaller γ.

    Parameters
    ----------
    pipeline : sklearn.pipeline.Pipeline
        Its last step is an `RbfSvm`.
    pairs : pandas.DataFrame
        The examples to search on, or a sample of them that keeps their folds.
    costs, gammas : sequence of float
        The grid's values of C and of γ.
    draws : pandas.DataFrame, optional
        The result of `repeat_folds` on `pairs` or a superset, if the method will run on that.

    Returns
    -------
    PerFold
        An estimator for `lexchoice.evaluate`.
    """
    costs, gammas = sorted(costs), sorted(gammas)
    is_correct, group_count = search_grid(pipeline, pairs, costs, gammas), _count_groups(pairs)

    def find_best_point(scored: NDArray | slice) -> Point:
        row, column = divmod(int(is_correct[:, :, scored].sum(axis=2).argmax()), len(gammas))
        return {"C": costs[row], "gamma": gammas[column]}

    points = {}
    for draw, rows in [(0, pairs)] if draws is None else draws.groupby("draw"):
        folds = rows.set_index("item")["fold"][pairs["item"]].to_numpy()
        for fold in range(folds.max() + 1):
            is_same_group = folds % group_count == fold % group_count
            points[draw, fold] = find_best_point(is_same_group & (folds != fold))
    return PerFold(pipeline, points, find_best_point(slice(None)))
