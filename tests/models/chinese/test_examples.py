from lexchoice.classifiers.inventory import CLASSIFIERS
from lexchoice.models.chinese.examples import _find_difference, build_slot_examples, fill_blanks
from lexchoice.settings import load_study
from tests import made_up
from tests.conftest import add_settings


def test_no_sentence_is_in_two_documents_or_domains(study_file):
    texts = {"a.txt": "他看見0條河！我有两只猫。", "b.txt": "我有兩隻貓。她喝了三杯茶。"}
    (study_file.parent / "raw").mkdir()
    for name, text in texts.items():
        (study_file.parent / "raw" / name).write_text(text, encoding="utf-8")
    add_settings(study_file, 'chinese_text = [{ format = "text", path = "raw" }]\nslot_sample = 50')
    slots = build_slot_examples(load_study(study_file))
    assert sorted(fill_blanks(slots.query("test == 'raw'"))) == [
        "她喝了三杯茶。",
        "我有两只猫。",
    ]
    assert slots["test"].value_counts().to_dict() == {"": 190, "trees.conllu": 50, "raw": 2}


def test_minimal_pairs_are_cut_at_whole_classifiers():
    assert _find_difference("三公斤米", "三公里米", CLASSIFIERS) == (1, 3, "公里")
    assert _find_difference("三本书", "三分钟书", CLASSIFIERS) == (1, 2, "分钟")
    assert _find_difference("三分钟书", "三本书", CLASSIFIERS) == (1, 3, "本")
    assert _find_difference("三平方米地", "三平方公里地", CLASSIFIERS) == (1, 4, "平方公里")
    assert _find_difference("一个条河", "一个张河", CLASSIFIERS) == (2, 3, "张")
    assert _find_difference("三本书", "三猫书", CLASSIFIERS) == (1, 2, "猫")
    assert _find_difference("三猫书", "三公斤书", CLASSIFIERS) == (1, 2, "公斤")


def test_the_main_corpus_tests_a_sample_of_slots_and_trains_on_all_its_pairs(study_file):
    rows = build_slot_examples(load_study(study_file, slot_sample=60))
    assert (len(rows), (rows["test"] != "").sum()) == (240, 60)
    assert rows["train"].all()
    assert rows.groupby("document")["fold"].nunique().max() == 1


def test_slots_that_are_not_pairs_are_sampled_and_weigh_more_for_it(study_file):
    trees = study_file.with_name("trees.conllu")
    counts = [
        [
            ("他", "PRON", "PRP", 2, "nsubj"),
            ("去", "VERB", "VV", 0, "root"),
            (str(1000 + n), "NUM", "CD", 4, "nummod"),
            ("次", "NOUN", "NNB", 2, "obj"),
        ]
        for n in range(160)
    ]
    blocks = "\n".join([made_up.conllu(240), *map(made_up.conllu_block, counts)])
    trees.write_text(blocks, encoding="utf-8")
    rows = build_slot_examples(load_study(study_file, slot_sample=100))
    pairs, others = (rows[(rows["label"] == "次") == counted] for counted in (False, True))
    assert (len(pairs), set(pairs["weight"]), set(pairs["pair"])) == (240, {1}, {True})
    assert (set(others["weight"]), set(others["pair"])) == ({2}, {False})
    assert 0 < len(others) == (others["test"] != "").sum() < 100
