"""A study's examples: the paper's noun-classifier pairs."""

import hashlib
from collections.abc import Sequence

import pandas as pd

from lexchoice.classifiers.extraction import extract_slots
from lexchoice.classifiers.ontology import read_ontology
from lexchoice.corpora.store import Corpus, get_corpus_name
from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.folds import DOCUMENT, assign_folds
from lexchoice.settings import ClassifierSettings

RECORD_COLUMNS = [
    "item",
    "document",
    "target",
    "text",
    "start",
    "end",
    "label",
    "fold",
    "test",
    "train",
]
MAX_PAIRS = 500_000


def join_corpus_names(corpora: Sequence[Corpus]) -> str:
    return " + ".join(map(get_corpus_name, corpora))


def make_item_ids(rows: pd.DataFrame) -> list[str]:
    """Sentences of one document that differ only in the classifier are distinguished by order."""
    identities = rows[["document", "text"]].assign(
        occurrence=rows.groupby(["document", "text"]).cumcount()
    )
    keys = (
        "\t".join(map(str, identity)).encode() for identity in identities.itertuples(index=False)
    )
    return [f"zh-{hashlib.sha256(key).hexdigest()[:10]}" for key in keys]


def add_record_columns(rows: pd.DataFrame, name: str, study: ClassifierSettings) -> pd.DataFrame:
    if rows.empty:
        raise LexchoiceError(f"No classifier was found in {name}.")
    fold = assign_folds(rows, DOCUMENT, study.folds, study.seed)
    rows = rows.assign(item=make_item_ids(rows), fold=fold, test=name, train=True)
    return rows[[*RECORD_COLUMNS, *rows.columns.difference(RECORD_COLUMNS, sort=False)]]


def build_tagged_examples(study: ClassifierSettings, corpora: Sequence[Corpus]) -> pd.DataFrame:
    return add_record_columns(
        extract_slots(corpora, study.max_sentences), join_corpus_names(corpora), study
    )


def build_examples(study: ClassifierSettings, corpora: Sequence[Corpus] = ()) -> pd.DataFrame:
    """The nominal pairs of the study's main corpus, or of other tagged `corpora`."""
    corpora = corpora or study.chinese
    pairs = build_tagged_examples(study, corpora).query("target != ''").reset_index(drop=True)
    if pairs.empty:
        raise LexchoiceError(f"No noun-classifier pair was found in {join_corpus_names(corpora)}.")
    if len(pairs) > MAX_PAIRS:
        raise LexchoiceError(
            f"{len(pairs):,} pairs are over the limit of {MAX_PAIRS:,}; set `max_sentences`."
        )
    if (document_count := pairs["document"].nunique()) < study.folds:
        raise LexchoiceError(
            f"The pairs come from {document_count} documents, too few for {study.folds} folds."
        )
    ontology = read_ontology(study.ontology)
    return pairs.assign(ontology=[ontology.get(noun, "") for noun in pairs["target"]])
