"""Matching a fixed expression around a word, in any inflection."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from lexchoice.text import fold_text

TOKEN = re.compile(r"\w+|[^\w\s'‐‑-]")  # no expression spans a punctuation mark
MAX_CHARACTERS = 70  # on either side of the word
# Words that vary within an expression, by the word that stands for them.
VARIANTS = {
    "de": "d du des",
    "à": "à au aux",
    "le": "la l les",
    "que": "qu",
    "son": "mon ton ma ta sa mes tes ses notre votre leur nos vos leurs",
    "se": "me te m t s nous vous",
}
CANONICAL = {word: name for name, words in VARIANTS.items() for word in words.split()}
# These may follow the verb: *il ne fait pas l'affaire*, *fera-t-il l'affaire*.
INSERTIONS = frozenset(
    [
        "pas",
        "plu",
        "jamai",
        "bien",
        "tre",
        "toujour",
        "vraiment",
        "je",
        "tu",
        "il",
        "elle",
        "on",
        "se",
        "moi",
        "toi",
    ]
)
REFLEXIVE_REACH = 4  # words before the verb: *je ne m'en suis pas rendu compte*
type Tokens = tuple[str, ...]


@lru_cache(maxsize=2**15)
def _normalize_token(token: str) -> str:
    folded = fold_text(token)
    return CANONICAL.get(token.lower()) or (folded.rstrip("sx") if len(folded) > 3 else folded)


def _tokenize(text: str) -> Tokens:
    return tuple(map(_normalize_token, TOKEN.findall(text)))


@cache
def split_tokens(expression: str) -> Tokens:
    """Without case, accents and plural endings, and with one word for each set of `VARIANTS`.

    >>> split_tokens("À leurs places, d'accord")
    ('à', 'son', 'place', ',', 'de', 'accord')
    """
    return _tokenize(expression)


def filter_expressions(
    expressions: Iterable[str], text: str, start: int, end: int, verb_forms: Mapping[str, str]
) -> list[str]:
    """The `expressions` that the word at `start:end` is part of. `verb_forms` has the normalised
    forms of each verb that can begin one, separated by spaces."""
    before = _tokenize(text[max(start - MAX_CHARACTERS, 0) : start])
    tokens = *before, *_tokenize(text[start : end + MAX_CHARACTERS])
    accented = tuple("à" if token == "a" else token for token in tokens)  # it is often typed so
    return [
        expression
        for expression in expressions
        for reading in dict.fromkeys([tokens, accented])
        if split_tokens(expression)[-1] in reading
        and _is_match(split_tokens(expression), reading, len(before), verb_forms)
    ]


def _is_match(pattern: Tokens, tokens: Tokens, index: int, verb_forms: Mapping[str, str]) -> bool:
    """Whether `pattern` matches some of the `tokens`, including the one at `index`."""
    is_reflexive = pattern[0] == "se" and not verb_forms.keys().isdisjoint(pattern[1:2])
    head, rest = pattern[is_reflexive], pattern[is_reflexive + 1 :]
    heads = {head, *verb_forms.get(head, "").split()}
    for first in (i for i, token in enumerate(tokens[: index + 1]) if token in heads):
        second = first + 1
        while (
            head in verb_forms
            and tokens[second : second + len(rest)] != rest
            and INSERTIONS.intersection(tokens[second : second + 1])
        ):
            second += 1
        if (
            tokens[second : second + len(rest)] == rest
            and (index == first or second <= index < second + len(rest))
            and (not is_reflexive or "se" in tokens[max(first - REFLEXIVE_REACH, 0) : second])
        ):
            return True
    return False
