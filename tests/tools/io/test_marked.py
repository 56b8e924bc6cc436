"""The marked pages and their index."""

import lxml.html
import pandas as pd

from lexchoice.tools.io.marked import Mark, build_marked
from lexchoice.tools.io.texts import process_texts
from tests.tools.io.test_texts import get_table_rows


def test_the_page_holds_the_text_intact_and_as_text():
    text = '\n<b onclick=x>y</b> $5 & \\(y\\)\r\n  la "note" $'
    start = text.index("note")
    mark = Mark(start, start + 4, "FF", '"><i>', reason="<bill>")
    result = build_marked(pd.DataFrame({"start": [start]}), text, "fr", [mark])
    page = lxml.html.fromstring(result.page())
    [body], [reason] = page.find_class("text"), page.find_class("reason")
    assert body.text_content() == text.replace("note", 'note("><i>)1')
    assert reason.text_content() == "1 note: <bill>"
    assert not page.xpath("//*[@onclick] | //i | //bill")
    assert "false friend" in page.find_class("legend")[0].text_content()
    assert type(result[result["start"] > 0]) is pd.DataFrame


def test_corrections_need_no_style_sheet_and_reasons_follow_their_paragraph():
    marks = [
        Mark(1, 2, "wrong", "只", "zhī", "Animals take it."),
        Mark(5, 5, "missing", "条", "tiáo"),
        Mark(8, 9, "extra", "", reason="Days need none."),
        Mark(12, 13, "ok", ""),
    ]
    result = build_marked(pd.DataFrame(), "两条狗，一河\n三个天，一只猫", "zh", marks)
    fragment = lxml.html.fromstring(f"<div>{result._repr_html_()}</div>")
    assert [element.text_content() for element in fragment.iter("del")] == ["条", "个"]
    assert [element.text_content() for element in fragment.iter("ins")] == ["只(zhī)", "∧条(tiáo)"]
    assert [element.text_content() for element in fragment.find_class("article")[0][1:]] == [
        "两条只(zhī)1狗，一∧条(tiáo)河",
        "1 条: Animals take it.",
        "三个2天，一只猫",
        "2 个: Days need none.",
    ]


def test_the_index_of_french_texts_is_a_vocabulary_list():
    def annotate_stub(text):
        uses = [("mode", "FF", "fashion", text), ("cours", None, None, text)]
        frame = pd.DataFrame(uses, columns=["word", "sense", "translation", "sentence"])
        return build_marked(frame, text, "fr", [])

    pages = process_texts(["La mode a cours ici.", "La mode a cours."], annotate_stub).pages()
    assert get_table_rows(lxml.html.fromstring(pages["index.html"]).find(".//table")) == [
        ["mode", "fashion false friend La mode a cours.", "2"]
    ]


def test_the_index_groups_errors_by_category_and_links_to_the_texts():
    def check_stub(text):
        kind, suggestion, category = {
            "二": ("wrong", "两", "二 for 两"),
            "个": ("doubtful", "辆", "个 for a specific classifier"),
            "条": ("wrong", "只", ""),
        }[text[0]]
        row = {"start": 0, "end": 1, "written": text[0], "verdict": kind, "noun": text[-1]}
        mark = Mark(0, 1, kind, suggestion, category=category)
        return build_marked(pd.DataFrame([row]), text, "zh", [mark])

    texts = {"an": "条猫", "bo": "二杯茶", "li": "个车", "wu": "二只鸟"}
    pages = process_texts(texts, check_stub).pages()
    errors, doubtful = lxml.html.fromstring(pages["index.html"]).iter("section")
    assert [heading.text_content() for heading in errors.iter("h3")] == [
        "二 for 两 ×2 in 2 texts",
        "wrong ×1 in 1 text",
    ]
    first = errors.find(".//li")
    assert first.text_content().split()[:5] == ["二", "→", "两", "×2:", "茶、鸟"]
    assert first.xpath(".//@href") == ["bo.html", "wu.html"]
    assert doubtful.xpath(".//@href") == ["li.html"]
    assert [page.count("automatic") for page in pages.values()] == [1] * 5


def test_comments_and_hidden_elements_stay_off_the_page():
    text = "<!-- key: bill -->La note<span hidden>bill</span> arrive."
    start = text.index("note")
    result = build_marked(pd.DataFrame(), text, "fr", [Mark(start, start + 4, "ok", "")])
    [body] = lxml.html.fromstring(result.page()).find_class("text")
    assert body.text_content() == "La note arrive."
