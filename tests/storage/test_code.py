"""Code fingerprints, on a small package that each test edits."""

import re

import pytest

from lexchoice import paths
from lexchoice.storage import code

FILES = {
    "__init__.py": "",
    "study/__init__.py": "",
    "study/stage.py": '''"""A module."""
from math import floor
from lexchoice.study import helpers
from lexchoice.study.helpers import Record, read_table

FACTOR = 2
LOW, HIGH = 1, 9

def run(value: int) -> int:
    """A stage."""
    from lexchoice.study.readers import read_late
    total: int = floor(value) * FACTOR  # a comment
    return helpers.shift(total), read_table(), helpers.read_labels(), read_late(), Record, LOW

def unrelated():
    return "unrelated result"
''',
    "study/helpers.py": """
class Record:
    count: int = 0

def shift(value):
    return value + 1

def read_table():
    return Path(__file__).with_name("table.toml").read_text()

def read_labels():
    return (paths.PACKAGE / "labels.csv").read_text()

def read_computed_name():
    return Path(__file__).with_suffix(".csv").read_text()
""",
    "study/readers.py": "def read_late(): return 'late'\ndef read_named(): return 'declared'\n",
    "study/table.toml": '# a remark\nsize = 3\nreader = "readers.read_named"\n',
    "study/helpers.csv": "x,y\n",
    "labels.csv": "a,b\n",
}


def clear_memoized():
    for function in vars(code).values():
        if hasattr(function, "cache_clear") and function is not code._get_library_versions:
            function.cache_clear()


@pytest.fixture
def changes_key(tmp_path, monkeypatch):
    package = tmp_path / "lexchoice"
    (package / "study").mkdir(parents=True)
    for name, content in FILES.items():
        (package / name).write_text(content, "utf-8")
    monkeypatch.setattr(paths, "PACKAGE", package)

    def changes_key(name, old, new, definition=("lexchoice.study.stage", "run")):
        assert old in FILES[name]
        keys = set()
        for content in FILES[name], FILES[name].replace(old, new):
            (package / name).write_text(content, "utf-8")
            clear_memoized()
            keys.add(code.compute_code_fingerprint(*definition))
        return len(keys) == 2

    yield changes_key
    clear_memoized()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("study/stage.py", "FACTOR = 2", "FACTOR = 3"),
        ("study/stage.py", "1, 9", "0, 9"),
        ("study/stage.py", "import floor", "import ceil as floor"),
        ("study/helpers.py", "value + 1", "value - 1"),
        ("study/helpers.py", "count: int", "count: float"),
        ("study/readers.py", "'late'", "'later'"),
        ("study/readers.py", "'declared'", "'edited'"),
        ("study/table.toml", "size = 3", "size = 4"),
        ("labels.csv", "a,b", "a,c"),
    ],
)
def test_code_and_data_that_a_function_uses_change_its_key(changes_key, name, old, new):
    assert changes_key(name, old, new)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("study/stage.py", "A module.", "Another text."),
        ("study/stage.py", '"""A stage."""', ""),
        ("study/stage.py", "a comment", "another comment"),
        ("study/stage.py", "(value: int) -> int", "(value: float)"),
        ("study/stage.py", "total: int", "total"),
        ("study/stage.py", "unrelated result", "other result"),
        ("study/stage.py", "import floor", "import ceil, floor"),
        ("study/helpers.py", '".csv"', '".tsv"'),
        ("study/helpers.csv", "x,y", "x,z"),
        ("study/table.toml", "a remark", "another remark"),
    ],
)
def test_prose_annotations_and_unused_definitions_keep_the_key(changes_key, name, old, new):
    assert not changes_key(name, old, new)


def test_a_file_with_a_computed_name_is_found_by_its_directory(changes_key):
    definition = "lexchoice.study.helpers", "read_computed_name"
    assert changes_key("study/helpers.csv", "x,y", "x,z", definition)


def test_a_modules_key_covers_all_its_definitions(changes_key):
    assert changes_key("study/stage.py", "unrelated result", "other", ["lexchoice.study.stage"])


def test_the_package_has_no_import_that_keys_cannot_follow():
    """Relative imports, and `import lexchoice.x`, are not resolved."""
    pattern = r"(?m)^\s*(from \.|import lexchoice\.)"
    assert not [p for p in paths.PACKAGE.rglob("*.py") if re.search(pattern, p.read_text("utf-8"))]
