import pytest

from lexchoice.errors import LexchoiceError
from lexchoice.neural import translator
from lexchoice.neural.encoder import Encoder, Span
from lexchoice.neural.translator import Translator
from tests.made_up import DICTIONARY


def test_a_translator_is_prompted_and_called_once_for_each_sentence(tiny_t5, monkeypatch):
    requests, translate_batch = [], translator._translate
    monkeypatch.setattr(
        translator,
        "_translate",
        lambda t, texts: requests.extend(texts) or translate_batch(t, texts),
    )
    translate = Translator(tiny_t5)
    assert translate(["the road", "the bill", "the road"]) == ["la route", "la note", "la route"]
    assert translate(["road", "the bill"]) == ["route", "la note"]
    assert sorted(requests) == sorted(DICTIONARY)


def test_a_language_that_the_translator_lacks_is_refused(tiny_t5):
    with pytest.raises(LexchoiceError, match="does not translate from en into es"):
        Translator(tiny_t5, "en", "es")(["the road"])


def test_a_model_of_the_wrong_kind_is_named(tiny_t5, tiny_bert):
    with pytest.raises(LexchoiceError, match="cannot encode"):
        Encoder(tiny_t5, 2)([Span("road", 0, 4)])
    with pytest.raises(LexchoiceError, match="cannot translate"):
        Translator(tiny_bert)(["the road"])
