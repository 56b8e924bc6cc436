"""Normalization of user text, with a map from each character to its offsets in the raw text."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lexchoice.tools.io import markup
from lexchoice.tools.io.markup import HAN, LATIN, Edit, Span

INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*+m|"  # ANSI colour codes
    "\u00ad\r?\n|[\x00-\x08\x0e-\x1b\x7f\u00ad\u034f\u061c\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"
    "|(?<=[a-zà-ÿ\u0300-\u036f])[-\u2010] ?\r?\n(?=[a-zà-ÿ\ufb00-\ufb06])"  # "po-\nlice"
)
# Radicals, ligatures, and full-width or mathematical letters and digits, but no punctuation.
VARIANTS = re.compile(
    "[\u2010\u2011\u2e80-\u2fdf\uf900-\ufb06０-９Ａ-Ｚａ-ｚ"
    "\U0001d400-\U0001d7ff\U0002f800-\U0002fa1f]"
    "|.[\u0300-\u036f]{1,8}|(?<=[A-Za-zÀ-ÿ\u0300-\u036f])[’‘ʼ´`]"
)
# NFKC does not map these radicals. The pairs are Unicode's Equivalent_Unified_Ideograph.
RADICALS = (
    "⺁厂⺂乛⺃乚⺄乙⺅亻⺆冂⺈刀⺉刂⺊卜⺌小⺍小⺎兀⺏尣⺐尢⺒巳⺓幺⺔彑⺖忄⺗心⺘扌⺙攵⺛旡"
    "⺜日⺝月⺞歺⺟母⺠民⺡氵⺢氺⺣灬⺤爫⺥爫⺦丬⺧牛⺨犭⺩王⺫目⺬示⺭礻⺯糹⺰纟⺱罓⺲罒⺴冗"
    "⺶羊⺹耂⺺肀⺻聿⺼肉⺾艹⺿艹⻀艹⻁虎⻂衤⻃覀⻄西⻅见⻆角⻈讠⻉贝⻋车⻌辶⻍辶⻎辶⻏邑⻐钅"
    "⻑長⻒镸⻓长⻔门⻖阝⻗雨⻘青⻙韦⻚页⻛风⻜飞⻝食⻟飠⻠饣⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄"
    "⻪黾⻫斉⻬齐⻭歯⻮齿⻯竜⻰龙⻱龜⻲亀⻳龟"
)
CHARACTER_MAP = str.maketrans(RADICALS[::2] + "\u2010\u2011’‘ʼ´`", RADICALS[1::2] + "--'''''")
ADDRESS_SUFFIXES = (
    "com|org|net|edu|gov|info|io|eu|fr|be|ca|ch|uk|cn|tw|hk"
    "|txt|md|docx?|odt|pdf|xlsx?|csv|pptx?|html?|jpe?g|png|gif|mp[34]|wav|zip|py|json"
)
NAME_CHARACTER = f"[{LATIN}0-9_.+/\\\\-]"
URL_PATH = f"(?:[!#-~À-ɏ]|(?<=[/=])[{HAN}]++)*(?<![.,;:!?)])"
ADDRESS = re.compile(
    f"(?<![{LATIN}0-9])(?:(?i:https?://|ftp://|www\\.){URL_PATH}|[{LATIN}0-9]{NAME_CHARACTER}{{0,80}}"
    f"(?:@[{LATIN}0-9-]++(?:\\.[a-zA-Z0-9-]++)+"
    f"|\\.(?:{ADDRESS_SUFFIXES})(?![{LATIN}0-9])(?:/{URL_PATH})?))"
)
TONE_VOWELS, ZHUYIN = "āáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ", "\u3105-\u312f˙ˊˇˋ"
SYLLABLES = (
    f"(?=[a-zü]{{0,8}}[{TONE_VOWELS}])[a-zü{TONE_VOWELS}']++(?<=[aeiouüngr{TONE_VOWELS}])"
    "|(?:[a-z]{0,2}[aeiouüv]{1,3}(?:ng?|r)?[1-5])++"
)
# After a character or a blank: 书(shū), 书[shu1], 书（ㄕㄨ）, or bare, if no sentence follows.
READING = re.compile(
    f"(?<=[{HAN}_]) ?[(（\\[［【〔{{《] ?[{LATIN}{ZHUYIN}][{LATIN}{ZHUYIN}1-5 ':·-]{{0,60}}"
    f"[)）\\]］】〕}}》]|(?<=[{HAN}]) ?(?:(?i:{SYLLABLES})|[dlgn]e|[mb]a|men|zi|zhe|[{ZHUYIN}]++)"
    f"(?![ _]*+[{LATIN}])"
)
SPACES = re.compile(r"\s{2,}|[^\S \n]|\A\s|\s\Z")
LINE_BREAK = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")


@dataclass(frozen=True, eq=False)
class CleanedText:
    text: str
    marked: list[Span]  # spans of `text` that were bold, italic, underlined, styled or a cloze
    sources: np.ndarray = field(repr=False)  # each character's start and end in the raw text

    def get_raw_span(self, start: int, end: int) -> Span:
        """Map `text[start:end]` to a span of the raw text. An empty span maps to the start of the
        next character, so that an insertion does not separate a character from its pinyin."""
        raw_start = self.sources[start, 0] if start < len(self.text) else self.sources[-1, 1]
        return int(raw_start), int(self.sources[end - 1, 1] if start < end else raw_start)


def _normalize_variant(match: re.Match) -> str:
    return unicodedata.normalize("NFKC", match[0].translate(CHARACTER_MAP))


def _collapse_whitespace(match: re.Match) -> str:
    if match.start() == 0 or match.end() == len(match.string):
        return ""
    return "\n" * len(LINE_BREAK.findall(match[0])) or " "


def _find_edits(pattern: re.Pattern, replace: Callable[[re.Match], str], text: str) -> list[Edit]:
    return [Edit(*match.span(), replace(match)) for match in pattern.finditer(text)]


def _find_address_edits(text: str) -> list[Edit]:
    """A placeholder keeps the sentence complete. The first search is a fast prefilter."""
    return _find_edits(ADDRESS, lambda _: "URL", text) if re.search(r"\.\w|://", text) else []


STEPS: tuple[Callable[[str], Iterable[Edit]], ...] = (
    markup.find_html_edits,
    markup.find_flashcard_edits,
    markup.find_markdown_edits,
    markup.find_entity_edits,
    partial(_find_edits, INVISIBLE, lambda _: ""),
    partial(_find_edits, VARIANTS, _normalize_variant),
    _find_address_edits,
    partial(_find_edits, SPACES, _collapse_whitespace),
    partial(_find_edits, READING, lambda _: ""),
)


def _apply_edits(text: str, sources: np.ndarray, edits: Iterable[Edit]) -> tuple[str, np.ndarray]:
    """Each replacement character maps to the whole replaced span. Nested edits are ignored."""
    repeat_counts, sources, pieces, offset = np.ones(len(text), np.int32), sources.copy(), [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if start >= offset and replacement is not None and replacement != text[start:end]:
            pieces += [text[offset:start], replacement]
            repeat_counts[start:end], offset = 0, end
            repeat_counts[start], sources[start, 1] = len(replacement), sources[end - 1, 1]
    return "".join([*pieces, text[offset:]]), np.repeat(sources, repeat_counts, axis=0)


def clean_text(raw: str) -> CleanedText:
    """Remove markup and pinyin, and normalize characters and spaces. Line breaks are kept.

    >>> cleaned = clean_text("Il  paie la <b>note</b>&nbsp;!")
    >>> cleaned.text, cleaned.marked, cleaned.get_raw_span(11, 15)
    ('Il paie la note !', [(11, 15)], (15, 19))
    """
    text, raw_marked_spans = raw, []
    sources = np.arange(len(raw), dtype=np.int32)[:, None] + np.array([0, 1], np.int32)
    for step in STEPS:
        if edits := list(step(text)):
            raw_marked_spans += [
                (sources[start, 0], sources[end - 1, 1])
                for start, end, replacement in edits
                if replacement is None and start < end
            ]
            text, sources = _apply_edits(text, sources, edits)
    bounds = np.array(raw_marked_spans, np.int32).reshape(-1, 2)
    starts = sources[:, 1].searchsorted(bounds[:, 0], "right").tolist()
    spans = set(zip(starts, sources[:, 0].searchsorted(bounds[:, 1]).tolist(), strict=True))
    return CleanedText(text, sorted((start, end) for start, end in spans if start < end), sources)
