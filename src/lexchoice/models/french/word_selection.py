"""The rule that chooses words for learners: frequent French words that look like an English word
and have a common sense that it lacks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from lexchoice.cognates.bitext import read_bitext
from lexchoice.cognates.index import Index
from lexchoice.cognates.pools import index_sentences
from lexchoice.corpora.store import Corpus
from lexchoice.languages import get_language
from lexchoice.models.french.dictionary import Dictionary, load_dictionary
from lexchoice.models.french.training_data import is_derived, is_passive
from lexchoice.models.french.translations import SAMPLE_SIZE, align_uses, locate_words
from lexchoice.settings import CognateSettings
from lexchoice.storage.cache import cached
from lexchoice.text import fold_text
from lexchoice.wordlist import PartialCognate

MAX_RANK = 20_000  # by frequency, in everyday sentences and in news alike
MIN_PERCENT, MAX_FALSE_FRIENDS = 10, 4
MIN_SIMILARITY = 0.8  # of the spellings of a word and its gloss
MIN_SHARED_SENSES = 3  # for two glosses to be synonyms
MIN_ENGLISH_COUNT, MIN_LENGTH, MIN_NEAR_LENGTH = 3, 3, 5
# Regular correspondences: a French ending, and the English endings that stand for it.
ENDINGS = {
    **{"el": ["al"], "ique": ["ic", "ical"], "ie": ["y"], "te": ["ty"], "eux": ["ous"]},
    **{"eur": ["or", "er", "our"], "aire": ["ary", "ar"], "oire": ["ory"], "if": ["ive"]},
    **{"ier": ["er"], "iere": ["er"], "re": ["er"], "ant": ["ing", "ent"], "ien": ["ian"]},
}
ENDINGS_BY_TAG = {
    "verb": {"er": ["", "ate"], "ier": ["y"], "ir": ["", "ish"], "re": [""]},
    "adv": {"ement": ["ly"], "ment": ["ly"], "ellement": ["ally"], "emment": ["ently"]},
}


def normalize_spelling(word: str) -> str:
    """Without accents, double letters and a final e.

    >>> normalize_spelling("défense") == normalize_spelling("defense")
    True
    """
    return re.sub(r"([^aeiou])\1", r"\1", fold_text(word)).replace("iz", "is").removesuffix("e")


def find_lookalike(word: str, dictionary: Dictionary, english: dict[str, list[str]]) -> str | None:
    """A gloss of similar spelling; else an English word of the same spelling, or of one that
    regularly corresponds to it. `english` has the words of each normalised spelling."""
    senses, plain = dictionary.get_common_senses(word), fold_text(word)
    stems = [plain] + [
        plain.removesuffix(ending) + replacement
        for ending, replacements in ENDINGS_BY_TAG.get(senses[0].tag, ENDINGS).items()
        for replacement in replacements
        if plain.endswith(ending) and len(plain) - len(ending) >= MIN_LENGTH
    ]
    regular = [name for stem in stems for name in english.get(normalize_spelling(stem), [])]
    glosses = [gloss for sense in senses for gloss in sense.glosses]
    known = [gloss for gloss in glosses if gloss in english.get(normalize_spelling(gloss), [])]
    similar = get_close_matches(plain, known, 1, MIN_SIMILARITY)
    if true_cognates := [name for name in glosses if name in regular] or similar:
        return plain if plain in true_cognates else true_cognates[0]
    if word in english.get(normalize_spelling(word), []):
        return word
    # Short words differ by a letter too often to look alike.
    near = [name for name in regular if len(name) >= MIN_NEAR_LENGTH]
    return next(iter(get_close_matches(plain, near, 1, 0)), None)


def define_word(word: str, lookalike: str, dictionary: Dictionary) -> PartialCognate | None:
    """Its false friends are the glosses of the senses that have neither the `lookalike` nor a
    synonym of it. None if there is no such sense."""
    senses = dictionary.get_common_senses(word)
    is_pure = not any(lookalike in gloss.split() for sense in senses for gloss in sense.glosses)
    shared = {g for sense in senses if lookalike in sense.glosses for g in sense.glosses}
    names = [
        gloss
        for sense in senses
        for gloss in sense.glosses
        if gloss not in shared
        and not gloss.startswith(lookalike.removesuffix("e"))
        and dictionary.shared_senses[lookalike, gloss] < MIN_SHARED_SENSES
    ]
    if not names:
        return None
    false_friends = tuple(dict.fromkeys(names))
    return PartialCognate(french=word, cognate=lookalike, false_friends=false_friends, pure=is_pure)


def _count_words(*indices: Index, relative: bool = False) -> Counter[str]:
    counts: Counter[str] = Counter()
    for index in indices:
        values = index.frequencies * 10**9 // len(index.words) if relative else index.frequencies
        counts.update(dict(zip(index.vocabulary, values.tolist(), strict=True)))
    return counts


def _list_candidates(
    french: Counter[str], english: Counter[str], dictionary: Dictionary
) -> Iterator[PartialCognate]:
    """The content words that the dictionary shows to qualify, the most frequent first."""
    by_spelling, language = defaultdict(list), get_language("fr")
    for name in sorted(name for name, other in dictionary.shared_senses if name == other):
        # A rarer gloss is often a French loan, unless English conjugates it (*billeted*).
        is_verb = not {f"{name}ed", f"{name}d"}.isdisjoint(get_language("en").get_inflections(name))
        if english[name] >= MIN_ENGLISH_COUNT or (is_verb and name in french):
            by_spelling[normalize_spelling(name)].append(name)
    frequencies: Counter[str] = Counter()
    for form in french.keys() - dictionary.function_words:
        frequencies.update(dict.fromkeys({form, language.lemmas.get(form, form)}, french[form]))
    for name in sorted(frequencies, key=lambda name: (-frequencies[name], name))[:MAX_RANK]:
        tags = {sense.tag for sense in dictionary.get_common_senses(name)}
        # An inflection is left to its lemma, unless it is a noun in its own right (*lit*).
        is_inflection = name in dictionary.headwords and ("noun" not in tags or "adj" in tags)
        if (
            tags
            and name.isalpha()
            and len(name) >= MIN_LENGTH
            and not (is_inflection or name in language.stop_words | dictionary.function_words)
            and (lookalike := find_lookalike(name, dictionary, by_spelling))
            and (word := define_word(name, lookalike, dictionary))
        ):
            yield word


@cached
def _select_words(
    dictionaries: Sequence[Corpus],
    everyday_seeds: Sequence[Corpus],
    all_parallel: Sequence[Corpus],
    parallel_count: int,
    texts: tuple[Sequence[Corpus], Sequence[Corpus]],
) -> list[PartialCognate]:
    dictionary = load_dictionary(dictionaries)
    everyday, formal = (read_bitext(c, ("fr", "en")) for c in (everyday_seeds, all_parallel))
    french = _count_words(everyday.french, index_sentences(texts[0], "fr")[1], relative=True)
    english = _count_words(everyday.english, index_sentences(texts[1], "en")[1])
    candidates = list(_list_candidates(french, english, dictionary))
    shares = {word: Counter[str]() for word in candidates}
    for bitext, corpus_count in (everyday, len(everyday_seeds)), (formal, parallel_count):
        for word, positions in locate_words(bitext, candidates, dictionary).items():
            glosses = {word.cognate, *dictionary.get_glosses(word.french)}
            uses = align_uses(bitext, positions, glosses, word.french, corpus_count, SAMPLE_SIZE)
            links = uses["translation"][uses["corpus"] < corpus_count].tolist()
            counts = Counter(name for name in links if name in glosses)
            shares[word] |= {n: 100 * c // len(links) for n, c in counts.items() if c > 1}
    words = []
    for word, percent in shares.items():
        others = [name for name in sorted(+percent) if not is_derived(word, name)]
        if percent.total() - sum(map(percent.__getitem__, others)) >= MIN_PERCENT:
            others = [name for name in others if name in word.false_friends]
        if sum(map(percent.__getitem__, others)) >= MIN_PERCENT:
            names = sorted(others, key=lambda name: -percent[name])[:MAX_FALSE_FRIENDS]
            passives = {f"be {name}" for name in names if is_passive(f"be {name}", dictionary)}
            names = [name for name in names if name not in passives]
            words.append(word.model_copy(update={"false_friends": tuple(names)}))
    return words


def select_words(study: CognateSettings) -> list[PartialCognate]:
    """The words whose false friends translate `MIN_PERCENT` of their uses, taking for each false
    friend the register in which it is commoner. Where the look-alike and its derivatives translate
    less than that, their synonyms are false friends too."""
    all_parallel = [*study.parallel, *study.news, *study.everyday]
    texts = [*study.french_text], [*study.english_text]
    corpora = study.dictionary, [*study.everyday_seeds], all_parallel, len(study.parallel), texts
    return _select_words(*corpora)
