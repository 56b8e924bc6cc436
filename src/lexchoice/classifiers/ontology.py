"""The HowNet features of a noun."""

import re

from lexchoice.corpora.store import Corpus, load_dataframe
from lexchoice.storage.cache import cached


def parse_definition(definition: str) -> list[str]:
    """The first sememe is the category, the rest are attributes; pointers are kept.

    >>> parse_definition("human|人,#occupation|职位,*compile|编辑")
    ['category=human|人', 'attribute=#occupation|职位', 'attribute=*compile|编辑']
    """
    sememes = re.findall(r"[^,:{}\s]+", definition)
    return [f"{'attribute' if rank else 'category'}={s}" for rank, s in enumerate(sememes)]


@cached
def read_ontology(corpus: Corpus) -> dict[str, str]:
    """Each word's features, pooled over its noun senses: the corpus has no sense labels.

    A word with no noun sense (a verb used as a noun, say) has those of all its senses.
    """
    senses = load_dataframe(corpus)
    is_noun = senses["tag"] == "N"
    senses = senses[is_noun | ~senses["word"].isin(senses["word"][is_noun])]
    features: dict[str, set[str]] = {}
    for word, definition in zip(senses["word"], senses["definition"], strict=True):
        features.setdefault(word, set()).update(parse_definition(definition))
    return {word: " ".join(sorted(names)) for word, names in features.items()}
