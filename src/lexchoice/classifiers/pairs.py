"""The feature columns of a noun-classifier pair."""

from collections.abc import Iterable

from lexchoice.classifiers.sentences import Sentence, make_blank_example


def extract_features(sentence: Sentence, classifier: int, noun: int) -> dict[str, str | int]:
    """The table row of the pair at these word indices. Each key becomes a column of the examples.

    Only `label` may depend on the classifier or its length.
    """
    words, tags = sentence.words, sentence.tags
    premodifiers = [i for i in range(classifier + 1, noun) if tags[i] not in ("PART", "PUNCT")]
    ancestors = list(sentence.iter_ancestors(noun))
    verbs = [index for index in ancestors if tags[index] == "VERB"]
    return {
        "document": sentence.document,
        "target": words[noun],
        **make_blank_example(sentence.text, *sentence.get_span(classifier)),
        "first premodifier": _join_at(words, premodifiers[:1]),
        "last premodifier": _join_at(words, premodifiers[-1:]),
        "main verb": _join_at(words, verbs[-1:]),
        "noun tag": tags[noun],
        "first premodifier tag": _join_at(tags, premodifiers[:1]),
        "last premodifier tag": _join_at(tags, premodifiers[-1:]),
        "main verb tag": _join_at(tags, verbs[-1:]),
        "premodifiers": str(len(premodifiers)),
        "sentence type": _get_sentence_type(sentence.text),
        "embedding": _get_enclosing_phrase(sentence, noun, ancestors),
        "quoted": str(_is_quoted("".join(words[:classifier]))),
        # Not the paper's. The numeral of a fused form such as 一个 is the 一 alone.
        "numeral": _join_at(words, [classifier - 1]),
        "word before numeral": _join_at(words, [classifier - 2]),
        "second word before numeral": _join_at(words, [classifier - 3]),
        "last character": words[noun][-1:],
    }


def _join_at(values: tuple[str, ...], indices: Iterable[int]) -> str:
    return "".join(values[index] for index in indices if index >= 0)


def _get_sentence_type(text: str) -> str:
    last = text.rstrip('”’」』"）)')[-1:]
    return "question" if last in "？?" else "exclamation" if last in "！!" else "statement"


def _get_enclosing_phrase(sentence: Sentence, noun: int, ancestors: list[int]) -> str:
    """The nearest phrase that contains the noun phrase: "PP", or "VP" if the verb precedes it."""
    for index in [noun, *ancestors]:
        if sentence.tags[index] == "VERB":
            return "VP" if index < noun else ""
        if any(sentence.tags[i] == "ADP" for i in [index, *sentence.get_children(index)]):
            return "PP"
    return ""


def _is_quoted(prefix: str) -> bool:
    opened, closed = (sum(map(prefix.count, marks)) for marks in ("“「『", "”」』"))
    return opened > closed or prefix.count('"') % 2 == 1
