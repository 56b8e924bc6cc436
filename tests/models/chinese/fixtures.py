"""Fixtures for the tests of the Chinese models and tools."""

import gzip

import numpy as np
import pytest

from lexchoice.corpora.files import File
from lexchoice.corpora.lexicons import read_cedict
from lexchoice.models.chinese import estimators, lexicons
from lexchoice.models.chinese.predictor import ClassifierPredictor
from tests.conftest import add_settings

CEDICT_ENTRIES = """\
河 河 [he2] /river/CL:條|条[tiao2],道[dao4]/
貓 猫 [mao1] /cat/CL:隻|只[zhi1]/
"""
USUAL = {"河": "条", "鱼": "条", "书": "本", "猫": "只", "戒": "只", "台": "个", "米": "公斤"}


def replace_cedict(monkeypatch, entries):
    [table] = read_cedict([File("c.gz", gzip.compress(entries.encode()))])
    monkeypatch.setattr(lexicons, "load_dataframe", lambda _: table.to_pandas())


@pytest.fixture
def small_cedict(monkeypatch):
    replace_cedict(monkeypatch, CEDICT_ENTRIES)


@pytest.fixture
def network_inputs(monkeypatch):
    """Replaces the shipped model's network with USUAL, and collects the texts that it gets."""
    texts = []

    def predict(self, blanks, cache=False):
        assert not cache
        probabilities = np.full((len(blanks), len(self.classes)), 1e-6)
        probabilities[:, [self.classes.index("位"), self.classes.index("道")]] = 0.19, 0.015
        slot_probabilities = np.zeros(len(blanks))
        for row, (text, start, _) in enumerate(blanks):
            texts.append(text)
            if usual := USUAL.get(text[start + 1 : start + 2]):
                probabilities[row, self.classes.index(usual)], slot_probabilities[row] = 0.795, 1
        return probabilities, slot_probabilities

    monkeypatch.setattr(ClassifierPredictor, "predict", predict)
    return texts


@pytest.fixture
def config(study_file, tiny_bert, small_cedict, monkeypatch):
    # A random network and a small corpus need more and longer steps than the real ones.
    monkeypatch.setattr(estimators, "BATCH_SIZE", 4)
    monkeypatch.setattr(estimators, "LEARNING_RATES", (0.02, 0.05, 0.02))
    monkeypatch.setattr(estimators, "DROPOUT", 0)
    add_settings(study_file, f"chinese_encoder = '{tiny_bert}'")
    return study_file
