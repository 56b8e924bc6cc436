"""Dependency parses from spaCy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from lexchoice.classifiers.sentences import Sentence
from lexchoice.corpora.store import get_source_directory
from lexchoice.corpora.tagsets import PENN
from lexchoice.parallel import track_progress
from lexchoice.storage.cache import cached


@cache
def _load_pipeline() -> Any:
    import spacy

    model = next(get_source_directory("parser").rglob("config.cfg")).parent
    return spacy.load(model, enable=["tok2vec", "tagger", "parser"], exclude=["ner", "senter"])


def segment_text(text: str) -> list[str]:
    return [token.text for token in _load_pipeline().make_doc(text) if not token.is_space]


def tag_and_parse(sentences: Sequence[Sequence[str]]) -> Iterator[Sentence]:
    """The parser's tags and heads for sentences that are already segmented into words."""
    from spacy.tokens import Doc

    pipeline = _load_pipeline()
    documents = (
        Doc(
            pipeline.vocab,
            words=list(words),
            spaces=[False] * len(words),
            sent_starts=[True] + [False] * (len(words) - 1),
        )
        for words in sentences
    )
    parses = pipeline.pipe(documents, batch_size=64)
    for words, parse in zip(
        sentences, track_progress(parses, "Parsing", len(sentences)), strict=True
    ):
        tags = tuple(PENN.get(token.tag_, "X") for token in parse)
        heads = tuple(-1 if token.head.i == token.i else token.head.i for token in parse)
        yield Sentence("", tuple(words), tags, heads)


@cached
def parse_sentences(sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentences with the parser's heads; their words and tags are unchanged."""
    parses = tag_and_parse([sentence.words for sentence in sentences])
    return [
        replace(sentence, heads=parsed.heads)
        for sentence, parsed in zip(sentences, parses, strict=True)
    ]
