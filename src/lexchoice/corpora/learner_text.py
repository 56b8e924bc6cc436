"""Readers of wrong Chinese with its right version: corrections, tagged essays, minimal pairs."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import pyarrow as pa

from lexchoice.corpora.files import File, make_string_schema, make_table

SCHEMA = make_string_schema("document", "text", "corrected")
PAIR_SCHEMA = make_string_schema("document", "good", "bad")
# In every year's layout, an essay's or a document's corrections are in the order of its sentences.
BLOCK = re.compile(r"<(ESSAY|DOC)\b.*?</\1>", re.DOTALL)
ORIGINAL = re.compile(r'(?:SENTENCE|XT) id="([^"]+)">([^<]*)')  # two <TEXT> tags lack their start
CORRECTED = re.compile(r"<CORRECTION>([^<]*)")
ESSAY_ID = re.compile(r"\w\d-\d+|\d+")  # the start of a sentence's id
NO_ERROR, NO_CORRECTION = "没有错误", "无法标注"
MISTAKE_TYPE = pa.struct(
    {"start": pa.int32(), "end": pa.int32(), "tag": pa.string(), "correction": pa.string()}
)
ESSAY_SCHEMA = make_string_schema("document", "level", "language", "text").append(
    pa.field("mistakes", pa.list_(MISTAKE_TYPE))
)
ESSAY_HEADER = re.compile(r'id="(\w+)".*?<L1>(.*?)</L1>\s*<CEFL>(.*?)</CEFL>', re.DOTALL)
MISTAKE = re.compile(
    r'<MISTAKE paragraph="(\d+)" start_off="(\d+)" end_off="(\d+)">\s*'
    r"<TYPE>([^<]*)</TYPE>\s*<CORRECTION>([^<]*)"
)
# The first languages of at least 50 TOCFL essays.
LANGUAGES = {
    "日語": "Japanese",
    "英語": "English",
    "越南語": "Vietnamese",
    "韓語": "Korean",
    "印尼語": "Indonesian",
    "泰語": "Thai",
    "西班牙語": "Spanish",
    "法語": "French",
    "德語": "German",
}


def read_cged(files: Iterable[File]) -> Iterator[pa.Table]:
    """A document is an essay. Two files hold a broken character, and its sentence is left out."""
    for file in files:
        rows = [
            (ESSAY_ID.findall(sentence_id)[0], text.strip(), corrected.strip())
            for block in BLOCK.finditer(file.content.decode(errors="replace"))
            for (sentence_id, text), corrected in zip(
                ORIGINAL.findall(block[0]), CORRECTED.findall(block[0]), strict=True
            )
        ]
        yield make_table(SCHEMA, (row for row in rows if "\ufffd" not in "".join(row)))


def read_tocfl(files: Iterable[File]) -> Iterator[pa.Table]:
    """A row is a paragraph, with mistakes whose `start:end` is a slice of it. A broken character
    could shift the offsets, so its paragraph is left out."""
    for file in files:
        essays = (block[0] for block in BLOCK.finditer(file.content.decode(errors="replace")))
        rows = (row for essay in essays for row in _parse_essay(essay) if "\ufffd" not in row[3])
        yield make_table(ESSAY_SCHEMA, rows)


def _parse_essay(essay: str) -> Iterator[tuple]:
    essay_id, language, level = ESSAY_HEADER.findall(essay)[0]
    mistakes = defaultdict(list)
    for paragraph, first, last, tag, correction in MISTAKE.findall(essay):
        # Offsets count from 1. A missing word (M) goes before the character that they name.
        start = int(first) - 1
        end = start if tag.startswith("M") else int(last)
        mistakes[int(paragraph)].append((start, end, tag, correction.replace("null", "")))
    for number, text in enumerate(re.findall(r"(?s)<P>\r?\n(.*?)\s*</P>", essay), 1):
        yield f"{level}-{essay_id}", level, LANGUAGES.get(language, "other"), text, mistakes[number]


def read_mucgec(files: Iterable[File]) -> Iterator[pa.Table]:
    """The corpus names no essays, so a document is a sentence. One that a corrector found right
    is its own correction."""
    for file in files:
        if file.name.endswith(".m2.char"):
            entries = [
                [line.replace(" ", "") for line in re.findall(r"(?m)^(?:S|T\S+) (.*)", block)]
                for block in file.decode().strip().split("\n\n")
            ]
        else:
            entries = [line.strip().split("\t")[1:] for line in file.split_lines()]
        rows = (
            (f"{file.stem}#{index:04}", text, text if corrected == NO_ERROR else corrected)
            for index, (text, *corrections) in enumerate(entries)
            for corrected in corrections
            if corrected != NO_CORRECTION
        )
        yield make_table(SCHEMA, rows)


def read_sling(files: Iterable[File]) -> Iterator[pa.Table]:
    for file in files:
        pairs = map(json.loads, file.split_lines())
        rows = ((file.stem, pair["sentence_good"], pair["sentence_bad"]) for pair in pairs)
        yield make_table(PAIR_SCHEMA, rows)
