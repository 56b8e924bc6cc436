"""Digests of values, with the code that they carry, for cache keys and table signatures."""

import dis
import inspect
import json
import site
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray
from xxhash import xxh3_128

from lexchoice.storage.code import compute_code_fingerprint
from lexchoice.storage.files import compute_file_digest

# Attributes of a class that do not affect its behaviour.
IGNORED = {"__dict__", "__doc__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"}


def compute_fingerprint(*values: Any) -> str:
    """A digest of content alone. Raises TypeError for what has none, such as an open file."""
    return Fingerprinter().digest(values)


class Fingerprinter:
    """Serializes values as JSON. `modules` collects the user's modules that they depend on."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self._ancestors: dict[int, int] = {}  # depth by id

    def digest(self, value: Any) -> str:
        return xxh3_128(json.dumps(self.describe(value)).encode()).hexdigest()

    def describe(self, value: Any) -> Any:
        if value is None or type(value) in (str, int, float, bool):
            return value
        if id(value) in self._ancestors:
            return ["cycle", self._ancestors[id(value)]]
        self._ancestors[id(value)] = len(self._ancestors)
        try:
            description = self._describe_data(value) or self._describe_code(value)
            return description or self._describe_instance(value)
        finally:
            del self._ancestors[id(value)]

    def _describe_all(self, *values: Any) -> list:
        return [self.describe(value) for value in values]

    def _describe_data(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return ["sequence", *self._describe_all(*value)]
        if type(value) is dict:
            return ["dict", *self._describe_all(*value.items())]
        match value:
            case bytes():
                return xxh3_128(value).hexdigest()
            case set() | frozenset():
                return ["set", *sorted(map(self.digest, value))]
            case pd.DataFrame():
                columns = (column.array for _, column in value.items())
                return ["table", *self._describe_all(value.index, value.columns, *columns)]
            case pd.Series():
                return ["series", *self._describe_all(value.name, value.index, value.array)]
            case pd.RangeIndex():
                return repr(value)
            case pd.Index():
                return self._describe_all(list(value.names), value.tolist())
            case ExtensionArray() if isinstance(value.dtype, pd.StringDtype):
                return _compute_strings_digest(pd.Series(value))
            case ExtensionArray():
                return self._describe_all(repr(value.dtype), np.asarray(value))
            case np.ndarray():
                cells = value.tolist() if value.dtype == object else value.tobytes()
                return self._describe_all(value.shape, value.dtype.str, cells)
            case Path():
                files = sorted(value.rglob("[!.]*")) if value.is_dir() else [value]
                return ["files", *([f.name, compute_file_digest(f)] for f in files if f.is_file())]
        return None

    def _describe_code(self, value: Any) -> Any:
        """A user's code is read from memory, since a notebook's is in no file."""
        match value:
            case CodeType():
                constants = value.co_consts[bool(value.co_flags & inspect.CO_HAS_DOCSTRING) :]
                names = value.co_names, value.co_varnames
                return self._describe_all(value.co_code, constants, names)
            case FunctionType():
                module, name = value.__globals__.get("__name__", ""), value.__qualname__
                cells = [cell.cell_contents for cell in value.__closure__ or ()]
                if not self._is_user_code(module, value):
                    return [name, _describe_installed(module, name), *self._describe_all(*cells)]
                defaults = value.__defaults__, value.__kwdefaults__
                dependencies = _find_dependencies(value.__code__, value.__globals__)
                return self._describe_all(value.__code__, defaults, cells, dependencies)
            case type() | ModuleType():
                is_class, members = isinstance(value, type), vars(value)
                module = value.__module__ if is_class else value.__name__
                if not self._is_user_code(module, *members.values()):
                    name = getattr(value, "__qualname__", "")
                    return [value.__name__, _describe_installed(module, name)]
                ignored = IGNORED if is_class else {n for n in members if n[:2] == "__"}
                counted = {name: members[name] for name in members if name not in ignored}
                return self._describe_all(value.__name__, getattr(value, "__bases__", ()), counted)
            case property():
                return self._describe_all(value.fget, value.fset)
        wrapped = inspect.getattr_static(value, "__wrapped__", None)
        return wrapped and self._describe_all(value.__wrapped__)

    def _describe_instance(self, value: Any) -> Any:
        if type(value).__module__.startswith("lexchoice.") and hasattr(value, "get_identity"):
            return self._describe_all(value.get_identity())
        if inspect.ismemberdescriptor(value) or type(value).__name__ == "mappingproxy":
            return repr(value)
        reduced = value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return reduced
        return self._describe_all(*reduced[:3], *(list(items or ()) for items in reduced[3:5]))

    def _is_user_code(self, module: str, *members: Any) -> bool:
        """Functions that are in no file, as `exec` makes them, are a user's too."""
        is_user_code = _is_user_module(module) or (
            _find_module_file(module) is None and FunctionType in map(type, members)
        )
        if is_user_code and module not in sys.stdlib_module_names:
            self.modules.add(module)
        return is_user_code


def _find_module_file(module: str) -> Path | None:
    if module in sys.modules:
        name = getattr(sys.modules[module], "__file__", None)
    else:
        name = (spec := find_spec(module.split(".")[0])) and spec.origin
    return Path(name) if name else None


@cache
def _is_user_module(module: str) -> bool:
    """Neither this package, nor the standard library, nor an installed library."""
    package = module.split(".")[0]
    if package == "__main__" or not package:
        return True
    file = _find_module_file(package)
    if package == "lexchoice" or (file is None and package in sys.modules):
        return package not in {"lexchoice", *sys.stdlib_module_names} and package != module
    roots = *site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")
    return file is None or not any(map(file.is_relative_to, roots))


def _describe_installed(module: str, qualified_name: str) -> str:
    if module.split(".")[0] == "lexchoice":
        return compute_code_fingerprint(module, qualified_name.split(".")[0])
    return _describe_library_module(module)


@cache
def _describe_library_module(module: str) -> str:
    file, package = _find_module_file(module), sys.modules.get(module.split(".")[0])
    content = compute_file_digest(file) if file and file.is_file() else ""
    return f"{module} {getattr(package, '__version__', '')} {content}"


def _find_dependencies(code: CodeType, namespace: dict[str, Any]) -> dict[str, Any]:
    """The globals that `code` names, and the files of the user's modules that it imports."""
    dependencies = {name: namespace[name] for name in code.co_names if name in namespace}
    for instruction in dis.get_instructions(code):
        argument = instruction.argval
        if isinstance(argument, CodeType):
            dependencies |= _find_dependencies(argument, namespace)
        elif instruction.opname == "IMPORT_NAME" and argument and _is_user_module(argument):
            spec = find_spec(argument)
            dependencies[f"import {argument}"] = spec and spec.origin and Path(spec.origin)
    return dependencies


def _compute_strings_digest(strings: pd.Series) -> str:
    """Hashes Arrow's buffers directly: a warm run spends much of its time on keys."""
    import pyarrow.compute as pc

    array = pa.concat_arrays(pa.chunked_array(strings).chunks or [pa.array([], pa.large_string())])
    lengths = pc.binary_length(array).fill_null(-1).to_numpy()
    digest = xxh3_128(lengths.tobytes())
    digest.update(memoryview(array.buffers()[2])[: lengths.clip(min=0).sum()])
    return f"{len(lengths)} {digest.hexdigest()}"
