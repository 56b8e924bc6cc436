"""Readers of Chinese corpora, a sentence a row: document, words, tags, heads.

Tags are those of `tagsets`. A head is a word's index, or -1 at the root; `heads` is empty
where the corpus has no syntax.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import pyarrow as pa

from lexchoice.corpora.files import File, make_table
from lexchoice.corpora.tagsets import UNIVERSAL, convert_peking_tag
from lexchoice.errors import LexchoiceError

SCHEMA = pa.schema(
    {
        "document": pa.string(),
        "words": pa.list_(pa.string()),
        "tags": pa.list_(pa.string()),
        "heads": pa.list_(pa.int32()),
    }
)
LINES_PER_DOCUMENT = 100
SENTENCES_PER_DOCUMENT = 20
LINE_ID = re.compile(r"\s*(\d{8}-\d+-\d+)-\d+(?:/m)?(?!\S)")  # date, page, article, paragraph
# A token may open or close a compound, as in [中央/n 电视台/n]nt, and carry a {reading}.
TOKEN = re.compile(r"\[*(.+?)(?:\{[^{}]*\})?/([A-Za-z]+)[^/\]]*(?:\]/?\w*)*")
NEW_DOCUMENT = re.compile(r"^#\s*newdoc\b(?: id *= *(.*\S))?", re.MULTILINE)
Row = tuple[str, list[str], list[str], list[int]]


def read_peoples_daily(files: Iterable[File]) -> Iterator[pa.Table]:
    """A paragraph a line, as `word/tag` tokens."""
    return (make_table(SCHEMA, _parse_tagged(file)) for file in files)


def _parse_tagged(file: File) -> Iterator[Row]:
    for number, line in enumerate(file.split_lines()):
        line_id = LINE_ID.match(line)
        tokens = line[line_id.end() if line_id else 0 :].split()
        parts = [part for token in tokens if (part := TOKEN.fullmatch(token))]
        if len(parts) < len(tokens):
            raise LexchoiceError(f"{file.name}, line {number + 1}: expected word/tag tokens.")
        words, tags = [part[1] for part in parts], [convert_peking_tag(part[2]) for part in parts]
        document = line_id[1] if line_id else f"{file.stem}#{number // LINES_PER_DOCUMENT:05}"
        for start, end in pairwise(sorted({0, *_find_sentence_ends(words), len(words)})):
            yield document, words[start:end], tags[start:end], []


def _find_sentence_ends(words: list[str]) -> Iterator[int]:
    for end, word in enumerate(words, 1):
        if word in {"。", "！", "？"}:
            yield end + (words[end : end + 1] in (["”"], ["』"], ["）"]))


def read_conllu(files: Iterable[File]) -> Iterator[pa.Table]:
    return (make_table(SCHEMA, _parse_conllu(file)) for file in files)


def _parse_conllu(file: File) -> Iterator[Row]:
    document = None
    blocks = re.split(r"\n\s*\n", file.decode().strip())
    for number, block in enumerate(blocks):
        if match := NEW_DOCUMENT.search(block):
            document = f"{file.stem}#{match[1] or f'{number:05}'}"
        lines = (line.strip() for line in block.split("\n"))
        rows = [line.split("\t") for line in lines if not line.startswith("#")]
        # Ranges (1-2) and empty nodes (8.1) are not words of the tree.
        rows = [row for row in rows if not re.fullmatch(r"\d+[-.]\d+", row[0])]
        if not _is_tree(rows):
            raise LexchoiceError(
                f"{file.name}, sentence {number + 1}: expected CoNLL-U, "
                "with words numbered from 1, ten tab-separated columns and a head for each."
            )
        if rows:
            default = f"{file.stem}#{number // SENTENCES_PER_DOCUMENT:05}"
            yield document or default, *_join_suffixes(rows)


def _is_tree(rows: list[list[str]]) -> bool:
    numbers = [str(number) for number in range(len(rows) + 1)]
    heads = {row[6] if len(row) == 10 else "" for row in rows}
    return [row[0] for row in rows] == numbers[1:] and heads <= set(numbers)


def _join_suffixes(rows: list[list[str]]) -> tuple[list[str], list[str], list[int]]:
    """UD GSD splits 加速度 into a stem and a suffix that heads it; other corpora do not."""
    words: list[str] = []
    tags, heads, word_indices = [], [], [-1]
    stem = ""
    for number, (_, form, _, universal, native, _, head, relation, *_) in enumerate(rows, 1):
        word_indices.append(len(words))
        joins_next = relation in ("case:suff", "case:pref") or (
            number < len(rows) and rows[number][4] == "SFN"
        )
        if joins_next and int(head) == number + 1:
            stem += form
            continue
        words.append(stem + form)
        heads.append(int(head))
        if native in ("NNB", "M") or relation == "clf":
            tags.append("CLF")
        else:
            tags.append("NOUN" if native == "SFN" else UNIVERSAL.get(universal, universal))
        stem = ""
    return words, tags, [word_indices[head] for head in heads]
