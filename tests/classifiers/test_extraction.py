import pytest

from lexchoice.classifiers.extraction import extract_slots
from lexchoice.corpora.own import OwnCorpus
from tests.made_up import conllu_block


def make_ud_tree(numeral_head, classifier_head, relation):
    return conllu_block(
        [
            ("他", "PRON", "PRP", 2, "nsubj"),
            ("買", "VERB", "VV", 0, "root"),
            ("兩", "NUM", "CD", numeral_head, "nummod"),
            ("張", "NOUN", "NNB", classifier_head, relation),
            ("舊", "ADJ", "JJ", 6, "amod"),
            ("地圖", "NOUN", "NN", 2, "obj"),
        ]
    )


@pytest.mark.parametrize(
    ("corpus_format", "text"),
    [
        ("conllu", make_ud_tree(4, 6, "nmod")),
        ("conllu", make_ud_tree(4, 6, "clf")),
        ("conllu", make_ud_tree(6, 3, "clf")),
        (
            "ctb",
            "((IP (NP (PN 他)) (VP (VV 买) (NP (QP (CD 两) (CLP (M 张))) (JJ 旧) (NN 地图)))))",
        ),
    ],
    ids=["GSD 1.3", "PUD", "current UD", "Penn"],
)
def test_every_format_gives_the_same_pair(tmp_path, corpus_format, text):
    (tmp_path / "trees").write_text(f"{text}\n{text}", encoding="utf-8")
    [row] = extract_slots([OwnCorpus(format=corpus_format, path=tmp_path / "trees")], None).to_dict(
        "records"
    )
    expected = {
        "text": "他买两_旧地图",
        "start": 3,
        "label": "张",
        "target": "地图",
        "first premodifier": "旧",
        "last premodifier tag": "ADJ",
        "main verb": "买",
        "premodifiers": "1",
        "embedding": "VP",
        "numeral": "两",
    }
    assert {name: row[name] for name in expected} == expected


def make_counted_phrase(*words):
    """A tree for: anything, a numeral, a classifier, a noun."""
    *before, numeral, classifier, noun = words
    rows = [(word, "VERB", "VV", len(words), "dep") for word in before]
    rows += [(numeral, "NUM", "CD", len(words), "nummod")]
    rows += [(classifier, "NOUN", "NNB", len(words), "clf"), (noun, "NOUN", "NN", 0, "root")]
    return conllu_block(rows)


def test_headings_years_and_tagging_errors_are_excluded_and_only_nominal_slots_are_pairs(tmp_path):
    trees = [
        make_counted_phrase("第九", "条", "商人"),
        make_counted_phrase("违反", "第九", "条", "规定"),
        make_counted_phrase("修建", "第九", "条", "铁路"),
        make_counted_phrase("2031", "年", "计划"),
        make_counted_phrase("三", "年", "时间"),
        make_counted_phrase("两", "拖拉机", "煤"),
    ]
    (tmp_path / "trees").write_text("\n".join(trees), encoding="utf-8")
    slots = extract_slots([OwnCorpus(format="conllu", path=tmp_path / "trees")], None)
    assert slots[["text", "target"]].to_numpy().tolist() == [
        ["修建第九_铁路", "铁路"],
        ["三_时间", ""],
    ]
