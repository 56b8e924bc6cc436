"""Readers of HowNet and CC-CEDICT."""

import gzip
import re
from collections.abc import Iterable, Iterator

import pyarrow as pa

from lexchoice.corpora.files import File, make_string_schema, make_table

HOWNET_SCHEMA = make_string_schema("word", "tag", "definition")
LICENSED_ENTRY = re.compile(r"^W_C=(.*)\n(?:.*\n)??G_C=(\w*)(?s:.*?)^DEF=(.*)", re.MULTILINE)
LATER_EDITION_TAGS = {"noun": "N", "verb": "V"}
SEMEME = re.compile(r'(?<![^{}:,;="])[^{}:,;="|]+\|[^{}:,;="]+')

CEDICT_SCHEMA = make_string_schema("word", "classifier", "traditional", "reading", "gloss")
ENTRY = re.compile(r"^(\S+) (\S+) \[(.*?)\] /(.*)/", re.MULTILINE)
REFERENCE = re.compile(r"(?:(\w+)\|)?(\w+)\[(.*?)\]")
CLASSIFIER_GLOSS = re.compile(
    r"\(classifier\b|classifier(?: for|:| indicating)|measure word (?:for|to)"
    r"|^(?:\(\w+\) )?(?:unit of (?:length|weight|area|volume|distance)|dry measure|dozen)"
)


def read_hownet(files: Iterable[File]) -> Iterator[pa.Table]:
    """A sense a row, from the tab-separated glossary or the licensed `W_C=` … `DEF=` records."""
    for file in files:
        records = LICENSED_ENTRY.findall(file.decode())
        rows = records or [line.split("\t") for line in file.split_lines()]
        senses = (_normalize_sense(*map(str.strip, row)) for row in rows if len(row) == 3)
        yield make_table(HOWNET_SCHEMA, senses)


def _normalize_sense(word: str, tag: str, definition: str) -> tuple[str, str, str]:
    """Later editions nest the sememes under role names: {a|甲:scope={b|乙}} is a|甲,b|乙."""
    if definition.startswith("{") and (sememes := SEMEME.findall(definition)):
        definition = ",".join(sememes).replace(" ", "")
    return word, LATER_EDITION_TAGS.get(tag, tag.upper()), definition


def read_cedict(files: Iterable[File]) -> Iterator[pa.Table]:
    """Each simplified headword with each classifier of its `CL:` fields, in their order.

    An entry that is itself a classifier or a unit has a row with its `gloss` and no `word`.
    Every headword has one more row, with no `classifier`.
    """
    for file in files:
        entries = ENTRY.findall(File(file.name, gzip.decompress(file.content)).decode())
        rows = [
            (word, simplified, traditional or simplified, reading, "")
            for _, word, _, glosses in entries
            for field in re.findall(r"CL:([^/)]+)", glosses)
            for traditional, simplified, reading in REFERENCE.findall(field)
        ]
        rows += [
            ("", simplified, traditional, reading, gloss)
            for traditional, simplified, reading, glosses in entries
            for gloss in filter(CLASSIFIER_GLOSS.search, glosses.split("/"))
        ]
        with_suffix = {f"{row[1]}儿" for row in rows}
        rows += [
            ("", simplified, traditional, reading, glosses.split("/")[0])
            for traditional, simplified, reading, glosses in entries
            if simplified in with_suffix and glosses.startswith("erhua variant")
        ]
        rows += [(word, "", traditional, reading, "") for traditional, word, reading, _ in entries]
        yield make_table(CEDICT_SCHEMA, rows)
