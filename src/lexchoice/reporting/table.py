"""One table, rendered to the notebook, LaTeX, CSV and the PDF.

A column `x` may come with `x low` and `x high`, which are shown as its interval. A column named
`p`, or ending in ` p`, holds p-values.
"""

import html
import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.scores import Estimate
from lexchoice.storage.csv_files import format_csv

MISSING = "–"
MAX_DECIMALS = 6  # beyond this, scientific notation
MAX_UNWRAPPED_CHARACTERS = 28
WRAPPED_COLUMN = r">{\raggedright\arraybackslash}p{%.2f\linewidth}"
PREAMBLE_COMMENT = "% Preamble for XeLaTeX: "
CHINESE_PREAMBLE = r"\usepackage{xeCJK}\setCJKmainfont{Noto Sans CJK SC}"
CHINESE = re.compile("[\u2e80-\ufdff\ufe10-\uffef\U00020000-\U0003ffff]")
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "_%#&${}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # else `\\` takes them as options
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {'"': r"\textquotedbl{}", "`": r"\textasciigrave{}"}
    | {"<": "$<$", ">": "$>$", "−": "$-$", "γ": r"$\gamma$", "₂": "$_2$", "\n": " "}
    | {"≥": r"$\geq$", "≤": r"$\leq$", "≈": r"$\approx$", "χ": r"$\chi$", "α": r"$\alpha$"}
)


class Column(NamedTuple):
    name: str
    cells: list[str]
    is_text: bool


