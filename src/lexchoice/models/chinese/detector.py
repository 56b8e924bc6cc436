"""From candidates to verdicts: a screen on counts, then a network on counts and BERT's reading."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from numpy.typing import NDArray

from lexchoice.classifiers.inventory import CLASSIFIERS, NOT_NOMINAL, TIME
from lexchoice.models.chinese.candidates import CLASSIFIER_KINDS, OTHER_NUMERAL, Candidate
from lexchoice.models.chinese.counts import Counts, extract_count_features
from lexchoice.models.chinese.inventory import AMOUNTS
from lexchoice.models.chinese.network import Network
from lexchoice.models.chinese.predictor import ClassifierPredictor
from lexchoice.models.chinese.readings import (
    Reading,
    extract_option_features,
    extract_reading_features,
    read_candidates,
)
from lexchoice.models.chinese.words import WordList

STRUCK_KINDS = "wrong", "misspelt", "extra"  # never 个, which is understood with almost any noun
MIN_ATTESTED_COUNT = 2
FREE_CHOICES = NOT_NOMINAL | AMOUNTS | set("种类盘")
REGIONAL_USAGE = re.compile(  # model-listed
    r"间\w{0,5}[校司店厂行馆厅院庙堂场学局]|[台部架]\w{0,5}(?:车|的士|巴士)"
    r"|颗\w{0,4}[瓜果球蛋桃梨橘菜头]|[支只]\w{0,4}(?:手机|表)"
)
RULE_SCORE = 100.0  # higher than any score of a network
SCREEN_THRESHOLD = -4.6  # log odds of 1%: BERT reads only the candidates that score higher
MIN_SLOT_PROBABILITY = 0.02  # below this, what looks like a classifier is none


class Thresholds(NamedTuple):
    """The scores above which a candidate is flagged."""

    doubtful: float  # a classifier
    wrong: float  # a flagged span, which is then struck out
    elsewhere: float  # any other candidate

    def get_verdict(self, kind: str, score: float, is_plausible: bool = False) -> str:
        if is_plausible and score <= self.wrong:
            return "ok"
        if score <= (self.doubtful if kind in CLASSIFIER_KINDS else self.elsewhere):
            return "ok"
        if kind == "general" or (kind in STRUCK_KINDS and score <= self.wrong):
            return "doubtful"
        return kind if kind in ("missing", "extra") else "wrong"


def is_plausible_choice(candidate: Candidate, counts: Counts) -> bool:
    """Whether the text may be the writer's choice, however improbable to BERT. A classifier other
    than 个 may if it counts actions, kinds or amounts (去一趟超市, 一种酒), has no noun, or is
    attested with its noun. A gap may if the next word can be a classifier itself (十五课)."""
    kind, written, noun = candidate.kind, candidate.written, candidate.noun
    if kind == "missing":
        return candidate.following in CLASSIFIERS
    # The last character of a compound decides its classifier, unless it is the suffix 子.
    keys = [f"b{noun}", f"g{noun}", "" if noun.endswith("子") else f"c{noun[-1:]}"]
    attested_count = sum(counts.get(key, {}).get(written, 0) for key in keys)
    return (kind in ("wrong", "misspelt") and written in CLASSIFIERS) and (
        written in FREE_CHOICES or not noun or attested_count >= MIN_ATTESTED_COUNT
    )


def is_exempt(candidate: Candidate) -> bool:
    """Usage that is right although some correctors change it: that of Taiwan and Hong Kong, and no
    classifier before one that is numbered (第三课) or is a unit of time (几小时)."""
    if candidate.kind != "missing":
        return bool(REGIONAL_USAGE.match(candidate.written + candidate.after))
    is_numbered = candidate.counter.startswith("第") and candidate.following in CLASSIFIERS
    return is_numbered or candidate.following in TIME


class Result(NamedTuple):
    candidate: Candidate
    score: float  # the log odds of an error
    verdict: str = "ok"  # or "doubtful", "wrong", "missing" or "extra"
    suggestion: str = ""  # once, even for a doubled classifier

    @property
    def correction(self) -> str:
        return self.suggestion * self.candidate.repeat_count


@dataclass(frozen=True, eq=False)
class ErrorDetector:
    serialized_counts: str  # JSON, which only checking a text needs to parse
    screen: Network
    network: Network
    option_weights: NDArray
    thresholds: Thresholds

    @cached_property
    def counts(self) -> Counts:
        return json.loads(self.serialized_counts)

    def judge_candidates(
        self,
        candidates: Sequence[Candidate],
        predictor: ClassifierPredictor,
        words: WordList,
        cache: bool = False,
    ) -> list[Result]:
        """A result for each flagged candidate and each classifier, in no particular order."""
        results, features = [], {}
        for candidate in candidates:
            if candidate.kind == "numeral":
                results.append(
                    Result(candidate, RULE_SCORE, "wrong", OTHER_NUMERAL[candidate.written])
                )
            elif is_exempt(candidate):
                results.append(Result(candidate, -RULE_SCORE))
            else:
                features[candidate] = extract_count_features(candidate, self.counts, words)
        screened = dict(
            zip(features, self.screen.compute_scores([*features.values()]), strict=True)
        )
        suspects = [candidate for candidate, score in screened.items() if score > SCREEN_THRESHOLD]
        results += [Result(c, score) for c, score in screened.items() if score <= SCREEN_THRESHOLD]
        for reading in read_candidates(predictor, suspects, cache):
            candidate = reading.candidate
            row = features[candidate] + extract_reading_features(reading, self.counts, words)
            [score] = self.network.compute_scores([row])
            is_plausible = is_plausible_choice(candidate, self.counts)
            if (
                verdict := self.thresholds.get_verdict(candidate.kind, score, is_plausible)
            ) != "ok":
                results.append(Result(candidate, score, verdict, self._suggest(reading, words)))
            elif reading.slot_probability >= MIN_SLOT_PROBABILITY:
                results.append(Result(candidate, score))
        return [r for r in results if r.verdict != "ok" or r.candidate.kind in CLASSIFIER_KINDS]

    def _suggest(self, reading: Reading, words: WordList) -> str:
        """A tie within rounding error goes to the earlier option."""
        if reading.candidate.kind == "extra":
            return ""
        options, features = extract_option_features(reading, self.counts, words)
        return options[(features @ self.option_weights).round(3).argmax()]
