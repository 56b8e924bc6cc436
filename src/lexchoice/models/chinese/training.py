"""Training the models `best` and `paper` on a whole study."""

import json
from collections.abc import Callable

import numpy as np

from lexchoice.classifiers.detection import ErrorModel, error_examples
from lexchoice.classifiers.examples import build_examples
from lexchoice.classifiers.ontology import read_ontology
from lexchoice.classifiers.tuning import sample_pairs, tuned
from lexchoice.errors import log_message
from lexchoice.models import loading
from lexchoice.models.chinese.detector import SCREEN_THRESHOLD, ErrorDetector
from lexchoice.models.chinese.edits import TEST_FOLD
from lexchoice.models.chinese.estimators import make_best_estimator, train_predictor
from lexchoice.models.chinese.fitting import fit_option_weights, train_screen
from lexchoice.models.chinese.labelling import build_counts, load_lexicons
from lexchoice.models.chinese.lexicons import build_spellings
from lexchoice.models.chinese.model import (
    DETECTOR_KEYS,
    PREDICTOR_KEYS,
    ChineseMetadata,
    Spellings,
    load_model,
)
from lexchoice.models.chinese.paper_model import PaperModel, make_paper_pipeline
from lexchoice.models.chinese.predictor import CONTEXT_TOKENS
from lexchoice.settings import ClassifierSettings, Study
from lexchoice.storage.cache import cached, is_cached
from lexchoice.storage.model_files import ModelArtifact


def _train_detector(study: ClassifierSettings) -> ErrorDetector:
    if not (study.learner_text or study.tagged_essays):
        return load_model(loading.BEST, None).detector
    (screen, rows), method = train_screen(study), make_best_estimator(study)
    rows = error_examples(study, method, rows[rows["fold"] != TEST_FOLD])
    model = ErrorModel().fit(rows, rows["label"])
    errors = rows[rows["label"] & (rows["screen"] > SCREEN_THRESHOLD)]
    option_weights = fit_option_weights(study, train_predictor(study, method), errors)
    counts = json.dumps(
        build_counts(study)[TEST_FOLD], ensure_ascii=False, separators=(",", ":"), sort_keys=True
    )
    return ErrorDetector(counts, screen, model.network_, option_weights, model.thresholds_)


@cached
def _train_best(study: ClassifierSettings) -> ModelArtifact:
    predictor, detector = train_predictor(study, make_best_estimator(study)), _train_detector(study)
    finder, words = load_lexicons(study)
    metadata = ChineseMetadata(
        encoder=study.chinese_encoder,
        reach=CONTEXT_TOKENS,
        classes=list(predictor.classes),
        spellings=build_spellings(predictor.classes),
        openers=sorted(finder.openers),
        exceptions=sorted(finder.exceptions),
        words=[words.roles, words.dictionary, words.confusable],
        counts=detector.serialized_counts,
    )
    arrays = [predictor.prior_weight, predictor.weights.astype("f2"), predictor.bias]
    arrays += (
        *detector.screen,
        *detector.network,
        detector.option_weights,
        np.array(detector.thresholds),
    )
    arrays_by_key = dict(zip(PREDICTOR_KEYS + DETECTOR_KEYS, arrays, strict=True))
    return ModelArtifact(metadata._asdict(), arrays_by_key)


@cached
def _train_paper(study: ClassifierSettings) -> tuple[PaperModel, Spellings]:
    pairs, pipeline = build_examples(study), make_paper_pipeline()
    sample = sample_pairs(pairs, study.sample_size, study.seed)
    pipeline[-1].set_params(**tuned(pipeline, sample, study.costs, study.gammas).otherwise)
    model = PaperModel(pipeline, pairs, read_ontology(study.ontology))
    return model, build_spellings(model.classes)


def _run_stage[Model](stage: Callable[..., Model], study: Study, name: str = "") -> Model:
    """Runs `stage` on the classifier settings alone. Given a `name`, it logs a cache miss."""
    settings = ClassifierSettings.model_construct(set(), **study.get_settings("classifiers"))
    if name and not is_cached(stage, settings):
        log_message(
            f"Training the `{name}` model for its first use. This takes some minutes, once."
        )
    return stage(settings)


def train_artifact(study: Study) -> ModelArtifact:
    return _run_stage(_train_best, study)


def train_custom_artifact(study: Study) -> ModelArtifact:
    return _run_stage(_train_best, study, loading.BEST)


def train_paper_model(study: Study) -> tuple[PaperModel, Spellings]:
    return _run_stage(_train_paper, study, loading.PAPER)
