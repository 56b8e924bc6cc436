"""`lookup`: which classifiers go with a noun, or which nouns with a classifier."""

import re

import pandas as pd

from lexchoice.classifiers.extraction import extract_slots
from lexchoice.classifiers.inventory import CLASSIFIERS
from lexchoice.classifiers.sentences import to_simplified
from lexchoice.config import Config
from lexchoice.corpora.store import Corpus
from lexchoice.errors import LexchoiceError, log_message
from lexchoice.models.chinese.inventory import SELF_COUNTING, count_traditional_excess
from lexchoice.models.chinese.lexicons import build_spellings, read_dictionary, spell_nouns
from lexchoice.models.chinese.model import NO_CLASSIFIER, spell_classifier
from lexchoice.settings import load_study
from lexchoice.storage.cache import cached
from lexchoice.tools.io.cleaning import clean_text
from lexchoice.tools.io.markup import HAN

MAX_NOUNS = 20
COLUMNS = ["noun", "classifier", "count", "in_dictionary", "traditional"]


@cached
def _count_pairs(corpora: tuple[Corpus, ...], limit: int | None) -> tuple[pd.DataFrame, dict]:
    """The pairs of the corpus and of CC-CEDICT, most frequent first; and their spellings."""
    log_message("Counting the corpus's classifiers. This takes a minute, once.")
    slots, dictionary = extract_slots(corpora, limit).query("target != ''"), read_dictionary()
    counts = slots.value_counts(["target", "label"]).sort_index().to_dict()
    listed = [
        (noun, name) for noun in dictionary for name in dictionary[noun] if name in CLASSIFIERS
    ]
    pairs = dict.fromkeys([*listed, *counts])
    rows = [
        (noun, name, counts.get((noun, name), 0), name in dictionary.get(noun, ()), traditional)
        for (noun, name), traditional in zip(pairs, spell_nouns(pairs), strict=True)
    ]
    table = pd.DataFrame(rows, columns=COLUMNS).sort_values("count", ascending=False, kind="stable")
    spellings = build_spellings(table["classifier"].unique())
    return table, spellings | {NO_CLASSIFIER: {"": [NO_CLASSIFIER, ""]}}


def lookup(word: str | None = None, config: Config = None) -> pd.DataFrame:
    """List a Chinese noun's classifiers, a classifier's typical nouns, or a French word's senses.

    Parameters
    ----------
    word : str, optional
        A Chinese word in either script, or a French word. Without it, every French word is listed.
    config : str, Path, dict or Study, optional
        A study file or its settings, which name the Chinese corpus and the French words.

    Returns
    -------
    DataFrame
        For Chinese, the columns `noun`, `classifier`, `pinyin`, `count` and `in_dictionary`.
    """
    if not isinstance(word, str | None):
        raise LexchoiceError(f"Give the word as a string, not as a {type(word).__name__}.")
    if not re.search(f"[{HAN}]", query := clean_text(word or "").text.replace(" ", "")):
        from lexchoice.tools.french_lookup import lookup_word

        return lookup_word(word, config)
    study, simplified = load_study(config), to_simplified(query)
    pairs, spellings = _count_pairs(study.chinese, study.max_sentences)
    as_noun, as_classifier = (pairs[pairs[role] == simplified] for role in ("noun", "classifier"))
    if (
        simplified in SELF_COUNTING
    ):  # CC-CEDICT gives 年 the classifier 个, which no teacher accepts
        as_noun = pd.DataFrame([(simplified, NO_CLASSIFIER, 0, False, query)], columns=COLUMNS)
    rows = pd.concat([as_noun, as_classifier[:MAX_NOUNS]]).drop_duplicates(ignore_index=True)
    if rows.empty:
        raise LexchoiceError(
            f"Neither the corpus nor CC-CEDICT has {query} as a counted noun or a classifier. "
            f"Give {query} to `classifier` as its noun for a prediction."
        )
    is_traditional = count_traditional_excess(query) > 0
    forms = [
        spell_classifier(spellings, c, noun, is_traditional) for noun, c, *_ in rows.to_numpy()
    ]
    rows["classifier"] = [form for form, _ in forms]
    rows.insert(2, "pinyin", [pinyin for _, pinyin in forms])
    if is_traditional:
        rows["noun"] = rows["traditional"].where(rows["noun"] != simplified, query)
    return rows.drop(columns="traditional")
