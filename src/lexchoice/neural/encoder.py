"""The contextual vector of a span of text, from a BERT-like encoder."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lexchoice.errors import LexchoiceError
from lexchoice.neural.engines import (
    get_device,
    get_engine_version,
    get_thread_count,
    load_encoding_network,
    quantize_model,
)
from lexchoice.neural.hub import Model, get_model_key
from lexchoice.parallel import run_parallel
from lexchoice.storage.cache import get_entry_path
from lexchoice.storage.code import compute_code_fingerprint
from lexchoice.storage.memo import load_or_compute_items

type Vector = NDArray[np.float16]
BATCH_TOKENS = 512  # a batch costs as much as 45 more tokens; larger ones outgrow the cache
MAX_MEMOIZED_VECTORS = 60_000
MAX_SPAN_TOKENS = 16
MAX_TOKEN_CHARACTERS = 20  # generous, so that cutting by characters first loses no token


class Span(NamedTuple):
    text: str
    start: int
    end: int


class Window(NamedTuple):
    """The network's input, and the span's range in it. The `repr` is a stored cache key."""

    ids: tuple[int, ...]
    first: int
    last: int


def spans(examples: pd.DataFrame) -> list[Span]:
    """The spans of a table of examples, as an `Encoder` takes them.

    Parameters
    ----------
    examples : DataFrame
        Has the columns `text`, `start` and `end`; the last two are character offsets.

    Returns
    -------
    list of Span
        One for each row, in order.
    """
    return list(map(Span, *(examples[column].tolist() for column in Span._fields), strict=True))


@dataclass(frozen=True)
class Encoder:
    """A frozen BERT-like network. Calling it on spans returns their contextual vectors.

    Parameters
    ----------
    model : str or Path
        `name` or `name@revision` on the Hugging Face Hub, or the `Path` of a local model.
        Architectures other than BERT need the extra `torch`.
    reach : int
        The context window: the number of tokens that are read on either side of a span.
    dropped_layers : int
        The number of top layers to omit.
    """

    model: Model
    reach: int
    dropped_layers: int = 0
    is_parallel: ClassVar[bool] = True

    def __call__(self, spans: Sequence[Span], keep: bool = True) -> NDArray[np.float32]:
        """Encode each span as the mean of its tokens' states.

        Parameters
        ----------
        spans : sequence of Span
            For example `spans(rows)`.
        keep : bool
            Whether vectors are read from and written to the cache on disk.

        Returns
        -------
        ndarray of shape (spans, dimensions)
        """
        if keep:
            return np.array(self._encode_cached(spans), dtype=np.float32)
        windows = self.make_windows(spans)
        # A short text has few windows of any one length, so lengths are mixed, in two batches at
        # least. Padding moves a vector by a rounding error, so cached vectors are never padded.
        batches = _make_batches(_group_by_input(windows), multiple=2)
        with ThreadPoolExecutor(get_thread_count()) as threads:
            results = threads.map(partial(_encode_batch, self), batches)
            vectors = {window: vector for batch in results for window, vector in batch.items()}
        return np.array([vectors[window] for window in windows], dtype=np.float32)

    def _encode_cached(self, spans: Sequence[Span]) -> list[Vector]:
        """Cross-validation requests the same spans repeatedly, so the latest stay in memory."""
        memoized = _get_memoized_vectors(self, get_device())
        if len(memoized) > MAX_MEMOIZED_VECTORS:
            memoized.clear()
        if missing := [span for span in spans if span not in memoized]:
            # No code enters this key, so an edit never encodes again.
            key = get_model_key(self.model), self.dropped_layers, get_device(), get_engine_version()
            path = get_entry_path("vectors", *key)
            vectors = load_or_compute_items(path, self.make_windows(missing), self._encode_windows)
            memoized.update(zip(missing, vectors, strict=True))
        return [memoized[span] for span in spans]

    def get_identity(self) -> tuple[Any, ...]:
        code = compute_code_fingerprint(__name__, "Encoder")
        return code, get_model_key(self.model), self.reach, self.dropped_layers, get_device()

    @property
    def tokenizer(self) -> Any:
        return _load_tokenizer(self.model, self.dropped_layers)

    def make_windows(self, spans: Sequence[Span]) -> list[Window]:
        return [self._cut_window(*span) for span in spans]

    def _cut_window(self, text: str, start: int, end: int) -> Window:
        margin = MAX_TOKEN_CHARACTERS * self.reach
        shift = max(start - margin, 0)
        encoding = self.tokenizer.encode(text[shift : end + margin])
        ids, offsets = encoding.ids, encoding.offsets
        indices = [i for i, (a, b) in enumerate(offsets) if a + shift < end and b + shift > start]
        if not indices:
            raise LexchoiceError(f"The text has no token at {start}:{end}.")
        first, last = indices[0], indices[:MAX_SPAN_TOKENS][-1] + 1
        left, right = max(first - self.reach, 1), min(last + self.reach, len(ids) - 1)
        return Window((ids[0], *ids[left:right], ids[-1]), first - left + 1, last - left + 1)

    def _encode_windows(self, windows: Sequence[Window]) -> Iterator[dict[Window, Vector]]:
        lengths = groupby(_group_by_input(windows), lambda group: len(group[0].ids))
        calls = [(self, batch) for _, same in lengths for batch in _make_batches(list(same))]
        return run_parallel(_encode_batch, calls, "Encoding", threads=True)


def _group_by_input(windows: Sequence[Window]) -> list[list[Window]]:
    """The distinct windows, grouped by their token ids, in order of length."""
    groups: dict[tuple[int, ...], list[Window]] = {}
    for window in dict.fromkeys(windows):
        groups.setdefault(window.ids, []).append(window)
    return [groups[ids] for ids in sorted(groups, key=len)]


def _make_batches(groups: list[list[Window]], multiple: int = 1) -> list[list[list[Window]]]:
    """Batches of similar token counts. Their number is a `multiple`, if `groups` suffice."""
    sizes = np.array([len(group[0].ids) for group in groups])
    count = multiple * math.ceil(sizes.sum() / (multiple * BATCH_TOKENS))
    batch_indices = (sizes.cumsum() - sizes / 2) * count // max(sizes.sum(), 1)
    runs = groupby(zip(batch_indices.tolist(), groups, strict=True), itemgetter(0))
    return [[group for _, group in run] for _, run in runs]


@lru_cache(maxsize=2)
def _get_memoized_vectors(encoder: Encoder, device: str) -> dict[Span, Vector]:
    return {}


def _encode_batch(encoder: Encoder, rows: list[list[Window]]) -> dict[Window, Vector]:
    network = load_encoding_network(encoder.model, encoder.dropped_layers)
    states = network([list(windows[0].ids) for windows in rows])
    return {
        window: state[window.first : window.last].mean(axis=0).astype(np.float16)
        for windows, state in zip(rows, states, strict=True)
        for window in windows
    }


@lru_cache(maxsize=3)
def _load_tokenizer(model: Model, dropped_layers: int) -> Any:
    from tokenizers import Tokenizer

    if not (file := quantize_model(model, dropped_layers) / "tokenizer.json").exists():
        raise LexchoiceError(f"{model} cannot encode: it is not a BERT-like model.")
    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
