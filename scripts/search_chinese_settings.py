"""Rerun the searches that chose the Chinese models' settings, on the development folds only.

Usage: python scripts/search_chinese_settings.py [STUDY_FILE]
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.base import clone

import lexchoice
from lexchoice.classifiers.detection import ErrorModel, error_examples, error_places
from lexchoice.models.chinese.edits import ESSAYS, LEARNERS, PLANTED, TEST_FOLD
from lexchoice.models.chinese.estimators import make_best_estimator
from lexchoice.models.chinese.examples import DEVELOPMENT_FOLDS, build_slot_examples
from lexchoice.settings import Study, load_study

DETECTOR_CHANGES = [
    {"alpha": 1},
    {"planted": 0.1},
    {"planted": 1},
    {"units": 8},
    {"corrected": 1},
]


def ablate_predictor(study: Study) -> pd.DataFrame:
    """The predictor without the weights on the mask's vector, and without the everyday text."""
    slots, best = build_slot_examples(study), make_best_estimator(study)
    is_everyday = (slots["test"] == "") & ~slots["pair"]
    is_tested = slots["fold"].isin(DEVELOPMENT_FOLDS)
    rows = slots.assign(test=np.select([~is_tested, is_everyday], ["", "everyday"], "others"))
    methods = {"best": best, "without the vector": clone(best).set_params(vector=False)}
    without_everyday = rows.assign(train=slots["train"] & ~is_everyday)
    predictions = [
        lexchoice.evaluate(methods, rows),
        lexchoice.evaluate({"without the everyday text": best}, without_everyday),
    ]
    scores = lexchoice.compare(pd.concat(predictions), baseline="best")
    return scores.filter(regex="^(test|method|items|accuracy)")


def search_detector(study: Study) -> Iterator[dict]:
    """Cross-validated recall (%) within the limits on false positives, one setting at a time."""
    candidates = error_places(study).query(f"fold != {TEST_FOLD}")
    rows = error_examples(study, make_best_estimator(study), candidates)
    for change in [{}, *DETECTOR_CHANGES]:
        model = ErrorModel(**change).fit(rows, rows["label"])
        verdicts = model.judge_scores(rows, model.scores_)["verdict"]
        recall = 100 * (verdicts != "ok")[rows["label"]].groupby(rows["source"]).mean()
        yield {"change": change or "none"} | recall.filter([ESSAYS, LEARNERS, PLANTED]).to_dict()


def main() -> None:
    study = load_study(*sys.argv[1:2])
    print(ablate_predictor(study).to_string(index=False, float_format="{:.3g}".format))
    if study.learner_text or study.tagged_essays:
        print(pd.DataFrame(search_detector(study)).round(1).to_string(index=False))


if __name__ == "__main__":
    main()
