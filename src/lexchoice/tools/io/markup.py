"""HTML, Markdown and flashcard markup, each as the edits that convert it to plain text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import unescape
from html.entities import html5
from itertools import pairwise
from typing import NamedTuple

import pyromark
from lxml.html import defs
from turbohtml import Document, Node, Token, TokenType, tokenize

from lexchoice.tools.io.rendering import BLOCK_TAGS, HIDDEN_TAGS, parse_visible_html

HAN, LATIN = "\u3007\u3400-\u9fff\U00020000-\U0003ffff", "a-zA-ZÀ-ÖØ-öø-ɏ"
KNOWN_TAGS = defs.tags | {*BLOCK_TAGS, "rb", "o:p"}
SEPARATORS = dict.fromkeys(BLOCK_TAGS, "\n") | {"td": " ", "th": " "}
# Unclosed, one of these would hide the rest of the text or disable its markup.
PAIRED_TAGS = {*HIDDEN_TAGS, "dialog", "plaintext", "textarea", "xmp"} - {"rp", "rt"}
VOID_TAGS = {"img", "input", "link", "meta"}
BOOLEAN_ATTRIBUTES = set(
    re.findall(
        r"\w+",
        "async autoplay checked controls defer disabled download hidden loop multiple nowrap "
        "open popover readonly required selected",
    )
)
EMPHASIS_SELECTOR = "b, strong, i, em, u, mark, span[class], span[style]"
EMPHASIS_STYLE = re.compile(r"bold|[6-9]00\b|italic|underline")
LITERAL_LESS_THAN = re.compile(r"<(?![!/]?[a-zA-Z!?])|<(?!!)(?=[^<>=]*+(?:<|\Z))")  # a<b, </3
PLACEHOLDER = "\ue000"
FLASHCARD = re.compile(r"(\[sound:[^\[\]\n]*\])|(\{\{c\d[\d,]*+::)|(?:::(?:(?!::|\}\}).)*+)?\}\}")
MARKDOWN_ESCAPE = re.compile(r"\\([_*`~\[\]])")
MAX_STRIKETHROUGH_LENGTH = 4  # characters; in chat, longer text between ~~ is often not deleted

type Span = tuple[int, int]


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str | None  # None keeps the span and marks it as emphasized


class _Tag(NamedTuple):
    start: int
    end: int
    name: str  # empty for a comment or a declaration
    is_end_tag: bool


def _is_markup(token: Token, tag_names: set[str]) -> bool:
    """False for text that only resembles a tag, such as `si a<b et c>d` or `<inconnu>`."""
    source = token.source or ""
    if token.type != TokenType.START_TAG:
        return source.endswith(">")
    has_values = all(value or name in BOOLEAN_ATTRIBUTES for name, value in token.attrs or [])
    return (has_values and token.tag in tag_names) or bool(re.search("=[\"']", source))


def _find_tags(text: str) -> Iterator[_Tag]:
    closed_names = set(re.findall(r"</([\w:-]+)\s*>", text.lower()))
    unclosed_tag = f"(?i)<(?=(?:{'|'.join(sorted(PAIRED_TAGS - closed_names))})[\\s/>])"
    # Each substitution preserves the offsets.
    masked = re.sub(unclosed_tag, " ", LITERAL_LESS_THAN.sub(" ", text)).replace("\r", " ")
    line_offsets = [0, *(match.end() for match in re.finditer("\n", text))]
    tag_names = closed_names | KNOWN_TAGS
    for token in tokenize(masked, capture_source=True):
        if token.source and _is_markup(token, tag_names):
            start = line_offsets[token.line - 1] + token.col
            is_end_tag = token.type == TokenType.END_TAG
            yield _Tag(start, start + len(token.source), token.tag or "", is_end_tag)


class _HtmlFragment:
    """HTML inside plain text. Segment `i` is the text between `tags[i - 1]` and `tags[i]`.

    Text nodes have no source offsets, so each segment is parsed as a placeholder with its index.
    """

    def __init__(self, text: str) -> None:
        self.text, self.tags = text, list(_find_tags(text))
        starts = [0, *(tag.end for tag in self.tags)]
        self.segments = list(zip(starts, [*(t.start for t in self.tags), len(text)], strict=True))
        self.document = self._parse_placeholders()
        self.visible_indexes = set(self._get_segment_indexes(self.document))

    def _parse_placeholders(self) -> Document:
        pieces = [f"{PLACEHOLDER}0;"]
        for index, tag in enumerate(self.tags, 1):
            segment = self.text[slice(*self.segments[index])].replace(PLACEHOLDER, "")
            pieces.append(self.text[tag.start : tag.end].replace(PLACEHOLDER, ""))
            if tag.name == "style" and not tag.is_end_tag:
                pieces.append(segment)
            elif segment.strip():
                pieces.append(f"{PLACEHOLDER}{index};")
            else:  # unlike text, a comment is not moved out of a table
                pieces.append(f"<!--{PLACEHOLDER}{index};-->")
        return parse_visible_html("".join(pieces))

    def _get_segment_indexes(self, node: Node) -> list[int]:
        indexes = map(int, re.findall(f"{PLACEHOLDER}([0-9]{{1,9}});", node.html))
        return [index for index in indexes if index < len(self.segments)]

    def find_hidden_spans(self) -> Iterator[Span]:
        is_hidden_by_name = defaultdict[str, list[bool]](list)  # a stack of the open elements
        for index, tag in enumerate(self.tags, 1):
            is_hidden = index not in self.visible_indexes
            if is_hidden:
                yield self.segments[index]
            stack = is_hidden_by_name[tag.name]
            if not tag.is_end_tag:
                stack.append(is_hidden)
            elif stack:
                is_hidden = stack.pop()
            if is_hidden or not tag.name or tag.name in VOID_TAGS:
                yield tag.start, tag.end

    def find_emphasis_spans(self) -> Iterator[Span]:
        spans_by_class = defaultdict[str, list[Span]](list)
        for element in self.document.select(EMPHASIS_SELECTOR):
            if indexes := self._get_segment_indexes(element):
                span = self.segments[min(indexes)][0], self.segments[max(indexes)][1]
                if element.tag != "span" or EMPHASIS_STYLE.search(element.attr("style") or ""):
                    yield span
                elif class_name := element.attr("class"):
                    spans_by_class[re.sub(r"\d", "", class_name)].append(span)
        # A class on consecutive words, such as tone1 to tone5, is decoration and not emphasis.
        for spans in spans_by_class.values():
            gaps = (self.text[end:start] for (_, end), (start, _) in pairwise(spans))
            if not any(re.fullmatch(r"(?:<[^<>]*+>|\s)++", gap) for gap in gaps):
                yield from spans


def find_hidden_spans(text: str) -> list[Span]:
    """Return the sorted, disjoint spans of `text` that are HTML comments or hidden elements.

    >>> find_hidden_spans("<b>Oui</b><!-- non --><i hidden>non</i>")
    [(10, 39)]
    """
    spans: list[Span] = []
    for start, end in sorted(_HtmlFragment(text).find_hidden_spans()) if "<" in text else []:
        if spans and spans[-1][1] == start:
            spans[-1] = spans[-1][0], end
        elif start < end:
            spans.append((start, end))
    return spans


def find_html_edits(text: str) -> Iterator[Edit]:
    if "<" not in text:
        return
    fragment = _HtmlFragment(text)
    hidden_spans = set(fragment.find_hidden_spans())
    yield from (Edit(start, end, "") for start, end in hidden_spans if start < end)
    for start, end, name, _ in fragment.tags:
        if (start, end) not in hidden_spans:
            yield Edit(start, end, SEPARATORS.get(name, ""))
    yield from (Edit(*span, None) for span in fragment.find_emphasis_spans())


def find_entity_edits(text: str) -> Iterator[Edit]:
    for match in re.finditer(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{1,32});", text):
        if match[1][0] == "#" or f"{match[1]};" in html5:
            yield Edit(*match.span(), unescape(match[0]))


def find_flashcard_edits(text: str) -> Iterator[Edit]:
    """Anki's `[sound:…]`, `{{c1::answer::hint}}` and `{{c1,2::answer}}`."""
    cloze_starts = []
    for match in FLASHCARD.finditer(text):
        if match[1] or match[2]:
            yield Edit(*match.span(), "")
            cloze_starts += [match.end()] if match[2] else []
        elif cloze_starts:
            yield from (Edit(*match.span(), ""), Edit(cloze_starts.pop(), match.start(), None))


