"""A notebook's outputs: what JupyterLab shows, and the data that the PDF is built from."""

import base64
import json
import re
import warnings
from collections.abc import Collection
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import display

from lexchoice.reporting.error_analysis import format_errors
from lexchoice.reporting.prose import (
    BLOCK_MIME_TYPE,
    CORPUS_TEXT,
    SETTINGS,
    interpolate_markdown,
    link_references,
)
from lexchoice.reporting.table import MISSING, Table, flatten_frame
from lexchoice.settings import Study

IMAGE_WIDTH_PIXELS = 720
MAX_LIST_ITEMS = 12


def configure_shell() -> None:
    warnings.filterwarnings("ignore", "IProgress not found")  # progress bars are plain text
    pd.set_option("display.max_colwidth", None)
    if shell := get_ipython():
        shell.display_formatter.formatters["text/html"].for_type(pd.DataFrame, _align_left)
        shell.register_magic_function(
            lambda _, text: show_markdown(interpolate_markdown(text, shell.user_ns)),
            "cell",
            "prose",
        )


def _align_left(frame: pd.DataFrame) -> str:
    html = re.sub("<(td|th)(?=[ >])", r'<\1 style="text-align:left"', frame._repr_html_())
    html = re.sub("(?<=>)(NaN|&lt;NA&gt;)(?=</td>)", MISSING, html)
    return f'<div class="mathjax_ignore">{html}</div>'


def _show_html(html: str, *flags: str) -> None:
    display({"text/html": html}, raw=True, metadata=dict.fromkeys(flags, True))


def show_settings(study: Study, changed: Collection[str], listed: list[str], remark: str) -> None:
    entries = []
    for name in dict.fromkeys([*changed, *listed]):
        text = json.dumps(_abbreviate(getattr(study, name)), ensure_ascii=False, default=str)
        entry = f"<code>{name} = {escape(text)}</code>"
        entries.append(f"<b>{entry} (changed)</b>" if name in changed else entry)
    entries.append("the defaults otherwise" if entries else "the defaults")
    text = f"Settings in force: {'; '.join(entries)}. {escape(remark)}"
    _show_html(f'<p class="mathjax_ignore">{text}</p>', SETTINGS)


def _abbreviate(value: Any) -> Any:
    """A setting without this machine's directories, and with a long list truncated."""
    if isinstance(value, tuple):
        rest = [f"and {len(value) - MAX_LIST_ITEMS} more"] if value[MAX_LIST_ITEMS:] else []
        return [*map(_abbreviate, value[:MAX_LIST_ITEMS]), *rest]
    value = getattr(value, "path", getattr(value, "french", value))
    return value.name if isinstance(value, Path) else value


def _format_caption(kind: str, name: str, caption: str) -> str:
    anchor = f' id="figure-{name}"' if kind == "figure" else ""  # a table's is at its top
    label = f"<b>{kind.title()} “{name}”.</b>"
    return f'<p class="mathjax_ignore"{anchor}>{label} {escape(caption)}</p>'


def show_table(table: Table, is_neural: bool, max_rows: int | None) -> None:
    name, caption, row_count = table.name, table.caption, len(table.frame)
    block = table.to_block() if max_rows is None else {"kind": "detail", "name": name}
    if max_rows is not None and max_rows < row_count:
        caption += f" The first {max_rows} of {row_count:,} rows; tables/{name}.csv has them all."
        table = replace(table, frame=table.frame.head(max_rows))
    html = f'<div id="table-{name}">{table.to_html()}</div>'
    html += _format_caption("table", name, caption)
    display({"text/html": html, BLOCK_MIME_TYPE: block | {"neural": is_neural}}, raw=True)


def show_figure(name: str, image_file: Path, caption: str) -> None:
    block = {"kind": "figure", "name": name, "caption": caption, "alt": caption}
    data = {"image/png": base64.b64encode(image_file.read_bytes()).decode(), BLOCK_MIME_TYPE: block}
    display(data, raw=True, metadata={"image/png": {"width": IMAGE_WIDTH_PIXELS, "alt": caption}})
    _show_html(_format_caption("figure", name, caption))


def show_frame(frame: pd.DataFrame) -> None:
    """Show a table without publishing it.

    Parameters
    ----------
    frame
        The values, formatted as by `Notebook.table`.
    """
    _show_html(Table(flatten_frame(frame)).to_html())


def show_markdown(*markdown: str) -> None:
    """Show prose whose numbers come from the results.

    Parameters
    ----------
    *markdown
        Strings, joined with spaces. `{table:NAME}` and `{figure:NAME}` become links.
    """
    display({"text/markdown": link_references(" ".join(filter(None, markdown)))}, raw=True)


def show_errors(
    predictions: pd.DataFrame,
    examples: pd.DataFrame,
    method: str,
    count: int = 5,
    target: str | None = None,
    item: str | None = None,
    estimator: Any = None,
) -> None:
    """Show a random sample of a method's errors, or one item, with the evidence for each answer.

    The evidence is the answer's probability and details, the other methods' answers, and the
    nearest training examples. It quotes the corpus, so a report omits it.

    Parameters
    ----------
    predictions, examples
        The table that `lexchoice.evaluate` returned, and the table that it was given.
    method
        Name of the method.
    count
        Number of errors to show.
    target
        If given, only the errors on this word.
    item
        If given, the id of the one item to show, whether its answer is right or wrong.
    estimator
        The method's estimator. If given, it is refitted for each item's fold, and the evidence
        includes the words and features whose removal changes its answer most.
    """
    html = format_errors(predictions, examples, method, count, target, item, estimator)
    _show_html(html, CORPUS_TEXT)
