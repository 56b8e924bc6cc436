import os

import pandas as pd

from lexchoice.storage.fingerprint import compute_fingerprint


def test_text_columns_are_keyed_by_content_whatever_their_layout():
    def make_column(*cells):
        return pd.Series(cells, dtype="str")

    chunked = pd.concat(
        [make_column("x", "é")[1:], make_column(None, "bc", "y")[:2]], ignore_index=True
    )
    assert compute_fingerprint(chunked) == compute_fingerprint(make_column("é", None, "bc"))
    assert compute_fingerprint(make_column("x", "é").array[1:]) == compute_fingerprint(
        make_column("é").array
    )
    others = [("ab", "c"), ("a", "bc"), ("a", "bd"), ("a", ""), ("a", None), ("a",), ()]
    assert len({compute_fingerprint(make_column(*cells)) for cells in others}) == len(others)


def test_a_file_is_keyed_by_its_content(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text("un")
    before, status = compute_fingerprint(path), path.stat()
    path.write_text("nu")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert compute_fingerprint(path) != before


def test_a_docstring_in_a_users_code_does_not_count():
    def compute_key(docstring, result):
        namespace = {"__name__": "__main__"}
        exec(
            f"class A:\n {docstring!r}\n def f(self):\n  {docstring!r}\n  return {result!r}",
            namespace,
        )
        return compute_fingerprint(namespace["A"])

    assert compute_key("One.", "a") == compute_key("Two.", "a") != compute_key("One.", "b")
