from pathlib import Path

import pytest

from lexchoice.errors import LexchoiceError
from lexchoice.settings import load_study, make_quick_study

SPANISH_STUDY = Path(__file__).parents[1] / "studies" / "spanish.toml"


def get_tatoeba_corpora(study):
    pools = *study.everyday_french_text, *study.everyday_english_text
    return [*study.extra_everyday, *pools, *study.everyday_seeds]


@pytest.mark.parametrize("settings", [{}, {"seed": 3}, {"parallel": ["europarl", "hansard"]}])
def test_each_tatoeba_part_has_one_role_by_default(settings):
    study = load_study(settings)
    expected = [
        "tatoeba-dev-test",
        "tatoeba-dev-french",
        "tatoeba-dev-english",
        "tatoeba-dev-train",
    ]
    assert get_tatoeba_corpora(study) == get_tatoeba_corpora(make_quick_study(study)) == expected
    assert {*expected} == {
        s.name for s in study.get_sources() if s.archive == "tatoeba-dev" and s.languages
    }


@pytest.mark.parametrize("config", [{"corpora": "packaged"}, {"chinese": "ud-gsd"}])
def test_a_study_with_other_chinese_corpora_gets_no_essays_and_no_correct_text(config):
    study = load_study(config)
    assert study.tagged_essays == study.correct_text == study.held_out_text == ()
    assert load_study(config, tagged_essays="tocfl").tagged_essays == ("tocfl",)


@pytest.mark.parametrize(
    "config",
    [
        SPANISH_STUDY,
        {"corpora": "packaged"},
        {"parallel": "hansard"},
        {"news": []},
        {"everyday": []},
        {"french_text": "wikinews-fr"},
        {"english_text": "eltec-eng"},
    ],
)
def test_a_study_with_other_corpora_gets_no_tatoeba_part(config):
    study = load_study(config)
    assert get_tatoeba_corpora(study) == get_tatoeba_corpora(make_quick_study(study)) == []


def test_a_named_tatoeba_part_is_kept_and_its_language_is_checked():
    study = load_study(parallel="hansard", extra_everyday="tatoeba-dev-test")
    assert get_tatoeba_corpora(study) == ["tatoeba-dev-test"]
    with pytest.raises(LexchoiceError, match="tatoeba-dev-english, which is in en"):
        load_study(everyday_french_text="tatoeba-dev-english")
