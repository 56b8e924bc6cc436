import numpy as np
import pytest
from tokenizers import Tokenizer

from lexchoice import paths
from lexchoice.neural import checkpoint
from lexchoice.neural.encoder import Encoder, Span
from tests.tiny_networks import ReferenceBert, assert_close


@pytest.mark.parametrize("layers", [1, 2])
def test_vectors_are_berts(tiny_bert, layers, monkeypatch):
    monkeypatch.setattr(checkpoint, "CHUNK_ROWS", 7)
    spans = [Span("la police voleur prime", 3, 9), Span("police", 0, 6)]
    actual = Encoder(tiny_bert, reach=9, dropped_layers=2 - layers)(spans)
    tokenizer = Tokenizer.from_file(str(tiny_bert / "tokenizer.json"))
    for vector, span, index in zip(actual, spans, (2, 1), strict=True):
        expected = ReferenceBert(tiny_bert).compute_states(tokenizer.encode(span.text).ids, layers)
        assert_close(vector, expected[index])


def test_a_long_sentence_is_cut_around_its_target(tiny_bert):
    span = Span("la " * 9000 + "police" + " prime" * 9000, 27000, 27006)
    [(ids, first, last)] = Encoder(tiny_bert, 2, 1).make_windows([span])
    words = [*map(Tokenizer.from_file(str(tiny_bert / "tokenizer.json")).id_to_token, ids)]
    assert words == ["[CLS]", "la", "la", "police", "prime", "prime", "[SEP]"]
    assert words[first:last] == ["police"]


def test_a_users_sentences_are_not_cached(tiny_bert):
    encoder = Encoder(tiny_bert, 5, 1)
    encoder([Span("police", 0, 6)], keep=False)
    assert not (paths.get_cache_directory() / "vectors").exists()
    encoder([Span("police", 0, 6)])
    assert (paths.get_cache_directory() / "vectors").exists()


def test_padding_changes_a_vector_by_rounding_and_a_cached_one_not_at_all(tiny_bert):
    spans = [Span("la police" + " prime" * (n % 40) + " la" * (n // 40), 3, 9) for n in range(99)]
    encoder = Encoder(tiny_bert, 50)
    unbatched = np.concatenate([encoder([span], keep=False) for span in spans])
    np.testing.assert_array_equal(encoder(spans), unbatched)
    np.testing.assert_allclose(encoder(spans, keep=False), unbatched, atol=0.05)
    assert not len(encoder([], keep=False))
