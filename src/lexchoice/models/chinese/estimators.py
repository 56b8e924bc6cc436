"""The classifier predictor and its baselines, as scikit-learn estimators."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from lexchoice.classifiers.inventory import CLASSIFIERS, GENERAL, MEASURES, NOT_NOMINAL, TIME
from lexchoice.classifiers.sentences import BLANK
from lexchoice.models.chinese.examples import build_slot_examples
from lexchoice.models.chinese.predictor import (
    CONTEXT_TOKENS,
    Blank,
    ClassifierPredictor,
    encode_blanks,
    get_token_ids,
    rank_classes,
)
from lexchoice.neural.encoder import Encoder
from lexchoice.neural.masked_head import Floats, load_masked_head, log_softmax
from lexchoice.settings import ClassifierSettings
from lexchoice.storage.cache import cached

EPOCHS, BATCH_SIZE, DROPOUT = 6, 256, 0.3
LEARNING_RATES = 2e-2, 2e-4, 2e-2  # for the prior weight, the weights and the bias
MULTI_MASK_CONTEXT = 12  # characters on either side of several masks


def _get_blanks(rows: pd.DataFrame) -> list[Blank]:
    return list(map(Blank, rows["text"].tolist(), rows["start"].tolist(), strict=True))


class FirstInDictionary(ClassifierMixin, BaseEstimator):
    """Predicts the first classifier that `dictionary` lists for the noun, else 个."""

    def __init__(self, dictionary: Mapping[str, Sequence[str]]) -> None:
        self.dictionary = dictionary

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        return self

    def predict(self, rows: pd.DataFrame) -> NDArray:
        return np.array([self.dictionary.get(noun, [GENERAL])[0] for noun in rows["target"]])


class _Ranker(ClassifierMixin, BaseEstimator):
    """An estimator that predicts by `predict_proba`. A tie goes to the earlier class."""

    def predict(self, rows: pd.DataFrame) -> NDArray:
        return self.classes_[self.predict_proba(rows).round(4).argmax(axis=1)]

    def details(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The top three classes, separated by spaces; and the top nominal classifier, since the
        paper's methods know no other kind."""
        ranks = rank_classes(self.predict_proba(rows))
        is_nominal = ~np.isin(self.classes_, [*NOT_NOMINAL])
        nominal = self.classes_[ranks[range(len(rows)), is_nominal[ranks].argmax(axis=1)]]
        top_three = map(" ".join, self.classes_[ranks[:, :3]])
        return pd.DataFrame({"top three": top_three, "top nominal": nominal})


class PretrainedBert(_Ranker):
    """BERT's probability for each classifier, with as many masks as that has characters.

    Each further mask costs a pass. So two are tried unless one gives a probability of `threshold`
    to a classifier that is not a unit (元 may stand for 美元); and more where two scored well.
    """

    def __init__(
        self, encoder: Encoder, classifiers: Collection[str] = CLASSIFIERS, threshold: float = 0.5
    ) -> None:
        self.encoder, self.classifiers, self.threshold = encoder, classifiers, threshold

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        self.classes_ = np.array(sorted({*self.classifiers, *labels}))
        return self

    def predict_proba(self, rows: pd.DataFrame) -> NDArray:
        scores, pending = np.zeros((len(rows), len(self.classes_))), np.ones(len(rows), bool)
        lengths = np.strings.str_len(self.classes_)
        for length in np.unique(lengths):
            if pending.any():
                names = self.classes_[columns := lengths == length]
                scores[np.ix_(pending, columns)] = self._score_names(rows[pending], names, length)
            is_unit = np.isin(self.classes_[scores.argmax(axis=1)], [*MEASURES, *TIME])
            pending = (scores.max(axis=1) < self.threshold) | is_unit
            if length > 1:
                pending &= scores[:, lengths > 1].sum(axis=1) > 0.05
            pending |= self.threshold > 1
        return scores / scores.sum(axis=1, keepdims=True)

    def _score_names(self, rows: pd.DataFrame, names: NDArray, length: int) -> Floats:
        """The joint probability of the `length` characters of each name."""
        blanks = _get_blanks(rows)
        if length > 1:
            contexts = [
                (text[:start][-MULTI_MASK_CONTEXT:], text[start + 1 :][:MULTI_MASK_CONTEXT])
                for text, start, _ in blanks
            ]
            blanks = [
                Blank(before + BLANK * length + after, len(before) + mask)
                for before, after in contexts
                for mask in range(length)
            ]
        vectors, normalizers = encode_blanks(self.encoder, blanks, cache=True)
        head, token_ids = load_masked_head(self.encoder.model), get_token_ids(self.encoder, names)
        log_probabilities = [
            head.compute_scores(vectors[mask::length], list(ids)) - normalizers[mask::length]
            for mask, ids in enumerate(zip(*token_ids, strict=True))
        ]
        return np.exp(np.sum(log_probabilities, axis=0))


