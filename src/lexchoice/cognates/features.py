"""Binary word features of one word's examples, as scikit-learn transformers."""

from array import array
from functools import lru_cache
from threading import Lock
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin

from lexchoice.languages import get_language
from lexchoice.learners.binary import Array
from lexchoice.learners.vocabulary import build_matrix, build_vocabulary
from lexchoice.text import tokenize


class _TokenIds(dict[str, int]):
    """Numbers tokens on first use, so that a text is tokenized once for all folds and methods."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self._lock = Lock()

    def __missing__(self, token: str) -> int:
        with self._lock:
            self.tokens.append(token)
            return self.setdefault(token, len(self.tokens) - 1)


_TOKEN_IDS = _TokenIds()


@lru_cache(maxsize=2**17)
def _encode_word(word: str) -> bytes:
    """Return the token ids as 32-bit integers; bytes concatenate faster than arrays."""
    return array("i", map(_TOKEN_IDS.__getitem__, tokenize(word))).tobytes()


@lru_cache(maxsize=2**14)
def _encode_text(text: str) -> bytes:
    return b"".join(map(_encode_word, text.split()))


def _encode_rows(rows: pd.DataFrame) -> tuple[Array, Array]:
    """Return the concatenated token ids of the texts, and the offset of each text among them."""
    encoded = list(map(_encode_text, rows["text"].to_numpy(object)))
    offsets = np.fromiter(map(len, [b"", *encoded]), np.int64).cumsum() // 4
    return np.frombuffer(b"".join(encoded), np.int32), offsets


class BagOfWords(TransformerMixin, BaseEstimator):
    """The paper's features: which frequent words the sentence in `text` contains.

    The tokens of `target`, `cognate` and `false friends` would reveal the label, and are excluded.

    Parameters
    ----------
    language : str, default "fr"
        ISO 639-1 code of the language of the stop words.
    min_count : int, default 3
        Number of occurrences in the training rows that makes a word a feature.
    keep_stop_words : bool, default False
        Whether stop words may be features.
    """

    is_pure = True

    def __init__(self, language: str = "fr", min_count: int = 3, keep_stop_words: bool = False):
        self.language, self.min_count, self.keep_stop_words = language, min_count, keep_stop_words

    def fit(self, rows: pd.DataFrame, labels: Any = None) -> Self:
        names = (rows[c].array[0] for c in ("target", "cognate", "false friends") if c in rows)
        stop_words = () if self.keep_stop_words else get_language(self.language).stop_words
        token_ids, counts = np.unique(_encode_rows(rows)[0], return_counts=True)
        words = {_TOKEN_IDS.tokens[index] for index in token_ids[counts >= self.min_count].tolist()}
        self.vocabulary_ = build_vocabulary([words.difference(stop_words, *map(tokenize, names))])
        return self

    def transform(self, rows: pd.DataFrame) -> csr_array:
        token_ids, offsets = _encode_rows(rows)
        vocabulary_ids = list(map(_TOKEN_IDS.__getitem__, self.vocabulary_))
        column_by_id = np.full(len(_TOKEN_IDS.tokens), -1, np.int32)
        column_by_id[vocabulary_ids] = np.arange(len(vocabulary_ids))
        positions = np.flatnonzero((columns := column_by_id[token_ids]) >= 0)
        indptr = np.searchsorted(positions, offsets).astype(np.int32)
        shape = len(rows), max(len(vocabulary_ids), 1)
        matrix = csr_array((np.ones(len(positions)), columns[positions], indptr), shape)
        matrix.sum_duplicates()
        matrix.data[:] = 1
        return matrix

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(list(self.vocabulary_) or [""], dtype=object)


class Neighbours(TransformerMixin, BaseEstimator):
    """The words next to `text[start:end]`, each with its offset, as in `-1=la`.

    Parameters
    ----------
    reach : int, default 2
        Number of words on each side.
    """

    def __init__(self, reach: int = 2) -> None:
        self.reach = reach

    def _extract_features(self, rows: pd.DataFrame) -> list[list[str]]:
        columns = (rows[name].to_numpy(object) for name in ("text", "start", "end"))
        return [_find_neighbours(*span, self.reach) for span in zip(*columns, strict=True)]

    def fit(self, rows: pd.DataFrame, labels: Any = None) -> Self:
        self.vocabulary_ = build_vocabulary(self._extract_features(rows))
        return self

    def transform(self, rows: pd.DataFrame) -> csr_array:
        return build_matrix(self._extract_features(rows), self.vocabulary_)


@lru_cache(maxsize=2**12)
def _find_neighbours(text: str, start: int, end: int, reach: int) -> list[str]:
    sides = {"-": tokenize(text[:start])[::-1], "+": tokenize(text[end:])}
    return [
        f"{sign}{distance}={word}"
        for sign, words in sides.items()
        for distance, word in enumerate(words[:reach], 1)
    ]
