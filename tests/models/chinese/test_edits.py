import hashlib

import pandas as pd
import pytest

from lexchoice.models.chinese import edits as edits_module
from lexchoice.models.chinese.edits import TEST_FOLD, find_edits, find_errors
from lexchoice.settings import load_study


def derive_errors(text, *corrections):
    edits = [edit for corrected in corrections for edit in find_edits(text, corrected)]
    errors = find_errors(text, edits, len(corrections))
    return {error.edit.start: (error.kind, error.corrections) for error in errors}


@pytest.mark.parametrize(
    ("text", "corrected", "expected"),
    [
        ("有两个马", "有两匹马", {2: ("general", ["匹"])}),
        ("有两张马", "有两匹马", {2: ("wrong", ["匹"])}),
        ("有两皮马", "有两匹马", {2: ("misspelt", ["匹"])}),
        ("有两马", "有两匹马", {2: ("missing", ["匹"])}),
        ("住两个天", "住两天", {2: ("extra", [""])}),
        ("有二匹马", "有两匹马", {1: ("numeral", ["两"])}),
        ("他把门开", "他将门开", {}),
        ("有两匹马", "有两匹好马", {}),
    ],
)
def test_the_kind_of_an_error_follows_from_its_correction(text, corrected, expected):
    assert derive_errors(text, corrected) == expected


def test_an_error_needs_half_of_the_correctors():
    assert derive_errors("两个马", "两匹马", "两个马") == {1: ("general", ["匹"])}
    assert derive_errors("两个马", "两匹马", "两个马", "两个马儿") == {}


@pytest.fixture
def essay_corpora(monkeypatch):
    spans = [(1, 2, "Sv", "養"), (2, 4, "Scl", "一隻"), (9, 9, "Mcl", "條"), (13, 14, "Rcl", "")]
    mistakes = [dict(zip(["start", "end", "tag", "correction"], s, strict=True)) for s in spans]
    text = "我有一個貓。他有三魚了兩個年，真是很不容易啊。"
    tables = {
        "tocfl": pd.DataFrame(
            {"document": f"A2-{n}", "text": text, "mistakes": mistakes} for n in range(20)
        ),
        "cged": pd.DataFrame(
            [("A2-3", "好"), ("x", "兩個年，真是很不容易啊"), ("x", "再見"), ("y", "我有一個貓")],
            columns=["document", "text"],
        ).assign(corrected="對"),
    }
    monkeypatch.setattr(edits_module, "load_dataframe", tables.get)


@pytest.mark.usefixtures("essay_corpora")
def test_tags_become_errors_of_their_sentence_and_essays_are_split_by_hash():
    sentences = list(edits_module.read_essay_sentences(load_study(seed=5)))
    assert [[(*e.edit, e.kind) for e in sentence.errors] for sentence in sentences[:2]] == [
        [(3, 4, "只", "general")],
        [(3, 3, "条", "missing"), (7, 8, "", "extra")],
    ]
    assert len(sentences[0].edits) == 2
    for sentence in sentences:
        is_odd = hashlib.sha256(sentence.document.encode()).digest()[-1] % 2
        assert (sentence.fold == TEST_FOLD) == is_odd


@pytest.mark.usefixtures("essay_corpora")
def test_a_document_that_is_a_tagged_essay_is_not_trained_on():
    sentences = edits_module.read_learner_sentences(["cged"], ["tocfl"], None)
    assert [sentence.document for sentence in sentences] == ["y"]
