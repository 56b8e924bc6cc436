"""From a notebook's parameters cell to its study."""

import ast
import difflib
from pathlib import Path
from typing import Any

from lexchoice import paths
from lexchoice.errors import LexchoiceError
from lexchoice.reporting.record import RECORD_FILE, StudyRecord, make_record, read_record
from lexchoice.settings import Study, load_study

type Namespace = dict[str, Any]
INJECTED_HEADER = "# Parameters\n"  # begins the cell that papermill adds
LITERAL_TYPES = str, int, float, list, tuple, dict, type(None)
MISSPELLING_SIMILARITY = 0.8


def _find_assigned_names(code: str) -> set[str]:
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return set()
    targets = [t for s in tree.body if isinstance(s, ast.Assign) for t in s.targets]
    targets += [s.target for s in tree.body if isinstance(s, ast.AnnAssign)]
    return {node.id for t in targets for node in ast.walk(t) if isinstance(node, ast.Name)}


def _find_parameter_names(namespace: Namespace) -> tuple[set[str], set[str]]:
    """The names in the latest run of the cell that assigns `config`, and those that papermill
    injected after it. They come from IPython's input history, because the globals also hold
    other cells' variables and deleted parameters."""
    injected_names: set[str] = set()
    for code in reversed(namespace.get("In", [])):
        names = _find_assigned_names(code)
        if code.startswith(INJECTED_HEADER) and not injected_names:
            injected_names = names
        elif "config" in names:
            return names, injected_names
    return injected_names or namespace.keys() & Study.model_fields.keys(), set()


def collect_parameters(
    namespace: Namespace, settings: Namespace, own: Namespace | None
) -> tuple[Namespace, Namespace]:
    """`settings` and `own`, each with the parameters that the `Notebook` call does not pass."""
    cell_names, injected_names = _find_parameter_names(namespace)
    settings, custom = dict(settings), dict(own or {})
    for name in sorted((cell_names | injected_names) - {"config", *settings, *custom}):
        value = namespace.get(name)
        is_near_setting = difflib.get_close_matches(
            name, Study.model_fields, cutoff=MISSPELLING_SIMILARITY
        )
        if name in Study.model_fields:
            settings[name] = value
        elif own is not None and name in cell_names and not is_near_setting:
            custom |= {name: value} if isinstance(value, LITERAL_TYPES) else {}
        elif isinstance(value, LITERAL_TYPES) and not (name.startswith("_") or name.isupper()):
            settings[name] = "unknown"  # `load_study` refuses the name, but would skip None
    return settings, custom


def resolve_study(config: Any, settings: Namespace) -> StudyRecord:
    """`config` overrides each setting that is at its default: so a report sets its study."""
    defaults, signature = Study().model_dump(mode="json"), paths.get_report_signature()
    overrides = {k: v for k, v in settings.items() if v is not None and v != defaults.get(k)}
    if isinstance(config, str) and Path(config).name == RECORD_FILE and not overrides:
        record = read_record(Path(config).parent)
    else:
        record = make_record(load_study(None if signature and overrides else config, **overrides))
    if signature and (overrides or record.signature != signature):
        raise LexchoiceError(
            "A report runs one study in all notebooks, but this one has another. Pass `config` to "
            "`Notebook`, put each setting back to its default, and move it to a study file."
        )
    return record
