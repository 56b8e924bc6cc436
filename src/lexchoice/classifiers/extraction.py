"""Extracting classifiers and their nouns from tagged corpora, and scoring that on gold trees."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from lexchoice.classifiers.heads import find_attached_noun, find_likely_noun
from lexchoice.classifiers.inventory import NOT_NOMINAL, PROVISION, build_inventory, is_year
from lexchoice.classifiers.pairs import extract_features
from lexchoice.classifiers.parsing import parse_sentences
from lexchoice.classifiers.sentences import Sentence, make_blank_example, normalize_sentence
from lexchoice.corpora.store import Corpus, get_corpus_name, load_dataframe
from lexchoice.storage.cache import cached

type Tagged = list[tuple[Sentence, list[int]]]  # each sentence and its classifiers' word indices


@cached
def read_tagged(corpora: Sequence[Corpus], limit: int | None) -> Tagged:
    """The first `limit` sentences of each corpus, deduplicated. Years, the numbers of a law's
    provisions and tagging errors do not count as classifiers."""
    by_text: dict[str, Sentence] = {}
    for corpus in corpora:
        for document, words, tags, heads in load_dataframe(corpus)[:limit].itertuples(index=False):
            name = f"{get_corpus_name(corpus)}/{document}"
            sentence = normalize_sentence(
                Sentence(name, tuple(words), tuple(tags), tuple(heads.tolist()))
            )
            by_text.setdefault(sentence.text, sentence)
    tagged = [(s, [i for i, tag in enumerate(s.tags) if tag == "CLF"]) for s in by_text.values()]
    inventory = build_inventory(s.words[i] for s, indices in tagged for i in indices)

    def is_classifier(sentence: Sentence, index: int) -> bool:
        text, (start, end) = sentence.text, sentence.get_span(index)
        is_provision = any(match.end() == end for match in PROVISION.finditer(text))
        return sentence.words[index] in inventory and not (
            is_provision or is_year(text, start, end)
        )

    return [(s, [i for i in indices if is_classifier(s, i)]) for s, indices in tagged]


def _filter_nominal(tagged: Tagged) -> Tagged:
    nominal = ((s, [i for i in indices if s.words[i] not in NOT_NOMINAL]) for s, indices in tagged)
    return [(sentence, indices) for sentence, indices in nominal if indices]


@cached
def extract_slots(corpora: Sequence[Corpus], limit: int | None) -> pd.DataFrame:
    """A row for each classifier. `target` is the noun that a nominal one counts, else empty."""
    tagged = read_tagged(corpora, limit)
    unparsed = [sentence for sentence, _ in _filter_nominal(tagged) if not sentence.heads]
    parses = dict(zip(unparsed, parse_sentences(unparsed) if unparsed else [], strict=True))
    rows, word_counts = [], Counter(word for sentence, _ in tagged for word in sentence.words)
    for sentence, indices in tagged:
        tree = parses.get(sentence, sentence)
        find_noun = find_attached_noun if sentence.heads else find_likely_noun
        for index in indices:
            if sentence.words[index] in NOT_NOMINAL or not (noun := find_noun(tree, index)):
                example = make_blank_example(sentence.text, *sentence.get_span(index))
                rows.append({"document": sentence.document, "target": "", **example})
            else:
                noun_count = str(word_counts[sentence.words[noun]])
                rows.append(extract_features(tree, index, noun) | {"noun count": noun_count})
    return pd.DataFrame(rows)


@cached
def evaluate_extraction(corpora: Sequence[Corpus], limit: int | None) -> pd.DataFrame:
    """For each nominal classifier of a treebank, the index of its noun, or -1: in the gold tree,
    and as predicted from words and tags alone."""
    gold = _filter_nominal(read_tagged(corpora, limit))
    parses = parse_sentences([sentence for sentence, _ in gold])
    return pd.DataFrame(
        {
            "document": sentence.document,
            "gold": find_attached_noun(sentence, index) or -1,
            "the parser": find_attached_noun(parsed, index) or -1,
            "the parser and our rules": find_likely_noun(parsed, index) or -1,
        }
        for (sentence, indices), parsed in zip(gold, parses, strict=True)
        for index in indices
    )
