import csv
import io
import tracemalloc

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lexchoice.errors import LexchoiceError
from lexchoice.storage.csv_files import format_csv
from lexchoice.tools.io import documents, tabular

COLUMNS = ["word", "sentence"]
ROWS = [["note", "Oui, la note; salée"], ["mode", "NA"]]


def read_rows(content, encoding="utf-8"):
    content = content.encode() if isinstance(content, str) else content
    return tabular.read_table(content, "in.csv", COLUMNS, encoding).to_numpy().tolist()


cells = st.text(st.sampled_from('aé个 ,;"\n\t\u2028'), max_size=8).map("x{}".format)


@given(
    st.lists(st.tuples(cells, cells).map(list), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff", "My title, 2020\n\n"]),
)
def test_whatever_a_spreadsheet_writes_is_read_back(rows, delimiter, ending, start):
    # With LF endings, such a cell is ambiguous: it may be an unclosed quote and further rows.
    is_ambiguous = any("\n" in cell and delimiter in cell for row in rows for cell in row)
    assume(ending == "\r\n" or not is_ambiguous)
    text = io.StringIO(start)
    text.seek(len(start))
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(
        [[" Word", "SENTENCE "], *rows, ["", ""], []]
    )
    assert read_rows(text.getvalue()) == rows


@given(st.binary(max_size=40))
def test_any_bytes_give_a_table_or_a_message(tail):
    try:
        assert all(len(row) == 2 for row in read_rows(b"word,sentence\n" + tail))
    except LexchoiceError as error:
        assert "in.csv" in str(error)


def test_bare_commas_in_a_typed_last_column():
    assert read_rows("word,sentence\nnote,Oui, la note; salée\nmode,NA\n") == ROWS
    with pytest.raises(LexchoiceError, match="line 2: 3 cells under 2 columns"):
        read_rows("sentence,word\nOui, la note,note\n")


def test_quotes_typed_by_hand_lose_nothing():
    assert read_rows('word,sentence\nnote,"Oui", la note\nnote,"Oui" dit la note\n') == [
        ["note", '"Oui", la note'],
        ["note", '"Oui" dit la note'],
    ]
    with pytest.raises(LexchoiceError, match=r"line 2: a quote .* never closed"):
        read_rows('word,sentence\nnote,"Oui\nmode,la mode\n')


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (
            "word,sentence,\nnote,Oui, la note,\nmode,NA,\n",
            [["note", "Oui, la note"], ["mode", "NA"]],
        ),
        ("word;sentence;;\nnote;Oui; non; la note\n", [["note", "Oui; non; la note"]]),
        ("word,sentence,\nnote,La note.,à revoir\n", [["note", "La note.", "à revoir"]]),
        ("word,sentence,tip\nnote,La note,facile\n", [["note", "La note", "facile"]]),
        ("word, sentence, tip\nnote, La note, facile\n", [["note", "La note", "facile"]]),
        ('word,sentence,tip\nnote,"La note", vu.\n', [["note", "La note", "vu."]]),
        (
            'word,sentence\nnote,"Oui, merci.\nEt la note, alors ?"',
            [["note", "Oui, merci.\nEt la note, alors ?"]],
        ),
        ('word,sentence\r\nnote,"Oui\nbien,merci"\r\n', [["note", "Oui\nbien,merci"]]),
    ],
)
def test_sentences_stay_whole_and_apart_from_other_columns(text, rows):
    assert read_rows(text) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,sentence,tip\nmode,La mode.\nnote,Hier, il a eu sa note\n", "line 3: the sentence"),
        ("word, sentence, tip\nnote, Hier, il a eu sa note.\n", "line 2: the sentence"),
        ('word,sentence\nnote,"Ma note.\nmode,Il crie: la mode"\n', "line 2: a quote"),
        ('sentence;word\n"Ma note.;note\nIl crie: la mode";mode\n', "line 2: a quote"),
    ],
)
def test_a_row_that_can_be_read_in_two_ways_is_named(text, message):
    with pytest.raises(LexchoiceError, match=message):
        read_rows(text)


def test_either_of_two_columns_will_do():
    def read_chinese(text):
        return tabular.read_table(text.encode(), "a", [], optional=["sentence", "noun"])

    assert read_chinese("Noun\n马\n").to_dict("list") == {"noun": ["马"]}
    assert read_chinese("sentence\n好，一_马\n").to_dict("list") == {"sentence": ["好，一_马"]}
    with pytest.raises(LexchoiceError, match="line 2: the sentence"):
        read_chinese("sentence,noun\n他有一_马,跑得快。\n")


def test_a_spreadsheets_unicode_text():
    assert read_rows("word\tsentence\r\nnote\tÉté, 书\r\n".encode("utf-16")) == [
        ["note", "Été, 书"]
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_needs_the_option(encoding):
    content = "word,sentence\ndétail,un détail\n".encode(encoding)
    with pytest.raises(LexchoiceError, match=r"not utf-8 text.*--encoding"):
        read_rows(content)
    assert read_rows(content, encoding) == [["détail", "un détail"]]


def test_limits_and_a_missing_header(monkeypatch):
    with pytest.raises(LexchoiceError, match="no header row with `word` and `sentence`"):
        read_rows("mot,phrase\n")
    monkeypatch.setattr(tabular, "MAX_ROWS", 1)
    with pytest.raises(LexchoiceError, match="limit of 1 rows"):
        read_rows("word,sentence\na,b\nc,d\n")
    monkeypatch.setattr(documents, "MAX_FILE_BYTES", 5)
    with pytest.raises(LexchoiceError, match="over the limit"):
        read_rows("word,sentence\n")


def test_too_many_rows_are_refused_before_the_rest_is_cut_into_lines(monkeypatch):
    monkeypatch.setattr(tabular, "MAX_ROWS", 10)
    content = b"word,sentence\n" + b"a,b\n" * 250_000
    tracemalloc.start()
    with pytest.raises(LexchoiceError, match="limit of 10 rows"):
        read_rows(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(content)


def test_short_rows_under_a_wide_header_count_in_full(monkeypatch):
    monkeypatch.setattr(tabular, "MAX_CSV_CELLS", 20)
    assert len(read_rows("word,sentence,a,b,c\n" + "x,y\n" * 4)) == 4
    with pytest.raises(LexchoiceError, match="limit of 20 cells"):
        read_rows("word,sentence,a,b,c\n" + "x,y\n" * 5)


def test_no_formula_survives_and_numbers_do():
    row = ["=1+1", " @x", "- Oui", "-3.5", -2, None, "a\rb"]
    written = format_csv(["+h"], [row])
    assert list(csv.reader(io.StringIO(written, newline=""))) == [
        ["'+h"],
        ["'=1+1", "' @x", "'- Oui", "-3.5", "-2", "", "a\rb"],
    ]


def test_a_markdown_fence_is_no_row():
    assert read_rows("```csv\nword,sentence\nmode,NA\n```\n") == [["mode", "NA"]]


@pytest.mark.parametrize(
    "header",
    [
        "#separator:tab\n#html:false\n#columns:word\tsentence\n",
        "#columns:Word\tSentence\r\n#deck:French::Verbs, B1\r\n#tags:word sentence\r\n",
        "#notetype:Basic\nword\tsentence\n",
    ],
)
def test_an_anki_header_names_the_columns_and_is_not_data(header):
    assert read_rows(header + "mode\tLa mode.\n#deck:x\tNA\n") == [
        ["mode", "La mode."],
        ["#deck:x", "NA"],
    ]
