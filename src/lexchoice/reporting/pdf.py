"""The report as a PDF: the notebook that is the paper, or else the tables and figures."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import typst
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from nbformat import NotebookNode

from lexchoice import paths
from lexchoice.errors import LexchoiceError
from lexchoice.reporting.declarations import Declaration
from lexchoice.reporting.fonts import get_chinese_font
from lexchoice.reporting.prose import BLOCK_MIME_TYPE, CORPUS_TEXT, link_references

type Block = dict[str, Any]
NOTEBOOK_ONLY = "notebook-only"  # a cell tag
# PDF/A wants a date, and a fixed one lets a rerun give the same bytes.
TIMESTAMP = 0
SYMBOL = re.compile("[\u200d\ufe0f\u2300-\u2bff\U0001f000-\U0001faff]")
MARKDOWN = MarkdownIt("commonmark", {"html": False, "typographer": True})
MARKDOWN.enable(["smartquotes", "table"])


def _to_block(node: SyntaxTreeNode) -> Block:
    return {
        "kind": node.tag if node.type == "heading" else node.type,
        "text": node.content,
        "href": node.attrs.get("href"),
        "parts": [_to_block(child) for child in node.children],
    }


def parse_markdown(markdown: str) -> list[Block]:
    """Markdown as a tree of plain data."""
    return [_to_block(node) for node in SyntaxTreeNode(MARKDOWN.parse(markdown)).children]


def extract_blocks(notebook: NotebookNode) -> Iterator[Block]:
    for cell in notebook.cells:
        if NOTEBOOK_ONLY in cell.metadata.get("tags", []):
            continue
        if cell.cell_type == "markdown":
            yield from parse_markdown(link_references(cell.source))
        for output in cell.get("outputs", []):
            if BLOCK_MIME_TYPE in (data := output.get("data", {})):
                yield data[BLOCK_MIME_TYPE]
            elif CORPUS_TEXT not in output.get("metadata", {}):
                yield from parse_markdown(data.get("text/markdown", ""))


def find_neural_tables(notebooks: Mapping[Declaration, NotebookNode]) -> set[str]:
    cells = (cell for notebook in notebooks.values() for cell in notebook.cells)
    outputs = (output for cell in cells for output in cell.get("outputs", []))
    blocks = (output.get("data", {}).get(BLOCK_MIME_TYPE, {}) for output in outputs)
    return {block["name"] for block in blocks if block.get("neural")}


def _name_emoji(match: re.Match[str]) -> str:
    """No font of the PDF has emoji. Unlike ✓ and ★, they are wide or outside the basic plane."""
    if unicodedata.category(symbol := match[0]) in ("Cf", "Mn", "Sk"):  # joiners and modifiers
        return ""
    is_emoji = symbol > "\uffff" or unicodedata.east_asian_width(symbol) == "W"
    return f"[{unicodedata.name(symbol, 'emoji').lower()}]" if is_emoji else symbol


def build_pdf(
    notebooks: Mapping[Declaration, NotebookNode], signature: str, directory: Path
) -> None:
    """Write `report.pdf` into the directory that holds `figures/`."""
    if paper := next((notebooks[d] for d in notebooks if d.paper), None):
        blocks = list(extract_blocks(paper))
    else:
        blocks = parse_markdown("# Tables and figures of the notebooks") + [
            block | {"kind": "h2"} if block["kind"] == "h1" else block
            for notebook in notebooks.values()
            for block in extract_blocks(notebook)
            if block["kind"] == "h1" or "caption" in block
        ]
    content = {"blocks": blocks, "signature": signature}
    data = SYMBOL.sub(_name_emoji, json.dumps(content, ensure_ascii=False, sort_keys=True))
    font = get_chinese_font(data, directory)
    template = directory / "report.typ"
    (paths.PACKAGE / "reporting" / "report.typ").copy(template)
    try:
        typst.compile(
            str(template),
            output=str(directory / "report.pdf"),
            font_paths=[str(font.parent)] if font else [],
            ignore_system_fonts=True,
            sys_inputs={"content": data},
            # Under this standard a missing glyph is an error, not a box.
            pdf_standards=["a-2b"],
            timestamp=TIMESTAMP,
        )
    except typst.TypstError as error:
        raise LexchoiceError(f"The PDF cannot be built: {error}") from None
    finally:
        template.unlink()
