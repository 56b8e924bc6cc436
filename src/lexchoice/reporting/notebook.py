"""A notebook's interface to its study, its saved results, and its tables and figures."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lexchoice import paths
from lexchoice.config import Config
from lexchoice.errors import LexchoiceError
from lexchoice.evaluation import saved
from lexchoice.reporting import display, summaries
from lexchoice.reporting.declarations import read_declarations
from lexchoice.reporting.manifest import get_results_directory
from lexchoice.reporting.parameters import collect_parameters, resolve_study
from lexchoice.reporting.record import find_changed_settings
from lexchoice.reporting.table import Table, flatten_frame
from lexchoice.storage.fingerprint import compute_fingerprint


class Notebook:
    """A notebook's study, which is the attribute `study`, and its inputs and outputs.

    A report reads `loads`, `saves`, `neural` and `paper` from the source: write them as literals.

    Parameters
    ----------
    config
        Path of a study file. It overrides each of `settings` that is at its default.
    others
        `globals()`, to read the variables of the parameters cell that are not passed here.
    own
        Parameters that are not settings. The notebook then has its own output directory, and
        may add more such parameters to its parameters cell.
    loads
        Numbers of the notebooks whose results this one reads.
    saves
        Names of the results that it saves. If given, any other name is refused.
    neural
        Whether its results depend on a neural network, so that `verify` allows a tolerance.
    paper
        Whether the PDF is built from this notebook.
    **settings
        Settings of the study, such as `threshold=0.9`.
    """

    def __init__(
        self,
        config: Config = None,
        *,
        others: dict[str, Any] | None = None,
        own: dict[str, Any] | None = None,
        loads: Sequence[int] | int = (),
        saves: Sequence[str] | None = None,
        neural: bool = False,
        paper: bool = False,
        **settings: Any,
    ) -> None:
        display.configure_shell()
        all_settings, custom = collect_parameters(others or {}, settings, own)
        self.study, self.signature = resolve_study(config, all_settings)
        self._neural, self._saves, self._results = neural, saves, dict[str, pd.DataFrame]()
        changed, is_report = find_changed_settings(self.study), paths.get_report_signature()
        self._output = shared = root = paths.get_output_directory()
        if changed and not is_report:
            self._output = shared = root / f"settings-{compute_fingerprint(self.signature)[:8]}"
        if custom and not is_report:
            # JupyterLab and VS Code name the notebook's file, which separates copies of it.
            file = os.environ.get("JPY_SESSION_NAME") or (others or {}).get("__vsc_ipynb_file__")
            digest = compute_fingerprint(self.signature, custom, file)[:8]
            self._output = root / f"{Path(file or 'settings').stem}-{digest}"
        remark = f"Its tables and figures go to {self._output}." if self._output != root else ""
        self._directories = [self._output, shared] if loads else [self._output]
        self._can_read_committed = not (changed or is_report)
        self._committed_names: list[str] = []
        if loads and self._can_read_committed:
            remark += self._choose_inputs([loads] if isinstance(loads, int) else loads)
        display.show_settings(self.study, changed, list(settings), remark.strip())

    def _choose_inputs(self, numbers: Sequence[int]) -> str:
        """Either all local or all committed results: a mix could give two values for one score."""
        names = [
            name for n, d in read_declarations().items() if n in numbers for name in d.saves or ()
        ]
        shared = self._directories[-1]
        if all(_find_file(shared / "predictions", name) for name in names):
            return f" It reads the results that you saved in {shared}." if names else ""
        self._committed_names = names
        return (
            " It reads the committed results, until you have run every notebook that it loads "
            f"({', '.join(map(str, numbers))})."
        )

    def save(self, name: str, predictions: pd.DataFrame) -> None:
        """Save per-item predictions, without their corpus text.

        Parameters
        ----------
        name
            Name of the result, for `load`.
        predictions
            The table that `lexchoice.evaluate` returns.
        """
        saved.write(file := self._prepare_file(name, ".parquet"), predictions)
        self._results[name] = saved.read(file)

    def save_summary(self, name: str, frame: pd.DataFrame) -> None:
        """Save a small table.

        Parameters
        ----------
        name
            Name of the result, for `load`.
        frame
            A table without corpus text. A named index becomes columns.
        """
        summaries.write(file := self._prepare_file(name, ".csv"), flatten_frame(frame))
        self._results[name] = summaries.read(file)

    def _prepare_file(self, name: str, suffix: str) -> Path:
        if self._saves is not None and name not in self._saves:
            raise LexchoiceError(f"`{name}` is not declared; add it to `saves` in `Notebook`.")
        (directory := self._output / "predictions").mkdir(parents=True, exist_ok=True)
        if previous_file := _find_file(directory, _validate_name(name)):
            previous_file.unlink()
        return directory / f"{name}{suffix}"

    def _find_result(self, name: str) -> Path | None:
        files = [_find_file(directory / "predictions", name) for directory in self._directories]
        file = next(filter(None, files), None)
        if self._can_read_committed and (name in self._committed_names or not file):
            return _find_file(get_results_directory(), name) or file
        return file

    def has(self, name: str) -> bool:
        """Tell whether `load` would find a result.

        Parameters
        ----------
        name
            Name of the result.
        """
        return name in self._results or self._find_result(name) is not None

    def load(self, name: str) -> pd.DataFrame:
        """Read a result saved with these settings; for the default study, else the committed one.

        Parameters
        ----------
        name
            The name given to `save` or `save_summary`.
        """
        if name in self._results:  # another notebook may have replaced the file
            return self._results[name].copy()
        if file := self._find_result(name):
            return saved.read(file) if file.suffix == ".parquet" else summaries.read(file)
        producers = (d.path.name for d in read_declarations().values() if name in (d.saves or ()))
        producer = next(producers, "the notebook that saves it")
        raise LexchoiceError(
            f"`{name}` is not among the results that this notebook loads: name {producer} in "
            "`loads`."
            if paths.get_report_signature()
            else f"`{name}` has not been computed: run {producer} with the same settings first."
        )

    def table(
        self,
        name: str,
        frame: pd.DataFrame,
        caption: str,
        neural: bool | None = None,
        show: int | None = None,
        formats: Mapping[str, str] | None = None,
        save: bool = True,
    ) -> None:
        """Show a table, and save it as CSV and LaTeX.

        Parameters
        ----------
        name
            Stem of the files, and of the LaTeX label.
        frame
            The values. The columns `x low` and `x high` are shown as the interval of `x`.
        caption
            Plain text.
        neural
            Whether the values depend on a neural network; by default, as the notebook declares.
        show
            Number of rows to show. If given, only the CSV is saved, with all rows.
        formats
            Format specifications by column name, such as `{"gain": "+.2f"}`.
        save
            Whether to write the files. A paper passes False for another notebook's table.
        """
        frame, formats = flatten_frame(frame), formats or {}
        table = Table(frame, _validate_name(name), caption, self.signature, formats)
        if save:
            table.save(self._output / "tables", with_latex=show is None)
        display.show_table(table, self._neural if neural is None else neural, show)

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """Show a figure, and save it as PDF, SVG and PNG.

        Parameters
        ----------
        name
            Stem of the files.
        figure
            A matplotlib figure.
        caption
            Plain text, which is also the alternative text.
        """
        from lexchoice.reporting import figures

        image_file = figures.save_figure(figure, self._output / "figures" / _validate_name(name))
        display.show_figure(name, image_file, caption)

    show = staticmethod(display.show_frame)
    say = staticmethod(display.show_markdown)
    errors = staticmethod(display.show_errors)


def _find_file(directory: Path, name: str) -> Path | None:
    files = directory / f"{name}.parquet", directory / f"{name}.csv"
    return next(filter(Path.exists, files), None)


def _validate_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]+", name):
        raise LexchoiceError(f"`{name}` cannot name a file: use letters, digits, - and _.")
    return name
