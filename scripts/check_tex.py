"""Compile every table of a report inside a two-column paper: `python scripts/check_tex.py DIR`.

Each table gets only the preamble that its comment names.
"""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from lexchoice.reporting.table import PREAMBLE_COMMENT

PROBLEM = re.compile(r"^(?:!|Missing character|Overfull \\hbox|.*Float too large).*", re.MULTILINE)


def write_papers(tables: list[Path], directory: Path) -> list[Path]:
    """Write one document for each distinct preamble."""
    bodies, papers = defaultdict[str, str](str), []
    for table in tables:
        preamble = table.read_text(encoding="utf-8").partition(PREAMBLE_COMMENT)[2].split("\n")[0]
        bodies[preamble] += f'\\input{{"{table.as_posix()}"}}\\clearpage\n'
    directory.mkdir(parents=True, exist_ok=True)
    for number, (preamble, body) in enumerate(bodies.items(), 1):
        lines = r"\documentclass[twocolumn]{article}", preamble, r"\begin{document}", body
        papers.append(paper := directory / f"paper-{number}.tex")
        paper.write_text("\n".join(lines) + "\\end{document}\n", encoding="utf-8")
    return papers


def main(report: Path) -> str | None:
    tables = sorted(report.resolve().glob("tables/*.tex"))
    if not tables:
        return f"{report} holds no tables."
    for paper in write_papers(tables, directory := Path("build/tex")):
        command = ["xelatex", "-interaction=nonstopmode", paper.name]
        status = subprocess.run(command, cwd=directory, stdout=subprocess.DEVNULL).returncode
        log = paper.with_suffix(".log")
        problems = PROBLEM.findall(log.read_text(encoding="utf-8", errors="replace"))
        if status or problems:
            return "\n".join([*problems, f"See {log}."])
    print(f"{len(tables)} tables compile; the PDFs are in {directory}.")
    return None


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
