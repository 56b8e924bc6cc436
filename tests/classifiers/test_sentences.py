from lexchoice.classifiers.sentences import normalize_sentence
from tests.classifiers.builders import make_sentence


def test_fused_forms_are_split_and_plain_words_are_not():
    split = normalize_sentence(
        make_sentence("這裡/PRON/1 有/VERB/-1 一個/NUM/3 人/NOUN/1 十分/NUM/1")
    )
    assert split.words == ("这里", "有", "一", "个", "人", "十分")
    assert split.heads == (1, -1, 3, 4, 1, 1)
