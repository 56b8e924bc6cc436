"""Digests of this package's code, one top-level definition at a time.

A definition's digest covers its syntax tree, the definitions that it refers to, the data files
that it locates, and the versions of `LIBRARIES`. Comments, docstrings and annotations do not
count, except those of a class's fields, which declare its defaults and validators.
"""

import ast
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from xxhash import xxh3_128

from lexchoice import paths
from lexchoice.storage.files import compute_file_digest

# An upgrade of one of these can change a result.
LIBRARIES = (
    "ctranslate2 numba numpy opencc pandas pyarrow pypinyin scikit-learn scipy sentencex "
    "simplemma spacy stopwordsiso tokenizers"
)
# These store or schedule results and compute none.
IGNORED_MODULES = "lexchoice.storage", "lexchoice.errors", "lexchoice.parallel", "lexchoice.paths"
# A definition that uses one of these names is taken to read data files of the package.
FILE_LOCATORS = {"__file__", "PACKAGE", "resources"}
MODULE_BODY = "<module>"  # the statements that bind no single name; they always count

type Node = tuple[str, list[str]]  # what a dotted name stands for, and the names it depends on


@cache
def compute_code_fingerprint(module: str, name: str = "") -> str:
    """The digest of `name` in `module`; of the whole module if it defines no such name."""
    is_defined = module in _list_modules() and name in _parse_module(module)
    contents: dict[str, str] = {}
    pending = [f"{module}.{name}" if is_defined else module]
    while pending:
        if (reference := pending.pop()) not in contents:
            contents[reference], dependencies = _resolve(reference)
            pending += dependencies
    parts = *sorted(set(contents.values()) - {""}), *_get_library_versions()
    return xxh3_128("\n".join(parts).encode()).hexdigest()


@cache
def _get_library_versions() -> list[str]:
    return [version(library) for library in LIBRARIES.split()]


@cache
def _list_files() -> list[Path]:
    files = (path for path in paths.PACKAGE.rglob("[!.]*") if "__pycache__" not in path.parts)
    return sorted(path for path in files if path.is_file())


@cache
def _list_modules() -> dict[str, Path]:
    return {
        ".".join(path.relative_to(paths.PACKAGE.parent).parts)[:-3].removesuffix(".__init__"): path
        for path in _list_files()
        if path.suffix == ".py"
    }


@cache
def _parse_module(module: str) -> dict[str, list[ast.stmt] | str]:
    """For each top-level name, the statements that bind it, or the dotted name that it imports."""
    definitions: dict[str, list[ast.stmt]] = defaultdict(list)
    imports: dict[str, str] = {}
    for statement in _strip_docstring(ast.parse(_list_modules()[module].read_bytes()).body):
        match statement:
            case ast.Import() | ast.ImportFrom():
                imports.update(_get_imports(statement))
            case ast.If(test=ast.Name("TYPE_CHECKING")):
                pass
            case (
                ast.FunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.Assign(targets=[ast.Name(name)])
                | ast.AnnAssign(target=ast.Name(name))
                | ast.TypeAlias(name=ast.Name(name))
            ) if name != "_":  # a function called _ is there to be registered by its decorator
                definitions[name].append(statement)
            case _:
                definitions[MODULE_BODY].append(statement)
    return {**imports, **definitions}


@cache
def _resolve(reference: str) -> Node:
    module, attributes = reference, list[str]()
    while module and module not in _list_modules():
        module, _, attribute = module.rpartition(".")
        attributes.insert(0, attribute)
    if not module or module.startswith(IGNORED_MODULES):
        return "", []
    bindings = _parse_module(module)
    if not attributes:
        return "", [f"{module}.{name}" for name in bindings]
    name, *rest = attributes
    binding = bindings.get(name, [])
    if isinstance(binding, str):
        return f"{name} {binding}", [".".join([binding, *rest])]
    if rest:
        return "", [f"{module}.{name}"]
    return _describe_definition(module, binding)


def _describe_definition(module: str, statements: list[ast.stmt]) -> Node:
    visitor = _Normalizer()
    parts = [ast.dump(tree) for tree in map(visitor.visit, statements) if tree]
    names = (name for name in visitor.names if name.partition(".")[0] in _parse_module(module))
    dependencies = [f"{module}.{name}" for name in (*names, MODULE_BODY)] + visitor.imports
    if any(FILE_LOCATORS.intersection(name.split(".")) for name in visitor.names):
        for path in _find_data_files(_list_modules()[module].parent, visitor.strings):
            content, functions = _describe_data_file(path)
            parts.append(content)
            dependencies += functions
    return " ".join(parts), dependencies


def _find_data_files(directory: Path, strings: set[str]) -> list[Path]:
    """Those whose name or directory is among `strings`; failing that, all in `directory`."""
    files = [path for path in _list_files() if path.suffix != ".py"]
    names = {name for string in strings for name in string.split("/")}
    named = [path for path in files if names.intersection(path.relative_to(paths.PACKAGE).parts)]
    return named or [path for path in files if path.parent == directory]


def _describe_data_file(path: Path) -> Node:
    """A TOML file counts by its values, and a value `module.function` refers to that function."""
    if path.suffix != ".toml":
        return compute_file_digest(path), []
    package = ".".join(path.parent.relative_to(paths.PACKAGE.parent).parts)
    content = repr(tomllib.loads(path.read_text("utf-8")))
    return content, [f"{package}.{name}" for name in re.findall(r"'(\w+\.\w+)'", content)]


def _strip_docstring(body: list[ast.stmt]) -> list[ast.stmt]:
    return [s for s in body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]


def _get_imports(node: ast.Import | ast.ImportFrom) -> Iterable[tuple[str, str]]:
    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    return ((alias.asname or alias.name, prefix + alias.name) for alias in node.names)


class _Normalizer(ast.NodeTransformer):
    """Strips docstrings and annotations, and collects what the remaining code refers to."""

    def __init__(self) -> None:
        self.names: set[str] = set()  # `name` or `name.attribute`
        self.strings: set[str] = set()
        self.imports: list[str] = []
        self._fields: set[ast.stmt] = set()

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Name(name):
                self.names.add(name)
            case ast.Attribute(ast.Name(name), attribute):
                self.names.add(f"{name}.{attribute}")
                return node
            case ast.Constant(str(string)):
                self.strings.add(string)
            case ast.Import() | ast.ImportFrom():
                self.imports += dict(_get_imports(node)).values()
            case ast.ClassDef():
                node.body = _strip_docstring(node.body)
                self._fields.update(node.body)
            case ast.FunctionDef():
                node.body, node.returns, node.type_params = _strip_docstring(node.body), None, []
            case ast.arg():
                node.annotation = None
            case ast.AnnAssign(value=value) if node not in self._fields:
                return value and self.visit(ast.Assign([node.target], value))
        return self.generic_visit(node)
