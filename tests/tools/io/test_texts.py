"""Many texts and their output directory, with the model replaced by a rule."""

import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote

import lxml.html
import pandas as pd
import pytest

import lexchoice
from lexchoice.errors import LexchoiceError
from lexchoice.tools.cli import main
from lexchoice.tools.io.marked import Mark, build_marked
from lexchoice.tools.io.texts import Document, build_titles, process_texts

CLASSIFIER_BY_NOUN = {"狗": "只", "河": "条"}


def check_by_rule(text):
    rows = [
        (
            *m.span(),
            m[0],
            "ok" if m[0] == CLASSIFIER_BY_NOUN[m[1]] else "wrong",
            CLASSIFIER_BY_NOUN[m[1]],
            m[1],
        )
        for m in re.finditer("[个只条](?=([狗河]))", text)
    ]
    frame = pd.DataFrame(rows, columns=["start", "end", "written", "verdict", "suggestion", "noun"])
    frame = frame.assign(probability=1, note="")
    return build_marked(frame, text, "zh", [Mark(*row[:2], *row[3:5]) for row in rows])


@pytest.fixture
def essays(monkeypatch, tmp_path):
    monkeypatch.setitem(
        vars(lexchoice), "check", lambda source, *_: process_texts(source, check_by_rule)
    )
    monkeypatch.chdir(tmp_path)
    Path("class/late").mkdir(parents=True)
    files = {"安 #1.txt": "一个河，两个狗", "index.txt": "一个狗，一条狗", "late/bo.txt": "一只狗"}
    for name, text in (files | {"~$lock.docx": "一个河", ".hidden": "一个河"}).items():
        Path("class", name).write_text(text, "utf-8")


def parse_page(path):
    return lxml.html.fromstring(Path(path).read_text("utf-8"))


def get_table_rows(table):
    return [[cell.text_content() for cell in row] for row in table[1:]]


def test_a_directory_gives_a_page_for_each_essay_and_an_index(essays, capsys):
    Path("class/scan.pdf").write_bytes(b"%PDF-1.7")
    for _ in range(2):  # the pages of the first run are not read as essays
        assert main(["check", str(Path("class").absolute()), "--out", "class/pages"]) == 1
        messages = capsys.readouterr().err
        assert "scan.pdf is a PDF" in messages
        assert "3 of 4 files" in messages
    index = parse_page("class/pages/index.html")
    texts = get_table_rows(index.find(".//table"))
    assert texts[1:] == [["late/bo.txt", "1", "0"], ["安 #1.txt", "2", "2"], [*texts[-1]]]
    assert "scan.pdf" in texts[-1][0]
    for link in index.iter("a"):
        page = parse_page(Path("class/pages", unquote(link.get("href"))))
        assert page.findtext(".//title") == page.findtext(".//h2") == link.text
        assert page.find(".//nav/a").get("href") == "index.html"
    files = pd.read_csv("class/pages/answers.csv")["file"].tolist()
    assert files == ["index.txt", "index.txt", "late/bo.txt", "安 #1.txt", "安 #1.txt"]
    assert not Path("class/pages/earlier").exists()


