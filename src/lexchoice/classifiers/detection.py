"""Training the error detector of `check` on labelled candidates."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from lexchoice.models.chinese import edits, fitting, labelling
from lexchoice.models.chinese.candidates import CLASSIFIER_KINDS, MODEL_KINDS
from lexchoice.models.chinese.detector import (
    RULE_SCORE,
    SCREEN_THRESHOLD,
    STRUCK_KINDS,
    Thresholds,
    is_plausible_choice,
)
from lexchoice.models.chinese.estimators import MaskedModel, train_predictor
from lexchoice.models.chinese.evaluation import add_item_columns
from lexchoice.models.chinese.readings import extract_reading_features, read_candidates
from lexchoice.settings import ClassifierSettings

# An unedited development candidate is read with a probability of its screen's estimate over this.
SAMPLING_SCALE, ESSAY_SAMPLING_SCALE = 0.25, 0.08
# Limits on false positives for each unedited classifier: flags on classifiers, spans struck out,
# and flags elsewhere.
# A plausible choice is flagged by the second limit alone, so the first leaves room for it.
MAX_LEARNER_RATES = Thresholds(doubtful=0.023, wrong=1, elsewhere=0.01)
MAX_NATIVE_RATES = Thresholds(doubtful=0.015, wrong=0.003, elsewhere=0.01)
NATIVE_WEIGHT = 1.5  # of a row of correct text; one of a tagged essay has 1
EPOCHS = 20
FEATURE_PREFIX = "feature "


def error_places(study: ClassifierSettings) -> pd.DataFrame:
    """Find and label the candidates that `check` examines in learners' and native sentences.

    Parameters
    ----------
    study : Study
        The settings, such as `notebook.study`. Its `learner_text` and `tagged_essays` name the
        learners' text.

    Returns
    -------
    DataFrame
        A row for each candidate that is an error (`label`, `error`, `corrections`) or that no
        corrector edited. An error that has no candidate gets a row whose `kind` is "unfound".
        `screen` is the log odds of an error without BERT, cross-validated in the development folds.
    """
    screen, rows = fitting.train_screen(study)
    tested = rows[rows["kind"].isin(MODEL_KINDS) & (rows["fold"] == edits.TEST_FOLD)]
    features = fitting.compute_count_features(study, tested)
    rows.loc[tested.index, "screen"] = screen.compute_scores(features)
    return rows


def error_examples(
    study: ClassifierSettings, method: MaskedModel, rows: pd.DataFrame
) -> pd.DataFrame:
    """Add the error detector's features to candidates, making examples for `evaluate`.

    Parameters
    ----------
    study : Study
        The settings that were given to `error_places`.
    method : MaskedModel
        An unfitted masked model.
    rows : DataFrame
        The result of `error_places`, or some of its rows.

    Returns
    -------
    DataFrame
        `rows` with the columns "feature 0" and so on, which are empty where the screen clears a
        candidate. Of the other unedited development rows, a sample is kept, with a `weight`.
    """
    is_suspect = rows["screen"] > SCREEN_THRESHOLD
    scales = np.where(rows["source"] == edits.ESSAYS, ESSAY_SAMPLING_SCALE, SAMPLING_SCALE)
    is_sampled = is_suspect & ~rows["label"] & (rows["fold"] != edits.TEST_FOLD)
    rates = (expit(rows["screen"]) / scales).clip(upper=1).where(is_sampled, 1)
    keys = rows["text"] + rows["start"].astype(str)
    draws = np.array([edits.hash_text(key) % 10**6 for key in keys]) / 10**6
    rows = rows.assign(weight=1 / rates)[draws < rates]
    suspects = rows[rows["screen"] > SCREEN_THRESHOLD]
    counts, words = labelling.build_counts(study), labelling.load_lexicons(study)[1]
    readings = read_candidates(
        train_predictor(study, method), labelling.get_candidates(suspects), True
    )
    reading_features = [
        extract_reading_features(reading, counts[fold], words)
        for reading, fold in zip(readings, suspects["fold"], strict=True)
    ]
    features = np.hstack([fitting.compute_count_features(study, suspects), reading_features])
    rows = rows.join(pd.DataFrame(features, suspects.index, dtype="f4").add_prefix(FEATURE_PREFIX))
    plausible = [
        is_plausible_choice(reading.candidate, counts[fold])
        for reading, fold in zip(readings, suspects["fold"], strict=True)
    ]
    rows["plausible"] = rows.index.isin(suspects.index[plausible])
    return add_item_columns(rows.reset_index(drop=True))


def _select_features(rows: pd.DataFrame) -> tuple[NDArray, NDArray]:
    """Whether each row was read, and the features of those that were."""
    is_read = (rows["screen"] > SCREEN_THRESHOLD).to_numpy()
    return is_read, rows.filter(like=FEATURE_PREFIX).to_numpy()[is_read]


def _find_thresholds(rows: pd.DataFrame, max_rates: Thresholds) -> list[float]:
    """The lowest thresholds at which the unedited `rows` keep to `max_rates`."""
    is_classifier = rows["kind"].isin(CLASSIFIER_KINDS)
    groups, thresholds = (
        (is_classifier & ~rows["plausible"], rows["kind"].isin(STRUCK_KINDS), ~is_classifier),
        [],
    )
    for is_member, max_rate in zip(groups, max_rates, strict=True):
        ranked = rows[is_member].sort_values("score", ascending=False)
        is_excess = ranked["weight"].cumsum() > max_rate * rows["weight"][is_classifier].sum()
        thresholds.append(max(ranked["score"][is_excess], default=-RULE_SCORE))
    return thresholds


class ErrorModel(ClassifierMixin, BaseEstimator):
    """Train the error detector of `check` on rows of `error_examples`.

    It averages networks that are each trained without one fold, and takes the lowest thresholds
    at which their cross-validated false positives keep to fixed limits.

    Parameters
    ----------
    planted : float, default 0.3
        The sample weight of a planted error.
    alpha : float, default 0.3
        The strength of the L2 penalty.
    corrected : float, default 0.4
        The factor on the sample weight of a row of `learner_text`.
    units : int, default 32
        The number of hidden units of each network.
    """

    def __init__(
        self, planted: float = 0.3, alpha: float = 0.3, corrected: float = 0.4, units: int = 32
    ) -> None:
        self.planted, self.alpha, self.corrected, self.units = planted, alpha, corrected, units

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        """Also sets `scores_`, the cross-validated score of each row."""
        rows = rows.assign(label=np.asarray(labels, bool))
        is_read, features = _select_features(rows)
        factors = {
            edits.PLANTED: self.planted,
            edits.LEARNERS: self.corrected,
            edits.NATIVE: NATIVE_WEIGHT,
        }
        weights = (rows["weight"] * rows["source"].map(factors).fillna(1)).to_numpy()
        settings = fitting.NetworkSettings(self.units, self.alpha, EPOCHS)
        self.scores_ = np.where(rows["kind"] == "numeral", RULE_SCORE, -RULE_SCORE)
        self.network_, self.scores_[is_read] = fitting.cross_fit_network(
            features, rows[is_read], weights[is_read], settings
        )
        unedited = rows.assign(score=self.scores_)[~rows["label"] & (rows["kind"] != "numeral")]
        # Essays are tagged whole, so they show the false positives that a teacher would see.
        source = edits.ESSAYS if (rows["source"] == edits.ESSAYS).any() else edits.LEARNERS
        thresholds = np.maximum(
            _find_thresholds(unedited[unedited["source"] == source], MAX_LEARNER_RATES),
            _find_thresholds(unedited[unedited["source"] == edits.NATIVE], MAX_NATIVE_RATES),
        )
        self.thresholds_, self.classes_ = Thresholds(*thresholds.tolist()), np.array([False, True])
        return self

    def predict(self, rows: pd.DataFrame) -> NDArray:
        return self.details(rows)["verdict"].to_numpy() != "ok"

    def details(self, rows: pd.DataFrame) -> pd.DataFrame:
        is_read, features = _select_features(rows)
        scores = np.where(rows["kind"] == "numeral", RULE_SCORE, -RULE_SCORE)
        scores[is_read] = self.network_.compute_scores(features)
        return self.judge_scores(rows, scores)

    def judge_scores(self, rows: pd.DataFrame, scores: NDArray) -> pd.DataFrame:
        columns = rows["kind"], scores, rows["plausible"]
        verdicts = list(map(self.thresholds_.get_verdict, *columns, strict=True))
        return pd.DataFrame({"verdict": verdicts, "score": scores})
