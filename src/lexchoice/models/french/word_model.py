"""One word's trained model: a linear function of an occurrence for each English word."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexchoice.labels import COG, FF
from lexchoice.neural.encoder import Span
from lexchoice.text import tokenize

Floats = NDArray[np.floating]
CUE_CHARACTERS = 40  # on either side; enough for two words
# Everyday French has shorter sentences than parliament or the news, and other meanings.
SHORT_SENTENCE, MAX_SHORT_CHARACTERS = "(short)", 80


def normalize_vectors(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def extract_cues(span: Span) -> list[str]:
    """The word's form and its neighbours, which identify a verb or a fixed term.

    >>> extract_cues(Span("Je me sens bien.", 6, 10))
    ['sens', 'me _', '_ bien', 'me _ bien', 'je me _', '_ bien .', '(short)']
    """
    text, start, end = span
    *_, far_left, left = ".", ".", *tokenize(text[max(start - CUE_CHARACTERS, 0) : start])
    right, far_right, *_ = *tokenize(text[end : end + CUE_CHARACTERS]), ".", "."
    adjacent = [f"{left} _", f"_ {right}", f"{left} _ {right}"]
    form = " ".join(tokenize(text[start:end]))
    register = [SHORT_SENTENCE] if len(text) <= MAX_SHORT_CHARACTERS else []
    return [form, *adjacent, f"{far_left} {left} _", f"_ {right} {far_right}", *register]


def build_cue_matrix(cue_lists: Sequence[Sequence[str]], cues: Sequence[str]) -> Floats:
    columns = {cue: index for index, cue in enumerate(cues)}
    matrix = np.zeros((len(cue_lists), len(cues)))
    for row, row_cues in zip(matrix, cue_lists, strict=True):
        row[[columns[cue] for cue in row_cues if cue in columns]] = 1
    return matrix


def build_features(vectors: Floats, spans: Sequence[Span], cues: Sequence[str]) -> Floats:
    cue_matrix = build_cue_matrix(list(map(extract_cues, spans)), cues)
    return np.hstack([np.ones((len(spans), 1)), cue_matrix, normalize_vectors(vectors)])


class Prediction(NamedTuple):
    translation: str
    probability: float  # that the translation is acceptable
    sense: str
    sense_probability: float
    alternative: str  # the likeliest English word that is no synonym of the translation


class WordModel(NamedTuple):
    """Each array has a row for each English word."""

    senses: Mapping[str, str]  # by English word
    cues: Sequence[str]
    overlap: Floats  # P(the row's word is acceptable | a translator wrote the column's)
    weights: Floats  # of the bias, the cues and, unless the word has one meaning, the vector
    spellings: Mapping[str, str] = {}  # from a typed form to that form with its accents
    unseeded_senses: Sequence[str] = ()

    @property
    def needs_vector(self) -> bool:
        return self.weights.shape[1] > 1 + len(self.cues)

    def predict_proba(self, vectors: Floats, spans: Sequence[Span]) -> Floats:
        """For each span, the probability that a translator writes each English word."""
        scores = build_features(vectors, spans, self.cues) @ self.weights.T
        exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
        return exponentials / exponentials.sum(axis=1, keepdims=True)

    def predict(self, vectors: Floats, spans: Sequence[Span]) -> list[Prediction]:
        names, senses = np.array(list(self.senses)), np.array(list(self.senses.values()))
        probabilities = self.predict_proba(vectors, spans)
        # Synonyms pool their probabilities, and the likeliest of the winning group is chosen.
        is_synonym = self.overlap == 1
        group = (probabilities @ is_synonym.T + 1e-4 * probabilities).round(12).argmax(axis=1)
        best = (probabilities * is_synonym[group]).round(12).argmax(axis=1)
        acceptable = (probabilities * self.overlap[best]).sum(axis=1)
        uncovered = probabilities * (1 - self.overlap[best])
        alternative = np.where(uncovered.any(axis=1), names[uncovered.round(9).argmax(axis=1)], "")
        same_sense = (probabilities * (senses[best, None] == senses)).sum(axis=1)
        sense_probability = np.maximum(same_sense, acceptable)
        # The other sense can be likelier although none of its words is.
        flipped = sense_probability.round(9) < 0.5
        sense = np.where((senses[best] == FF) != flipped, FF, COG)
        sense_probability = np.where(flipped, 1 - sense_probability, sense_probability)
        columns = names[best], acceptable, sense, sense_probability, alternative
        return list(map(Prediction, *(column.tolist() for column in columns), strict=True))
