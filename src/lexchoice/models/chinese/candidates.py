"""The spans of a sentence where a classifier could be wrong, missing or redundant.

They are generated generously. Only the choice between 二 and 两 is decided here, by rule.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lexchoice.classifiers.inventory import CLASSIFIERS, GENERAL, MEASURES
from lexchoice.classifiers.sentences import BLANK, NUMERALS
from lexchoice.models.chinese.inventory import SELF_COUNTING
from lexchoice.models.chinese.predictor import Blank
from lexchoice.models.chinese.slots import SlotFinder
from lexchoice.models.chinese.words import ENDS_PHRASE, NOUN, WordList

CLASSIFIER_KINDS = "general", "wrong"  # 个, or another classifier, is written
MODEL_KINDS = *CLASSIFIER_KINDS, "missing", "misspelt", "extra"  # judged by the error detector
CONTEXT_BEFORE, CONTEXT_AFTER = 8, 12  # characters that BERT reads
DETERMINERS = "这那哪每某各整"
COUNTER = re.compile(
    f"(?:[0-9０-９一二两三四五六七八九十百千万亿几半]+[多余]?|多少|[{DETERMINERS}])"
    f"(?![{NUMERALS}])(?=[一-鿿])"
)
COUNTER_END = re.compile(f"第?[{DETERMINERS}]?[{NUMERALS}]*(?:(?<=多)少)?$")
COUNTING_WORD = re.compile(f"[第好{DETERMINERS}]?[{NUMERALS}]*余?|多少")
# Before these 二 is right: it means "second", or is the polite 二位, or weighs and measures.
TAKES_ER = MEASURES | set("级等层班期路线代手名部类队组届任册卷章版季度位胎环声面则角刻列排")
FOR_LIANG = re.compile(f"(?<![{NUMERALS}第初周期拜路之其点.])二(?!年[级制]|次[大世元方函])")
FOR_ER = re.compile("(?<=[第十])两|两(?=十)")
# 俩 and 仨 contain 个 already, so a classifier needs the plain numeral.
OTHER_NUMERAL = {"二": "两", "两": "二", "俩": "两", "仨": "三"}

type Match = tuple[str, int, int]  # kind, start, end


class Candidate(NamedTuple):
    sentence: int  # the index of its sentence
    kind: str  # the error that it could be: one of MODEL_KINDS, or "numeral"
    start: int
    end: int
    written: str = ""  # once, even if the span doubles it (一本本)
    noun: str = ""
    listed: str = ""  # the noun's classifiers in CC-CEDICT, separated by spaces
    counter: str = ""  # the numeral or demonstrative before it; # stands for a number over two
    previous: str = ""  # the character before the counter
    following: str = ""  # the word after the span
    host: str = ""  # the word, other than a numeral, that holds the character before a gap
    before: str = ""  # BERT's left context
    after: str = ""  # and its right context

    @property
    def blank(self) -> Blank:
        return Blank(self.before + BLANK + self.after, len(self.before))

    @property
    def repeat_count(self) -> int:
        """2 for a doubled classifier, else 1."""
        return (self.end - self.start) // len(self.written) if self.written else 1


def find_candidates(
    text: str, finder: SlotFinder, words: WordList, sentence: int = 0
) -> list[Candidate]:
    """In a sentence of simplified characters, by start offset. The context of a classifier with a
    noun masks the other uses of that classifier, because BERT would copy a repeated error."""
    slots, repeats, candidates = dict(finder(text)), defaultdict(list), []
    for start, end in slots.items():
        if end - start == 1:
            repeats[text[start]].append(start)
    matches = [*_match_slots(text, slots, words), *_match_gaps(text, slots, words)]
    for kind, start, end in matches + list(_match_numerals(text, slots, words)):
        written = text[start : slots.get(start, end) if kind in CLASSIFIER_KINDS else end]
        noun = _find_noun(text, (kind, start, end), slots, words)
        left, right = max(start - CONTEXT_BEFORE, 0), end + CONTEXT_AFTER
        context = [*text[left:right].replace(BLANK, "-")]
        offsets = repeats[written] if noun else []
        for offset in offsets[bisect_left(offsets, left) : bisect_left(offsets, right)]:
            context[offset - left] = BLANK
        counter = COUNTER_END.findall(text, left, start)[0]
        candidate = Candidate(
            *(sentence, kind, start, end, written, noun),
            listed=words.dictionary.get(noun, ""),
            counter=re.sub(f"(?![一两几半多]$)[{NUMERALS}]+$", "#", counter),
            previous=text[left : start - len(counter)][-1:],
            following=words.find_next_word(text, end),
            host=_find_host(text, start, words) if kind in ("missing", "misspelt") else "",
            before="".join(context[: start - left]),
            after="".join(context[end - left :]),
        )
        candidates.append(candidate)
    return sorted(candidates, key=lambda candidate: candidate.start)


def _find_noun(text: str, match: Match, slots: dict[int, int], words: WordList) -> str:
    kind, start, end = match
    if kind == "numeral":
        return words.find_noun(text, end, slots.get(end, end))
    if kind == "extra" and start in slots:
        second = _find_classifier(text, end, words)
        is_counted = second in SELF_COUNTING
        return second if is_counted else words.find_noun(text, end, end + len(second)) or second
    return words.find_noun(text, start, end)


def _find_classifier(text: str, start: int, words: WordList) -> str:
    """The word at `start` if it is a classifier, even one that is joined to its noun (本书)."""
    word = words.find_next_word(text, start)
    if word in CLASSIFIERS:
        return word
    return word[0] if word[:1] in words.get_classifiers(word[1:]) else ""


def _match_slots(text: str, slots: dict[int, int], words: WordList) -> Iterator[Match]:
    """Of two classifiers in a row, 个 may be extra (三个年), or else the second (这些本书)."""
    for start, end in slots.items():
        written, following = text[start:end], _find_classifier(text, end, words)
        is_doubled = following == written and text[start - 1 : start] == "一"
        yield "general" if written == GENERAL else "wrong", start, end + is_doubled * len(written)
        if following and not is_doubled:
            if written == GENERAL:
                yield "extra", start, end
            elif end not in slots and written == "些":
                yield "extra", end, end + len(following)


def _match_gaps(text: str, slots: dict[int, int], words: WordList) -> Iterator[Match]:
    """After a numeral or a demonstrative. What looks like a classifier there may be the noun
    (这课很难), or the start of it (这节目)."""
    for counter in COUNTER.finditer(text):
        offset = counter.end()
        following = words.find_next_word(text, offset)
        is_noun = words.get_role(following) == NOUN or following in words.dictionary
        if offset in slots:
            if is_noun and (
                offset + len(following) > slots[offset] or not _has_noun(text, offset, slots, words)
            ):
                yield "missing", offset, offset
        elif following and (is_noun or not _find_host(text, offset, words)):
            is_numeral = counter[0] not in "这那" and not _find_host(text, offset, words)
            if words.find_noun(text, offset, offset) or (
                is_numeral and following not in ENDS_PHRASE
            ):
                yield "missing", offset, offset
            if len(following) == 1 and words.find_noun(text, offset, offset + 1):
                yield "misspelt", offset, offset + 1


def _has_noun(text: str, start: int, slots: dict[int, int], words: WordList) -> bool:
    """Whether the classifier at `start` has a noun, or needs none."""
    written = text[start : slots[start]]
    return written in SELF_COUNTING or bool(words.find_noun(text, start, slots[start]))


def _find_host(text: str, offset: int, words: WordList) -> str:
    """The word that holds the character before `offset` (统一, 一定); "" if that is a counter."""
    end = max(offset - 4, 0)
    for word in words.segment(text[end : offset + 5]):
        if (end := end + len(word)) >= offset:
            break
    return "" if end == offset and COUNTING_WORD.fullmatch(word) else word


def _match_numerals(text: str, slots: dict[int, int], words: WordList) -> Iterator[Match]:
    for start, end in slots.items():
        if start and text[start:end] not in TAKES_ER and FOR_LIANG.match(text, start - 1):
            yield "numeral", start - 1, start
    for numeral in FOR_ER.finditer(text):
        start, end = numeral.span()
        is_counting = (end in slots and text[end] not in "重") or text[start - 1 : start] == "第"
        if is_counting or (text[end : end + 1] == "十" and start not in slots):
            yield "numeral", start, end
    for numeral in re.finditer("(?<!伎)[俩仨]", text):
        word = _find_classifier(text, end := numeral.end(), words)
        # After a pronoun, 俩 is a subject and the next word may be a verb: 他俩把门关了.
        is_counting = text[end - 2 : end - 1] not in [*"我你他她它咱们"] and (
            word in words.get_classifiers(words.find_noun(text, end, end + len(word)))
        )
        if word == GENERAL or is_counting:
            yield "numeral", *numeral.span()
