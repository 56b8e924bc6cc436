"""`classifier`: filling the blanks of a user's Chinese sentences."""

import re
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lexchoice.classifiers.inventory import CLASSIFIERS
from lexchoice.classifiers.sentences import BLANK, get_converter, to_simplified
from lexchoice.config import Config
from lexchoice.models import loading
from lexchoice.models.chinese.inventory import SELF_COUNTING, VAGUE, count_traditional_excess
from lexchoice.models.chinese.model import (
    NO_CLASSIFIER,
    ChineseModel,
    extract_context,
    load_model,
    spell_classifier,
)
from lexchoice.models.chinese.predictor import BATCH_SIZE, Blank, rank_classes
from lexchoice.models.chinese.slots import SlotFinder, is_cued
from lexchoice.parallel import track_progress
from lexchoice.tools.io import rows
from lexchoice.tools.io.markup import HAN
from lexchoice.tools.io.worksheets import normalize_blanks

MIN_UNCUED_PROBABILITY = 0.5  # of all classifiers together, at a blank that follows no numeral


class Query(NamedTuple):
    row: int
    blank: Blank | None  # None if the row cannot be answered
    note: str = ""
    is_noun_only: bool = False  # the sentence, if any, does not contain the noun
    is_traditional: bool = False


class Answer(NamedTuple):
    classifier: str | None = None
    probability: float | None = None
    pinyin: str | None = None
    alternative_1: str | None = None
    alternative_2: str | None = None
    note: str = ""


def classifier(
    table: pd.DataFrame | str,
    model: str | Path = loading.BEST,
    config: Config = None,
    noun: str | None = None,
) -> pd.DataFrame:
    """Fill each blank of Chinese sentences with a classifier.

    Parameters
    ----------
    table : DataFrame or str
        One sentence, or a table with a column `sentence`, `noun` or both.
    model : str or Path, default "best"
        "best", "paper", or a file that `lexchoice train` wrote.
    config : str, Path, dict or Study, optional
        A study file or its settings. If they change the model, it is trained on first use.
    noun : str, optional
        The counted noun of every row. With an empty sentence, it is counted by itself.

    Returns
    -------
    DataFrame
        The input, with a row for each blank and the columns `classifier`, `probability`,
        `pinyin`, `alternative_1`, `alternative_2` and `note`.
    """
    table = rows.prepare_table(table, [], ["sentence", "noun"], noun=noun)
    sentences = map(normalize_blanks, rows.clean_column(table, "sentence"))
    nouns = (re.sub(r"\s", "", cleaned.text) for cleaned in rows.clean_column(table, "noun"))
    pairs = list(zip(sentences, nouns, strict=True))
    excesses = [count_traditional_excess("".join(pair)) for pair in pairs]
    majority = np.sign(excesses).sum()  # decides for a row that is the same in both scripts
    queries = [
        query
        for row, (pair, excess) in enumerate(zip(pairs, excesses, strict=True))
        for query in _make_queries(row, (excess or majority) > 0, *map(to_simplified, pair))
    ]
    answers: dict[Query, Answer] = {}
    # A model file is loaded even without blanks, so that a wrong path is always reported.
    if any(query.blank for query in queries) or model not in (loading.BEST, loading.PAPER):
        answers.update(_answer_queries(_load_model(model, config), queries))
    records = [answers.get(query, Answer()) for query in queries]
    frame = pd.DataFrame(records, [query.row for query in queries], Answer._fields)
    notes = zip((query.note for query in queries), frame["note"], strict=True)
    return rows.join_answers(table, frame.assign(note=["; ".join(filter(None, n)) for n in notes]))


def _make_queries(row: int, is_traditional: bool, sentence: str, noun: str) -> Iterator[Query]:
    sentence = sentence or (f"一{BLANK}" if noun else "")
    blank_count = sentence.count(BLANK)
    is_noun_only = blank_count == 1 and noun not in sentence
    if is_noun_only and not re.search(f"{BLANK}[{HAN}]", sentence):
        sentence = sentence.replace(BLANK, BLANK + noun)
    if not blank_count:
        yield Query(row, None, "no blank: put _ in place of the classifier")
    elif is_noun_only and not re.search(f"[{HAN}]", noun):
        yield Query(row, None, "the noun has no Chinese characters")
    elif not re.search(f"[{HAN}]", sentence):
        yield Query(row, None, "the sentence has no Chinese characters")
    else:
        sentence += "。" if re.match(r"\w", sentence[-1]) else ""
        for number, match in enumerate(re.finditer(BLANK, sentence), 1):
            text, start, _ = extract_context(sentence, *match.span())
            blank = Blank(text, start, noun if blank_count == 1 else "")
            note = f"blank {number} of {blank_count}" if blank_count > 1 else ""
            yield Query(row, blank, note, is_noun_only, is_traditional)


def _load_model(model: str | Path, config: Config) -> ChineseModel:
    if model != loading.PAPER:
        return load_model(model, config)
    from lexchoice.models.chinese.training import train_paper_model
    from lexchoice.settings import load_study

    predictor: Any  # a `PaperModel` has the `classes` and `predict` that this command uses
    predictor, spellings = train_paper_model(load_study(config))
    finder = SlotFinder(CLASSIFIERS, frozenset(), frozenset())
    shipped = load_model(loading.BEST, None)
    return shipped._replace(predictor=predictor, finder=finder, spellings=spellings)


def _answer_queries(model: ChineseModel, queries: list[Query]) -> Iterator[tuple[Query, Answer]]:
    pending = []
    for query in queries:
        if not (blank := query.blank):
            continue
        word = model.words.find_next_word(blank.text, blank.start + 1)
        if word in SELF_COUNTING and is_cued(blank.text, blank.start):
            word = get_converter("s2tw").convert(word) if query.is_traditional else word
            yield (
                query,
                Answer(NO_CLASSIFIER, note=f"{word} is counted directly, with no classifier"),
            )
        else:
            pending.append((query, blank))
    is_specific = ~np.isin(model.predictor.classes, VAGUE)
    for batch in track_progress(list(batched(pending, BATCH_SIZE, strict=False)), "Answering"):
        outputs = model.predictor.predict([blank for _, blank in batch])
        for (query, blank), probabilities, slot_probability in zip(batch, *outputs, strict=True):
            if _is_slot(model.finder, blank, slot_probability):
                allowed = probabilities * is_specific if query.is_noun_only else probabilities
                yield query, _make_answer(model, blank, allowed, query.is_traditional)
            else:
                yield query, Answer(note="no classifier fits this blank")


def _is_slot(finder: SlotFinder, blank: Blank, slot_probability: float) -> bool:
    """In 三个_书 the numeral has its classifier already."""
    if is_cued(blank.text, blank.start):
        return True
    is_filled = any(end == blank.start for _, end in finder(blank.text[: blank.start + 1]))
    return not is_filled and slot_probability >= MIN_UNCUED_PROBABILITY


def _make_answer(
    model: ChineseModel, blank: Blank, probabilities: NDArray, is_traditional: bool
) -> Answer:
    following = blank.noun or blank.text[blank.start + 1 :]
    (form, pinyin), *others = (
        spell_classifier(model.spellings, model.predictor.classes[index], following, is_traditional)
        for index in rank_classes(probabilities)[:3]
    )
    second, third = [*(other for other, _ in others), "", ""][:2]
    return Answer(form, probabilities.max() / probabilities.sum(), pinyin, second, third)
