"""The French predictor, which the notebooks score and the commands call, and its model file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lexchoice.languages import get_language
from lexchoice.models.french.occurrences import INCLUSIVE_SUFFIX, OccurrenceFinder, WordEntry
from lexchoice.models.french.word_model import Prediction, WordModel
from lexchoice.neural.encoder import Encoder, Span
from lexchoice.storage.model_files import ModelArtifact

CONFIDENCE_THRESHOLD = 0.5  # below this probability of its English word, the model abstains
TRAINED_KEYS = "found as", "glosses", "unseeded", "senses", "cues"  # beside a word's definition


class Query(NamedTuple):
    word: str
    span: Span


def group_by_word(queries: Sequence[Query]) -> dict[str, list[int]]:
    indices: dict[str, list[int]] = {}
    for index, query in enumerate(queries):
        indices.setdefault(query.word, []).append(index)
    return indices


def normalize_span(span: Span, spellings: Mapping[str, str]) -> Span:
    """The encoder splits capitals into letters, and reads *regime* as English. It never saw
    inclusive spellings.

    >>> normalize_span(Span("UN REGIME STRICT", 3, 9), {"regime": "régime"}).text
    'Un régime strict'
    """
    text, start, end = span
    if text.isupper() and len(text.capitalize()) == len(text):
        text = text.capitalize()
    typed = INCLUSIVE_SUFFIX.sub("", text[start:end])
    if len(correct := spellings.get(typed.lower(), typed)) == len(typed):
        letters = zip(typed, correct, strict=True)
        typed = "".join(new.upper() if old.isupper() else new for old, new in letters)
    return Span(text[:start] + typed + text[end:], start, start + len(typed))


@dataclass(frozen=True)
class SensePredictor:
    """A prediction depends on its own sentence and span, not on the other queries."""

    encoder: Encoder
    models: Mapping[str, WordModel]

    def predict(self, queries: Sequence[Query], cache: bool = False) -> list[Prediction]:
        """Without `cache`, nothing of the text is written to disk."""
        spans = [normalize_span(span, self.models[word].spellings) for word, span in queries]
        encoded = [
            s for q, s in zip(queries, spans, strict=True) if self.models[q.word].needs_vector
        ]
        vectors = dict(
            zip(encoded, self.encoder(encoded, keep=cache) if encoded else (), strict=True)
        )
        predictions: dict[int, Prediction] = {}
        for word, indices in group_by_word(queries).items():
            model, word_spans = self.models[word], [spans[index] for index in indices]
            rows = np.array([vectors[span] if model.needs_vector else () for span in word_spans])
            predictions |= zip(indices, model.predict(rows, word_spans), strict=True)
        return [predictions[index] for index in range(len(queries))]


class FrenchModel(NamedTuple):
    """The French part of a model file."""

    finder: OccurrenceFinder
    predictor: SensePredictor
    threshold: float = CONFIDENCE_THRESHOLD

    @classmethod
    def from_artifact(cls, artifact: ModelArtifact) -> Self:
        metadata, arrays = artifact
        blocks = np.split(arrays["weights"].astype(float), arrays["sizes"].cumsum()[:-1])
        entries, models = {}, {}
        for (word, stored), block in zip(metadata["words"].items(), blocks, strict=True):
            spellings, glosses, unseeded, senses, cues = map(stored.get, TRAINED_KEYS)
            definition = {key: value for key, value in stored.items() if key not in TRAINED_KEYS}
            entries[word] = WordEntry(definition, spellings, glosses)
            overlap, weights = np.hsplit(block.reshape(len(senses), -1), [len(senses)])
            cues = cues.split("|") if cues else []
            models[word] = WordModel(senses, cues, overlap, weights, spellings, unseeded)
        stop_words = frozenset(metadata["native"]), frozenset(metadata["foreign"])
        language, names = get_language(metadata["language"]), frozenset(metadata["names"])
        finder = OccurrenceFinder(language, entries, *stop_words, metadata["verb forms"], names)
        return cls(finder, SensePredictor(Encoder(*metadata["encoder"]), models), metadata["sure"])

    def to_artifact(self) -> ModelArtifact:
        finder, encoder, words, blocks = self.finder, self.predictor.encoder, {}, []
        for word, entry in finder.words.items():
            model = self.predictor.models[word]
            unseeded, cues = [*model.unseeded_senses], "|".join(model.cues)
            trained = entry.spellings, entry.expressions, unseeded, model.senses, cues
            words[word] = {**entry.definition, **dict(zip(TRAINED_KEYS, trained, strict=True))}
            blocks.append(np.hstack([model.overlap, model.weights]).ravel())
        metadata = {
            "language": finder.language.code,
            "foreign": sorted(finder.foreign_stop_words),
            "native": sorted(finder.native_stop_words),
            "verb forms": finder.verb_forms,
            "names": sorted(finder.names),
            "words": words,
            "encoder": [encoder.model, encoder.reach, encoder.dropped_layers],
            "sure": self.threshold,
        }
        weights, sizes = np.concatenate(blocks).astype(np.float16), np.array([*map(len, blocks)])
        return ModelArtifact(metadata, {"weights": weights, "sizes": sizes})
