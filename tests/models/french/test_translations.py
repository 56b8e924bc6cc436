from lexchoice.models.french.translations import find_translated_uses, rank_translations
from lexchoice.settings import Study
from lexchoice.wordlist import PartialCognate
from tests.cognates.corpora import write_corpus
from tests.models.french.wiktionary import install_dictionary


def test_translations_are_ranked_by_count(tmp_path):
    senses = ["room"] * 30 + ["coin"] * 20
    pairs = [(f"a{n % 7} pièce b{n}", f"the a{n % 7} {s} b{n}") for n, s in enumerate(senses)]
    filler = [
        (f"a{n % 7} c{n % 30} b{n % 50}", f"the a{n % 7} c{n % 30} b{n % 50}") for n in range(3000)
    ]
    study = Study(parallel=write_corpus(tmp_path, *pairs, *filler), news=[])
    ranked = rank_translations(" Pièce", study)
    assert ranked[["english", "count"]].to_numpy().tolist() == [["room", 30], ["coin", 20]]


def test_a_translation_can_be_a_phrase_or_a_negated_verb(tmp_path, monkeypatch):
    install_dictionary(monkeypatch)
    pairs = [(f"a{n % 7} ignore b{n}", f"a{n % 7} do not know b{n}") for n in range(30)]
    pairs += [(f"a{n % 7} restons b{n}", f"a{n % 7} is left b{n}") for n in range(30)]
    filler = [
        (f"a{n % 7} c{n % 30} b{n % 50}", f"a{n % 7} do not is c{n % 30} b{n % 50}")
        for n in range(3000)
    ]
    study = Study(
        parallel=write_corpus(tmp_path, *pairs, *filler), news=[], dictionary="wiktionary-fr"
    )
    words = [
        PartialCognate(french=w, cognate="x", false_friends=["y"]) for w in ("ignorer", "rester")
    ]
    uses = find_translated_uses(study, words)
    assert uses.groupby("target")["translation"].agg(set).tolist() == [{"not know"}, {"be left"}]
