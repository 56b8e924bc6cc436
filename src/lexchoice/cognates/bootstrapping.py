"""Monolingual (MB) and bilingual (BB) bootstrapping, as meta-estimators for one word."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from lexchoice.evaluation.fitting import call_method, call_once, fit_copy
from lexchoice.labels import SENSES
from lexchoice.learners.binary import Array

SPAN_COLUMNS = ["text", "start", "end"]  # all that a labeller may see of the pool
type Translate = Callable[[Sequence[str]], list[str]]


def select_most_confident(log_odds: Array, k: int, threshold: float) -> tuple[Array, Array]:
    """Return the indices and labels of the top `k` rows of each sense that reach `threshold`.

    Rows are ranked by their `log_odds` of FF, since many probabilities round to 1.
    """
    log_odds = log_odds.round(9)  # the last digits differ between processors, and break no tie
    indices = []
    for confidence in -log_odds, log_odds:
        candidates = np.flatnonzero(confidence >= max(logit(threshold), 1e-9))
        indices.append(candidates[np.argsort(-confidence[candidates], kind="stable")[:k]])
    return np.concatenate(indices), np.repeat(np.array(SENSES, object), list(map(len, indices)))


class MonolingualBootstrapping(ClassifierMixin, BaseEstimator):
    """Self-training: `labeller` labels a pool, whose most confident rows join the seeds.

    Parameters
    ----------
    learner : estimator
        Fitted on the seeds and the added rows. It makes the predictions.
    labeller : estimator with `predict_log_proba`
        Fitted on the seeds and the rows of earlier rounds. It labels the pool.
    pool : pandas.DataFrame
        Unlabelled sentences, with the columns `target`, `text`, `start` and `end`.
    k : int
        Maximum number of sentences of each sense that a round adds.
    threshold : float, default 0.85
        Minimum probability of an added sentence's label.
    rounds : int, default 1
        Number of rounds.

    Attributes
    ----------
    added_ : pandas.DataFrame
        The added sentences, with their `label`.
    """

    grouped_parameters = ("pool",)
    is_pure = True

    def __init__(
        self,
        learner: Any,
        labeller: Any,
        pool: pd.DataFrame,
        k: int,
        threshold: float = 0.85,
        rounds: int = 1,
    ) -> None:
        self.learner, self.labeller, self.pool = learner, labeller, pool
        self.k, self.threshold, self.rounds = k, threshold, rounds

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        labels = np.asarray(labels, object)
        self.added_ = self._select_additions(rows, labels)
        self.learner_ = fit_copy(self.learner, *call_once(_append_rows, rows, labels, self.added_))
        self.classes_ = self.learner_.classes_
        return self

    def _select_additions(self, rows: pd.DataFrame, labels: Array) -> pd.DataFrame:
        settings = self.k, self.threshold, self.rounds
        return call_once(_label_pool, self.labeller, rows, labels, self.pool, *settings)

    def predict(self, rows: pd.DataFrame) -> Array:
        return call_method(self.learner_, "predict", rows)

    @available_if(lambda self: hasattr(self.learner, "predict_proba"))
    def predict_proba(self, rows: pd.DataFrame) -> Array:
        return call_method(self.learner_, "predict_proba", rows)

    def details(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"added": np.full(len(rows), len(self.added_))}, rows.index)


class BilingualBootstrapping(MonolingualBootstrapping):
    """Bootstrapping on the seeds' `english` column (MB-E), whose additions are then translated.

    Parameters
    ----------
    learner : estimator
        Fitted on the French seeds and the translations, which keep their labels.
    labeller : estimator with `predict_log_proba`
        Fitted on the English sides. It labels the pool.
    pool : pandas.DataFrame
        Unlabelled English sentences, with the columns `target`, `text`, `start` and `end`.
    translator : callable
        Maps a list of English sentences to a list of French ones.
    k, threshold, rounds
        As in `MonolingualBootstrapping`.
    """

    is_pure = True

    def __init__(
        self,
        learner: Any,
        labeller: Any,
        pool: pd.DataFrame,
        translator: Translate,
        k: int,
        threshold: float = 0.85,
        rounds: int = 1,
    ) -> None:
        super().__init__(learner, labeller, pool, k, threshold, rounds)
        self.translator = translator

    def select_english(self, seeds: pd.DataFrame) -> pd.DataFrame:
        """Return the rows that MB-E adds to `seeds`, which have the column `label`."""
        rows = _use_english_text(seeds.drop(columns="label"))
        return super()._select_additions(rows, seeds["label"].to_numpy(object))

    def _select_additions(self, rows: pd.DataFrame, labels: Array) -> pd.DataFrame:
        english = super()._select_additions(call_once(_use_english_text, rows), labels)
        return call_once(_translate_rows, self.translator, english)


def _label_pool(
    labeller: Any,
    rows: pd.DataFrame,
    labels: Array,
    pool: pd.DataFrame,
    k: int,
    threshold: float,
    rounds: int,
) -> pd.DataFrame:
    """Return the rows of `pool` that bootstrapping adds, with their `label`."""
    pool = remaining = call_once(_select_spans, pool)
    indices, added_labels, training = np.zeros(0, int), np.zeros(0, object), (rows, labels)
    for round_index in range(rounds):
        remaining_indices = np.delete(np.arange(len(pool)), indices)
        if not len(remaining_indices):
            break
        if round_index:
            training = _append_rows(rows, labels, pool.take(indices).assign(label=added_labels))
            remaining = pool.take(remaining_indices)
        log_posteriors = call_method(fit_copy(labeller, *training), "predict_log_proba", remaining)
        selected, senses = select_most_confident(np.diff(log_posteriors)[:, 0], k, threshold)
        indices = np.append(indices, remaining_indices[selected])
        added_labels = np.append(added_labels, senses)
    return pool.take(indices).assign(label=added_labels)


def _select_spans(pool: pd.DataFrame) -> pd.DataFrame:
    """Python strings cache their hashes, so every fold looks up their tokens quickly."""
    return pool[SPAN_COLUMNS].astype({"text": object})


def _append_rows(
    rows: pd.DataFrame, labels: Array, added: pd.DataFrame
) -> tuple[pd.DataFrame, Array]:
    """Return the enlarged rows and labels. Columns that `added` lacks are NaN in its rows.

    The result is one block of dtype `object`: `pd.concat` would take longer than the fit.
    """
    values = np.full((len(rows) + len(added), rows.shape[1]), np.nan, object)
    values[: len(rows)] = call_once(pd.DataFrame.to_numpy, rows, object)
    for name in filter(rows.__contains__, SPAN_COLUMNS):
        values[len(rows) :, rows.columns.get_loc(name)] = added[name].to_numpy(object)
    enlarged = pd.DataFrame(values, columns=rows.columns, dtype=object, copy=False)
    return enlarged, np.append(labels, added["label"].to_numpy(object))


def _use_english_text(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(text=rows["english"])


def _translate_rows(translator: Translate, rows: pd.DataFrame) -> pd.DataFrame:
    texts = pd.array(translator(rows["text"].tolist()), dtype="str")
    return rows.assign(text=texts, start=0, end=0)
