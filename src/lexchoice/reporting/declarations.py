"""The numbered notebooks of a directory, and what each declares in its `Notebook` call."""

import ast
import json
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated

from IPython.core.inputtransformer2 import TransformerManager
from pydantic import BaseModel, BeforeValidator

from lexchoice import paths
from lexchoice.errors import LexchoiceError


class Declaration(BaseModel, frozen=True):
    """The literal arguments of a notebook's first `Notebook` call, which that class explains."""

    path: Path
    setup_index: int | None = None  # of the cell that holds the call
    loads: Annotated[tuple[int, ...], BeforeValidator(lambda n: [n] if type(n) is int else n)] = ()
    saves: tuple[str, ...] | None = None
    neural: bool = False
    paper: bool = False


type Declarations = Mapping[int, Declaration]  # by notebook number


def read_declaration(path: Path) -> Declaration:
    try:
        for index, cell in enumerate(json.loads(path.read_bytes())["cells"]):
            code = "".join(cell["source"]) if cell["cell_type"] == "code" else ""
            for node in ast.walk(ast.parse(TransformerManager().transform_cell(code))):
                match node:
                    case ast.Call(ast.Name("Notebook") | ast.Attribute(attr="Notebook")):
                        arguments = {
                            str(keyword.arg): ast.literal_eval(keyword.value)
                            for keyword in node.keywords
                            if keyword.arg in Declaration.model_fields
                        }
                        return Declaration(path=path, setup_index=index, **arguments)
    except ValueError, SyntaxError, KeyError:
        raise LexchoiceError(
            f"{path.name} cannot be read. Its code must be valid, with literal values as in "
            '`loads=[3], saves=["name"], neural=True, paper=True`.'
        ) from None
    return Declaration(path=path)


def read_declarations(directory: Path | None = None) -> Declarations:
    """The notebooks named `NN_name.ipynb` in `directory`; by default, the project's."""
    declarations: dict[int, Declaration] = {}
    for path in sorted(Path(directory or paths.NOTEBOOKS).glob("[0-9][0-9]_*.ipynb")):
        if duplicate := declarations.get(number := int(path.name[:2])):
            raise LexchoiceError(f"{duplicate.path.name} and {path.name} have the same number.")
        declarations[number] = read_declaration(path)
    if directory and not declarations:
        raise LexchoiceError(f"{directory} holds no notebook with a name such as 01_mine.ipynb.")
    return declarations


def select_notebooks(declarations: Declarations, numbers: Iterable[int]) -> Declarations:
    """The notebooks `numbers` (empty: all) and their dependencies, in topological order."""
    graph, pending = dict[int, tuple[int, ...]](), list(numbers) or list(declarations)
    while pending:
        if (number := pending.pop()) not in declarations:
            available = ", ".join(map(str, declarations))
            raise LexchoiceError(f"There is no notebook {number}; the directory has {available}.")
        if number not in graph:
            graph[number] = declarations[number].loads
            pending += graph[number]
    producers: dict[str, Path] = {}
    for path, saves in ((declarations[n].path, declarations[n].saves) for n in sorted(graph)):
        for name in saves or ():
            if producers.setdefault(name, path) != path:
                raise LexchoiceError(
                    f"{producers[name].name} and {path.name} both save `{name}`; rename one result."
                )
    try:
        return {number: declarations[number] for number in TopologicalSorter(graph).static_order()}
    except CycleError as error:
        raise LexchoiceError(f"The notebooks {error.args[1][1:]} load each other.") from None
