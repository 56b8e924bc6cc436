"""The `paper` model for users' sentences: NB-K on each word's seeds, with Platt scaling."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from lexchoice.cognates.examples import IN_DOMAIN, build_word_examples, can_be_cross_validated
from lexchoice.cognates.features import BagOfWords
from lexchoice.cognates.probabilities import fit_platt_slope
from lexchoice.labels import FF
from lexchoice.learners import KernelNaiveBayes
from lexchoice.settings import CognateSettings

PRIOR_SLOPE = 0.5


def predict_ff_probabilities(
    study: CognateSettings, word: str, sentences: Sequence[str]
) -> list[float] | None:
    """None if `word` has too few seeds of one sense."""
    [rows] = build_word_examples(study, [w for w in study.get_all_words() if w.french == word])
    if not can_be_cross_validated(rows):
        return None
    seeds = rows[rows["test"] == IN_DOMAIN]
    model = make_pipeline(BagOfWords(study.languages[0], study.min_count), KernelNaiveBayes())
    labels, folds = seeds["label"].to_numpy(object), PredefinedSplit(seeds["fold"])
    held_out = cross_val_predict(model, seeds, labels, cv=folds, method="predict_log_proba")
    slope = fit_platt_slope(np.diff(held_out)[:, 0], labels == FF, PRIOR_SLOPE)
    log_probabilities = model.fit(seeds, labels).predict_log_proba(
        pd.DataFrame({"text": sentences})
    )
    return expit(slope * np.diff(log_probabilities)[:, 0]).tolist()
