"""The reader of Wiktionary's French entries, in StarDict format."""

import gzip
import html
import io
import re
import struct
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

import pyarrow as pa

from lexchoice.corpora.files import File, make_string_schema, make_table

SCHEMA = make_string_schema("word", "tag", "definition", "form")
INDEX_ENTRY = re.compile(rb"([^\0]+)\0(.{8})", re.DOTALL)  # a headword, its offset and length
FORM_ENTRY = re.compile(rb"([^\0]+)\0(.{4})", re.DOTALL)  # a form, and its headword's index
SECTION = re.compile(r"<i>(.*?)</i><br><ol>(.*?)</ol>", re.DOTALL)


def read_wiktionary(files: Iterable[File]) -> Iterator[pa.Table]:
    """A row for each sense, in the entry's order, with its part of speech as `tag`; then a row for
    each inflected `form`."""
    for file in files:
        with tarfile.open(fileobj=io.BytesIO(file.content)) as archive:
            members = {
                PurePosixPath(member.name).suffix: stream.read()
                for member in archive
                if (stream := archive.extractfile(member))
            }
        content, words, rows = gzip.decompress(members[".dz"]), [], []
        for headword, location in INDEX_ENTRY.findall(members[".idx"]):
            offset, length = struct.unpack(">II", location)
            words.append(headword.decode())
            rows += [
                (words[-1], tag, html.unescape(definition), "")
                for tag, senses in SECTION.findall(content[offset : offset + length].decode())
                for definition in re.findall("<li>(.*?)</li>", senses, re.DOTALL)
            ]
        rows += [
            (words[int.from_bytes(index)], "", "", form.decode())
            for form, index in FORM_ENTRY.findall(members[".syn"])
            if b"+" not in form  # "avoir + past participle" describes a tense
        ]
        yield make_table(SCHEMA, rows)
