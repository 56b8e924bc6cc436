"""The input of `annotate` and `check`: one text or many, from strings, files or directories."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from lexchoice.errors import LexchoiceError, UnreachableError, log_message
from lexchoice.tools.io.documents import MAX_FILE_BYTES, check_length, read_document
from lexchoice.tools.io.marked import Marked, TextKey
from lexchoice.tools.io.output import is_output

PATH_LIKE = re.compile(r"(?i)[^\s，。]{1,200}(\.(docx?|txt|md|html?|odt|pdf|rtf|srt|vtt)|[/\\])")
# Hidden files, lock files and thumbnails.
IGNORED_NAME = re.compile(r"\.|~\$|Thumbs\.db|desktop\.ini|__MACOSX")


class Document(NamedTuple):
    path: Path
    encoding: str | None = None
    depth: int = 1  # number of path components below the directory that was given

    @property
    def key(self) -> str:
        return _escape_undecodable(self.path)


type Source = str | Path | Iterable[str | Path | Document] | Mapping[TextKey, str | Path]


def _escape_undecodable(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _walk_directory(path: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the files below `path`, and each unreadable path, so that reading it reports it."""
    try:
        children = sorted(path.iterdir())
    except OSError:
        yield path
        return
    ancestors = *ancestors, path.resolve()
    for child in (child for child in children if not IGNORED_NAME.match(child.name)):
        if not child.is_dir():
            if child.is_file() or not child.exists():  # reading a pipe would block
                yield child
        elif not any(ancestor.is_relative_to(child.resolve()) for ancestor in ancestors):
            yield from _walk_directory(child, ancestors)


def find_documents(paths: Iterable[Path], encoding: str | None = None) -> list[Document]:
    """Return each file in or below `paths` once, without the output of earlier runs."""
    documents: dict[object, Document] = {}
    output_count = 0
    for root in paths:
        for path in _walk_directory(root) if root.is_dir() else [root]:
            document = Document(path, encoding, len(path.relative_to(root).parts) or 1)
            status = path.stat() if path.exists() else None
            identity = (status.st_dev, status.st_ino) if status and status.st_ino else path
            if path != root and is_output(path):
                output_count += 1
            elif (first := documents.setdefault(identity, document)).path != path:
                log_message(f"Skipped {document.key}: it is the same file as {first.key}.")
    if output_count:
        log_message(f"Skipped the output of an earlier run: {output_count} file(s).")
    return list(documents.values())


def build_titles(documents: Iterable[Document]) -> dict[TextKey, str]:
    """Name each file by its last `depth` path components, and by more only where names clash."""
    parts, depths = {}, {}
    for document in documents:
        absolute_path = Path(os.path.normpath(document.path.absolute()))
        parts[document.key] = Path(_escape_undecodable(absolute_path)).parts
        depths[document.key] = document.depth
    while True:
        clashes, previous_depths = defaultdict(list), dict(depths)
        for key, depth in depths.items():
            clashes[parts[key][-depth:]].append(key)
        for keys in clashes.values():
            levels = zip(*(parts[key] for key in keys), strict=False)
            shared_count = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
            for key in keys:
                depths[key] += depths[key] < len(parts[key]) - shared_count
        if depths == previous_depths:
            return {key: "/".join(parts[key][-depth:]) for key, depth in depths.items()}


def _collect_inputs(source: Iterable) -> tuple[dict[TextKey, object], dict[TextKey, str]]:
    """Return the strings and documents of `source` by key, and the titles of the named ones."""
    inputs: dict[TextKey, object] = {}
    if isinstance(source, Mapping):
        for key, item in source.items():
            inputs[key] = Document(item) if isinstance(item, Path) else item
        return inputs, {key: str(key) for key in inputs}
    for is_path, items in groupby(enumerate(source), lambda pair: isinstance(pair[1], Path)):
        for index, item in enumerate(find_documents(dict(items).values())) if is_path else items:
            inputs[item.key if isinstance(item, Document) else index] = item
    return inputs, build_titles(item for item in inputs.values() if isinstance(item, Document))


def process_texts(source: Source, answer: Callable[[str], Marked]) -> Marked:
    """Concatenate the rows of `answer` for each text of `source`.

    Unless `source` is one string, the column `file` has each row's path, list index or mapping
    key. Among several texts, one that fails is logged and listed in `left_out`.
    """
    if isinstance(source, str | bytes | pd.DataFrame) or not isinstance(source, Path | Iterable):
        return answer(_read_text(source))
    inputs, titles = _collect_inputs([source] if isinstance(source, Path) else source)
    results = {}
    for key, item in inputs.items():
        try:
            results[key] = answer(_read_text(item))
        except LexchoiceError as error:
            if len(inputs) == 1 or isinstance(error, UnreachableError):
                raise
            log_message(f"Left out {key if isinstance(key, str) else f'text {key}'}: {error}")
    if not results:
        raise LexchoiceError("There is no text that can be answered.")
    frames = [rows.assign(file=key) for key, rows in results.items()]
    result = Marked(pd.concat([rows for rows in frames if len(rows)] or frames, ignore_index=True))
    result.texts = {key: rows.texts[""] for key, rows in results.items()}
    result.titles = {key: titles.get(key, "") for key in inputs}
    return result


def _read_text(item: object) -> str:
    if isinstance(item, Document):
        try:
            with item.path.open("rb") as file:
                name = _escape_undecodable(Path(item.path.name))
                return read_document(file.read(MAX_FILE_BYTES + 1), name, item.encoding)
        except OSError as error:
            raise LexchoiceError(f"Cannot read {item.key}: {error.strerror}.") from None
    if not isinstance(item, str):
        raise LexchoiceError(f"Give a text as a string or a Path, not as a {type(item).__name__}.")
    check_length(len(item), "The text")
    if PATH_LIKE.fullmatch(item) or (0 < len(item.strip(". /")) < 4096 and Path(item).exists()):
        raise LexchoiceError(f"A string is the text itself. To read a path, give Path({item!r}).")
    return item
