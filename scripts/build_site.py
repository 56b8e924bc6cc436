"""The findings, the executed notebooks and the manual as one static site.

Usage: `python scripts/build_site.py REPORT OUT`. A dead link fails the build.
"""

import base64
import os
import re
import shutil
import sys
from collections import Counter
from hashlib import sha256
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from api_reference import format_reference
from check_site import find_problems
from nbformat import NotebookNode
from sphinx.cmd.build import build_main

import lexchoice
from lexchoice.reporting.declarations import read_declarations
from lexchoice.reporting.pdf import NOTEBOOK_ONLY, extract_blocks
from lexchoice.reporting.prose import BLOCK_MIME_TYPE, SETTINGS
from lexchoice.reporting.record import RECORD_FILE, read_record
from lexchoice.reporting.table import Table

CHECKOUT = Path(__file__).resolve().parents[1]
LINK = re.compile(r"(?<!!)\[([^\[\]]*)\]\((#(?:table|figure)-[\w-]+)\)|\]\((?!\w+:|#)([^)\s#]+)")
CAPTION = re.compile(r'id=\\"((?:table|figure)-[\w-]+)')  # in a notebook's JSON
FIRST_PAGES = """commands input french french-model chinese chinese-model words study corpora
methods reports"""
REPLICATION_PAGES = [
    f"docs/{n}.md" for n in ("replication", "cognates", "classifiers", "evaluation")
]
WORDS_PAGE, API_PAGE = "docs/words.md", "docs/api.rst"
SUFFIXES = {"table": ["csv", "tex"], "figure": ["pdf", "png"]}
CONFIGURATION = """
project = html_title = "lexchoice"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
autodoc_typehints = "description"
default_role = "literal"
html_theme = "furo"
html_static_path = ["static"]
html_extra_path = ["extra"]
html_css_files, html_js_files = ["site.css"], ["site.js"]
exclude_patterns = ["reports", "studies"]  # files to download, not pages
html_copy_source = html_show_copyright = html_use_index = False
html_show_search_summary = False  # a browser may not read other pages from disk
myst_heading_anchors = 4
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
suppress_warnings = ["misc.highlighting_failure", "myst.header"]
"""


def make_tables_scrollable(html: str) -> str:
    return re.sub("(?s)<table.*?</table>", r'<div class="table-wrapper">\g<0></div>', html)


def number_captions(paper: NotebookNode) -> NotebookNode:
    """Return `paper` with "Table 3" for each "Table “name”", numbered as in the PDF."""
    text, counts = nbformat.writes(paper), Counter[str]()
    for block in extract_blocks(paper):
        if "caption" in block:
            counts[kind := block["kind"].title()] += 1
            text = text.replace(f"{kind} “{block['name']}”", f"{kind} {counts[kind]}")
    return nbformat.reads(text, 4)


