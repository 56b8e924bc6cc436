"""Scoring English words for every use. `docs/french-model.md` has the protocol."""

import zlib

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lexchoice.evaluation.coverage import estimate_rate
from lexchoice.languages import get_language
from lexchoice.text import split_words

DEVELOPMENT, TEST = HALVES = "development", "test"


def hash_documents(documents: pd.Series) -> NDArray:
    return np.array([zlib.crc32(name.encode()) for name in documents], int)


def assign_halves(documents: pd.Series) -> NDArray:
    return np.take(HALVES, hash_documents(documents) % 2)


def is_acceptable(answer: str, acceptable: str) -> bool:
    """Whether `answer` has the base form of one of the words in `acceptable`."""
    lemmas = get_language("en").lemmas

    def lemmatize(phrase: str) -> list[str]:
        return [lemmas.get(word, word).lower() for word in split_words(phrase)]

    return bool(answer) and lemmatize(answer) in map(lemmatize, acceptable.split("; "))


def apply_answer_key(predictions: pd.DataFrame) -> pd.DataFrame:
    """The `label` becomes the answer where that is acceptable, so a right mark is accurate."""
    answers, acceptable = predictions["predicted"], predictions["acceptable"]
    is_right = np.array(list(map(is_acceptable, answers, acceptable, strict=True)), bool)
    return predictions.assign(label=answers.where(is_right, acceptable.replace("", "(none)")))


def score_marks(rows: pd.DataFrame, threshold: float) -> dict[str, float]:
    """For one method's rows of `apply_answer_key`: the wrong marks, and the plain uses without a
    mark, in percent. A mark needs a probability of `threshold`."""
    is_mark = (rows["predicted"] != "") & (rows["probability"] >= threshold)
    wrong = estimate_rate(rows[is_mark], rows["label"] != rows["predicted"])
    unanswered = 100 * (~is_mark[rows["plain"]]).mean()
    return {"uses": len(rows), **wrong.columns("wrong"), "unanswered": unanswered}
