"""The classifier predictor: BERT's prediction at a blank, corrected by a small trained layer."""

import string
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexchoice.classifiers.sentences import BLANK
from lexchoice.neural.encoder import Encoder, Span
from lexchoice.neural.masked_head import MASK, Floats, load_masked_head, log_softmax

CONTEXT_TOKENS = 32  # on either side of the blank
BATCH_SIZE = 500  # blanks whose scores over BERT's whole vocabulary are in memory
# BERT's vocabulary has no capitals, curly quotes or dashes, and few full-width numbers.
TO_BERT_CHARACTERS = str.maketrans(
    {chr(ord(char) + 0xFEE0): char.lower() for char in string.digits + string.ascii_letters}
    | dict(zip("“”‘’—…．[]", "\"\"''-..【】", strict=True))
)


class Blank(NamedTuple):
    text: str
    start: int
    noun: str = ""  # the counted noun, if the user names it; only the paper's model reads it


_ENCODED: dict[Encoder, dict[Blank, tuple]] = defaultdict(dict)  # shared by all folds


def mask_blank(text: str, start: int) -> Span:
    """
    >>> mask_blank("三_ＣＤ，两_书", 1)
    Span(text='三[MASK]cd，两[MASK]书', start=1, end=7)
    """
    before, after = (
        side.lower().translate(TO_BERT_CHARACTERS).replace(BLANK, MASK)
        for side in (text[:start], text[start + 1 :])
    )
    return Span(before + MASK + after, len(before), len(before) + len(MASK))


def encode_blanks(encoder: Encoder, blanks: Sequence[Blank], cache: bool) -> tuple[Floats, Floats]:
    """Each blank's vector, and the log of its softmax normaliser over BERT's vocabulary.

    Unless `cache` is true, nothing derived from the text is stored."""
    encoded, head = _ENCODED[encoder] if cache else {}, load_masked_head(encoder.model)
    if missing := [blank for blank in dict.fromkeys(blanks) if blank not in encoded]:
        states = encoder([mask_blank(text, start) for text, start, _ in missing], cache)
        for batch in batched(range(len(missing)), BATCH_SIZE, strict=False):
            vectors = head.transform(states[list(batch)])
            normalizers = np.log(np.exp(head.compute_scores(vectors)).sum(axis=1, keepdims=True))
            encoded |= {missing[i]: (vectors[n], normalizers[n]) for n, i in enumerate(batch)}
    vectors, normalizers = map(np.array, zip(*(encoded[blank] for blank in blanks), strict=True))
    return vectors, normalizers


def get_token_ids(encoder: Encoder, words: Iterable[str]) -> list[list[int]]:
    get_id = encoder.tokenizer.token_to_id
    return [[get_id(character) or get_id("[UNK]") for character in word] for word in words]


def rank_classes(probabilities: NDArray) -> NDArray:
    """Class indices, most probable first. A tie within rounding error goes to the lower index."""
    return np.argsort(-np.log(probabilities + 1e-30).round(3), kind="stable")


@dataclass(frozen=True, eq=False)
class ClassifierPredictor:
    """A class's score is `prior_weight × BERT's log probability + vector @ weights + bias`."""

    encoder: Encoder
    classes: Sequence[str]
    prior_weight: Floats  # one number
    weights: Floats  # dimension, class
    bias: Floats

    @cached_property
    def _token_ids(self) -> list[list[int]]:
        return get_token_ids(self.encoder, self.classes)

    def compute_prior(self, vectors: Floats) -> Floats:
        """BERT's log probabilities among the classes. One mask holds one character, so a longer
        classifier has the mean score of its characters."""
        lengths = np.array([len(ids) for ids in self._token_ids])
        head = load_masked_head(self.encoder.model)
        scores = head.compute_scores(vectors, np.hstack(self._token_ids).tolist())
        sums = np.add.reduceat(scores, lengths.cumsum() - lengths, axis=1)
        return log_softmax((sums / lengths).astype(np.float32))

    def predict(self, blanks: Sequence[Blank], cache: bool = False) -> tuple[Floats, Floats]:
        """Each class's probability, and BERT's probability that the blank holds any classifier."""
        vectors, normalizers = encode_blanks(self.encoder, blanks, cache)
        last_ids = sorted({ids[-1] for ids in self._token_ids})
        token_scores = load_masked_head(self.encoder.model).compute_scores(vectors, last_ids)
        prior = self.prior_weight * self.compute_prior(vectors)
        scores = prior + vectors @ self.weights + self.bias
        return np.exp(log_softmax(scores)), np.exp(token_scores - normalizers).sum(axis=1)
