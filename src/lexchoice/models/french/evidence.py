"""The kinds of evidence for each English word: linear functions of an occurrence."""

from collections import Counter
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lexchoice.cognates.probabilities import compute_balanced_weights, fit_platt_slope
from lexchoice.learners.binary import Array
from lexchoice.models.french.word_model import (
    build_cue_matrix,
    extract_cues,
    normalize_vectors,
)
from lexchoice.neural.encoder import spans

RIDGE_PENALTY, CUE_PENALTY, PRIOR_SLOPE = 0.002, 5, 4.0
MIN_CUE_COUNT, MIN_SEED_COUNT, INVERSE_TEMPERATURE = 4, 3, 20
PRIOR_STRENGTH = 5  # of the formal frequencies, in everyday uses


def encode_one_hot(rows: pd.DataFrame, names: Array) -> Array:
    return np.equal.outer(rows["translation"].to_numpy(object), names) * 1.0


class Sample:
    """One source's examples, centred on their mean. The English words, and the examples of none,
    weigh the same, except that `smoothing` is added to each one's count."""

    def __init__(self, vectors: Array, targets: Array, smoothing: int) -> None:
        classes = np.column_stack([targets, 1 - targets.sum(axis=1)])
        sizes = np.maximum(classes.sum(axis=0) + smoothing, 1)
        weights = classes @ (1 / sizes)
        self.vectors, self.targets, self.weights = vectors, targets, weights / (weights.sum() or 1)
        self.mean, self.target_mean = self.weights @ vectors, self.weights @ targets
        self.centred = vectors - self.mean
        self.centroids = targets.T @ self.centred / sizes[:-1, None]


class Samples(NamedTuple):
    formal: Sample
    everyday: Sample
    french: Sample  # both of those
    english: Sample


def fit_ridge(inputs: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
    """The coefficients and the leave-one-out predictions, for centred data."""
    inverse = np.linalg.inv(inputs @ inputs.T + np.diag(RIDGE_PENALTY / weights))
    dual = inverse @ targets
    return inputs.T @ dual, targets - dual / np.diag(inverse)[:, None]


def _fit_word_scores(*samples: Sample, origin: Sample) -> tuple[Array, Array]:
    """The bias and coefficients of a regression with an intercept for each sample, so that it
    learns nothing from their language or register. The intercept of `origin` is kept."""
    inputs = np.vstack([sample.centred for sample in samples])
    targets = np.vstack([sample.targets - sample.target_mean for sample in samples])
    coefficients = fit_ridge(inputs, targets, np.concatenate([s.weights for s in samples]))[0].T
    return origin.target_mean - coefficients @ origin.mean, coefficients


def _fit_sense_logit(french: Sample, is_listed: Array, is_ff: Array) -> tuple[float, Array]:
    """The bias and coefficients of the log-odds of FF, from the listed words' seeds alone."""
    selected = french.targets @ is_listed > 0
    vectors, labels = french.vectors[selected], french.targets[selected] @ is_ff > 0
    if min(labels.sum(), (~labels).sum()) < MIN_SEED_COUNT:
        return 0, 0 * french.mean
    weights = compute_balanced_weights(labels)
    mean, signs = weights @ vectors, np.where(labels, 1.0, -1.0)[:, None]
    coefficients, held_out = fit_ridge(vectors - mean, signs, weights)
    calibrated = fit_platt_slope(held_out[:, 0], labels, PRIOR_SLOPE) * coefficients[:, 0]
    return -calibrated @ mean, calibrated


def _compute_prototypes(french: Sample, english: Sample) -> Array:
    """Each English word's direction. An example weighs more the nearer it is to some French
    seeds, since *bill* has meanings that *note* lacks."""
    cosines = np.sort(french.vectors @ english.vectors.T, axis=0)[-MIN_SEED_COUNT:]
    weights = np.exp(INVERSE_TEMPERATURE * cosines.sum(axis=0) / MIN_SEED_COUNT)
    return normalize_vectors((english.targets * weights[:, None]).T @ english.vectors)


def compute_prior(counted: pd.DataFrame, names: Array) -> Array:
    """Each English word's share of the everyday uses, smoothed by its share of the formal ones."""
    targets, is_everyday = encode_one_hot(counted, names), counted["everyday"].to_numpy(bool)
    formal = targets[~is_everyday].sum(axis=0) + 1
    formal /= formal.sum()
    everyday = targets[is_everyday].sum(axis=0) + PRIOR_STRENGTH * formal
    return everyday / everyday.sum()


def fit_evidence(
    samples: Samples, classes: pd.DataFrame, is_ff: Array, counted: pd.DataFrame
) -> tuple[list[str], dict[str, Array]]:
    """The cues, and each kind of evidence as weights of the bias, the cues and the vector."""
    formal, everyday, french, english = samples
    names, is_listed = classes["translation"].to_numpy(object), classes["listed"].to_numpy(bool)
    cue_lists, targets = list(map(extract_cues, spans(counted))), encode_one_hot(counted, names)
    cue_counts = Counter(chain.from_iterable(cue_lists))
    cues = sorted(cue for cue, count in cue_counts.items() if count >= MIN_CUE_COUNT)
    cue_matrix = build_cue_matrix(cue_lists, cues)
    residuals = targets - targets.sum(axis=0) / max(len(cue_lists), 1)
    gram = cue_matrix.T @ cue_matrix + CUE_PENALTY * np.eye(len(cues))

    def build_term(bias: Any = 0, coefficients: Any = 0, cue_weights: Any = 0) -> Array:
        parts = np.reshape(bias, (-1, 1)), cue_weights, coefficients
        sizes = zip(parts, (1, len(cues), len(english.mean)), strict=True)
        return np.hstack([np.broadcast_to(part, (len(names), size)) for part, size in sizes])

    origin = french if len(french.vectors) else english
    sense_bias, sense_coefficients = _fit_sense_logit(french, is_listed, is_ff)
    return cues, {
        "nearness": build_term(0, _compute_prototypes(french, english)),
        "both languages": build_term(*_fit_word_scores(formal, everyday, english, origin=origin)),
        "English and everyday": build_term(*_fit_word_scores(everyday, english, origin=origin)),
        "French": build_term(*_fit_word_scores(french, origin=french)),
        "two senses": build_term(sense_bias * is_ff, np.outer(is_ff, sense_coefficients)),
        "listed": build_term(is_listed),
        "frequency": build_term(np.log(compute_prior(counted, names))),
        "neighbours": build_term(cue_weights=np.linalg.solve(gram, cue_matrix.T @ residuals).T),
    }
