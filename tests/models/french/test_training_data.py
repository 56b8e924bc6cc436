"""From aligned English words to the classes of a French word."""

import pandas as pd
import pytest

from lexchoice.models.french.dictionary import Dictionary, Sense
from lexchoice.models.french.training_data import clean_translations
from lexchoice.wordlist import PartialCognate

WORDS = [
    PartialCognate(french="lit", cognate="lit", false_friends=["bed"], pure=True),
    PartialCognate(french="ignorer", cognate="ignore", false_friends=["not know"]),
    PartialCognate(french="monnaie", cognate="money", false_friends=["change"], pure=True),
]
DICTIONARY = Dictionary(senses={"lit": [Sense("noun", ("bed", "bedding"), False)]}, verbs={"read"})
LEMMAS = {"reading": "read", "bedding": "bed"}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("lit", {"read": "read", "reading": "read", "be read": "read"}),
        ("lit", {"bed": "bed", "bedding": "bedding"}),
        ("ignorer", {"unaware": "unaware", "aware": "", "ignore": "ignore"}),
        ("monnaie", {"money": "", "currency": "currency"}),
    ],
    ids=["variants of a verb", "a gloss in -ing", "an opposite", "a pure false friend's cognate"],
)
def test_variants_are_merged_and_misleading_translations_are_removed(target, expected):
    rows = pd.DataFrame({"target": target, "translation": 2 * [*expected]})
    assert clean_translations(rows, WORDS, DICTIONARY, LEMMAS) == 2 * [*expected.values()]


def test_a_translation_with_one_use_is_a_class_only_if_it_is_listed():
    rows = pd.DataFrame({"target": "monnaie", "translation": ["change", "coin"]})
    assert clean_translations(rows, WORDS, DICTIONARY, LEMMAS) == ["change", ""]
