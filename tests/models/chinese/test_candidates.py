import pytest

from lexchoice.models.chinese.candidates import find_candidates
from lexchoice.models.chinese.model import load_model


def list_candidates(text):
    model = load_model("best", None)
    return [(c.kind, c.written, c.noun) for c in find_candidates(text, model.finder, model.words)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("他有五铅笔", ("missing", "", "铅笔")),
        ("这部电影的导演", ("wrong", "部", "电影")),
        ("一个法国的朋友", ("general", "个", "朋友")),
        ("一个年轻人", ("general", "个", "年轻人")),
        ("等了五个分钟", ("extra", "个", "分钟")),
        ("有一个条很长的裙子", ("extra", "个", "裙子")),
        ("那些件衣服", ("extra", "件", "衣服")),
        ("这节目不错", ("missing", "", "节目")),
        ("那课太难", ("missing", "", "课")),
        ("五跳鱼", ("misspelt", "跳", "鱼")),
        ("那些学生们", ("wrong", "些", "学生")),
        ("一个人的性格", ("general", "个", "人")),
        ("一张张轮船", ("wrong", "张", "轮船")),
        ("买了俩条鱼", ("numeral", "俩", "")),
    ],
)
def test_candidates_and_their_nouns(text, expected):
    assert expected in list_candidates(text)


@pytest.mark.parametrize(
    "text",
    [
        "十二个人",
        "第二本书",
        "二年级",
        "二位请坐",
        "二两酒",
        "一星期两次",
        "十两银子",
        "二层",
        "星期二回家",
        "他俩把门关了",
    ],
)
def test_correct_numerals_are_not_candidates(text):
    assert "numeral" not in [kind for kind, _, _ in list_candidates(text)]
