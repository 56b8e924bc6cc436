"""Training the `best` model on a whole study, or on one word that no list has."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

import pandas as pd

from lexchoice.cognates.examples import IN_DOMAIN, Words, build_word_examples
from lexchoice.errors import LexchoiceError, log_message
from lexchoice.evaluation.runner import restrict_to_group
from lexchoice.labels import SENSES
from lexchoice.models import loading
from lexchoice.models.french.dictionary import load_dictionary
from lexchoice.models.french.estimator import SYNONYM_COLUMNS, Translations
from lexchoice.models.french.occurrences import OccurrenceFinder
from lexchoice.models.french.predictor import FrenchModel, SensePredictor
from lexchoice.models.french.training_data import (
    append_aligned_seeds,
    build_aligned_seeds,
    build_bare_word_examples,
    build_english_examples,
    build_finder,
    build_synonyms,
    get_sense,
    read_usage_examples,
)
from lexchoice.models.french.word_selection import select_words
from lexchoice.neural.encoder import Encoder, spans
from lexchoice.neural.hub import Model
from lexchoice.parallel import track_progress
from lexchoice.settings import CognateSettings, Study
from lexchoice.storage.cache import cached
from lexchoice.storage.model_files import ModelArtifact
from lexchoice.text import fold_text
from lexchoice.wordlist import PartialCognate, get_learner_words, parse_word_entry

MIN_COGNATE_SIMILARITY = 0.7  # of the spellings, for a word that no list has


def make_word_encoder(model: Model) -> Encoder:
    return Encoder(model, reach=16, dropped_layers=1)


def make_best_estimator(
    study: CognateSettings, aligned: pd.DataFrame, words: Words = ()
) -> Translations:
    """Its classes are the English words that are listed, that translate an `aligned` seed, or that
    gloss another common sense in the dictionary."""
    words = words or study.get_all_words()
    spellings = {
        word: accented
        for word, entry in build_finder(study, words).words.items()
        if (accented := {typed: form for typed, form in entry.spellings.items() if typed != form})
    }
    english = build_english_examples(study, words, aligned)
    usage = read_usage_examples(words, study.languages)
    synonyms = build_synonyms(english, load_dictionary(study.dictionary))
    return Translations(
        make_word_encoder(study.french_encoder), english, usage, synonyms, spellings
    )


def build_training_rows(study: CognateSettings, words: Words) -> tuple[pd.DataFrame, Translations]:
    """A word of the study also trains on the paper's seeds, as in the notebooks."""
    rows = aligned = build_aligned_seeds(study, words)
    if study_words := [word for word in words if word in study.get_all_words()]:
        seeds = pd.concat(build_word_examples(study, study_words))
        rows = append_aligned_seeds(seeds[seeds["test"] == IN_DOMAIN], aligned)
    method = make_best_estimator(study, aligned, words)
    method.encoder(spans(rows[rows["read"]]) + spans(method.english) + spans(method.usage))
    return rows, method


def fit_word(method: Translations, word: str, rows: pd.DataFrame) -> Translations:
    # That evidence needs the paper's seeds; a dozen aligned ones only add noise.
    weights = {**method.weights} | ({} if rows["confirmed"].any() else {"two senses": 0})
    estimator = restrict_to_group(method, "target", word).set_params(weights=weights)
    return estimator.fit(rows, rows["label"])


def _train_model(study: CognateSettings, words: Words) -> FrenchModel:
    (rows, method), models = build_training_rows(study, words), {}
    groups = dict(list(rows.groupby("target")))
    for word in track_progress(words, "Training words"):
        word_rows = groups.get(word.french, rows[:0])
        model = fit_word(method, word.french, word_rows).model_
        seeded = word_rows["label"][word_rows["read"] & (word_rows["translation"] != "")]
        unseeded = sorted(set(model.senses.values()) - set(seeded))
        models[word.french] = model._replace(unseeded_senses=unseeded)
    return FrenchModel(build_finder(study, words), SensePredictor(method.encoder, models))


