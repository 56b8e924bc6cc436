"""The test examples of `check`, and the answers of the checker and its baseline on them."""

from math import log

import numpy as np
import pandas as pd

from lexchoice.evaluation.protocol import DETECTION_PROTOCOL
from lexchoice.models.chinese import edits, labelling
from lexchoice.models.chinese.candidates import CLASSIFIER_KINDS, find_candidates
from lexchoice.models.chinese.detector import RULE_SCORE, is_exempt
from lexchoice.models.chinese.estimators import make_best_estimator
from lexchoice.models.chinese.model import ChineseModel
from lexchoice.models.chinese.readings import EPSILON, Reading, read_candidates
from lexchoice.settings import ClassifierSettings

PLANTED_SLOT_DIVISOR = 5  # of `slot_sample`: held-out classifiers in which errors are planted


def add_item_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """The columns that `lexchoice.evaluate` needs. Only `TEST_FOLD` is tested."""
    numbers = rows.groupby("sentence").cumcount().astype(str)
    is_test = rows["fold"] == edits.TEST_FOLD
    rows = rows.assign(
        item="zh-" + rows["sentence"].astype(str) + "-" + numbers, target=rows["noun"]
    )
    return DETECTION_PROTOCOL.attach(
        rows.assign(test=rows["source"].where(is_test, ""), train=~is_test)
    )


def build_test_examples(study: ClassifierSettings) -> pd.DataFrame:
    """A row for each error of the test essays and of a planted sample, and for each offset that
    has an unedited candidate in the sampled essays or the held-out text. `test` is its source."""
    essays = [s for s in edits.read_essay_sentences(study) if s.fold == edits.TEST_FOLD]
    essays = [s for s in essays if s.errors or edits.is_sampled_essay(s.document)]
    held_out = labelling.read_held_out_sentences(study)
    slot_count = study.slot_sample // PLANTED_SLOT_DIVISOR
    planted = labelling.plant_errors(study, held_out, slot_count) if held_out else ()
    rows = labelling.tabulate_candidates(study, [*essays, *held_out, *planted])
    rows = rows.astype({"label": bool, "standard": bool, "listed": "str"})
    sampled = filter(edits.is_sampled_essay, rows["document"].unique())
    is_sampled = (rows["source"] != edits.ESSAYS) | rows["document"].isin([*sampled])
    # A sentence lists its errors first, and a classifier before the other candidates at its offset.
    rows = rows[rows["label"] | (is_sampled & ~rows.duplicated(["sentence", "start"]))]
    return add_item_columns(rows.reset_index(drop=True))


def check_examples(model: ChineseModel, rows: pd.DataFrame) -> pd.DataFrame:
    """The `verdict` and `suggestion` that `check` gives at the offset of each row."""
    texts = rows["text"].unique().tolist()
    answers = {
        (texts[result.candidate.sentence], result.candidate.start): (
            result.verdict,
            result.correction,
        )
        for result in model.check_sentences(texts, cache=True)
    }
    table = [answers.get(key, ("ok", "")) for key in zip(rows["text"], rows["start"], strict=True)]
    return pd.DataFrame(table, rows.index, ["verdict", "suggestion"])


def _compute_log_odds(reading: Reading, confusable: str) -> float:
    """BERT's own log odds that a candidate is the error that its kind names."""
    slot, kind = reading.slot_probability, reading.candidate.kind
    if kind in CLASSIFIER_KINDS:
        error, correct = reading.probabilities[reading.alternative], reading.written_probability
    else:
        misspelt = slot * reading.sum_probabilities(confusable)
        error = {"missing": slot, "extra": 1 - slot, "misspelt": misspelt}[kind]
        correct = 1 - error
    return round(log(max(error, 0) + EPSILON) - log(max(correct, 0) + EPSILON), 3)


def score_with_bert(study: ClassifierSettings, rows: pd.DataFrame) -> pd.DataFrame:
    """The `score` and `suggestion` of BERT alone for each row: of its classifier, or else of the
    highest of the other candidates at its offset. It has the rule for numerals too."""
    finder, words = labelling.load_lexicons(study)
    predictor = make_best_estimator(study).set_params(epochs=0).fit(rows[:0], []).predictor_
    by_text = {text: find_candidates(text, finder, words) for text in rows["text"].unique()}
    candidates = [
        candidate._replace(sentence=index)
        for index, (text, start, kind) in enumerate(rows[["text", "start", "kind"]].to_numpy())
        for candidate in by_text[text]
        if candidate.start == start and candidate.kind != "numeral" and not is_exempt(candidate)
        if (candidate.kind in CLASSIFIER_KINDS) == (kind in CLASSIFIER_KINDS)
    ]
    scores = np.where(rows["kind"] == "numeral", RULE_SCORE, -RULE_SCORE)
    suggestions = [""] * len(rows)
    for reading in read_candidates(predictor, candidates, cache=True):
        index, kind, _, _, written, *_ = reading.candidate
        if (score := _compute_log_odds(reading, words.confusable.get(written, ""))) > scores[index]:
            scores[index], suggestions[index] = (
                score,
                "" if kind == "extra" else reading.alternative,
            )
    return pd.DataFrame({"score": scores, "suggestion": suggestions}, rows.index)
