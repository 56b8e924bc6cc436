"""The interface of a reader: it takes files and yields Arrow tables."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import pyarrow as pa

from lexchoice.decoding import decode_text, format_encoding_hint


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    encoding: str = "utf-8"

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    def decode(self) -> str:
        text = decode_text(
            self.content, self.encoding, self.name, format_encoding_hint("`encoding`")
        )
        # A CR ends a line only in a file that has no LF between its lines, as an old Mac's.
        return text if text.find("\n", 0, -1) >= 0 else re.sub("\r\n?", "\n", text)

    def split_lines(self) -> list[str]:
        """Lines end at LF alone: a stray CR or U+2028 must not shift an alignment."""
        return self.decode().removesuffix("\n").split("\n")


Reader = Callable[[Iterable[File]], Iterator[pa.Table]]


def make_string_schema(*columns: str) -> pa.Schema:
    return pa.schema(dict.fromkeys(columns, pa.string()))


def make_table(schema: pa.Schema, rows: Iterable[Sequence]) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)) or [[]] * len(schema), schema=schema)  # type: ignore[list-item]


def name_documents(prefix: str, line_count: int, document_length: int) -> list[str]:
    """A document name for each line of a file that marks no documents: adjacent lines share one."""
    return [f"{prefix}#{index // document_length:05}" for index in range(line_count)]
