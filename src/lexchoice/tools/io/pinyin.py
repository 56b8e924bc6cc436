"""The pinyin or zhuyin that a text has beside a character, so that a correction can replace it."""

import re
from typing import NamedTuple

from lexchoice.tools.io.cleaning import TONE_VOWELS, ZHUYIN, CleanedText

VOWELS = f"aeiouüv{TONE_VOWELS}"
# A reading may be of a whole word, as in 一条(yì tiáo). Its last syllable is the character's.
ANNOTATION = re.compile(
    r"(?P<prefix>(?:</rb>)?(?:<rp>[^<]*</rp>)?<rt>| ?[(（\[［【〔{《] ?| ?)"
    f"(?P<earlier>[a-zü{TONE_VOWELS}1-5 ']*?|[{ZHUYIN} ]* )"
    f"(?P<syllable>(?:[zcs]h|[b-df-hj-np-tw-z])?[{VOWELS}]{{1,3}}(?:ng?|r)?[1-5]?|[{ZHUYIN}]+)"
    f"(?![a-zü{TONE_VOWELS}1-5']| [a-z{TONE_VOWELS}{ZHUYIN}])"
    r"(?P<suffix> ?[)）\]］】〕}》]|</rt>(?:<rp>[^<]*</rp>)?|)",
    re.IGNORECASE,
)


class Annotation(NamedTuple):
    end: int  # in the raw text; it starts right after its character
    prefix: str
    syllable: str
    suffix: str

    def respell(self, pinyin: str) -> str:
        """This annotation with another syllable, given with tone marks, in the same notation."""
        from pypinyin import Style
        from pypinyin.style import convert

        if self.syllable[-1].isdigit():
            pinyin = convert(pinyin, Style.TONE3, strict=True)
        elif re.match(f"[{ZHUYIN}]", self.syllable):
            pinyin = convert(pinyin, Style.BOPOMOFO, strict=True)
        return self.prefix + pinyin + self.suffix


def find_annotation(
    raw: str, cleaned: CleanedText, offset: int, is_template: bool
) -> Annotation | None:
    """The reading that cleaning removed after `cleaned.text[offset]`. As a template for another
    character (`is_template`), it loses the syllables of earlier characters."""
    start = int(cleaned.sources[offset, 1])
    end = int(cleaned.sources[offset + 1, 0]) if offset + 1 < len(cleaned.text) else len(raw)
    if not (match := ANNOTATION.match(raw, start, end)):
        return None
    prefix = match["prefix"] + ("" if is_template else match["earlier"])
    return Annotation(match.end(), prefix, match["syllable"], match["suffix"])
