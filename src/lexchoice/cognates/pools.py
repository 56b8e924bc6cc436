"""Unlabelled sentences with a word, from running text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from lexchoice.cognates.examples import Words, label_extra_pairs, label_study_pairs
from lexchoice.cognates.index import Index, get_shuffled_order
from lexchoice.cognates.seeds import make_example_rows, take_rows
from lexchoice.corpora.store import Corpus, get_corpus_name, load_table
from lexchoice.languages import get_language
from lexchoice.learners.binary import Array
from lexchoice.settings import CognateSettings
from lexchoice.storage.cache import cached, get_entry_path
from lexchoice.storage.memo import load_or_compute_items

MAX_POOL_SIZE = 2000  # sentences of one word
MIN_WORDS, MAX_FRENCH_WORDS = 5, 60
MAX_ENGLISH_WORDS = 25  # they are translated, and the labeller is most confident on long ones
COLUMNS = ["item", "document", "target", "text", "start", "end"]


@cached
def index_sentences(corpora: Sequence[Corpus], code: str) -> tuple[pa.Table, Index]:
    documents, sentences = [], []
    for corpus in corpora:
        for batch in load_table(corpus).to_batches():
            for document, text in zip(*batch.to_pydict().values(), strict=True):
                segments = [
                    text[start:end] for start, end in get_language(code).split_sentences(text)
                ]
                sentences += segments
                documents += [f"{get_corpus_name(corpus)}/{document}"] * len(segments)
    table = pa.table(
        [pa.array(c, pa.large_string()) for c in (documents, sentences)], ["document", "text"]
    )
    return table, Index.of(table["text"])


def find_sentences(
    corpora: Sequence[Corpus],
    code: str,
    phrases: Sequence[str],
    max_words: int,
    seed: int,
    limit: int = MAX_POOL_SIZE,
) -> list[pd.DataFrame]:
    """For each phrase, up to `limit` distinct sentences that contain it, in a random order."""

    def compute(missing: list[str]) -> list[dict[str, pd.DataFrame]]:
        sentences, index = index_sentences(corpora, code)
        matches = index.find_phrases(map(get_language(code).get_spellings, missing))
        lengths, pools = np.diff(index.starts), {}
        for phrase in missing:
            spellings = get_language(code).get_spellings(phrase)
            rows = index.get_sentence_indices(np.concatenate([matches[form] for form in spellings]))
            rows = rows[(lengths[rows] >= MIN_WORDS) & (lengths[rows] <= max_words)]
            rows = rows[np.unique(index.keys[rows], return_index=True)[1]]
            rows = rows[get_shuffled_order(index.keys[rows], f"{seed} {phrase}")[:limit]]
            cells = take_rows(sentences, rows)
            occurrences = make_example_rows(
                phrase, spellings, cells["document"], cells["text"], index.keys[rows]
            )
            pools[phrase] = occurrences[occurrences["end"] > 0]
        return [pools]

    path = get_entry_path("pools", find_sentences, corpora, code, max_words, seed, limit)
    return load_or_compute_items(path, phrases, compute)


def _collect_labelled_keys(study: CognateSettings, words: Words, column: str) -> list[Array]:
    """For each word, the sentence keys in `column` of all its seeds and test items."""
    tables = zip(label_study_pairs(study, words), label_extra_pairs(study, words), strict=True)
    return [np.append(pairs.rows[column], extra[column]) for pairs, extra in tables]


def french_pool(
    study: CognateSettings, corpora: Sequence[Corpus] | None = None, words: Words | None = None
) -> pd.DataFrame:
    """Collect unlabelled French sentences for each word. None is a seed or a test item.

    Parameters
    ----------
    study : Study
        The settings, from `load_study` or `notebook.study`.
    corpora : sequence of corpora, optional
        Where to search, such as `study.everyday_french_text`. The default is `study.french_text`.
    words : sequence of PartialCognate, optional
        The default is all words of `study`.

    Returns
    -------
    DataFrame
        Up to 2,000 rows a word, with the columns `item`, `document`, `target` and `text`, and the
        word's offsets `start` and `end`.
    """
    words, corpora = (
        words or study.get_all_words(),
        study.french_text if corpora is None else corpora,
    )
    phrases = [word.french for word in words]
    pools = find_sentences(list(corpora), study.languages[0], phrases, MAX_FRENCH_WORDS, study.seed)
    labelled = _collect_labelled_keys(study, words, "key")
    pools = [pool[~pool["key"].isin(keys)] for pool, keys in zip(pools, labelled, strict=True)]
    return pd.concat(pools, ignore_index=True)[COLUMNS]


def english_pool(
    study: CognateSettings, corpora: Sequence[Corpus] | None = None, words: Words | None = None
) -> pd.DataFrame:
    """Collect English sentences with each word's cognate or one of its false friends. None is the
    English side of a seed or a test item.

    Parameters
    ----------
    study : Study
        The settings, from `load_study` or `notebook.study`.
    corpora : sequence of corpora, optional
        Where to search, such as `study.everyday_english_text`. The default is `study.english_text`.
    words : sequence of PartialCognate, optional
        The default is all words of `study`.

    Returns
    -------
    DataFrame
        The columns of `french_pool`, with the offsets of the English word. `translation` is that
        word and `label` its sense; bootstrapping reads neither.
    """
    words, corpora = (
        words or study.get_all_words(),
        study.english_text if corpora is None else corpora,
    )
    phrases = list(dict.fromkeys(phrase for word in words for phrase in word.english))
    tables = find_sentences(
        list(corpora), study.languages[1], phrases, MAX_ENGLISH_WORDS, study.seed
    )
    matches, pools = dict(zip(phrases, tables, strict=True)), []
    for word, keys in zip(words, _collect_labelled_keys(study, words, "english key"), strict=True):
        pool = pd.concat(matches[p].assign(translation=p, label=s) for p, s in word.english.items())
        pool = pool[~pool["key"].isin(keys)].drop_duplicates("key", keep=False)
        pools.append(pool.assign(target=word.french))
    return pd.concat(pools, ignore_index=True)[[*COLUMNS, "translation", "label"]]
