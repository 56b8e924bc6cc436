import re

from lexchoice.models.chinese.candidates import Candidate
from lexchoice.models.chinese.corrections import correct_sentences
from lexchoice.models.chinese.detector import Result


def list_corrections(sentences, rules):
    """With a judge that flags each match of a pattern of `rules`, and suggests its value."""

    def judge(texts):
        return [
            Result(Candidate(index, "wrong", *match.span(), match[0]), 1, "wrong", suggestion)
            for index, text in texts.items()
            for pattern, suggestion in rules.items()
            for match in re.finditer(pattern, text)
        ]

    results = correct_sentences(sentences, judge)
    return [(r.candidate.sentence, r.candidate.start, r.suggestion) for r in results]


def test_a_later_flag_has_its_offset_in_the_original_sentence():
    rules = {"(?<=[三二])(?=书)": "本", "个(?=天)": "", "二(?=本)": "两"}
    assert list_corrections(["好", "三书三书五个天二书"], rules) == [
        (1, 1, "本"),
        (1, 3, "本"),
        (1, 5, ""),
        (1, 7, "两"),
        (1, 8, "本"),
    ]


def test_a_suggestion_that_is_itself_flagged_is_replaced():
    rules = {"(?<=三)(?=马)": "个", "[个条](?=马)": "匹", "张": "条"}
    assert list_corrections(["三马和一张马"], rules) == [(0, 1, "匹"), (0, 4, "匹")]


def test_suggestions_that_contradict_each_other_are_not_given():
    rules = {"个": "位", "位": "个", "条": "本"}
    assert list_corrections(["一个人", "一条书"], rules) == [(1, 1, "本")]
