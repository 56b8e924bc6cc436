"""The cognate study's examples: balanced seeds in folds, and test sets of other domains."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lexchoice.cognates.seeds import LabelledPairs, label_pairs
from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.folds import DOCUMENT, assign_folds
from lexchoice.evaluation.protocol import COGNATE_PROTOCOL
from lexchoice.labels import SENSES
from lexchoice.learners.binary import Array
from lexchoice.settings import CognateSettings
from lexchoice.storage.cache import get_entry_path, load_or_compute
from lexchoice.wordlist import PartialCognate

IN_DOMAIN, EVERYDAY = "in-domain", "everyday"
TESTS = IN_DOMAIN, "news", EVERYDAY
EXTRA = "extra"  # the `test` of a pair of `extra_everyday`, until it joins the everyday set
IN_DOMAIN_CODE, NEWS_CODE, EVERYDAY_CODE, EXTRA_CODE = range(4)
MIN_FOLDS = 2  # with each sense: one to train on and one to test
COLUMNS = [
    *("item", "document", "target", "text", "start", "end", "label", "fold", "test", "train"),
    *("confirmed", "translation", "english", "cognate", "false friends"),
]
type Words = Sequence[PartialCognate]


def label_study_pairs(study: CognateSettings, words: Words) -> list[LabelledPairs]:
    corpora = dict(zip(TESTS, (study.parallel, study.news, study.everyday), strict=True))
    limit = study.max_seeds_per_sense + max(*study.k_choices, study.max_seeds_per_sense)
    return label_pairs(corpora, words, study.languages, limit, study.seed)


def label_extra_pairs(study: CognateSettings, words: Words) -> list[pd.DataFrame]:
    """For each word, the pairs of `extra_everyday` that fill up its everyday test set. They are
    aligned separately, so that they change no other label."""
    labelled = [pairs.rows for pairs in label_study_pairs(study, words)]
    if not study.extra_everyday:
        return [rows[:0] for rows in labelled]
    corpora, tables = {EXTRA: study.extra_everyday}, []
    extra = label_pairs(corpora, words, study.languages, sys.maxsize, seed=0)
    for rows, pairs in zip(labelled, extra, strict=True):
        limit = max(2 * study.max_seeds_per_sense - (rows["test"] == EVERYDAY).sum(), 0)
        tables.append(pairs.rows[~pairs.rows["key"].isin(rows["key"])].sort_values("item")[:limit])
    return tables


def _select_rows(
    codes: pd.DataFrame, study: CognateSettings, draw: int, spare: int
) -> Iterator[tuple[Array, Array, bool]]:
    """One word's seeds, other test items, extra test items and spare seeds. For each group: its
    indices in `codes`, its folds, and whether it is tested."""

    def get_folds(indices: Array) -> Array:
        rows = codes.take(indices)
        return assign_folds(rows, DOCUMENT, study.cognate_folds, study.seed + draw, ("label",))

    items, documents, labels, tests = codes.to_numpy().T
    order, size = np.flatnonzero(tests != EXTRA_CODE), study.max_seeds_per_sense
    if draw:
        order = order[np.random.default_rng([study.seed, draw]).permutation(len(order))]
    in_domain = order[tests[order] == IN_DOMAIN_CODE]
    is_ff = labels[in_domain] == 1
    ranks = np.where(is_ff, is_ff.cumsum(), (~is_ff).cumsum())  # within each sense, from 1
    available = min(is_ff.sum(), (~is_ff).sum())
    seeds = in_domain[ranks <= min(size, available)]
    yield seeds, (seed_folds := get_folds(seeds)), True
    # Other domains keep their own proportions of the senses.
    by_item = items.argsort(kind="stable")
    news, everyday, extra = (
        by_item[tests[by_item] == t][: 2 * size] for t in (NEWS_CODE, EVERYDAY_CODE, EXTRA_CODE)
    )
    for indices in np.append(news, everyday), extra:
        yield indices, get_folds(indices), True
    # A spare seed is held out along with the seeds of its document, if there are any.
    spares = in_domain[(ranks > size) & (ranks <= min(size + spare, available))]
    fold_by_document = dict(zip(documents[seeds], seed_folds, strict=True))
    yield spares, np.array([fold_by_document.get(d, -1) for d in documents[spares]], int), False


def _arrange_pairs(
    tables: list[pd.DataFrame], study: CognateSettings, count: int = 1, spare: int = 0
) -> pd.DataFrame:
    """`count` draws from tables of labelled pairs. Rows are selected on integer codes and copied
    once, since pandas is slow on many small tables of text."""
    pairs = pd.concat(tables, ignore_index=True)
    if pairs.empty:
        return pairs.assign(fold=0, train=False)[COLUMNS].assign(draw=0)
    codes = pd.DataFrame(
        {
            "item": pd.factorize(pairs["item"], sort=True)[0],
            "document": pd.factorize(pairs["document"])[0],
            "label": pd.Index(SENSES).get_indexer(pairs["label"]),
            "test": pd.Index([*TESTS, EXTRA]).get_indexer(pairs["test"]),
        }
    )
    by_word = [word_codes for _, word_codes in codes.groupby(pairs["target"], sort=False)]
    selections = [
        np.broadcast_arrays(word_codes.index.to_numpy()[indices], folds, is_tested, draw)
        for draw in range(count)
        for word_codes in by_word
        for indices, folds, is_tested in _select_rows(word_codes, study, draw, spare)
    ]
    indices, folds, is_tested, draws = map(np.concatenate, zip(*selections, strict=True))
    rows = pairs.take(indices).reset_index(drop=True)
    tests = rows["test"].replace(EXTRA, EVERYDAY)
    rows = rows.assign(fold=folds, test=tests.where(is_tested, ""), train=tests == IN_DOMAIN)
    return rows[COLUMNS].assign(draw=draws)


def build_word_examples(study: CognateSettings, words: Words) -> list[pd.DataFrame]:
    """Each word's rows of the first draw, without `extra_everyday`, however few they are."""
    rows = _arrange_pairs([pairs.rows for pairs in label_study_pairs(study, words)], study)
    return [rows.loc[rows["target"] == word.french, COLUMNS] for word in words]


