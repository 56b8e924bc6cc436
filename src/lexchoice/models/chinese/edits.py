"""Sentences with known classifier errors: learners' errors, from people's tags and corrections,
and errors planted in correct text. `docs/chinese-model.md` has the protocol."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

import pandas as pd

from lexchoice.classifiers.inventory import CLASSIFIERS, GENERAL
from lexchoice.classifiers.sentences import to_simplified
from lexchoice.corpora.store import Corpus, get_corpus_name, load_dataframe
from lexchoice.models.chinese.slots import SENTENCE, is_cued
from lexchoice.settings import ClassifierSettings
from lexchoice.storage.cache import cached

ESSAYS, LEARNERS, NATIVE, PLANTED = "essays", "learners", "native", "planted"
TEST_FOLD = 5  # the lower folds are the development data
SAMPLED_ESSAY_INTERVAL = 4  # false positives are counted on one test essay in so many
ERROR_TAGS = "Scl", "Mcl", "Rcl"
OVERLAP_LENGTH = 10  # characters that a sentence must share with an essay to be from it


class Edit(NamedTuple):
    start: int
    end: int
    correction: str

    def overlaps(self, start: int, end: int) -> bool:
        return self.start == start or (self.start < end and start < self.end)


class Error(NamedTuple):
    edit: Edit
    kind: str
    corrections: Sequence[str]  # one for each corrector who makes the edit


class LabelledSentence(NamedTuple):
    document: str
    corpus: str
    fold: int
    source: str  # ESSAYS, LEARNERS, NATIVE or PLANTED
    text: str
    errors: Sequence[Error] = ()
    edits: Sequence[Edit] = ()  # of all correctors, and of any kind


def hash_text(text: str) -> int:
    return int(hashlib.sha256(text.encode()).hexdigest(), 16)


def get_development_fold(document: str) -> int:
    return hash_text(document) // 2 % TEST_FOLD


def is_sampled_essay(document: str) -> bool:
    return hash_text(document) // 2 % SAMPLED_ESSAY_INTERVAL == 0


def get_wording(text: str) -> str:
    """`text` without punctuation, by which repeated sentences are recognised."""
    return re.sub(r"\W", "", text)


def find_edits(text: str, corrected: str) -> list[Edit]:
    """
    >>> find_edits("我有三书", "我有三本书")
    [Edit(start=3, end=3, correction='本')]
    """
    opcodes = SequenceMatcher(None, text, corrected, autojunk=False).get_opcodes()
    return [Edit(a, b, corrected[c:d]) for tag, a, b, c, d in opcodes if tag != "equal"]


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    for start, end, correction in sorted(edits, reverse=True):
        text = text[:start] + correction + text[end:]
    return text


def classify_error(written: str, correction: str) -> str:
    if {written, correction} == {"二", "两"}:
        return "numeral"
    if not (written and correction):
        return "extra" if written else "missing"
    return "general" if written == GENERAL else "wrong" if written in CLASSIFIERS else "misspelt"


def classify_edit(text: str, edit: Edit) -> str:
    """The kind of error, if `edit` changes one classifier after a numeral or a demonstrative, or
    exchanges 二 and 两; else ""."""
    written, correction = text[edit.start : edit.end], edit.correction
    kind = classify_error(written, correction)
    is_classifier = (correction or written) in CLASSIFIERS and is_cued(text, edit.start)
    is_single = kind != "misspelt" or re.fullmatch(r"\w", written)
    return kind if kind == "numeral" or (is_classifier and is_single) else ""


def find_errors(text: str, edits: Sequence[Edit], corrector_count: int) -> list[Error]:
    """The classifier errors that at least half of the correctors correct."""
    edits_by_start = defaultdict(list)
    for edit in edits:
        if classify_edit(text, edit):
            edits_by_start[edit.start].append(edit)
    return [
        Error(votes[0], classify_edit(text, votes[0]), [edit.correction for edit in votes])
        for votes in edits_by_start.values()
        if 2 * len(votes) >= corrector_count
    ]


def trim_edit(text: str, edit: Edit) -> Edit:
    """Without the characters that the correction keeps, unless it extends a classifier.

    >>> trim_edit("有一个店", Edit(1, 3, "一家")), trim_edit("十分", Edit(1, 2, "分钟"))
    (Edit(start=2, end=3, correction='家'), Edit(start=1, end=2, correction='分钟'))
    """
    written, correction = text[edit.start : edit.end], edit.correction
    if {written, correction} <= CLASSIFIERS:
        return edit
    prefix = len(commonprefix([written, correction]))  # noqa: RUF071, these are no paths
    suffix = len(commonprefix([written[prefix:][::-1], correction[prefix:][::-1]]))  # noqa: RUF071
    return Edit(
        edit.start + prefix, edit.end - suffix, correction[prefix : len(correction) - suffix]
    )


def _load_essays(corpora: Sequence[Corpus]) -> pd.DataFrame:
    tables = [load_dataframe(name).assign(corpus=name) for name in corpora]
    columns = ["document", "level", "language", "text", "mistakes", "corpus"]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def describe_essays(study: ClassifierSettings) -> pd.DataFrame:
    """For each essay, its `level`, `language` and number of `characters`, and whether a corpus of
    `learner_text` has sentences of it (`shared`)."""
    rows = _load_essays(study.tagged_essays)
    shared = {name for corpus in study.learner_text for name in load_dataframe(corpus)["document"]}
    rows = rows.assign(characters=rows["text"].map(len), shared=rows["document"].isin(shared))
    columns = {"level": "first", "language": "first", "characters": "sum", "shared": "first"}
    return rows.groupby("document").agg(columns)


def read_essay_sentences(study: ClassifierSettings) -> Iterator[LabelledSentence]:
    """With `max_sentences`, so many paragraphs, evenly spaced, rounded to whole essays."""
    rows = _load_essays(study.tagged_essays)
    interval = max(len(rows) // (study.max_sentences or len(rows) + 1), 1)
    for row in rows[rows["document"].isin(rows["document"].unique()[::interval])].itertuples():
        fold = TEST_FOLD if hash_text(row.document) % 2 else get_development_fold(row.document)
        sentences = list(SENTENCE.finditer(to_simplified(row.text)))
        for sentence, successor in zip(sentences, [*sentences, None][1:], strict=True):
            text, offset, edits, errors = sentence[0], sentence.start(), [], []
            for mistake in row.mistakes:
                if offset <= mistake["start"] and not (
                    successor and successor.start() <= mistake["start"]
                ):
                    span = mistake["start"] - offset, mistake["end"] - offset
                    edits.append(Edit(*span, to_simplified(mistake["correction"])))
                    if mistake["tag"] in ERROR_TAGS:
                        edit = trim_edit(text, edits[-1])
                        kind = classify_error(text[edit.start : edit.end], edit.correction)
                        errors.append(Error(edit, kind, [edit.correction]))
            yield LabelledSentence(row.document, row.corpus, fold, ESSAYS, text, errors, edits)


def _find_overlap(rows: pd.DataFrame, essays: pd.DataFrame) -> pd.Series:
    """Whether each row's document is one of the `essays`, by its name or by a sentence."""
    starts = rows["text"].map(lambda text: get_wording(text)[:OVERLAP_LENGTH])
    candidates = {start for start in starts if len(start) == OVERLAP_LENGTH}
    shared = {
        start
        for wording in map(get_wording, map(to_simplified, essays["text"]))
        for offset in range(len(wording))
        if (start := wording[offset : offset + OVERLAP_LENGTH]) in candidates
    }
    return rows["document"].isin({*essays["document"], *rows["document"][starts.isin(shared)]})


