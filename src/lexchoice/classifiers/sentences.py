"""The common representation of a Chinese sentence: simplified characters, fused forms split."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, chain

from opencc import OpenCC

BLANK = "_"
NUMERALS = "0-9０-９零〇○一二两三四五六七八九十百千万亿几多数半"
# A subset of the one-character classifiers: 这里, 十分 and 一样 are ordinary words.
FUSING = "个种项家部块笔位段场条间篇套支期份件片批群对户座本张名台辆封幅枚颗所架类些次番阵下点"
FUSED = re.compile(f"([这那哪每某各整首]一?|第?[{NUMERALS}]+)(点儿|[{FUSING}])")


@dataclass(frozen=True)
class Sentence:
    document: str
    words: tuple[str, ...]
    tags: tuple[str, ...]
    heads: tuple[int, ...] = ()  # -1 for the root; empty if the sentence is not parsed

    @property
    def text(self) -> str:
        return "".join(self.words)

    def get_span(self, index: int) -> tuple[int, int]:
        """The start and end offsets in `text` of the word at `index`."""
        start = sum(map(len, self.words[:index]))
        return start, start + len(self.words[index])

    def iter_ancestors(self, index: int) -> Iterator[int]:
        for _ in self.words:  # bounded, in case a user's tree has a cycle
            if (index := self.heads[index]) < 0:
                return
            yield index

    def get_children(self, index: int) -> list[int]:
        return [child for child, head in enumerate(self.heads) if head == index]


@cache
def get_converter(direction: str) -> OpenCC:
    return OpenCC(direction)


def to_simplified(text: str) -> str:
    """Convert character by character, so that offsets are preserved."""
    return get_converter("t2s").convert(text)


def normalize_sentence(sentence: Sentence) -> Sentence:
    """Convert to simplified characters, and split fused forms such as 一个 and 这种 in two."""
    tokens = list(map(_normalize_word, sentence.words, sentence.tags, strict=True))
    last_index = [end - 1 for end in accumulate(map(len, tokens))]
    heads: list[int] = []
    for index, head in enumerate(sentence.heads):
        heads += [last_index[index]] * (len(tokens[index]) - 1)
        heads.append(last_index[head] if head >= 0 else -1)
    words, tags = zip(*chain.from_iterable(tokens), strict=True)
    return Sentence(sentence.document, words, tags, tuple(heads))


@lru_cache(maxsize=2**16)
def _normalize_word(word: str, tag: str) -> tuple[tuple[str, str], ...]:
    word = to_simplified(word)
    if (tag in ("NUM", "PRON") or word == "一些") and (match := FUSED.fullmatch(word)):
        return (match[1], "PRON" if match[1][0] in "这那哪每某各" else "NUM"), (match[2], "CLF")
    return ((word, tag),)


def make_blank_example(text: str, start: int, end: int) -> dict[str, str | int]:
    """The columns of an example. One blank replaces the classifier, whatever its length."""
    before, after = (part.replace(BLANK, "-") for part in (text[:start], text[end:]))
    blanked = before + BLANK + after
    return {"text": blanked, "start": start, "end": start + 1, "label": text[start:end]}
