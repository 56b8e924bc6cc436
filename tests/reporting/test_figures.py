import io

import numpy as np
import pytest

from lexchoice.reporting import figures
from lexchoice.reporting.table import Table
from tests.reporting.test_table import SCORES


def test_an_estimate_is_plotted_at_its_value_with_its_interval():
    _, [axes] = figures.create_panels()
    figures.plot_estimates(axes, SCORES, "a_#", "score")
    assert [line.get_xdata().tolist() for line in axes.lines] == [[71.26], [-1, 80]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("frame", [SCORES[:0], SCORES[1:]], ids=["empty", "missing"])
def test_a_study_too_small_for_a_result_still_gets_its_table_and_figure(frame):
    table = Table(frame)
    assert len(table.to_rows()) == len(frame) + 1
    assert table.to_latex().count(r"\\") == table.to_html().count("<tr>") == len(frame) + 1
    figure, panels = figures.create_panels(3)
    figures.plot_estimates(panels[0], frame, "a_#", "score", by="a_#")
    figures.plot_curves(panels[1], frame, "threshold", "score")
    figures.plot_reliability(panels[2], frame.assign(method="m", confidence=1, accuracy=np.nan))
    figures.add_legend(figure)
    figure.savefig(io.BytesIO())
    assert not any(axes.lines for axes in panels[:2])
