import pytest

from lexchoice.tools.io.cleaning import clean_text
from lexchoice.tools.io.pinyin import find_annotation


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("两张(zhāng)狗", "两张(tiáo)狗"),
        ("两张 （Zhāng）狗", "两张 （tiáo）狗"),
        ("两张[zhang1]狗[gou3]", "两张[tiao2]狗[gou3]"),
        ("两张zhāng狗", "两张tiáo狗"),
        ("两张(liǎng zhāng)狗", "两张(liǎng tiáo)狗"),
        ("两张(liǎngzhāng)狗", "两张(liǎngtiáo)狗"),
        ("两张（ㄓㄤ）狗", "两张（ㄊㄧㄠˊ）狗"),
        ("两<ruby>张<rt>zhāng</rt></ruby>狗", "两<ruby>张<rt>tiáo</rt></ruby>狗"),
    ],
)
def test_a_reading_is_respelled_in_its_own_notation(raw, expected):
    annotation = find_annotation(raw, clean_text(raw), 1, is_template=False)
    start = raw.index("张") + 1
    assert raw[:start] + annotation.respell("tiáo") + raw[annotation.end :] == expected


@pytest.mark.parametrize("raw", ["两张狗", "两张 DVD", "两张<b>狗</b>", "两张", "两张(sheet)狗"])
def test_other_text_after_a_character_is_no_reading(raw):
    assert find_annotation(raw, clean_text(raw), 1, is_template=False) is None