def can_be_cross_validated(rows: pd.DataFrame) -> bool:
    folds, labels = rows["fold"].to_numpy(), rows["label"].where(rows["test"] == IN_DOMAIN)
    return all(len(set(folds[labels == sense])) >= MIN_FOLDS for sense in SENSES)


def _draw_rows(study: CognateSettings, count: int, spare: int) -> pd.DataFrame:
    """The rows of each word that can be cross-validated, with a column `draw`."""

    def compute() -> pd.DataFrame:
        tables = [pairs.rows for pairs in label_study_pairs(study, words)]
        if not any(map(len, tables)):
            raise LexchoiceError(
                "The parallel corpora hold no match: no listed French word stands beside its "
                "cognate or a false friend."
            )
        rows = _arrange_pairs(tables + label_extra_pairs(study, words), study, count, spare)
        groups = rows[["fold", "label", "test"]].groupby([rows["draw"], rows["target"]], sort=False)
        usable = [group.index for _, group in groups if can_be_cross_validated(group)]
        if not usable:
            raise LexchoiceError(
                "No listed word has seeds of both senses in the parallel corpora. A corpus without "
                "accents, such as hansard, leaves out a word that could be another (note, noté)."
            )
        return rows.take(np.concatenate(usable)).reset_index(drop=True)

    words = study.get_all_words()
    corpora = study.parallel, study.news, study.everyday, study.extra_everyday, study.languages
    sampling = study.max_seeds_per_sense, max(study.k_choices), study.cognate_folds, study.seed
    path = get_entry_path("examples", _draw_rows, words, corpora, sampling, count, spare)
    return load_or_compute(path, compute)


def build_examples(study: CognateSettings, spare: int = 0) -> pd.DataFrame:
    """The first draw. Each word gets up to `spare` more seeds of each sense, only to train on."""
    return COGNATE_PROTOCOL.attach(_draw_rows(study, 1, spare)[COLUMNS])


def draw_examples(study: CognateSettings, count: int, spare: int = 0) -> pd.DataFrame:
    """`count` draws of the seeds and the folds, numbered from 0 in the column `draw`."""
    return replace(COGNATE_PROTOCOL, repeats="draw").attach(_draw_rows(study, count, spare))


def count_seeds(study: CognateSettings) -> pd.DataFrame:
    """For each word: the pairs that the rule finds, and why the word is skipped, if it is."""
    words, table = study.get_all_words(), []
    item_counts = build_examples(study).value_counts(["target", "test"]).to_dict()
    for word, pairs in zip(words, label_study_pairs(study, words), strict=True):
        counts = pairs.counts[pairs.counts["test"] == IN_DOMAIN].set_index("label")["count"]
        by_label = counts.reindex([*SENSES, "both", "neither"], fill_value=0).to_dict()
        by_test = {test: item_counts.get((word.french, test), 0) for test in TESTS}
        note = "" if by_test[IN_DOMAIN] else "skipped: too few seeds of one sense"
        table.append({"word": word.french, **by_label, **by_test, "note": note})
    return pd.DataFrame(table)


def read_label_check() -> pd.DataFrame:
    """200 random confirmed items of the default study, each with a model-labelled `fault` if its
    label seemed wrong."""
    return pd.read_csv(Path(__file__).with_name("label_check.csv"), keep_default_na=False)
