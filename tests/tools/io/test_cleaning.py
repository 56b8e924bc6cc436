import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexchoice.tools.io.cleaning import clean_text
from lexchoice.tools.io.markup import find_hidden_spans

MARKED_WORDS = ["mode", "la route", "ça"]


@pytest.mark.parametrize(
    ("raw", "text", "marked"),
    [
        (" L’e\u0301te\u0301\u00a0 \ufb01nit\u200b. ", "L'été finit.", []),
        ("la po\u00adlice, la po\u00ad\nlice", "la police, la police", []),
        ("circu-\r\nlation à Saint-\nMalo -\nici", "circulation à Saint-\nMalo -\nici", []),
        ("Un. \r\n\r\n  Deux.\u2028Trois.", "Un.\n\nDeux.\nTrois.", []),
        ("他说：‘⼀辆⻋（３⽶⻓）。’", "他说：‘一辆车（3米长）。’", []),
        ("Ta <B>note</B> est <i><u>sal&eacute;e</u></i>", "Ta note est salée", ["note", "salée"]),
        ('<span class="w" title="a>b">mode</span> <span>ici</span>', "mode ici", ["mode"]),
        ('<span style="font-weight: 700">mode</span>', "mode", ["mode"]),
        ("Un<br/>deux<style>p > b {}</style><!-- <b>x</b> -->", "Un\ndeux", []),
        ("一{{c1::<b>条</b>::tiáo}}路[sound:lu_1.mp3]", "一条路", ["条"]),
        ("{{c1::la {{c2::route}}::way}} }}", "la route }}", ["la route", "route"]),
        ("<ruby>书<rt>shū</rt></ruby>", "书", []),
        ("一<u>&nbsp;&nbsp;</u>书", "一 书", [" "]),
        ("&lt;b&gt; &#233; &#xE9;", "<b> é é", []),
        ("<a title='x > mode'>Oui</a><script>if (a<b) mode()</script >", "Oui", []),
        ('<nav class="mode">Oui</nav><!-- mode <!-- --><mode>!</mode>', "Oui\n!", []),
        ("<?xml version='1.0'?><!DOCTYPE html>Oui<!-->!<![CDATA[x]]><!x>", "Oui!", []),
        ("si a<b alors <i>oui</i>", "si a<b alors oui", ["oui"]),
        ('Oui<span style="display:none">non <b>merci</b></span>', "Oui", []),
        ("<ruby>狗<rp>(<rt>gǒu<rp>)</ruby>叫", "狗叫", []),
        ("两<del>个</del><ins>只</ins>狗，两~~个~~只狗", "两只狗，两只狗", []),
        ("La **mode**, «_la route_» et ***ça***", "La mode, «la route» et ça", MARKED_WORDS),
        ("    两**只**狗，两`条`鱼。**好。**是", "两只狗，两条鱼。好。是", ["只", "条", "好。"]),
        ("* la *mode*\n* l`eau et l`air", "* la mode\n* l'eau et l'air", ["mode"]),
        ("两{{c1::只[zhī]}}狗[gǒu]", "两只狗", ["只"]),
        ("两[liǎng]_狗[gǒu]", "两_狗", []),
        ("Voir https://a.fr/mode?x=1, mode@a.fr et la_mode.pdf.", "Voir URL, URL et URL.", []),
        ("(www.mode.example) ou mode.gouv.fr/route", "(URL) ou URL", []),
        ("\x1b[1;32mUne note\x1b[0m", "Une note", []),
        ("二{{c2,10::本::běn}}书", "二本书", ["本"]),
        (r"五\_\_\_鱼，\*la\* *mode*", "五___鱼，*la* mode", ["mode"]),
        ("a<header>b</header>c<nav>d</nav>e<aside>f", "a\nb\nc\nd\ne\nf", []),
        ("<table><tr><td>a<td>b</table>", "a b", []),
        ('<span class="t3">五</span><span class="t2">条</span>鱼', "五条鱼", []),
        ("<span class=t3>五</span><b><span class=t2>条</span></b>鱼", "五条鱼", ["条"]),
        (
            "<span class=t3>有</span><span class=t3>五</span>"
            "<span class=cloze>条</span><span class=t2>鱼</span>",
            "有五条鱼",
            ["条"],
        ),
        (
            "五<span class=k>条</span>鱼，六<span class=k>本</span>书",
            "五条鱼，六本书",
            ["条", "本"],
        ),
        ("见http://a.cn/wiki/一个人，两只狗a@b.cn三只猫", "见URL，两只狗URL三只猫", []),
    ],
)
def test_markup_is_removed_and_emphasis_is_marked(raw, text, marked):
    cleaned = clean_text(raw)
    assert cleaned.text == text
    assert [text[start:end] for start, end in cleaned.marked] == marked


