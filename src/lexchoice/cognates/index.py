"""A corpus as arrays of word ids, in which one pass finds any number of words."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lexchoice.learners.binary import Array
from lexchoice.text import fold_text, split_words

BATCH_SIZE = 50_000


@dataclass
class Index:
    vocabulary: dict[str, int]
    words: Array  # of all sentences, concatenated
    starts: Array  # the offset of each sentence in `words`, then the total length
    keys: Array  # a hash of each sentence's words that ignores their order, case and accents

    @classmethod
    def of(cls, sentences: pa.ChunkedArray) -> Index:
        vocabulary: dict[str, int] = {}
        seen, word_ids = pa.array([], sentences.type), pa.array([], pa.list_(pa.int32()))
        words, lengths = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)]
        for first in range(0, len(sentences), BATCH_SIZE):
            # Arrow splits at spaces; Python tokenises each distinct piece ("l'eau,") only once.
            lines = pc.utf8_split_whitespace(sentences[first : first + BATCH_SIZE])
            pieces = pc.list_flatten(lines).combine_chunks().dictionary_encode()
            new = pieces.dictionary.filter(pc.invert(pc.is_in(pieces.dictionary, seen)))
            new_ids = [
                [vocabulary.setdefault(word, len(vocabulary)) for word in split_words(piece)]
                for piece in new.to_pylist()
            ]
            seen = pa.concat_arrays([seen, new])
            word_ids = pa.concat_arrays([word_ids, pa.array(new_ids, word_ids.type)])
            piece_ids = word_ids.take(pc.index_in(pieces.dictionary, seen)).take(pieces.indices)
            ends = np.cumsum([0, *pc.list_value_length(lines).to_numpy()])
            words.append(piece_ids.flatten().to_numpy())
            lengths.append(np.diff(piece_ids.offsets.to_numpy()[ends]))
        hashes = pd.util.hash_array(
            np.array([fold_text(word) for word in vocabulary], dtype=object)
        )
        keys = (
            np.diff(np.append(np.uint64(0), hashes[part].cumsum())[np.append(0, sizes.cumsum())])
            for part, sizes in zip(words[1:], lengths[1:], strict=True)
        )
        starts = np.concatenate(lengths).cumsum()
        all_keys = np.concatenate([np.zeros(0, np.uint64), *keys])
        return cls(vocabulary, np.concatenate(words), starts, all_keys)

    @cached_property
    def frequencies(self) -> Array:
        chunks = np.array_split(self.words, 16)  # bincount copies its input as int64
        return np.sum([np.bincount(p, minlength=len(self.vocabulary)) for p in chunks], axis=0)

    def get_word_ids(self, phrase: str) -> list[int]:
        """-1 for a word that the corpus lacks."""
        return [self.vocabulary.get(word, -1) for word in split_words(phrase)]

    def get_sentence_indices(self, positions: Array) -> Array:
        return np.searchsorted(self.starts, positions, side="right") - 1

    def get_relative_positions(self, positions: Array) -> Array:
        """Each position as a fraction of the length of its sentence."""
        sentence = self.get_sentence_indices(positions)
        start, end = self.starts[sentence], self.starts[sentence + 1]
        return (positions - start + 0.5) / (end - start)

    def find_phrases(self, groups: Iterable[Iterable[str]]) -> dict[str, Array]:
        """The start positions of each phrase in `groups`."""
        word_ids = {phrase: self.get_word_ids(phrase) for phrase in chain.from_iterable(groups)}
        is_queried = np.zeros(len(self.vocabulary) + 1, bool)
        is_queried[[first for first, *_ in word_ids.values()]] = True
        positions = np.flatnonzero(is_queried[self.words])
        by_word = pd.Series(positions).groupby(self.words[positions]).indices
        matches = {}
        for phrase, (first, *rest) in word_ids.items():
            starts = positions[by_word.get(first, [])]
            starts = starts[starts + len(rest) < self.starts[self.get_sentence_indices(starts) + 1]]
            for step, word_id in enumerate(rest, 1):
                starts = starts[self.words[starts + step] == word_id]
            matches[phrase] = starts
        return matches


def get_shuffled_order(keys: Array, salt: str) -> Array:
    """An order in which two sentences compare the same, whatever else the corpus holds."""
    ranks = pd.util.hash_array(keys ^ pd.util.hash_array(np.array([salt], object)))
    return np.argsort(ranks, kind="stable")  # copies of a sentence tie
