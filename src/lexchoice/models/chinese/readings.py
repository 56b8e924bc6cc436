"""The classifier predictor's probabilities at a candidate, and the features that they give."""

from collections.abc import Mapping, Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexchoice.classifiers.inventory import GENERAL, TIME
from lexchoice.models.chinese.candidates import Candidate
from lexchoice.models.chinese.counts import Counts, make_keys
from lexchoice.models.chinese.inventory import AMOUNTS, VAGUE
from lexchoice.models.chinese.predictor import ClassifierPredictor
from lexchoice.models.chinese.words import WordList

# Grammar does not determine which unit or container is meant, so each stands for its whole group.
INTERCHANGEABLE = {name: group for group in (AMOUNTS, TIME) for name in group}
# Their probabilities describe the context. Unlike a vector, they mean the same for any encoder.
FREQUENT_CLASSIFIERS = "个种些位件次部家本条张只间所份场项段座封天年"
EPSILON = 1e-5


class Reading(NamedTuple):
    candidate: Candidate
    probabilities: Mapping[str, float]  # of each classifier, if one fills the span
    slot_probability: float  # of all classifiers together, in BERT's whole vocabulary

    def sum_probabilities(self, names: Sequence[str] | frozenset[str]) -> float:
        return sum(self.probabilities.get(name, 0) for name in sorted(names))

    @property
    def written_probability(self) -> float:
        """Of what is written, or of any classifier that is interchangeable with it."""
        written = self.candidate.written
        return self.sum_probabilities(INTERCHANGEABLE.get(written, [written]))

    @property
    def alternative(self) -> str:
        """The most probable other classifier. A tie goes to the earlier class."""
        written = self.candidate.written
        excluded = INTERCHANGEABLE.get(written, [written])
        others = (name for name in self.probabilities if name not in excluded)
        return max(others, key=self.probabilities.__getitem__)


def read_candidates(
    predictor: ClassifierPredictor, candidates: Sequence[Candidate], cache: bool
) -> list[Reading]:
    outputs = predictor.predict([c.blank for c in candidates], cache) if candidates else ()
    return [
        Reading(candidate, dict(zip(predictor.classes, row.tolist(), strict=True)), float(slot))
        for candidate, row, slot in zip(candidates, *outputs, strict=True)
    ]


def extract_reading_features(reading: Reading, counts: Counts, words: WordList) -> list[float]:
    candidate, alternative, slot = reading.candidate, reading.alternative, reading.slot_probability
    listed, confusable = candidate.listed.split(), words.confusable.get(candidate.written, "")
    probabilities = [
        reading.sum_probabilities([candidate.written]),
        reading.written_probability,
        reading.probabilities[alternative],
        reading.sum_probabilities(listed),
        reading.sum_probabilities(confusable),
        slot,
        max(1 - slot, 0),
    ]
    distribution = np.fromiter(reading.probabilities.values(), float)
    return [
        *probabilities,
        *(log(probability + EPSILON) for probability in probabilities),
        -distribution @ np.log(distribution + EPSILON),
        alternative in listed,
        alternative in confusable,
        alternative == GENERAL,
        alternative in VAGUE,
        *(log1p(counts.get(key, {}).get(alternative, 0)) for key in make_keys(candidate)),
        *(log(reading.sum_probabilities([name]) + 0.001) for name in FREQUENT_CLASSIFIERS),
    ]


def extract_option_features(
    reading: Reading, counts: Counts, words: WordList
) -> tuple[list[str], NDArray]:
    """The possible corrections, of which "" deletes the span, and a row of features for each."""
    candidate, confusable = reading.candidate, words.confusable.get(reading.candidate.written, "")
    options = [name for name in (*reading.probabilities, "") if name != candidate.written]
    names, indices = np.array(options), {name: index for index, name in enumerate(options)}
    keys = make_keys(candidate)
    key_counts = np.zeros((len(keys), len(options) + 1))  # the last column takes other forms
    for row, key in zip(key_counts, keys, strict=True):
        for form, count in counts.get(key, {}).items():
            row[indices.get(form, -1)] = count
    is_confusable = np.isin(names, [*confusable])
    columns = [
        np.log([reading.probabilities.get(name, 1) + EPSILON for name in options]),
        names == "",
        (names == "") * log(reading.slot_probability + EPSILON),
        names == GENERAL,
        np.isin(names, VAGUE),
        np.isin(names, candidate.listed.split()),
        is_confusable,
        is_confusable * (candidate.kind == "misspelt"),
        *np.log1p(key_counts[:, :-1]),
    ]
    return options, np.column_stack(columns)
