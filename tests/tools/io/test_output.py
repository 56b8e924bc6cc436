"""The commands' input and output, with the models replaced by an echo."""

import errno
import io
import os
import signal
import sqlite3
import sys
from pathlib import Path

import pandas as pd
import pytest

import lexchoice
from lexchoice.tools.cli import main
from lexchoice.tools.io.marked import Mark, build_marked
from lexchoice.tools.io.rows import prepare_table
from lexchoice.tools.io.texts import process_texts

TABLE = "word,sentence,probability,note\nnote,Été 书,,\n"
OLD_OUTPUT = "probability,note\n0.5,old\n"


@pytest.fixture(autouse=True)
def stub_models(monkeypatch, tmp_path):
    def echo_rows(table, model, config, **constants):
        return prepare_table(table, [], ["word", "sentence", "noun"], **constants)

    def mark_start(text):
        return build_marked(
            pd.DataFrame({"start": [0], "end": [4]}), text, "fr", [Mark(0, 4, "ok", "x")]
        )

    def mark_texts(source, model, config):
        return process_texts(source, mark_start)

    for name, call in {"sense": echo_rows, "classifier": echo_rows, "annotate": mark_texts}.items():
        monkeypatch.setitem(vars(lexchoice), name, call)
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_bytes(TABLE.encode())


def test_a_saved_csv_tells_a_spreadsheet_its_encoding(capsys):
    assert main(["sense", "in.csv"]) == main(["sense", "in.csv", "--out", "out.csv"]) == 0
    assert capsys.readouterr().out == TABLE
    assert Path("out.csv").read_bytes() == TABLE.encode("utf-8-sig")


def test_a_noun_alone_is_enough(capsys):
    assert main(["classifier", "--noun", "马"]) == 0
    assert capsys.readouterr().out == "noun,sentence\n马,\n"


def test_rows_that_are_piped_beside_a_noun_give_a_warning(monkeypatch, capsys):
    for source, has_warning in ("in.csv", True), (os.devnull, False):
        monkeypatch.setattr("lexchoice.tools.commands.STDIN", Path(source))
        assert main(["classifier", "--noun", "马"]) == 0
        assert ("add -" in capsys.readouterr().err) == has_warning


def test_a_page_is_among_the_choices_for_a_text(capsys):
    assert main(["annotate", "in.csv", "--out", "a.docx"]) == 1
    assert ".csv or .xlsx or .html" in capsys.readouterr().err


def test_no_partial_file_is_left_when_the_command_is_terminated(monkeypatch):
    Path("out.csv").write_text(OLD_OUTPUT)
    monkeypatch.setattr("shutil.copymode", lambda *_: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"):
        main(["sense", "in.csv", "--out", "out.csv"])
    assert sorted(path.name for path in Path().iterdir()) == ["earlier", "in.csv", "out.csv"]


def test_the_name_of_the_output_chooses_the_format():
    for name in "a.html", "a.xlsx":
        assert main(["annotate", "in.csv", "--out", name]) == 0
    assert "<ruby>word<" in Path("a.html").read_text("utf-8")
    assert pd.read_excel("a.xlsx", engine="openpyxl").to_dict("list") == {
        "start": [0],
        "end": [4],
        "file": ["in.csv"],
    }


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("in.csv", "is the input"),
        ("link.csv", "is the input"),
        ("a.xls", ".xlsx"),
        ("no/a", "not a writable directory"),
    ],
)
def test_a_wrong_destination_is_refused(capsys, out, message):
    Path("link.csv").hardlink_to("in.csv")
    assert main(["sense", "in.csv", "--out", out]) == 1
    assert message in capsys.readouterr().err
    assert Path("in.csv").read_bytes() == TABLE.encode()


@pytest.mark.parametrize("name", ["essay.html", "grades.csv", "grades.xlsx", "essay.txt"])
def test_a_file_that_no_command_wrote_is_not_replaced(monkeypatch, capsys, name):
    if name.endswith("xlsx"):
        pd.DataFrame({"grade": [17]}).to_excel(name)
    else:
        Path(name).write_text("<p>Ma note, et la probability.</p>")
    content = Path(name).read_bytes()
    monkeypatch.setitem(vars(lexchoice), "annotate", None)  # refused before the model runs
    assert main(["annotate", "in.csv", "--out", name]) == 1
    assert "is not lexchoice's output" in capsys.readouterr().err
    assert Path(name).read_bytes() == content


@pytest.mark.parametrize("arguments", ["sense a.csv", "sense a.xlsx", "annotate a.html"])
def test_a_rerun_backs_up_its_output_only_if_that_changes(arguments):
    command, name = arguments.split()
    Path(name).touch()
    for _ in range(2):
        assert main([command, "in.csv", "--out", name]) == 0
    assert not Path("earlier").exists()
    first = Path(name).read_bytes()
    Path("in.csv").write_text(TABLE.replace("Été", "Hiver"), "utf-8")
    assert main([command, "in.csv", "--out", name]) == 0
    assert Path("earlier/1", name).read_bytes() == first != Path(name).read_bytes()


def test_a_device_is_written_to():
    assert main(["annotate", "in.csv", "--out", os.devnull]) == 0


@pytest.mark.parametrize(
    "command", ["sense in.csv", "annotate in.csv", "lookup", "train", "export", "tables"]
)
@pytest.mark.parametrize("output_path", ["locked/new", "locked/new/deep", "in.csv/new"])
def test_an_unwritable_output_is_refused_before_the_work(monkeypatch, capsys, command, output_path):
    Path("locked").mkdir()
    # A file mode would not bind root.
    monkeypatch.setattr(os, "access", lambda path, _: Path(path).name != "locked")
    assert main([*command.split(), "--out", output_path]) == 1
    assert "not a writable directory" in capsys.readouterr().err
    assert not any(Path("locked").iterdir())


def test_a_failed_write_leaves_the_old_file(monkeypatch, capsys):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("out.csv").write_text(OLD_OUTPUT)
    monkeypatch.setattr("shutil.copymode", fail)
    assert main(["sense", "in.csv", "--out", "out.csv"]) == 1
    assert "No space" in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["earlier", "in.csv", "out.csv"]
    assert Path("out.csv").read_text() == OLD_OUTPUT


@pytest.mark.parametrize(("capacity", "status"), [(100, 0), (12, 1)])
def test_a_short_write_is_finished_or_is_an_error(monkeypatch, capacity, status):
    class Disk(io.BytesIO):
        def write(self, content):
            if self.tell() >= capacity:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(content[:4])

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(disk := Disk()))
    assert main(["sense", "in.csv"]) == status
    assert disk.getvalue() == TABLE.encode()[:capacity]


def test_a_cache_that_cannot_be_written_gives_one_line(monkeypatch, capsys):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setitem(vars(lexchoice), "sense", fail)
    assert main(["sense", "in.csv"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "lexchoice cache --prune" in line
