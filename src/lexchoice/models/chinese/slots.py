"""Finding the classifiers in raw text, a user's or a corpus's, with no tagger."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from lexchoice.classifiers.inventory import PROVISION, is_year
from lexchoice.classifiers.sentences import BLANK, NUMERALS

type Span = tuple[int, int]

# What a classifier follows: a numeral or a demonstrative, then perhaps a size (一大群).
CUE = re.compile(f"(?:[{NUMERALS}这那哪每某各整首余][大小]?|多少|若干) ?$")
SENTENCE = re.compile(r"[^\s。！？][^\n。！？]*[。！？]*[”」』]?")
MIN_COUNT, MIN_PRECISION = 2, 0.85  # of a learned pattern
# An exception hides every slot that it matches, and a tagging error (两本书 as one word) repeats.
MIN_EXCEPTION_COUNT = 6


def is_cued(text: str, start: int) -> bool:
    return bool(CUE.search(text, max(start - 3, 0), start))


@cache
def _compile_first_characters(words: frozenset[str]) -> re.Pattern[str]:
    return re.compile(f"[{re.escape(''.join({word[0] for word in words}))}]")


def _match_classifiers(text: str, classifiers: frozenset[str]) -> Iterator[Span]:
    """At each character, the longest classifier that starts there, unless it ends a provision."""
    provisions = {match.end() for match in PROVISION.finditer(text)}
    for first in _compile_first_characters(classifiers).finditer(text):
        start = first.start()
        for end in range(min(start + 4, len(text)), start, -1):
            if text[start:end] in classifiers and end not in provisions:
                yield start, end
                break


def _make_patterns(text: str, start: int, end: int) -> list[str]:
    """A candidate with its neighbours, such as 十[分] or 统一[_]. The first has one before it."""
    before, word, after = text[max(start - 2, 0) : start], text[start:end], text[end : end + 2]
    previous, cued = before[-1:], "#" if is_cued(text, start) else ""
    return [
        f"{previous}[{word}]",
        f"{before}[{word}]",
        f"{before}[_]",
        f"{previous}[{word}]{after[:1]}",
        f"{cued}[{word}]{after[:1]}",
        f"{cued}[{word}]{after}",
    ]


def _select_reliable(outcomes: Iterable[tuple[str, bool]], min_count: int) -> frozenset[str]:
    """The patterns that are correct at least `min_count` times, with `MIN_PRECISION`."""
    counts = Counter(outcomes)
    return frozenset(
        pattern
        for (pattern, agrees), count in counts.items()
        if agrees and count >= max(min_count, MIN_PRECISION * (count + counts[pattern, False]))
    )


def _learn_exceptions(accepted: list[tuple[list[str], str, bool]]) -> frozenset[str]:
    """From each accepted candidate's patterns, its word, and whether it is a classifier."""
    matches = [(p, word, is_slot) for patterns, word, is_slot in accepted for p in set(patterns)]
    outcomes = ((pattern, not is_slot) for pattern, _, is_slot in matches)
    exceptions = _select_reliable(outcomes, MIN_EXCEPTION_COUNT)
    # 统一[_] must have hidden several words; 是十[_] from 是十分 alone would hide 是十本书.
    words = Counter(pattern for pattern, _ in {match[:2] for match in matches})
    exceptions -= {p for p in exceptions if f"[{BLANK}]" in p and words[p] < 3}
    # 一[堂] would hide 一堂课, and 聚一[堂] or 一[堂]。 explain the cases that gave it.
    unexplained = {
        patterns[0]
        for patterns, _, is_slot in accepted
        if not is_slot and exceptions.isdisjoint(set(patterns) - {patterns[0]})
    }
    return exceptions - ({patterns[0] for patterns, _, _ in accepted} - unexplained)


@dataclass(frozen=True)
class SlotFinder:
    """A classifier follows a cue, or matches one of the `openers` (是[个]), unless it matches one
    of the `exceptions`, which are mostly parts of other words (十[分], 一[起])."""

    classifiers: frozenset[str]
    openers: frozenset[str]
    exceptions: frozenset[str]

    @classmethod
    def learn(
        cls, classifiers: Iterable[str], tagged: Iterable[tuple[str, Collection[Span]]]
    ) -> SlotFinder:
        """From sentences, each with the spans of its classifiers."""
        names = frozenset(classifiers)
        cases = [
            (text, span, span in spans)
            for text, spans in tagged
            for span in _match_classifiers(text, names)
        ]
        uncued = [
            (_make_patterns(text, *span)[0], is_slot)
            for text, span, is_slot in cases
            if not is_cued(text, span[0])
        ]
        permissive = cls(names, _select_reliable(uncued, MIN_COUNT), frozenset())
        accepted = [
            (_make_patterns(text, *span), text[slice(*span)], is_slot)
            for text, span, is_slot in cases
            if permissive._accepts(text, *span)
        ]
        return cls(names, permissive.openers, _learn_exceptions(accepted))

    def _accepts(self, text: str, start: int, end: int) -> bool:
        has_opener = f"{text[max(start - 1, 0) : start]}[{text[start:end]}]" in self.openers
        return (
            (has_opener or is_cued(text, start))
            and not is_year(text, start, end)
            and self.exceptions.isdisjoint(_make_patterns(text, start, end))
        )

    def __call__(self, line: str) -> list[Span]:
        """The spans of the classifiers in a line of simplified text."""
        spans: list[Span] = []
        for start, end in _match_classifiers(line, self.classifiers):
            # In 二两酒 the 两 is a measure, and in 一两个 it is a numeral.
            is_numeral = line[start:end] == "两" and line[end : end + 1] in self.classifiers
            is_disjoint = not spans or start >= spans[-1][1]
            if is_disjoint and not is_numeral and self._accepts(line, start, end):
                spans.append((start, end))
        return spans