class MaskedModel(_Ranker):
    """Trains a `ClassifierPredictor`; without the weights on the mask's vector unless `vector`.

    It chooses among `classifiers` and the training labels. A column `weight` weights the rows.
    """

    def __init__(
        self,
        encoder: Encoder,
        vector: bool = True,
        epochs: int = EPOCHS,
        classifiers: Collection[str] = CLASSIFIERS,
        seed: int = 0,
    ) -> None:
        self.encoder, self.vector, self.epochs = encoder, vector, epochs
        self.classifiers, self.seed = classifiers, seed

    def fit(self, rows: pd.DataFrame, labels: Any) -> Self:
        self.classes_ = np.array(sorted({*self.classifiers, *labels}))
        shape = len(load_masked_head(self.encoder.model).shift), len(self.classes_)
        parameters = np.ones(1, "f4"), np.zeros(shape, "f4"), np.zeros(shape[1], "f4")
        self.predictor_ = ClassifierPredictor(self.encoder, self.classes_.tolist(), *parameters)
        if self.epochs and len(rows):
            vectors, _ = encode_blanks(self.encoder, _get_blanks(rows), cache=True)
            mean, deviation = vectors.mean(axis=0), vectors.std(axis=0) + 1e-6
            self._run_adam(
                self.predictor_.compute_prior(vectors),
                (vectors - mean) / deviation * self.vector,
                self.classes_.searchsorted(labels),
                np.broadcast_to(np.asarray(rows.get("weight", 1), "f4"), len(rows)),
            )
            weights = self.predictor_.weights / deviation[:, None]
            bias = self.predictor_.bias - mean @ weights
            self.predictor_ = replace(self.predictor_, weights=weights, bias=bias)
        return self

    def _run_adam(
        self, prior: Floats, vectors: Floats, labels: NDArray, row_weights: Floats
    ) -> None:
        """Updates the predictor in place. Taking few small steps is the regularisation."""
        predictor, rng = self.predictor_, np.random.default_rng(self.seed)
        parameters = predictor.prior_weight, predictor.weights, predictor.bias
        moments: list[Any] = [np.zeros((2, *parameter.shape), "f4") for parameter in parameters]
        batch_count = -(-len(labels) // BATCH_SIZE)
        orders = (rng.permutation(len(labels)) for _ in range(self.epochs))
        batches = [batch for order in orders for batch in np.array_split(order, batch_count)]
        for step, batch in enumerate(batches, 1):
            dropout_mask = rng.random((len(batch), vectors.shape[1]), np.float32) > DROPOUT
            inputs = vectors[batch] * dropout_mask / (1 - DROPOUT)
            scores = predictor.prior_weight * prior[batch] + inputs @ predictor.weights
            error = np.exp(log_softmax(scores + predictor.bias))
            error[np.arange(len(batch)), labels[batch]] -= 1
            error *= row_weights[batch, None] / len(batch)
            gradients: tuple[Any, ...]  # the type that mypy infers varies with the hash seed
            gradients = (prior[batch] * error).sum(), inputs.T @ error, error.sum(0)
            decay = (1 - (step - 1) / len(batches)) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for parameter, gradient, (mean, square), rate in zip(
                parameters, gradients, moments, LEARNING_RATES, strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient * gradient - square)
                parameter -= rate * decay * mean / (np.sqrt(square) + 1e-8)

    def predict_proba(self, rows: pd.DataFrame) -> Floats:
        return self.predictor_.predict(_get_blanks(rows), cache=True)[0]


def make_best_estimator(study: ClassifierSettings) -> MaskedModel:
    return MaskedModel(Encoder(study.chinese_encoder, CONTEXT_TOKENS), seed=study.seed)


@cached
def train_predictor(study: ClassifierSettings, method: MaskedModel) -> ClassifierPredictor:
    """`method`, trained on every blank, with its weights rounded as in a model file."""
    training = build_slot_examples(study).query("train")
    predictor = clone(method).fit(training, training["label"]).predictor_
    return replace(predictor, weights=predictor.weights.astype("f2").astype("f4"))
