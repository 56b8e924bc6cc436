import io
import zipfile

import pytest

from lexchoice.errors import LexchoiceError
from lexchoice.tools.io import word
from lexchoice.tools.io.documents import read_document

OOXML = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "w": f"{OOXML}/wordprocessingml/2006/main",
    "r": f"{OOXML}/officeDocument/2006/relationships",
    "mc": f"{OOXML}/markup-compatibility/2006",
    "wp": f"{OOXML}/drawingml/2006/wordprocessingDrawing",
    "a": f"{OOXML}/drawingml/2006/main",
    "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
    "v": "urn:schemas-microsoft-com:vml",
    "x": "urn:example",
}
VANISH, STRIKE, WHITE = "<w:vanish/>", "<w:strike/>", '<w:color w:val="FFFFFF"/>'
TRACKING = 'w:id="9" w:author="A"'


def build_relationships(*relationships):
    elements = "".join(
        f'<Relationship Id="{name}" Type="{NAMESPACES["r"]}/{kind}" Target="{name}.xml"/>'
        for name, kind in relationships
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{elements}</Relationships>'


def build_docx(body, namespaces=NAMESPACES, **parts):
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in namespaces.items())
    kinds = {name: name.rstrip("0123456789") for name in parts}
    with zipfile.ZipFile(content := io.BytesIO(), "w") as package:
        package.writestr("_rels/.rels", build_relationships(("word/document", "officeDocument")))
        package.writestr("word/_rels/document.xml.rels", build_relationships(*kinds.items()))
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            tag = {"header": "hdr", "footer": "ftr"}.get(kinds.get(name), name)
            package.writestr(f"word/{name}.xml", f"<w:{tag} {declarations}>{xml}</w:{tag}>")
    return content.getvalue()


def read_lines(body, **parts):
    return read_document(build_docx(body, **parts), "a.docx").split("\n")


def build_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def build_paragraph(*contents, properties=""):
    runs = "".join(content if "<" in content else build_run(content) for content in contents)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def build_field(*code, result=None, form="", properties=""):
    def wrap_in_run(xml):
        return f"<w:r><w:rPr>{properties}</w:rPr>{xml}</w:r>"

    begin = wrap_in_run(f'<w:fldChar w:fldCharType="begin">{form}</w:fldChar>')
    instructions = "".join(
        piece if "<" in piece else wrap_in_run(f"<w:instrText>{piece}</w:instrText>")
        for piece in code
    )
    separator, end = (wrap_in_run(f'<w:fldChar w:fldCharType="{t}"/>') for t in ("separate", "end"))
    return begin + instructions + ("" if result is None else separator + build_run(result)) + end


def build_dropdown(selection, properties=""):
    entries = "".join(f'<w:listEntry w:val="{entry}"/>' for entry in "只条本")
    form = f"<w:ffData><w:ddList>{selection}{entries}</w:ddList></w:ffData>"
    return build_field("FORMDROPDOWN", form=form, properties=properties)


