"""Columns of the examples as binary features, and the groups of columns that the paper uses."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin

from lexchoice.errors import LexchoiceError
from lexchoice.learners.vocabulary import build_matrix, build_vocabulary

NOUN = ["target"]
ONTOLOGY = ["ontology"]
LEXICAL = ["first premodifier", "last premodifier", "main verb"]
SYNTACTIC = [
    *("noun tag", "first premodifier tag", "last premodifier tag", "main verb tag"),
    *("premodifiers", "sentence type", "embedding", "quoted"),
]
# Not the paper's: the words of the counted phrase itself.
PHRASE = [
    *("target", "ontology", "last character"),
    *("numeral", "word before numeral", "first premodifier", "last premodifier"),
]


class Features(TransformerMixin, BaseEstimator):
    """A binary feature `column=word` for each whitespace-separated word of each cell.

    Parameters
    ----------
    columns : str or sequence of str
        Columns of the examples. Values are converted to text; an empty cell sets no feature.

    Examples
    --------
    >>> Features(["target", "ontology"]).names(pd.DataFrame({"target": ["河"], "ontology": ""}))
    [['target=河']]
    """

    is_pure = True

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = columns

    def _encode_columns(self, rows: pd.DataFrame) -> Iterator[tuple[NDArray, list[list[str]]]]:
        """For each column, the code of each row's cell, and the feature names of each code."""
        columns = [self.columns] if isinstance(self.columns, str) else self.columns
        for column in dict.fromkeys(columns):
            if column not in rows:
                raise LexchoiceError(f"There is no column `{column}`: {', '.join(rows)}.")
            codes, cells = rows[column].astype(str).fillna("").factorize()
            yield codes, [[f"{column}={word}" for word in cell.split()] for cell in cells.tolist()]

    def names(self, rows: pd.DataFrame) -> list[list[str]]:
        """Return, for each row, the names of the features that are 1."""
        columns = list(self._encode_columns(rows))
        return [[n for codes, names in columns for n in names[codes[i]]] for i in range(len(rows))]

    def fit(self, rows: pd.DataFrame, labels: Any = None) -> Self:
        cells = (cell for _, names in self._encode_columns(rows) for cell in names)
        self.vocabulary_ = build_vocabulary(cells)
        return self

    def transform(self, rows: pd.DataFrame) -> csr_array:
        matrix = csr_array((len(rows), max(len(self.vocabulary_), 1)))
        for codes, names in self._encode_columns(rows):
            matrix = matrix.maximum(build_matrix(names, self.vocabulary_)[codes])
        return matrix
