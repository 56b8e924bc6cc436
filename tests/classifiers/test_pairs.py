from lexchoice.classifiers.pairs import extract_features
from tests.classifiers.builders import make_sentence


def test_no_feature_or_blank_depends_on_the_classifier():
    text = "“/PUNCT/5 在/ADP/4 这/PRON/3 {}/CLF/4 米/NOUN/5 找/VERB/-1 ？/PUNCT/5 ”/PUNCT/5"
    short, long = (
        extract_features(make_sentence(text.format(name)), 3, 4) for name in ("袋", "公斤")
    )
    assert {name for name in short if short[name] != long[name]} == {"label"}
    assert (short["embedding"], short["quoted"], short["sentence type"]) == (
        "PP",
        "True",
        "question",
    )
