import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchoice.corpora import (
    parallel_text,
)
from lexchoice.corpora.files import File
from lexchoice.errors import LexchoiceError
from tests.corpora.readers import collapse_spaces, read_rows


def test_europarl_drops_inline_tags_and_survives_empty_chunks():
    rows = read_rows(
        parallel_text.read_europarl,
        """<DOCUMENT><Speaker name="A"><ParallelChunk id="1">
          <en>R&amp;D, <Alignment a="1">
            <DiscourseConnective s="x">and</DiscourseConnective>
          </Alignment> a &gt; b</en>
          <fr><DiscourseConnective>Puis</DiscourseConnective>, l'été</fr>
        </ParallelChunk><ParallelChunk id="2"/>
        <ParallelChunk><en></en><fr>Seul</fr></ParallelChunk></Speaker></DOCUMENT>""",
        "xml-files/ep-99-01-02.xml",
    )
    assert [[collapse_spaces(cell) for cell in row.values()] for row in rows] == [
        ["ep-99-01-02", "Puis, l'été", "R&D, and a > b"],
        ["ep-99-01-02", "Seul", ""],
    ]


lines = st.text(st.sampled_from("aé \r\u2028\x85\x0c\t"), max_size=6).map("x{}".format)


@given(st.lists(st.tuples(lines, lines), min_size=2), st.sampled_from(["", "\n", "\n\n"]))
def test_only_line_feeds_end_aligned_lines(pairs, ending):
    french, english = zip(*pairs, strict=True)
    table = parallel_text.align(
        File("a.fr", ("\ufeff" + "\n".join(french) + ending).encode()),
        File("a.en", "\n".join(english).encode()),
        one_document=False,
    )
    assert (
        list(zip(table["french"].to_pylist(), table["english"].to_pylist(), strict=True)) == pairs
    )


def test_unequal_line_counts_are_refused():
    with pytest.raises(LexchoiceError, match=r"a\.fr has 2 lines and a\.en has 1"):
        parallel_text.align(File("a.fr", b"un\ndeux\n"), File("a.en", b"one\n"), one_document=True)


def test_hansard_files_pair_up_in_any_order():
    files = [File(name, name.encode()) for name in ("2.f", "1.e", "1.f", "2.e")]
    table = pa.concat_tables(parallel_text.read_hansard(files))
    assert table["french"].to_pylist() == ["1.f", "2.f"]
    assert table["english"].to_pylist() == ["1.e", "2.e"]


def test_swapped_or_equal_sides_are_refused():
    french = ["Nous avons fermé les fenêtres pour la nuit.", "Elle est dans une autre salle."]
    english = ["We have shut the windows for the night.", "She is in another room."]
    parallel_text.check_sides(french, english, ("fr", "en"), "mine")
    with pytest.raises(LexchoiceError, match="swapped"):
        parallel_text.check_sides(english, french, ("fr", "en"), "mine")
    with pytest.raises(LexchoiceError, match="same text"):
        parallel_text.check_sides(french, french, ("fr", "en"), "mine")
