import pandas as pd
import pytest

from lexchoice.models.french.marks import apply_answer_key, score_marks


def test_wrong_marks_and_unanswered_uses_are_counted_by_the_protocol():
    table = pd.DataFrame(
        [
            ("asks", "ask; request", 0.9, True),
            ("second hand", "second-hand", 1.0, False),
            ("bill", "grade", 0.9, True),
            ("bill", "grade", 0.3, True),  # an abstention
            ("white", "", 0.9, False),  # a name, which no word fits
            ("", "", 0.0, False),  # one that got its note
        ],
        columns=["predicted", "acceptable", "probability", "plain"],
    ).assign(item=list("abcdef"), document=list("abcdef"))
    scores = score_marks(apply_answer_key(table), 0.5)
    assert (scores["wrong"], scores["unanswered"]) == pytest.approx((50, 100 / 3))
