"""The labelled candidates of a study, and the counts that its development data gives."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

import pandas as pd

from lexchoice.classifiers.extraction import read_tagged
from lexchoice.classifiers.inventory import CLASSIFIERS, GENERAL, NOMINAL, NOT_NOMINAL, VERBAL
from lexchoice.models.chinese import edits
from lexchoice.models.chinese.candidates import CLASSIFIER_KINDS, Candidate, find_candidates
from lexchoice.models.chinese.counts import Counts, count_forms, make_keys
from lexchoice.models.chinese.edits import TEST_FOLD, Edit, Error, LabelledSentence
from lexchoice.models.chinese.examples import train_slot_finder
from lexchoice.models.chinese.inventory import AMOUNTS, SELF_COUNTING
from lexchoice.models.chinese.lexicons import build_word_list
from lexchoice.models.chinese.slots import SlotFinder
from lexchoice.models.chinese.words import WordList
from lexchoice.settings import ClassifierSettings
from lexchoice.storage.cache import cached

NATIVE_SENTENCES_PER_SLOT = 8  # times `slot_sample`: sentences of correct text that become rows
MAX_MISSPELLING_RANK = 3000  # a planted misspelling is one of the most frequent words
PLANTED_CLASSIFIER_COUNT = 40  # a planted classifier is one of the most frequent
LABEL_COLUMNS = ["label", "error", "corrections", "standard"]


def load_lexicons(study: ClassifierSettings) -> tuple[SlotFinder, WordList]:
    finder = train_slot_finder(study.chinese, study.max_sentences)
    return finder, build_word_list(study.chinese, study.correct_text, study.max_sentences)


def _label_candidates(
    sentence: LabelledSentence, index: int, finder: SlotFinder, words: WordList
) -> Iterator[tuple[Candidate, Error | None]]:
    """Each error with the candidate that best matches it, and each unedited candidate."""
    candidates = find_candidates(sentence.text, finder, words, index)
    for error in sentence.errors:
        edit = error.edit
        yield (
            min(
                (c for c in candidates if edit.overlaps(c.start, c.end)),
                key=lambda c: (c.start != edit.start, c.kind != error.kind, c.end != edit.end),
                default=Candidate(index, "unfound", edit.start, edit.start),
            ),
            error,
        )
    for candidate in candidates if sentence.source != edits.PLANTED else ():
        if not any(edit.overlaps(candidate.start, candidate.end) for edit in sentence.edits):
            yield candidate, None


def tabulate_candidates(
    study: ClassifierSettings, sentences: list[LabelledSentence]
) -> pd.DataFrame:
    """`standard` marks an error that is one classifier after a numeral or a demonstrative."""
    finder, words = load_lexicons(study)

    def describe_error(text: str, error: Error | None) -> tuple[bool, str, str, bool]:
        if not error:
            return False, "", "", False
        is_standard = bool(edits.classify_edit(text, error.edit))
        return True, error.kind, "|".join(error.corrections), is_standard

    rows = (
        (*candidate, *sentence[:5], *describe_error(sentence.text, error))
        for index, sentence in enumerate(sentences)
        for candidate, error in _label_candidates(sentence, index, finder, words)
    )
    columns = [*Candidate._fields, *LabelledSentence._fields[:5], *LABEL_COLUMNS]
    return pd.DataFrame(rows, columns=columns)


def get_candidates(rows: pd.DataFrame) -> list[Candidate]:
    return list(map(Candidate, *(rows[name].tolist() for name in Candidate._fields), strict=True))


def _read_native_sentences(study: ClassifierSettings) -> list[LabelledSentence]:
    """`correct_text`, and then the main corpus."""
    tagged = (sentence for sentence, _ in read_tagged(study.chinese, study.max_sentences))
    return edits.read_correct_sentences(study.correct_text, study.max_sentences) + [
        LabelledSentence(
            s.document, "", edits.get_development_fold(s.document), edits.NATIVE, s.text
        )
        for s in tagged
    ]


@cached
def label_learner_candidates(study: ClassifierSettings) -> pd.DataFrame:
    corrected = edits.read_learner_sentences(
        study.learner_text, study.tagged_essays, study.max_sentences
    )
    return tabulate_candidates(study, [*edits.read_essay_sentences(study), *corrected])


@cached
def _count_by_fold(study: ClassifierSettings) -> list[dict[str, Counter[str]]]:
    finder, words = load_lexicons(study)
    native, learners = _read_native_sentences(study), label_learner_candidates(study)
    learners = learners[learners["kind"] != "unfound"]
    corrections = learners["corrections"].str.replace(r"\|.*", "", regex=True)
    learners = learners.assign(form=corrections.where(learners["label"], learners["written"]))
    # Any other correction is an error too, but its words must not enter the model file.
    is_known = learners["form"].isin([*finder.classifiers, ""]) | ~learners["label"]
    learners["form"] = learners["form"].where(is_known, "?")

    def observe_forms(fold: int) -> Iterator[tuple[Candidate, str, bool]]:
        for sentence in native:
            if sentence.fold == fold:
                yield from (
                    (c, c.written, False) for c in find_candidates(sentence.text, finder, words)
                )
        rows = learners[learners["fold"] == fold]
        yield from (
            (c, form, True) for c, form in zip(get_candidates(rows), rows["form"], strict=True)
        )

    return [count_forms(observe_forms(fold)) for fold in range(TEST_FOLD)]


def build_counts(study: ClassifierSettings) -> list[Counts]:
    """For each fold, the counts of the other development folds; so all of them for `TEST_FOLD`.
    A training row must not be counted itself, or its counts would reveal its label."""
    by_fold, total = _count_by_fold(study), dict[str, Counter[str]]()
    for counts in by_fold:
        for key, forms in counts.items():
            total.setdefault(key, Counter()).update(forms)
    others = (
        total | {key: total[key] - forms for key, forms in counts.items()} for counts in by_fold
    )
    return [*others, total]


def plant_errors(
    study: ClassifierSettings, native: list[LabelledSentence], slot_count: int
) -> Iterator[LabelledSentence]:
    """Copies of sentences with one error each, at the first `slot_count` classifiers. Except for
    `extra`, the copies of one classifier have the same masked context, so BERT reads them once.

    A `wrong` classifier is never 个 or 种, which fit most nouns, nor one that the counts have with
    the noun or the next word."""
    (finder, words), counts = load_lexicons(study), build_counts(study)[TEST_FOLD]
    slots = [
        (sentence, candidate)
        for sentence in native
        for candidate in find_candidates(sentence.text, finder, words)
        if candidate.kind in CLASSIFIER_KINDS and candidate.counter and candidate.repeat_count == 1
    ]
    specific = (NOMINAL | VERBAL) - {GENERAL, "种"}
    frequencies = Counter(c.written for _, c in slots if c.written in specific and c.noun)
    frequent = sorted(name for name, _ in frequencies.most_common(PLANTED_CLASSIFIER_COUNT))
    typos = [word for word in islice(words.roles, MAX_MISSPELLING_RANK) if word in words.confusable]
    typos = [typo for typo in typos if typo not in CLASSIFIERS]

    def make_errors(slot: Candidate, rng: Random) -> Iterator[tuple[str, int, str, str]]:
        """The kind, the offset, the wrong text and its correction."""
        written, is_nominal = slot.written, slot.written in NOMINAL - NOT_NOMINAL and slot.noun
        is_direct = written in SELF_COUNTING or written == "些"
        if (is_direct or (is_nominal and written != GENERAL)) and rng.random() < 0.2:
            yield "extra", slot.start, GENERAL, ""
        if written == "些" and slot.listed and rng.random() < 0.5:
            yield "extra", slot.end, slot.listed.split()[0], ""
        if not (is_nominal or (written in VERBAL and slot.noun)):
            return
        attested = {name for key in make_keys(slot)[:2] for name in counts.get(key, ())}
        attested |= {written, *slot.listed.split(), *(AMOUNTS if attested & AMOUNTS else ())}
        if options := [name for name in frequent if name not in attested]:
            yield "wrong", slot.start, rng.choice(options), written
        if is_nominal and slot.counter[-1] in "一两几#":
            yield "missing", slot.start, "", written
        if options := [typo for typo in typos if written in words.confusable[typo]]:
            yield "misspelt", slot.start, rng.choice(options), written

    for sentence, slot in slots[:slot_count]:
        for kind, start, wrong, right in make_errors(slot, Random(f"{study.seed}{slot}")):
            text = sentence.text[:start] + wrong + sentence.text[start + len(right) :]
            error = Error(Edit(start, start + len(wrong), right), kind, [right])
            yield sentence._replace(source=edits.PLANTED, text=text, errors=[error])


def read_held_out_sentences(study: ClassifierSettings) -> list[LabelledSentence]:
    """A sample of the sentences of `held_out_text` that no development text has."""
    seen = {edits.get_wording(sentence.text) for sentence in _read_native_sentences(study)}
    sentences = edits.read_correct_sentences(study.held_out_text, study.max_sentences)
    unseen = [
        s._replace(fold=TEST_FOLD) for s in sentences if edits.get_wording(s.text) not in seen
    ]
    return unseen[: NATIVE_SENTENCES_PER_SLOT * study.slot_sample // 4]


def label_native_candidates(study: ClassifierSettings) -> pd.DataFrame:
    """A sample of the development text, unchanged and with planted errors."""
    sample = _read_native_sentences(study)[: NATIVE_SENTENCES_PER_SLOT * study.slot_sample]
    return tabulate_candidates(study, [*sample, *plant_errors(study, sample, study.slot_sample)])
