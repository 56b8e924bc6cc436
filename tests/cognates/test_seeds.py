import pandas as pd

from lexchoice.cognates.seeds import label_pairs
from lexchoice.wordlist import PartialCognate, get_paper_words
from tests import made_up
from tests.cognates.corpora import write_corpus

WORDS = {word.french: word for word in get_paper_words()}


def collect_seeds(corpora, *words):
    labelled = label_pairs({"in-domain": corpora}, words, ("fr", "en"), 999, 0)
    return pd.concat(pairs.rows for pairs in labelled)


def get_labels(corpora, *words):
    return dict(collect_seeds(corpora, *words)[["text", "label"]].to_numpy())


def test_rule_labels_distinct_pairs_by_the_longest_whole_word_match(tmp_path):
    corpora = write_corpus(
        tmp_path,
        ("Elle est responsable.", "She is Responsible."),
        ("Voyez le responsable.", "Ask the responsible party."),
        ("Le responsable l'est.", "The official is responsible."),
        ("Un responsable fou.", "Irresponsible officials."),
        ("Des responsables.", "An official."),
        ("Elle est RESPONSABLE !", "She is responsible!"),
        ("Il est le responsable, en fait.", "He is, in"),
        ("Rien.", "Charge it."),
    )
    actual = {
        text.lower().strip(" .!"): label
        for text, label in get_labels(corpora, WORDS["responsable"]).items()
    }
    assert actual == {"elle est responsable": "COG", "voyez le responsable": "FF"}
    assert len(collect_seeds(corpora, WORDS["responsable"])) == 2


def test_accents_count_unless_the_corpus_has_none(tmp_path):
    pairs = [
        ("Le marché ouvre.", "The market opens."),
        ("La marche avance.", "The march goes on."),
        ("Un detail compte.", "A detail counts."),
        ("La vente au de\u0301tail.", "Retail sales."),
    ]
    words = [
        PartialCognate(french=french, cognate="march", false_friends=["market"])
        for french in ("marche", "marché")
    ]
    rows = collect_seeds(write_corpus(tmp_path, *pairs), *words, WORDS["détail"])
    actual = [
        [text[start:end], label]
        for text, start, end, label in rows[["text", "start", "end", "label"]].to_numpy()
    ]
    assert sorted(actual) == [
        ["detail", "COG"],
        ["détail", "FF"],
        ["marche", "COG"],
        ["marché", "FF"],
    ]
    unaccented = write_corpus(tmp_path, *pairs[1:3], accents=False)
    assert get_labels(unaccented, *words, WORDS["détail"]) == {"Un detail compte.": "COG"}


def test_unaccented_corpus_matches_a_word_only_if_its_spelling_dominates(tmp_path):
    (tmp_path / "unaccented").mkdir()
    lines = [(f"La police n{n} a noté la note.", "The police took note.") for n in range(30)]
    pairs = ("La police arrive.", "The police come."), ("Il a note.", "He took note.")
    unaccented = write_corpus(tmp_path / "unaccented", *pairs, accents=False)
    words = WORDS["police"], WORDS["note"]
    assert not get_labels(unaccented, *words)
    actual = get_labels(unaccented + write_corpus(tmp_path, *lines), *words)
    assert [french in actual for french, _ in pairs] == [True, False]


def test_alignment_confirms_only_a_translation_of_the_target_word(tmp_path):
    french, english = made_up.parallel_lines(300)
    filler = [(f"La politique n{n} m{n % 40}", f"The policy n{n} m{n % 40}") for n in range(400)]
    filler += [(f"La police m{n % 40} o{n}", f"The policing m{n % 40} o{n}") for n in range(40)]
    filler += zip(*made_up.background_lines(600), strict=True)
    noisy = ("La politique de police", "The policy on policing")
    idiom = ("La police n1", "The insurance racket")
    word = WORDS["police"].model_copy(update={"english_expressions": ("insurance racket",)})
    rows = collect_seeds(
        write_corpus(tmp_path, *zip(french, english, strict=True), *filler, noisy, idiom), word
    )
    assert set(rows["text"][~rows["confirmed"]]) == {noisy[0], idiom[0]}
