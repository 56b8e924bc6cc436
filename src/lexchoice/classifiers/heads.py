"""Finding the noun that a classifier counts. `classifier` and `noun` are word indices."""

from lexchoice.classifiers.sentences import Sentence

NOUNS = ("NOUN", "PROPN")
CLAUSE_ENDS = frozenset("，,。.；;：:！!？?")
# The plural marker and the localizers, which some corpora tag as nouns.
NOUN_SUFFIXES = frozenset("们内外中里上下边旁前后间时等")


def get_noun_range(sentence: Sentence, classifier: int) -> range:
    """The rest of the clause; empty if the classifier is an attribute (五米的跑道)."""
    words, start = sentence.words, classifier + 1
    if words[start : start + 1] in (("的",), ("、",)):
        return range(0)
    ends = (index for index in range(start, len(words)) if words[index] in CLAUSE_ENDS)
    return range(start, next(ends, len(words)))


def find_attached_noun(sentence: Sentence, classifier: int) -> int | None:
    """The noun that governs the classifier in the tree, directly or through its numeral."""
    for index in sentence.iter_ancestors(classifier):
        if (tag := sentence.tags[index]) not in ("NUM", "PRON"):
            return index if tag in NOUNS and index in get_noun_range(sentence, classifier) else None
    return None


def find_likely_noun(sentence: Sentence, classifier: int) -> int | None:
    """The noun in an automatic parse, corrected by rules on the part-of-speech tags."""
    candidates, words, tags = get_noun_range(sentence, classifier), sentence.words, sentence.tags
    noun = find_attached_noun(sentence, classifier)
    if noun is None:
        # The parser often misses a simple phrase: optional adjectives, then a noun.
        noun = next((index for index in candidates if tags[index] != "ADJ"), None)
        if noun is None or tags[noun] not in NOUNS:
            return None
    # A compound ends in its head, and the parser tends to attach to an earlier word.
    while noun + 1 in candidates and _continues_compound(sentence, noun + 1):
        noun += 1
    # The classifier agrees with the first of coordinated nouns; the parser attaches to the last.
    for index in reversed(range(classifier + 1, noun)):
        if words[index] == "的":
            break
        if tags[index] in NOUNS and (words[index + 1] == "、" or tags[index + 1] == "CCONJ"):
            noun = index
    # A clause or a second counted phrase before the noun must be closed by 的.
    openers = [i for i in range(classifier + 1, noun) if tags[i] in ("VERB", "ADP", "CLF")]
    if (openers and "的" not in words[openers[-1] : noun]) or words[noun] in NOUN_SUFFIXES:
        return None
    # In 一个英国血统的贵族 a modified noun before 的 is as often a modifier as the head.
    if noun > classifier + 1 and words[noun + 1 : noun + 2] == ("的",):
        return noun if "的" in words[classifier:noun] else None
    return noun


def _continues_compound(sentence: Sentence, index: int) -> bool:
    head = sentence.heads[index]
    modifies_verb = head > index and head == sentence.heads[index - 1]
    is_noun = sentence.tags[index] == "NOUN" and sentence.words[index] not in NOUN_SUFFIXES
    return is_noun and not modifies_verb
