"""The blanks that `best` is trained and tested on."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from lexchoice.classifiers.examples import (
    RECORD_COLUMNS,
    add_record_columns,
    build_tagged_examples,
    join_corpus_names,
    make_item_ids,
)
from lexchoice.classifiers.extraction import read_tagged
from lexchoice.classifiers.inventory import CLASSIFIERS
from lexchoice.classifiers.sentences import make_blank_example, to_simplified
from lexchoice.corpora.store import Corpus, get_corpus_name, load_dataframe
from lexchoice.models.chinese.edits import (
    TEST_FOLD,
    LabelledSentence,
    apply_edits,
    get_wording,
    hash_text,
    read_correct_sentences,
    read_essay_sentences,
)
from lexchoice.models.chinese.slots import SENTENCE, SlotFinder
from lexchoice.settings import ClassifierSettings
from lexchoice.storage.cache import cached

DEVELOPMENT_FOLDS = 0, 1
RAW_CONTEXT = 12  # characters on either side of a blank that is only trained on


@cached
def train_slot_finder(corpora: Sequence[Corpus], limit: int | None) -> SlotFinder:
    tagged = read_tagged(corpora, limit)
    classifiers = CLASSIFIERS | {s.words[word] for s, words in tagged for word in words}
    # The corpus tags 整个 as one word, though 整 takes any classifier.
    spans = (
        {*map(s.get_span, indices), *(match.span(1) for match in re.finditer("整(个)", s.text))}
        for s, indices in tagged
    )
    return SlotFinder.learn(classifiers, zip((s.text for s, _ in tagged), spans, strict=True))


def _build_raw_examples(study: ClassifierSettings) -> pd.DataFrame:
    finder = train_slot_finder(study.chinese, study.max_sentences)
    sentences = {
        sentence: f"{get_corpus_name(corpus)}/{row.document}"
        for corpus in study.chinese_text
        for row in load_dataframe(corpus)[: study.max_sentences].itertuples()
        for sentence in SENTENCE.findall(to_simplified(row.text))
    }
    rows = pd.DataFrame(
        {"document": document, "target": "", **make_blank_example(sentence, *span)}
        for sentence, document in sentences.items()
        for span in finder(sentence)
    )
    return add_record_columns(rows, join_corpus_names(study.chinese_text), study)


def _build_domains(study: ClassifierSettings) -> Iterator[pd.DataFrame]:
    yield build_tagged_examples(study, study.chinese)
    if others := [corpus for corpus in study.gold_syntax if corpus not in study.chinese]:
        yield build_tagged_examples(study, others)
    if study.chinese_text:
        yield _build_raw_examples(study)


def fill_blanks(rows: pd.DataFrame) -> pd.Series:
    """The text with its classifier put back."""
    filled = (text.replace("_", label) for text, label in rows[["text", "label"]].to_numpy())
    return pd.Series(filled, rows.index, dtype="str")


def _build_training_examples(study: ClassifierSettings) -> pd.DataFrame:
    """`slot_sample` blanks of `correct_text`, and a fifth as many of learners' sentences in which
    no classifier was corrected, as corrected. The error detector trains on the first sentences of
    `correct_text`, so these are from the last."""
    finder = train_slot_finder(study.chinese, study.max_sentences)
    correct = read_correct_sentences(study.correct_text, study.max_sentences)[::-1]
    corrected = [
        sentence._replace(text=apply_edits(sentence.text, sentence.edits))
        for sentence in read_essay_sentences(study)
        if sentence.fold != TEST_FOLD and not sentence.errors
    ]
    corrected.sort(key=lambda sentence: hash_text(sentence.text))

    def find_blanks(sentences: list[LabelledSentence]) -> Iterator[dict]:
        for document, *_, text, _, _ in sentences:
            for start, end in finder(text):
                left = max(start - RAW_CONTEXT, 0)
                blank = make_blank_example(text[left : end + RAW_CONTEXT], start - left, end - left)
                yield {"document": document, "target": "", **blank}

    samples = (correct, study.slot_sample), (corrected, study.slot_sample // 5)
    return pd.DataFrame(
        blank for sentences, size in samples for blank in islice(find_blanks(sentences), size)
    )


@cached
def build_slot_examples(study: ClassifierSettings) -> pd.DataFrame:
    """Classifiers of every kind, with a test set for each domain: a uniform sample of at most
    `slot_sample` of its slots. The main corpus's other nominal pairs are there to train on, and
    so are blanks of everyday text."""
    parts, seen = list[pd.DataFrame](), set[str]()
    for rows in _build_domains(study):
        # Whatever its punctuation, a sentence is in one document only.
        wording = fill_blanks(rows).map(get_wording)
        first = rows["document"].groupby(wording).transform("first") == rows["document"]
        is_new = first & ~wording.isin(seen)
        seen.update(wording)
        is_sampled = rows["item"].where(is_new).rank() <= study.slot_sample
        pair = (rows["target"] != "") & (not parts)
        rows = rows.assign(test=rows["test"].where(is_sampled, ""), train=is_new, pair=pair)
        # A sampled slot is upweighted by the square root, so that a few cannot dominate.
        weight = np.where(pair | bool(parts), 1, np.sqrt(is_new.sum() / max(is_sampled.sum(), 1)))
        parts.append(rows.assign(weight=weight)[is_sampled | pair])
    if len(rows := _build_training_examples(study)):
        rows = add_record_columns(rows, "", study).assign(pair=False, weight=1)
        parts.append(rows[~fill_blanks(rows).map(get_wording).isin(seen)])
    return pd.concat(parts, ignore_index=True)[[*RECORD_COLUMNS, "pair", "weight"]]


def build_minimal_pairs(study: ClassifierSettings) -> pd.DataFrame:
    """Sentences with a blank, a correct classifier (`label`) and a wrong one (`alternative`)."""
    known, rows = train_slot_finder(study.chinese, study.max_sentences).classifiers, []
    for corpus in study.minimal_pairs:
        pairs = load_dataframe(corpus).query("good != bad")
        if study.max_sentences:
            pairs = pairs[:: max(len(pairs) // study.slot_sample, 1)]
        for document, good, bad in pairs[["document", "good", "bad"]].to_numpy():
            start, end, alternative = _find_difference(good, bad, known)
            example = make_blank_example(good, start, end)
            rows.append(example | {"document": document, "alternative": alternative})
    frame = pd.DataFrame(rows, columns=["document", "text", "start", "end", "label", "alternative"])
    return frame.assign(item=make_item_ids(frame), test=frame["document"])


def _find_difference(good: str, bad: str, known: frozenset[str]) -> tuple[int, int, str]:
    """Where two sentences first differ, widened to whole classifiers (公斤 against 公里)."""
    offset = next(i for i, (a, b) in enumerate(zip(good, bad, strict=False)) if a != b)

    def match_classifier(text: str, start: int) -> str:
        """The longest classifier at `start` that reaches `offset`, or ""."""
        words = (
            text[start : start + length] for length in range(4, max(offset - start - 1, 0), -1)
        )
        return next(filter(known.__contains__, words), "")

    for start in range(max(offset - 2, 0), offset + 1):
        right, wrong = match_classifier(good, start), match_classifier(bad, start)
        if right and wrong and right != wrong and start + max(len(right), len(wrong)) > offset:
            return start, start + len(right), wrong
    right, wrong = (match_classifier(text, offset) or text[offset] for text in (good, bad))
    return offset, offset + len(right), wrong
