from lexchoice.classifiers.ontology import read_ontology
from lexchoice.corpora.own import OwnCorpus


def test_noun_senses_are_pooled_and_pointers_kept(tmp_path):
    senses = [
        "书\tN\tletter|信件",
        "书\tN\tpublications|书刊,#read|读",
        "书\tV\twrite|写",
        "跑\tV\trun|跑",
    ]
    (tmp_path / "h").write_text("\n".join(senses), encoding="utf-8")
    assert read_ontology(OwnCorpus(format="hownet", path=tmp_path / "h")) == {
        "书": "attribute=#read|读 category=letter|信件 category=publications|书刊",
        "跑": "category=run|跑",
    }
