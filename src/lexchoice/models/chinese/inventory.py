"""Word lists and script detection for the classifier tools. The lists are model-listed."""

# ruff: noqa: SIM905

from collections import Counter

from lexchoice.classifiers.inventory import MEASURES
from lexchoice.classifiers.sentences import to_simplified

VAGUE = "些", "点", "点儿", "系列"  # these go with any noun, so they are no noun's classifier
# Words that a numeral counts directly: 三天, never 三个天.
SELF_COUNTING = frozenset("年 天 岁 次 遍 趟 倍 秒 分钟 秒钟 周岁".split()) | {
    name for name in MEASURES if len(name) > 1
}
# Units and containers: grammar does not determine which of them is meant.
AMOUNTS = MEASURES | set("杯碗瓶罐桶壶盆锅勺盒箱包袋筐篮车堆捆叠")


def count_traditional_excess(text: str) -> int:
    """Above 0 for traditional text, below 0 for simplified, 0 where the scripts agree.

    Only characters that one script lacks count: 台 and 只 are written in both.
    """
    only_traditional = sum(a != b for a, b in zip(text, to_simplified(text), strict=True))
    only_simplified = sum(
        count
        for character, count in Counter(text).items()
        if character >= "一"
        and character.encode("gb2312", "ignore")
        and not character.encode("cp950", "ignore")
    )
    return only_traditional - only_simplified
