"""Folds: at random, as in the papers, or keeping each document on one side."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

DOCUMENT, RANDOM = "document", "random"


def assign_folds(
    items: pd.DataFrame, split: str, folds: int, seed: int, strata: tuple[str, ...] = ()
) -> NDArray[np.int64]:
    """Return a fold for each item; each stratum is spread as evenly as the units allow."""
    if items.empty:
        return np.zeros(0, dtype=np.int64)
    unit = pd.factorize(items["document"])[0] if split == DOCUMENT else np.arange(len(items))
    stratum = items.groupby(list(strata)).ngroup().to_numpy() if strata else np.zeros_like(unit)
    shares = np.zeros((unit.max() + 1, stratum.max() + 1))
    np.add.at(shares, (unit, stratum), 1 / np.bincount(stratum)[stratum])
    fold_shares = np.zeros((folds, shares.shape[1]))
    fold_by_unit = np.empty(len(shares), dtype=np.int64)
    for index in np.random.default_rng(seed).permutation(len(shares)):
        # The fold with the smallest share of this unit's strata; on a tie, the smallest fold.
        fold = np.lexsort((fold_shares.sum(axis=1), (fold_shares * shares[index]).sum(axis=1)))[0]
        fold_shares[fold] += shares[index]
        fold_by_unit[index] = fold
    return fold_by_unit[unit]
