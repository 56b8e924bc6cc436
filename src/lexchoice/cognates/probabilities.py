"""From a model's scores to probabilities that suit ordinary text."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit

from lexchoice.learners.binary import Array


def compute_balanced_weights(is_ff: Array) -> Array:
    """Return row weights that sum to one half for each sense that is present."""
    return 0.5 / np.where(is_ff, is_ff.sum(), (~is_ff).sum())


def fit_platt_slope(scores: Array, is_ff: Array, usual: float) -> float:
    """Fit the factor that turns held-out scores into log-odds, with balanced class weights.
    It is regularized towards `usual`. It is positive, so no decision changes."""
    weights = compute_balanced_weights(is_ff) * 2 * min(is_ff.sum(), (~is_ff).sum())
    margins = np.where(is_ff, scores, -scores)

    def compute_loss(slope: float) -> float:
        return weights @ np.logaddexp(0, -slope * margins) + (slope - usual) ** 2 / 2

    return float(minimize_scalar(compute_loss, bounds=(0.01, 100)).x)


def estimate_prior_log_odds(log_odds: Array) -> float:
    """Estimate the prior log-odds of FF in a pool from its rows' log-odds under equal priors.

    This is the first step of the EM estimate. Further steps diverge on a pool that also
    holds uses of neither sense.
    """
    return float(logit((expit(log_odds).sum() + 1) / (len(log_odds) + 2)))