def flatten_frame(frame: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """With string column names, and its index as columns unless that holds only row numbers."""
    frame = pd.DataFrame(frame)
    names = [" ".join(map(str, n)).strip() if isinstance(n, tuple) else str(n) for n in frame]
    is_numbering = frame.index.name is None and (frame.index.dtype.kind == "i" or not len(frame))
    is_value_counts = names in (["count"], ["proportion"])
    frame = frame.set_axis(names, axis=1).reset_index(drop=is_numbering and not is_value_counts)
    return frame.rename(columns=str)


def is_p_value(column: str) -> bool:
    return column == "p" or column.endswith(" p")


def escape_latex(text: str) -> str:
    return re.sub(r"([-',])(?=\1)", r"\1{}", text.translate(LATEX_ESCAPES))  # breaks ligatures


def _is_short(value: float) -> bool:
    """At most three significant digits, as in a parameter; a computed score has more."""
    return math.isclose(float(f"{value:.3g}"), value, rel_tol=1e-12)


def _round_noise(value: float) -> float:
    """Without the last digits, which differ between processors."""
    return float(f"{value:.3g}") if _is_short(value) else round(value, 9)


def _choose_format(values: list[Any]) -> str:
    """Short values are shown exactly. Computed ones get one decimal, or three if none exceeds 1."""
    numbers = [v for v in values if isinstance(v, int | float) and math.isfinite(v)]
    floats = [_round_noise(v) for v in numbers if isinstance(v, float)]
    largest = max(map(abs, numbers), default=0)
    if len(floats) < len(values) and all(value.is_integer() for value in floats):
        decimals = 0  # counts, which a missing value has turned into floats
    elif all(map(_is_short, floats)):
        exact = (n for n in range(1, MAX_DECIMALS + 1) if all(round(v, n) == v for v in floats))
        decimals = next(exact, MAX_DECIMALS + 1)
    else:
        decimals = 1 if largest > 1 else max(3, 1 - math.floor(math.log10(largest)))
    separator = "," if largest >= 10_000 else ""  # none in four digits, which may be a year
    return ".3g" if decimals > MAX_DECIMALS else f"z{separator}.{decimals}f"


def _format_cell(value: Any, specification: str, is_explicit: bool = False) -> str:
    if pd.isna(value) is True:
        return MISSING
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    number = value if isinstance(value, Integral) else _round_noise(float(value))
    if is_explicit:
        text = format(int(number) if float(number).is_integer() else number, specification)
    elif isinstance(value, Integral):
        text = format(value, "," if "," in specification else "")
    elif not (text := format(number, specification)).strip("0.") and number:
        text = f"{number:.1g}"  # a nonzero value is never shown as zero
    return re.sub("^-", "−", text)


def _format_p_value(value: Any) -> str:
    return "<0.001" if isinstance(value, float) and value < 0.001 else _format_cell(value, ".3f")


def _format_column(frame: pd.DataFrame, name: str, specification: str | None) -> list[str]:
    values, is_explicit = frame[name].tolist(), specification is not None
    if {f"{name} low", f"{name} high"} <= set(frame):
        rows = frame[[name, f"{name} low", f"{name} high"]].to_numpy(float, na_value=np.nan)
        if not is_explicit and (np.abs(rows) > 1).any():  # percentages or points
            return [str(Estimate(*row)) for row in rows]
        specification = specification or _choose_format(rows.ravel().tolist())
        cells = ([_format_cell(v, specification, is_explicit) for v in r] for r in rows.tolist())
        return [x if MISSING in (x, low) else f"{x} [{low}, {high}]" for x, low, high in cells]
    if is_p_value(name) and not is_explicit:
        return [_format_p_value(value) for value in values]
    specification = specification or _choose_format(values)
    return [_format_cell(value, specification, is_explicit) for value in values]


def _round_for_csv(column: str, value: Any) -> Any:
    """Four decimals, or three significant digits if those are more."""
    if pd.isna(value) is True or not isinstance(value, float):
        return "" if pd.isna(value) is True else value
    value = value if is_p_value(column) else _round_noise(value) + 0
    return float(f"{value:.3g}") if is_p_value(column) or abs(value) < 0.01 else round(value, 4)


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    name: str = ""
    caption: str = ""
    signature: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def columns(self) -> list[Column]:
        frame, columns = self.frame, []
        pairs = ({f"{name} low", f"{name} high"} for name in frame)
        bounds = {bound for pair in pairs if pair <= set(frame) for bound in pair}
        names = [name for name in frame if name not in bounds]
        if unknown := self.formats.keys() - set(names):
            raise LexchoiceError(f"`formats` names `{min(unknown)}`, which is not a column.")
        for name in names:
            try:
                cells = _format_column(frame, name, self.formats.get(name))
            except ValueError as error:
                raise LexchoiceError(f"The column `{name}` cannot be formatted: {error}.") from None
            columns.append(Column(name, cells, any(isinstance(v, str) for v in frame[name])))
        return columns

    def to_rows(self) -> list[list[str]]:
        """The header, then the cells. Leading labels that repeat the row above are left blank."""
        rows = [list(row) for row in zip(*(column.cells for column in self.columns), strict=True)]
        is_text = [column.is_text for column in self.columns]
        label_count = 1 if all(is_text) else is_text.index(False) - 1
        for previous, row in reversed(list(pairwise(rows))):
            for index in range(min(label_count, len(row) - 1)):
                if row[index] != previous[index]:
                    break
                row[index] = ""
        return [[column.name for column in self.columns], *rows]

    def to_csv(self) -> str:
        """Plain numbers. The last column is the signature."""
        rows = self.frame.astype(object).itertuples(index=False)
        return format_csv(
            [*self.frame, "signature"],
            ([*map(_round_for_csv, self.frame, row, strict=True), self.signature] for row in rows),
        )

    def to_latex(self, environment: str = "table*", escaped_caption: str = "") -> str:
        """A float; `table*` spans both columns of a paper. A comment names its packages."""
        widths = [max(map(len, c.cells), default=0) * c.is_text for c in self.columns]
        wrapped = [width for width in widths if width > MAX_UNWRAPPED_CHARACTERS]
        share = max(0.95 - 0.13 * (len(widths) - len(wrapped)), 0.35)
        alignments = "".join(
            WRAPPED_COLUMN % max(share * width / sum(wrapped), 0.2)
            if width in wrapped
            else ("l" if column.is_text else "r")
            for column, width in zip(self.columns, widths, strict=True)
        )
        header, *body = (" & ".join(map(escape_latex, row)) + r" \\" for row in self.to_rows())
        lines = [
            rf"\begin{{{environment}}}[t]",
            r"\centering\small",
            r"\begin{adjustbox}{max width=\linewidth, max totalheight=0.8\textheight}",
            rf"\begin{{tabular}}{{{alignments or 'l'}}}",
            r"\toprule",
            header,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            rf"\caption{{{escaped_caption or escape_latex(self.caption)}}}",
            rf"\label{{tab:{self.name}}}",
            rf"\end{{{environment}}}",
        ]
        preamble = r"\usepackage{%sadjustbox,booktabs}" % ("array," if wrapped else "")
        preamble += CHINESE_PREAMBLE if CHINESE.search("".join(lines)) else ""
        comments = [f"% {self.signature}", PREAMBLE_COMMENT + preamble]
        comments += [f"% formats: {json.dumps(dict(self.formats))}"] if self.formats else []
        return "\n".join(comments + lines) + "\n"

    def to_html(self) -> str:
        def format_row(row: list[str], tag: str = "td") -> str:
            right = "right;white-space:nowrap" if tag == "td" else "right"
            cells = (
                f'<{tag} style="text-align:{"left" if column.is_text else right}">'
                f"{html.escape(cell)}</{tag}>"
                for cell, column in zip(row, self.columns, strict=True)
            )
            return f"<tr>{' '.join(cells)}</tr>\n"  # without spaces, a search index joins them

        header, *rows = self.to_rows()
        return (
            f'<table class="mathjax_ignore"><thead>{format_row(header, "th")}</thead>'
            f"<tbody>{''.join(map(format_row, rows))}</tbody></table>"
        )

    def to_block(self) -> dict[str, Any]:
        """JSON for the PDF's template, which never reads it as markup."""
        header, *rows = self.to_rows()
        block = {"kind": "table", "name": self.name, "caption": self.caption}
        return block | {"header": header, "rows": rows, "text": [c.is_text for c in self.columns]}

    def save(self, directory: Path, with_latex: bool = True) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        if with_latex:
            (directory / f"{self.name}.tex").write_bytes(self.to_latex().encode())
        (directory / f"{self.name}.csv").write_bytes(self.to_csv().encode())


def format_saved_table(csv_file: Path, columns: Sequence[str]) -> str:
    """A one-column float of `columns` (empty: all), from the files that `Table.save` wrote."""
    frame = pd.read_csv(csv_file, keep_default_na=False, na_values=[""])
    frame = frame.replace(r"^'(?=[=+\-@])", "", regex=True)  # the CSV's guard against formulas
    name, signature = csv_file.stem, "".join(frame.pop("signature").dropna()[:1])
    names = [column.name for column in Table(frame).columns]
    if unknown := [column for column in columns if column not in frame]:
        raise LexchoiceError(f"`{name}` has no column `{unknown[0]}`; it has: {', '.join(names)}.")
    selected = [column + end for column in columns or names for end in ("", " low", " high")]
    frame = frame.filter(dict.fromkeys(selected))
    tex_file = csv_file.with_suffix(".tex")  # absent for a table that was shown in part
    latex = tex_file.read_text(encoding="utf-8") if tex_file.exists() else ""
    caption = re.search(r"(?s)\\caption\{(.*)\}\s*\\label", latex)
    comment = re.search("(?m)^% formats: (.*)", latex)
    formats = {c: f for c, f in json.loads(comment[1] if comment else "{}").items() if c in frame}
    table = Table(frame, name, name, signature, formats)
    return table.to_latex("table", caption[1] if caption else "")
