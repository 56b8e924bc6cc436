"""Fit the French model's weights on development data, and print the evidence for its settings.

The data are the labelled development uses, a sample of the aligned set's development half, held-out
model-written sentences, and the first in-domain fold.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.base import clone

import lexchoice
from lexchoice.evaluation.scores import BALANCED
from lexchoice.evaluation.views import pivot_scores
from lexchoice.learners.binary import Array
from lexchoice.models.french import every_use, marks, running_text, training
from lexchoice.models.french.estimator import (
    OVERLAP_WEIGHTS,
    WEIGHTS,
    Translations,
    compute_overlap,
)
from lexchoice.models.french.predictor import CONFIDENCE_THRESHOLD, FrenchModel, SensePredictor
from lexchoice.models.french.training_data import (
    append_aligned_seeds,
    build_aligned_seeds,
    build_finder,
)
from lexchoice.models.french.word_model import build_features
from lexchoice.neural.encoder import spans
from lexchoice.settings import Study

ALIGNED_SAMPLES = {"everyday": 2500, "news": 1200}
EVIDENCE = [name for name in WEIGHTS if name != "two senses"]
type Estimators = Mapping[str, Translations]


class Problem(NamedTuple):
    """One word's development uses."""

    terms: Array  # use, English word, kind of evidence
    acceptable: Array  # use, English word
    relations: Mapping[str, Array]


def build_problems(fitted: Estimators, uses: pd.DataFrame) -> list[Problem]:
    problems = []
    for word, rows in uses.groupby("target"):
        estimator = fitted[str(word)]
        if not (model := estimator.model_).needs_vector:
            continue
        features = build_features(estimator.encoder(spans(rows)), spans(rows), model.cues)
        terms = np.stack([features @ estimator.evidence_[name].T for name in EVIDENCE], axis=-1)
        acceptable = [
            [marks.is_acceptable(n, key) for n in model.senses] for key in rows["acceptable"]
        ]
        problems.append(Problem(terms, np.array(acceptable), estimator.relations_))
    return problems


def hold_out_written(method: Translations, groups: Mapping[Any, pd.DataFrame]) -> list[Problem]:
    """Real text seldom has a rare meaning, so held-out written sentences stand in for those."""
    names = method.usage.groupby(["target", "text", "start", "end"])["translation"]
    uses, problems = names.agg("; ".join).rename("acceptable").reset_index(), []
    for _, held_out in uses.groupby(uses.index % 3):
        usage = method.usage[~method.usage["text"].isin(held_out["text"])]
        reduced = clone(method).set_params(usage=usage)
        words = sorted({*held_out["target"]} & groups.keys())
        fitted = {word: training.fit_word(reduced, word, groups[word]) for word in words}
        problems += build_problems(fitted, held_out[held_out["target"].isin(words)])
    return problems


def fit_evidence_weights(problems: list[Problem]) -> dict[str, float]:
    """The weights that maximise the probability of the acceptable words."""
    parts = [
        (p.terms[rows], p.acceptable[rows]) for p in problems if any(rows := p.acceptable.any(1))
    ]

    def compute_loss(weights: Array) -> tuple[float, Array]:
        loss, gradient = 0.01 * float(weights @ weights), 0.02 * weights
        for terms, acceptable in parts:
            probabilities = softmax(terms @ weights, axis=1)
            total = (probabilities * acceptable).sum(axis=1, keepdims=True)
            loss -= np.log(total).sum()
            gradient = gradient + np.tensordot(probabilities * (1 - acceptable / total), terms, 2)
        return loss, gradient

    solution = minimize(compute_loss, np.array([WEIGHTS[name] for name in EVIDENCE]), jac=True).x
    return dict(zip(EVIDENCE, solution.tolist(), strict=True))


