"""The statistics behind every score: weighted means over items, with their standard errors.

The `Protocol` gives the weights and the independent units. `docs/evaluation.md` says why.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.protocol import Protocol, parse_booleans

ACCURACY, BALANCED = METRICS = "accuracy", "balanced accuracy"
MIN_P_VALUE = 1e-300  # instead of an underflow to 0
ALPHA, POWER = 0.05, 0.8


class Estimate(NamedTuple):
    """A value in percent or points, with its 95% interval. A gain also has its p-value, and the
    smallest true gain that its test detects with 80% power."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan
    detectable: float = np.nan

    def __str__(self) -> str:
        """A bound that is nearly 0 gets enough decimals to show its sign.

        >>> print(Estimate(2.0, -0.04, 4.04), Estimate(2.0))
        2.0 [−0.04, 4.0] 2.0
        """
        low, high = (f"{x:z.{1 + (0 < abs(x) < 0.05) + (0 < abs(x) < 0.005)}f}" for x in self[1:3])
        text = f"{round(self.value, 9):z.1f} [{low}, {high}]".replace("-", "−")
        return "–" if np.isnan(self.value) else text.removesuffix(" [nan, nan]")

    def reversed(self) -> Estimate:
        """Return the gain of the other method."""
        return self._replace(value=-self.value, low=-self.high, high=-self.low)

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name} low": self.low, f"{name} high": self.high}


class _Weighting(NamedTuple):
    weights: NDArray
    cells: NDArray  # an item's group; for balanced accuracy, its group and label
    units: NDArray  # of the items with a positive weight
    has_several_groups: bool


