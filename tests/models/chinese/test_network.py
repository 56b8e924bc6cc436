import numpy as np
import pytest

from lexchoice.models.chinese.network import Network, average_networks


def test_a_network_and_an_average_of_networks_give_the_scores_computed_by_hand():
    absolute = Network(np.array([[1, -1], [0, 0]]), np.array([1, 1, 0]))
    shifted = Network(np.array([[2], [-2]]), np.array([3, 1]))
    assert absolute.compute_scores([[-3], [2]]).tolist() == [3, 2]
    assert shifted.compute_scores([[-3], [2]]).tolist() == [1, 7]
    average = average_networks([absolute, shifted])
    assert average.compute_scores([[-3], [2]]) == pytest.approx([2, 4.5])
    assert average.compute_scores([]).size == 0
