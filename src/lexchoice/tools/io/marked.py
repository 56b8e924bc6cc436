"""The result of `annotate` and `check`: a table that renders as the text with each use marked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, partial
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from lexchoice.tools.io.markup import find_hidden_spans

INDEX_PAGE = "index.html"
MAX_STEM_BYTES = 200
KINDS = {
    "FF": "false friend",
    "COG": "like its English cognate",
    "unsure": "unsure",
    "note": "see the note",
    "wrong": "wrong",
    "missing": "missing",
    "extra": "not needed",
    "doubtful": "doubtful",
    "ok": "right",
}

type TextKey = str | int  # a path, a list index or a mapping key; "" for a single string


class Mark(NamedTuple):
    start: int
    end: int
    kind: str  # a key of KINDS
    label: str  # the English word, or the suggestion
    reading: str = ""  # the label's pinyin
    reason: str = ""
    category: str = ""  # the type of error, by which the class index groups marks


class ErrorRecord(NamedTuple):
    key: TextKey
    is_doubtful: bool
    category: str
    written: str
    suggestion: str
    noun: str


class Segment(NamedTuple):
    prefix: str  # the text since the previous mark
    written: str
    mark: Mark
    note_number: int  # 0 if the mark has no note


class Text(NamedTuple):
    text: str
    language: str
    marks: list[Mark]

    def split_blocks(self) -> list[tuple[list[Segment], str]]:
        """Return (segments, remaining text) pairs. A block ends with a line that has a note."""
        characters = list(self.text)  # emptied, not deleted, so that the marks' offsets hold
        for start, end in find_hidden_spans(self.text):
            characters[start:end] = [""] * (end - start)
        blocks, segments, offset, note_count, has_note = [], list[Segment](), 0, 0, False
        for mark in self.marks:
            prefix = "".join(characters[offset : mark.start])
            if has_note and "\n" in prefix:
                line_end, _, prefix = prefix.partition("\n")
                blocks.append((segments, line_end))
                segments, has_note = [], False
            if mark.reason:
                note_count, has_note = note_count + 1, True
            written = "".join(characters[max(mark.start, offset) : mark.end])
            offset = max(mark.end, offset)
            segments.append(Segment(prefix, written, mark, note_count if mark.reason else 0))
        return [*blocks, (segments, "".join(characters[offset:]))]


def _group_by_frequency(records: Iterable[object], *fields: str) -> list[tuple[object, list]]:
    """Group `records` by `fields`, largest group first. Ties keep their order of appearance."""
    groups = defaultdict(list)
    for record in records:
        groups[attrgetter(*fields)(record)].append(record)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


@cache
def _load_macros() -> Any:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup, escape

    def escape_text(value: object) -> Markup:
        if isinstance(value, Markup):
            return value
        # MathJax ignores a formula whose delimiters are in separate elements.
        return Markup(re.sub(r"[$\\]", r"<span>\g<0></span>", escape(value)).replace("\r", "&#13;"))

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=escape_text,
        undefined=StrictUndefined,
    )
    environment.filters.update(
        group_by_frequency=_group_by_frequency, shortest=partial(min, key=len)
    )
    return environment.get_template("marked.html.jinja").make_module({"KINDS": KINDS})


def build_page_names(titles: Mapping[TextKey, str]) -> dict[TextKey, str]:
    """Return a distinct file name for each title, valid on every common file system."""
    names, used_names = {}, {INDEX_PAGE}
    for key, title in titles.items():
        stem = re.sub(r"\.\w+$", "", title or f"text {key}".strip())
        stem = re.sub(r'[\x00-\x1f/\\:*?"<>|]+', "-", stem).lstrip(".-") or "text"
        stem = stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore")
        while f"{stem}.html".casefold() in used_names:
            stem += "_"
        names[key] = f"{stem}.html"
        used_names.add(names[key].casefold())
    return names


class Marked(pd.DataFrame):
    """A DataFrame with a row for each use in one or more texts.

    A notebook displays it as the marked text. Any table derived from it is a plain DataFrame.
    """

    _metadata = ["texts", "titles"]  # noqa: RUF012, the protocol of pandas
    texts: dict[TextKey, Text]
    titles: dict[TextKey, str]  # of every input, including those left out

    @property
    def left_out(self) -> list[TextKey]:
        """The path, list index or mapping key of each text that could not be answered."""
        return [key for key in self.titles if key not in self.texts]

    def _repr_html_(self) -> str:
        return str(_load_macros().fragment(self.texts, self.titles))

    def page(self) -> str:
        """Render all texts as one HTML page.

        Returns
        -------
        str
            A self-contained HTML document.
        """
        return str(_load_macros().page(self.texts, self.titles))

    def pages(self) -> dict[str, str]:
        """Render one HTML page for each text, and `index.html`, which summarises them.

        Returns
        -------
        dict of str to str
            Self-contained HTML documents by file name. They link to each other by these names.
        """
        macros, names = _load_macros(), build_page_names(self.titles)
        titles = {key: title or f"text {key}".strip() for key, title in self.titles.items()}
        pages = {
            names[key]: str(macros.page({key: text}, titles, INDEX_PAGE))
            for key, text in self.texts.items()
        }
        if "verdict" in self:
            summary = macros.error_summary(self._list_errors(), titles, names)
        else:
            uses = self[self["translation"].fillna("") != ""].fillna({"sense": ""})
            summary = macros.vocabulary(uses.groupby(["word", "translation", "sense"]))
        return pages | {INDEX_PAGE: str(macros.index(summary, self.texts, titles, names))}

    def _list_errors(self) -> list[ErrorRecord]:
        rows = self.assign(file=self.get("file", "")).fillna({"noun": ""})
        row_by_span = {(row.file, row.start, row.end): row for row in rows.itertuples()}
        return [
            ErrorRecord(
                key, kind == "doubtful", category or KINDS[kind], row.written, label, row.noun
            )
            for key, text in self.texts.items()
            for start, end, kind, label, *_, category in text.marks
            if kind != "ok" and (row := row_by_span.get((key, start, end)))
        ]


def build_marked(frame: pd.DataFrame, text: str, language: str, marks: Iterable[Mark]) -> Marked:
    """Attach `text` and its `marks` to `frame`, which has one row for each mark."""
    result = Marked(frame)
    result.texts, result.titles = {"": Text(text, language, sorted(marks))}, {"": ""}
    return result
