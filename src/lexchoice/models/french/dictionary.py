"""A French-English dictionary: each word's forms, and its senses as lists of short glosses."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

from lexchoice.corpora.store import Corpus, load_table
from lexchoice.languages import Language
from lexchoice.storage.cache import cached
from lexchoice.text import normalize_text
from lexchoice.wordlist import PartialCognate

PARENTHESES = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
# A learner seldom meets a sense with one of these labels.
RESTRICTING_LABEL = re.compile(
    r"^\([^)]*\b(?:rare|dated|obsolete|archaic|historical|literary|slang|vulgar|derogatory|offensive"
    r"|regional|Louisiana|Cajun|Acadian|Quebec|Canada|Belgium|Switzerland|Africa|heraldry|nautical)"
)
GLOSS = re.compile(r"(?:to |an? |the )?([a-z][a-z' -]*[a-z])(?: (?:someone|something))?[.!?]?")
MAX_GLOSS_WORDS = 5
FUNCTION_TAGS = {"prep", "conj", "pron", "det", "article", "particle", "num"}
AUXILIARIES = "être", "avoir"


class Sense(NamedTuple):
    tag: str
    glosses: tuple[str, ...]
    is_restricted: bool


@dataclass
class Dictionary:
    senses: dict[str, list[Sense]] = field(default_factory=dict)
    forms: dict[str, list[str]] = field(default_factory=dict)  # by headword, without itself
    headwords: dict[str, list[str]] = field(default_factory=dict)  # by form, without itself
    # How many senses list both of two glosses; for a gloss with itself, how many list it.
    shared_senses: Counter[tuple[str, str]] = field(default_factory=Counter)
    function_words: set[str] = field(default_factory=set)
    verbs: set[str] = field(default_factory=set)  # glosses that mostly translate a verb

    def get_common_senses(self, word: str) -> list[Sense]:
        return [s for s in self.senses.get(word, []) if s.glosses and not s.is_restricted]

    def list_forms(self, word: PartialCognate, language: Language) -> list[str]:
        """The word, then its inflections, except one that is also a function word (*entre*)."""
        forms = [*language.get_inflections(word.french), *self.forms.get(word.french, [])]
        inflections = (form for form in forms if form not in self.function_words)
        return list(dict.fromkeys([word.french, *inflections, *word.forms]))

    def get_glosses(self, word: str) -> list[str]:
        """Of the word, and of each other word that shares a form with it (*lit*, *lire*)."""
        forms = word, *self.forms.get(word, [])
        words = [*forms, *(other for form in forms for other in self.headwords.get(form, []))]
        senses = (sense for name in words for sense in self.senses.get(name, []))
        return list(dict.fromkeys(gloss for sense in senses for gloss in sense.glosses))

    def collect_known_translations(self, word: PartialCognate) -> set[str]:
        """The English words of the word list, and the glosses."""
        return {*word.meanings, *self.get_glosses(word.french)}


def parse_glosses(definition: str) -> tuple[str, ...]:
    """
    >>> parse_glosses("(by extension) a ladder (of rope), to climb; Ellipsis of échelle de corde.")
    ('ladder', 'climb')
    """
    parts = re.split("[,;:]", PARENTHESES.sub("", definition))
    matches = (GLOSS.fullmatch(normalize_text(part)) for part in parts)
    return tuple(dict.fromkeys(m[1] for m in matches if m and m[1].count(" ") < MAX_GLOSS_WORDS))


@cached
def load_dictionary(corpora: Sequence[Corpus]) -> Dictionary:
    senses, forms, headwords = defaultdict(list), defaultdict(list), defaultdict(list)
    for corpus in corpora:
        for word, tag, definition, form in zip(
            *load_table(corpus).to_pydict().values(), strict=True
        ):
            if form.isalpha() and form.islower() and word.isalpha():
                forms[word].append(form)
                headwords[form].append(word)
            elif tag and tag != "name":
                is_restricted = bool(RESTRICTING_LABEL.match(definition))
                senses[word].append(Sense(tag, parse_glosses(definition), is_restricted))
    shared: Counter[tuple[str, str]] = Counter()
    verb_margins: Counter[str] = Counter()
    for sense in (sense for entry in senses.values() for sense in entry):
        shared.update([*permutations(sense.glosses, 2), *((g, g) for g in sense.glosses)])
        verb_margins.update(dict.fromkeys(sense.glosses, 1 if sense.tag == "verb" else -1))
    grammatical = {w for w, entry in senses.items() if any(s.tag in FUNCTION_TAGS for s in entry)}
    grammatical |= {form for verb in AUXILIARIES for form in (verb, *forms.get(verb, []))}
    verbs = set(+verb_margins)
    return Dictionary(dict(senses), dict(forms), dict(headwords), shared, grammatical, verbs)
