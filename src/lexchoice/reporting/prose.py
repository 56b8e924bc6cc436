"""Phrases that stay true whatever the numbers are, and references to tables and figures."""

import math
import re
from typing import Any

import pandas as pd
import yaml

from lexchoice import paths
from lexchoice.evaluation.scores import Estimate

BLOCK_MIME_TYPE = "application/vnd.lexchoice+json"  # of the outputs that the PDF is built from
CORPUS_TEXT = "corpus-text"  # marks a cell or an output that quotes a corpus
SETTINGS = "settings"  # marks the output that lists the settings in force


def describe_change(gain: Estimate, metric: str = "accuracy") -> str:
    """
    >>> describe_change(Estimate(-2.0, -3.0, -1.0, 0.01))
    'lowers accuracy by 2.0 [1.0, 3.0] points'
    >>> describe_change(Estimate(0.5, -1.0, 2.0, 0.4))
    'makes no clear difference to accuracy (0.5 [−1.0, 2.0] points)'
    """
    if math.isnan(gain.value):
        return f"has an effect on {metric} that these data cannot measure"
    if gain.low > 0:
        return f"raises {metric} by {gain} points"
    if gain.high < 0:
        return f"lowers {metric} by {gain.reversed()} points"
    return f"makes no clear difference to {metric} ({gain} points)"


def format_percent(estimate: Estimate) -> str:
    """
    >>> format_percent(Estimate(80.0, 79.0, 81.0, math.nan))
    '80.0% [79.0, 81.0]'
    """
    return re.sub(r"^−?[\d.]+", r"\g<0>%", str(estimate))


def describe_gain(gain: Estimate) -> str:
    """A gain without its interval, for prose beside a table that has it.

    >>> describe_gain(Estimate(2.0, 1.0, 3.0)), describe_gain(Estimate(-2.0, -5.0, 1.0))
    ('2.0 points above', 'not clearly different from')
    """
    if gain.low > 0 or gain.high < 0:
        return f"{abs(gain.value):.1f} points {'above' if gain.low > 0 else 'below'}"
    return "not clearly different from"


def format_byline() -> str:
    """The authors in `CITATION.cff`, and the code's address if it has one."""
    citation = yaml.safe_load(paths.CITATION.read_bytes())
    parts = "given-names", "family-names", "name"
    names = (" ".join(filter(None, map(author.get, parts))) for author in citation["authors"])
    address = citation.get("repository-code")
    return ", ".join(names) + (f". Code: <{address}>" if address else "")


def format_verdicts(verdict_table: pd.DataFrame) -> str:
    """A Markdown list, from the table that `evaluate_claims` returns."""
    return "\n".join(
        f"- *{row['claim']}*: **{row['verdict']}{', fragile' if row['fragile'] else ''}** "
        f"({row['for']} for, {row['against']} against, {row['unclear']} unclear). {row['reason']}"
        for row in verdict_table.drop_duplicates("claim").to_dict("records")
    )


def interpolate_markdown(markdown: str, namespace: dict[str, Any]) -> str:
    """The text of a `%%prose` cell, with each expression in braces replaced as in an f-string.

    >>> interpolate_markdown('It gains {gain:.1f} points over "NB-K"', {"gain": 2.04})
    'It gains 2.0 points over "NB-K"'
    """
    return eval(f'rf"""{link_references(markdown)} """', namespace).strip()


def link_references(markdown: str) -> str:
    """References as links, which the PDF turns into "Table 3".

    >>> link_references("See {table:claims}.")
    'See [Table “claims”](#table-claims).'
    """
    return re.sub(
        r"\{(table|figure):([\w-]+)\}",
        lambda match: f"[{match[1].title()} “{match[2]}”](#{match[1]}-{match[2]})",
        markdown,
    )
