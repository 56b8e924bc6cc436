"""Language-specific data, in one record: stop words, inflections, accents and sentences."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from lexchoice.text import fold_text, split_words, strip_accents, tokenize

# The sentence splitter takes quadratic time, so it gets one chunk at a time.
CHUNK = re.compile(r".{1,9999}(?:\Z|\n\n|[.!?]\s(?=[A-Z]))|.{1,9999}\s|.{1,9999}", re.DOTALL)


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    titles: tuple[str, ...] = ()  # abbreviations at which the sentence splitter stops wrongly
    plurals: tuple[str, ...] = ()  # regular endings; one counts only if the lexicon has that form
    optional_accents: str = ""  # letters that may rightly be written without their accent
    elision: str = ""  # the character that joins an elided word to the next
    capital_makes_name: bool = True  # False if every noun is capitalised
    determiners: tuple[str, ...] = ()  # after one, a capital letter does not make a name
    clitics: tuple[str, ...] = ()  # joined on by a hyphen, without making a compound
    neighbours: tuple[str, ...] = ()  # languages that share many spellings with this one

    @cached_property
    def stop_words(self) -> frozenset[str]:
        import stopwordsiso

        return frozenset(t for word in stopwordsiso.stopwords(self.code) for t in tokenize(word))

    @cached_property
    def lemmas(self) -> Mapping[str, str]:
        from simplemma.strategies.dictionaries import DefaultDictionaryFactory

        try:
            return dict(DefaultDictionaryFactory().get_dictionary(self.code))
        except ValueError:  # no lexicon for this language: words match only in their listed form
            return {}

    @cached_property
    def _forms(self) -> dict[str, list[str]]:
        forms: dict[str, list[str]] = {}
        for form, lemma in self.lemmas.items():
            forms.setdefault(lemma, []).append(form)
        return forms

    @cached_property
    def _spellings(self) -> dict[str, set[str]]:
        """The words that become each spelling when they lose their accents."""
        spellings: dict[str, set[str]] = {}
        for form in self.lemmas:
            if form.islower():
                spellings.setdefault(form if form.isascii() else fold_text(form), set()).add(form)
        return spellings

    def get_inflections(self, word: str) -> list[str]:
        """The word, then its other forms. The lexicon gives a form one lemma only, and assigns
        some plurals (*vagues*) to a verb."""
        plurals = {word + ending for ending in self.plurals} & self.lemmas.keys()
        return [word, *sorted({*self._forms.get(word, ()), *plurals} - {word})]

    def get_distinctive_words(self, other: Language) -> set[str]:
        """Stop words that show a sentence to be in this language and not in the other."""
        return {w for w in self.stop_words - other.stop_words if w.isalpha()} - other.lemmas.keys()

    def find_accent_variants(self, word: str) -> set[str]:
        """The other words that differ from it in accents alone: for *côte*, *côté* and *cote*."""
        return self._spellings.get(fold_text(word), set()) - {word}

    def get_spellings(self, word: str) -> list[str]:
        """The word, and its form without accents if that is unambiguous."""
        return (
            [word]
            if self.find_accent_variants(word)
            else [*dict.fromkeys([word, strip_accents(word)])]
        )

    def get_typed_spellings(self, word: str) -> list[str]:
        """The word as people type it: also without optional accents (*chaine*), and without any
        (*piece*), unless that is itself a word."""
        reformed = "".join(strip_accents(c) if c in self.optional_accents else c for c in word)
        unaccented = strip_accents(word)
        return [*dict.fromkeys([word, reformed, word if unaccented in self.lemmas else unaccented])]

    def split_sentences(self, text: str) -> Iterator[tuple[int, int]]:
        """The start and end offsets of each sentence. Together they cover the text."""
        import sentencex

        abbreviation = re.compile(rf"\b(?:{'|'.join(['[A-Z]', *self.titles])})\. $")
        start = 0
        for chunk in CHUNK.finditer(text):
            end = chunk.start()
            for segment in sentencex.segment(self.code, chunk[0]):
                end = max(text.find(segment, end, chunk.end()), end) + len(segment)
                if not abbreviation.search(segment[-8:]):
                    yield start, end
                    start = end
        if start < len(text):
            yield start, len(text)


FRENCH = Language(
    "fr",
    "French",
    titles=("MM", "Mme", "Mlle", "Me", "Dr", "St"),
    plurals=("s",),
    optional_accents="îû",
    elision="'",
    determiners=split_words(
        "le la les l un une des du au aux ce cet cette ces mon ma mes son sa ses"
    )
    + split_words("notre nos votre vos leur leurs"),
    clitics=split_words("t je il elle on nous vous le la les lui leur moi toi en y ci là"),
    neighbours=("en", "de", "es", "it"),
)
SPANISH = Language(
    "es",
    "Spanish",
    titles=("Sr", "Sra", "Srta", "Dr", "Dra"),
    plurals=("s", "es"),
    determiners=split_words("el la los las un una del al este esta ese esa mi tu su sus nuestro"),
    neighbours=("en", "fr", "it", "pt"),
)
LANGUAGES = (
    FRENCH,
    SPANISH,
    Language("en", "English", plurals=("s",)),
    Language("de", "German", capital_makes_name=False),
)


@cache
def get_language(code: str) -> Language:
    return next((entry for entry in LANGUAGES if entry.code == code), Language(code, code))
