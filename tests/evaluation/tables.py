"""Synthetic examples and predictions for the tests of `evaluation`."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from lexchoice.evaluation.protocol import COGNATE_PROTOCOL, Protocol

TFIDF = make_pipeline(make_column_transformer((TfidfVectorizer(), "text")), LogisticRegression())


def make_predictions(size, accuracy, seed=0, per_document=1):
    generator = np.random.default_rng(seed)
    label = np.random.default_rng(9).choice(list("aaabbc"), size)
    predicted = np.where(
        generator.random(size) < accuracy, label, generator.choice(list("abd"), size)
    )
    item = np.arange(size)
    return pd.DataFrame(
        {"item": item, "document": item // per_document, "label": label, "predicted": predicted}
    )


def make_word_predictions(size, accuracy, seed=0, words=8):
    rows = make_predictions(size, accuracy, seed).replace(
        {"a": "COG", "b": "FF", "c": "FF", "d": "FF"}
    )
    rows = rows.assign(target=(rows["item"] ** 2 // 7 % words).astype(str), method=f"m{seed}")
    return Protocol(average_over="target", fewest=5).attach(rows)


def make_user_examples():
    """Six rows without a protocol, in three folds."""
    columns = {"document": range(6), "target": "x", "text": ["rouge vif", "bleu pâle"] * 3}
    rows = pd.DataFrame({"item": list("abcdef"), **columns, "start": 0, "end": 1})
    return rows.assign(label=["R", "B"] * 3, fold=[0, 0, 1, 1, 2, 2])


def make_task_examples():
    """Rows with the cognate task's ids and columns: two frequent words and a rare one."""
    targets = ["note"] * 40 + ["pièce"] * 24 + ["blanc"] * 6
    number = np.arange(len(targets))
    label = np.where(number % 2, "FF", "COG")
    rows = pd.DataFrame({"item": [f"fr-{n:010x}" for n in number], "document": number // 2})
    rows = rows.assign(
        target=targets, text=np.where((number % 2 == 0) | (number > 50), "mot un", "mot deux")
    )
    rows = rows.assign(start=0, end=3, label=label, fold=number // 2 % 3, test="news", train=True)
    rows = rows.assign(confirmed=number >= 4, translation=label, english="word")
    return COGNATE_PROTOCOL.attach(rows)
