from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import lexchoice
from lexchoice.classifiers.by_noun import CommonestForNoun, SeenElse
from lexchoice.classifiers.features import NOUN, ONTOLOGY, Features
from lexchoice.classifiers.tuning import PerFold
from lexchoice.learners.svm import RbfSvm
from tests.classifiers.builders import make_pairs


def test_the_baseline_breaks_ties_by_overall_frequency_and_defaults_to_the_general_classifier():
    train = make_pairs(
        *[("河", "条", "")] * 2, ("河", "道", ""), ("鱼", "尾", ""), ("鱼", "条", "")
    )
    test = make_pairs(("河", "", ""), ("鱼", "", ""), ("山", "", ""))
    assert "".join(CommonestForNoun().fit(train, train["label"]).predict(test)) == "条条个"


def test_experiment_4_routes_by_whether_the_noun_was_seen():
    rows = [("河", "条", "water")] * 4 + [("湖", "个", "water")] * 2 + [("人", "个", "")] * 5
    train, test = make_pairs(*rows), make_pairs(("湖", "", "water"), ("江", "", "water"))
    noun, ontology = (make_pipeline(Features(c), RbfSvm(32, 1)) for c in (NOUN, ONTOLOGY))
    methods = noun, ontology, SeenElse(noun, ontology)
    predicted = ["".join(method.fit(train, train["label"]).predict(test)) for method in methods]
    assert predicted == ["个个", "条条", "个条"]


def test_the_estimator_for_seen_nouns_may_refuse_new_ones():
    train = make_pairs(("河", "条", ""), ("书", "本", ""))
    strict = make_pipeline(make_column_transformer((OneHotEncoder(), ["target"])), RbfSvm(32))
    model = SeenElse(strict, CommonestForNoun()).fit(train, train["label"])
    assert "".join(model.predict(make_pairs(("书", "", ""), ("山", "", "")))) == "本个"


def test_experiment_4_solves_no_further_svm(study_file, monkeypatch):
    pairs, calls, predict = lexchoice.examples("classifiers", study_file), [], RbfSvm.predict
    monkeypatch.setenv("LEXCHOICE_JOBS", "1")
    monkeypatch.setattr(RbfSvm, "predict", lambda svm, X: calls.append(X) or predict(svm, X))
    noun, ontology = (
        PerFold(make_pipeline(Features(columns), RbfSvm(32)), {}, {})
        for columns in (NOUN, ONTOLOGY)
    )
    methods = {"1": noun, "2": ontology, "4": SeenElse(noun, ontology)}
    lexchoice.evaluate(methods, pairs, cache=False)
    assert len(calls) == 2 * pairs["fold"].nunique()