def test_several_files_give_one_table_in_their_encoding(essays, capsys):
    Path("old.txt").write_text("三条狗", "gb18030")
    Path("none.txt").write_text("hello")
    assert main(["check", "none.txt", "old.txt", "--encoding", "gb18030"]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == ["1,2,条,wrong,只,狗,1,,old.txt"]


def test_the_input_is_not_overwritten(essays, capsys):
    Path("class/a.html").write_text("一个狗", "utf-8")
    for out in "class", "class/a.html":
        assert main(["check", "class", "--out", out]) == 1
        assert "the input" in capsys.readouterr().err
    assert Path("class/a.html").read_text("utf-8") == "一个狗"


@pytest.mark.parametrize("name", ["index.html", "late-bo.html", "answers.csv"])
def test_a_users_file_in_the_output_directory_stops_the_run(essays, monkeypatch, capsys, name):
    Path("pages").mkdir()
    Path("pages", name).write_text("mine")
    monkeypatch.setitem(vars(lexchoice), "check", None)  # refused before the model runs
    assert main(["check", "class", "--out", "pages"]) == 1
    assert f"{name} exists and is not lexchoice's output" in capsys.readouterr().err
    assert [path.read_text() for path in Path("pages").iterdir()] == ["mine"]


def test_edited_pages_and_those_of_another_class_are_backed_up(essays):
    assert main(["check", "class", "--out", "pages"]) == 0
    with Path("pages/late-bo.html").open("a") as page:
        page.write("Well done!")
    before = {path.name: path.read_bytes() for path in Path("pages").iterdir()}
    Path("other/late").mkdir(parents=True)
    for name in "index.txt", "late/bo.txt":
        Path("other", name).write_text("九只河", "utf-8")
    assert main(["check", "other", "--out", "pages"]) == 0
    assert "九" in Path("pages/index_.html").read_text("utf-8")
    assert Path("pages/安 #1.html").read_bytes() == before.pop("安 #1.html")
    assert {path.name: path.read_bytes() for path in Path("pages/earlier/1").iterdir()} == before


def test_a_directory_from_release_0_3_is_reused_and_backed_up(essays):
    files = {
        "index.html": '<!DOCTYPE html>\n<html lang="en"><body><style></style>'
        '<div class="lexchoice tex2jax_ignore mathjax_ignore"><h2>Commonest errors</h2>',
        "answers.csv": "\ufeffstart,end,written,verdict,suggestion,probability,noun,note,file",
    }
    Path("pages").mkdir()
    for name, text in files.items():
        Path("pages", name).write_text(text, "utf-8")
    assert main(["check", "class", "--out", "pages"]) == 0
    assert {name: Path("pages/earlier/1", name).read_text("utf-8") for name in files} == files


def test_essays_inside_the_output_directory_are_read(essays):
    assert main(["check", "class", "--out", "class/late"]) == 0
    assert "late/bo.txt" in set(pd.read_csv("class/late/answers.csv")["file"])


def test_a_name_without_a_suffix_is_a_directory_for_one_text_too(essays):
    assert main(["check", "class/late/bo.txt", "--out", "marked"]) == 0
    assert Path("marked/bo.html").is_file()


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["/home/ana/4b/li.txt", "/tmp/bo.txt", "../x/an.txt"], ["li.txt", "bo.txt", "an.txt"]),
        (["/home/ana/4b/li.txt", "/tmp/li.txt"], ["4b/li.txt", "tmp/li.txt"]),
        (["/home/ana/li.txt", "/home/ana/late/../4b/li.txt"], ["li.txt", "4b/li.txt"]),
        (
            ["/home/ana/4a/may/li.txt", "/home/ana/4b/may/li.txt"],
            ["4a/may/li.txt", "4b/may/li.txt"],
        ),
    ],
)
def test_a_title_is_the_shortest_distinct_name(paths, expected):
    assert list(build_titles(Document(Path(path)) for path in paths).values()) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_each_essay_is_read_once_or_named(essays, monkeypatch, capsys):
    for directory in "elsewhere", "class/locked":
        Path(directory).mkdir()
    Path("elsewhere/an.txt").write_text("一个狗", "utf-8")
    for name, target in {
        "more": "../elsewhere",
        "up": "..",
        "z.txt": "index.txt",
        "lost": "x",
    }.items():
        Path("class", name).symlink_to(target)
    iterdir = Path.iterdir
    # A file mode would not bind root, so listing `locked` is made to fail in another way.
    monkeypatch.setattr(
        Path, "iterdir", lambda x: iterdir(x / "absent" if x.name == "locked" else x)
    )
    result = process_texts([Path("class"), Path("class/index.txt").absolute()], check_by_rule)
    assert [result.titles[key] for key in result.texts] == [
        "index.txt",
        "late/bo.txt",
        "more/an.txt",
        "安 #1.txt",
    ]
    assert result.left_out == ["class/locked", "class/lost"]
    assert "z.txt: it is the same file as class/index.txt" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_file_names_that_are_not_utf8(essays):
    for name in "李.txt", "王.txt":
        Path("class", os.fsdecode(name.encode("gbk"))).write_text("一个狗", "utf-8")
    assert main(["check", "class", "--out", "pages"]) == 0
    assert pd.read_csv("pages/answers.csv")["file"].nunique() == 5
    assert len(list(Path("pages").glob("*.html"))) == 6


def test_a_mapping_names_its_texts(essays):
    result = process_texts({"Li": "一个河", "../Bo": Path("class/late/bo.txt")}, check_by_rule)
    assert result[["file", "noun"]].to_numpy().tolist() == [["Li", "河"], ["../Bo", "狗"]]
    assert list(result.pages()) == ["Li.html", "Bo.html", "index.html"]


def test_paths_are_files_and_strings_are_texts(essays):
    rows = process_texts(["好", "两个狗", Path("class/late")], check_by_rule)
    assert rows["file"].tolist() == [1, str(Path("class/late/bo.txt"))]
    assert "file" not in process_texts("两个狗", check_by_rule)
    assert process_texts("请看 a.txt", check_by_rule).empty
    for source, message in [
        ("essay.docx", r"Path\('essay.docx'\)"),
        ("class/安 #1.txt", "Path"),
        (Path("absent.txt"), "absent.txt: No such file"),
        ("class", r"Path\('class'\)"),
        ("absent/", "Path"),
        (None, "not as a NoneType"),
        ([], "no text"),
    ]:
        with pytest.raises(LexchoiceError, match=message):
            process_texts(source, check_by_rule)
