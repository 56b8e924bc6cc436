"""The text that Word displays for a .docx file once all tracked changes are accepted.

Section numbers refer to ECMA-376, Part 1.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from lexchoice.errors import LexchoiceError

type Properties = dict[str, str]  # the `val` of each formatting element, by tag

MAX_ELEMENT_COUNT = 3_000_000  # limits the memory of the parsed trees
TRUE_VALUES = "1", "true", "on"
ENABLED = "[not(@val='0' or @val='false' or @val='off')]"
HIDDEN_ELEMENT_PATHS = (
    "//*[substring(name(), string-length(name()) - 7) = 'PrChange']",  # former formatting
    "//tr[trPr/del]",
    "//tc[tcPr/cellDel]",
    "//pPr[rPr/del or rPr/moveFrom]/sectPr",
    "//del[not(parent::rPr)]",
    "//moveFrom[not(parent::rPr)]",
    f"//tr[trPr/hidden{ENABLED}]//tc/*",
    "//tc[(tcPr/vMerge | tcPr/hMerge)[not(@val='restart')] or tcPr/cellMerge/@vMerge='cont']/*",
    "//*[(docPr | cNvPr)[@hidden='1' or @hidden='true']]",  # DrawingML shapes and groups
    "//*[contains(translate(@style, ' ', ''), 'visibility:hidden')]",  # VML shapes and groups
    "//phant[phantPr/show/@val[. = '0' or . = 'false' or . = 'off']]",  # equation spacers
    "//rt",  # ruby text, such as pinyin
    "//sdtPr",
    "//shd[(not(@fill) or @fill='auto' or @fill='FFFFFF') and (@val='clear' or @val='nil')]",
    "//highlight[@val='none' or @val='white']",
)
WRAPPER_TAGS = "sdt", "sdtContent", "customXml", "AlternateContent", "Choice", "Fallback"
OFFICE_NAMESPACE = re.compile(r"microsoft[.-]com|openxmlformats\.org|purl\.oclc\.org")
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
TABLE_LOOK_FLAGS = "firstRow", "lastRow", "firstColumn", "lastColumn", "noHBand", "noVBand"
HIDDEN_FIELDS = {"ASK", "PRIVATE", "RD", "SET", "TA", "TC", "XE"}
EQ_SWITCH = re.compile(r'\\\* *(?:"[^"]*"|\w+)|\\[a-zA-Z]+ ?-?\d*')
EQ_SHIFTED_ARGUMENT = re.compile(r"\\s *\\(?:up|do) ?\d*\([^()]*\)|[○□△◇]", re.IGNORECASE)


class _Relationship(NamedTuple):
    kind: str
    path: str


@dataclass
class _Field:
    """A field (§17.16) whose end has not been read. The indexes are into `_Story.pieces`."""

    start_index: int
    code: str = ""
    selected_entry: str = ""  # of a drop-down form field
    result_index: int | None = None

    def render(self, cached_result: str) -> str:
        keyword, _, arguments = self.code.strip().partition(" ")
        match keyword.upper():
            case name if name in HIDDEN_FIELDS:
                return ""
            case "FORMDROPDOWN" if self.selected_entry:
                return self.selected_entry
            case "EQ" if not cached_result:
                return _render_equation(arguments)
            case "MACROBUTTON" | "GOTOBUTTON" if not cached_result:
                return arguments.strip().partition(" ")[2].strip()
        return cached_result


def _render_equation(code: str) -> str:
    r"""Return the text of an EQ field, without the pinyin, dots or circles drawn over it.

    >>> _render_equation(r"\* jc2 \o\ad(\s\up 9(shū),书)"), _render_equation(r"\f(1,2)")
    ('书', '1/2')
    """
    separator = "/" if re.search(r"\\[fF]", code) else ""
    base_code = EQ_SHIFTED_ARGUMENT.sub("", code) if re.search(r"\\[oO]", code) else code
    base, combined = (
        separator.join(filter(None, map(str.strip, re.split("[(),;]", EQ_SWITCH.sub("", text)))))
        for text in (base_code, code)
    )
    return base or combined


@dataclass
class _Story:
    """A sequence of paragraphs: the body, a text box, a note, a header or a footer."""

    pieces: list[str] = field(default_factory=list)
    open_fields: list[_Field] = field(default_factory=list)
    text_boxes: list[str] = field(default_factory=list)  # anchored in the current paragraph

    def end_paragraph(self) -> None:
        self.pieces += ["\n", *self.text_boxes]
        self.text_boxes.clear()

    def end_field(self) -> None:
        ended = self.open_fields.pop()
        result = [] if ended.result_index is None else self.pieces[ended.result_index :]
        text = ended.render("".join(result))
        del self.pieces[ended.start_index :]
        if self.open_fields and self.open_fields[-1].result_index is None:
            self.open_fields[-1].code += text
        else:
            self.pieces.append(text)


def _get_value(element: Element, path: str, default: str = "") -> str:
    child = element.find(path)
    return default if child is None else child.get("val", "1")


def _get_properties(element: Element) -> Properties:
    """Return the run properties that `element` sets, and any shading behind its text."""
    return {
        child.tag: child.get("val", "1")
        for group in element.iterchildren("rPr", "pPr", "tcPr", "tblPr")
        for child in group
        if group.tag == "rPr" or child.tag == "shd"
    }


def _get_table_regions(
    flags: set[str], row: int, column: int, shape: tuple[int, int], band_sizes: list[int]
) -> list[str]:
    """Return the conditional formats (§17.7.6) of a cell, in increasing order of precedence."""
    top, bottom = "firstRow" in flags and row == 0, "lastRow" in flags and row == shape[0] - 1
    left = "firstColumn" in flags and column == 0
    right = "lastColumn" in flags and column == shape[1] - 1
    row_band = (row - ("firstRow" in flags)) // band_sizes[0] % 2 + 1
    column_band = (column - ("firstColumn" in flags)) // band_sizes[1] % 2 + 1
    regions = {
        "wholeTable": True,
        f"band{column_band}Vert": not ("noVBand" in flags or left or right),
        f"band{row_band}Horz": not ("noHBand" in flags or top or bottom),
        "firstRow": top,
        "lastRow": bottom,
        "firstCol": left,
        "lastCol": right,
        "nwCell": top and left,
        "neCell": top and right,
        "swCell": bottom and left,
        "seCell": bottom and right,
    }
    return [name for name, applies in regions.items() if applies]


class _Styles:
    """The style hierarchy (§17.7.2). Numbering styles format only labels, which are not read."""

    def __init__(self, root: Element) -> None:
        self.defaults = {p.tag: p.get("val", "1") for p in root.iterfind(".//rPrDefault/rPr/*")}
        self.elements = {style.get("styleId"): style for style in root.iter("style")}
        self.default_ids = {
            style.get("type", "paragraph"): style_id
            for style_id, style in self.elements.items()
            if style.get("default") in TRUE_VALUES
        }
        self.cache: dict[tuple[str, ...], Properties] = {}

    def get_chain(self, kind: str, style_id: str) -> list[Element]:
        """Return the style and those that it is based on, most specific first."""
        chain = []
        style = self.elements.get(style_id, self.elements.get(self.default_ids.get(kind, "")))
        while style is not None and style not in chain:
            chain.append(style)
            style = self.elements.get(_get_value(style, "basedOn"))
        return chain

    def resolve_style(self, kind: str, style_id: str, *table_regions: str) -> Properties:
        if (key := (kind, style_id, *table_regions)) not in self.cache:
            chain = self.get_chain(kind, style_id)[::-1]
            for region in table_regions:
                chain += [e for s in chain for e in s.iterfind(f"tblStylePr[@type='{region}']")]
            self.cache[key] = dict(item for e in chain for item in _get_properties(e).items())
        return self.cache[key]

    def resolve_cells(self, table: Element) -> Iterator[tuple[Element, Properties]]:
        style_id = _get_value(table, "tblPr/tblStyle")
        look = dict(next((element.attrib for element in table.iterfind("tblPr/tblLook")), {}))
        bitmask = int(look.get("val", "0" if look else "04A0"), 16) >> 5
        flags = {
            name
            for bit, name in enumerate(TABLE_LOOK_FLAGS)
            if look.get(name, str(bitmask >> bit & 1)) in TRUE_VALUES
        }
        sources = [table, *self.get_chain("table", style_id)]
        band_sizes = [
            int(next(filter(None, (_get_value(e, path) for e in sources)), 1)) or 1
            for path in ("tblPr/tblStyleRowBandSize", "tblPr/tblStyleColBandSize")
        ]
        rows, shading = [row.findall("tc") for row in table.iterfind("tr")], _get_properties(table)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                shape = len(rows), len(cells)
                regions = _get_table_regions(flags, row, column, shape, band_sizes)
                properties = self.resolve_style("table", style_id, *regions)
                yield cell, properties | shading | _get_properties(cell)

    def resolve_run(self, run: Element, levels: list[Properties]) -> Properties:
        """Combine direct formatting with `levels`, the table's and the paragraph's properties."""
        direct = _get_properties(run)
        levels = [*levels, self.resolve_style("character", direct.get("rStyle", ""))]
        properties = self.defaults | dict(item for level in levels for item in level.items())
        for name in {"vanish", "strike"} & properties.keys():  # toggle properties (§17.7.3)
            is_odd = sum(level.get(name) in TRUE_VALUES for level in levels) % 2
            properties[name] = "1" if is_odd else self.defaults.get(name, "0")
        return properties | direct


def _has_any(properties: Properties, *names: str) -> bool:
    return any(properties.get(name) in TRUE_VALUES for name in names)


class _WordReader:
    def __init__(self, package: ZipFile, name: str) -> None:
        self.package, self.name, self.element_count = package, name, 0
        self.note_references: list[tuple[str, str]] = []  # the tag and id of each visible one
        paths = dict(self._read_relationships("").values())
        document_path = paths.get("officeDocument", "word/document.xml")
        self.document = self._parse_part(document_path)
        self.relationships = self._read_relationships(document_path)
        self.styles = _Styles(self._parse_related_part("styles"))
        if self.document.xpath("background[@color!='FFFFFF'] | //anchor[@behindDoc='1']"):
            self.styles.defaults["shd"] = "1"

    def _parse_part(self, path: str) -> Element:
        """Parse a part without namespaces, which differ between Strict and Transitional files,
        and remove the elements that are hidden regardless of run formatting."""
        content = self.package.read(path)
        self.element_count += content.count(b"<") - content.count(b"</")
        if self.element_count > MAX_ELEMENT_COUNT:
            raise LexchoiceError(f"{self.name} has too many XML elements; split it.")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(content, parser)
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
            for key, value in element.items():
                element.set(key.rpartition("}")[2], value)
        for alternatives in list(root.iter("AlternateContent")):
            branch = next(filter(_is_supported_branch, alternatives), None)
            alternatives[:] = [] if branch is None else [branch]
        for xpath in HIDDEN_ELEMENT_PATHS:
            for element in root.xpath(xpath):
                element.getparent().remove(element)
        etree.strip_tags(root, *WRAPPER_TAGS)
        return root

    def _read_relationships(self, part_path: str) -> dict[str, _Relationship]:
        directory, file_name = posixpath.split(part_path)
        path = posixpath.join(directory, "_rels", f"{file_name}.rels")
        if path not in self.package.namelist():
            return {}
        return {
            element.attrib["Id"]: _Relationship(
                posixpath.basename(element.attrib["Type"]),
                posixpath.normpath(posixpath.join("/", directory, element.attrib["Target"]))[1:],
            )
            for element in self._parse_part(path).iter("Relationship")
        }

    def _parse_related_part(self, kind: str) -> Element:
        path = dict(self.relationships.values()).get(kind, f"word/{kind}.xml")
        return self._parse_part(path) if path in self.package.namelist() else etree.Element(kind)

    def _find_header_and_footer_paths(self) -> list[str]:
        """A section inherits each reference that it omits from the previous one (§17.10)."""
        settings = self._parse_related_part("settings")
        has_even = _get_value(settings, "evenAndOddHeaders") in TRUE_VALUES
        references: dict[tuple[str, str], str] = {}
        paths: dict[str, list[str]] = {"headerReference": [], "footerReference": []}
        for section in self.document.iter("sectPr"):
            for element in section.iterchildren(*paths):
                references[element.tag, element.get("type", "default")] = element.attrib["id"]
            is_displayed = {
                "first": _get_value(section, "titlePg") in TRUE_VALUES,
                "even": has_even,
            }
            for (tag, page_type), relationship_id in references.items():
                if is_displayed.get(page_type, True):
                    paths[tag].append(self.relationships[relationship_id].path)
        return list(dict.fromkeys(paths["headerReference"] + paths["footerReference"]))

    def read_text(self) -> str:
        body, stories = self._read_story(self.document, {}), []
        for kind in "footnote", "endnote":
            notes = {note.get("id"): note for note in self._parse_related_part(f"{kind}s")}
            for tag, note_id in dict.fromkeys(self.note_references):
                if tag == f"{kind}Reference" and note_id in notes:
                    stories.append(notes[note_id])
        stories += map(self._parse_part, self._find_header_and_footer_paths())
        lines = "".join(self._read_story(story, {}) for story in stories).split("\n")
        return (body + "\n".join(filter(str.strip, lines))).removesuffix("\n")

    def _read_story(self, root: Element, table_properties: Properties) -> str:
        story = _Story()
        self._read_children(root, story, [table_properties])
        if story.text_boxes or (story.pieces and not story.pieces[-1].endswith("\n")):
            story.end_paragraph()
        return "".join(story.pieces)

    def _read_children(self, parent: Element, story: _Story, levels: list[Properties]) -> None:
        for element in parent:
            match element.tag:
                case "p":
                    self._read_paragraph(element, story, levels[0])
                case "r":
                    self._read_run(element, story, levels)
                case "tbl":
                    shading = {"shd": "1"} if "shd" in levels[0] else {}
                    for cell, properties in self.styles.resolve_cells(element):
                        self._read_children(cell, story, [shading | properties])
                case "fldSimple":
                    index = len(story.pieces)
                    story.open_fields.append(_Field(index, element.get("instr", ""), "", index))
                    self._read_children(element, story, levels)
                    story.end_field()
                case "altChunk" | "subDoc":
                    raise LexchoiceError(f"{self.name} embeds another file. Save it again in Word.")
                case _:
                    self._read_children(element, story, levels)

    def _read_paragraph(self, paragraph: Element, story: _Story, table: Properties) -> None:
        style = self.styles.resolve_style("paragraph", _get_value(paragraph, "pPr/pStyle"))
        levels = [table, style | _get_properties(paragraph)]
        self._read_children(paragraph, story, levels)
        # A hidden or deleted paragraph mark joins two paragraphs.
        mark = self.styles.resolve_run(next(paragraph.iterchildren("pPr"), paragraph), levels)
        is_joined = _has_any(mark, "vanish", "specVanish", "del", "moveFrom")
        following = next(paragraph.itersiblings("p", "tbl"), None)
        if not is_joined or following is None or following.tag == "tbl":
            story.end_paragraph()

    def _read_run(self, run: Element, story: _Story, levels: list[Properties]) -> None:
        properties = self.styles.resolve_run(run, levels)
        is_hidden = _has_any(properties, "vanish", "strike", "dstrike")
        has_background = "shd" in properties or "highlight" in properties
        is_white = properties.get("color", "").upper() == "FFFFFF" and not has_background
        for element in run:
            if element.tag == "fldChar":
                _read_field_character(element, story)
            elif is_hidden:
                continue
            elif element.tag == "t":
                story.pieces.append(" " if is_white else element.text or "")
            elif element.tag in CHARACTERS:
                story.pieces.append(CHARACTERS[element.tag])
            elif element.tag == "instrText" and story.open_fields:
                story.open_fields[-1].code += element.text or ""
            elif element.tag in ("footnoteReference", "endnoteReference"):
                self.note_references.append((element.tag, element.get("id")))
            elif element.tag == "ruby":
                self._read_children(element, story, levels)
            elif element.tag != "rPr":  # a drawing, whose fill is assumed to be opaque
                story.text_boxes += filter(None, [self._read_story(element, {"shd": "1"})])


def _is_supported_branch(branch: Element) -> bool:
    """Word reads the first branch of `AlternateContent` whose namespaces it supports. A branch
    without text is skipped here, since its fallback may have the same content as text."""
    namespaces = [branch.nsmap.get(prefix, "") for prefix in branch.get("Requires", "").split()]
    has_text = branch.find(".//t") is not None
    return (has_text or branch.tag == "Fallback") and all(map(OFFICE_NAMESPACE.search, namespaces))


def _read_field_character(element: Element, story: _Story) -> None:
    match element.get("fldCharType"):
        case "begin":
            entries = element.xpath("ffData/ddList/listEntry/@val")
            default_index = _get_value(element, "ffData/ddList/default", "0")
            index = int(_get_value(element, "ffData/ddList/result", default_index))
            story.open_fields.append(_Field(len(story.pieces), "", "".join(entries[index:][:1])))
        case "separate" if story.open_fields:
            story.open_fields[-1].result_index = len(story.pieces)
        case "end" if story.open_fields:
            story.end_field()


def read_word(package: ZipFile, name: str) -> str:
    """Return the body with its tables and text boxes, then the notes, headers and footers."""
    return _WordReader(package, name).read_text()
