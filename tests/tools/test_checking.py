# ruff: noqa: F811

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import lexchoice
from tests.models.chinese.fixtures import network_inputs  # noqa: F401


def apply_suggestions(text, rows):
    for row in rows[rows["verdict"] != "ok"][::-1].itertuples():
        text = text[: row.start] + row.suggestion + text[row.end :]
    return text


def test_check_gives_offsets_in_the_text_as_read_and_suggestions_in_its_script(network_inputs):
    text = "<p>他十分喜歡這<b>張</b>貓。</p>\r\n我們有 三 本 書、一位台灣人和兩道⻥。"
    result = lexchoice.check(text)
    assert [text[start:end] for start, end in result[["start", "end"]].to_numpy()] == [*"張本位道"]
    assert result["written"].tolist() == [*"張本位道"]
    assert result["verdict"].tolist() == ["wrong", "ok", "ok", "wrong"]
    assert result["suggestion"].tolist() == ["隻", "", "", "條"]
    assert "隻" in result.page()


def test_a_common_pair_needs_no_network(network_inputs):
    rows = lexchoice.check("昨天下午我们买了两本书，还有一张猫。")
    assert rows["verdict"].tolist() == ["ok", "wrong"]
    assert set(network_inputs) == {"了两本书，还有一_猫。"}


def test_a_suggestion_is_in_the_script_of_its_own_sentence(network_inputs):
    text = "我们买了两条猫，它们还没长大。\n我們有一張貓。"
    assert lexchoice.check(text)["suggestion"].tolist() == ["只", "隻"]


def test_any_unit_or_container_passes_where_one_is_expected(network_inputs):
    assert lexchoice.check("三袋米，五吨米，两匹米")["verdict"].tolist() == ["ok", "ok", "wrong"]


def test_check_reads_across_the_line_breaks_of_a_pdf(network_inputs):
    text = "在我们学校后面的小山脚下住着的老人家里养着一\n张猫。"
    assert lexchoice.check(text)[["start", "suggestion"]].to_numpy().tolist() == [[23, "只"]]


@pytest.mark.parametrize(
    ("text", "verdicts", "corrected"),
    [
        ("弟弟钓到五鱼。", ["missing"], "弟弟钓到五条鱼。"),
        ("弟弟釣到五(wǔ)魚(yú)。", ["missing"], "弟弟釣到五(wǔ)條(tiáo)魚(yú)。"),
        ("弟弟钓到五张(zhāng)鱼(yú)。", ["wrong"], "弟弟钓到五条(tiáo)鱼(yú)。"),
        ("弟弟钓了五个(gè)天(tiān)。", ["extra"], "弟弟钓了五天(tiān)。"),
        ("弟弟钓到二鱼。", ["wrong", "missing"], "弟弟钓到两条鱼。"),
        ("弟弟钓到一张张鱼。", ["wrong"], "弟弟钓到一条条鱼。"),
        ("弟弟钓到五个鱼。", ["doubtful"], "弟弟钓到五条鱼。"),
        ("弟弟钓到五跳鱼。", ["wrong"], "弟弟钓到五条鱼。"),
        ("弟弟釣到二條魚。", ["wrong", "ok"], "弟弟釣到兩條魚。"),
        ("这是第两条鱼。", ["wrong", "ok"], "这是第二条鱼。"),
        ("弟弟钓了五个天。", ["extra"], "弟弟钓了五天。"),
        ("弟弟钓到五（ 张 ）鱼。", ["wrong"], "弟弟钓到五（ 条 ）鱼。"),
        ("弟弟釣到五__張__魚。", ["wrong"], "弟弟釣到五__條__魚。"),
        ("弟弟钓到五\n鱼。", ["missing"], "弟弟钓到五\n条鱼。"),
        ("弟弟钓到十\n二条鱼", ["ok"], "弟弟钓到十\n二条鱼"),
        ("弟弟钓到**五张**鱼。", ["wrong"], "弟弟钓到**五条**鱼。"),
    ],
)
def test_following_the_suggestions_corrects_each_kind_of_error(
    network_inputs, text, verdicts, corrected
):
    rows = lexchoice.check(text)
    assert rows["verdict"].tolist() == verdicts
    assert set(rows["noun"][rows["verdict"] != "ok"]) <= {"鱼", "魚", "天"}
    assert apply_suggestions(text, rows) == corrected


PHRASES = st.tuples(
    st.sampled_from(["一", "二", "两", "俩", "第两", "十二", "这", "那些"]),
    st.sampled_from(["", "个", "条", "張", "本本", "个只", "跳", "只(zhī)", "（本）"]),
    st.sampled_from(["鱼", "书", "猫", "天", "河", "米", "老师"]),
    st.sampled_from(["", "，", "和", "。"]),
).map("".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(PHRASES, min_size=1, max_size=4).map("".join))
def test_a_text_passes_once_every_suggestion_is_applied(network_inputs, text):
    corrected = apply_suggestions(text, lexchoice.check(text))
    assert set(lexchoice.check(corrected)["verdict"]) <= {"ok"}


@pytest.mark.parametrize(
    ("phrase", "category", "note"),
    [
        ("五鱼", "missing classifier", "A classifier may be missing for 鱼: consider 条."),
        ("五个鱼", "个 for a specific classifier", "个 is understood, but consider 条 for 鱼."),
        ("五張魚", "wrong classifier", "張 does not seem right for 魚: consider 條."),
        ("五跳鱼", "similar character", "跳 resembles 条, which may be meant for 鱼."),
        ("五个天", "extra classifier", "The word beside it seems to count already: leave 个 out."),
        (
            "俩条鱼",
            "俩 or 仨 with a classifier",
            "俩 includes 个, so before a classifier write 两.",
        ),
        ("二条鱼", "二 for 两", "To count things, “two” is 两, not 二."),
        ("第两条鱼", "两 for 二", "After 第 and within a larger number, “two” is 二, not 两."),
    ],
)
def test_each_error_has_a_category_and_a_note(network_inputs, phrase, category, note):
    result = lexchoice.check(f"弟弟要{phrase}。")
    [text] = result.texts.values()
    assert (text.marks[0].category, text.marks[0].reason) == (category, note)
    assert result["note"][0] == note


def test_a_repeated_mistake_is_hidden_from_itself(network_inputs):
    lexchoice.check("他有三张鱼，我有两张鱼和一张纸。")
    assert "他有三_鱼，我有两_鱼和一_纸。" in network_inputs


def test_text_without_classifiers_needs_no_network():
    assert lexchoice.check("Hello. 你好。").empty
    assert lexchoice.check("").empty


def test_text_without_chinese_is_refused_without_advice_on_flags():
    with pytest.raises(lexchoice.LexchoiceError, match=r"no Chinese.*encoding") as error:
        lexchoice.check("三条鱼".encode("gbk").decode("latin-1"))
    assert "--" not in str(error.value)
