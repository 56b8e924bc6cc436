"""Fitting the error detector's networks, and the weights that rank its suggestions."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from lexchoice.models.chinese import edits
from lexchoice.models.chinese.candidates import MODEL_KINDS
from lexchoice.models.chinese.counts import extract_count_features
from lexchoice.models.chinese.labelling import (
    build_counts,
    get_candidates,
    label_learner_candidates,
    label_native_candidates,
    load_lexicons,
)
from lexchoice.models.chinese.network import Network, average_networks
from lexchoice.models.chinese.predictor import ClassifierPredictor
from lexchoice.models.chinese.readings import extract_option_features, read_candidates
from lexchoice.settings import ClassifierSettings
from lexchoice.storage.cache import cached

BATCH_SIZE, LEARNING_RATE = 256, 0.003
MIN_STEPS = 300  # so that a small training set gets more epochs
PLANTED_WEIGHT = 0.3  # of a planted error; any other row has 1


class NetworkSettings(NamedTuple):
    units: int
    alpha: float  # the L2 penalty
    epochs: int


SCREEN_SETTINGS = NetworkSettings(units=32, alpha=0.1, epochs=15)


def _fit_network(
    features: NDArray, labels: NDArray, weights: NDArray, settings: NetworkSettings, seed: int
) -> Network:
    mean, deviation = features.mean(axis=0), features.std(axis=0) + 0.1
    batch_size = min(BATCH_SIZE, len(labels))
    model = MLPClassifier(
        (settings.units,),
        alpha=settings.alpha,
        batch_size=batch_size,
        learning_rate_init=LEARNING_RATE,
        max_iter=max(settings.epochs, MIN_STEPS * batch_size // len(labels)),
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit((features - mean) / deviation, labels, sample_weight=weights / weights.mean())
    hidden = model.coefs_[0] / deviation[:, None]
    return Network(
        np.vstack([hidden, model.intercepts_[0] - mean @ hidden]).astype("f4"),
        np.append(model.coefs_[1], model.intercepts_[1]).astype("f4"),
    )


def cross_fit_network(
    features: NDArray, rows: pd.DataFrame, weights: NDArray, settings: NetworkSettings
) -> tuple[Network, NDArray]:
    """Train a network without each `fold` of `rows`. Returns their average, and each row's score
    from the one that did not train on it."""
    labels, folds = rows["label"].to_numpy(), rows["fold"].to_numpy()
    networks, scores = [], np.zeros(len(rows))
    for fold in np.unique(folds):
        train = folds != fold
        networks.append(
            _fit_network(features[train], labels[train], weights[train], settings, fold)
        )
        scores[~train] = networks[-1].compute_scores(features[~train])
    return average_networks(networks), scores


def compute_count_features(study: ClassifierSettings, rows: pd.DataFrame) -> NDArray:
    counts, words = build_counts(study), load_lexicons(study)[1]
    pairs = zip(get_candidates(rows), rows["fold"], strict=True)
    return np.array([extract_count_features(c, counts[fold], words) for c, fold in pairs], "f4")


@cached
def train_screen(study: ClassifierSettings) -> tuple[Network, pd.DataFrame]:
    """The network that scores a candidate without BERT; and the study's labelled candidates, with
    that score (`screen`) for those of the development folds."""
    learners, native = label_learner_candidates(study), label_native_candidates(study)
    native["sentence"] += 1 + max(learners["sentence"], default=0)
    rows = pd.concat(filter(len, [learners, native]), ignore_index=True)
    training = rows[rows["kind"].isin(MODEL_KINDS) & (rows["fold"] != edits.TEST_FOLD)]
    weights = np.where(training["source"] == edits.PLANTED, PLANTED_WEIGHT, 1)
    features = compute_count_features(study, training)
    screen, scores = cross_fit_network(features, training, weights, SCREEN_SETTINGS)
    return screen, rows.assign(screen=pd.Series(scores, training.index))


def fit_option_weights(
    study: ClassifierSettings, predictor: ClassifierPredictor, errors: pd.DataFrame
) -> NDArray:
    """A conditional logit: the softmax over an error's options should give the first correction."""
    counts, words = build_counts(study), load_lexicons(study)[1]
    errors = errors[errors["kind"] != "extra"]
    readings, tables = read_candidates(predictor, get_candidates(errors), True), []
    for reading, fold, corrections in zip(
        readings, errors["fold"], errors["corrections"], strict=True
    ):
        options, features = extract_option_features(reading, counts[fold], words)
        if (correction := corrections.split("|")[0]) in options:
            # The correction comes first. A misspelling has one more option, which is cut off.
            index = options.index(correction)
            tables.append(np.roll(features, -index, axis=0)[: len(predictor.classes)])
    stacked = np.array(tables, "f4")

    def compute_loss(weights: NDArray) -> tuple[float, NDArray]:
        scores = log_softmax(stacked @ weights.astype("f4"), axis=1)
        expected = np.einsum("eo,eof->f", np.exp(scores), stacked)
        loss = weights @ weights / 2 - scores[:, 0].sum(dtype="f8")
        return loss, weights + expected - stacked[:, 0].sum(axis=0)

    return minimize(compute_loss, np.zeros(stacked.shape[-1]), jac=True, method="L-BFGS-B").x