@cached
def read_learner_sentences(
    corpora: Sequence[Corpus], essay_corpora: Sequence[Corpus], limit: int | None
) -> list[LabelledSentence]:
    """Each text of `corpora` once, without those of `essay_corpora`."""
    if not corpora:
        return []
    tables = (load_dataframe(name)[:limit].assign(corpus=name) for name in corpora)
    rows, sentences = pd.concat(tables, ignore_index=True), []
    rows["text"] = rows["text"].map(to_simplified)
    rows = rows[~_find_overlap(rows, _load_essays(essay_corpora))]
    corrections = defaultdict[str, list[str]](list)
    for text, corrected in rows[["text", "corrected"]].to_numpy():
        corrections[text].append(to_simplified(corrected))
    for row in rows[~rows["text"].map(get_wording).duplicated()].itertuples():
        edits = [edit for text in corrections[row.text] for edit in find_edits(row.text, text)]
        errors = find_errors(row.text, edits, len(corrections[row.text]))
        origin = row.document, row.corpus, get_development_fold(row.document), LEARNERS
        sentences.append(LabelledSentence(*origin, row.text, errors, edits))
    return sentences


@cached
def read_correct_sentences(corpora: Sequence[Corpus], limit: int | None) -> list[LabelledSentence]:
    """Each sentence of `corpora` once, in an order that their hashes decide."""
    sentences: dict[str, LabelledSentence] = {}
    for corpus in corpora:
        name = get_corpus_name(corpus)
        for document, paragraph in load_dataframe(corpus)[:limit].to_numpy():
            origin = f"{name}/{document}", name, get_development_fold(document), NATIVE
            for text in SENTENCE.findall(to_simplified(paragraph)):
                sentences.setdefault(get_wording(text), LabelledSentence(*origin, text))
    return sorted(sentences.values(), key=lambda sentence: hash_text(sentence.text))
