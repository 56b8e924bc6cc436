"""Training the `best` model: which English word translates this occurrence of a French word?

A multilingual encoder puts French *note* and English *bill* in one space, so an English sentence
with *bill* is a labelled example of that meaning. Each kind of evidence is a linear function of
the occurrence, and their weighted sum gives the logits of the English words.
"""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from lexchoice.labels import COG, FF, SENSES
from lexchoice.learners.binary import Array
from lexchoice.models.french.evidence import (
    MIN_SEED_COUNT,
    Sample,
    Samples,
    compute_prior,
    encode_one_hot,
    fit_evidence,
)
from lexchoice.models.french.predictor import Query, SensePredictor
from lexchoice.models.french.word_model import Prediction, WordModel, normalize_vectors
from lexchoice.neural.encoder import Encoder, spans

# `scripts/search_french_settings.py` fits both sets of weights on development data.
WEIGHTS = {
    "nearness": 11.0,
    "both languages": 1.4,
    "English and everyday": 2.6,
    "French": 1.3,
    "two senses": 3.0,
    "listed": 1.3,
    "frequency": 0.15,
    "neighbours": 1.7,
}
# The log-odds that an answer is acceptable where a translator wrote another English word.
OVERLAP_WEIGHTS = {
    "bias": -8.7,
    "centroid cosine": 1.2,
    "English cosine": 8.2,
    "dictionary cosine": 1.8,
    "listed together": 1.2,
    "same sense": 0.9,
    "same stem": 0.7,
    "other is a gloss": -1.5,
}
SYNONYM_OVERLAP = 0.3  # the model does not abstain between such words
SAME_MEANING_OVERLAP = 0.5
STEM_LENGTH = 4
SYNONYM_COLUMNS = ["translation", "other", "cosine", "same sense"]
DEFAULT_FLAGS = {"counted": False, "everyday": False}


