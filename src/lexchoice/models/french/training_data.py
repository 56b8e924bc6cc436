"""The training data of the `best` model: French and English examples of each translation."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from lexchoice.cognates.examples import IN_DOMAIN, Words
from lexchoice.cognates.index import Index
from lexchoice.cognates.pools import find_sentences
from lexchoice.corpora.store import load_table
from lexchoice.evaluation.protocol import COGNATE_PROTOCOL
from lexchoice.labels import COG, FF
from lexchoice.languages import get_language
from lexchoice.models.french.dictionary import Dictionary, load_dictionary
from lexchoice.models.french.expressions import collect_expressions, list_names, list_verb_forms
from lexchoice.models.french.occurrences import OccurrenceFinder, list_spellings
from lexchoice.models.french.translations import find_everyday_seeds, find_translated_uses
from lexchoice.neural.encoder import spans
from lexchoice.settings import CognateSettings
from lexchoice.wordlist import PartialCognate

BARE_WORD_COPIES = 3  # the weight of an English word without a sentence, in examples
MAX_ENGLISH_WORDS = 14  # of an example; short ones are as useful and cost less
# Of `pool_sample`: each English word of a study word gets a fifth, and of any other a fifteenth.
STUDY_DIVISOR, OTHER_DIVISOR = 5, 15
PREFERRED_LENGTH = 50  # characters
MIN_UNLISTED_COUNT = 2  # of a translation's seeds outside fixed expressions
LEADING_SENSES = 3  # of a dictionary entry, whose first glosses are classes even without seeds


def is_derived(word: PartialCognate, english: str) -> bool:
    """Whether an English word is built on the cognate (*detailed*)."""
    return english.startswith(word.cognate[: max(len(word.cognate) - 1, 4)])


def is_passive(english: str, dictionary: Dictionary) -> bool:
    """A gloss such as *be read* also matches *is reading*, so its verb replaces it."""
    return english.startswith("be ") and english.removeprefix("be ") in dictionary.verbs


def get_sense(word: PartialCognate, english: str) -> str:
    return word.meanings.get(english, COG if is_derived(word, english) and not word.pure else FF)


def _get_senses(rows: pd.DataFrame, words: Words) -> list[str]:
    by_name = {word.french: word for word in words}
    pairs = zip(rows["target"].tolist(), rows["translation"].tolist(), strict=True)
    return [get_sense(by_name[target], english) for target, english in pairs]


def _find_seeds(study: CognateSettings, words: Words) -> pd.DataFrame:
    formal = find_translated_uses(study, words).query("test == ''").assign(everyday=False)
    everyday = find_everyday_seeds(study, words).assign(everyday=True)
    return pd.concat([formal, everyday], ignore_index=True).drop_duplicates("item")


def build_finder(study: CognateSettings, words: Words) -> OccurrenceFinder:
    """A finder that also knows the forms and the expressions of the study's dictionary."""
    return _build_finder(study, tuple(words))


@lru_cache(maxsize=1)
def _build_finder(study: CognateSettings, words: Words) -> OccurrenceFinder:
    finder = OccurrenceFinder.from_words(words, study.languages)
    dictionary, language = load_dictionary(study.dictionary), finder.language
    expressions = collect_expressions(words, _find_seeds(study, words), study.dictionary)
    entries = {
        word.french: finder.words[word.french]._replace(
            spellings=list_spellings(dictionary.list_forms(word, language), language),
            expressions=expressions[word.french],
        )
        for word in words
    }
    all_expressions = (e for glosses in expressions.values() for e in glosses)
    verb_forms = list_verb_forms(all_expressions, dictionary)
    # A listed word itself may well open a sentence; *Marie* is seldom a verb there.
    inflections = {form for e in entries.values() for form in e.spellings} - entries.keys()
    names = frozenset(map(str.title, inflections)).intersection(list_names(study.dictionary))
    return replace(finder, words=entries, verb_forms=verb_forms, names=names)


