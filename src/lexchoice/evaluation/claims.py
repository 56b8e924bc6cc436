"""Verdicts on a paper's claims, computed from paired comparisons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.outcomes import Estimate, Outcomes
from lexchoice.evaluation.protocol import Protocol
from lexchoice.evaluation.scores import pair_methods

type Comparison = tuple[str, str, str]  # two methods and a metric
type Effects = dict[Comparison, Estimate]
NEGLIGIBLE_POINTS = 1.0
HOLDS, PARTLY, FAILS, OPEN = "holds", "partly holds", "does not hold", "open"


@dataclass(frozen=True, eq=False)
class Claim:
    """That in each of the `pairs`, the first method compares with the second as `expects` says."""

    paper: str
    statement: str
    expects: Literal["gain", "no gain", "no difference"]
    predictions: pd.DataFrame  # of one test set
    pairs: Sequence[tuple[str, str]]
    metrics: Sequence[str]

    def estimate_effects(self, outcomes: Outcomes) -> Effects:
        scored, test_count = outcomes.select_scored(), len(self.pairs) * len(self.metrics)
        return {
            (one, other, metric): scored.estimate_gain(one, other, metric, test_count)
            for one, other in self.pairs
            for metric in self.metrics
        }

    def classify_effect(self, effect: Estimate) -> str:
        """Return whether one comparison supports the claim, refutes it or leaves it open."""
        is_gain = effect.low > 0
        is_small = effect.high < NEGLIGIBLE_POINTS and not is_gain
        differs = is_gain or effect.high < 0
        is_equivalent = is_small and effect.low > -NEGLIGIBLE_POINTS and not differs
        supports, refutes = {
            "gain": (is_gain, is_small),
            "no gain": (is_small, is_gain),
            "no difference": (is_equivalent, differs),
        }[self.expects]
        return HOLDS if supports else FAILS if refutes else OPEN

    def decide_verdict(self, outcomes: Outcomes) -> str:
        findings = set(map(self.classify_effect, self.estimate_effects(outcomes).values()))
        if HOLDS in findings:
            return HOLDS if len(findings) == 1 else PARTLY
        return FAILS if FAILS in findings else OPEN

    def explain_verdict(self, effects: Effects) -> str:
        """Return one sentence on the comparisons that decide the verdict."""
        supporting, refuting, unclear = (
            [key for key, effect in effects.items() if self.classify_effect(effect) == finding]
            for finding in (HOLDS, FAILS, OPEN)
        )

        def get_support(key: Comparison) -> float:
            value = np.nan_to_num(effects[key].value)
            return {"gain": value, "no gain": -value, "no difference": -abs(value)}[self.expects]

        def describe_comparison(key: Comparison) -> str:
            (one, other, metric), effect = key, effects[key]
            baseline = f"“{other}” in {metric}" if len(self.metrics) > 1 else f"“{other}”"
            if effect.low > 0:
                return f"“{one}” beats {baseline} by {effect} points"
            if effect.high < 0:
                return f"“{one}” trails {baseline} by {effect.reversed()} points"
            return f"“{one}” does not clearly differ from {baseline} ({effect} points)"

        weakest = describe_comparison(min(refuting or unclear or supporting, key=get_support))
        if not (refuting or unclear):
            return f"In the weakest comparison, {weakest}." if len(effects) > 1 else f"{weakest}."
        if supporting:
            return f"{describe_comparison(max(supporting, key=get_support))}, but {weakest}."
        if refuting:
            return f"{weakest}."
        strongest = max(unclear, key=get_support)
        if np.isnan(detectable := effects[strongest].detectable):
            return "These data have too few items to test it."
        return (
            f"{describe_comparison(strongest)}, and the smallest effect that this design could "
            f"detect is {detectable:.1f} points."
        )


def _list_alternative_protocols(protocol: Protocol) -> dict[str, Protocol]:
    """Return choices that would have been as reasonable as those of `protocol`."""
    if not protocol.average_over:
        return {"other weights": replace(protocol, average_over=protocol.unit)}
    return {f"cut-off {fewest}": replace(protocol, fewest=fewest) for fewest in (1, 3, 10)} | {
        "other weights": replace(protocol, weighting="precision"),
        "all labels": replace(protocol, only=None),
    }


def _evaluate_claim(claim: Claim) -> Iterator[dict[str, object]]:
    names = {name for pair in claim.pairs for name in pair}
    outcomes = pair_methods(claim.predictions, names)
    if outcomes.correct and (missing := names - outcomes.correct.keys()):
        raise LexchoiceError(f"The predictions of this claim lack the method `{min(missing)}`.")
    effects, verdict = claim.estimate_effects(outcomes), claim.decide_verdict(outcomes)
    findings = list(map(claim.classify_effect, effects.values()))
    alternatives = {
        name: claim.decide_verdict(replace(outcomes, protocol=protocol))
        for name, protocol in _list_alternative_protocols(outcomes.protocol).items()
    }
    draws = [draw for _, draw in outcomes.split_by(outcomes.protocol.repeats)] or [outcomes]
    summary = {
        "verdict": verdict,
        "fragile": any(alternative != verdict for alternative in alternatives.values()),
        "for": findings.count(HOLDS),
        "against": findings.count(FAILS),
        "unclear": findings.count(OPEN),
        "reason": claim.explain_verdict(effects),
        **alternatives,
        "strict rule": FAILS if FAILS in findings else OPEN if OPEN in findings else HOLDS,
        "unanimous rule": findings[0] if len(set(findings)) == 1 else PARTLY,
        "single draws": f"{[*map(claim.decide_verdict, draws)].count(verdict)} of {len(draws)}",
    }
    for ((one, other, metric), effect), finding in zip(effects.items(), findings, strict=True):
        yield (
            {"paper": claim.paper, "claim": claim.statement}
            | {"method": one, "baseline": other, "metric": metric}
            | effect.columns("effect")
            | {"p": effect.p, "detectable": effect.detectable, "finding": finding}
            | summary
        )


def evaluate_claims(claims: Sequence[Claim]) -> pd.DataFrame:
    """Return a row for each comparison: its effect and `finding`, then its claim's summary.

    The summary is the verdict; the comparisons `for` and `against`; the verdict under alternative
    protocols (`fragile` if one differs), under a `strict rule` without "partly holds" and under a
    `unanimous rule` that gives it to any mixture; and how many `single draws` agree.
    """
    return pd.DataFrame(row for claim in claims for row in _evaluate_claim(claim))
