"""Readers of unlabelled text, which yield the columns document and text (a paragraph a row)."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from lexchoice.corpora.files import File, make_string_schema, make_table, name_documents
from lexchoice.errors import LexchoiceError

SCHEMA = make_string_schema("document", "text")
# A line break before a lowercase letter is a hard wrap.
PARAGRAPH_END = re.compile(r"\n(?![a-zà-ÿœ])")
MISSING_LINE_BREAK = re.compile(r"(?<=[a-zà-ÿ0-9\"»)%][.!?…])(?=[A-ZÀ-Ý«]|\"[A-ZÀ-Ý])")
LINES_PER_DOCUMENT = 50


def _make_document(file: File, paragraphs: Iterable[str]) -> pa.Table:
    return make_table(SCHEMA, ((file.stem, text) for text in paragraphs if text.strip()))


def _extract_elements(file: File, path: str) -> Iterator[str]:
    try:
        root = etree.fromstring(file.content, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise LexchoiceError(f"{file.name} is not well-formed XML: {error.msg}") from None
    return ("".join(element.itertext()) for element in root.iterfind(path))


def read_plain(files: Iterable[File]) -> Iterator[pa.Table]:
    return (_make_document(file, PARAGRAPH_END.split(file.decode())) for file in files)


def read_wikinews(files: Iterable[File]) -> Iterator[pa.Table]:
    return read_plain(file for file in files if not file.stem.endswith("-urls"))


def _deduplicate(documents: dict[str, Iterable[tuple[str, str]]]) -> pa.Table:
    """Each text once, under the first document that holds it, whatever the order of the files."""
    first_documents: dict[str, str] = {}
    for name in sorted(documents):
        for document, text in documents[name]:
            first_documents.setdefault(text.strip(), document)
    first_documents.pop("", None)
    return pa.table([list(first_documents.values()), list(first_documents)], schema=SCHEMA)


def read_orangesum(files: Iterable[File]) -> Iterator[pa.Table]:
    """An article a row. The corpus concatenates its paragraphs, so they are split again."""
    articles = {file.stem: json.loads(file.decode())["article"] for file in files}
    yield _deduplicate(
        {name: [(name, MISSING_LINE_BREAK.sub("\n", text))] for name, text in articles.items()}
    )


def read_lines(files: Iterable[File]) -> Iterator[pa.Table]:
    """A sentence a line, with no mark of where a document ends."""
    lines = {file.name.removeprefix("testsets/"): file.split_lines() for file in files}
    yield _deduplicate(
        {
            name: zip(name_documents(name, len(texts), LINES_PER_DOCUMENT), texts, strict=True)
            for name, texts in lines.items()
        }
    )


def read_tatoeba_chinese(files: Iterable[File]) -> Iterator[pa.Table]:
    return read_lines(file for file in files if file.name.endswith(("_Hans", "_Hant")))


def read_tatoeba_dev_chinese(files: Iterable[File]) -> Iterator[pa.Table]:
    """The last field of each line; the others are two language codes and the English."""
    return read_lines(
        File(file.stem, re.sub(rb"(?m)^.*\t", b"", gzip.decompress(file.content)))
        for file in files
        if ".eng-cmn_" in file.name
    )


def _split_c3(files: Iterable[File]) -> tuple[pa.Table, pa.Table]:
    """The training and development passages, and the test passages, without speakers' labels.
    A line of both is in the first alone."""
    passages = {
        f"{file.stem.split('-')[-1]}/{file.stem}#{index:05}": lines
        for file in files
        for index, (lines, *_) in enumerate(json.loads(file.decode()))
    }
    rows = _deduplicate(
        {
            # `_deduplicate` keeps a line in the first name, and ~ sorts after the letters.
            name.replace("test/", "~"): [(name, re.sub("^[男女]：", "", line)) for line in lines]
            for name, lines in passages.items()
        }
    )
    is_test = pc.starts_with(pc.field("document"), "test/")
    return rows.filter(~is_test), rows.filter(is_test)


def read_c3_training(files: Iterable[File]) -> Iterator[pa.Table]:
    yield _split_c3(files)[0]


def read_c3_test(files: Iterable[File]) -> Iterator[pa.Table]:
    yield _split_c3(files)[1]


def read_kdconv(files: Iterable[File]) -> Iterator[pa.Table]:
    """A document is a dialogue, and a row one of its turns."""
    dialogues = {
        f"{file.name.removeprefix('data/')}#{index:04}": dialogue["messages"]
        for file in files
        for index, dialogue in enumerate(json.loads(file.decode()))
    }
    yield _deduplicate(
        {name: [(name, turn["message"]) for turn in turns] for name, turns in dialogues.items()}
    )


def read_tei(files: Iterable[File]) -> Iterator[pa.Table]:
    return (_make_document(file, _extract_elements(file, ".//{*}body//{*}p")) for file in files)


def read_bnc(files: Iterable[File]) -> Iterator[pa.Table]:
    return (_make_document(file, _extract_elements(file, ".//s")) for file in files)


def read_tagged_english(files: Iterable[File]) -> Iterator[pa.Table]:
    """Brown (`word/tag`) and MASC (`word_TAG`), without their tags."""
    for file in files:
        lines = File(file.name, file.content, "latin-1").split_lines()
        yield _make_document(file, (re.sub(r"[/_][^/_\s]+(?!\S)", "", line) for line in lines))


def read_conll_text(files: Iterable[File]) -> Iterator[pa.Table]:
    """The words of a CoNLL treebank, a sentence a row."""
    for file in files:
        trees = (tree.split("\n") for tree in file.decode().strip().split("\n\n"))
        yield _make_document(file, (" ".join(row.split("\t")[1] for row in rows) for rows in trees))
