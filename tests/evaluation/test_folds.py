"""Assignment of folds."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchoice.evaluation.folds import DOCUMENT, RANDOM, assign_folds


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from("abc")), min_size=1, max_size=40))
def test_a_document_is_in_one_fold(rows):
    items = pd.DataFrame(rows, columns=["document", "label"])
    items["fold"] = assign_folds(items, DOCUMENT, 4, 0, ("label",))
    assert items.groupby("document")["fold"].nunique().max() == 1


def test_random_folds_split_a_document():
    folds = assign_folds(pd.DataFrame({"document": ["one"] * 12}), RANDOM, 3, 0)
    assert np.bincount(folds).tolist() == [4, 4, 4]


def test_seed_0_is_reproducible_and_a_rare_stratum_is_spread():
    items = pd.DataFrame({"document": range(90), "label": ["rare"] * 3 + ["common"] * 87})
    first, again, other = (assign_folds(items, DOCUMENT, 3, s, ("label",)) for s in (0, 0, 1))
    assert list(first) == list(again) != list(other)
    assert sorted(first[:3]) == [0, 1, 2]
    assert list(np.bincount(first)) == [30, 30, 30]


@pytest.mark.parametrize("seed", range(10))
def test_a_rare_stratum_is_spread_when_its_documents_are_mostly_common(seed):
    sizes = [2, 2, 30, 30, 5, 5]
    labels = [["rare" if n < 2 else "common"] + ["common"] * size for n, size in enumerate(sizes)]
    items = pd.DataFrame({"document": range(6), "label": labels}).explode("label")
    folds = assign_folds(items, DOCUMENT, 2, seed, ("label",))
    assert sorted(folds[items["label"] == "rare"]) == [0, 1]
