"""Loading a corpus. Its reader runs once, and the rows are cached as Parquet."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lexchoice.corpora.archives import stream_source
from lexchoice.corpora.files import File
from lexchoice.corpora.own import OwnCorpus
from lexchoice.corpora.sources import FORMATS, SOURCES, import_reader
from lexchoice.errors import LexchoiceError
from lexchoice.storage.cache import build_once, build_verified_directory, get_entry_path
from lexchoice.storage.files import remove_path

Corpus = str | OwnCorpus


def get_corpus_name(corpus: Corpus) -> str:
    return corpus if isinstance(corpus, str) else corpus.path.name


def has_accents(corpus: Corpus) -> bool:
    return (SOURCES[corpus] if isinstance(corpus, str) else corpus).accents


def _write_parquet(tables: Iterable[pa.Table], target: Path, name: str) -> None:
    tables = filter(len, tables)
    if (first := next(tables, None)) is None:
        raise LexchoiceError(f"{name} holds nothing in the expected format.")
    options = {"write_statistics": False, "write_page_checksum": True}
    with pq.ParquetWriter(target, first.schema, use_dictionary=["document"], **options) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def get_parquet_path(corpus: Corpus) -> Path:
    name = get_corpus_name(corpus)
    if isinstance(corpus, OwnCorpus):
        reader = import_reader(FORMATS[corpus.format].reader)
        path = get_entry_path("corpora", corpus.get_identity(), OwnCorpus, reader)
        return build_once(path, lambda target: _write_parquet(corpus.read(), target, name))
    source = SOURCES[corpus]
    reader = import_reader(source.reader)

    def build(target: Path) -> None:
        stream_source(source, lambda files: _write_parquet(reader(files), target, name))

    return build_once(get_entry_path("corpora", source.digest, reader), build)


def get_source_directory(name: str) -> Path:
    """A source that is used as files, such as the parser, unpacked."""

    def unpack(files: Iterator[File], target: Path) -> None:
        remove_path(target)
        for file in files:
            # The digest is checked only after the last file, so no name is trusted yet.
            if (path := (target / file.name).resolve()).is_relative_to(target.resolve()):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.content)

    source = SOURCES[name]
    return build_verified_directory(
        get_entry_path(name, source.digest),
        lambda target: stream_source(source, lambda files: unpack(files, target)),
    )


def load_table(corpus: Corpus, keep: pc.Expression | None = None) -> pa.Table:
    """The rows of a corpus that satisfy `keep`, in the same order whatever archive held them."""
    path = get_parquet_path(corpus)
    try:
        rows = pq.read_table(path, filters=keep, pre_buffer=False, page_checksum_verification=True)
    except OSError, pa.ArrowInvalid:
        remove_path(path)
        rows = pq.read_table(get_parquet_path(corpus), filters=keep)
    if "document" not in rows.schema.names:
        return rows
    # A batch never spans two files, so sorting the batches undoes their order without a copy.
    batches = sorted(filter(len, rows.to_batches()), key=lambda batch: batch["document"][0].as_py())
    return pa.Table.from_batches(batches, rows.schema)


def load_dataframe(corpus: Corpus, keep: pc.Expression | None = None) -> pd.DataFrame:
    return load_table(corpus, keep).to_pandas()
