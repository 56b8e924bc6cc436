import inspect
import re
import runpy
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lexchoice.reporting.prose import BLOCK_MIME_TYPE, link_references
from lexchoice.reporting.table import Table

SCRIPTS = Path(__file__).parents[2] / "scripts"
find_problems = runpy.run_path(str(SCRIPTS / "check_site.py"))["find_problems"]
PUBLIC_NAMES = runpy.run_path(str(SCRIPTS / "api_reference.py"))["PUBLIC_NAMES"]


@pytest.mark.parametrize(
    "name",
    [f"{module}:{name}" for module, names in PUBLIC_NAMES.items() for name in names.split()],
)
def test_a_public_docstring_explains_every_parameter(name):
    value = resolve_name(name)
    assert value.__doc__
    is_exception = inspect.isclass(value) and issubclass(value, Exception)
    parameters = set() if is_exception else set(inspect.signature(value).parameters) - {"self"}
    section = inspect.getdoc(value).partition("Parameters\n----------\n")[2]
    entries = re.findall(r"(?m)^([\w*, ]+?)(?: ?:.*)?\n {4}\S", section.partition("\n---")[0])
    assert set(re.findall(r"\w+", " ".join(entries))) == parameters


def test_each_kind_of_problem_in_a_site_is_found_and_nothing_else(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "a b.png").touch()
    (tmp_path / "docs" / "page.html").write_text('<title>Same</title><p id="there">')
    links = "docs/page.html#there", "https://example.org/x", "docs/page.html#gone", "table.csv"
    anchors = "".join(f'<a href="{link}"></a>' for link in links)
    images = '<img src="a%20b.png" alt="A plot"><img src="a%20b.png" alt=" ">'
    (tmp_path / "index.html").write_text(f"<title>Same</title>{anchors}{images}")
    assert find_problems(tmp_path) == [
        "2 pages have the title Same",
        "index.html: docs/page.html#gone names no anchor on its page",
        "index.html: table.csv is missing",
        "index.html: a%20b.png has no alternative text",
    ]


def test_the_site_numbers_only_the_tables_that_the_pdf_has(monkeypatch):
    def make_cell(name, *tags):
        block = Table(pd.DataFrame(), name).to_block()
        output = new_output("display_data", {BLOCK_MIME_TYPE: block})
        return new_code_cell(outputs=[output], metadata={"tags": list(tags)})

    monkeypatch.syspath_prepend(SCRIPTS)
    number_captions = runpy.run_path(str(SCRIPTS / "build_site.py"))["number_captions"]
    text = new_markdown_cell(link_references("{table:a}, {table:z}"))
    cells = [text, make_cell("z"), make_cell("extra", "notebook-only"), make_cell("a")]
    numbered = number_captions(new_notebook(cells=cells))
    assert numbered.cells[0].source == "[Table 2](#table-a), [Table 1](#table-z)"


def test_the_latex_check_gives_each_table_only_its_own_preamble(tmp_path):
    for name, cell in {"a": "x", "b": "条", "c": "y"}.items():
        Table(pd.DataFrame({"x": [cell]}), name).save(tmp_path)
    write_papers = runpy.run_path(str(SCRIPTS / "check_tex.py"))["write_papers"]
    papers = write_papers(sorted(tmp_path.glob("*.tex")), tmp_path / "build")
    texts = [paper.read_text(encoding="utf-8") for paper in papers]
    assert [(re.findall(r"(\w)\.tex", text), "xeCJK" in text) for text in texts] == [
        (["a", "c"], False),
        (["b"], True),
    ]
