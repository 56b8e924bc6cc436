"""The fixed expressions of each word, with their English glosses."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow.compute as pc

from lexchoice.corpora.store import Corpus, load_table
from lexchoice.languages import FRENCH
from lexchoice.models.french.dictionary import Dictionary, load_dictionary
from lexchoice.models.french.expression_matching import filter_expressions, split_tokens
from lexchoice.neural.encoder import spans
from lexchoice.text import split_words
from lexchoice.wordlist import PartialCognate

MAX_LITERAL_SHARE, MIN_ATTESTED_SHARE = 0.4, 0.2  # of an expression's uses in the seeds
MIN_UNATTESTED_WORDS = 3
# An entry with such a label or remark often has a literal reading too.
MARKED = r"^\([^)]*(informal|colloquial|euphemistic|humorous|figuratively|sex)|^Used other than"
type Glosses = dict[str, str]  # by expression


def list_verb_forms(expressions: Iterable[str], dictionary: Dictionary) -> dict[str, str]:
    """For `filter_expressions`. Its keys and forms are normalised."""
    verbs = {word for expression in expressions for word in split_words(expression)[:2]}
    forms = {
        verb: sorted({split_tokens(form)[0] for form in dictionary.forms.get(verb, [])})
        for verb in sorted(verbs)
        if verb.endswith(("er", "ir", "re"))
        and any(sense.tag == "verb" for sense in dictionary.senses.get(verb, []))
    }
    return {split_tokens(verb)[0]: " ".join(forms[verb]) for verb in forms}


def _list_headwords(corpora: Sequence[Corpus], condition: pc.Expression) -> set[str]:
    return {
        word for corpus in corpora for word in load_table(corpus, condition)["word"].to_pylist()
    }


def list_names(corpora: Sequence[Corpus]) -> set[str]:
    return _list_headwords(corpora, pc.field("tag") == "name")


def _select_gloss(
    expression: str, glosses: list[str], aligned: Counter[str], literal: set[str], is_marked: bool
) -> str | None:
    """The gloss that best fits the English words that the expression's uses are `aligned` to. None
    if the word keeps a `literal` meaning in it, which the word's own model gives, or if a match
    may well be chance: *un grand livre* is seldom a ledger."""
    scores = {gloss: sum(aligned[word] for word in {gloss, *gloss.split()}) for gloss in glosses}
    gloss = max(glosses, key=scores.__getitem__)
    literal_count = sum(aligned[name] for name in literal)
    if literal & {gloss, *gloss.split()} or literal_count > MAX_LITERAL_SHARE * aligned.total():
        return None
    is_attested = scores[gloss] >= max(MIN_ATTESTED_SHARE * aligned.total(), 1)
    is_distinctive = "-" in expression or len(split_words(expression)) >= MIN_UNATTESTED_WORDS
    return gloss if is_attested or (is_distinctive and not is_marked) else None


def collect_expressions(
    words: Sequence[PartialCognate], seeds: pd.DataFrame, corpora: Sequence[Corpus]
) -> dict[str, Glosses]:
    """For each word, the dictionary's idiomatic expressions that contain it, and those that its
    entry lists. One of the latter has an empty gloss, unless `expressions.toml` gives one."""
    dictionary, by_word = load_dictionary(corpora), defaultdict(list)
    marked = _list_headwords(corpora, pc.match_substring_regex(pc.field("definition"), MARKED))
    for expression in filter(dictionary.get_common_senses, dictionary.senses):
        tokens = split_words(expression)
        # A proverb's gloss is cut at its comma, and a word's own model knows its reflexive use.
        if "," not in expression and len(tokens) > 1 + (tokens[:1] in (("se",), ("s",))):
            for token in tokens:
                by_word[token].append(expression)
    verb_forms = list_verb_forms({e for group in by_word.values() for e in group}, dictionary)
    written: Mapping[str, str] = tomllib.loads(
        Path(__file__).with_name("expressions.toml").read_text(encoding="utf-8")
    )
    groups, expressions = dict(list(seeds.groupby("target"))), {}
    for word in words:
        rows = groups.get(word.french, seeds[:0])
        literal = {*word.meanings, *rows["translation"]} & {*dictionary.get_glosses(word.french)}
        forms = dictionary.list_forms(word, FRENCH)
        aligned: dict[str, Counter[str]] = {e: Counter() for f in forms for e in by_word[f]}
        for span, english in zip(spans(rows), rows["aligned"], strict=True) if aligned else ():
            for expression in set(filter_expressions(aligned, *span, verb_forms)):
                aligned[expression][english] += 1
        glosses = {}
        for expression, counts in sorted(aligned.items()):
            names = [g for sense in dictionary.get_common_senses(expression) for g in sense.glosses]
            if gloss := _select_gloss(expression, names, counts, literal, expression in marked):
                glosses[expression] = written.get(expression, gloss)
        glosses |= {e: written.get(e, glosses.get(e, "")) for e in word.expressions}
        expressions[word.french] = glosses
    return expressions
