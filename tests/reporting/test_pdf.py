import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lexchoice.errors import LexchoiceError
from lexchoice.reporting import pdf
from lexchoice.reporting.declarations import Declaration
from lexchoice.reporting.prose import BLOCK_MIME_TYPE
from lexchoice.reporting.table import Table


@pytest.mark.parametrize("paper", [False, True])
def test_the_pdf_takes_markup_and_emoji_as_text_and_refuses_a_missing_glyph(tmp_path, paper):
    def build(caption):
        block = Table(pd.DataFrame({"#a": ["$ ]"]}), "t", caption).to_block()
        empty = Table(pd.DataFrame(), "empty", "Nothing.").to_block()
        outputs = [new_output("display_data", {BLOCK_MIME_TYPE: each}) for each in (block, empty)]
        cells = [new_markdown_cell("# *A* [t](#table-t) #b 🚀"), new_code_cell(outputs=outputs)]
        notebooks = {Declaration(path=tmp_path, paper=paper): new_notebook(cells=cells)}
        pdf.build_pdf(notebooks, "seed 0", tmp_path)

    build('#panic("run") ] $ ✅ 👍🏽 ❤️ 🇫🇷 ✓')
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(LexchoiceError, match="PDF cannot be built"):
        build("ཀ")
