import pytest

from lexchoice.models.chinese.model import load_model
from lexchoice.tools.io.cleaning import clean_text
from lexchoice.tools.io.worksheets import find_layout_offsets, normalize_blanks


@pytest.mark.parametrize(
    "typed",
    [
        *(
            f"他养了两{blank}猫。"
            for blank in ["（ ）", "()", "(___)", "【 】", "[?]", " ＿ ＿ ", "□"]
        ),
        "他养了两<b>_</b>猫。[sound:cat_1.mp3]",
        "他养了两&nbsp;<u>&nbsp;&nbsp;</u>猫。",
        "他养了两　　　猫。",
        "他养了两  猫。",
        "他养了两 —— 猫。",
        "他养了两……猫。",
        "他养了两{{c1::只}}猫。",
        "他养了两(2)___猫。",
        "他养了两__2__猫。",
        "他 养 了 两 _ 猫。",
        "他养了两___（只/条）猫。",
        "他养了两_猫。(Tā yǎngle liǎng ___ māo.)",
        "他养了两_猫。He keeps two cats at home.",
    ],
)
def test_blanks_as_people_type_them(typed):
    assert normalize_blanks(clean_text(typed)) == "他养了两_猫。"


@pytest.mark.parametrize("text", ["我买了3_CD。", "他（我哥哥）有一_猫", "书：3_", "一_T恤"])
def test_other_brackets_and_latin_letters_stay(text):
    assert normalize_blanks(clean_text(text)) == text


@pytest.mark.parametrize("text", ["他养了两 猫。", "他养了——猫。", "他养了　　猫。"])
def test_a_single_space_or_a_dash_after_no_numeral_is_not_a_blank(text):
    assert "_" not in normalize_blanks(clean_text(text))


def test_a_dash_is_not_a_second_blank():
    assert normalize_blanks(clean_text("第一——他养了两_猫。")) == "第一——他养了两_猫。"


def remove_layout(text):
    offsets = find_layout_offsets(text, load_model("best", None).words)
    return "".join(char for offset, char in enumerate(text) if offset not in offsets)


@pytest.mark.parametrize(
    "text",
    [
        "外婆家养着五\n只鸭子。",
        "外婆家养着五只鸭\n子。",
        "外婆家养着5\n鸭子。",
        "有五\n只又肥又大的白鸭子",
        "那里住着三十\n二位老人",
        "外婆在河边的小屋\n里面一直养着五只\n鸭子。",
    ],
)
def test_a_wrapped_sentence_is_joined(text):
    assert remove_layout(text) == text.replace("\n", "")


@pytest.mark.parametrize(
    "text",
    [
        "苹果我吃了三个\n鱼很新鲜\n明天是星期二\n本来要上课",
        "作业二\n作文。",
        "我最难忘的一天\n书店门口排着很长的队。",
        "他排在全班第三\n\n书很贵。",
        "下面的句子一共有五\n二、改错。",
        "我昨天在学校旁边新开的那家商店里一下子买了三个\n鱼很新鲜",
    ],
)
def test_headings_and_a_sentence_on_each_line_stay_apart(text):
    assert remove_layout(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (f"河里有五{answer}鱼。", "河里有五条鱼。")
            for answer in ["（条）", " ( 条 ) ", "___条___", "【条】", "（＿条＿）"]
        ),
        ("河里有（五条）鱼。", "河里有五条鱼。"),
        ("河里有五（跳）鱼。", "河里有五跳鱼。"),
        ("五__鱼和六_只_鸭", "五__鱼和六只鸭"),
        *((text, text) for text in ["四（二）班", "李四（女）", "五（条/只）鱼", "五条鱼（活的）"]),
    ],
)
def test_only_the_marks_around_a_filled_in_classifier_are_removed(text, expected):
    assert remove_layout(text) == expected