def build_text_box(text, attributes="", vml_style=""):
    content = f"<w:txbxContent>{build_paragraph(text)}</w:txbxContent>"
    return (
        '<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:anchor>'
        '<wp:extent cx="2000000" cy="500000"/><wp:wrapTopAndBottom/>'
        f'<wp:docPr id="1" name="b" {attributes}/><a:graphic>'
        f'<a:graphicData uri="{NAMESPACES["wps"]}"><wps:wsp><wps:spPr><a:prstGeom prst="rect"/>'
        f"<a:noFill/></wps:spPr><wps:txbx>{content}</wps:txbx><wps:bodyPr/></wps:wsp>"
        "</a:graphicData></a:graphic></wp:anchor></w:drawing></mc:Choice><mc:Fallback><w:pict>"
        f'<v:shape style="{vml_style}"><v:textbox>{content}</v:textbox></v:shape>'
        "</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )


def build_style(kind, style_id, properties="", xml="", attributes=""):
    return (
        f'<w:style w:type="{kind}" w:styleId="{style_id}" {attributes}>'
        f'<w:name w:val="{style_id}"/>{xml}<w:rPr>{properties}</w:rPr></w:style>'
    )


def build_table(rows, properties="", row_properties=(), cell_properties=()):
    """`rows` has a character per cell. The last two arguments map a row or a cell to its XML."""
    xml = f"<w:tbl><w:tblPr>{properties}</w:tblPr><w:tblGrid>"
    xml += '<w:gridCol w:w="2000"/>' * len(rows[0]) + "</w:tblGrid>"
    for row in rows:
        xml += f"<w:tr><w:trPr>{dict(row_properties).get(row, '')}</w:trPr>"
        for cell in row:
            xml += f"<w:tc><w:tcPr>{dict(cell_properties).get(cell, '')}</w:tcPr>"
            xml += f"{build_paragraph(cell)}</w:tc>"
        xml += "</w:tr>"
    return xml + "</w:tbl>"


def build_section(*references, properties=""):
    elements = "".join(
        f'<w:{name[:-1]}Reference w:type="{page_type}" r:id="{name}"/>'
        for name, page_type in references
    )
    return f"<w:sectPr>{elements}{properties}</w:sectPr>"


STYLES = (
    build_style("character", "Key", VANISH)
    + build_style("character", "Derived", xml='<w:basedOn w:val="Key"/>')
    + build_style("character", "Repeated", VANISH, '<w:basedOn w:val="Key"/>')
    + build_style("character", "Reset", '<w:vanish w:val="0"/>', '<w:basedOn w:val="Key"/>')
    + build_style("character", "Cycle", xml='<w:basedOn w:val="Cycle"/>')
    + build_style("paragraph", "Answer", VANISH)
)


def test_each_story_is_read_once_in_order():
    notes = "".join(
        f'<w:footnote w:id="{index}">{build_paragraph()}{build_paragraph(text)}</w:footnote>'
        for index, text in enumerate(["Orphelin", "Renvoi", "Supprimé", "Masqué"], 1)
    )
    paragraph = build_paragraph(
        "La no",
        '<w:r><w:footnoteReference w:id="2"/></w:r>',
        f'<w:del {TRACKING}><w:r><w:footnoteReference w:id="3"/></w:r></w:del>',
        f'<w:r><w:rPr>{VANISH}</w:rPr><w:footnoteReference w:id="4"/></w:r>',
        build_text_box("Encadré"),
        f"<w:hyperlink>{build_run('te')}</w:hyperlink>",
        f"<w:ins {TRACKING}>{build_run(' est')}</w:ins><w:r><w:noBreakHyphen/></w:r>",
        "elle",
        properties='<w:tabs><w:tab w:val="left" w:pos="9"/></w:tabs>',
    )
    assert read_lines(
        paragraph + build_table(["A"]) + build_section(("header1", "default")),
        header1=build_paragraph("En-tête"),
        footnotes=notes,
        comments=f'<w:comment w:id="1">{build_paragraph("Commentaire")}</w:comment>',
    ) == ["La note est-elle", "Encadré", "A", "Renvoi", "En-tête"]


RUN_CASES = {
    "vanish": build_run("只") + build_run("答案", VANISH),
    "strike": build_run("个", STRIKE) + build_run("条", "<w:dstrike/>") + build_run("只"),
    "strike off": build_run("只", '<w:strike w:val="0"/>'),
    "web hidden": build_run("只", "<w:webHidden/>"),
    "former format": build_run(
        "只", f"<w:rPrChange {TRACKING}><w:rPr>{VANISH}</w:rPr></w:rPrChange>"
    ),
    "moved": f"<w:moveFrom {TRACKING}>{build_run('个')}</w:moveFrom>"
    f"<w:moveTo {TRACKING}>{build_run('只')}</w:moveTo>",
    "inherited style": build_run("答", '<w:rStyle w:val="Derived"/>')
    + build_run("案", '<w:rStyle w:val="Repeated"/>')
    + build_run("只", '<w:rStyle w:val="Reset"/>'),
    "style cycle": build_run("只", '<w:rStyle w:val="Cycle"/>'),
    "direct override": build_run("只", '<w:rStyle w:val="Key"/><w:vanish w:val="false"/>'),
    "white on black": build_run("只", f'{WHITE}<w:shd w:val="clear" w:fill="000000"/>'),
    "EQ ruby": build_field(r'EQ \* jc2 \* "Font:宋体" \* hps10 \o\ad(\s\up 9(zhī),', "只", ")"),
    "EQ result": build_field(r"EQ \o\ad(\s\up 9(zhī),只)", result="只"),
    "EQ dot": build_field(r"eq \o(只,\s\do4(.))"),
    "EQ circle": r'<w:fldSimple w:instr=" eq \o\ac(○;只) "/>',
    "EQ hidden": build_field(r"EQ \x(个)", properties=VANISH) + build_field(r"EQ \x(只)"),
    "link": build_field("HYPERLINK a,b", result="只"),
    "nested field": build_field("IF ", build_field("REF a", result="个"), "= 1", result="只"),
    "SET": build_field("SET a 个", result="个") + build_run("只"),
    "macro button": build_field("MACROBUTTON NoMacro 只"),
    "unclosed field": '<w:r><w:fldChar w:fldCharType="begin"/></w:r>' + build_run("只"),
    "drop-down": build_dropdown("") + build_dropdown('<w:result w:val="1"/>', VANISH),
    "content control": '<w:sdt><w:sdtPr><w:dropDownList><w:listItem w:value="个"/></w:dropDownList>'
    f"</w:sdtPr><w:sdtContent>{build_run('只')}</w:sdtContent></w:sdt>",
    "ruby": f"<w:r><w:ruby><w:rt>{build_run('zhī')}</w:rt>"
    f"<w:rubyBase>{build_run('只')}</w:rubyBase></w:ruby></w:r>",
    "empty choice": '<w:r><mc:AlternateContent><mc:Choice Requires="wps"/>'
    "<mc:Fallback><w:t>只</w:t></mc:Fallback></mc:AlternateContent></w:r>",
    "unsupported choice": f'<mc:AlternateContent><mc:Choice Requires="x">{build_run("个")}'
    f"</mc:Choice><mc:Fallback>{build_run('只')}</mc:Fallback></mc:AlternateContent>",
    "hidden drawing": build_text_box("答案", 'hidden="1"') + build_run("只"),
    "hidden VML": '<w:r><w:pict><v:shape style="width:99pt;height:30pt;visibility: hidden">'
    f"<v:textbox><w:txbxContent>{build_paragraph('答案')}</w:txbxContent></v:textbox>"
    "</v:shape></w:pict></w:r>" + build_run("只"),
}


@pytest.mark.parametrize("runs", RUN_CASES.values(), ids=RUN_CASES)
def test_runs_are_read_as_displayed(runs):
    assert read_lines(build_paragraph("两", runs, "狗"), styles=STYLES) == ["两只狗"]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (build_dropdown('<w:result w:val="2"/><w:default w:val="1"/>'), "本"),
        (build_dropdown('<w:default w:val="1"/>'), "条"),
        (build_field(r"EQ \o(\s\up 6(小),\s\do 2(狗))"), "小狗"),
        (build_field(r"EQ \f(1,2)"), "1/2"),
        (build_run("a") + build_run("clé", WHITE) + build_run("b"), "a b"),
    ],
    ids=["selected entry", "default entry", "combined characters", "fraction", "white text"],
)
def test_replaced_text(runs, expected):
    assert read_lines(build_paragraph(runs)) == [expected]


