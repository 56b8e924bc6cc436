"""Labelled sentences from parallel text: the paper's rule, and a check of it by alignment."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from lexchoice.cognates.alignment import align_word, get_link_probability
from lexchoice.cognates.bitext import Bitext, read_bitext
from lexchoice.cognates.index import get_shuffled_order
from lexchoice.corpora.store import Corpus, get_corpus_name
from lexchoice.labels import SENSES
from lexchoice.learners.binary import Array
from lexchoice.parallel import track_progress
from lexchoice.storage.cache import get_entry_path
from lexchoice.storage.memo import load_or_compute_items
from lexchoice.text import compile_phrases, normalize_text, split_words
from lexchoice.wordlist import PartialCognate

BOTH, NEITHER = "both", "neither"
MIN_LINK_PROBABILITY = 0.5  # the minimum probability of the link, in each direction


class LabelledPairs(NamedTuple):
    """One word's pairs."""

    rows: pd.DataFrame  # a sample, in a random order
    counts: pd.DataFrame  # of all distinct pairs, by test set and label (also both and neither)


def label_pairs(
    corpora: Mapping[str, Sequence[Corpus]],
    words: Sequence[PartialCognate],
    languages: tuple[str, str],
    limit: int,
    seed: int,
) -> list[LabelledPairs]:
    """For each word, up to `limit` pairs of each sense from each named group of corpora."""
    groups = np.array([name for name, group in corpora.items() for _ in group])

    def compute(missing: list[PartialCognate]) -> Iterator[dict[PartialCognate, LabelledPairs]]:
        bitext = read_bitext([c for group in corpora.values() for c in group], languages)
        french = bitext.find_occurrences([word.french for word in missing])
        english = bitext.english.find_phrases([*w.english, *w.english_expressions] for w in missing)
        for word in track_progress(missing, "Collecting seeds"):
            pairs = _apply_rule(bitext, word, french[word.french], english, f"{seed} {word.french}")
            pairs["test"] = groups[bitext.corpus_indices[pairs["sentence"]]]
            # A sentence that the news quotes from a sitting is no test of a new domain.
            rank = pd.Index(list(corpora)).get_indexer(pairs["test"])
            first = np.lexsort((rank, ~pairs["label"].isin(SENSES)))
            pairs = pairs.iloc[first].drop_duplicates("key")
            counts = pairs.value_counts(["test", "label"], sort=False).reset_index()
            pairs = pairs[pairs["label"].isin(SENSES)].groupby(["test", "label"]).head(limit)
            pairs["confirmed"] = _confirm_labels(bitext, word, pairs, french[word.french], english)
            yield {word: LabelledPairs(_attach_text(bitext, word, pairs), counts)}

    return load_or_compute_items(
        get_entry_path("seeds", label_pairs, dict(corpora), languages, limit, seed), words, compute
    )


def is_inside_phrase(
    positions: Array, phrases: Sequence[str], matches: Mapping[str, Array]
) -> Array:
    covered = [matches[p] + step for p in phrases for step in range(len(split_words(p)))]
    return np.isin(positions, np.concatenate([[], *covered]))


def _apply_rule(
    bitext: Bitext,
    word: PartialCognate,
    occurrences: Array,
    matches: Mapping[str, Array],
    salt: str,
) -> pd.DataFrame:
    """A row for each pair with the word, labelled by the English words that it contains."""
    sentences, first = np.unique(bitext.french.get_sentence_indices(occurrences), return_index=True)
    keys = bitext.french.keys[sentences]
    pairs = pd.DataFrame({"sentence": sentences, "occurrence": first, "key": keys})
    candidates = []
    for phrase, sense in word.english.items():
        # The longer match decides: "responsible party" is no occurrence of "responsible".
        longer = [p for p in word.english if len(split_words(p)) > len(split_words(phrase))]
        positions = matches[phrase][~is_inside_phrase(matches[phrase], longer, matches)]
        columns = {
            "sentence": bitext.english.get_sentence_indices(positions),
            "position": positions,
        }
        candidates.append(pd.DataFrame(columns).assign(translation=phrase, label=sense))
    present = pd.concat(candidates).merge(pairs[["sentence", "occurrence"]])
    # Of several English words, take the nearest to the French word in relative position.
    present["distance"] = abs(
        bitext.english.get_relative_positions(present["position"].to_numpy())
        - bitext.french.get_relative_positions(occurrences[present["occurrence"]])
    )
    present.loc[present.groupby("sentence")["label"].transform("nunique") > 1, "label"] = BOTH
    nearest = present.sort_values("distance", kind="stable").drop_duplicates("sentence")
    pairs = pairs.merge(nearest, how="left").fillna({"label": NEITHER})
    return pairs.iloc[get_shuffled_order(keys, salt)]


