"""Samples of model-labelled uses in running text. `docs/french-model.md` has the protocol."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from lexchoice.cognates.index import Index
from lexchoice.cognates.pools import index_sentences
from lexchoice.corpora.store import load_table
from lexchoice.models.french.marks import DEVELOPMENT, TEST
from lexchoice.models.french.occurrences import Occurrence, OccurrenceFinder
from lexchoice.models.french.predictor import FrenchModel, Query
from lexchoice.neural.encoder import Span, spans
from lexchoice.settings import CognateSettings
from lexchoice.text import normalize_text

APERTIUM_FILE = Path(__file__).with_name("apertium.csv")


class Sample(NamedTuple):
    half: str
    test: str
    corpus: str
    document_suffix: str
    size: int


SAMPLES = (
    Sample(TEST, "everyday", "tatoeba-2023", "", 300),
    Sample(TEST, "news", "orangesum", "0", 300),
    Sample(DEVELOPMENT, "everyday", "tatoeba-dev-french", "", 250),
    Sample(DEVELOPMENT, "news", "orangesum", "1", 150),
)


def has_labelled_corpora(study: CognateSettings) -> bool:
    return "orangesum" in study.french_text and "tatoeba-dev-train" in study.everyday_seeds


def _read_sentences(sample: Sample) -> pd.DataFrame:
    """The distinct sentences in the order of their keys, which are hashes. None is in `tatoeba`."""
    table, index = index_sentences([sample.corpus], "fr")
    rows = table.to_pandas().assign(key=index.keys).drop_duplicates("key")
    is_earlier = np.isin(rows["key"], Index.of(load_table("tatoeba")["french"]).keys)
    rows = rows[rows["document"].str.endswith(sample.document_suffix) & ~is_earlier]
    return rows.sort_values("key")


def draw_uses(sample: Sample, finder: OccurrenceFinder) -> pd.DataFrame:
    """The uses to label. An `item` is a sentence's key and the word's offsets in it."""

    def find_uses() -> Iterator[tuple[str, str, str]]:
        rows = _read_sentences(sample)
        for key, text in zip(rows["key"], map(normalize_text, rows["text"]), strict=True):
            for word, start, end, *_ in finder.find_occurrences(text):
                yield f"{key:016x}-{start}-{end}", word, text

    return pd.DataFrame(islice(find_uses(), sample.size), columns=["item", "target", "text"])


def load_labelled_uses(half: str) -> pd.DataFrame:
    """The labelled uses with their sentences, their `acceptable` English words, and whether they
    are `plain`."""
    labels = pd.read_csv(Path(__file__).with_name("labelled_uses.csv"), keep_default_na=False)
    keys, starts, ends = zip(*labels["item"].str.split("-"), strict=True)
    labels = labels.assign(
        key=np.array([int(key, 16) for key in keys], np.uint64),
        start=list(map(int, starts)),
        end=list(map(int, ends)),
    )
    parts = [
        labels.query("half == @sample.half and test == @sample.test").merge(_read_sentences(sample))
        for sample in SAMPLES
        if sample.half == half
    ]
    rows = pd.concat(parts, ignore_index=True).drop(columns="key")
    return rows.assign(text=rows["text"].map(normalize_text))


def predict_uses(model: FrenchModel, uses: pd.DataFrame) -> pd.DataFrame:
    """`uses` with the answers of `annotate` before it abstains. Where `is_modelled` is false, the
    answer is an expression's gloss, or empty."""

    def find_occurrence(span: Span) -> Occurrence:
        matches = (o for o in model.finder.find_occurrences(span.text) if o.start == span.start)
        return next(matches, Occurrence("", span.start, span.end, "not found"))

    occurrences = list(map(find_occurrence, spans(uses)))
    pairs = zip(occurrences, uses["text"], strict=True)
    queries = [Query(o.word, Span(text, o.start, o.end)) for o, text in pairs if not o.skip_reason]
    predictions = iter(model.predictor.predict(queries, cache=True))
    answers = [
        (o.gloss, float(bool(o.gloss)), False) if o.skip_reason else (*next(predictions)[:2], True)
        for o in occurrences
    ]
    return uses.join(pd.DataFrame(answers, uses.index, ["predicted", "probability", "is_modelled"]))
