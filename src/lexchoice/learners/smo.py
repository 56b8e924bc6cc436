"""One-against-one RBF SVMs on binary rows, solved only as far as the predictions need.

The optimisation problem, the working-set rule and the final tolerance are LIBSVM's (Fan, Chen &
Lin 2005). The time is saved around them:

- Squared distances between binary rows are small integers. One bounded cache of them serves
  every pair of classes, every C and every γ, and the kernel is a lookup table.
- A prediction takes about one binary SVM per class, so most pairs are never trained.
- An SVM is first solved to a loose tolerance, and refined only while a requested decision value
  is closer to zero than the solver's error.
- Each C starts from the rescaled solution of the previous C, and reuses the decision values of
  the solutions that it does not change.

The scans in `_solve` have no branches, so that LLVM vectorises them; an unsigned index spares
Numba's test for a negative one. No sum is reordered and no operation is fused, so every
processor computes the same result.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite.ir import FunctionType
from numba import njit, uint64
from numba.extending import intrinsic

from lexchoice.learners.binary import Array

TOLERANCE = 1e-3

# These functions allocate nothing; without reference counting their calls cost far less.
compiled = partial(njit, nogil=True, _nrt=False, error_model="numpy")
exported = compiled(cache=True)
internal = compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=False)
inlined = compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)


class Problem(NamedTuple):
    """Training rows sorted by class, then test rows; the former's columns; the distance cache."""

    class_starts: Array
    weights: Array  # the multiplicity of each training row
    row_pointers: Array  # all rows as CSR
    features: Array
    sizes: Array  # the number of features of each training row
    column_pointers: Array  # training rows as CSC
    postings: Array
    dense_indices: Array  # feature: its row in `dense_columns`, or -1 if it is rare
    dense_columns: Array
    distances: Array  # slot, training row
    cached_rows: Array  # slot: the row whose distances it holds


class State(NamedTuple):
    """The binary SVMs of one γ. The SVM of classes a < b has the sign +1 for a. Its values for
    the rows of a are in row b of the (opponent, row) arrays, and vice versa."""

    kernel: Array  # by distance
    output: Array  # opponent, row: the decision value without the bias
    support: Array  # opponent, row: from each class's start, its support vectors
    coefficients: Array  # opponent, row: the signed alpha of each entry of `support`
    support_count: Array  # class, opponent
    cost: Array  # a, b: the C of the current solution; 0 if there is none
    error: Array  # a, b: the remaining violation of optimality
    bias: Array  # a, b
    versions: Array  # a, b: a number unique to the current solution; [0, 0] is the counter
    memo: Array  # test row, class: the version and decision value of its last evaluation
    workspace: Array  # eight vectors for `_solve`


