import re

import pandas as pd
import pytest

import lexchoice
from lexchoice.errors import LexchoiceError
from lexchoice.reporting.error_analysis import format_errors
from tests.evaluation.tables import TFIDF


def make_examples():
    rows = [
        ("la note <du> garagiste", "note", 0, True),
        ("la note du garagiste, même pli", "note", 0, True),
        ("la note du garagiste, hors jeu", "note", 1, False),
        ("la note du garagiste, autre mot", "mode", 1, True),
        ("la note du garage", "note", 1, True),
        ("ma note du lycée", "note", 2, True),
        ("ma note : zzz", "note", 2, True),
    ]
    return pd.DataFrame(rows, columns=["text", "target", "fold", "train"]).assign(
        item=list("abcdefg"), start=3, end=7, label="FF", english="the bill"
    )


def test_an_error_is_shown_whole_beside_its_nearest_training_examples():
    examples = make_examples()
    predictions = examples[:2].assign(method="m", predicted=["COG", "FF"])
    html = format_errors(predictions, examples, "m", 5, None)
    assert "1 of the 1 errors" in html
    assert "la <mark><u>note</u></mark> &lt;du&gt; garagiste<br><i>the bill</i>" in html
    assert html.index("du garage") < html.index("lycée")
    assert not any(word in html for word in ("même pli", "hors jeu", "autre mot", "zzz"))
    assert "0 of the 0" in format_errors(predictions, examples, "m", 5, "mode")
    with pytest.raises(LexchoiceError, match="no method `n`; there are: m"):
        format_errors(predictions, examples, "n", 5, None)


def test_an_item_is_shown_with_its_probability_and_the_other_answers():
    examples = make_examples()
    first = examples[:2].assign(method="m", predicted=["COG", "FF"], probability=[0.6, 0.875])
    predictions = pd.concat([first, examples[:2].assign(method="<n>", predicted="COG")])
    html = format_errors(predictions, examples, "m", 5, None, item="b")
    assert "<b>b</b>; label: <b>FF</b>; answer: <b>FF</b>; probability: <b>0.875</b>." in html
    assert "Other methods. &lt;n&gt;: <b>COG</b>." in html
    assert "&lt;du&gt;" not in html
    with pytest.raises(LexchoiceError, match="`m` has no answer for an example `c`"):
        format_errors(predictions, examples, "m", 5, None, item="c")


def test_the_word_that_decides_an_answer_is_its_first_evidence():
    rows = [("la note du serveur", "FF", 1)] * 4 + [("la note du pianiste", "COG", 1)] * 6
    rows += [("ma note du serveur hier", "COG", 0), ("sa note", "FF", 0)]
    examples = pd.DataFrame(rows, columns=["text", "label", "fold"])
    examples = examples.assign(item=list("abcdefghijkl"), document=range(12), target="note")
    examples = examples.assign(start=3, end=7)
    predictions = lexchoice.evaluate({"m": TFIDF}, examples)
    html = format_errors(predictions, examples, "m", 5, None, "k", TFIDF)
    cells = re.findall(r"<tr><td[^>]*>(.*?)</td> <td[^>]*>(.*?)</td> <td[^>]*>(.*?)</td>", html)
    probability = predictions.set_index("item")["probability"]["k"]
    assert cells[0] == ("(nothing)", "FF", f"{probability:.3f}")
    assert cells[1][:2] == ("serveur", "COG")
    assert [cell[0] for cell in cells[2:]] == ["du"]  # the others are not in the vocabulary
