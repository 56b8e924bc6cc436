"""`make bench`: time every task, or those named, and rewrite their rows of results.csv."""

import sys
from pathlib import Path

import pandas as pd

from benchmarks import commands, learners, networks, texts

RESULTS = Path(__file__).with_name("results.csv")
COLUMNS = ["task", "size", "ours_s", "peer", "peer_s", "ratio", "agreement", "peak_mb"]
TASKS = {
    "commands": commands.time_commands,
    "svm_memory": learners.svm_memory,
    "seeds": commands.time_seeds,
    "nbk": lambda: learners.against_weka("nbk", "NB-K"),
    "j48": lambda: learners.against_weka("j48", "J48"),
    "svm_grid": learners.svm_grid,
    "translate": networks.time_translate,
    "annotate": texts.time_annotate,
    "encode": networks.time_encode,
    "check": texts.time_check,
    "essays": commands.time_essays,
}


def main(names: list[str]) -> str | None:
    if unknown := set(names) - TASKS.keys():
        return f"No such task: {', '.join(unknown)}. Choose from {', '.join(TASKS)}."
    if not names:
        RESULTS.unlink(missing_ok=True)
    for name in names or TASKS:
        rows = pd.DataFrame(TASKS[name]()).astype({"peer_s": float, "agreement": float})
        rows = rows.assign(ratio=(rows["peer_s"] / rows["ours_s"]).round(2))[COLUMNS]
        rows = rows.astype({"peak_mb": float}).round(4).round({"peak_mb": 0})
        print(rows.to_string(index=False), flush=True)
        if RESULTS.exists():
            earlier = pd.read_csv(RESULTS)
            rows = pd.concat([earlier[~earlier["task"].isin(rows["task"])], rows])
        rows.sort_values(["task", "size"]).to_csv(RESULTS, index=False)
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