class Site:
    """Sphinx's sources, laid out as the checkout, with the report's notebooks in `notebooks/`."""

    def __init__(self, report: Path, source: Path) -> None:
        self.report, self.source = report, source
        self.notebooks = [f"notebooks/{path.name}" for path in sorted(report.glob("notebooks/*nb"))]
        self.captions = {
            page: CAPTION.findall((report / page).read_text(encoding="utf-8"))
            for page in self.notebooks
        }
        results = report / "predictions"
        self.signature = read_record(results).signature if (results / RECORD_FILE).exists() else ""
        docs = [f"docs/{path.name}" for path in sorted(CHECKOUT.glob("docs/*.md"))]
        first = (f"docs/{name}.md" for name in FIRST_PAGES.split())
        first = (page for page in first if page in [*docs, WORDS_PAGE])
        self.manual = list(
            dict.fromkeys([*first, API_PAGE, *docs, "data/README.md", "CHANGELOG.md"])
        )

    def resolve_path(self, path: str) -> str:
        """Where a path of the checkout is in the site. A file that is no page is copied."""
        name = re.sub("^reports/notebooks", "notebooks", path)
        if name == "README.md":
            return "index.md"
        if name == "notebooks" or name.startswith("notebooks/"):
            return name if name in self.notebooks else self.notebooks[0]
        file = self.report / name.removeprefix("reports/")
        if not (name.startswith("reports/") and file.exists()):  # a report may be a part of ours
            file = CHECKOUT / name
        if name not in self.manual and file.is_file():
            self.write(name, file.read_bytes())
        elif file.is_dir():
            shutil.make_archive(str(self.source / name), "zip", file)
            return f"{name}.zip"
        return name

    def relink(self, markdown: str, page: str) -> str:
        directory = Path(page).parent

        def replace(link: re.Match[str]) -> str:
            if link[2]:  # to a caption, which is HTML and so unknown to Sphinx
                for candidate in page, *self.captions:
                    if link[2][1:] in self.captions.get(candidate, ()):
                        address = Path(candidate).with_suffix(".html").name + link[2]
                        return f'<a href="{address}">{escape(link[1])}</a>'
                return link[1]
            target = self.resolve_path(Path(os.path.normpath(directory / link[3])).as_posix())
            is_page = target in ("index.md", *self.manual, *self.notebooks)
            scheme = "path:" if target.endswith((".md", ".ipynb")) and not is_page else ""
            return f"]({scheme}{Path(os.path.relpath(target, directory)).as_posix()}"

        return LINK.sub(replace, markdown)

    def write(self, name: str, content: str | bytes) -> None:
        (self.source / name).parent.mkdir(parents=True, exist_ok=True)
        (self.source / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def publish_file(self, name: str, content: bytes) -> str:
        """Add a file to the site, and return its URL relative to a notebook's page."""
        self.write(f"extra/{name}", content)
        return f"../{name}"

    def format_downloads(self, kind: str, name: str) -> str:
        links = [
            f'<a download href="{self.publish_file(path, file.read_bytes())}">{file.name}</a>'
            for suffix in SUFFIXES[kind]
            if (file := self.report / (path := f"{kind}s/{name}.{suffix}")).exists()
        ]
        return f'<p class="downloads">Download: {", ".join(links)}</p>' if links else ""

    def convert_to_html(self, output: NotebookNode, page: str, heading: str) -> None:
        """Tables and figures scroll inside the page, with their anchor at their top."""
        data, block = output.data, output.data.pop(BLOCK_MIME_TYPE, {})
        if encoded_image := data.pop("image/png", None):
            content = base64.b64decode(encoded_image)
            address = self.publish_file(f"pictures/{sha256(content).hexdigest()[:16]}.png", content)
            alt = output.metadata.pop("image/png", {}).get("alt") or f"A plot under “{heading}”"
            anchor = f' id="figure-{block["name"]}"' if block else ""
            image = f'<a href="{address}"><img src="{address}" alt="{escape(alt)}"></a>'
            data["text/html"] = f'<div class="scrolls"{anchor}>{image}</div>'
        elif "text/markdown" in data:
            data["text/markdown"] = self.relink(data["text/markdown"], page)
        elif html := data.get("text/html"):
            if figure := re.search(' id="figure-([\\w-]+)"', html):  # its caption
                html = html.replace(figure[0], "") + self.format_downloads("figure", figure[1])
            html += self.format_downloads("table", block["name"]) if block else ""
            data["text/html"] = make_tables_scrollable(html)

    def add_notebook(self, page: str, as_paper: bool) -> None:
        notebook = nbformat.read(self.report / page, as_version=4)
        notebook.metadata.language_info.pygments_lexer = "ipython3"
        if as_paper:  # the paper as the PDF has it, without code or settings
            notebook = number_captions(notebook)
            notebook.cells = [
                cell
                for cell in notebook.cells
                if NOTEBOOK_ONLY not in cell.metadata.get("tags", [])
            ]
            if (pdf := self.report / "report.pdf").exists():
                address = self.publish_file(pdf.name, pdf.read_bytes())
                link = f'<p class="downloads"><a href="{address}">This paper as a PDF</a></p>'
                notebook.cells[0].source += f"\n\n{link}"
        else:  # the manual refers to notebooks by their numbers
            title = notebook.cells[0]
            title.source = title.source.replace("# ", f"# {Path(page).name[:2]} ", 1)
        if self.signature:
            title, _, rest = notebook.cells[0].source.partition("\n")
            signature = f'<p class="signature">Signature: {escape(self.signature)}</p>'
            notebook.cells[0].source = f"{title}\n\n{signature}\n\n{rest}"
        heading = ""
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                heading = [heading, *re.findall("(?m)^#+ (.*)", cell.source)][-1]
                cell.source = self.relink(cell.source, page)
            elif as_paper or cell.source.startswith("%%prose"):
                cell.metadata.tags = ["remove-input"]
                cell.outputs = [o for o in cell.outputs if SETTINGS not in o.get("metadata", {})]
            for output in cell.get("outputs", []):
                if "data" in output:
                    self.convert_to_html(output, page, heading)
        self.write(page, nbformat.writes(notebook))

    def add_words(self) -> None:
        """An index entry for each word makes its row the first result of a search."""
        header, *rows = Table(lexchoice.lookup()).to_rows()
        body = ([f"{{index}}`!{word}`", *cells] for word, *cells in rows)
        table = "\n".join(f"|{'|'.join(row)}|" for row in (header, ["-"] * len(header), *body))
        introduction = "`lexchoice annotate` marks these, and `lexchoice lookup` lists them."
        self.write(WORDS_PAGE, f"# The French words\n\n{introduction}\n\n{table}\n")

    def write_sources(self) -> None:
        declarations = read_declarations(self.report / "notebooks").values()
        findings = [f"notebooks/{d.path.name}" for d in declarations if d.paper]
        for page in self.notebooks:
            self.add_notebook(page, as_paper=page in findings)
        self.add_words()
        self.write(API_PAGE, format_reference())
        for page in self.manual:
            if page not in (WORDS_PAGE, API_PAGE):
                self.write(page, self.relink((CHECKOUT / page).read_text(encoding="utf-8"), page))
        sections = {
            "The replication": findings + REPLICATION_PAGES,
            "Notebooks": [page for page in self.notebooks if page not in findings],
            "Manual": [page for page in self.manual if page not in REPLICATION_PAGES],
        }
        index = self.relink((CHECKOUT / "README.md").read_text(encoding="utf-8"), "README.md")
        for caption, pages in sections.items():
            lines = ["", "```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```", ""]
            index += "\n".join(lines) if pages else ""
        self.write("index.md", index)
        self.write("conf.py", CONFIGURATION)
        for file in (CHECKOUT / "scripts" / "site").iterdir():
            self.write(f"static/{file.name}", file.read_bytes())


def main(report: Path, out: Path) -> int | str:
    if not any(report.glob("notebooks/*.ipynb")):
        return f"{report} holds no executed notebooks; run a report first."
    if out.exists() and any(out.iterdir()) and not (out / "searchindex.js").exists():
        return f"{out} holds something other than a site; choose another directory."
    with TemporaryDirectory() as temporary:
        source, built = Path(temporary, "source"), Path(temporary, "html")
        Site(report, source).write_sources()
        if build_main(["-q", "-W", "-d", f"{temporary}/doctrees", str(source), str(built)]):
            return "The site has the problems above, and was not written."
        if problems := find_problems(built):
            return "\n".join([*problems, "The site has the problems above, and was not written."])
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(built, out)
    print(f"Open {out / 'index.html'}")
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
