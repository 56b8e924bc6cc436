"""A neural network with one hidden layer, as two arrays. `fitting.py` trains it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Network(NamedTuple):
    hidden: NDArray  # feature, unit; the last row is the bias
    output: NDArray  # unit; the last element is the bias

    def compute_scores(self, features: ArrayLike) -> NDArray:
        """The log odds of an error, for each row of `features`."""
        inputs = np.reshape(np.asarray(features, "f8"), (-1, len(self.hidden) - 1))
        units = np.maximum(inputs @ self.hidden[:-1] + self.hidden[-1], 0)
        return (units @ self.output[:-1] + self.output[-1]).round(3)


def average_networks(networks: Sequence[Network]) -> Network:
    """One network whose score is the mean of their scores."""
    bias = sum(network.output[-1:] for network in networks)
    output = np.hstack([*(network.output[:-1] for network in networks), bias]) / len(networks)
    return Network(np.hstack([network.hidden for network in networks]), output)
