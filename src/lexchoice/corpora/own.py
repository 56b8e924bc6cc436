"""A corpus on the user's disk, such as a licensed one."""

import bz2
import glob
import gzip
import hashlib
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator, model_validator

from lexchoice.corpora.files import File
from lexchoice.corpora.sources import FORMATS, SOURCES, Role, import_reader
from lexchoice.errors import LexchoiceError
from lexchoice.storage.files import compute_file_digest

MAX_FILE_BYTES = 10**9
MIN_FILES_AS_DOCUMENTS = 30  # fewer files (years, say) are too coarse to be the units of a split
DECOMPRESSORS: dict[str, Callable] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
SYSTEM_FILES = {"Thumbs.db", "desktop.ini"}


def find_files(path: Path) -> list[Path]:
    """`path` itself, or the visible files that are below it or match it as a pattern."""
    if path.is_file():
        return [path]
    # The part of the path that exists is taken literally, even if it holds a [ or a *.
    root = next(directory for directory in (path, *path.parents) if directory.is_dir())
    relative = str(path.relative_to(root))
    matches = {
        root / name
        for pattern in (relative, f"{relative}/**")
        for name in glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207, skips hidden
    }
    return sorted(file for file in matches if file.is_file() and file.name not in SYSTEM_FILES)


class OwnCorpus(BaseModel):
    """`path` is a file, a directory or a glob pattern; for `aligned`, it is the French side."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: str
    path: Path
    english: Path | None = None
    encoding: str = "utf-8"
    accents: bool = True

    @field_validator("format")
    @classmethod
    def _check_format(cls, name: str) -> str:
        if name not in FORMATS:
            raise ValueError(f"{name} is not one of {', '.join(FORMATS)}")
        return name

    @field_validator("path", "english")
    @classmethod
    def _resolve_path(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        if path is None:
            return None
        path = Path(info.context or "", path.expanduser()).absolute()
        if not (files := find_files(path)):
            raise ValueError(f"there is no file at {path}")
        for file in files:
            if file.stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"{file} is over the limit of 1 GB a file; split it")
        return path

    @model_validator(mode="after")
    def _check_sides(self) -> Self:
        if (self.format == "aligned") != (self.english is not None):
            raise ValueError('`english` goes with format = "aligned", which needs it')
        if self.english and (both := {*find_files(self.path)} & {*find_files(self.english)}):
            raise ValueError(f"{min(both).name} is on both sides, `path` and `english`")
        return self

    def get_identity(self) -> list[object]:
        """The options and contents that determine the rows. File names are document names."""
        files = [file for side in (self.path, self.english) if side for file in find_files(side)]
        contents = [[file.name, compute_file_digest(file, hashlib.sha256)] for file in files]
        return [self.format, self.encoding, self.accents, contents]

    def _read_file(self, path: Path) -> File:
        if not (open_compressed := DECOMPRESSORS.get(path.suffix.lower())):
            return File(path.name, path.read_bytes(), self.encoding)
        try:
            with open_compressed(path) as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise LexchoiceError(f"Cannot unpack {path}: {error}.") from None
        if len(content) > MAX_FILE_BYTES:
            raise LexchoiceError(f"{path} unpacks to over the limit of 1 GB a file; split it.")
        return File(path.stem, content, self.encoding)

    def read(self) -> Iterator[pa.Table]:
        reader: Callable = import_reader(FORMATS[self.format].reader)
        files = find_files(self.path)
        if self.english is None:
            yield from reader(map(self._read_file, files))
            return
        english_files = find_files(self.english)
        if len(files) != len(english_files):
            raise LexchoiceError(
                f"{self.path} names {len(files)} files and {self.english} names "
                f"{len(english_files)}: each French file needs one English file."
            )
        one_document = len(files) >= MIN_FILES_AS_DOCUMENTS
        for pair in zip(files, english_files, strict=True):
            yield reader(*map(self._read_file, pair), one_document=one_document)


def check_role(corpus: str | OwnCorpus, roles: tuple[Role, ...]) -> str | OwnCorpus:
    """Return `corpus`; raise ValueError unless its source or format has one of `roles`."""
    table, name = (SOURCES, corpus) if isinstance(corpus, str) else (FORMATS, corpus.format)
    allowed = [key for key, entry in table.items() if {*entry.roles} & {*roles}]
    if name in allowed:
        return corpus
    if isinstance(corpus, str):
        raise ValueError(f"{name} is not one of {', '.join(allowed)}")
    if not allowed:
        raise ValueError("only the names of public sources are accepted")
    raise ValueError(f"the format must be {' or '.join(allowed)}")