def _get_sample_sizes(study: CognateSettings, targets: pd.Series) -> pd.Series:
    """How many sentences of each English word are encoded. The encoder's time is the limit."""
    in_study = targets.isin([word.french for word in study.get_all_words()])
    return (study.pool_sample // in_study.map({True: STUDY_DIVISOR, False: OTHER_DIVISOR})).clip(1)


def clean_translations(
    rows: pd.DataFrame, words: Words, dictionary: Dictionary, lemmas: Mapping[str, str]
) -> list[str]:
    """Each row's class: its translation, merged with the word's variants of it, or "" if that is
    rare or misleading. This needs the word's counts in both registers, which are aligned apart."""
    by_name = {word.french: word for word in words}
    glosses = {word.french: dictionary.collect_known_translations(word) for word in words}
    counts = rows.value_counts(["target", "translation"]).to_dict()

    def select_class(target: str, english: str) -> str:
        word, lemma = by_name[target], lemmas.get(english, english)
        if english.endswith("ing") and english not in glosses[target] and (target, lemma) in counts:
            english = lemma
        if is_passive(english, dictionary) and (target, english.removeprefix("be ")) in counts:
            english = english.removeprefix("be ")
        # Translators do write *money* for *monnaie*, and *aware* for a negated *ignorer*, but such
        # a gloss would teach the very error.
        is_opposite = (target, f"un{english}") in counts
        is_misleading = is_opposite or (word.pure and english == word.cognate)
        is_valid = counts[target, english] >= MIN_UNLISTED_COUNT and not is_misleading
        return english if is_valid or english in word.meanings else ""

    classes = {pair: select_class(*pair) for pair in counts}
    pairs = zip(rows["target"].tolist(), rows["translation"].tolist(), strict=True)
    return [classes[pair] for pair in pairs]


def build_aligned_seeds(study: CognateSettings, words: Words) -> pd.DataFrame:
    """A sample of each word's uses in the training corpora, outside fixed expressions. All are
    counted, and the first of each translation in each register are also `read` by the encoder."""
    rows, finder = _find_seeds(study, words), build_finder(study, words)
    uses = zip(rows["target"].tolist(), spans(rows), strict=True)
    rows = rows.loc[[not finder.find_expression(word, *span) for word, span in uses]]
    dictionary, lemmas = load_dictionary(study.dictionary), get_language(study.languages[1]).lemmas
    classes = clean_translations(rows, words, dictionary, lemmas)
    rows = rows.drop(columns="aligned").assign(translation=classes)
    limits = _get_sample_sizes(study, rows["target"]) * np.where(rows["everyday"], 2, 1)
    # A word outside the study gets few sentences of parliament, and the short ones cost least.
    is_reduced = ~rows["everyday"] & (limits < study.pool_sample // STUDY_DIVISOR)
    lengths = (rows["text"].str.len() - PREFERRED_LENGTH).abs().where(is_reduced, 0)
    groups = rows.assign(length=lengths).groupby(["target", "translation", "everyday"])
    ranks = groups["length"].rank(method="first")
    flags = {"read": ranks <= limits, "counted": True, "train": True}
    return rows.assign(label=_get_senses(rows, words), confirmed=False, **flags)


def build_bare_word_examples(phrases: list[str]) -> pd.DataFrame:
    texts = pd.Series(phrases * BARE_WORD_COPIES)
    return pd.DataFrame({"translation": texts, "text": texts, "start": 0, "end": texts.str.len()})


def _list_classes(
    words: Words, seeds: pd.DataFrame, dictionary: Dictionary
) -> Iterator[tuple[str, str, bool, bool, bool]]:
    """Each word's English words, and whether each is listed, is a gloss, and is needed."""
    aligned = seeds[seeds["translation"] != ""].groupby("target")["translation"].agg(set)
    for word in words:
        names = dict.fromkeys([*word.meanings, *sorted(aligned.get(word.french, []))], True)
        for sense in dictionary.get_common_senses(word.french)[:LEADING_SENSES]:
            if names.keys().isdisjoint(sense.glosses) and sense.glosses[0] != word.cognate:
                names[sense.glosses[0]] = False
        glosses = set(dictionary.get_glosses(word.french))
        for name, is_needed in names.items():
            yield word.french, name, name in word.meanings, name in glosses, is_needed


def build_english_examples(
    study: CognateSettings, words: Words, seeds: pd.DataFrame
) -> pd.DataFrame:
    """For each English word that is listed, translates a seed, or glosses another common sense:
    some sentences with it, and the bare word. None translates a test item."""
    classes = pd.DataFrame(
        _list_classes(words, seeds, load_dictionary(study.dictionary)),
        columns=["target", "translation", "listed", "gloss", "needed"],
    )
    phrases, count = sorted(set(classes["translation"])), study.pool_sample // STUDY_DIVISOR
    corpora = [*study.english_text, *study.everyday_english_text]
    query = corpora, study.languages[1], phrases, MAX_ENGLISH_WORDS, study.seed, 2 * count
    test_keys = [Index.of(load_table(c)["english"]).keys for c in (*study.news, *study.everyday)]
    sentences = pd.concat(find_sentences(*query)).rename(columns={"target": "translation"})
    sentences = sentences[
        ~sentences["key"].isin(np.concatenate([np.zeros(0, np.uint64), *test_keys]))
    ]
    # With a capital it is mostly a name or a heading: Bill Clinton, Bill 4.
    sentences = sentences.loc[[not text[start].isupper() for text, start, _ in spans(sentences)]]
    # A gloss that no sentence has is a definition (*flat area*), not a translation.
    classes = classes[classes.pop("needed") | classes["translation"].isin(sentences["translation"])]
    bare = build_bare_word_examples(phrases)
    rows = classes.merge(sentences[list(bare)])
    ranks = rows.groupby(["target", "translation"]).cumcount()
    rows = pd.concat([rows[ranks < _get_sample_sizes(study, rows["target"])], classes.merge(bare)])
    return rows.assign(label=_get_senses(rows, words))


def build_synonyms(english: pd.DataFrame, dictionary: Dictionary) -> pd.DataFrame:
    """The pairs of a word's English words that the dictionary lists together: how often, as a
    cosine, and whether in a sense of this word."""
    shared, rows = dictionary.shared_senses, []
    for target, names in english.groupby("target")["translation"].unique().items():
        senses = [set(sense.glosses) for sense in dictionary.senses.get(str(target), [])]
        for a, b in permutations(names, 2):
            if shared[a, b]:
                cosine = shared[a, b] / (shared[a, a] * shared[b, b]) ** 0.5
                rows.append((target, a, b, cosine, any({a, b} <= sense for sense in senses)))
    return pd.DataFrame(rows, columns=["target", "translation", "other", "cosine", "same sense"])


def read_usage_examples(words: Words, languages: tuple[str, str]) -> pd.DataFrame:
    """The sentences of `usage.toml` for these words: a row for each English word that fits."""
    written = tomllib.loads(Path(__file__).with_name("usage.toml").read_text(encoding="utf-8"))
    finder = OccurrenceFinder.from_words(words, languages)
    rows = [
        (word.french, english, text, occurrence.start, occurrence.end)
        for word in words
        if languages == ("fr", "en")
        for translations, texts in written.get(word.french, {}).items()
        for text in texts
        for occurrence in finder.find_occurrences(text, word.french)
        for english in translations.split("; ")
    ]
    return pd.DataFrame(rows, columns=["target", "translation", "text", "start", "end"])


def append_aligned_seeds(examples: pd.DataFrame, aligned: pd.DataFrame) -> pd.DataFrame:
    """The paper's examples, and after them the aligned seeds, which are only trained on. Each is
    held out along with its sentence or its document, if a fold has that."""
    in_domain, folds = examples[examples["test"] == IN_DOMAIN], []
    fold_by_key = dict(zip(_make_keys(in_domain, "document"), in_domain["fold"], strict=True))
    fold_by_key |= zip(_make_keys(in_domain, "text"), in_domain["fold"], strict=True)
    for text, document in zip(
        _make_keys(aligned, "text"), _make_keys(aligned, "document"), strict=True
    ):
        folds.append(fold_by_key.get(text, fold_by_key.get(document, -1)))
    seeds = examples.assign(read=examples["confirmed"], counted=False, everyday=False)
    rows = pd.concat([seeds, aligned.assign(fold=folds)], ignore_index=True)
    return replace(COGNATE_PROTOCOL, hidden=(*COGNATE_PROTOCOL.hidden, "read")).attach(rows)


def _make_keys(rows: pd.DataFrame, column: str) -> list[str]:
    """Copies of a sentence may differ in all but their unaccented letters."""
    plain = rows[column].str.normalize("NFD").str.lower().str.replace("[^a-z0-9]", "", regex=True)
    return (rows["target"] + " " + (plain if column == "text" else rows[column])).tolist()
