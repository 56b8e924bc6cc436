"""Headless execution of notebooks, in kernels that run concurrently."""

import asyncio
import os
import re
import sys
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import nbformat
import psutil
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from lexchoice.errors import LexchoiceError
from lexchoice.reporting.declarations import Declaration

# Much of a notebook uses one core, so two run at once. Each kernel starts a worker for every
# core, so more kernels would only add memory.
MAX_KERNELS = 2
KERNEL_ARGUMENTS = "--HistoryManager.enabled=False", "--log-level=CRITICAL"


def get_tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def read_notebook(path: Path) -> NotebookNode:
    """Without outputs, and without the metadata that differs between machines."""
    notebook = nbformat.read(path, 4)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.update(metadata={"kernelspec": kernel, "language_info": {"name": "python"}})
    for cell in notebook.cells:
        metadata = {"tags": get_tags(cell)} if get_tags(cell) else {}
        is_folded = cell.metadata.get("jupyter", {}).get("source_hidden")
        cell.update(metadata=metadata | ({"jupyter": {"source_hidden": True}} if is_folded else {}))
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    if not any("parameters" in get_tags(cell) for cell in notebook.cells):
        raise LexchoiceError(f"{path.name} has no cell tagged `parameters`; see template.ipynb.")
    return notebook


def select_result_cells(declaration: Declaration, notebook: NotebookNode) -> list[int]:
    """The indices of the code cells that use only saved results; in the paper, of all."""
    return [
        index
        for index, cell in enumerate(notebook.cells)
        if cell.cell_type == "code" and "parameters" not in get_tags(cell)
        if declaration.paper or "results" in get_tags(cell) or index == declaration.setup_index
    ]


class Kernel(NotebookClient):
    """Runs cells in place. What they print goes to standard error, and is not kept."""

    def output(self, outs: list, msg: dict, display_id: Any, cell_index: int) -> Any:
        if msg["msg_type"] != "stream":
            return super().output(outs, msg, display_id, cell_index)
        print(msg["content"]["text"], end="", file=sys.stderr, flush=True)

    async def run_cell(self, cell: NotebookNode, location: str) -> NotebookNode:
        self.nb.cells.append(cell)
        try:
            return await self.async_execute_cell(cell, len(self.nb.cells) - 1)
        except CellExecutionError as error:
            traceback = cell.outputs[-1].get("traceback", []) if cell.outputs else []
            if traceback == [error.evalue]:
                raise LexchoiceError(f"{error.evalue} ({location})") from None
            print(re.sub(r"\x1b\[[\d;]*m", "", "\n".join(traceback)), file=sys.stderr)
            raise LexchoiceError(f"{error.ename}: {error.evalue} ({location})") from None
        except DeadKernelError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None  # nbclient reports it as a dead kernel
            raise LexchoiceError(f"The kernel died, perhaps out of memory ({location})") from None

    async def run_notebook(
        self, name: str, notebook: NotebookNode, config: object, indices: Iterable[int]
    ) -> None:
        """Run the cells at `indices` and the parameters cell, after which `config` is set."""
        tagged = [i for i, cell in enumerate(notebook.cells) if "parameters" in get_tags(cell)]
        for index in sorted({*indices, *tagged}):
            await self.run_cell(notebook.cells[index], location := f"{name}, cell {index + 1}")
            if index == tagged[0]:
                await self.run_cell(new_code_cell(f"# Parameters\nconfig = {config!r}"), location)

    async def check_reruns(self, declaration: Declaration, notebook: NotebookNode) -> None:
        """Refuse a notebook if a `results` cell gives another output after all cells have run.

        They run in reverse, or a cell would restore the variables that a later one depends on.
        """
        for index in reversed(select_result_cells(declaration, notebook)):
            cell, location = notebook.cells[index], f"{declaration.path.name}, cell {index + 1}"
            copy = new_code_cell(cell.source, metadata=cell.metadata)
            await self.run_cell(copy, f"{location}, run again")
            if [o.get("data") for o in copy.outputs] != [o.get("data") for o in cell.outputs]:
                raise LexchoiceError(f"A second run gives another output ({location})")

    def measure_cpu_seconds(self) -> float:
        """Of the kernel's process and its workers."""
        process = psutil.Process(self.km.provisioner.pid)  # type: ignore[union-attr]
        processes = [process, *process.children(recursive=True)]
        try:
            return sum(sum(each.cpu_times()[:4]) for each in processes)
        except psutil.NoSuchProcess:  # a worker exited, and now counts as its parent's child time
            return sum(process.cpu_times()[:4])


@asynccontextmanager
async def start_kernel(directory: Path, output: Path, signature: str) -> AsyncIterator[Kernel]:
    """A kernel of this interpreter, whatever kernels Jupyter lists, that works in `directory`."""
    specifications = KernelSpecManager(kernel_dirs=[])
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specifications)
    kernel = Kernel(new_notebook(), km=manager, record_timing=False, startup_timeout=300)
    # Kernels and workers fill the cores, so OpenBLAS's threads would only compete with them.
    variables = {"LEXCHOICE_OUTPUT": str(output), "LEXCHOICE_STUDY": signature}
    environment = os.environ | variables | {"OPENBLAS_NUM_THREADS": "1"}
    await manager.start_kernel(extra_arguments=[*KERNEL_ARGUMENTS], cwd=directory, env=environment)
    try:
        await kernel.async_start_new_kernel_client()
        yield kernel
    finally:
        await manager.shutdown_kernel()
        if kernel.kc:
            kernel.kc.stop_channels()


def run_concurrently(coroutines: Iterable[Coroutine]) -> None:
    """The first failure cancels the others, and is raised."""

    async def run_all() -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for coroutine in coroutines:
                    group.create_task(coroutine)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return run_sync(run_all)()  # called from a notebook, whose event loop is running
    asyncio.run(run_all())  # on an interrupt it cancels the tasks, which stop their kernels
