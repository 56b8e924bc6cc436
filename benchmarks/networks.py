"""Our engines alone, each against a peer that reads the same tokens."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sacrebleu.metrics import CHRF

from benchmarks.measure import Row, time_call
from benchmarks.onnx_peer import NAME, Peer
from lexchoice.corpora.store import load_dataframe
from lexchoice.neural.encoder import Encoder, Span
from lexchoice.neural.hub import get_model_directory
from lexchoice.neural.translator import Translator
from lexchoice.settings import LABSE, Study

BATCH = 32


def _sample_news(count: int) -> pd.DataFrame:
    """So many pairs, at even steps through the corpus."""
    pairs = load_dataframe("wmt-news")
    return pairs[:: len(pairs) // count][:count]


def time_translate() -> Iterator[Row]:
    """Agreement is our chrF against the references, as a share of the peer's."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    translator = Translator(Study().translator)
    directory, prompt = get_model_directory(translator.model), translator.load_codec().prompt
    tokenizer = AutoTokenizer.from_pretrained(directory)
    network = AutoModelForSeq2SeqLM.from_pretrained(directory, dtype=torch.float32)

    def translate_ours(sentences: list[str]) -> list[str]:
        results = {
            k: v for batch in translator.translate_batches(sentences) for k, v in batch.items()
        }
        return [results[sentence] for sentence in sentences]

    def translate_peer(sentences: list[str]) -> list[str]:
        texts = []
        for start in range(0, len(sentences), BATCH):
            prompts = [prompt + text for text in sentences[start : start + BATCH]]
            inputs = tokenizer(prompts, padding=True, return_tensors="pt")
            ids = network.generate(**inputs, max_new_tokens=2 * inputs["input_ids"].shape[1])
            texts += tokenizer.batch_decode(ids, skip_special_tokens=True)
        return texts

    translate_ours(["Good morning."])
    for size in 32, 256:
        pairs = _sample_news(size)
        english, references = pairs["english"].tolist(), [pairs["french"].tolist()]
        ours, seconds = time_call(lambda english=english: translate_ours(english))
        theirs, peer_seconds = time_call(lambda english=english: translate_peer(english))
        quality = [CHRF().corpus_score(texts, references).score for texts in (ours, theirs)]
        yield Row("translate", size, seconds, "transformers", peer_seconds, quality[0] / quality[1])


def time_encode() -> Iterator[Row]:
    """The first word of each sentence. Agreement is the mean cosine of the vectors."""
    encoder, peer = Encoder(LABSE, 400, 1), Peer(LABSE, 11)
    texts = _sample_news(700)["french"].str.strip()
    spans = [Span(text, 0, len(text.split()[0])) for text in texts]
    encoder(spans[-8:], keep=False)
    for size in 64, 640:
        ours, seconds = time_call(partial(encoder, spans[:size], keep=False))
        theirs, peer_seconds = time_call(partial(peer.vectors, spans[:size]))
        lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
        cosine = np.mean((ours * theirs).sum(axis=1) / lengths)
        yield Row("encode", size, seconds, NAME, peer_seconds, cosine)
