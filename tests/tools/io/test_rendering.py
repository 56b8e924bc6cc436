import pytest

from lexchoice.tools.io.documents import read_document

HIDDEN_CASES = [
    "<!-- clé -->",
    "<span hidden>clé</span>",
    '<span style="DISPLAY : NONE">clé</span>',
    '<span style="visibility:hidden">clé <b>clé</b></span>',
    '<span style="opacity:0.0">clé</span><span style="font-size:0px">clé</span>',
    '<span style="color:transparent">clé</span>',
    "<style>span.k > i { display: none }</style><span class=k><i>clé</i></span>",
    "<style>@media screen { .k { display: none } }</style><i class=k>clé</i>",
    "<style>.k { text-decoration: line-through }</style><i class=k>clé</i><del>clé</del>",
    "<template><p>clé</p></template><noscript>clé</noscript><script>'<b>clé'</script>",
    "<dialog>clé</dialog><title>clé</title><input type=hidden value=clé>",
]
VISIBLE_CASES = [
    ("<p>Un\n   deux<br>\ntrois<p>quatre", "Un deux\ntrois\n\nquatre"),
    ("a<header>b</header>c<nav>d</nav>", "a\n\nb\n\nc\n\nd"),
    ("<ul><li>a<li hidden>clé<li>b</ul><p hidden>clé", "a\n\nb"),
    ("<table><tr><td>a<td>b<tr><th>c</table>", "a b\n\nc"),
    ("<pre>a\nb</pre>", "a\nb"),
    ("a<span style='display:block'>b</span><div style='display:inline'>c</div>d", "a\n\nb\n\ncd"),
    ("<p style='visibility:hidden'>clé<i style='visibility:visible'>a</i>", "a"),
    ("<style>p { display: block }</style><p hidden>a", "a"),
    ("<style media=print>p { display: none }</style><p>a &lt; &eacute;", "a < é"),
    ("五<select><option>个<option selected>条</select>鱼", "五条鱼"),
    ("五<input>鱼，六<input value=本>书", "五___鱼，六本书"),
    ("<ruby>鱼<rp>(<rt>yú<rp>)</ruby>", "鱼"),
    ("<html hidden>clé", ""),
    ("", ""),
]


@pytest.mark.parametrize("hidden", HIDDEN_CASES)
def test_hidden_content_is_omitted(hidden):
    assert read_document(f"<div>La no{hidden}te</div>".encode(), "a.HTM") == "La note"


@pytest.mark.parametrize(("source", "expected"), VISIBLE_CASES)
def test_visible_content_is_laid_out_as_text(source, expected):
    assert read_document(source.encode(), "a.html") == expected


def test_deeply_nested_elements():
    assert read_document(b"<b>" * 2000 + b"note", "a.html") == "note"
