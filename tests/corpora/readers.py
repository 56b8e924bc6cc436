"""Helpers for the tests of readers."""

import pyarrow as pa

from lexchoice.corpora.files import File


def collapse_spaces(text):
    return " ".join(text.split())


def read_rows(reader, content, name="file.txt"):
    content = content if isinstance(content, bytes) else content.encode()
    return pa.concat_tables(reader([File(name, content)])).to_pylist()
