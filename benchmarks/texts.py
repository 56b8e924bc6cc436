"""`annotate` and `check` on news, warm, against a peer that is told which spans to read."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import pandas as pd

import lexchoice
from benchmarks.measure import Row, time_call
from benchmarks.onnx_peer import NAME, Peer
from lexchoice.corpora.store import load_dataframe
from lexchoice.languages import FRENCH
from lexchoice.neural.encoder import Span
from lexchoice.settings import BERT_CHINESE, LABSE

SIZES = {500: (10, 2), 50_000: (1, 1)}  # words: how many texts, and runs of each
type Sentences = Callable[[str], Iterable[tuple[int, int]]]


def _iter_texts(paragraphs: Iterable[Sequence[str]], words: int, space: str) -> Iterator[str]:
    """Texts of exactly so many words."""
    lines, count = [], 0
    for paragraph in paragraphs:
        lines.append(space.join(paragraph[: words - count]))
        if (count := count + len(paragraph)) >= words:
            yield "\n\n".join(lines)
            lines, count = [], 0


def iter_french_texts(words: int) -> Iterator[str]:
    articles = load_dataframe("orangesum")["text"].sample(frac=1, random_state=1)
    return _iter_texts(map(str.split, articles), words, " ")


def iter_chinese_texts(words: int) -> Iterator[str]:
    return _iter_texts(
        load_dataframe("peoples-daily")["words"].sample(frac=1, random_state=1), words, ""
    )


def _split_chinese_sentences(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer("[^。！？\n]+[。！？]*", text)]


def _build_spans(text: str, rows: pd.DataFrame, sentences: Sentences) -> list[Span]:
    if "sense" in rows:
        rows = rows.dropna(subset="sense")  # the others are settled by rule, with no network
    bounds, spans = list(sentences(text)), []
    for start, end in zip(rows["start"], rows["end"], strict=True):
        first, last = bounds[bisect_right(bounds, start, key=lambda pair: pair[0]) - 1]
        spans.append(Span(text[first : max(last, end)], start - first, end - first))
    return spans


def _time_against_peer(
    task: str, texts: Callable[[int], Iterator[str]], sentences: Sentences, peer: Callable
) -> Iterator[Row]:
    """The mean over the texts of each side's fastest run."""
    ours = getattr(lexchoice, task)
    for words, (count, runs) in SIZES.items():
        samples, times = list(islice(texts(words), count)), []
        warm_up_text = samples[0][:3000]
        peer(_build_spans(warm_up_text, ours(warm_up_text), sentences))
        for text in samples:
            rows, seconds = time_call(partial(ours, text), runs)
            times.append(
                (seconds, time_call(partial(peer, _build_spans(text, rows, sentences)), runs)[1])
            )
        seconds, peer_seconds = pd.DataFrame(times).mean()
        yield Row(task, words, seconds, NAME, peer_seconds)


def time_annotate() -> Iterator[Row]:
    return _time_against_peer(
        "annotate", iter_french_texts, FRENCH.split_sentences, Peer(LABSE, 11).vectors
    )


def time_check() -> Iterator[Row]:
    peer = Peer(BERT_CHINESE, 12, masked=True)
    return _time_against_peer(
        "check", iter_chinese_texts, _split_chinese_sentences, peer.predict_masks
    )
