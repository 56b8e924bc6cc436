import pandas as pd
import pytest

from lexchoice.errors import LexchoiceError
from lexchoice.tools.io import rows


def test_a_row_is_repeated_for_each_answer_and_kept_without_one():
    table = pd.DataFrame({"note": list("abc"), "input_note": list("def")}, index=[7, 7, 3])
    answers = pd.DataFrame({"probability": [0.12345, 0.5, 0.25], "note": "n"}, index=[2, 0, 2])
    result = rows.join_answers(table, answers)
    assert list(result) == ["input_input_note", "input_note", "probability", "note"]
    assert result.index.tolist() == [7, 7, 3, 3]
    assert result.fillna(-1).to_numpy().tolist() == [
        ["a", "d", 0.5, "n"],
        ["b", "e", -1, ""],
        ["c", "f", 0.123, "n"],
        ["c", "f", 0.25, "n"],
    ]
    assert len(rows.join_answers(table, pd.DataFrame(columns=["probability", "note"]))) == 3


def test_a_sentence_becomes_a_table():
    table = rows.prepare_table("La note.", ["word", "sentence"], word="note")
    assert table.to_dict("records") == [{"word": "note", "sentence": "La note."}]
    with pytest.raises(LexchoiceError, match="needs its `word`"):
        rows.prepare_table("La note.", ["word", "sentence"], word=None)


def test_columns_are_found_whatever_their_case():
    table = rows.prepare_table(
        pd.DataFrame({" Noun": ["<b>书</b>", None]}), [], ["sentence", "noun"]
    )
    assert [cell.text for cell in rows.clean_column(table, "noun")] == ["书", ""]
    assert [cell.text for cell in rows.clean_column(table, "sentence")] == ["", ""]
    with pytest.raises(LexchoiceError, match="`sentence` or `noun`"):
        rows.prepare_table(pd.DataFrame({"x": []}), [], ["sentence", "noun"])
    with pytest.raises(LexchoiceError, match="one column `noun`, and has 2"):
        rows.prepare_table(pd.DataFrame({"noun": [], "NOUN": []}), [], ["noun"])


def test_a_cell_has_the_limit_of_a_text():
    with pytest.raises(LexchoiceError, match="A cell of `sentence` is over the limit"):
        rows.clean_column(pd.DataFrame({"sentence": ["Oui.", "a" * 2_000_001]}), "sentence")
