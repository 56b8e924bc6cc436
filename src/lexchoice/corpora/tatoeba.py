"""Tatoeba's English-French development set, split once into test, pool and training parts.

A sentence recurs with each of its translations, and in variants that differ by a pronoun. The
unit of the split is therefore a connected component of pairs, which is also the `document`.
"""

import gzip
import hashlib
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lexchoice.corpora.files import File

# Indexed by a component's hash. Changing this or the keys changes the published test set.
PARTS = 5 * ["test"] + 2 * ["pool"] + 3 * ["train"]
# Variants differ in these words: pronouns, the verb forms that agree with them, and stock names.
IGNORED_WORDS = {
    "french": "je j tu il elle on nous vous ils elles me m te t se s moi toi lui eux mon ma mes "
    "ton ta tes son sa ses notre nos votre vos leur leurs tom mary marie",
    "english": "i you he she we they me him her us them my your his our their am is are m s re "
    "was were have has ve do does don doesn isn aren wasn weren haven hasn tom mary",
}


def _compute_keys(sentences: pa.Array, ignored_words: str) -> pa.Array:
    """Each sentence without case, accents, punctuation and `ignored_words`."""
    text = pc.utf8_normalize(pc.utf8_lower(sentences), "NFKD")
    tokens = pc.utf8_split_whitespace(pc.replace_substring_regex(text, r"[^\pL\pM\pN ]+", " "))
    words = pc.replace_substring_regex(tokens.flatten(), r"\pM", "")
    words = pc.if_else(pc.is_in(words, pa.array(ignored_words.split())), "", words)
    return pc.binary_join(pa.ListArray.from_arrays(tokens.offsets, words), "")


def _parse_pairs(content: bytes) -> pa.Table:
    lines = gzip.decompress(content).decode().removesuffix("\n").split("\n")
    fields = pc.split_pattern(pa.array(lines), "\t")  # two language codes, English, French
    return pa.table({"french": pc.list_element(fields, 3), "english": pc.list_element(fields, 2)})


@lru_cache(maxsize=1)
def _split_pairs(development: bytes, test: bytes) -> pa.Table:
    """The `development` pairs with their `document` and `part`, without any component that has a
    pair of `test`. Both arguments are the content of a gzip file."""
    candidates = _parse_pairs(development)
    pairs = pa.concat_tables([candidates, _parse_pairs(test)])
    french, english = (
        _compute_keys(pairs[side].combine_chunks(), words).dictionary_encode()
        for side, words in IGNORED_WORDS.items()
    )
    # A bipartite graph: the keys are its nodes, and the pairs its edges.
    edges = french.indices.to_numpy(), english.indices.to_numpy() + len(french.dictionary)
    node_count = len(french.dictionary) + len(english.dictionary)
    graph = coo_array((np.ones(len(pairs)), edges), (node_count, node_count))
    components = connected_components(graph, directed=False)[1][edges[0]]
    pairs = pairs.append_column("component", [components])
    pairs = pairs.append_column("key", french.dictionary_decode())
    pairs = pairs.filter(~np.isin(components, components[len(candidates) :]))
    # A component is named by its smallest key, so that the order of the file does not matter.
    smallest = pairs.group_by("component").aggregate([("key", "min")])
    keys = smallest["key_min"].to_pylist()
    names = [hashlib.sha256(key.encode()).hexdigest()[:12] for key in keys]
    parts = [PARTS[int(name, 16) % len(PARTS)] for name in names]
    indices = pc.index_in(pairs["component"], smallest["component"])
    columns = {"document": pa.array(names).take(indices), "part": pa.array(parts).take(indices)}
    return pa.table(columns | {side: pairs[side] for side in IGNORED_WORDS})


def _select_part(files: Iterable[File], part: str) -> pa.Table:
    """The test set of 2023 contains that of 2021, so excluding it also excludes `tatoeba`."""
    contents = {file.stem.split("-")[1]: file.content for file in files if ".eng-fra." in file.name}
    pairs = _split_pairs(contents["dev"], contents["test"])
    return pairs.filter(pc.field("part") == part).drop_columns("part").sort_by("document")


def read_test_part(files: Iterable[File]) -> Iterator[pa.Table]:
    yield _select_part(files, "test")


def read_training_part(files: Iterable[File]) -> Iterator[pa.Table]:
    yield _select_part(files, "train")


def read_french_pool(files: Iterable[File]) -> Iterator[pa.Table]:
    yield _select_part(files, "pool").drop_columns("english").rename_columns(["document", "text"])


def read_english_pool(files: Iterable[File]) -> Iterator[pa.Table]:
    yield _select_part(files, "pool").drop_columns("french").rename_columns(["document", "text"])


def read_french_test_side(files: Iterable[File]) -> Iterator[pa.Table]:
    """The test set of 2023. Variants of one sentence share a `document`."""
    for file in files:
        if file.stem.startswith("tatoeba-test-"):
            texts = _parse_pairs(file.content)["french"].combine_chunks()
            keys = _compute_keys(texts, IGNORED_WORDS["french"]).to_pylist()
            names = [hashlib.sha256(key.encode()).hexdigest()[:12] for key in keys]
            yield pa.table({"document": names, "text": texts})
