"""Finding words and fixed expressions in a sentence."""

from dataclasses import replace

import pandas as pd
import pytest

from lexchoice.models.french.expressions import collect_expressions
from lexchoice.models.french.occurrences import OccurrenceFinder
from lexchoice.models.french.predictor import normalize_span
from lexchoice.neural.encoder import Span
from lexchoice.wordlist import PartialCognate
from tests.models.french.wiktionary import install_dictionary


def make_finder(*words, **glosses):
    entries = [PartialCognate(french=word, cognate="x", false_friends=["y"]) for word in words]
    finder = OccurrenceFinder.from_words(entries, ("fr", "en"))
    glossed = {word: finder.words[word]._replace(expressions=glosses[word]) for word in glosses}
    return replace(finder, words=finder.words | glossed, verb_forms={"rendre": "rend rendu"})


@pytest.mark.parametrize(
    "form", ["client·e·s", "client.e.s", "client-e-s", "client(e)s", "client(e)(s)", "client·es"]
)
def test_an_inclusive_spelling_is_one_occurrence_and_is_encoded_without_its_suffix(form):
    sentence = f"Nos {form} sont là."
    [occurrence] = make_finder("client").find_occurrences(sentence)
    assert (sentence[occurrence.start : occurrence.end], occurrence.skip_reason) == (form, "")
    span = Span(sentence, occurrence.start, occurrence.end)
    assert normalize_span(span, {}) == Span("Nos client sont là.", 4, 10)


def test_an_object_pronoun_is_no_inclusive_suffix():
    [occurrence] = make_finder("note").find_occurrences("Note-le ici.")
    assert occurrence[1:4] == (0, 4, "")


def test_a_stop_word_is_no_unaccented_spelling():
    occurrences = make_finder("sûr").find_occurrences("Il est sûr de lui sur la glace.")
    assert [occurrence.start for occurrence in occurrences] == [7]


@pytest.mark.parametrize(
    ("word", "sentence", "is_name"),
    [
        ("marine", "Marine Le Goff enseigne ici.", True),
        ("marine", "Hier soir, Marine Le Goff a chanté.", True),
        ("réunion", "Nous partons à La Réunion.", True),
        ("poste", "En ville, La Poste ferme tôt.", True),
        ("user", "Il travaille aux USA.", True),
        ("user", "Les USA votent.", True),
        ("cap", "Elle prépare un diplôme (CAP).", True),
        ("réunion", "La Réunion commence.", False),
        ("réunion", "Il dit : La Réunion commence.", False),
        ("commission", "Il écrit à la Commission européenne.", False),
        ("culture", "Le ministre de la Culture Paul Roux parle.", False),
        ("note", "Note Le serveur arrive.", False),
        ("note", "Mots : Police, Note, Pièce", False),
        ("note", "Il paie les NOTES du mois.", False),
        ("lit", "Elle refait le LIT.", False),
        ("mettre", "Il a MIS la table.", False),
        ("mettre", "IL LES MET ICI.", False),
    ],
)
def test_capitals_mark_a_name_only_with_a_second_cue(word, sentence, is_name):
    [occurrence] = make_finder(word).find_occurrences(sentence)
    assert occurrence.skip_reason == ("seems to be a name" if is_name else "")


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Je ne m'en rends pas compte.", "realise"),
        ("S'est-elle rendu compte du bruit ?", "realise"),
        ("Il rend compte de son travail.", "report"),
        ("Ils rendent, compte non tenu du reste.", ""),
        ("Deux comptes rendus.", "minutes"),
        ("Il travaille à mon compte.", "self-employed"),
        ("Il travaille a son compte.", "self-employed"),
        ("Rendu là, il ouvre un compte.", ""),
    ],
)
def test_an_expression_is_glossed_in_any_inflection(sentence, expected):
    glosses = {
        "se rendre compte": "realise",
        "rendre compte": "report",
        "compte rendu": "minutes",
        "à son compte": "self-employed",
    }
    [occurrence] = make_finder("compte", compte=glosses).find_occurrences(sentence)
    assert (occurrence.gloss, bool(occurrence.skip_reason)) == (expected, bool(expected))


def test_only_expressions_that_are_seldom_literal_are_collected(monkeypatch):
    install_dictionary(monkeypatch)
    word = PartialCognate(french="porte", cognate="port", false_friends=["door"])
    seeds = pd.DataFrame({"text": ["On frappe à la porte"] * 3, "start": 15, "end": 20})
    seeds = seeds.assign(target="porte", translation="door", aligned="door")
    expressions = collect_expressions([word], seeds, ["wiktionary-fr"])
    assert expressions == {"porte": {"prendre la porte": "leave"}}
    seeds = seeds.assign(translation="", aligned="fired")
    assert collect_expressions([word], seeds, ["wiktionary-fr"])["porte"]["à la porte"] == "fired"
