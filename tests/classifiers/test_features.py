import pandas as pd
import pytest

import lexchoice
from lexchoice.classifiers.features import Features
from tests.classifiers.builders import make_pairs


def test_any_column_gives_features_and_an_empty_cell_none():
    train, test = make_pairs(("河", "条", "water long")), make_pairs(("江", "条", ""))
    features = Features(["target", "ontology", "extra"])
    assert features.names(train.assign(extra=7)) == [
        ["target=河", "ontology=water", "ontology=long", "extra=7"]
    ]
    assert features.fit(train.assign(extra=7)).transform(test.assign(extra=None)).nnz == 0
    with pytest.raises(lexchoice.LexchoiceError, match="no column `extra`"):
        features.fit(train)


@pytest.mark.parametrize("dtype", ["category", "Int64"])
def test_a_missing_value_of_an_extension_dtype_sets_no_feature(dtype):
    rows = pd.DataFrame({"length": pd.array([2, None, 1, 2], "Int64")}).astype(dtype)
    matrix = Features("length").fit_transform(rows).toarray()
    assert matrix.tolist() == [[0, 1], [0, 0], [1, 0], [0, 1]]


def test_repeated_words_and_columns_stay_binary():
    rows = make_pairs(("河", "条", "water water"), ("书", "本", ""))
    matrix = Features(["ontology", "target", "target"]).fit_transform(rows).toarray()
    assert matrix.tolist() == [[1, 0, 1], [0, 1, 0]]
