import gzip

import pytest

from lexchoice.corpora import tatoeba
from lexchoice.corpora.files import File

PAIRS = [(f"Boat {n} sinks.", f"Le bateau {n} coule.") for n in range(1000)]


def read_rows(reader, development, test=(("Nothing here.", "Rien ici."),)):
    def make_file(name, pairs):
        text = "".join(f"eng\tfra\t{english}\t{french}\n" for english, french in pairs)
        return File(f"data/tatoeba-{name}.txt.gz", gzip.compress(text.encode(), mtime=0))

    files = [
        make_file("dev-v2021-08-07.eng-fra", development),
        make_file("dev-v2021-08-07.eng-spa", [("A boat.", "Un barco.")]),
        make_file("test-v2023-09-26.eng-fra", test),
    ]
    [table] = reader(files)
    return table.to_pylist()


def get_documents(*arguments):
    """The document of each French sentence, in any part."""
    readers = tatoeba.read_test_part, tatoeba.read_training_part, tatoeba.read_french_pool
    rows = [row for reader in readers for row in read_rows(reader, *arguments)]
    return {row.get("french") or row["text"]: row["document"] for row in rows}


def test_parts_are_disjoint_complete_and_of_the_documented_sizes():
    test, training, french, english = (
        {(row.get("french") or row["text"]).split()[-2] for row in read_rows(reader, PAIRS)}
        for reader in (
            tatoeba.read_test_part,
            tatoeba.read_training_part,
            tatoeba.read_french_pool,
            tatoeba.read_english_pool,
        )
    )
    assert french == english
    assert sorted(map(int, [*test, *french, *training])) == list(range(1000))
    assert [len(test), len(french), len(training)] == pytest.approx([500, 200, 300], abs=45)


def test_a_pairs_part_depends_on_neither_line_order_nor_unconnected_pairs():
    rows = read_rows(tatoeba.read_test_part, PAIRS)
    expected = [row for row in rows if int(row["english"].split()[1]) < 100]
    assert read_rows(tatoeba.read_test_part, PAIRS[99::-1]) == expected


def test_translations_and_pronoun_variants_share_a_document():
    connected = [
        ("He is painting his kayak.", "Il peint son kayak."),
        ("He is painting his kayak.", "Il repeint son canot."),
        ("He repaints the dinghy.", "IL REPEINT SON CANÔT !"),
        ("They're painting their kayak.", "Elles peignent leur kayak."),
    ]
    documents = get_documents([*connected, ("He is selling his kayak.", "Il vend son kayak.")])
    assert len({documents[french] for _, french in connected}) == 1
    assert len(set(documents.values())) == 2


def test_a_component_that_touches_the_official_test_set_is_in_no_part():
    development = [
        ("She peels a quince.", "Elle pèle un coing."),
        ("A quince gets peeled.", "Elle pèle un coing."),
        ("A quince gets peeled.", "Un coing se fait peler."),
        ("A quince is yellow.", "Un coing est jaune."),
    ]
    test = [("Tom peels a quince.", "Tom épluche un coing.")]
    assert list(get_documents(development, test)) == ["Un coing est jaune."]
