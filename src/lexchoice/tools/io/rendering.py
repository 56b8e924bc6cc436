"""The text that a browser displays for HTML, from turbohtml's parser and CSS cascade."""

import re

import turbohtml
from turbohtml import Comment, Document, Element, Text
from turbohtml.cssom import computed_style

BLOCK_TAGS = re.findall(
    r"\w+",
    "address article aside blockquote br caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol "
    "p pre search section summary table tbody tfoot thead tr ul",
)
# Metadata and fallback content, which a browser hides; ruby text and struck-out text.
HIDDEN_TAGS = re.findall(
    r"\w+",
    "audio canvas datalist desc iframe noembed noframes noscript script style template title "
    "video rp rt del s strike",
)
# With zero specificity and first in source order, so that the page's own rules override it.
DEFAULT_STYLE_SHEET = f"""
:where({",".join(BLOCK_TAGS)}) {{ display: block }}
:where(td, th) {{ display: table-cell }}
:where(pre, textarea) {{ white-space: pre }}
:where([hidden], [popover], dialog:not([open])) {{ display: none }}
{",".join(HIDDEN_TAGS)} {{ display: none !important }}
"""
SCREEN_MEDIA_RULE = re.compile(
    r"@media\s+(?:only\s+)?(?:screen|all)\s*\{((?:[^{}]*+\{[^{}]*+\})*+)\s*\}", re.IGNORECASE
)
LINE_THROUGH = re.compile(r"text-decoration[^;{}]{0,60}line-through[^;{}!]*", re.IGNORECASE)
ZERO = re.compile(r"[0.]+[a-z%]*")
BLOCK_DISPLAY = re.compile("block|flex|grid|flow-root|list-item|table(?!-cell)")
BLOCK_BOUNDARY = "\u2029"


def _get_style(element: Element, *properties: str) -> list[str]:
    style = computed_style(element)
    return [style[name].lower() for name in properties]


def _rewrite_css(css: str) -> str:
    """turbohtml skips `@media` rules and does not compute `text-decoration`."""
    return LINE_THROUGH.sub("opacity: 0", SCREEN_MEDIA_RULE.sub(r"\1", css))


def parse_visible_html(source: str) -> Document:
    """Parse `source` and remove the nodes that are not displayed, except `<style>` elements."""
    document = turbohtml.parse(source, scripting=True)
    document.remove("style[media*=print i]:not([media*=screen i])")
    for element in document.select("style"):
        element.text = _rewrite_css(element.text)
    for element in document.select("[style]"):
        element.attrs["style"] = _rewrite_css(element.attr("style") or "")
    document.select("html")[0].insert(0, Element("style", None, [Text(DEFAULT_STYLE_SHEET)]))
    hidden_nodes: list[turbohtml.Node] = []
    for element in document.iter_elements():
        display, opacity, visibility, font_size, color = _get_style(
            element, "display", "opacity", "visibility", "font-size", "color"
        )
        if element.tag != "style" and (display == "none" or ZERO.fullmatch(opacity)):
            hidden_nodes.append(element)
        elif visibility != "visible" or ZERO.fullmatch(font_size) or color == "transparent":
            # These properties are inherited, and a descendant can override them.
            hidden_nodes += [node for node in element if isinstance(node, Text | Comment)]
    for menu in document.select("select:not([multiple])"):
        selected = menu.select_one("option[selected]") or menu.select_one("option")
        hidden_nodes += [option for option in menu.select("option") if option != selected]
    for node in hidden_nodes:
        node.extract()
    return document


def render_html(source: str) -> str:
    """Return the displayed text of an HTML document, with an empty line between blocks."""
    document = parse_visible_html(source)
    # A mutation discards turbohtml's style cache, so every style is computed first.
    styles = [(e, _get_style(e, "display", "white-space")) for e in document.iter_elements()]
    for element, (display, white_space) in styles:
        for node in element:
            if isinstance(node, Text) and not white_space.startswith(("pre", "break-spaces")):
                node.data = re.sub(r"[ \t\n\f]+", " ", node.data)
        if element.tag == "br":
            element.text = "\n"
        elif element.tag == "input" and (element.attr("type") or "text").lower() == "text":
            element.text = element.attr("value") or "___"
        elif display == "table-cell":
            element.append(Text(" "))
        elif BLOCK_DISPLAY.match(display):
            element.insert(0, Text(BLOCK_BOUNDARY))
            element.append(Text(BLOCK_BOUNDARY))
    blocks = re.sub(" {2,}", " ", document.remove("style").text).split(BLOCK_BOUNDARY)
    return "\n\n".join(re.sub(" ?\n ?", "\n", block.strip()) for block in blocks if block.strip())