class Translations(ClassifierMixin, BaseEstimator):
    """Fits one word's `SensePredictor`, and predicts with it.

    Parameters
    ----------
    encoder : Encoder
        A multilingual encoder.
    english : DataFrame
        English examples with their `translation`, its sense as `label`, and whether it is `listed`
        and a dictionary's `gloss`. Either this or the seeds may be empty.
    usage : DataFrame
        Model-written French sentences with their `translation`. It may be empty.
    synonyms : DataFrame
        The pairs of English words that a dictionary lists together. It may be empty.
    spellings : mapping
        For each `target`, the accented spelling of each form that is typed without accents.
    prior : bool
        Whether to use the frequency and the neighbouring words of the aligned seeds.
    weights : mapping
        The weight of each kind of evidence.
    """

    grouped_parameters = "english", "usage", "synonyms"
    classes_ = np.array(SENSES, object)

    def __init__(
        self,
        encoder: Encoder,
        english: pd.DataFrame,
        usage: pd.DataFrame,
        synonyms: pd.DataFrame,
        spellings: Mapping[str, Mapping[str, str]] = {},
        prior: bool = True,
        weights: Mapping[str, float] = WEIGHTS,
    ) -> None:
        self.encoder, self.english, self.usage, self.synonyms = encoder, english, usage, synonyms
        self.spellings, self.prior, self.weights = spellings, prior, weights

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        """The seeds that are `read` (lacking that column, `confirmed`) are encoded. Those that
        are `counted` give the prior. An empty `translation` is none of the English words."""
        rows = rows.assign(
            label=labels, **{k: v for k, v in DEFAULT_FLAGS.items() if k not in rows}
        )
        seeds = rows[rows["read" if "read" in rows else "confirmed"]]
        counted = rows[rows["counted"] & self.prior]
        seeded = seeds[seeds["translation"] != ""].assign(listed=True, gloss=True)
        classes = (self.english if len(self.english) else seeded).drop_duplicates("translation")
        names, is_ff = classes["translation"].to_numpy(object), classes["label"].to_numpy() == FF
        samples = self._encode_samples(seeds[seeds["translation"].isin([*names, ""])], names)
        self.relations_ = _describe_pairs(samples, classes, self.synonyms)
        overlap = compute_overlap(self.relations_, OVERLAP_WEIGHTS)
        # An unlisted synonym of the cognate has its sense (*essence* as *substance*).
        with_listed = (overlap * classes["listed"].to_numpy(bool)).round(9)
        nearest, is_unlisted = with_listed.argmax(axis=1), ~classes["listed"].to_numpy(bool)
        is_ff &= ~(
            is_unlisted & (with_listed.max(axis=1) >= SAME_MEANING_OVERLAP) & ~is_ff[nearest]
        )
        cues, self.evidence_ = fit_evidence(samples, classes, is_ff, counted)
        total = np.sum([self.weights[name] * term for name, term in self.evidence_.items()], axis=0)
        senses = dict(zip(names.tolist(), np.where(is_ff, FF, COG).tolist(), strict=True))
        prior = compute_prior(counted, names)
        if overlap[prior.round(9).argmax()].min() >= SAME_MEANING_OVERLAP and len(set(is_ff)) == 1:
            cues, total = [], np.log(prior)[:, None]  # one meaning needs no encoder
        overlap[(overlap >= SYNONYM_OVERLAP) | (self.relations_["same sense"] > 0)] = 1
        self.model_ = WordModel(senses, cues, overlap, total)
        return self

    def _encode_samples(self, seeds: pd.DataFrame, names: Array) -> Samples:
        usage = self.usage[self.usage["translation"].isin(names)]
        parts = seeds[~seeds["everyday"]], seeds[seeds["everyday"]], usage, self.english
        vectors = self.encoder([span for part in parts for span in spans(part)]).astype(float)
        vectors = normalize_vectors(vectors)
        targets = np.vstack([encode_one_hot(part, names) for part in parts])
        formal_end, _, french_end, _ = np.cumsum([len(part) for part in parts])
        french = slice(formal_end), slice(formal_end, french_end), slice(french_end)
        formal, everyday, both = (Sample(vectors[s], targets[s], MIN_SEED_COUNT) for s in french)
        return Samples(
            formal, everyday, both, Sample(vectors[french_end:], targets[french_end:], 0)
        )

    def _predict_table(self, rows: pd.DataFrame) -> pd.DataFrame:
        words = rows["target"].tolist()
        models = {
            word: self.model_._replace(spellings=self.spellings.get(word, {})) for word in {*words}
        }
        queries = list(map(Query, words, spans(rows), strict=True))
        predictions = SensePredictor(self.encoder, models).predict(queries, cache=True)
        return pd.DataFrame(predictions, rows.index, Prediction._fields)

    def predict(self, rows: pd.DataFrame) -> Array:
        return self._predict_table(rows)["sense"].to_numpy(object)

    def predict_proba(self, rows: pd.DataFrame) -> Array:
        table = self._predict_table(rows)
        probability = table["sense_probability"].to_numpy(float)
        ff_probability = np.where(table["sense"] == FF, probability, 1 - probability)
        return np.column_stack([1 - ff_probability, ff_probability])

    def details(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = {"translation": "English word", "probability": "its probability"}
        return self._predict_table(rows)[list(names)].rename(columns=names)


def _describe_pairs(
    samples: Samples, classes: pd.DataFrame, synonyms: pd.DataFrame
) -> dict[str, Array]:
    """The features of each pair of English words: an answer in a row, and another in a column."""
    names = classes["translation"].tolist()
    dictionary_cosine, same_sense = np.zeros((2, len(names), len(names)))
    for name, other, cosine, is_same in synonyms[SYNONYM_COLUMNS].to_numpy():
        if name in names and other in names:
            cell = names.index(name), names.index(other)
            dictionary_cosine[cell], same_sense[cell] = cosine, is_same
    centroids = normalize_vectors(samples.french.centroids + samples.english.centroids)
    english = normalize_vectors(samples.english.targets.T @ samples.english.vectors)
    stems = [{word[:STEM_LENGTH] for word in name.split() if len(word) > 2} for name in names]
    features = {
        "bias": 1.0,
        "centroid cosine": centroids @ centroids.T,
        "English cosine": english @ english.T,
        "dictionary cosine": dictionary_cosine,
        "listed together": dictionary_cosine > 0,
        "same sense": same_sense,
        "same stem": np.array([[bool(a & b) for b in stems] for a in stems]),
        "other is a gloss": classes["gloss"].to_numpy(float),
    }
    return {name: np.broadcast_to(value, same_sense.shape) for name, value in features.items()}


def compute_overlap(relations: Mapping[str, Array], weights: Mapping[str, float]) -> Array:
    overlap = expit(np.sum([weight * relations[name] for name, weight in weights.items()], axis=0))
    np.fill_diagonal(overlap, 1)
    return overlap
