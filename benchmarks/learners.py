"""NB-K and J48 against WEKA, and the SVM grid against LIBSVM and scikit-learn."""

import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.sparse import csr_array, vstack
from sklearn.datasets import dump_svmlight_file
from sklearn.svm import SVC

import lexchoice
from benchmarks.measure import Row, time_call, time_process
from benchmarks.weka import run_weka
from lexchoice.classifiers.examples import build_examples
from lexchoice.classifiers.features import LEXICAL, NOUN, ONTOLOGY, SYNTACTIC, Features
from lexchoice.classifiers.tuning import sample_pairs
from lexchoice.cognates.features import BagOfWords
from lexchoice.learners import C45Tree, KernelNaiveBayes
from lexchoice.learners.svm import RbfSvm
from lexchoice.settings import Study

LEARNERS = {"NB-K": KernelNaiveBayes, "J48": C45Tree}
SEED = 1  # not the report's split, which the code was developed on


def _build_word_problems() -> list[tuple[Any, Any, Any]]:
    problems = []
    for _, rows in list(lexchoice.examples("cognates").groupby("target"))[::3]:
        train, test = rows[rows["train"] & (rows["fold"] != 0)], rows[rows["fold"] == 0]
        bag = BagOfWords().fit(train)
        problems.append((bag.transform(train), train["label"].to_numpy(), bag.transform(test)))
    return problems


def _enlarge_tenfold(matrix: csr_array) -> csr_array:
    """Ten copies of the rows, each with a fifth of its words dropped, so that they differ."""
    copies = vstack([matrix] * 10, format="csr")
    copies.data *= np.random.default_rng(SEED).random(copies.nnz) > 0.2
    copies.eliminate_zeros()
    return copies


def against_weka(task: str, learner: str) -> Iterator[Row]:
    """Fit plus predict for every third word; then for the first three, ten times enlarged."""
    small = _build_word_problems()
    large = [
        (_enlarge_tenfold(a), np.tile(labels, 10), _enlarge_tenfold(b))
        for a, labels, b in small[:3]
    ]
    for problems in small, large:

        def fit_and_predict(problems: list = problems) -> list:
            return [LEARNERS[learner]().fit(a, y).predict_proba(b) for a, y, b in problems]

        posteriors, seconds = time_call(fit_and_predict, 3)
        weka_runs = run_weka(learner, problems, repeats=3)
        differences = np.abs(
            np.vstack(posteriors) - np.vstack([run["output"] for run in weka_runs])
        )
        yield Row(
            task,
            sum(len(labels) for _, labels, _ in problems),
            seconds,
            "WEKA, warm JVM",
            sum(run["seconds"] for run in weka_runs),
            np.mean(differences.max(axis=1) < 1e-3),
        )


EVERYTHING = NOUN + LEXICAL + SYNTACTIC + ONTOLOGY


def _split_first_fold(pairs: pd.DataFrame, columns: list[str]) -> tuple[Any, Any, Any]:
    train, test = pairs[pairs["fold"] != 0], pairs[pairs["fold"] == 0]
    features = Features(columns).fit(train)
    return features.transform(train), train["label"].to_numpy(str), features.transform(test)


def _predict_ours(train: Any, labels: Any, test: Any, costs: Any, gammas: Any) -> Any:
    return RbfSvm().fit(train, labels).predict_grid(test, costs, gammas).reshape(-1, test.shape[0])


def _predict_scikit_learn(train: Any, labels: Any, test: Any, cost: float, gamma: float) -> Any:
    return SVC(C=cost, gamma=gamma).fit(train, labels).predict(test)


def _predict_libsvm(train: Any, labels: Any, test: Any, cost: float, gamma: float) -> Any:
    classes, codes = np.unique(labels, return_inverse=True)
    # LIBSVM breaks ties by order of appearance, and scikit-learn by sorted order.
    order = np.argsort(codes, kind="stable")
    with TemporaryDirectory() as directory:
        dump_svmlight_file(train[order], codes[order], f"{directory}/train", zero_based=False)
        dump_svmlight_file(test, np.zeros(test.shape[0]), f"{directory}/test", zero_based=False)
        for command in (
            ["svm-train", "-q", "-c", str(cost), "-g", str(gamma), "train", "model"],
            ["svm-predict", "-q", "test", "model", "predicted"],
        ):
            subprocess.run(command, cwd=directory, check=True)
        return classes[np.loadtxt(Path(directory, "predicted"), dtype=int)]


def svm_grid() -> Iterator[Row]:
    """One fold, on all cores. The peers would take hours on the whole grid, so both sides run
    every fifth C and every third γ: a sparser grid leaves us less to share."""
    study = Study(seed=SEED)
    pairs = build_examples(study)
    for size, feature_sets, costs, gammas in (
        (study.sample_size, [NOUN, EVERYTHING], study.costs[::5], study.gammas[::3]),
        (len(pairs), [NOUN, ONTOLOGY], [8.0], [0.125]),
    ):
        problems = [
            _split_first_fold(sample_pairs(pairs, size, SEED), columns) for columns in feature_sets
        ]
        with Parallel(n_jobs=-1) as parallel:

            def run(function: Any, calls: list) -> Any:
                return time_call(lambda: np.vstack(parallel(delayed(function)(*c) for c in calls)))

            run(
                _predict_ours, [(*problem, [2**-5], [1]) for problem in problems]
            )  # start the workers
            ours, seconds = run(_predict_ours, [(*problem, costs, gammas) for problem in problems])
            points = [(*p, c, g) for p, c, g in product(problems, costs, gammas)]
            peers = {
                "LIBSVM": run(_predict_libsvm, points),
                "scikit-learn SVC": run(_predict_scikit_learn, points),
            }
        peer = min(peers, key=lambda name: peers[name][1])
        yield Row("svm_grid", size, seconds, peer, peers[peer][1], np.mean(ours == peers[peer][0]))


def fit_large_corpus(size: int) -> None:
    """The real pairs, with each copy's nouns renamed, so that no row merges with another."""
    pairs = build_examples(Study(seed=SEED))
    copies = (pairs.assign(target=pairs["target"] + str(n)) for n in range(size // len(pairs) + 1))
    _predict_ours(*_split_first_fold(pd.concat(copies)[:size], EVERYTHING), [8], [0.03125])


def svm_memory() -> Iterator[Row]:
    code = "from benchmarks.learners import *; fit_large_corpus(100_000)"
    seconds, megabytes = time_process([sys.executable, "-c", code])
    yield Row("svm_memory", 100_000, seconds, peak_mb=megabytes)