def list_supported_words(study: CognateSettings) -> list[PartialCognate]:
    """The words of the shipped model. A listed entry replaces the one that the rule gives."""
    words = *select_words(study), *get_learner_words(), *study.get_all_words()
    return list({word.french: word for word in words}.values())


def train_artifact(study: CognateSettings) -> ModelArtifact:
    return _train_model(study, list_supported_words(study)).to_artifact()


def train_custom_artifact(study: Study) -> ModelArtifact:
    shipped = loading.load_shipped_artifact("cognates")
    return _train_missing_words(study.get_settings("cognates"), shipped)


@cached
def _train_missing_words(settings: dict[str, Any], shipped: ModelArtifact) -> ModelArtifact:
    """A study that changes only the word list reuses the `shipped` models of unchanged words. One
    that only sets `more_words` keeps all the shipped words."""
    study, default = CognateSettings.model_construct(**settings), CognateSettings()
    finder, predictor, _ = FrenchModel.from_artifact(shipped)
    words, entries = study.get_all_words(), {}
    if settings == dict(default) | {"words": study.words, "more_words": study.more_words}:
        entries = {
            name: entry
            for name, entry in finder.words.items()
            if study.words == default.words or parse_word_entry({**entry.definition}) in words
        }
    reused = [parse_word_entry({**entry.definition}) for entry in entries.values()]
    models = {name: predictor.models[name] for name in entries}
    if missing := [word for word in words if word not in reused]:
        log_message("Training the `best` model for this study's words. This takes minutes, once.")
        added, predictor, _ = _train_model(study, missing)
        entries, models = entries | {**added.words}, models | {**predictor.models}
        verb_forms, names = {**finder.verb_forms, **added.verb_forms}, finder.names | added.names
        finder = replace(added, verb_forms=verb_forms, names=names) if reused else added
    predictor = SensePredictor(predictor.encoder, models)
    return FrenchModel(replace(finder, words=entries), predictor).to_artifact()


def _define_word(french: str, english: Sequence[str]) -> PartialCognate:
    """The cognate is the English word of similar spelling. If there is none, every sense is FF."""
    cognate = [*get_close_matches(fold_text(french), english, 1, MIN_COGNATE_SIMILARITY), french][0]
    others = tuple(name for name in english if name != cognate)
    return PartialCognate.model_construct(
        french=french, cognate=cognate, false_friends=others, pure=cognate not in english
    )


@cached
def train_word_from_corpora(french: str, settings: dict[str, Any]) -> ModelArtifact:
    log_message(f"Learning {french} from the corpora. This takes minutes, once.")
    study = CognateSettings.model_construct(**settings)
    aligned = build_aligned_seeds(study, [_define_word(french, [french])])
    if not (english := sorted(set(aligned["translation"]) - {""})):
        raise LexchoiceError(
            f"The corpora have too few uses of {french}. Name its translations in `english`."
        )
    return _train_model(study, [_define_word(french, english)]).to_artifact()


def train_word_from_english(base: FrenchModel, french: str, english: list[str]) -> FrenchModel:
    """A model that chooses among the `english` words with the encoder of `base`, and no corpus."""
    entry = base.finder.words.get(base.finder.resolve_word(french) or "")
    word = parse_word_entry({**entry.definition}) if entry else _define_word(french, english)
    rows = build_bare_word_examples(english).assign(listed=True, gloss=True, read=True)
    rows["label"] = [get_sense(word, name) for name in rows["translation"]]
    finder = OccurrenceFinder.from_words([word], (base.finder.language.code, "en"))
    uncached: Any = partial(base.predictor.encoder, keep=False)
    synonyms = pd.DataFrame(columns=SYNONYM_COLUMNS)
    model = Translations(uncached, rows, rows[:0], synonyms).fit(rows[:0], []).model_
    model = model._replace(spellings=finder.words[word.french].spellings, unseeded_senses=SENSES)
    return FrenchModel(finder, SensePredictor(base.predictor.encoder, {word.french: model}))
