"""Tables, figures and the PDF from a report's saved results: no corpus, model or network."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from lexchoice import paths
from lexchoice.errors import LexchoiceError, log_message
from lexchoice.reporting import manifest
from lexchoice.reporting.publish import check_output_directory, publish_report
from lexchoice.storage.files import write_atomically

# Frozen objects are exempt from garbage collection, which `%reset` would run on every library.
RESET_KERNEL = "import gc; gc.freeze(); gc.set_threshold(100_000)\n%reset -f"


def rebuild_tables(out: Path, report: Path | None = None, notebooks: Path | None = None) -> Path:
    """Write every table, figure and the PDF of a report, by default the committed one, to `out`."""
    results, out = manifest.get_results_directory(report), Path(out)
    if out.resolve() in (results.resolve().parent, paths.RESULTS.parent):
        raise LexchoiceError(f"{out} holds a whole report; choose another directory.")
    check_output_directory(out, ["report.pdf"])
    files, neural, version = manifest.read_manifest(report := results.parent)
    with TemporaryDirectory() as temporary:
        (staging := Path(temporary, "report")).mkdir()
        if version < manifest.VERSION:
            log_message(
                f"Copying the tables: the report has format version {version}, and the notebooks "
                f"need the results of version {manifest.VERSION}."
            )
            manifest.check_files(report, "tables/", "figures/", "report.pdf")
            for name in manifest.compute_digests(report).keys() & files.keys():
                write_atomically(staging / name, (report / name).read_bytes())
        else:
            results.copy(staging / "predictions")
            neural = [name for name in neural if name.endswith(".parquet")]
            neural += _run_result_cells(staging, notebooks)
        publish_report(staging, out, neural, version)
    return out


def _run_result_cells(staging: Path, notebooks: Path | None) -> set[str]:
    """Notebooks share kernels, which saves imports. Returns the names of the neural tables."""
    from nbformat.v4 import new_code_cell

    from lexchoice.parallel import get_worker_count
    from lexchoice.reporting import declarations, execute, pdf, record

    study, signature = record.read_record(staging / "predictions")
    config = str(staging / "predictions" / record.RECORD_FILE)
    selected = declarations.select_notebooks(
        declarations.read_declarations(notebooks), study.notebooks
    )
    documents = {d: execute.read_notebook(d.path) for _, d in sorted(selected.items())}
    pending = sorted(documents, key=lambda declaration: declaration.paper)  # the longest is last

    async def work(directory: Path) -> None:
        async with execute.start_kernel(directory, staging, signature) as kernel:
            while pending:
                name, notebook = (declaration := pending.pop()).path.name, documents[declaration]
                await kernel.run_cell(new_code_cell(RESET_KERNEL), name)
                indices = execute.select_result_cells(declaration, notebook)
                await kernel.run_notebook(name, notebook, config, indices)

    kernel_count = min(get_worker_count(), execute.MAX_KERNELS, len(pending))
    execute.run_concurrently([work(pending[0].path.parent) for _ in range(kernel_count)])
    pdf.build_pdf(documents, signature, staging)
    return pdf.find_neural_tables(documents)


def one_table(name: str, columns: Sequence[str], report: Path | None = None) -> str:
    """Format a report's table as a one-column LaTeX float.

    Parameters
    ----------
    name
        Stem of the table's files.
    columns
        The columns to keep, each with its interval. Empty: all.
    report
        A report's directory; by default, the committed report.
    """
    from lexchoice.reporting.table import format_saved_table

    if report is None and paths.CHECKOUT is None:  # an installed package holds no tables
        with TemporaryDirectory() as temporary:
            return one_table(name, columns, rebuild_tables(Path(temporary)))
    directory = Path(report or paths.RESULTS.parent, "tables")
    if name not in (names := [path.stem for path in sorted(directory.glob("*.csv"))]):
        available = ", ".join(names) or "none"
        raise LexchoiceError(f"{directory} has no table `{name}`; it has: {available}.")
    manifest.check_files(directory.parent, f"tables/{name}.")
    return format_saved_table(directory / f"{name}.csv", columns)
