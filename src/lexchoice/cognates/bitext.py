"""A study's parallel corpora, with both sides indexed."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from lexchoice.cognates.index import Index
from lexchoice.corpora.parallel_text import check_sides
from lexchoice.corpora.store import Corpus, get_corpus_name, has_accents, load_table
from lexchoice.languages import get_language
from lexchoice.learners.binary import Array
from lexchoice.parallel import get_worker_count
from lexchoice.storage.cache import cached
from lexchoice.text import strip_accents

MIN_SPELLING_SHARE = 0.95


@dataclass
class Bitext:
    corpora: Sequence[Corpus]
    languages: tuple[str, str]
    french: Index
    english: Index
    corpus_indices: Array  # each pair's index in `corpora`

    @cached_property
    def pairs(self) -> pa.Table:
        return pa.concat_tables(map(load_table, self.corpora))

    @cached_property
    def english_vocabulary(self) -> Array:
        return np.array(list(self.english.vocabulary), object)

    @cached_property
    def _accented(self) -> Array:
        return np.array([has_accents(corpus) for corpus in self.corpora])[self.corpus_indices]

    @cached_property
    def _accented_frequencies(self) -> Array:
        french = self.french
        others = french.words[np.repeat(~self._accented, np.diff(french.starts))]
        counts = french.frequencies - np.bincount(others, minlength=len(french.vocabulary))
        return np.append(counts, 0)  # for -1, a word that the corpus lacks

    def get_unaccented_forms(self, word: str) -> list[str]:
        """The word without accents, if that can be no other word, or if the corpora that have
        accents show that it nearly always is this one: *police*, despite *policé*."""
        if others := get_language(self.languages[0]).find_accent_variants(word):
            word_ids = [self.french.vocabulary.get(form, -1) for form in (word, *others)]
            count, *other_counts = self._accented_frequencies[word_ids]
            if count < MIN_SPELLING_SHARE * (count + sum(other_counts) + 1):
                return []
        return [strip_accents(word)]

    def find_occurrences(self, words: Sequence[str]) -> dict[str, Array]:
        """The positions of each French word: as it is spelt, and in a corpus without accents, as
        `get_unaccented_forms` allows."""
        spellings = get_language(self.languages[0]).get_spellings
        matches = self.french.find_phrases([word, strip_accents(word)] for word in words)
        occurrences = {}
        for word in words:
            parts = [np.zeros(0, np.int64)]
            for accented, forms in (
                (True, spellings(word)),
                (False, self.get_unaccented_forms(word)),
            ):
                for positions in map(matches.__getitem__, forms):
                    parts.append(
                        positions[
                            self._accented[self.french.get_sentence_indices(positions)] == accented
                        ]
                    )
            occurrences[word] = np.sort(np.concatenate(parts))
        return occurrences


@cached
def read_bitext(corpora: Sequence[Corpus], languages: tuple[str, str]) -> Bitext:
    tables = list(map(load_table, corpora))
    for corpus, pairs in zip(corpora, tables, strict=True):
        if not isinstance(corpus, str):
            sample = pairs.take(np.arange(0, len(pairs), len(pairs) // 500 + 1)).to_pydict()
            check_sides(sample["french"], sample["english"], languages, get_corpus_name(corpus))
    all_pairs = pa.concat_tables(tables)
    corpus_indices = np.repeat(np.arange(len(tables), dtype=np.int16), list(map(len, tables)))
    with ThreadPoolExecutor(min(get_worker_count(), 2)) as threads:
        french, english = threads.map(Index.of, [all_pairs["french"], all_pairs["english"]])
    return Bitext(corpora, languages, french, english, corpus_indices)