def fit_overlap_weights(problems: list[Problem], weights: Mapping[str, float]) -> dict[str, float]:
    """The weights under which each English word's probability of being acceptable is likeliest."""
    vector = np.array([weights[name] for name in EVIDENCE])
    parts = [(softmax(p.terms @ vector, axis=1), p.acceptable, p.relations) for p in problems]

    def compute_loss(values: Array) -> tuple[float, Array]:
        loss, gradient = 0.05 * float(values @ values), 0.1 * values
        for probabilities, acceptable, relations in parts:
            overlap = compute_overlap(relations, dict(zip(OVERLAP_WEIGHTS, values, strict=True)))
            predicted = np.clip(probabilities @ overlap.T, 1e-3, 1 - 1e-3)
            loss -= np.log(np.where(acceptable, predicted, 1 - predicted)).sum()
            errors = (predicted - acceptable) / (predicted * (1 - predicted))
            slopes = errors.T @ probabilities * overlap * (1 - overlap)
            gradient = gradient + [(slopes * relations[name]).sum() for name in OVERLAP_WEIGHTS]
        return loss, gradient

    solution = minimize(compute_loss, np.array([*OVERLAP_WEIGHTS.values()]), jac=True).x
    return dict(zip(OVERLAP_WEIGHTS, solution.tolist(), strict=True))


def ablate_evidence(model: FrenchModel, fitted: Estimators, uses: pd.DataFrame) -> pd.DataFrame:
    """Wrong marks and unanswered uses without each kind of evidence, and at other thresholds."""
    scores = []
    for removed in "none", *EVIDENCE:
        models = {
            word: m._replace(weights=m.weights - WEIGHTS[removed] * fitted[word].evidence_[removed])
            for word, m in model.predictor.models.items()
            if removed in WEIGHTS and m.needs_vector
        }
        predictor = replace(model.predictor, models={**model.predictor.models, **models})
        rows = running_text.predict_uses(model._replace(predictor=predictor), uses)
        scores += [
            {"removed": removed, "threshold": threshold}
            | marks.score_marks(marks.apply_answer_key(rows), threshold)
            for threshold in [CONFIDENCE_THRESHOLD, *([] if models else [0, 0.4, 0.6, 0.7])]
        ]
    return pd.DataFrame(scores)


def search_sense_weight(study: Study) -> pd.DataFrame:
    """Two-way balanced accuracy by the weight of the evidence "two senses"."""
    examples = lexchoice.examples("cognates", study)
    aligned = build_aligned_seeds(study, study.get_all_words()).query("target in @examples.target")
    best, rows = (
        training.make_best_estimator(study, aligned),
        append_aligned_seeds(examples, aligned),
    )
    is_news = (rows["test"] == "news") & (
        marks.assign_halves(rows["document"]) == marks.DEVELOPMENT
    )
    is_tested = is_news | ((rows["test"] == "in-domain") & (rows["fold"] == 0))
    rows = rows.assign(test=rows["test"].where(is_tested, ""), fold=rows["fold"].mask(is_news, 0))
    methods = {
        f"weight {weight}": clone(best).set_params(weights=WEIGHTS | {"two senses": weight})
        for weight in (1.5, 2, 3, 5)
    }
    scores = lexchoice.compare(lexchoice.evaluate(methods, rows))
    return pivot_scores(scores, "method", "test", BALANCED)


def main() -> None:
    study = Study()
    words = training.list_supported_words(study)
    rows, method = training.build_training_rows(study, words)
    groups = dict(list(rows.groupby("target")))
    fitted = {
        w.french: training.fit_word(method, w.french, groups.get(w.french, rows[:0])) for w in words
    }
    labelled = running_text.load_labelled_uses(marks.DEVELOPMENT)
    aligned = every_use.build_use_examples(study, words).sort_values("item")
    aligned = aligned.query("half == @marks.DEVELOPMENT and label != ''")
    aligned = pd.concat(aligned[aligned["test"] == test][:n] for test, n in ALIGNED_SAMPLES.items())
    method.encoder(spans(aligned) + spans(labelled))
    problems = build_problems(fitted, labelled.query("plain"))
    others = build_problems(fitted, aligned.query("plain")) + hold_out_written(method, groups)
    weights = fit_evidence_weights(problems + others)
    overlap_weights = fit_overlap_weights(problems, weights)
    models = {word: estimator.model_ for word, estimator in fitted.items()}
    model = FrenchModel(build_finder(study, words), SensePredictor(method.encoder, models))
    for table in (
        pd.DataFrame({"shipped": WEIGHTS, "fitted": weights}).dropna(),
        pd.DataFrame({"shipped": OVERLAP_WEIGHTS, "fitted": overlap_weights}),
        ablate_evidence(model, fitted, labelled),
        search_sense_weight(study),
    ):
        print(table.round(1).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
