"""A whole report: run the notebooks in dependency order, build the PDF, publish."""

import ast
import asyncio
import os
import sys
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output

from lexchoice import paths
from lexchoice.errors import LexchoiceError, UnreachableError, log_message
from lexchoice.evaluation import saved
from lexchoice.neural.hub import get_model_directory
from lexchoice.parallel import get_scheduler_address, get_worker_count
from lexchoice.reporting import execute, fonts
from lexchoice.reporting.declarations import (
    Declaration,
    Declarations,
    read_declarations,
    select_notebooks,
)
from lexchoice.reporting.pdf import build_pdf, find_neural_tables
from lexchoice.reporting.prose import CORPUS_TEXT, link_references
from lexchoice.reporting.publish import check_output_directory, publish_report
from lexchoice.reporting.record import StudyRecord, make_record, write_record
from lexchoice.settings import Study
from lexchoice.storage.cache import get_entry_path, load_or_compute
from lexchoice.storage.code import compute_code_fingerprint
from lexchoice.storage.files import lock_path, remove_path, write_atomically
from lexchoice.storage.fingerprint import compute_fingerprint

OMITTED = "*This output quotes a corpus, so it is not published. Run the notebook to see it.*"
# Runs after a notebook: the files of its modules, and the saved reports that it read.
LIST_DEPENDENCIES = """import sys
from lexchoice.reporting.manifest import opened_directories
files = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
repr([file for file in files if isinstance(file, str)] + list(map(str, opened_directories)))"""


class NotebookRun(NamedTuple):
    code_cells: list[NotebookNode]  # executed
    files: dict[str, bytes]  # by their paths in a report
    dependencies: dict[Path, str]  # the fingerprint of each file or directory that it used
    is_rerun_checked: bool


def run_report(study: Study, directory: Path, notebooks: Path | None = None) -> Path:
    """Run the numbered notebooks in `notebooks` (by default, the project's), write a report to
    `directory` and return where it is. A failed run leaves the last report as it was."""
    selected = select_notebooks(read_declarations(notebooks), study.notebooks)
    if added := study.notebooks and sorted(selected.keys() - set(study.notebooks)):
        log_message(f"Also running {added}: the notebooks that you chose load their results.")
    selected = _drop_unreachable_notebooks(study, selected)
    directory = choose_destination(study, directory, is_complete=selected == read_declarations())
    documents = {d: execute.read_notebook(d.path) for _, d in sorted(selected.items())}
    check_output_directory(
        directory, ["report.pdf", *(f"notebooks/{d.path.name}" for d in documents)]
    )
    with lock_path(staging := get_entry_path("runs", str(directory.resolve()))):
        remove_path(staging)
        (results := staging / "predictions").mkdir(parents=True)
        build_pdf(documents, "", staging)  # of the prose alone, to find a missing glyph now
        record = make_record(study.model_copy(update={"notebooks": ()}))
        runner = Runner(record, staging, documents)
        kernel_count = 1 if get_scheduler_address() else get_worker_count()
        execute.run_concurrently(
            schedule_notebooks(selected, runner.run, min(kernel_count, execute.MAX_KERNELS))
        )
        study = study.model_copy(update={"notebooks": tuple(sorted(selected))})
        write_record(StudyRecord(study, record.signature), results)
        if font := fonts.get_chinese_font("".join(_read_displayed_text(staging)), staging):
            font.copy(results / fonts.FONT_FILE)
        build_pdf(documents, record.signature, staging)
        files = (f for n, d in selected.items() if d.neural for f in runner.result_files[n])
        predictions = {file.name for file in files if file.suffix == ".parquet"}
        publish_report(staging, directory, find_neural_tables(documents) | predictions)
    return directory


def schedule_notebooks(
    declarations: Declarations, run: Callable[[int, Declaration], Awaitable], kernel_count: int
) -> list[Coroutine]:
    """Workers that `run` each notebook after those it loads. `declarations` is in topological
    order. Long chains and neural notebooks start first, so that short ones fill the end."""
    depths = dict.fromkeys(declarations, 0)
    for number in reversed(list(declarations)):
        depths |= {n: max(depths[n], depths[number] + 1) for n in declarations[number].loads}
    pending = sorted(depths, key=lambda n: (depths[n], declarations[n].neural, n), reverse=True)
    finished, progress = set[int](), asyncio.Event()

    async def work() -> None:
        while pending:
            if ready := [n for n in pending if finished.issuperset(declarations[n].loads)]:
                pending.remove(number := ready[0])
                await run(number, declarations[number])
                finished.add(number)
                progress.set()
            else:
                progress.clear()
                await progress.wait()

    return [work() for _ in range(kernel_count)]


def _fingerprint_modules() -> dict[Path, str]:
    files = (file.relative_to(paths.PACKAGE.parent) for file in paths.PACKAGE.rglob("*.py"))
    names = {f: ".".join(f.with_suffix("").parts).removesuffix(".__init__") for f in files}
    return {paths.PACKAGE.parent / f: compute_code_fingerprint(name) for f, name in names.items()}


def _fingerprint_environment() -> str:
    """Every library's version, and the files that no module's fingerprint covers."""
    libraries = sorted({f"{library.name} {library.version}" for library in distributions()})
    return compute_fingerprint(paths.SHIPPED, paths.CITATION, libraries)


