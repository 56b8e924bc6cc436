"""The rules that the project's notebooks follow."""

import ast
import re
import subprocess
import symtable
import sys
from collections import defaultdict

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager

from lexchoice import paths
from lexchoice.reporting.declarations import read_declaration
from lexchoice.reporting.execute import read_notebook, select_result_cells
from lexchoice.settings import Study

FILES = sorted(path.name for path in paths.NOTEBOOKS.glob("*.ipynb"))
NUMBERED = [name for name in FILES if name[0].isdigit()]


def read_code_cells(name):
    cells = nbformat.read(paths.NOTEBOOKS / name, 4).cells
    return [cell for cell in cells if cell.cell_type == "code"]


def find_rebound_names(sources):
    """Global names that two cells bind, unless both import the same object."""
    bindings = defaultdict(set)
    for index, source in enumerate(sources):
        tree = ast.parse(TransformerManager().transform_cell(source))
        for node in ast.walk(tree):  # comprehension variables are local, but symtable lists them
            for name in ast.walk(node.target) if isinstance(node, ast.comprehension) else ():
                name.id = "_"
        for symbol in symtable.symtable(ast.unparse(tree), "cell", "exec").get_symbols():
            if symbol.is_assigned():
                bindings[symbol.get_name()].add(index)
        for node in tree.body:
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                bindings[alias.asname or alias.name].add((getattr(node, "module", ""), alias.name))
    return sorted(name for name, origins in bindings.items() if len(origins) > 1 and name != "_")


def test_rebinding_is_found_in_each_form():
    first = "from a import b, c\nx = y = z = v = w = 1\ndef f(): pass"
    second = """from a import b
from d import c
x += 1
for y in [w for w in ()]: pass
print(z := 2)
def f():
    v = 2"""
    assert find_rebound_names([first, second]) == ["c", "f", "x", "y", "z"]


@pytest.mark.parametrize("name", FILES)
def test_each_global_name_is_bound_in_one_cell(name):
    assert find_rebound_names([cell.source for cell in read_code_cells(name)]) == []


@pytest.mark.parametrize("name", NUMBERED)
def test_a_notebook_is_clean_and_its_first_cell_states_the_true_defaults(name):
    first, setup, *_ = cells = read_code_cells(name)
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    assert "parameters" in first.metadata.tags
    assert first.source.count("config = None") == 1
    defaults, values = Study().model_dump(mode="json"), {}
    exec(first.source, {}, values)
    assert values == {setting: defaults.get(setting) for setting in values}
    assert all(f"{setting}={setting}" in setup.source for setting in values.keys() - {"config"})
    assert max(len(cell.source.splitlines()) for cell in cells) <= 40


def find_undefined_names(cells):
    code = "\n".join(cell.source for cell in cells if not cell.source.startswith("%%prose"))
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821"]
    command += ["--output-format=concise", "--quiet", "--config", "builtins = ['display']", "-"]
    return subprocess.run(command, input=code, capture_output=True, encoding="utf-8").stdout


@pytest.mark.parametrize("name", NUMBERED)
def test_the_last_cell_needs_only_the_first_two(name):
    first, setup, *_, last = read_code_cells(name)
    assert not find_undefined_names([first, setup, last])


@pytest.mark.parametrize("name", FILES)
def test_the_cells_that_publish_can_run_without_the_others(name):
    notebook = nbformat.read(path := paths.NOTEBOOKS / name, 4)
    rebuilt = [notebook.cells[i] for i in select_result_cells(read_declaration(path), notebook)]
    first, *others = (cell for cell in read_code_cells(name) if cell not in rebuilt)
    assert not re.findall(r"notebook\.(?:table|figure)\(.*", "\n".join(c.source for c in others))
    assert not re.findall(r"notebook\.save.*", "\n".join(cell.source for cell in rebuilt))
    assert not find_undefined_names([first, *rebuilt])


def test_the_paper_refers_only_to_its_own_tables_and_figures():
    cells = nbformat.read(paths.NOTEBOOKS / "10_findings.ipynb", 4).cells
    text = "\n".join(cell.source for cell in cells)
    published = re.findall(r'notebook\.(table|figure)\(\s*"(\w+)"', text)
    assert set(re.findall(r"\{(table|figure):(\w+)\}", text)) <= set(published)


def test_the_paper_has_its_code_folded_and_its_headings_in_markdown_cells():
    cells = read_notebook(paths.NOTEBOOKS / "10_findings.ipynb").cells
    *code_cells, _ = (cell for cell in cells if cell.cell_type == "code")
    assert all(cell.metadata.jupyter.source_hidden for cell in code_cells)
    prose = (cell.source for cell in code_cells if cell.source.startswith("%%prose"))
    assert not re.findall("(?m)^#+ .*", "\n".join(prose))


def test_the_index_lists_each_table_of_the_replication_and_no_missing_one():
    index = (paths.NOTEBOOKS.parent / "docs" / "replication.md").read_text(encoding="utf-8")
    listed, published = set(re.findall(r"reports/tables/(\w+)\.", index)), set()
    for name in NUMBERED:
        code = "\n".join(cell.source for cell in read_code_cells(name))
        published |= (names := set(re.findall(r'notebook\.table\(\s*"(\w+)"', code)))
        if int(name[:2]) in (*range(1, 8), 10):
            assert names <= listed
    assert listed <= published
