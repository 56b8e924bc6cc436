"""The house style, and the kinds of figure that the notebooks draw, with seaborn.

A column `x` is drawn with its interval if the table has `x low` and `x high`.
"""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from scipy.special import betaincinv

from lexchoice.reporting.fonts import get_chinese_font
from lexchoice.reporting.table import CHINESE

WIDTH_INCHES = 6.6  # both columns of a paper
# Okabe and Ito's colour-blind-safe palette; markers repeat the distinction for print.
COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
MARKERS = "osD^vPX"
STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "0.92",
    "legend.frameon": False,
    "lines.markersize": 3.5,
    "font.sans-serif": ["DejaVu Sans"],  # bundled with matplotlib, so the same on every machine
    "svg.hashsalt": "lexchoice",
    "pdf.fonttype": 42,
    "text.parse_math": False,
}
FORMATS: dict[str, dict[str, Any]] = {
    "png": {"dpi": 170},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}


def create_panels(
    count: int = 1, height: float = 2.5, **subplot_options: Any
) -> tuple[Figure, list[Axes]]:
    sns.set_theme("paper", "whitegrid", COLOURS, font_scale=0.87, rc=STYLE)
    figure = Figure((WIDTH_INCHES, height), layout="constrained")
    panels = figure.subplots(1, count, squeeze=False, **subplot_options)[0] if count else []
    return figure, list(panels)


def add_legend(figure: Figure) -> None:
    """One legend for all panels, below them, where it hides no data."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        entries |= zip(*axes.get_legend_handles_labels()[::-1], strict=True)
        if legend := axes.get_legend():
            legend.remove()
    if entries:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=4)


def save_figure(figure: Figure, stem: Path) -> Path:
    """In every format, with a font for each label that holds Chinese. Returns the PNG's path."""
    ticks = [t for axes in figure.axes for t in (*axes.get_xticklabels(), *axes.get_yticklabels())]
    labels = [text for text in ticks + figure.findobj(Text) if CHINESE.search(text.get_text())]
    font = get_chinese_font("".join(text.get_text() for text in labels))
    for text in labels:
        text.set_fontproperties(FontProperties(fname=font, size=text.get_fontsize()))
    stem.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph .* missing")  # a missing glyph is drawn as a box
        for suffix, options in FORMATS.items():
            figure.savefig(stem.with_suffix(f".{suffix}"), **options)
            figure.set_layout_engine(None)  # laid out once, not once a format
    return stem.with_suffix(".png")


def _plot_points(
    axes: Axes, table: pd.DataFrame, value: str, by: str | None, **options: Any
) -> None:
    """seaborn computes its own intervals, so it gets ours as the range of three values."""
    if (table := table.dropna(subset=value)).empty:
        return
    bounds = table.reindex(columns=[value, f"{value} low", f"{value} high"]).astype(float)
    samples = pd.concat([table.assign(**{value: bounds[b]}) for b in bounds], ignore_index=True)
    count = table[by].nunique() if by else 1
    markers, palette = list(MARKERS * count)[:count], list(COLOURS * count)[:count]
    options = ({"hue": by, "markers": markers, "palette": palette} if by else {}) | options
    options["dodge"] = options.get("dodge", 0) * (count - 1) / count if count > 1 else False
    style = {"linewidth": 1.1, "markersize": 3, "err_kws": {"linewidth": 0.8}}
    sns.pointplot(samples, estimator="median", errorbar=("pi", 100), ax=axes, **style, **options)


def plot_estimates(
    axes: Axes, table: pd.DataFrame, labels: str, x: str, by: str | None = None
) -> None:
    """Estimates with their intervals, a row for each label."""
    _plot_points(axes, table, x, by, x=x, y=labels, orient="y", dodge=0.6, linestyle="none")
    axes.set(xlabel=_add_unit(x), ylabel="")
    if _is_difference(x):
        axes.axvline(0, color="0.4", linewidth=0.7)


def plot_curves(axes: Axes, table: pd.DataFrame, x: str, y: str, by: str | None = None) -> None:
    """Estimates with their intervals, at evenly spaced values of `x`."""
    _plot_points(axes, table.astype({x: str}), y, by, x=x, y=y, orient="x", dodge=0.2)
    axes.set(xlabel=x, ylabel=_add_unit(y))
    if _is_difference(y):
        axes.axhline(0, color="0.4", linewidth=0.7)


def _is_difference(column: str) -> bool:
    return bool({"gain", "effect"} & set(column.split()))


def _add_unit(column: str) -> str:
    return f"{column} ({'points' if _is_difference(column) else '%'})"


def plot_reliability(axes: Axes, bins: pd.DataFrame) -> None:
    """Accuracy against stated probability for each calibration bin, with Jeffreys intervals."""
    accuracy, items = bins[["accuracy", "items"]].T.to_numpy(float)
    shape = accuracy / 100 * items + 0.5, (1 - accuracy / 100) * items + 0.5
    low, high = (100 * betaincinv(*shape, quantile) for quantile in (0.025, 0.975))
    bounds = {"accuracy low": low.clip(max=accuracy), "accuracy high": high.clip(min=accuracy)}
    mapping = {"x": "confidence", "y": "accuracy", "orient": "x", "native_scale": True}
    for index, (name, rows) in enumerate(bins.assign(**bounds).groupby("method", sort=False)):
        style = {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}
        _plot_points(axes, rows, "accuracy", None, label=name, **mapping, **style)
    axes.axline((100, 100), slope=1, color="0.5", linewidth=0.7, linestyle="--")
    axes.set(xlabel="stated probability (%)", ylabel="answers right (%)", ylim=(0, 102))