def _confirm_labels(
    bitext: Bitext,
    word: PartialCognate,
    pairs: pd.DataFrame,
    occurrences: Array,
    matches: Mapping[str, Array],
) -> Array:
    """Whether the French and the English word are each the other's likeliest source."""
    french, english = bitext.french, bitext.english
    confirmed = np.zeros(len(pairs), bool)
    if pairs.empty:
        return confirmed
    positions, occurrence_ids = pairs["position"].to_numpy(np.int64), pairs["occurrence"].to_numpy()
    forward = align_word(
        french, occurrences, english, [english.get_word_ids(p)[-1] for p in word.english]
    )
    for phrase, rows in pairs.groupby("translation").indices.items():
        length = len(split_words(phrase))
        backward = align_word(
            english, matches[phrase] + length - 1, french, set(french.words[occurrences])
        )
        queries = np.searchsorted(matches[phrase], positions[rows])
        forward_probability = get_link_probability(
            forward, occurrence_ids[rows], positions[rows], length
        )
        backward_probability = get_link_probability(
            backward, queries, occurrences[occurrence_ids[rows]], len(split_words(word.french))
        )
        confirmed[rows] = (
            np.minimum(forward_probability, backward_probability) >= MIN_LINK_PROBABILITY
        )
    return confirmed & ~is_inside_phrase(positions, word.english_expressions, matches)


def _attach_text(bitext: Bitext, word: PartialCognate, pairs: pd.DataFrame) -> pd.DataFrame:
    sentences = pairs["sentence"].to_numpy()
    cells = take_rows(bitext.pairs, sentences)
    documents = get_document_names(bitext, sentences, cells["document"])
    spellings = [word.french, *bitext.get_unaccented_forms(word.french)]
    rows = make_example_rows(
        word.french, spellings, documents, cells["french"], pairs["key"].to_numpy()
    )
    columns = {
        name: pairs[name].to_numpy() for name in ("label", "test", "translation", "confirmed")
    }
    rows = rows.assign(
        **columns, english=pd.Series(map(normalize_text, cells["english"]), dtype="str")
    )
    rows["cognate"], rows["false friends"] = word.cognate, "; ".join(word.false_friends)
    rows["english key"] = bitext.english.keys[sentences]
    return rows[rows["end"] > 0].astype(dict.fromkeys(["label", "test", "translation"], "str"))


def get_document_names(bitext: Bitext, sentences: Array, names: list[str]) -> list[str]:
    corpora = (get_corpus_name(bitext.corpora[index]) for index in bitext.corpus_indices[sentences])
    return [f"{corpus}/{name}" for corpus, name in zip(corpora, names, strict=True)]


def take_rows(table: pa.Table, rows: Array) -> dict[str, list[str]]:
    """Arrow's `take` would first copy a large table into one chunk."""
    columns = zip(table.column_names, table.columns, strict=True)
    return {name: [column[row].as_py() for row in rows.tolist()] for name, column in columns}


def make_example_rows(
    target: str, forms: Sequence[str], documents: list[str], sentences: list[str], keys: Array
) -> pd.DataFrame:
    """Rows for the first match of `forms` in each sentence; `end` is 0 if there is none."""
    texts, search = list(map(normalize_text, sentences)), compile_phrases(*forms).search
    spans = [match.span() if (match := search(text)) else (0, 0) for text in texts]
    items = [
        f"fr-{hashlib.sha256(f'{target} {k}'.encode()).hexdigest()[:10]}" for k in keys.tolist()
    ]
    columns = {"item": items, "document": documents, "target": [target] * len(texts), "text": texts}
    start, end = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    strings = {name: pd.array(values, dtype="str") for name, values in columns.items()}
    return pd.DataFrame(strings | {"start": start, "end": end, "key": keys})