@intrinsic
def _maximum(typing_context: Any, first: Any, second: Any) -> Any:
    """`max` for values that are not NaN. LLVM vectorises this one, and not Python's."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        real = arguments[0].type
        function_type = FunctionType(real, [real, real])
        function = builder.module.declare_intrinsic("llvm.maxnum", [real], function_type)
        return builder.call(function, arguments, fastmath=("nnan", "nsz"))

    return first(first, first), generate


@internal
def _compute_distances(problem: Problem, row: int, distances: Array) -> None:
    features = problem.features[problem.row_pointers[row] : problem.row_pointers[row + 1]]
    for other in range(len(distances)):
        distances[other] = len(features) + problem.sizes[other]
    for feature in features:
        if problem.dense_indices[feature] >= 0:
            column = problem.dense_columns[problem.dense_indices[feature]]
            for other in range(len(distances)):
                distances[other] -= 2 * column[other]
        else:
            start, end = problem.column_pointers[feature], problem.column_pointers[feature + 1]
            for other in problem.postings[start:end]:
                distances[other] -= 2


@njit(inline="always")
def _get_distances(problem: Problem, row: int) -> Array:
    slot = row if row < len(problem.distances) else row % len(problem.distances)
    if problem.cached_rows[slot] != row:
        problem.cached_rows[slot] = row
        _compute_distances(problem, row, problem.distances[slot])
    return problem.distances[slot]


@njit(inline="always")
def _get_support(problem: Problem, state: State, label: int, opponent: int) -> tuple[Array, Array]:
    """The rows of `label` that are support vectors against `opponent`, and their coefficients."""
    start = problem.class_starts[label]
    end = start + state.support_count[label, opponent]
    return state.support[opponent, start:end], state.coefficients[opponent, start:end]


@internal
def _rescale(problem: Problem, state: State, a: int, b: int, cost: float) -> None:
    """Scale a solution to a larger `cost`, by the feasible factor with the best objective."""
    linear = quadratic = 0.0
    bounded_count = 0
    for label, opponent in (a, b), (b, a):
        rows, coefficients = _get_support(problem, state, label, opponent)
        for index, row in enumerate(rows):
            linear += abs(coefficients[index])
            quadratic += coefficients[index] * state.output[opponent, row]
            bounded_count += abs(coefficients[index]) >= state.cost[a, b] * problem.weights[row]
    if bounded_count or state.cost[a, b] == 0:
        state.error[a, b] = np.inf
    # A few bounded rows among many free ones have conflicting labels; the rest needs no scaling.
    if 2 * bounded_count > state.support_count[a, b] + state.support_count[b, a]:
        factor = min(max(linear / max(quadratic, 1e-300), 1.0), cost / state.cost[a, b])
        for label, opponent in (a, b), (b, a):
            rows, coefficients = _get_support(problem, state, label, opponent)
            for index, row in enumerate(rows):
                bound = cost * problem.weights[row]
                coefficients[index] = min(max(coefficients[index] * factor, -bound), bound)
            for row in range(problem.class_starts[label], problem.class_starts[label + 1]):
                state.output[opponent, row] *= factor
    state.cost[a, b] = cost


@inlined
def _fill_kernel_row(
    problem: Problem, kernel: Array, a: int, b: int, index: int, out: Array
) -> None:
    """Fill `out` with the kernel of row `index`. Both count the rows of `a`, then those of `b`."""
    starts = problem.class_starts
    a_count = starts[a + 1] - starts[a]
    distances = _get_distances(
        problem, index + (starts[a] if index < a_count else starts[b] - a_count)
    )
    for part, start in (out[:a_count], starts[a]), (out[a_count:], starts[b]):
        for offset in range(len(part)):
            part[offset] = kernel[distances[uint64(start + offset)]]


@internal
def _solve(problem: Problem, state: State, a: int, b: int, tolerance: float) -> None:
    """Sequential minimal optimisation of class `a` against class `b`, on contiguous copies."""
    starts, work = problem.class_starts, state.workspace
    a_count = starts[a + 1] - starts[a]
    size = a_count + starts[b + 1] - starts[b]
    sides = (a, b, 1.0, starts[a]), (b, a, -1.0, starts[b] - a_count)
    # A coefficient lies between 0 and its signed limit. `up` holds the row's sign if its
    # coefficient can increase and `down` if it can decrease; otherwise they are infinite.
    coefficients, limits, output = work[0, :size], work[1, :size], work[2, :size]
    up, down, scores = work[3, :size], work[4, :size], work[5, :size]
    first_kernel, second_kernel = work[6, :size], work[7, :size]

    def set_coefficient(index: int, value: float) -> None:
        limit = limits[index]
        coefficients[index] = value
        up[index] = np.copysign(1.0, limit) if value < max(limit, 0.0) else -np.inf
        down[index] = np.copysign(1.0, limit) if value > min(limit, 0.0) else np.inf

    for label, opponent, sign, shift in sides:
        for row in range(starts[label], starts[label + 1]):
            index = uint64(row - shift)
            limits[index] = sign * state.cost[a, b] * problem.weights[uint64(row)]
            output[index] = state.output[opponent, uint64(row)]
            set_coefficient(index, 0.0)
        rows, values = _get_support(problem, state, label, opponent)
        for index, row in enumerate(rows):
            set_coefficient(row - shift, values[index])

    step = 0.0
    while True:
        # The sign minus the output is the bias that would put a row exactly on its margin.
        high = negative_low = -np.inf
        for index in range(size):
            value = output[index] + step * first_kernel[index] - step * second_kernel[index]
            output[index] = value
            high = _maximum(high, up[index] - value)
            negative_low = _maximum(negative_low, value - down[index])
        if high + negative_low < tolerance:
            break
        first = size
        for index in range(size):
            first = min(first, index if up[index] - output[index] == high else size)
        _fill_kernel_row(problem, state.kernel, a, b, first, first_kernel)

        best_score = 0.0
        for index in range(size):
            gap = _maximum(high - (down[index] - output[index]), 0.0)
            scores[index] = gap * gap / _maximum(2 - 2 * first_kernel[index], 1e-12)
            best_score = _maximum(best_score, scores[index])
        # Among scores that are equal up to rounding, a row must beat the earlier ones.
        threshold, start, end = best_score * (1 - 1e-12), size, 0
        for index in range(size):
            start = min(start, index if scores[index] >= threshold else size)
            end = max(end, index if scores[index] >= threshold else 0)
        gain, second = 0.0, 0
        for index in range(start, end + 1):
            if scores[uint64(index)] >= threshold:
                gap = high - (down[index] - output[index])
                curvature = max(2 - 2 * first_kernel[index], 1e-12)
                if gap * gap > gain * curvature:
                    gain, step, second = gap * gap / curvature, gap / curvature, index
        _fill_kernel_row(problem, state.kernel, a, b, second, second_kernel)

        step = min(step, max(limits[first], 0.0) - coefficients[first])
        step = min(step, coefficients[second] - min(limits[second], 0.0))
        for index, change in (first, step), (second, -step):
            value, limit = coefficients[index] + change, limits[index]
            set_coefficient(index, limit if abs(value) > abs(limit) * (1 - 1e-14) else value)

    free_count, bias_sum = 0, 0.0
    for label, opponent, sign, shift in sides:
        end = starts[label]
        for row in range(starts[label], starts[label + 1]):
            index = uint64(row - shift)
            state.output[opponent, uint64(row)] = output[index]
            if coefficients[index] != 0:
                state.support[opponent, end] = row
                state.coefficients[opponent, end] = coefficients[index]
                end += 1
                if coefficients[index] != limits[index]:
                    free_count, bias_sum = free_count + 1, bias_sum + (sign - output[index])
        state.support_count[label, opponent] = end - starts[label]
    state.bias[a, b] = bias_sum / free_count if free_count else (high - negative_low) / 2
    state.error[a, b] = high + negative_low
    state.versions[a, b] = state.versions[0, 0] = state.versions[0, 0] + 1


@inlined
def _compute_margin(
    problem: Problem, state: State, row: int, one: int, other: int, cost: float, tolerance: float
) -> float:
    """The decision value of `row` for class `one` against `other`; positive if `one` wins."""
    a, b = min(one, other), max(one, other)
    if state.cost[a, b] != cost:
        _rescale(problem, state, a, b, cost)
    while True:
        if state.error[a, b] >= tolerance:
            _solve(problem, state, a, b, tolerance)
        memo = state.memo[row - problem.class_starts[-1], one]
        if memo[0] != state.versions[a, b]:
            value, distances = state.bias[a, b], _get_distances(problem, row)
            for label, opponent in (a, b), (b, a):
                rows, coefficients = _get_support(problem, state, label, opponent)
                for index in range(len(rows)):
                    value += coefficients[index] * state.kernel[distances[rows[index]]]
            memo[0], memo[1] = state.versions[a, b], value
        value = memo[1]
        if state.error[a, b] < TOLERANCE or abs(value) > state.error[a, b]:
            value = value if value != 0 else -1e-300  # LIBSVM gives a tie to the later class
            return value if one == a else -value
        tolerance = max(state.error[a, b] / 3, TOLERANCE)


@exported
def find_winners(
    problem: Problem, state: State, order: Array, cost: float, tolerance: float, winners: Array
) -> None:
    """Fill `winners` with each test row's class of most votes; a tie goes to the lower index.

    `order` lists the likely classes first. Successive calls on one `state` must increase `cost`.
    """

    def beats(row: int, one: int, other: int) -> bool:
        return _compute_margin(problem, state, row, one, other, cost, tolerance) > 0

    for test in range(len(winners)):
        row = problem.class_starts[-1] + test
        rank = 0
        for challenger in range(1, len(order)):
            if beats(row, order[challenger], order[rank]):
                rank = challenger
        best, fewest_losses = order[rank], 0
        for earlier in order[:rank]:
            fewest_losses += beats(row, earlier, best)
        for candidate in order[: len(order) if fewest_losses else 0]:
            losses = 0
            for opponent in order:
                if opponent != candidate:
                    losses += beats(row, opponent, candidate)
                    if losses > fewest_losses:
                        break
            if losses < fewest_losses or (losses == fewest_losses and candidate < best):
                best, fewest_losses = candidate, losses
        winners[test] = best


@exported
def find_margins(
    problem: Problem, state: State, winners: Array, cost: float, tolerance: float, margins: Array
) -> None:
    """Fill `margins` (test row, class) with the decision value of each winner over each class."""
    for test, winner in enumerate(winners):
        row = problem.class_starts[-1] + test
        for other in range(margins.shape[1]):
            if other != winner:
                margin = _compute_margin(problem, state, row, winner, other, cost, tolerance)
                margins[test, other] = margin