@dataclass
class Runner:
    """Fills in the outputs of `documents`, from the cache if possible, and writes to `staging`."""

    record: StudyRecord
    staging: Path
    documents: dict[Declaration, NotebookNode]
    result_files: dict[int, list[Path]] = field(default_factory=dict)
    # Taken before any notebook runs, so that they describe the code that ran.
    modules: dict[Path, str] = field(default_factory=_fingerprint_modules)
    environment: str = field(default_factory=_fingerprint_environment)
    checks_reruns: bool = field(default_factory=lambda: bool(os.environ.get("LEXCHOICE_RERUN")))

    async def run(self, number: int, declaration: Declaration) -> None:
        path, notebook = declaration.path, self.documents[declaration]
        inputs = [file for n in declaration.loads for file in self.result_files[n]]
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        code = [(cell.source, execute.get_tags(cell)) for cell in cells]
        key = Runner, str(path.resolve()), code, self.record, inputs, self.environment
        entry = get_entry_path("notebooks", *key)
        run: NotebookRun | None = load_or_compute(entry, lambda: None)
        if run and self._is_current(run):
            log_message(f"Reusing {path.name}")
        else:
            run = await self._execute(declaration, inputs)
            remove_path(entry)
            load_or_compute(entry, lambda: run)
        for cell, executed in zip(cells, run.code_cells, strict=True):
            cell.update(outputs=_redact_outputs(executed), execution_count=executed.execution_count)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = link_references(cell.source)
        files = run.files | {f"notebooks/{path.name}": f"{nbformat.writes(notebook)}\n".encode()}
        for name, content in files.items():
            if (self.staging / name).exists():
                raise LexchoiceError(f"{path.name} writes {name}, as another notebook does.")
            write_atomically(self.staging / name, content)
        results = (name for name in files if name.startswith("predictions/"))
        self.result_files[number] = [self.staging / name for name in results]

    def _fingerprint(self, path: Path) -> str:
        return self.modules.get(path) or compute_fingerprint(path)

    def _is_current(self, run: NotebookRun) -> bool:
        is_unchanged = all(self._fingerprint(p) == value for p, value in run.dependencies.items())
        return is_unchanged and (run.is_rerun_checked or not self.checks_reruns)

    async def _execute(self, declaration: Declaration, inputs: list[Path]) -> NotebookRun:
        path, notebook = declaration.path, self.documents[declaration]
        log_message(f"Running {path.name}")
        config = self.record.study.model_dump(mode="json", exclude_unset=True)
        start_time = time.monotonic()
        with TemporaryDirectory() as temporary:
            (results := (output := Path(temporary)) / "predictions").mkdir()
            inputs = [file.copy_into(results) for file in inputs]
            async with execute.start_kernel(path.parent, output, self.record.signature) as kernel:
                await kernel.run_notebook(path.name, notebook, config, range(len(notebook.cells)))
                if self.checks_reruns:
                    await kernel.check_reruns(declaration, notebook)
                listing = await kernel.run_cell(new_code_cell(LIST_DEPENDENCIES), path.name)
                seconds = time.monotonic() - start_time, kernel.measure_cpu_seconds()
            files = sorted(set(output.glob("*/*")) - set(inputs))
            contents = {file.relative_to(output).as_posix(): file.read_bytes() for file in files}
        log_message(f"Finished {path.name}: {seconds[0]:.0f} s wall, {seconds[1]:.0f} s CPU")
        used = ast.literal_eval(ast.literal_eval(listing.outputs[-1].data["text/plain"]))
        prefixes = sys.prefix + os.sep, sys.base_prefix + os.sep  # libraries count by version
        dependencies = {
            file: self._fingerprint(file)
            for name in used
            if (file := (path.parent / name).resolve()).is_relative_to(paths.PACKAGE)
            or not name.startswith(prefixes)
        }
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        return NotebookRun(cells, contents, dependencies, self.checks_reruns)


def _redact_outputs(cell: NotebookNode) -> list[NotebookNode]:
    """The outputs that quote no corpus, and a note if there were others."""
    outputs = [
        output
        for output in cell.outputs
        if CORPUS_TEXT not in [*execute.get_tags(cell), *output.get("metadata", {})]
    ]
    note = new_output("display_data", {"text/markdown": OMITTED}, metadata={CORPUS_TEXT: True})
    return outputs if len(outputs) == len(cell.outputs) else [*outputs, note]


def _read_displayed_text(staging: Path) -> Iterator[str]:
    """All that a table or a figure shows, and the labels that a reader's own might show."""
    for pattern in "notebooks/*", "figures/*.svg", "predictions/*.csv":
        yield from (path.read_text(encoding="utf-8") for path in staging.glob(pattern))
    for path in staging.glob("predictions/*.parquet"):
        for _, column in saved.read(path).filter(["label", "predicted"]).items():
            yield from map(str, column.unique())


def _drop_unreachable_notebooks(study: Study, selected: Declarations) -> Declarations:
    """Users who reach only package registries still get every notebook that needs no model."""
    neural = sorted(number for number, declaration in selected.items() if declaration.neural)
    if study.corpora == "packaged" and 0 < len(neural) < len(selected):
        try:
            get_model_directory(study.translator)
        except UnreachableError as error:
            log_message(f"{error} Leaving out the notebooks {neural} and any that load them.")
            remaining: dict[int, Declaration] = {}
            for number, declaration in selected.items():
                if not declaration.neural and remaining.keys() >= set(declaration.loads):
                    remaining[number] = declaration
            return remaining
    return selected


def choose_destination(study: Study, directory: Path, is_complete: bool = True) -> Path:
    """The committed `reports/` holds the complete default study, and nothing else."""
    is_committed = paths.CHECKOUT is not None and directory.resolve() == paths.CHECKOUT / "reports"
    if is_committed and not (is_complete and dict(study) | {"notebooks": ()} == dict(Study())):
        directory = (
            directory.resolve().parent / "build" / study.describe_corpus_set().replace(", ", "-")
        )
        log_message(
            f"This is not the whole default study on the full corpora, so it goes to {directory}."
        )
    return directory
