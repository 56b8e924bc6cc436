"""Finding the listed words in a text, and the occurrences that have no literal sense."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from lexchoice.languages import Language, get_language
from lexchoice.models.french.expression_matching import filter_expressions
from lexchoice.text import LETTER, compile_phrases, split_words, strip_accents

if TYPE_CHECKING:
    from lexchoice.wordlist import PartialCognate

CONTEXT_CHARACTERS = 300  # on either side, searched for an expression or another language
MAX_ACRONYM_LENGTH = 3
TOKEN = re.compile(f"{LETTER}+")
# client·e·s, client.e.s, client-e-s, client(e)s, directeur·rice·s
FEMININE = "(?:[lnt]?e|[svf]e|t?rice|euse|ère|i?enne)"
INCLUSIVE_SUFFIX = re.compile(
    rf"(?:[·•⋅.‐‑-](?!le\b){FEMININE}(?:[·•⋅.‐‑-]?s)?|[·•⋅]le|\({FEMININE}s?\)(?:s|\(s\))?)(?!\w)"
)


class Occurrence(NamedTuple):
    word: str
    start: int
    end: int
    skip_reason: str  # empty if the model should answer
    gloss: str = ""  # of the fixed expression that it is part of


class WordEntry(NamedTuple):
    """A listed word, in a form that needs neither pydantic nor a lexicon."""

    definition: Mapping[str, Any]  # the `PartialCognate` as JSON
    spellings: Mapping[str, str]  # from each form as typed to that form with its accents
    expressions: Mapping[str, str]  # each with its gloss, which may be empty

    @property
    def cognate(self) -> str:
        return self.definition["cognate"]


def list_spellings(forms: Sequence[str], language: Language) -> dict[str, str]:
    """A form without its accents does not count if it is a short stop word (*sûr*, *sur*)."""
    return {form: form for form in forms} | {
        typed: form
        for form in forms
        for typed in language.get_typed_spellings(form)
        if typed != form and (len(typed) > 3 or typed not in language.stop_words)
    }


@dataclass(frozen=True)
class OccurrenceFinder:
    language: Language
    words: Mapping[str, WordEntry]
    native_stop_words: frozenset[str]
    foreign_stop_words: frozenset[str]
    verb_forms: Mapping[str, str] = field(default_factory=dict)  # for `filter_expressions`
    names: frozenset[str] = frozenset()  # forms that are names even at the start of a sentence

    @classmethod
    def from_words(cls, words: Sequence[PartialCognate], languages: tuple[str, str]) -> Self:
        """With the lexicon's forms and the listed expressions, and no dictionary."""
        language = get_language(languages[0])
        others = map(get_language, {languages[1], *language.neighbours} - {language.code})
        entries = {
            word.french: WordEntry(
                word.model_dump(mode="json"),
                list_spellings([*language.get_inflections(word.french), *word.forms], language),
                dict.fromkeys(word.expressions, ""),
            )
            for word in words
        }
        foreign = frozenset(
            word for other in others for word in other.get_distinctive_words(language)
        )
        return cls(language, entries, language.stop_words, foreign)

    @cached_property
    def _word_by_form(self) -> dict[str, str]:
        """Of the words that share a form, the form itself takes precedence, then the shortest: the
        model of *reste* knows *je reste* too."""
        words = sorted(self.words, key=lambda word: (-len(word), word))
        forms = {form: word for word in words for form in self.words[word].spellings}
        forms |= {word: word for word in words}
        return {_join_words(form): word for form, word in forms.items()}

    @cached_property
    def _phrases(self) -> list[str]:
        return [form for form in self._word_by_form if " " in form]

    def resolve_word(self, typed: str) -> str | None:
        """The listed word of which `typed` is a form, with or without accents."""
        unaccented = {_join_words(strip_accents(word)): word for word in self.words}
        return (unaccented | self._word_by_form).get(_join_words(typed))

    def find_occurrences(self, sentence: str, word: str | None = None) -> Iterator[Occurrence]:
        """Of `word`, or of every listed word. Of overlapping matches the longest is kept."""
        if word:
            matches = list(compile_phrases(*self.words[word].spellings).finditer(sentence))
        else:  # one pattern of all forms would be slow
            matches = [m for m in TOKEN.finditer(sentence) if m[0].lower() in self._word_by_form]
            matches += compile_phrases(*self._phrases).finditer(sentence)
        end = 0
        for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
            listed = word or self._word_by_form.get(_join_words(match[0]))
            if listed and match.start() >= end:
                suffix = INCLUSIVE_SUFFIX.match(sentence, match.end())
                end = suffix.end() if suffix and self.language.code == "fr" else match.end()
                yield self.describe_occurrence(listed, sentence, match.start(), end)

    def find_expression(self, word: str, sentence: str, start: int, end: int) -> str | None:
        """The longest expression that the word at `start:end` is part of; a glossed one first."""
        glosses = self.words[word].expressions
        matches = filter_expressions(glosses, sentence, start, end, self.verb_forms)
        return max(matches, key=lambda e: (bool(glosses[e]), len(split_words(e)), e), default=None)

    def describe_occurrence(self, word: str, sentence: str, start: int, end: int) -> Occurrence:
        before = sentence[max(start - CONTEXT_CHARACTERS, 0) : start]
        form, after = sentence[start:end], sentence[end : end + CONTEXT_CHARACTERS]
        suffix, reason, gloss = re.match(r"[-‐‑_]([^\W_]+)", after), "", ""
        if self._is_foreign(split_words(f"{before} {after}")):
            reason = "the sentence seems to be in another language"
        elif expression := self.find_expression(word, sentence, start, end):
            gloss = self.words[word].expressions[expression]
            reason = f"part of the fixed expression “{expression}”"
        elif re.search(r"[^\W_][-‐‑_]$", before[-2:]) or (
            suffix and suffix[1].lower() not in self.language.clitics
        ):
            reason = "part of a compound, which has its own meaning"
        elif self._is_name(before, form, after) or self._is_acronym(before, form):
            reason = "seems to be a name"
        return Occurrence(word, start, end, reason, gloss)

    def _is_foreign(self, context: Sequence[str]) -> bool:
        foreign_count = sum(token in self.foreign_stop_words for token in context)
        native = (strip_accents(token) in self.native_stop_words for token in context)
        return foreign_count > 0 and foreign_count > sum(native)

    def _is_acronym(self, before: str, form: str) -> bool:
        """Capitals also mark emphasis (*le LIT*, *il a MIS*), so more is needed: parentheses, or
        a determiner before what would be an inflection (*aux USA*)."""
        if not (form.isupper() and len(form) <= MAX_ACRONYM_LENGTH):
            return False
        *_, previous = "", *before.split()
        has_determiner = previous.lower() in self.language.determiners and not previous.isupper()
        return before.endswith("(") or (has_determiner and form.lower() not in self.words)

    def _is_name(self, before: str, form: str, after: str) -> bool:
        if not (form.istitle() and self.language.capital_makes_name):
            return False
        titles = "|".join(["[A-Z]", *self.language.titles])
        previous = re.search(rf"\b(?:({titles})\. ?|(\w+)[ {self.language.elision}]+)$", before)
        if previous:
            word = previous[2] or ""
            if word.istitle() and re.search(r"[\w,] $", before[: previous.start()]):
                return True  # even after a determiner: *à La Réunion*
            return word.lower() not in self.language.determiners
        if form in self.names:
            return True
        # One capitalised stop word may be a particle (*Le Pen*), or may begin a sentence.
        [following] = re.findall(r"^(?: \w+){0,2}", after)
        capitalised = takewhile(str.istitle, following.split())
        return any(word.lower() not in self.native_stop_words for word in capitalised)


def _join_words(phrase: str) -> str:
    return phrase.lower() if phrase.isalpha() else " ".join(split_words(phrase))
