"""Word features, against scikit-learn's vectorizer."""

import pickle

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from lexchoice.cognates.features import BagOfWords, Neighbours

TEXTS = st.lists(st.text("abé ", max_size=12), min_size=1, max_size=8)


def test_features_are_frequent_words_that_do_not_reveal_the_label():
    texts = ["The person in charge is responsible for the budget, responsable."] * 3
    rows = pd.DataFrame({"text": [*texts, "Twice, twice."], "target": "responsable"})
    rows = rows.assign(cognate="responsible", **{"false friends": "person in charge; officer"})
    assert list(BagOfWords("en").fit(rows).vocabulary_) == ["budget"]
    assert list(BagOfWords("en", 3, True).fit(rows).vocabulary_) == ["budget", "for", "is", "the"]


@given(TEXTS, TEXTS)
def test_the_matrix_matches_count_vectorizer(training_texts, test_texts):
    training_texts = [*training_texts, "mot mot"]
    options = {"strip_accents": "unicode", "token_pattern": r"\w+"}
    counter = CountVectorizer(**options)
    is_frequent = counter.fit_transform(training_texts).sum(axis=0) >= 2
    words = counter.get_feature_names_out()[is_frequent.ravel().nonzero()[-1]]
    expected = CountVectorizer(binary=True, vocabulary=words, **options).transform(test_texts)
    bag = BagOfWords("fr", 2, True).fit(pd.DataFrame({"text": training_texts}))
    actual = pickle.loads(pickle.dumps(bag)).transform(pd.DataFrame({"text": test_texts}))
    assert list(bag.get_feature_names_out()) == list(words)
    assert actual.toarray().tolist() == expected.toarray().tolist()


def test_neighbours_have_their_offsets():
    row = pd.DataFrame({"text": ["Il règle la note salée."], "start": 12, "end": 16})
    assert set(Neighbours(2).fit(row).vocabulary_) == {"-2=regle", "-1=la", "+1=salee"}
