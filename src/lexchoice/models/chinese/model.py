"""A trained Chinese model, as the commands load it from a model file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexchoice.config import Config
from lexchoice.errors import LexchoiceError
from lexchoice.models import loading
from lexchoice.models.chinese.candidates import find_candidates
from lexchoice.models.chinese.corrections import correct_sentences
from lexchoice.models.chinese.detector import ErrorDetector, Result, Thresholds
from lexchoice.models.chinese.network import Network
from lexchoice.models.chinese.predictor import ClassifierPredictor
from lexchoice.models.chinese.slots import SlotFinder
from lexchoice.models.chinese.words import WordList
from lexchoice.neural.encoder import Encoder
from lexchoice.parallel import track_progress
from lexchoice.storage.model_files import ModelArtifact

NO_CLASSIFIER = "none"
CONTEXT_CHARACTERS = 200  # on either side of a span
PREDICTOR_KEYS = "trust", "weights", "bias"  # the names of the arrays in a model file
DETECTOR_KEYS = (
    "screen hidden",
    "screen output",
    "detector hidden",
    "detector output",
    "option weights",
    "thresholds",
)
CANDIDATE_BATCH_SIZE = 1500
type Spellings = Mapping[str, Mapping[str, Sequence[str]]]  # classifier, noun: form and pinyin


class ChineseMetadata(NamedTuple):
    """The field names are the keys in a model file."""

    encoder: str | Path
    reach: int  # the encoder's context, in tokens on either side
    classes: list[str]
    spellings: Spellings
    openers: list[str]  # the patterns of the `SlotFinder`
    exceptions: list[str]
    words: list[Mapping[str, str]]  # the fields of the `WordList`
    counts: str  # of the `ErrorDetector`, as JSON


class ChineseModel(NamedTuple):
    predictor: ClassifierPredictor
    finder: SlotFinder
    spellings: Spellings
    words: WordList
    detector: ErrorDetector

    def check_sentences(self, sentences: Iterable[str], cache: bool = False) -> list[Result]:
        """A result for each classifier and each other flagged span of simplified `sentences`, in
        order. Unless `cache` is true, nothing derived from the text is stored."""

        def judge(texts: Mapping[int, str]) -> list[Result]:
            candidates = [
                candidate
                for index, text in texts.items()
                for candidate in find_candidates(text, self.finder, self.words, index)
            ]
            batches = list(batched(candidates, CANDIDATE_BATCH_SIZE, strict=False))
            return [
                result
                for batch in track_progress(batches, "Checking")
                for result in self.detector.judge_candidates(
                    batch, self.predictor, self.words, cache
                )
            ]

        return correct_sentences(list(sentences), judge)


def load_model(model: str | Path, config: Config) -> ChineseModel:
    if model == loading.BEST and config is None:
        return _load_shipped_model()
    return unpack_model(loading.load_artifact("classifiers", model, config))


@cache
def _load_shipped_model() -> ChineseModel:
    return unpack_model(loading.load_artifact("classifiers"))


def unpack_model(artifact: ModelArtifact) -> ChineseModel:
    try:
        metadata = ChineseMetadata(*(artifact.metadata[key] for key in ChineseMetadata._fields))
        classes = metadata.classes
        arrays = [artifact.arrays[key].astype(np.float32) for key in PREDICTOR_KEYS]
        if [array.shape[-1] for array in arrays] != [1, len(classes), len(classes)]:
            raise ValueError
        *layers, option_weights, thresholds = (artifact.arrays[key] for key in DETECTOR_KEYS)
        model = ChineseModel(
            ClassifierPredictor(Encoder(metadata.encoder, metadata.reach), classes, *arrays),
            SlotFinder(*map(frozenset, (classes, metadata.openers, metadata.exceptions))),
            {name: metadata.spellings[name] for name in classes},
            WordList(*map(dict, metadata.words)),
            ErrorDetector(
                metadata.counts,
                Network(*layers[:2]),
                Network(*layers[2:]),
                option_weights,
                Thresholds(*thresholds.tolist()),
            ),
        )
    except KeyError, TypeError, ValueError, IndexError:
        raise LexchoiceError("The model is damaged, or is not from `lexchoice train`.") from None
    if isinstance(metadata.encoder, Path) and not metadata.encoder.is_dir():
        raise LexchoiceError(f"The model needs its encoder, the directory {metadata.encoder}.")
    return model


def extract_context(text: str, start: int, end: int) -> tuple[str, int, int]:
    """The text around `start:end`, and that span's offsets in it."""
    left = max(start - CONTEXT_CHARACTERS, 0)
    return text[left : end + CONTEXT_CHARACTERS], start - left, end - left


def spell_classifier(
    spellings: Spellings, name: str, following: str, traditional: bool
) -> tuple[str, str]:
    """A classifier and its pinyin. Both may depend on the noun, which is in `following`."""
    phrase = re.split(r"\W", following[:12])[0]
    nouns = [noun for noun in spellings[name] if noun in phrase]
    form, pinyin = spellings[name][max(nouns, key=len)]
    return form if traditional else name, pinyin