@pytest.mark.parametrize(
    ("tag", "values", "is_visible"),
    [
        ("vanish", "---1", False),
        ("vanish", "-1--", False),
        ("vanish", "1---", False),
        ("vanish", "1-1-", False),
        ("vanish", "--10", False),
        ("vanish", "--11", True),
        ("vanish", "-11-", True),
        ("vanish", "-111", False),
        ("strike", "--11", True),
        ("dstrike", "--11", False),
        ("dstrike", "--10", True),
    ],
)
def test_toggle_properties_combine_across_style_levels(tag, values, is_visible):
    """`values` are those of the defaults and the table, paragraph and character styles."""
    defaults, *levels = ("" if v == "-" else f'<w:{tag} w:val="{v}"/>' for v in values)
    styles = (
        f"<w:docDefaults><w:rPrDefault><w:rPr>{defaults}</w:rPr></w:rPrDefault></w:docDefaults>"
    )
    for kind, properties in zip(["table", "paragraph", "character"], levels, strict=True):
        styles += build_style(kind, kind, properties, attributes='w:default="1"' * (kind[0] == "p"))
    table = build_table(["A"], '<w:tblStyle w:val="table"/>').replace(
        build_run("A"), build_run("A", '<w:rStyle w:val="character"/>')
    )
    assert read_lines(table, styles=styles) == ["A" * is_visible]


