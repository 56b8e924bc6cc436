import csv
import io

import numpy as np
import pandas as pd
import pytest

from lexchoice.errors import LexchoiceError
from lexchoice.reporting.rebuild import one_table
from lexchoice.reporting.table import Table, flatten_frame

MARKUP_TEXT = r"=#a_b & 5% $x$ \input{y} <b>"
SCORES = pd.DataFrame(
    {
        "a_#": [MARKUP_TEXT, "NA"],
        "score": [71.26, np.nan],
        "score low": [-1.0, np.nan],
        "score high": [80.0, np.nan],
        "items": [1200, np.nan],
        "threshold": [0.85, 0.5],
        "gain p": [1e-4, 0.25],
    }
)
TABLE = Table(SCORES, "t", "100% of #1", "seed 0")


def test_intervals_are_merged_and_each_kind_of_number_has_its_format():
    assert TABLE.to_rows() == [
        ["a_#", "score", "items", "threshold", "gain p"],
        [MARKUP_TEXT, "71.3 [−1.0, 80.0]", "1200", "0.85", "<0.001"],
        ["NA", "–", "–", "0.50", "0.250"],
    ]


def test_text_stays_text_in_every_rendering():
    latex = TABLE.to_latex()
    assert r"=\#a\_b \& 5\% \$x\$ \textbackslash{}input\{y\} $<$b$>$ & 71.3 {[}$-$1.0," in latex
    assert latex.startswith("% seed 0\n")
    assert r"\caption{100\% of \#1}" in latex
    assert "&lt;b&gt;" in TABLE.to_html()
    assert list(csv.reader(io.StringIO(TABLE.to_csv())))[1:] == [
        [f"'{MARKUP_TEXT}", "71.26", "-1.0", "80.0", "1200.0", "0.85", "0.0001", "seed 0"],
        ["NA", "", "", "", "", "0.5", "0.25", "seed 0"],
    ]


def test_an_index_is_kept_unless_it_only_numbers_the_rows():
    assert list(flatten_frame(SCORES[1:])) == list(SCORES)
    assert flatten_frame(SCORES.groupby("a_#")["items"].sum())["a_#"].tolist() == [
        MARKUP_TEXT,
        "NA",
    ]


def test_one_table_keeps_the_chosen_columns_with_their_intervals(tmp_path):
    TABLE.save(tmp_path / "tables")
    latex = one_table("t", ["score", "a_#"], tmp_path)
    assert "\\begin{table}[t]" in latex
    assert r"score & a\_\# \\" in latex
    assert r"71.3 {[}$-$1.0, 80.0{]} & =\#a" in latex
    assert r"– & NA \\" in latex
    assert r"\caption{100\% of \#1}" in latex
    with pytest.raises(LexchoiceError, match="no column `scor`; it has: a_#, score, items"):
        one_table("t", ["scor"], tmp_path)
    with pytest.raises(LexchoiceError, match="no table `u`; it has: t"):
        one_table("u", [], tmp_path)


def format_cells(values, **formats):
    return Table(pd.DataFrame({"x": values}), formats=formats).columns[0].cells


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([-0.027, 0.041], ["−0.027", "0.041"]),
        ([-0.02712345, 0.54321987], ["−0.027", "0.543"]),
        ([0.00123456, 0.00456789], ["0.0012", "0.0046"]),
        ([0.02, 0.5, 30], ["0.02", "0.50", "30.00"]),
        ([2e-5, 7e-4], ["0.00002", "0.00070"]),
        ([2e-12, 0.1], ["2e-12", "0.1"]),
        ([0.1 + 0.2, 5.0], ["0.3", "5.0"]),
        ([81.25, 100 / 3, 50.0], ["81.2", "33.3", "50.0"]),
        ([100 / 3, 1 / 30, 1e-15 / 3], ["33.3", "0.03", "0.0"]),
        ([1e-15 / 3, 0.0], ["0.0", "0.0"]),
        ([1998, 2024], ["1998", "2024"]),
        ([1998, 120000], ["1,998", "120,000"]),
        ([np.inf, 2.5], ["inf", "2.5"]),
    ],
)
def test_the_default_format_loses_no_value(values, expected):
    assert format_cells(values) == expected


def test_a_small_estimate_keeps_its_digits():
    frame = pd.DataFrame({"x": [0.041], "x low": [-0.002], "x high": [0.084]})
    assert Table(frame).to_rows()[1] == ["0.041 [−0.002, 0.084]"]
    assert Table(frame, formats={"x": ".0%"}).to_rows()[1] == ["4% [−0%, 8%]"]


def test_a_column_format_applies_and_survives_saving(tmp_path):
    assert format_cells([0.256, None], x="+.1%") == ["+25.6%", "–"]
    assert format_cells([3000, None], x=",d") == ["3,000", "–"]
    Table(SCORES, "t", formats={"threshold": ".0%", "gain p": ".0e"}).save(tmp_path / "tables")
    assert r"85\% & 1e-04 \\" in one_table("t", ["threshold", "gain p"], tmp_path)
    assert "1200" in one_table("t", ["items"], tmp_path)
    with pytest.raises(LexchoiceError, match="`y`, which is not a column"):
        format_cells([1], y="d")
    with pytest.raises(LexchoiceError, match="`x` cannot be formatted"):
        format_cells([1.5], x="d")


def test_the_csv_keeps_small_values():
    text = Table(pd.DataFrame({"x": [2e-5, 2.0**-15, 2e-12, 1 / 3, -1e-15 / 3]})).to_csv()
    assert pd.read_csv(io.StringIO(text))["x"].tolist() == [2e-5, 3.05e-5, 2e-12, 0.3333, 0]


@pytest.mark.parametrize("values", [[7, 7, 3], [0, 0, 1]])
def test_value_counts_of_integers_keep_their_labels(values):
    counts = pd.Series(values).value_counts()
    for table in counts, counts.to_frame():
        assert flatten_frame(table).to_numpy().tolist() == [[values[0], 2], [values[2], 1]]


def test_latex_forms_no_ligature_from_typed_characters():
    latex = Table(pd.DataFrame({"x": ['--out "a" ---']}), caption="`b''").to_latex()
    assert r"-{}-out \textquotedbl{}a\textquotedbl{} -{}-{}- \\" in latex
    assert r"\caption{\textasciigrave{}b'{}'}" in latex


def test_an_index_may_be_named_by_an_integer():
    frame = pd.DataFrame([["a", 1], ["b", 2]]).groupby(0).sum()
    assert Table(flatten_frame(frame)).to_latex().count("a & 1") == 1


@pytest.mark.parametrize(
    ("cell", "packages"),
    [
        ("short", r"\usepackage{adjustbox,booktabs}"),
        ("long " * 9, r"\usepackage{array,adjustbox,booktabs}"),
        (
            "条",
            r"\usepackage{adjustbox,booktabs}\usepackage{xeCJK}\setCJKmainfont{Noto Sans CJK SC}",
        ),
    ],
)
def test_a_latex_table_names_the_packages_that_it_needs(cell, packages):
    lines = Table(pd.DataFrame({"x": [cell]})).to_latex().splitlines()
    assert lines[1] == f"% Preamble for XeLaTeX: {packages}"
