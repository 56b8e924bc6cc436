"""Every use of a word in parallel text, with the English word that it is aligned to."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from lexchoice.cognates.alignment import UNALIGNED, align_word
from lexchoice.cognates.bitext import Bitext, read_bitext
from lexchoice.cognates.index import Index, get_shuffled_order
from lexchoice.cognates.seeds import MIN_LINK_PROBABILITY, get_document_names, take_rows
from lexchoice.corpora.store import Corpus
from lexchoice.errors import LexchoiceError
from lexchoice.languages import get_language
from lexchoice.learners.binary import Array
from lexchoice.models.french.dictionary import Dictionary, load_dictionary
from lexchoice.parallel import track_progress
from lexchoice.settings import CognateSettings
from lexchoice.storage.cache import get_entry_path
from lexchoice.storage.memo import load_or_compute_items
from lexchoice.text import WORD, normalize_text, split_words
from lexchoice.wordlist import PartialCognate

MIN_LIFT = 10  # of a rare word's probability given its source, over its corpus frequency
MAX_ALIGNED = 4000  # uses of a word in the training corpora
SAMPLE_SIZE = 400  # of those, to train on
MIN_PER_TRANSLATION = 12  # and beyond those, at least this many of each frequent translation
MIN_SHARE, MIN_COUNT, MAX_TRANSLATIONS = 0.015, 3, 10
PHRASE_RADIUS = 3  # words on either side of an aligned word
FRENCH_NEGATIONS = "ne n pas non sans jamais aucun aucune rien personne ni"
ENGLISH_NEGATIONS = {"not", "t", "no"}
OBJECT_PREPOSITIONS = " for", " to", " of", " with"


def _name_sources(bitext: Bitext, sources: Array, glosses: Collection[str]) -> list[str]:
    """The longest gloss that covers each aligned English word, else that word's lemma. *Asks*
    counts as *ask*, but *training* stays apart from the rarer *train*."""
    english, lemmas = bitext.english, get_language(bitext.languages[1]).lemmas
    offsets = np.arange(-PHRASE_RADIUS, PHRASE_RADIUS + 1)
    windows = bitext.english_vocabulary[english.words.take(sources[:, None] + offsets, mode="clip")]
    counts, names = pd.Series(windows[:, PHRASE_RADIUS]).value_counts().to_dict(), {}
    for form, count in counts.items():
        lemma = lemmas.get(form, form).lower()
        is_lexicalized = form.endswith("ing") and count > 5 * counts.get(lemma, 0)
        names[form] = form if form in glosses or is_lexicalized else lemma
    phrases: dict[str, Any] = {}  # by word: each gloss with it, its words, and its window offset
    for gloss in sorted(glosses, key=lambda gloss: (-len(gloss), gloss)):
        words = split_words(gloss)
        if not (gloss.endswith(OBJECT_PREPOSITIONS) and words[0] in glosses):
            for index, word in enumerate(words if 1 < len(words) <= PHRASE_RADIUS + 1 else ()):
                phrases.setdefault(word, []).append((gloss, words, PHRASE_RADIUS - index))

    def get_name(window: list[str]) -> str:
        form = window[PHRASE_RADIUS]
        for gloss, words, start in phrases.get(form) or phrases.get(lemmas.get(form, ""), ()):
            if all(w in (f, lemmas.get(f)) for w, f in zip(words, window[start:], strict=False)):
                return gloss
        return names[form]

    return list(map(get_name, windows.tolist()))


def _has_word_near(index: Index, positions: Array, words: Collection[str], offsets: Any) -> Array:
    sentences, neighbours = index.get_sentence_indices(positions), positions[:, None] + offsets
    is_inside = index.get_sentence_indices(neighbours) == sentences[:, None]
    word_ids = [index.vocabulary.get(word, -1) for word in words]
    return (np.isin(index.words.take(neighbours, mode="clip"), word_ids) & is_inside).any(axis=1)


def align_uses(
    bitext: Bitext,
    positions: Array,
    glosses: Collection[str],
    salt: str,
    training_corpora: int,
    limit: int = MAX_ALIGNED,
) -> pd.DataFrame:
    """The uses at `positions` in a random order, outside repeated sentences, with a `translation`
    or "". Of those in the first `training_corpora` corpora, `limit` are kept."""
    french, english, language = bitext.french, bitext.english, get_language(bitext.languages[1])
    total_count = len(positions)
    keys = french.keys[french.get_sentence_indices(positions)]
    positions = positions[get_shuffled_order(keys, salt)]
    corpus = bitext.corpus_indices[french.get_sentence_indices(positions)]
    is_kept = (corpus >= training_corpora) | ((corpus < training_corpora).cumsum() <= limit)
    positions, corpus = positions[is_kept], corpus[is_kept]
    # A few uses cannot be aligned by their counts alone, so the glosses get a least probability.
    listed = [
        english.vocabulary.get(form, -1)
        for gloss in (glosses if total_count <= limit else ())
        for word in split_words(gloss)
        for form in (language.get_inflections(word) if word == gloss or len(word) > 4 else ())
    ]
    null_weight = len(positions) * min(UNALIGNED / (total_count or 1), MIN_LIFT / len(french.words))
    sources, probabilities = align_word(french, positions, english, listed, null_weight)
    source = sources[np.arange(len(positions)), probabilities.round(4).argmax(axis=1)]
    is_linked = probabilities.max(axis=1, initial=0).round(4) >= MIN_LINK_PROBABILITY
    sentence = french.get_sentence_indices(positions)
    columns = {
        "sentence": sentence,
        "key": french.keys[sentence],
        "corpus": corpus,
        "position": positions - french.starts[sentence],
        "source": source,
        "translation": np.where(is_linked, _name_sources(bitext, source, glosses), ""),
        "negated": _has_word_near(english, source, ENGLISH_NEGATIONS, range(-2, 0))
        & ~_has_word_near(french, positions, FRENCH_NEGATIONS.split(), range(-5, 3)),
    }
    return pd.DataFrame(columns).drop_duplicates(["key", "position"])


def _add_negations(uses: pd.DataFrame, dictionary: Dictionary) -> list[str]:
    """An English word that is mostly negated where the French is not means the opposite. A verb
    becomes a phrase (*ignorer*: *not know*), and any other word no translation."""
    names = uses["translation"].tolist()
    counts, negated = Counter(names), Counter(compress(names, uses["negated"]))
    opposites = {
        name: f"not {name}" if name in dictionary.verbs else ""
        for name, count in negated.items()
        if count >= MIN_COUNT and 2 * count > counts[name]
    }
    return [opposites.get(name, name) for name in names]


def _is_collocate(bitext: Bitext, name: str, uses: pd.DataFrame) -> bool:
    """Whether an English word only co-occurs with the French one, as *drug* with *trafic*: the
    reverse alignment mostly links it to another word."""
    french, english = bitext.french, bitext.english
    occurrences = uses[uses["translation"] == name][:MIN_PER_TRANSLATION]
    all_positions = np.flatnonzero(english.words == english.words[occurrences["source"].iloc[0]])
    sample = all_positions[:: len(all_positions) // SAMPLE_SIZE + 1]
    sources, probabilities = align_word(
        english, np.append(occurrences["source"], sample), french, unaligned=1e-9
    )
    likeliest = sources[
        np.arange(len(occurrences)), probabilities[: len(occurrences)].round(4).argmax(axis=1)
    ]
    return (
        np.mean(likeliest == french.starts[occurrences["sentence"]] + occurrences["position"]) < 0.5
    )


def _select_translations(
    bitext: Bitext, uses: pd.DataFrame, glosses: Collection[str], dictionary: Dictionary
) -> list[str]:
    """The frequent English words that are no alignment errors. With a dictionary, they are glosses
    or their synonyms, or else they are frequent enough to be checked in reverse."""
    counts = uses["translation"][uses["translation"] != ""].value_counts().sort_index()
    counts, selected = counts.sort_values(ascending=False, kind="stable"), []
    min_count = max(MIN_COUNT, 3 * MIN_SHARE * counts.sum() if dictionary.senses else 0)
    for name, count in counts[counts >= MIN_SHARE * counts.sum()].items():
        is_synonym = any(dictionary.shared_senses[str(name), gloss] for gloss in glosses)
        if (
            name in glosses
            or (is_synonym and count >= MIN_COUNT)
            or (count >= min_count and not _is_collocate(bitext, str(name), uses))
        ):
            selected.append(str(name))
    return selected[:MAX_TRANSLATIONS]


def _make_rows(bitext: Bitext, word: str, uses: pd.DataFrame) -> pd.DataFrame:
    sentences = uses["sentence"].to_numpy()
    cells = take_rows(bitext.pairs.select(["document", "french"]), sentences)
    texts, length, spans = list(map(normalize_text, cells["french"])), len(split_words(word)), []
    for text, position in zip(texts, uses["position"], strict=True):
        tokens = list(WORD.finditer(text))[position : position + length]
        spans.append((tokens[0].start(), tokens[-1].end()) if tokens else (0, 0))
    names = (f"{word} {k} {p}" for k, p in zip(uses["key"], uses["position"], strict=True))
    rows = {
        "item": [f"use-{hashlib.sha256(name.encode()).hexdigest()[:10]}" for name in names],
        "document": get_document_names(bitext, sentences, cells["document"]),
        "target": word,
        "text": texts,
        **{column: uses[column].tolist() for column in ("translation", "aligned", "test")},
    }
    start, end = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    return pd.DataFrame(rows, dtype="str").assign(start=start, end=end)[end > 0]


def locate_words(
    bitext: Bitext, words: Sequence[PartialCognate], dictionary: Dictionary
) -> dict[PartialCognate, Array]:
    """The positions of all forms of each word."""
    language = get_language(bitext.languages[0])
    forms = {word: dictionary.list_forms(word, language) for word in words}
    positions = bitext.find_occurrences(sorted(set().union(*forms.values())))
    return {w: np.unique(np.concatenate([positions[form] for form in forms[w]])) for w in words}


def _find_uses(
    study: CognateSettings, words: Sequence[PartialCognate], groups: Mapping[str, Sequence[Corpus]]
) -> pd.DataFrame:
    """`groups` has the corpora of each `test`. The first, whose name is empty, is for training."""
    tests = np.array([name for name, group in groups.items() for _ in group])

    def compute(missing: list[PartialCognate]) -> Iterator[dict[PartialCognate, pd.DataFrame]]:
        bitext = read_bitext([c for group in groups.values() for c in group], study.languages)
        dictionary = load_dictionary(study.dictionary)
        positions = locate_words(bitext, missing, dictionary)
        for word in track_progress(missing, "Aligning uses"):
            glosses = dictionary.collect_known_translations(word)
            salt = f"{study.seed} {word.french}"
            uses = align_uses(bitext, positions[word], glosses, salt, len(groups[""]))
            uses = uses.assign(test=tests[uses["corpus"]], aligned=uses["translation"])
            uses["translation"] = _add_negations(uses, dictionary)
            seeds = uses[uses["test"] == ""]
            kept = [*word.meanings, *_select_translations(bitext, seeds, glosses, dictionary)]
            is_selected = seeds["translation"].isin(kept)
            seeds = seeds.assign(translation=seeds["translation"].where(is_selected, ""))
            is_selected &= seeds.groupby("translation").cumcount() < MIN_PER_TRANSLATION
            sample = seeds[is_selected | (np.arange(len(seeds)) < SAMPLE_SIZE)]
            rows = pd.concat([sample, uses[uses["test"] != ""]])
            yield {word: _make_rows(bitext, word.french, rows)}

    key = get_entry_path("uses", _find_uses, groups, study.dictionary, study.languages, study.seed)
    return pd.concat(load_or_compute_items(key, words, compute), ignore_index=True)


def find_translated_uses(study: CognateSettings, words: Sequence[PartialCognate]) -> pd.DataFrame:
    """Uses of all forms of the words: a random sample from the `parallel` corpora, whose `test` is
    empty, and every one in the `news` and `everyday` corpora. In the sample, a `translation`
    that is neither listed nor frequent is left empty, and only `aligned` has it."""
    groups = {"": study.parallel, "news": study.news, "everyday": study.everyday}
    return _find_uses(study, words, groups)


def find_everyday_seeds(study: CognateSettings, words: Sequence[PartialCognate]) -> pd.DataFrame:
    """The same kind of sample from `everyday_seeds`, which is aligned by itself."""
    if not study.everyday_seeds:
        return find_translated_uses(study, words)[:0]
    return _find_uses(study, words, {"": study.everyday_seeds})


def rank_translations(word: str, study: CognateSettings) -> pd.DataFrame:
    """The English words that a word is aligned to in all the parallel corpora, with counts."""
    word = normalize_text(word).lower()
    if len(split_words(word)) != 1:
        raise LexchoiceError(f"Give one word, not “{word}”.")
    bitext = read_bitext([*study.parallel, *study.news, *study.everyday], study.languages)
    [word] = split_words(word)
    if not len(positions := bitext.find_occurrences([word])[word]):
        raise LexchoiceError(f"The parallel corpora hold no match for “{word}”.")
    names = align_uses(bitext, positions, (), word, 0)["translation"].rename("english")
    counts = names[names != ""].value_counts().sort_index()
    counts = counts.sort_values(ascending=False, kind="stable")
    return counts.reset_index().assign(percent=(100 * counts.to_numpy() / len(names)).round(1))
