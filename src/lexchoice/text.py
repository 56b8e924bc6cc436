"""Normalisation and tokenisation, the same for every corpus and every user's file."""

import re
import unicodedata
from functools import cache, lru_cache

ACCENTS = re.compile("[\u0300-\u036f]")
WORD = re.compile(r"\w+")
LETTER = r"[^\W_¹²³⁰-⁹]"  # or digit; a footnote's number and emphasis are no part of a word


def normalize_text(text: str) -> str:
    """Composed accents, straight apostrophes and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())


def strip_accents(text: str) -> str:
    return ACCENTS.sub("", unicodedata.normalize("NFD", text))


def fold_text(text: str) -> str:
    """Lower case without accents, so that Hansard and Europarl share one vocabulary."""
    return strip_accents(text.lower()).replace("œ", "oe")


@lru_cache(maxsize=2**14)
def tokenize(sentence: str) -> tuple[str, ...]:
    """
    >>> tokenize("L’accusé s'est tu.")
    ('l', 'accuse', 's', 'est', 'tu')
    """
    return tuple(WORD.findall(fold_text(sentence)))


def split_words(text: str) -> tuple[str, ...]:
    """As `tokenize`, but accents are kept."""
    return tuple(WORD.findall(unicodedata.normalize("NFC", text).lower()))


@cache
def compile_phrases(*phrases: str) -> re.Pattern[str]:
    """A case-insensitive pattern for the phrases as whole words. The longest match wins.

    >>> compile_phrases("note", "note de frais").search("Ma Note de frais.")[0]
    'Note de frais'
    """
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    alternatives = "|".join(r"\W+".join(split_words(phrase)) for phrase in ordered)
    return re.compile(rf"(?<!{LETTER})(?:{alternatives or '(?!)'})(?!{LETTER})", re.IGNORECASE)
