import pytest

from lexchoice.corpora import (
    treebanks,
)
from lexchoice.errors import LexchoiceError
from tests.corpora.readers import read_rows
from tests.made_up import conllu_block


def test_tagged_paragraphs_become_sentences():
    rows = read_rows(treebanks.read_peoples_daily, "“/w 好/a 。/w ”/w １/２/m 杯/q 水/n\n\n")
    assert [row["words"] for row in rows] == [["“", "好", "。", "”"], ["１/２", "杯", "水"]]
    assert rows[1]["tags"] == ["NUM", "CLF", "NOUN"]


def test_peoples_daily_as_distributed():
    line = "20000203-04-005-006/m  [市/n 图书馆/n]nt 借{jie4}/vt 三/m 册/qe 书/n [/w ]/w"
    [row] = read_rows(treebanks.read_peoples_daily, line)
    assert row["document"] == "20000203-04-005"
    assert row["words"] == ["市", "图书馆", "借", "三", "册", "书", "[", "]"]
    assert row["tags"] == ["NOUN", "NOUN", "VERB", "NUM", "CLF", "NOUN", "PUNCT", "PUNCT"]


def test_conllu_skips_ranges_and_empty_nodes_and_joins_suffixes():
    block = conllu_block(
        [
            ("一", "NUM", "CD", 2, "nummod"),
            ("座", "NOUN", "NNB", 4, "nmod"),
            ("图书", "NOUN", "NN", 4, "case:suff"),
            ("馆", "PART", "SFN", 0, "root"),
        ]
    )
    extra = "\t_" * 9 + "\n"
    text = f"# newdoc id = a\n1-2{extra}{block}4.1{extra}\n".replace("\n", "\r\n")
    [row] = read_rows(treebanks.read_conllu, text)
    assert (row["words"], row["tags"]) == (["一", "座", "图书馆"], ["NUM", "CLF", "NOUN"])
    assert row["heads"] == [1, 2, -1]
    with pytest.raises(LexchoiceError, match="sentence 1: expected CoNLL-U"):
        read_rows(treebanks.read_conllu, block.replace("\t", " "))


def test_a_repeated_document_id_is_one_document():
    block = conllu_block([("好", "ADJ", "JJ", 0, "root")]).strip()
    text = "".join(f"# newdoc id = {name}\n{block}\n\n" for name in "aab") + block
    documents = [row["document"] for row in read_rows(treebanks.read_conllu, text)]
    assert documents == ["file#a", "file#a", "file#b", "file#b"]
