"""From rows of feature names to a sparse binary matrix."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

Vocabulary = dict[str, int]


def build_vocabulary(rows: Iterable[Iterable[str]]) -> Vocabulary:
    return {name: index for index, name in enumerate(sorted(set(chain.from_iterable(rows))))}


def build_matrix(rows: Iterable[Iterable[str]], vocabulary: Vocabulary) -> csr_array:
    """Ignore names outside `vocabulary`. An empty vocabulary gives one column of zeros."""
    row_columns = [sorted({vocabulary[name] for name in row if name in vocabulary}) for row in rows]
    indices = np.fromiter(chain.from_iterable(row_columns), dtype=np.int32)
    indptr = np.cumsum([0, *map(len, row_columns)], dtype=np.int32)
    shape = len(row_columns), max(len(vocabulary), 1)
    return csr_array((np.ones(len(indices)), indices, indptr), shape=shape)
