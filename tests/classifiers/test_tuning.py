import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

import lexchoice
from lexchoice.classifiers.features import NOUN, Features
from lexchoice.classifiers.tuning import PerFold, repeat_folds, tuned
from lexchoice.learners.svm import RbfSvm


def test_a_folds_settings_do_not_depend_on_its_labels(study_file):
    pairs = lexchoice.examples("classifiers", study_file)
    pipeline, grid = make_pipeline(Features(NOUN), RbfSvm()), ([0.01, 32], [0.01, 1])
    corrupted = pairs.assign(label=np.where(pairs["fold"] == 0, "匹", pairs["label"]))
    before, after = (tuned(pipeline, rows, *grid).points for rows in (pairs, corrupted))
    assert before[0, 0] == after[0, 0] == {"C": 32, "gamma": 0.01}
    assert before != after


def test_each_fold_is_predicted_with_its_grid_point(study_file):
    pairs = lexchoice.examples("classifiers", study_file)
    points = {(0, fold): {"C": 1e-4 if fold == 2 else 32} for fold in range(4)}
    method = PerFold(make_pipeline(Features(NOUN), RbfSvm()), points, {})
    rows = lexchoice.evaluate({"svm": method}, pairs)
    assert set(rows["fold"][rows["label"] != rows["predicted"]]) == {2}


def test_repeat_folds_keeps_documents_whole_and_in_their_group():
    documents = np.repeat(np.arange(60), 3)
    pairs = pd.DataFrame({"item": range(180), "document": documents, "fold": documents % 10})
    folds = repeat_folds(pairs, 3, 0).pivot(index="item", columns="draw", values="fold")
    assert folds[0].tolist() == pairs["fold"].tolist()
    assert len(folds.T.drop_duplicates()) == 3
    assert (folds.groupby(documents).nunique() == 1).all(axis=None)
    assert (folds % 3).nunique(axis=1).max() == 1
