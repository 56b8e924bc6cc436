import numpy as np

from lexchoice.neural.masked_head import load_masked_head
from tests.tiny_networks import WIDTH, ReferenceBert


def test_the_output_layer_is_berts(tiny_bert):
    states = np.random.default_rng(0).normal(size=(3, WIDTH)).astype(np.float32)
    head = load_masked_head(tiny_bert)
    expected = ReferenceBert(tiny_bert).compute_scores(states)
    np.testing.assert_allclose(head.compute_scores(head.transform(states)), expected, atol=0.01)
