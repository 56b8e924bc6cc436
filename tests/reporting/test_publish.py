import json
import os

import pandas as pd
import pytest

from lexchoice.errors import LexchoiceError
from lexchoice.reporting import run, verify
from lexchoice.reporting.manifest import VERSION, read_manifest
from lexchoice.reporting.publish import publish_report
from lexchoice.reporting.rebuild import one_table, rebuild_tables
from lexchoice.settings import Study
from lexchoice.tools import scoring
from tests.reporting.test_run import read_files


@pytest.mark.parametrize("damage", [lambda f: f.write_text("n\n"), lambda f: f.unlink()])
def test_a_cut_or_missing_result_is_refused_by_every_reader(tmp_path, damage):
    for name in "predictions", "tables":
        (tmp_path / "staging" / name).mkdir(parents=True)
        (tmp_path / "staging" / name / "x.csv").write_text("n\n1\n")
    publish_report(tmp_path / "staging", out := tmp_path / "out", [])
    (out / "tables/x.csv").write_text("n\n")
    with pytest.raises(LexchoiceError, match=r"x\.csv has been cut"):
        one_table("x", [], out)
    (out / "tables/x.csv").write_text("n\n1\n")
    damage(out / "predictions/x.csv")
    for read in (
        lambda: rebuild_tables(tmp_path / "again", out),
        lambda: verify.verify_report(Study(), out),
        lambda: scoring.score_predictions(pd.DataFrame({"item": ["a"], "predicted": "FF"}), out),
    ):
        with pytest.raises(LexchoiceError, match=r"predictions.x\.csv (has been cut|is missing)"):
            read()


@pytest.fixture
def publish_tables(tmp_path):
    def publish(**contents):
        (tmp_path / "staging" / "tables").mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            (tmp_path / "staging" / "tables" / name).write_text(content)
        publish_report(tmp_path / "staging", tmp_path / "out", [])
        files = read_files(tmp_path / "out").items()
        return {name: text.decode() for name, text in files if "manifest" not in name}

    return publish


def test_publishing_loses_no_edit_no_larger_report_and_no_other_file(
    publish_tables, tmp_path, capsys
):
    publish_tables(a="0", b="0")
    assert publish_tables(a="1", b="1") == {"tables/a": "1", "tables/b": "1"}
    assert not capsys.readouterr().err

    (tmp_path / "out/tables/a").write_text("edited")
    assert publish_tables(a="2", b="2")["earlier/1/tables/a"] == "edited"
    assert "tables/a may have been edited" in capsys.readouterr().err

    (tmp_path / "out/tables/mine").write_text("mine")
    assert publish_tables(a="3") == {
        "tables/a": "3",
        "tables/mine": "mine",
        "earlier/1/tables/a": "edited",
        "earlier/2/tables/a": "2",
        "earlier/2/tables/b": "2",
    }
    assert "does not make 1 of the earlier report's files" in capsys.readouterr().err
    with pytest.raises(LexchoiceError, match="not from a report"):
        publish_tables(mine="ours")
    assert (tmp_path / "out/tables/mine").read_text() == "mine"


def test_a_report_with_the_first_manifest_opens_and_loses_nothing(publish_tables, tmp_path):
    old = {
        "t.csv": "word,accuracy,accuracy low,accuracy high,signature\nnote,80.0,70.0,90.0,seed 0\n",
        "t.tex": "\\caption{Old.\n{\\footnotesize (seed 0)}}\n\\label{tab:t}\n",
    }
    (tmp_path / "out/tables").mkdir(parents=True)
    for name, text in old.items():
        (tmp_path / "out/tables" / name).write_text(text)
    manifest = {"files": ["tables/t.csv", "tables/t.tex"], "neural": ["t"]}
    (tmp_path / "out/manifest.json").write_text(json.dumps(manifest))
    assert read_manifest(tmp_path / "out") == (dict.fromkeys(manifest["files"]), ["t"], 1)
    assert "80.0 {[}70.0, 90.0{]}" in one_table("t", ["accuracy"], tmp_path / "out")
    assert publish_tables(**old | {"t.tex": "new"})["earlier/1/tables/t.tex"] == old["t.tex"]

    (tmp_path / "out/manifest.json").write_text(json.dumps(manifest | {"version": VERSION + 1}))
    with pytest.raises(LexchoiceError, match="newer lexchoice"):
        publish_tables(a="")


@pytest.mark.parametrize("problem", ["read-only", "parent is a file"])
def test_an_unwritable_directory_is_refused_before_any_notebook_runs(
    tmp_path, monkeypatch, problem
):
    parent = tmp_path / "parent"
    if problem == "read-only":
        parent.mkdir(mode=0o500)
        if os.access(parent, os.W_OK):
            pytest.skip("this user ignores permissions")
    else:
        parent.touch()
    monkeypatch.delattr("lexchoice.reporting.execute.start_kernel")
    for write in lambda out: run.run_report(Study(), out), rebuild_tables:
        with pytest.raises(LexchoiceError, match=r"^Cannot write into .*parent: "):
            write(parent / "out")
