import pandas as pd

from lexchoice.classifiers.sentences import Sentence


def make_sentence(text):
    """From `word/TAG/head` tokens."""
    words, tags, heads = zip(*(token.split("/") for token in text.split()), strict=True)
    return Sentence("d", words, tags, tuple(map(int, heads)))


def make_pairs(*rows):
    return pd.DataFrame(rows, columns=["target", "label", "ontology"])
