import pytest

from lexchoice.classifiers.heads import find_likely_noun
from tests.classifiers.builders import make_sentence


@pytest.mark.parametrize(
    ("text", "nouns"),
    [
        ("一/NUM/1 位/CLF/2 医院/NOUN/-1 院长/NOUN/2", ["院长"]),
        ("几/NUM/1 本/CLF/4 书/NOUN/4 和/CCONJ/4 报纸/NOUN/-1", ["书"]),
        ("一/NUM/1 条/CLF/-1 长/ADJ/1 河/NOUN/1", ["河"]),
        ("五/NUM/1 米/CLF/3 的/PART/1 跑道/NOUN/-1", [""]),
        ("两/NUM/1 个/CLF/3 ，/PUNCT/3 人/NOUN/-1", [""]),
    ],
)
def test_find_likely_noun_corrects_the_parse(text, nouns):
    index = find_likely_noun(parsed := make_sentence(text), 1)
    assert [parsed.words[index] if index else ""] == nouns
