"""The `paper` model: the SVM of the paper's experiment 3, answering on raw sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline

from lexchoice.classifiers.features import NOUN, ONTOLOGY, Features
from lexchoice.classifiers.heads import NOUNS, find_attached_noun, find_likely_noun, get_noun_range
from lexchoice.classifiers.inventory import GENERAL
from lexchoice.classifiers.parsing import segment_text, tag_and_parse
from lexchoice.classifiers.sentences import BLANK
from lexchoice.learners.svm import RbfSvm
from lexchoice.models.chinese.predictor import Blank

PARSER_CONTEXT = 150  # characters on either side of the blank that the parser reads
TOLERANCE = 0.1  # enough for a probability; a close decision is still refined in full


def make_paper_pipeline() -> Pipeline:
    return make_pipeline(Features(NOUN + ONTOLOGY), RbfSvm())


def find_counted_nouns(texts: Iterable[str], starts: Iterable[int]) -> list[str]:
    """The noun that each blank counts, by a parse with 个 in the blank; "" if there is none."""
    contexts = [
        [
            segment_text(side.replace(BLANK, GENERAL))
            for side in (text[:start][-PARSER_CONTEXT:], text[start + 1 :][:PARSER_CONTEXT])
        ]
        for text, start in zip(texts, starts, strict=True)
    ]
    nouns = []
    parses = tag_and_parse([[*left, GENERAL, *right] for left, right in contexts])
    for parsed, (left, _) in zip(parses, contexts, strict=True):
        index = len(left)
        parsed = replace(parsed, tags=(*parsed.tags[:index], "CLF", *parsed.tags[index + 1 :]))
        # For a user's sentence, the nearest noun is a better fallback than none.
        nearest = (word for word in get_noun_range(parsed, index) if parsed.tags[word] in NOUNS)
        noun = (
            find_likely_noun(parsed, index) or find_attached_noun(parsed, index) or next(nearest, 0)
        )
        nouns.append(parsed.words[noun] if noun else "")
    return nouns


class PaperModel:
    """An SVM gives no probabilities, so these are a softmax of the winner's margins over the other
    classes, at a temperature fitted on one fold of the pairs."""

    def __init__(self, pipeline: Pipeline, pairs: pd.DataFrame, ontology: dict[str, str]) -> None:
        train, test = pairs[pairs["fold"] != 0], pairs[pairs["fold"] == 0]
        self.pipeline, self.ontology = clone(pipeline).fit(train, train["label"]), ontology
        test = test[test["label"].isin(train["label"])]
        margins = self._compute_margins(test)
        expected = np.arange(len(test)), self.pipeline.classes_.searchsorted(test["label"])

        def compute_loss(scale: float) -> float:
            return -log_softmax(-scale * margins, axis=1)[expected].mean()

        self.scale = minimize_scalar(compute_loss, bounds=(0.1, 100)).x
        self.classes = self.pipeline.fit(pairs, pairs["label"]).classes_.tolist()

    def _compute_margins(self, rows: pd.DataFrame) -> NDArray:
        return self.pipeline[-1].compute_margins(self.pipeline[0].transform(rows), TOLERANCE)

    def predict(self, blanks: Sequence[Blank]) -> tuple[NDArray, NDArray]:
        """As `ClassifierPredictor.predict`, from each blank's noun; parsed if it has none."""
        texts, starts, nouns = np.array(blanks, object).T
        if (is_missing := nouns == "").any():
            nouns[is_missing] = find_counted_nouns(texts[is_missing], starts[is_missing])
        rows = pd.DataFrame({"target": nouns, "ontology": [self.ontology.get(n) for n in nouns]})
        return softmax(-self.scale * self._compute_margins(rows), axis=1), np.ones(len(rows))
