"""The layout of Chinese exercises and essays: blanks, filled-in blanks, spaces and line wraps."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lexchoice.classifiers.inventory import CLASSIFIERS
from lexchoice.classifiers.sentences import BLANK, NUMERALS, to_simplified
from lexchoice.models.chinese.slots import is_cued
from lexchoice.models.chinese.words import WordList
from lexchoice.tools.io.cleaning import CleanedText
from lexchoice.tools.io.markup import HAN, LATIN

OPENING, CLOSING, LINE = "(（【〔〖［\\[{｛<＜〈", ")）】〕〗］\\]}｝>＞〉", "_＿﹍﹎﹏□▢◻"
TYPED_BLANK = re.compile(f"[{OPENING}][{LINE} ?？]*+[{CLOSING}]|[{LINE}](?: ?[{LINE}])*+")
IMPLICIT_BLANK = re.compile(f" ?[-—―－─….·]{{2,}}+ ?(?=[{HAN}])| (?=[{HAN}])")
NUMBERED = re.compile(r"(?:[(（]\d\d?[)）]|[①-⑳]|_\d\d?) ?_|_ ?(?:[(（]\d\d?[)）]|[①-⑳])")
CHOICES = re.compile(f"_ ?[{OPENING}]([^_{OPENING}{CLOSING}]{{1,30}})[{CLOSING}]")
# A blank between Latin words belongs to the sentence's pinyin or its translation.
GLOSS_BLANK = re.compile(
    f"(?:(?<=[{LATIN}]) ?_| ?(?<![{HAN}\\d])(?<![{HAN}\\d] )_(?= ?[{LATIN}]))(?! ?[{HAN}])"
)
NON_CHINESE = re.compile(f"[^{HAN}_，。！？]+")
SPACES = re.compile(f"(?<=[{HAN}_])\\s+|\\s+(?=[{HAN}_])")

# A lookahead, because one underscore can close an empty blank and open a filled one.
FILLED_BLANK = re.compile(
    f"(?=( ?[{OPENING}{LINE}][{LINE} ]{{0,30}}+)([{HAN}\\d]{{1,6}}+)"
    f"([{LINE} ]{{0,30}}[{CLOSING}{LINE}] ?))"
)
WORD_SPACE = re.compile(f"(?<=[{HAN}]) (?=[{HAN}])")
# A line may wrap after a character, a digit or a comma, but not before a heading such as 二、.
WRAP = re.compile(f"(?<=[{HAN}\\d，、])\\n(?=[{HAN}，、。])(?![{NUMERALS}]+[、．.])")
SENTENCE_END = re.compile("[。！？]")
MIN_LINE_LENGTH, FULL_LINE_LENGTH = 5, 20  # a line under the first may be a heading


def normalize_blanks(cleaned: CleanedText) -> str:
    """The Chinese sentence alone, with a `_` for each blank however it was typed.

    >>> from lexchoice.tools.io.cleaning import clean_text
    >>> normalize_blanks(clean_text("三（ ）书 (sān ___ shū)"))
    '三_书'
    """
    text, has_typed_blank = cleaned.text, bool(TYPED_BLANK.search(cleaned.text))
    for start, end in reversed(cleaned.marked):
        content = cleaned.text[start:end].strip()
        is_blank = not content or (not has_typed_blank and to_simplified(content) in CLASSIFIERS)
        if is_blank and text[start:end] == cleaned.text[start:end]:
            text = text[:start] + BLANK + text[end:]

    def replace_implicit_blank(match: re.Match) -> str:
        """Dashes, dots or several spaces are a blank only after a numeral or a demonstrative."""
        start, end = cleaned.get_raw_span(*match.span())
        return BLANK if end - start > 1 and is_cued(simplified, match.start()) else match[0]

    if not TYPED_BLANK.search(text):
        simplified = to_simplified(text)
        text = IMPLICIT_BLANK.sub(replace_implicit_blank, text)
    text = CHOICES.sub(_remove_choices, NUMBERED.sub(BLANK, TYPED_BLANK.sub(BLANK, text)))
    if re.search(f"[{HAN}]", text):
        text = NON_CHINESE.sub(_remove_gloss, GLOSS_BLANK.sub(" \0 ", text))
    return SPACES.sub("", text)


def _remove_choices(match: re.Match) -> str:
    """A worksheet may offer classifiers after the blank: 一_（本/张）书."""
    choices = re.findall(f"[{HAN}]+", to_simplified(match[1]))
    return BLANK if set(choices) <= CLASSIFIERS else match[0]


def _remove_gloss(match: re.Match) -> str:
    is_gloss = "\0" in match[0] or len(re.findall(f"[{LATIN}]+", match[0])) > 3
    return "" if is_gloss else match[0]


def find_layout_offsets(text: str, words: WordList) -> set[int]:
    """The offsets of the characters that interrupt a sentence of simplified text: spaces between
    words, the breaks of wrapped lines, and the brackets or underscores around a pupil's answer."""
    offsets = {match.start() for match in WORD_SPACE.finditer(text)}
    for match in FILLED_BLANK.finditer(text):
        if _is_answer(text[max(match.start() - 3, 0) : match.start()], match[2], words):
            offsets |= {*range(*match.span(1)), *range(*match.span(3))}
    return offsets | set(_find_wraps(text, words))


def _is_answer(before: str, content: str, words: WordList) -> bool:
    """A classifier after its numeral, or a misspelling of one; but not the 二 of 三（二）班."""
    return any(
        content[index:] in CLASSIFIERS or content[index:] in words.confusable
        for index in range(len(content))
        if is_cued(before + content, len(before) + index)
    ) and not re.fullmatch(f"[{NUMERALS}]+(?<!两)", content)


def _find_wraps(text: str, words: WordList) -> Iterator[int]:
    """A line break is a wrap if it splits a numeral from the rest of its phrase, or if its line is
    full. A short line counts as full if the sentence ends on a line that is no longer."""
    lines = [(match.end(), match[0]) for match in re.finditer("^.*", text, re.MULTILINE)]
    has_punctuation, next_wraps = bool(SENTENCE_END.search(text)), False
    for (_, next_line), (offset, line) in pairwise(reversed(lines)):
        if end := SENTENCE_END.search(next_line):
            is_full = len(line) >= max(end.end(), MIN_LINE_LENGTH)
        else:
            is_full = next_wraps and abs(len(line) - len(next_line)) <= 1
        next_wraps = bool(WRAP.match(text, offset)) and (
            is_full
            or (has_punctuation and len(line) >= FULL_LINE_LENGTH)
            or line[-1] + next_line[0] in ("十二", "第二")
            or (is_cued(line, len(line)) and words.find_next_word(next_line, 0) in CLASSIFIERS)
        )
        if next_wraps:
            yield offset
