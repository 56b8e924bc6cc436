import json

from lexchoice.corpora.learner_text import read_cged, read_mucgec, read_sling, read_tocfl
from tests.corpora.readers import read_rows


def test_sling_has_a_row_for_each_pair():
    line = json.dumps({"sentence_good": "一匹马", "sentence_bad": "一本马", "pair_ID": 0})
    assert read_rows(read_sling, line + "\n", "x/cl_a.jsonl") == [
        {"document": "cl_a", "good": "一匹马", "bad": "一本马"}
    ]


def read_tuples(*arguments):
    return [tuple(row.values()) for row in read_rows(*arguments)]


def test_cged_is_read_by_essay_in_each_years_layout():
    text = """<ESSAY title="貓"><TEXT>
<SENTENCE id="B1-0007-1">我有三貓</SENTENCE>
<SENTENCE id="B1-0007-12">牠很可愛的</SENTENCE></TEXT>
<MISTAKE id="B1-0007-1"><TYPE>Missing</TYPE><CORRECTION>我有三隻貓</CORRECTION></MISTAKE>
<MISTAKE id="B1-0007-12"><CORRECTION>牠很可愛</CORRECTION></MISTAKE></ESSAY>
<DOC><SENTENCE id="B1-0007">一個魚</SENTENCE>
<MISTAKE><CORRECTION>一條魚</CORRECTION></MISTAKE></DOC>
<DOC>\r\n<TEXT id="1234_2_1x1">\r\n二个人。\r\n</TEXT>
<CORRECTION>\r\n两个人。\r\n</CORRECTION></DOC>"""
    broken = b'<DOC><SENTENCE id="A2-0001">\xe4\xb8</SENTENCE><CORRECTION>a</CORRECTION></DOC>'
    assert read_tuples(read_cged, text.encode() + broken) == [
        ("B1-0007", "我有三貓", "我有三隻貓"),
        ("B1-0007", "牠很可愛的", "牠很可愛"),
        ("B1-0007", "一個魚", "一條魚"),
        ("1234", "二个人。", "两个人。"),
    ]


def test_mucgec_has_a_row_for_each_correction():
    lines = "1\t一个鱼\t一条鱼\t一只鱼\n2\t好。\t没有错误\n3\t啊的\t无法标注\n"
    assert read_tuples(read_mucgec, lines, "dev.txt") == [
        ("dev#0000", "一个鱼", "一条鱼"),
        ("dev#0000", "一个鱼", "一只鱼"),
        ("dev#0001", "好。", "好。"),
    ]
    m2 = "S 三 猫\nT0-A0 三 只 猫\nA 1 1|||M|||只\n\nS 好 。\nT0 没有错误\nA -1 -1|||noop\n\n"
    assert [row[1:] for row in read_tuples(read_mucgec, m2, "a.m2.char")] == [
        ("三猫", "三只猫"),
        ("好。", "好。"),
    ]


def test_tocfl_has_a_row_for_each_paragraph_with_slices_that_correct_it():
    essay = """<ESSAY id="0009" title="貓"><LEARNER><L1>泰語</L1>\r\n<CEFL>A2</CEFL></LEARNER>
<TEXT><P>\r\n你好：\r\n</P>\r\n<P>\r\n我有三貓和一個魚，養了兩個年。\r\n</P></TEXT>
<MISTAKE paragraph="2" start_off="4" end_off="4">
<TYPE>Mcl</TYPE>\r\n<CORRECTION>隻</CORRECTION></MISTAKE>
<MISTAKE paragraph="2" start_off="7" end_off="7"><TYPE>Scl</TYPE><CORRECTION>條</CORRECTION>
</MISTAKE><MISTAKE paragraph="2" start_off="13" end_off="13"><TYPE>Rcl</TYPE>
<CORRECTION>null</CORRECTION></MISTAKE></ESSAY>""".encode()
    broken = essay.replace("三".encode(), b"\xe4\xb8")
    greeting, row, _ = read_rows(read_tocfl, essay + broken)
    assert [*greeting.values()] == ["A2-0009", "A2", "Thai", "你好：", []]
    text = row["text"]
    for mistake in reversed(row["mistakes"]):
        text = text[: mistake["start"]] + mistake["correction"] + text[mistake["end"] :]
    assert text == "我有三隻貓和一條魚，養了兩年。"