@dataclass
class Outcomes:
    """A selection of prediction rows. Each column is encoded once, for all derived selections."""

    rows: pd.DataFrame
    protocol: Protocol
    indices: NDArray
    correct: dict[Any, NDArray] = field(default_factory=dict)  # by method, aligned with `indices`
    _encodings: dict[str, tuple[NDArray, list]] = field(default_factory=dict)
    _weightings: dict[str, _Weighting] = field(default_factory=dict, init=False)

    @classmethod
    def from_rows(cls, rows: pd.DataFrame) -> Self:
        return cls(rows, Protocol.of(rows), np.arange(len(rows)))

    def encode_column(self, name: str) -> tuple[NDArray, list]:
        """Return the codes of all rows and the distinct values. A missing answer has code -1."""
        if name not in self._encodings:
            is_nullable = name == "predicted" and name in self.rows
            column = self.rows[name] if is_nullable else self._get_column(name)
            codes, values = pd.factorize(column)
            self._encodings[name] = codes, values.tolist()
        return self._encodings[name]

    def _get_column(self, name: str) -> pd.Series:
        column = self.protocol.get_column(self.rows, name, "predictions")
        return parse_booleans(column) if name == self.protocol.only else column

    def get_codes(self, name: str | None) -> NDArray:
        return self.encode_column(name)[0][self.indices] if name else np.zeros_like(self.indices)

    def count_values(self, name: str | None) -> int:
        return int(np.count_nonzero(np.bincount(self.get_codes(name))))

    def select(self, mask: NDArray) -> Self:
        correct = {method: values[mask] for method, values in self.correct.items()}
        return replace(self, indices=self.indices[mask], correct=correct)

    def split_by(self, name: str | None) -> Iterator[tuple[Any, Self]]:
        """Yield each value of a column with its rows, in order of appearance."""
        codes, values = self.get_codes(name), self.encode_column(name)[1] if name else ["all"]
        return ((values[code], self.select(codes == code)) for code in pd.unique(codes))

    def _get_item_keys(self) -> NDArray:
        draws = self.get_codes(self.protocol.repeats)
        return self.get_codes("item") + len(self.rows) * draws

    def compute_correctness(self) -> NDArray:
        """Return 1 for each row whose answer is its label, and 0 for the others."""
        label_codes = {label: code for code, label in enumerate(self.encode_column("label")[1])}
        answers = [label_codes.get(answer, -1) for answer in self.encode_column("predicted")[1]]
        return 1.0 * (
            np.array([*answers, -1])[self.get_codes("predicted")] == self.get_codes("label")
        )

    def pair_methods(self) -> Self:
        """Return one row for each item, with every method's outcome on it in `correct`."""
        methods, correct = dict(self.split_by("method")), {}
        first_name, first = next(iter(methods.items()), (None, self))
        expected = pd.Index(first._get_item_keys())
        for name, method in methods.items():
            keys = pd.Index(method._get_item_keys())
            is_aligned = method is not first and keys.equals(expected)
            if not is_aligned and keys.has_duplicates:
                raise LexchoiceError(
                    f"`{name}` has two predictions for one item; draws need their `draw` column."
                )
            if not is_aligned and len(extra := keys.symmetric_difference(expected)):
                item = self.encode_column("item")[1][extra[0] % len(self.rows)]
                raise LexchoiceError(
                    f"Methods need the same test items, but only one of `{first_name}` and "
                    f"`{name}` has {item}; {len(extra):,} differ."
                )
            aligned = method if is_aligned else method.select(keys.get_indexer(expected))
            if (aligned.get_codes("label") != first.get_codes("label")).any():
                raise LexchoiceError(f"`{first_name}` and `{name}` give one item different labels.")
            correct[name] = aligned.compute_correctness()
        return replace(first, correct=correct)

    def select_scored(self, confirmed: bool = True, fewest: int | None = None) -> Self:
        """Apply the protocol's `only` and `fewest`. If no group has enough items, keep them all."""
        protocol, scored = self.protocol, self
        if confirmed and protocol.only:
            flags = np.array(self.encode_column(protocol.only)[1], bool)
            scored = self.select(flags[self.get_codes(protocol.only)])
        fewest = protocol.fewest if fewest is None else fewest
        if not (fewest and protocol.average_over and len(scored.indices)):
            return scored
        groups, labels = scored.get_codes(protocol.average_over), scored.get_codes("label")
        is_first = ~pd.Index(scored._get_item_keys()).duplicated()
        counts = np.zeros((groups.max() + 1, labels.max() + 1))
        np.add.at(counts, (groups[is_first], labels[is_first]), 1)
        smallest = counts[:, counts.any(axis=0)].min(axis=1)
        has_enough = smallest >= fewest * scored.count_values(protocol.repeats)
        return scored.select(has_enough[groups]) if has_enough.any() else scored

    def get_weighting(self, metric: str) -> _Weighting:
        if metric not in METRICS:
            raise LexchoiceError(f"There is no metric `{metric}`; choose {' or '.join(METRICS)}.")
        if metric not in self._weightings:
            groups = self.get_codes(self.protocol.average_over)
            labels = self.get_codes("label" if metric == BALANCED else None)
            cells, pairs = pd.factorize(groups * (label_count := labels.max() + 1) + labels)
            cell_counts = np.bincount(pairs // label_count)[groups]
            weights = 1 / cell_counts / np.bincount(cells)[cells]
            if self.protocol.weighting == "precision":
                weights /= np.bincount(groups, weights**2)[groups]
            if metric == BALANCED and (cell_counts > 1).any():
                weights *= cell_counts > 1  # a group with one label has nothing to balance
            has_several_groups = bool(np.ptp(groups[weights > 0]))
            units = groups if has_several_groups else self.get_codes(self.protocol.unit)
            self._weightings[metric] = _Weighting(
                weights / weights.sum(),
                cells,
                pd.factorize(units[weights > 0])[0],
                has_several_groups,
            )
        return self._weightings[metric]

    def _estimate_mean(self, values: NDArray, metric: str) -> tuple[float, float, int, float]:
        """Return the weighted mean, its variance, the degrees of freedom and the effective size.

        It uses sums: the last digit of a dot product depends on the processor.
        """
        weights, cells, units, has_several_groups = self.get_weighting(metric)
        mean, is_used = (weights * values).sum(), weights > 0
        centre = (
            mean if has_several_groups else (np.bincount(cells, values) / np.bincount(cells))[cells]
        )
        sums = np.bincount(units, (weights * (values - centre))[is_used])
        variance = (sums**2).sum() * len(sums) / max(len(sums) - 1, 1)
        draws = self.get_codes(self.protocol.repeats)
        shares = np.bincount(draws, weights)
        means = np.bincount(draws, weights * values)[shares > 0] / shares[shares > 0]
        if len(means) > 1:
            variance += means.var(ddof=1) / len(means)
        # A further draw of the same item does not raise the effective size.
        return (
            float(mean),
            float(variance),
            len(sums) - 1,
            float(1 / (weights**2).sum() / len(means)),
        )

    def estimate_score(self, correct: NDArray, metric: str) -> Estimate:
        """Return a score with Wilson's interval, at the sample size that its variance implies."""
        if not len(correct):
            return Estimate()
        mean, variance, degrees, size = self._estimate_mean(correct, metric)
        mean = float(np.clip(mean, 0, 1))
        if variance > 1e-12:
            size = min(size, mean * (1 - mean) / variance)
        spread = stdtrit(degrees, 1 - ALPHA / 2) ** 2 / size
        half_width = np.sqrt(spread * mean * (1 - mean) + spread**2 / 4)
        bounds = [(mean + spread / 2 + sign * half_width) / (1 + spread) for sign in (-1, 1)]
        return Estimate(100 * mean, *(100 * np.clip(bounds, [0, mean], [mean, 1])).tolist())

    def estimate_gain(self, one: Any, other: Any, metric: str, tests: int = 1) -> Estimate:
        """Compare two methods by a paired t-test, with Bonferroni's correction for `tests`."""
        if not (len(self.indices) and {one, other} <= self.correct.keys()):
            return Estimate()
        differences = self.correct[one] - self.correct[other]
        mean, variance, degrees, size = self._estimate_mean(differences, metric)
        # At least one item's weight: agreement on a few items must not prove two methods equal.
        error = max(np.sqrt(variance), 1 / size)
        margin = stdtrit(degrees, 1 - ALPHA / 2 / tests) * error
        p = np.clip(2 * tests * stdtr(degrees, -abs(mean) / error), MIN_P_VALUE, 1)
        detectable = margin + stdtrit(degrees, POWER) * error
        return Estimate(
            100 * mean, 100 * (mean - margin), 100 * (mean + margin), p, 100 * detectable
        )
