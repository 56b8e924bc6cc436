import lexchoice
from lexchoice.classifiers.examples import build_examples
from lexchoice.settings import load_study


def test_examples_hide_the_label_and_item_ids_do_not_depend_on_it(study_file):
    pairs = lexchoice.examples("classifiers", study_file)
    assert pairs["item"].is_unique
    assert pairs["item"].str.fullmatch("zh-[0-9a-f]{10}").all()
    assert (pairs.groupby("document")["fold"].nunique() == 1).all()
    for row in pairs.to_dict("records"):
        assert row["text"][row["start"] : row["end"]] == "_"
        assert not any(row["label"] in str(row[name]) for name in row if name != "label")
    assert set(pairs.query("target == '河'")["noun count"]) == {"27"}

    trees = study_file.with_name("trees.conllu")
    trees.write_text(trees.read_text("utf-8").replace("条", "公里"), "utf-8")
    assert lexchoice.examples("classifiers", study_file)["item"].equals(pairs["item"])


def test_pairs_get_their_nouns_ontology_and_the_same_folds_each_time(study_file):
    pairs = build_examples(load_study(study_file))
    features = dict(zip(pairs["target"], pairs["ontology"], strict=True))
    assert (features["河"], features["猫"]) == ("category=waters|水域", "")
    same_seed, other_seed = (build_examples(load_study(study_file, seed=s))["fold"] for s in (0, 1))
    assert pairs["fold"].tolist() == same_seed.tolist() != other_seed.tolist()
