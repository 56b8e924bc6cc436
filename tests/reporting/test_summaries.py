import numpy as np
import pandas as pd
import pytest

from lexchoice.errors import LexchoiceError
from lexchoice.reporting import summaries

MIXED = pd.DataFrame(
    {
        "word": ["NA", "", None, "007", '=1+"a",\nb', "'x"],
        "count": range(6),
        "whole": [1.0] * 6,
        "share": [0.123456789, np.nan, np.inf, 1e-9, -2, 3],
        "seen": [True, False] * 3,
    }
)


@pytest.mark.parametrize("frame", [MIXED, MIXED[:0], MIXED[["share"]], MIXED[["word"]]])
def test_a_summary_reads_back_as_it_was(tmp_path, frame):
    summaries.write(tmp_path / "s.csv", frame)
    pd.testing.assert_frame_equal(summaries.read(tmp_path / "s.csv"), frame, check_exact=True)
    assert '"=' not in (tmp_path / "s.csv").read_text(encoding="utf-8").replace('""', "")


def test_a_summary_takes_mixed_and_absent_columns_and_notices_damage(tmp_path):
    path = tmp_path / "s.csv"
    summaries.write(path, pd.DataFrame({"k": [5, "all"], "c": pd.Categorical([1, 2]), "n": None}))
    assert summaries.read(path)[["k", "c"]].to_dict("list") == {"k": ["5", "all"], "c": [1, 2]}
    summaries.write(path, pd.DataFrame())
    assert summaries.read(path).empty
    path.write_text("a,b\n1,2\n")
    with pytest.raises(LexchoiceError, match="damaged"):
        summaries.read(path)
