"""Segmenting raw text and finding a counted noun, with a word list and no parser."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lexchoice.classifiers.inventory import GENERAL

NOUN, MODIFIER = "n", "m"
DEGREES = "很", "非常", "比较", "最", "好", "新"  # modifiers, though a corpus tags them otherwise
MAX_WORD_LENGTH = 4
UNKNOWN_COST = 14.0  # of a character that is not a word: the log of a rank over a million
PHRASE = re.compile("[一-鿿0-9A-Za-z“”「」、]{0,14}")
# A counted phrase has ended by one of these, and none of them starts one.
ENDS_PHRASE = frozenset("是就也都还又才却了吗呢吧啊而但则之时一二两三四五六七八九十")


@dataclass(frozen=True, eq=False)
class WordList:
    roles: Mapping[str, str]  # NOUN, MODIFIER or "" for each word, the most frequent first
    dictionary: Mapping[str, str]  # the classifiers that CC-CEDICT lists, separated by spaces
    confusable: Mapping[str, str]  # for a character, the classifiers that it sounds or looks like

    @cached_property
    def _costs(self) -> dict[str, float]:
        return {word: math.log(rank) for rank, word in enumerate(self.roles, 20)}

    def segment(self, text: str) -> list[str]:
        """The most probable words, if a word's frequency falls with its rank (Zipf's law).

        >>> WordList(dict.fromkeys(["年", "中文", "年中", "文"], ""), {}, {}).segment("年中文")
        ['年', '中文']
        """
        costs, best = self._costs, [(0.0, 0)]
        for end in range(1, len(text) + 1):
            options = [(best[-1][0] + costs.get(text[end - 1], UNKNOWN_COST), end - 1)]
            for start in range(max(end - MAX_WORD_LENGTH, 0), end - 1):
                if cost := costs.get(text[start:end]):
                    options.append((best[start][0] + cost, start))
            best.append(min(options))
        words, end = [], len(text)
        while end:
            words.append(text[best[end][1] : end])
            end = best[end][1]
        return words[::-1]

    def segment_phrase(self, text: str, start: int) -> list[str]:
        return _segment_memoized(self, PHRASE.match(text, start)[0])  # type: ignore[index]

    def find_next_word(self, text: str, start: int) -> str:
        return "".join(self.segment_phrase(text, start)[:1])

    def get_role(self, word: str) -> str:
        return MODIFIER if word in DEGREES else self.roles.get(word, NOUN)

    def get_classifiers(self, noun: str) -> list[str]:
        return self.dictionary.get(noun, "").split()

    def find_noun(self, text: str, start: int, end: int) -> str:
        """The noun that a classifier at `start:end` counts, or "". It ends a compound. In
        这本书的作者 it is before 的, and in 一本中国的书 after it."""
        noun, expects_noun, is_definite = "", True, text[start - 1 : start] in "这那每"
        written, previous = text[start:end], ""
        for word in self.segment_phrase(text, end):
            role, is_listed = self.get_role(word), word in self.dictionary
            fits_noun = written != GENERAL and written in self.get_classifiers(noun)
            is_final = noun and (is_definite or fits_noun)
            if word in ENDS_PHRASE or (word == "的" and (is_final or not previous)):
                break
            if word == "的":
                expects_noun = True
            elif expects_noun and (role == NOUN or (not noun and not role and is_listed)):
                if len(word) == 1 and not previous and is_listed:
                    return word  # 一个人, 这件事: so short a noun seldom starts a compound
                is_suffix = len(word) == 1 and noun == previous and not self.get_classifiers(word)
                noun = noun if word < "一" else noun + word if is_suffix else word
            elif role != MODIFIER:
                if noun:
                    break
                expects_noun = False
            previous = word
        return noun.removesuffix("们")


# Finding a candidate asks for the same phrase several times.
_segment_memoized = lru_cache(maxsize=64)(WordList.segment)
