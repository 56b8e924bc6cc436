import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchoice.corpora import (
    brackets,
)
from lexchoice.errors import LexchoiceError
from tests.corpora.readers import read_rows


def test_brackets_inside_markup_with_an_unlabelled_root_and_traces():
    text = """<DOC><DOCID>x (1)</DOCID><S ID=1>
    ( (IP (NP-SBJ (-NONE- *pro*))
          (VP (VV 修) (NP-OBJ (QP (CD 一) (CLP (M 条))) (ADJP (JJ 新)) (NP (NN 运河))))
          (PU 。)) )
    </S></DOC>"""
    [row] = read_rows(brackets.read_brackets, text)
    assert row["words"] == ["修", "一", "条", "新", "运河", "。"]
    assert row["heads"] == [-1, 2, 4, 4, 0, 0]
    with pytest.raises(LexchoiceError, match="do not balance"):
        read_rows(brackets.read_brackets, text.replace("))) ", ")) "))


trees = st.recursive(
    st.sampled_from(["(NN 河)", "(M 条)", "(VV 看)", "(PU 。)"]),
    lambda below: st.tuples(
        st.sampled_from(["NP", "VP", "IP-HLN", "QP"]), st.lists(below, min_size=1, max_size=3)
    ).map(lambda node: f"({node[0]} {' '.join(node[1])})"),
)


@given(trees)
def test_any_bracketing_gives_one_tree(tree):
    [row] = read_rows(brackets.read_brackets, f"( {tree} )")
    assert row["heads"].count(-1) == 1
    for word in range(len(row["words"])):
        for _ in row["words"]:
            word = row["heads"][word] if word >= 0 else word
        assert word == -1


@pytest.mark.parametrize("link", ["(CC 与)", "(PU 、)"])
def test_a_classifier_attaches_to_the_first_conjunct(link):
    text = f"(NP (-NONE-2 *T*) (QP (CD 两) (CLP (M 张))) (NP (NN 木) (NN 桌) {link} (NN 椅)))"
    [row] = read_rows(brackets.read_brackets, text)
    assert row["words"][:2] == ["两", "张"]
    assert row["words"][row["heads"][1]] == "桌"
