"""Regenerate tests/data/weka.json from real WEKA: `python -m scripts.freeze_weka`."""

import json
from pathlib import Path

import numpy as np

from benchmarks.weka import run_weka
from tests.made_up import WEKA_PROBLEMS, word_problem

FROZEN = Path(__file__).parents[1] / "tests" / "data" / "weka.json"


def main() -> None:
    problems = [word_problem(*shape) for shape in WEKA_PROBLEMS]
    answers = {
        learner: [np.round(run["output"], 6).tolist() for run in run_weka(learner, problems)]
        for learner in ("NB-K", "J48", "SMO", "chi-square")
    }
    FROZEN.write_text(json.dumps(answers, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
