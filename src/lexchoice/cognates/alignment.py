"""Word alignment: IBM Model 1, favouring the diagonal.

The model's probability of word f given word e is the expected count of their links over the
frequency of e in the corpus. The counts of one f come from its own sentences alone, so each word is
aligned by itself, and we align only the queried words.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from lexchoice.cognates.index import Index
from lexchoice.learners.binary import Array

ITERATIONS = 5
OFFSETS = np.arange(-15, 16)  # from the corresponding position in the other sentence
DIAGONAL_PRIOR = np.exp(-np.abs(OFFSETS) / 8).astype(np.float32)
UNALIGNED = 0.004  # the weight of the null link: the word has no translation
SMOOTHING = 20  # added to frequencies, so that rare words do not attract links
MIN_LISTED_PROBABILITY = 0.03  # of a translation that the word list names


class Links(NamedTuple):
    """For each occurrence of a word: the positions of its candidate sources, and their
    probabilities."""

    positions: Array
    probabilities: Array


def align_word(
    target: Index,
    positions: Array,
    source: Index,
    listed: Collection[int] = (),
    unaligned: float = UNALIGNED,
) -> Links:
    """`positions` are all occurrences of one word in `target`; `listed` holds the ids of its known
    translations in `source`."""
    sentence = target.get_sentence_indices(positions)
    start, end = source.starts[sentence, None], source.starts[sentence + 1, None]
    relative = target.get_relative_positions(positions)[:, None]
    candidates = start + (relative * (end - start)).astype(np.int64) + OFFSETS
    prior = DIAGONAL_PRIOR * ((candidates >= start) & (candidates < end))
    word_ids = source.words.take(candidates, mode="clip").astype(np.intp)

    def compute_posteriors(probability: Array) -> Array:
        weights = probability.astype(np.float32)[word_ids] * prior
        return weights / (weights.sum(axis=1, keepdims=True) + unaligned)

    probability = np.ones(len(source.vocabulary))
    for _ in range(ITERATIONS):
        posteriors = compute_posteriors(probability).ravel()
        counts = np.bincount(word_ids.ravel(), posteriors, len(probability))
        probability = counts / (source.frequencies + SMOOTHING)
    listed_ids = [word_id for word_id in listed if word_id >= 0]
    probability[listed_ids] = np.maximum(probability[listed_ids], MIN_LISTED_PROBABILITY)
    return Links(candidates, compute_posteriors(probability))


def get_link_probability(links: Links, rows: Array, starts: Array, length: int) -> Array:
    """For each of `rows`, the probability that its source is in `length` words from `starts`."""
    offset = links.positions[rows] - starts[:, None]
    return (links.probabilities[rows] * ((offset >= 0) & (offset < length))).sum(axis=1)