@pytest.mark.parametrize(
    ("region", "look", "expected"),
    [
        ("firstRow", 'w:firstRow="1"', "DEFGHI"),
        ("firstRow", 'w:firstRow="0"', "ABCDEFGHI"),
        ("lastRow", 'w:val="0040"', "ABCDEF"),
        ("firstCol", 'w:val="0080"', "BCEFHI"),
        ("lastCol", 'w:lastColumn="1"', "ABDEGH"),
        ("band1Horz", 'w:firstRow="1"', "ABCGHI"),
        ("band1Horz", 'w:noHBand="1"', "ABCDEFGHI"),
        ("band2Vert", 'w:noVBand="0"', "ACDFGI"),
        ("seCell", 'w:lastRow="1" w:lastColumn="1"', "ABCDEFGH"),
    ],
)
def test_conditional_table_formatting(region, look, expected):
    xml = '<w:tblPr><w:tblStyleRowBandSize w:val="1"/><w:tblStyleColBandSize w:val="1"/></w:tblPr>'
    xml += f'<w:tblStylePr w:type="{region}"><w:rPr>{VANISH}</w:rPr></w:tblStylePr>'
    styles = build_style("table", "Base", xml=xml)
    styles += build_style("table", "Quiz", xml='<w:basedOn w:val="Base"/>')
    table = build_table(["ABC", "DEF", "GHI"], f'<w:tblStyle w:val="Quiz"/><w:tblLook {look}/>')
    assert "".join(read_lines(table, styles=styles)) == expected


def test_deleted_hidden_and_merged_cells_are_omitted():
    table = build_table(
        ["AB", "CD", "EF", "GH", "IJ"],
        row_properties={"EF": f"<w:del {TRACKING}/>", "GH": "<w:hidden/>"},
        cell_properties={
            "A": '<w:vMerge w:val="restart"/>',
            "C": "<w:vMerge/>",
            "J": f"<w:cellDel {TRACKING}/>",
        },
    )
    assert read_lines(table) == list("ABDI")


def test_white_text_is_read_in_a_shaded_cell_only():
    table = build_table(["AB"], cell_properties={"A": '<w:shd w:val="clear" w:fill="003366"/>'})
    assert read_lines(table.replace("<w:rPr>", f"<w:rPr>{WHITE}")) == ["A", " "]


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        (f"<w:del {TRACKING}/>", ["两只狗", "好"]),
        (f"<w:moveFrom {TRACKING}/>", ["两只狗", "好"]),
        (VANISH, ["两只狗", "好"]),
        (VANISH + "<w:specVanish/>", ["两只狗", "好"]),
        (STRIKE, ["两", "只狗", "好"]),
    ],
    ids=["deleted", "moved", "hidden", "style separator", "struck"],
)
def test_a_hidden_paragraph_mark_joins_paragraphs(mark, expected):
    body = (
        build_paragraph("两", properties=f"<w:rPr>{mark}</w:rPr>")
        + build_paragraph("只狗")
        + build_paragraph("答案", properties='<w:pStyle w:val="Answer"/>')
        + build_paragraph("好")
    )
    assert read_lines(body, styles=STYLES) == expected


@pytest.mark.parametrize(
    ("section_properties", "settings", "expected"),
    [
        ("", "", "D"),
        ('<w:titlePg w:val="0"/>', "", "D"),
        ("<w:titlePg/>", "", "DF"),
        ("", "<w:evenAndOddHeaders/>", "DE"),
    ],
)
def test_only_enabled_headers_and_footers_are_read(section_properties, settings, expected):
    first = build_section(("header1", "default"), ("header2", "first"), ("footer1", "even"))
    body = build_paragraph("1", properties=first) + build_paragraph("2")
    body += build_section(properties=section_properties)
    texts = {"header1": "D", "header2": "F", "footer1": "E", "header3": "Unreferenced"}
    parts = {name: build_paragraph(text) for name, text in texts.items()}
    assert read_lines(body, settings=settings, **parts) == list(f"12{expected}")


def test_strict_namespaces():
    namespaces = NAMESPACES | {"w": "http://purl.oclc.org/ooxml/wordprocessingml/main"}
    body = build_paragraph("Oui", build_run("clé", '<w:rStyle w:val="Key"/>'))
    assert read_lines(body, namespaces=namespaces, styles=STYLES) == ["Oui"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (build_docx(build_paragraph("x"))[:400], "not a readable .docx"),
        (build_docx("<w:p>"), "not a readable .docx"),
        (build_docx(build_table(["A"], '<w:tblLook w:val="?"/>')), "not a readable .docx"),
        (build_docx("<w:altChunk/>"), "embeds another file"),
        (build_docx("<w:p/>" * 101), "too many XML elements"),
    ],
    ids=["truncated", "malformed", "invalid number", "altChunk", "large"],
)
def test_unreadable_documents_are_rejected(content, message, monkeypatch):
    monkeypatch.setattr(word, "MAX_ELEMENT_COUNT", 100)
    with pytest.raises(LexchoiceError, match=message):
        read_document(content, "a.docx")
