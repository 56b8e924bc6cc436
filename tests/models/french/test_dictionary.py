"""The dictionary, and the rule that chooses words with it."""

import pytest

from lexchoice.languages import FRENCH
from lexchoice.models.french import word_selection
from lexchoice.settings import Study
from lexchoice.wordlist import PartialCognate
from tests.cognates.corpora import write_corpus
from tests.models.french.wiktionary import install_dictionary


@pytest.fixture
def dictionary(monkeypatch):
    return install_dictionary(monkeypatch)


def test_senses_lose_their_remarks_and_a_restricted_one_is_not_common(dictionary):
    assert [s.glosses for s in dictionary.get_common_senses("rester")] == [
        ("stay",),
        ("remain", "be left"),
    ]
    assert [s.glosses for s in dictionary.get_common_senses("lit")] == [("bed",)]
    assert dictionary.shared_senses["chart", "table"] == 1


def test_a_homograph_has_the_glosses_of_both_words(dictionary):
    assert dictionary.get_glosses("lit") == ["bed", "litter", "read"]


def test_forms_include_the_dictionarys_but_no_function_word(dictionary):
    def list_forms(french):
        word = PartialCognate(french=french, cognate="x", false_friends=["y"])
        return dictionary.list_forms(word, FRENCH)

    assert "reste" in list_forms("rester")
    assert "entrons" in list_forms("entrer")
    assert "entre" not in list_forms("entrer")


def test_the_rule_keeps_a_lookalike_whose_other_sense_the_corpus_attests(dictionary, tmp_path):
    meanings = {"four": "oven", "table": "table", "restons": "stay", "lit": "lit", "porte": "door"}
    pairs = [
        (f"a{n % 7} {french} b{n}", f"a{n % 7} {english} b{n}")
        for french, english in meanings.items()
        for n in range(30)
    ]
    phrases = [f"a{n % 7} c{n % 30} b{n % 50}" for n in range(900)]
    filler = [(phrase, f"the {phrase}") for phrase in phrases]
    corpus = write_corpus(tmp_path, *pairs, *filler, *[("x", "four rest")] * 3)
    study = Study().model_copy(
        update=dict.fromkeys(["news", "everyday", "french_text", "english_text"], ())
        | {"parallel": corpus, "everyday_seeds": corpus}
    )
    words = word_selection.select_words(study)
    # *Table* has no other sense, *porte* no look-alike, and *rest* glosses nothing here.
    assert [(w.french, w.cognate, w.false_friends, w.pure) for w in words] == [
        ("four", "four", ("oven",), True)
    ]


@pytest.mark.parametrize(
    ("french", "expected"), [("éventuellement", "eventually"), ("four", "four"), ("lire", None)]
)
def test_a_lookalike_has_the_same_or_a_corresponding_spelling(dictionary, french, expected):
    names = "eventually", "four", "lie"
    english = {word_selection.normalize_spelling(name): [name] for name in names}
    assert word_selection.find_lookalike(french, dictionary, english) == expected