@pytest.mark.parametrize(
    "text",
    [
        *("a < b et c > d", "si a<b et c>d", "<inconnu> R&D &notes; a::b", "<3 et </3 >", ""),
        *("a<b sans fin", "<!-- sans fin", "2 * 3 * 4", "la mode.Il part.De loin", "a_b_c"),
        *("一(_)狗，两(_)猫", "一 _狗，两_ 猫", "两 __2__ 猫", "好~两只狗~", "好~~我有两只小狗~~"),
        *("un <s> final", "la balise <title> puis <script> et la suite"),
        *("一个app，一台iPad，一个mp3", "他（我哥哥）", "三_狗 sān _ gǒu", "la mode (voir)"),
    ],
)
def test_text_that_resembles_markup_is_unchanged(text):
    assert clean_text(text).text == text


@pytest.mark.parametrize(
    ("prefix", "hidden", "suffix"),
    [
        ("oui\r\n", "<!-- clé\r\n-->", "fin"),
        ("oui ", '<span style="DISPLAY : None">clé <b>clé</b></span>', "fin"),
        ("oui ", '<span style="visibility:hidden">clé</span>', "fin"),
        ("oui ", "<style>.k { display: none }</style><i class=k>clé</i>", "fin"),
        ("<ul><li>oui", "<li hidden>clé", "</ul>fin"),
        ("<p>oui", "<p hidden>clé", "<p>fin"),
        ("oui fin", "<p hidden>clé", ""),
        ("oui ", "<table hidden>\n<tr>\n<td>clé</td></tr></table>", "fin"),
        ("oui ", '<input type="hidden" value="clé">', "fin"),
        ("\ufeffoui ", "<script>clé</script>", "fin"),
    ],
)
def test_hidden_html_is_located_and_removed(prefix, hidden, suffix):
    raw = prefix + hidden + suffix
    assert find_hidden_spans(raw) == [(len(prefix), len(prefix + hidden))]
    assert clean_text(raw).text.split() == ["oui", "fin"]


@pytest.mark.parametrize(
    "template",
    [
        *("{}({})", "{}（{}）", "{} ({})", "{}[{}]", "{}【{}】", "{}{}", "**{}**({})"),
        "<ruby>{}<rp>(</rp><rt>{}</rt><rp>)</rp></ruby>",
    ],
)
@pytest.mark.parametrize(
    "readings", ["liǎng gè gǒu", "Liang3 ge4 gou3", "liǎng ge gǒu", "ㄌㄧㄤˇ ˙ㄍㄜ ㄍㄡˇ"]
)
def test_a_replacement_preserves_readings_and_markup(template, readings):
    raw = "".join(map(template.format, "两个狗", readings.split(), strict=True))
    cleaned = clean_text(raw)
    assert cleaned.text == "两个狗"
    start, end = cleaned.get_raw_span(1, 2)
    assert raw[:start] + "只" + raw[end:] == raw.replace("个", "只")
    assert cleaned.get_raw_span(2, 2) == (raw.index("狗"), raw.index("狗"))


markup_strategy = st.lists(
    st.sampled_from(["<b>", "</b>", "&nbsp;", "\ufb01 ", "\u200b", " ", "\r\n", "e\u0301 ", "⻢。"])
).map("".join)


@settings(derandomize=True, deadline=None)
@given(markup_strategy, markup_strategy)
def test_a_word_maps_to_its_raw_offsets(before, after):
    word = unicodedata.normalize("NFD", "dé") + "\u00adtail"
    cleaned = clean_text(before + word + after)
    start = cleaned.text.index("détail")
    assert cleaned.get_raw_span(start, start + 6) == (len(before), len(before + word))


MARKUP_TOKENS = [
    *"<>/!-?=\"'*_`~ \n\r&;书a(",
    "<b>",
    "</b>",
    "<!--",
    "-->",
    "<rt>",
    "{{c1::",
    "}}",
    *("<script>", "</script>", "<style>", "</style>", "<p hidden>", "<table>", "</html>"),
    *("\0", "\ufeff", "\ue0001;", "\ud800"),
]


@settings(derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(MARKUP_TOKENS)).map("".join))
def test_every_character_has_a_source_and_the_sources_are_in_order(raw):
    cleaned = clean_text(raw)
    spans = [cleaned.get_raw_span(index, index + 1) for index in range(len(cleaned.text))]
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(raw) for start, end in spans)
