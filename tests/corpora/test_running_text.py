import gzip
import json

import pytest

from lexchoice.corpora import (
    parallel_text,
    running_text,
)
from lexchoice.corpora.files import File
from lexchoice.errors import LexchoiceError
from tests.corpora.readers import collapse_spaces, read_rows


def test_running_text_formats():
    def read_texts(reader, text):
        return [collapse_spaces(row["text"]) for row in read_rows(reader, text)]

    assert read_texts(running_text.read_plain, "Une ligne\ncoupée.\n\nAutre.") == [
        "Une ligne coupée.",
        "Autre.",
    ]
    tei = (
        '<TEI xmlns="urn:x"><teiHeader><p>No</p></teiHeader><body><p>A <hi>b</hi>.</p></body></TEI>'
    )
    assert read_texts(running_text.read_tei, tei) == ["A b."]
    bnc = '<bncDoc><wtext><s n="1"><w>The </w><mw><w>road</w></mw><c>.</c></s></wtext></bncDoc>'
    assert read_texts(running_text.read_bnc, bnc) == ["The road."]
    assert read_texts(running_text.read_tagged_english, "1/2/cd cup/nn\nIt_PRP ._.") == [
        "1/2 cup",
        "It .",
    ]
    with pytest.raises(LexchoiceError, match="not well-formed"):
        read_texts(running_text.read_bnc, "<s>")


def test_repeated_and_empty_articles_are_dropped_whatever_the_order_of_the_files():
    articles = {"1": "Il pleut.Le bus passe.", "2": "", "3": "Il pleut.Le bus passe.", "4": "Fin."}
    files = [File(f"{n}.json", json.dumps({"article": a}).encode()) for n, a in articles.items()]
    for order in files, files[::-1]:
        [table] = running_text.read_orangesum(order)
        assert table.to_pydict() == {
            "document": ["1", "4"],
            "text": ["Il pleut.\nLe bus passe.", "Fin."],
        }


def test_one_archive_gives_french_pairs_and_chinese_lines():
    sides = {"fra/t.fra": "Oui", "fra/t.eng": "Yes", "cmn_Hans/t.eng": "A car"}
    sides |= {"cmn_Hans/t.cmn_Hans": "车\n好", "cmn_Hant/t.cmn_Hant": "車\n好"}
    files = [File(f"testsets/eng-{name}", text.encode()) for name, text in sides.items()]
    [pairs], [lines] = parallel_text.read_tatoeba(files), running_text.read_tatoeba_chinese(files)
    assert (pairs["french"].to_pylist(), pairs["english"].to_pylist()) == (["Oui"], ["Yes"])
    assert lines["text"].to_pylist() == ["车", "好", "車"]


def test_c3_test_part_has_no_line_of_the_training_part():
    passages = {
        "test": ["男：你好！", "女：来一杯茶。"],
        "train": ["女：你好！"],
        "dev": ["下雨了。"],
    }
    files = [
        File(f"data/c3-d-{part}.json", json.dumps([[lines, [], "1"]]).encode())
        for part, lines in passages.items()
    ]
    [training], [test] = running_text.read_c3_training(files), running_text.read_c3_test(files)
    assert training["text"].to_pylist() == ["下雨了。", "你好！"]
    assert test.to_pylist() == [{"document": "test/c3-d-test#00000", "text": "来一杯茶。"}]


def test_kdconv_has_each_turn_once_under_its_dialogue():
    dialogues = [{"messages": [{"message": text} for text in turns]} for turns in ("甲乙", "乙丙")]
    rows = read_rows(running_text.read_kdconv, json.dumps(dialogues), "data/film/dev.json")
    assert [(row["document"][-1], row["text"]) for row in rows] == [
        *zip("001", "甲乙丙", strict=True)
    ]


def test_tatoeba_development_set_gives_its_chinese_side():
    content = gzip.compress(
        "eng\tcmn_Hans\tTwo cats.\t两只猫。\neng\tcmn_Hans\tHi.\t嗨。\n".encode()
    )
    rows = read_rows(running_text.read_tatoeba_dev_chinese, content, "dev.eng-cmn_Hans.txt.gz")
    assert [row["text"] for row in rows] == ["两只猫。", "嗨。"]
