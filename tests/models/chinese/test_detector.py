import pytest

from lexchoice.models.chinese.candidates import Candidate
from lexchoice.models.chinese.counts import count_forms
from lexchoice.models.chinese.detector import Thresholds, is_plausible_choice


@pytest.mark.parametrize(
    ("kind", "verdicts"),
    [
        ("general", "ok doubtful doubtful doubtful"),
        ("wrong", "ok doubtful doubtful wrong"),
        ("missing", "ok ok missing missing"),
        ("extra", "ok ok doubtful extra"),
        ("misspelt", "ok ok doubtful wrong"),
    ],
)
def test_a_score_must_exceed_the_threshold_of_its_kind(kind, verdicts):
    thresholds = Thresholds(doubtful=0, elsewhere=1, wrong=2)
    assert [thresholds.get_verdict(kind, score) for score in range(4)] == verdicts.split()


@pytest.mark.parametrize(
    ("written", "noun", "verdict"),
    [("趟", "邮局", "ok"), ("间", "邮局", "ok"), ("课", "", "ok"), ("条", "邮局", "doubtful")],
)
def test_a_plausible_choice_needs_the_strictest_threshold(written, noun, verdict):
    candidate = Candidate(0, "wrong", 1, 2, written, noun)
    counts = count_forms([(candidate._replace(written="间"), "间", False)] * 2)
    is_plausible = is_plausible_choice(candidate, counts)
    thresholds = Thresholds(doubtful=0, elsewhere=0, wrong=2)
    assert thresholds.get_verdict("wrong", 1, is_plausible) == verdict
    assert thresholds.get_verdict("wrong", 3, is_plausible) == "wrong"
