from lexchoice.classifiers.inventory import CLASSIFIERS
from lexchoice.models.chinese.slots import SlotFinder


def test_the_finder_learns_which_look_alikes_are_other_words():
    tagged = [
        ("他十分高兴", []),
        ("我十分累", []),
        ("她是个医生", [(2, 3)]),
        ("你是个好人", [(2, 3)]),
    ]
    tagging_errors = [("这是两本书", [])] * 2
    tagged_once = [("天十分蓝", [])]
    finder = SlotFinder.learn(CLASSIFIERS, tagged * 6 + tagged_once + tagging_errors)
    assert finder("我十本书，他两本书") == [(2, 3), (7, 8)]
    text = "第三条 他是个十分好的人，2031年买了5公斤米、一两个梨和一大群羊，住了两年"
    assert [text[slice(*span)] for span in finder(text)] == ["个", "公斤", "个", "群", "年"]


def test_a_laws_headings_and_an_idiom_hide_no_plain_phrase():
    tagged = [("第十五条电力企业应当守法", []), ("大家欢聚一堂。", []), ("他们一起走", [])] * 6
    finder = SlotFinder.learn(CLASSIFIERS, [*tagged, ("我俩一起去", [])])
    assert finder("十五条电线，一堂课，欢聚一堂，你也一起吧") == [(2, 3), (7, 8)]