def find_markdown_edits(text: str) -> Iterator[Edit]:
    """Escapes, emphasis, code and strikethrough. Underscores around Chinese are blanks."""
    yield from (Edit(*match.span(), match[1]) for match in MARKDOWN_ESCAPE.finditer(text))
    if not re.search(f"[*`~]|_[{LATIN}]", text):
        return
    # The parser gets one ASCII byte per character, and no syntax that starts a block or a link.
    masked = MARKDOWN_ESCAPE.sub(",,", text)
    masked = re.sub(f"[^\\W_]|[\u3000-\U0010ffff]|(?<=[{LATIN}])`(?=[{LATIN}])", "x", masked)
    masked = re.sub(r"[^\S\n]", "\f", re.sub(r"[^x\s*_`~]", ",", masked))
    options = pyromark.Options.ENABLE_STRIKETHROUGH
    for event, span in pyromark.events_with_range(masked, options=options):
        start, end = span["start"], span["end"]
        kind = isinstance(event, dict) and ("Code" if "Code" in event else event.get("Start"))
        if kind == "Strikethrough" and text[start + 1] == "~":
            if end - start - 4 <= MAX_STRIKETHROUGH_LENGTH:
                yield Edit(start, end, "")
        elif kind in ("Emphasis", "Strong", "Code"):
            delimiter_length = 2 if kind == "Strong" else 1
            content = Edit(start + delimiter_length, end - delimiter_length, None)
            if text[start] != "_" or re.fullmatch(f"[_*]*[{LATIN}][^{HAN}]*", text[start:end]):
                yield from (Edit(start, content.start, ""), content, Edit(content.end, end, ""))
