"""Whole reports, from three small notebooks that replace the real ones."""

import asyncio
import re
import shutil

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lexchoice import paths
from lexchoice.errors import LexchoiceError
from lexchoice.reporting import run
from lexchoice.reporting.declarations import Declaration
from lexchoice.reporting.execute import run_concurrently
from lexchoice.reporting.rebuild import rebuild_tables
from lexchoice.settings import Study, load_study, make_quick_study

RESULTS = {"tags": ["results"]}
SETUP = """import pandas as pd
from lexchoice.reporting.notebook import Notebook
notebook = Notebook(config, seed=seed, others=globals())"""
COMPUTE = """print("halfway there")
notebook.study.parallel[0].path.read_bytes()
rows = pd.DataFrame({"method": "m", "item": list("abcd"), "label": "FF", "predicted": ANSWERS})
notebook.save("cognates_m", rows)
examples = rows.assign(text="la note salée", start=3, end=7, target="note", fold=0, train=True)
notebook.errors(rows, examples.drop(columns=["method", "predicted"]), "m")"""
SCORE = """right = (notebook.load("cognates_m")["predicted"] == "FF").mean()
notebook.table(NAME, pd.DataFrame({"accuracy": [100 * right]}), "Scores.")"""


def write_notebook(name, *cells, first="config = None\nseed = 0"):
    first = new_code_cell(first, metadata={"tags": ["parameters"]})
    cells = [new_markdown_cell("# A title\nSee {table:headline}."), first, *cells]
    kernel = {"name": "absent", "display_name": "Absent", "language": "python"}
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": kernel}), paths.NOTEBOOKS / name
    )


def write_experiment(answers, prose="Text."):
    write_notebook(
        "23_experiment.ipynb",
        new_code_cell(SETUP),
        new_code_cell(COMPUTE.replace("ANSWERS", repr(answers.split()))),
        new_code_cell(SCORE.replace("NAME", "'scores'"), metadata=RESULTS),
        new_markdown_cell(prose),
    )


@pytest.fixture
def notebooks(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "a {braced} directory")
    paths.NOTEBOOKS.mkdir()
    write_experiment("FF FF FF COG")
    setup = SETUP.replace("seed=seed", "loads=[23], paper=True")
    paper = f"assert 'right' not in dir()\n{setup}\n" + SCORE.replace("NAME", "'headline'")
    prose = new_code_cell("%%prose\nIt is right in {right:.0%} of {{the}} rows.")
    write_notebook("10_paper.ipynb", new_code_cell(paper), prose)


def read_files(directory):
    files = filter(lambda path: path.is_file(), directory.rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in files}


def test_a_report_is_reused_rerun_and_rebuilt(notebooks, study_file, tmp_path, capfd):
    study, out = load_study(study_file, notebooks=[10]), tmp_path / "a directory"
    first = read_files(run.run_report(study, out))
    log = capfd.readouterr().err
    assert "halfway there" in log
    assert re.search(r"Finished 23_experiment.ipynb: \d+ s wall, \d+ s CPU", log)
    assert first["tables/headline.csv"].startswith(b'accuracy,signature\n75.0,"corpora: own')
    executed = nbformat.reads(first["notebooks/23_experiment.ipynb"].decode(), 4)
    assert [list(output.data) for output in executed.cells[3].outputs] == [["text/markdown"]]
    assert b"It is right in 75% of {the} rows." in first["notebooks/10_paper.ipynb"]
    assert not any(tmp_path.name.encode() in content for content in first.values())

    assert read_files(run.run_report(study, out)) == first
    assert capfd.readouterr().err.count("Reusing") == 2
    write_experiment("FF FF FF COG", prose="Edited prose.")
    assert (
        b"Edited prose." in read_files(run.run_report(study, out))["notebooks/23_experiment.ipynb"]
    )
    assert capfd.readouterr().err.count("Reusing") == 2

    write_experiment("FF FF COG COG")
    second = read_files(run.run_report(study, out))
    assert b"\n50.0," in second["tables/headline.csv"]

    (tmp_path / "seeds.fr").unlink()
    shutil.rmtree(paths.get_data_directory())
    rebuilt = read_files(rebuild_tables(tmp_path / "rebuilt", out))
    assert not paths.get_data_directory().exists()
    del rebuilt["manifest.json"]
    assert rebuilt == {k: v for k, v in second.items() if not k.startswith(("notebooks", "mani"))}
    with pytest.raises(LexchoiceError, match="holds a whole report"):
        rebuild_tables(out, out)


def test_a_custom_directory_is_run_and_an_undeclared_result_is_not_found(
    notebooks, tmp_path, monkeypatch
):
    directory, save = (
        paths.NOTEBOOKS,
        'notebook.save_summary("custom", pd.DataFrame({"n": [helper.N]}))',
    )
    (directory / "helper.py").write_text("N = 7")
    write_notebook("41_a.ipynb", new_code_cell(f"import helper\n{SETUP}\n{save}"))
    show = 'notebook.table("t", notebook.load("custom"), "Custom.")'
    write_notebook("42_b.ipynb", new_code_cell(f"{SETUP}\n{show}"))
    write_notebook(
        "40_c.ipynb", new_code_cell(SETUP.replace("seed=seed", "loads=41") + f"\n{show}")
    )
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path)
    out = run.run_report(Study(notebooks=40), tmp_path / "out", directory)
    assert (out / "tables/t.csv").read_text().startswith("n,signature\n7,")
    with pytest.raises(LexchoiceError, match="in `loads`"):
        run.run_report(Study(notebooks=[41, 42]), tmp_path / "out", directory)
    with pytest.raises(LexchoiceError, match="no notebook 11; the directory has 10, 23, 40"):
        run.run_report(Study(notebooks=11), tmp_path / "out", directory)


def test_a_setting_left_in_a_notebook_stops_a_report_and_nothing_is_written(notebooks, tmp_path):
    write_notebook("01_first.ipynb", new_code_cell(SETUP), first="config = None\nseed = 1")
    with pytest.raises(LexchoiceError, match=r"^A report .*default.* \(01_first.ipynb, cell 3\)$"):
        run.run_report(Study(notebooks=[1]), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_only_the_default_study_writes_the_committed_reports():
    reports = paths.CHECKOUT / "reports"
    assert run.choose_destination(Study(), reports) == reports
    assert (
        run.choose_destination(Study(), reports, is_complete=False).parent
        == paths.CHECKOUT / "build"
    )
    for study in Study(corpora="packaged"), Study(seed=1):
        assert run.choose_destination(study, reports).parent == paths.CHECKOUT / "build"


def test_a_quick_run_keeps_the_corpora_and_encoder_that_a_study_names(study_file):
    study = load_study(study_file, french_encoder="our/model")
    small = make_quick_study(study)
    assert small != study
    assert (small.french_encoder, small.words) == ("our/model", study.words)
    assert small.get_all_corpora() == study.get_all_corpora()


def test_a_missing_glyph_in_the_prose_is_refused_before_any_notebook_runs(
    notebooks, tmp_path, monkeypatch
):
    write_notebook("01_first.ipynb", new_markdown_cell("# ཀ"))
    monkeypatch.delattr("lexchoice.reporting.execute.start_kernel")
    with pytest.raises(LexchoiceError, match="PDF cannot be built"):
        run.run_report(Study(notebooks=[1]), tmp_path / "out")


def test_exiting_fails_the_report_and_stops_the_other_kernel(notebooks, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXCHOICE_JOBS", "2")
    write_notebook("01_exits.ipynb", new_code_cell("import sys\nsys.exit()"))
    write_notebook("02_waits.ipynb", new_code_cell("import time\ntime.sleep(3600)"))
    with pytest.raises(LexchoiceError, match=r"^SystemExit.*\(01_exits.ipynb, cell 3\)$"):
        run.run_report(Study(notebooks=[1, 2]), tmp_path / "out")
    assert not any("ipykernel_launcher" in c.cmdline() for c in psutil.Process().children())


def test_the_rerun_check_finds_a_variable_that_a_later_cell_rebinds(
    notebooks, tmp_path, monkeypatch
):
    cells = [new_code_cell(code, metadata=RESULTS) for code in ("score = 70", "score + 1")]
    write_notebook("01_rebinds.ipynb", *cells, new_code_cell("score = 90"))
    write_notebook("02_sound.ipynb", *cells, new_code_cell("trial_score = 90"))
    run.run_report(Study(notebooks=[1]), tmp_path / "out")  # cached, but unchecked
    monkeypatch.setenv("LEXCHOICE_RERUN", "1")
    run.run_report(Study(notebooks=[2]), tmp_path / "out")
    with pytest.raises(LexchoiceError, match=r"another output \(01_rebinds.ipynb, cell 4\)"):
        run.run_report(Study(notebooks=[1]), tmp_path / "out")


def test_a_notebook_runs_again_only_if_something_that_it_used_changed(
    notebooks, tmp_path, monkeypatch, capfd
):
    def is_run(edited_module=""):
        monkeypatch.setattr(
            run, "compute_code_fingerprint", lambda name: str(name == edited_module)
        )
        run.run_report(Study(notebooks=[1]), tmp_path / "out")
        return "Running" in capfd.readouterr().err

    (helper := paths.NOTEBOOKS / "helper.py").write_text("N = 7")
    (results := tmp_path / "other" / "predictions").mkdir(parents=True)
    code = f"""import helper, lexchoice.labels
from lexchoice.reporting.manifest import get_results_directory
get_results_directory({str(results.parent)!r});"""
    write_notebook("01_first.ipynb", new_code_cell(code))
    assert is_run()
    assert not is_run("lexchoice.learners.c45")
    helper.write_text("N = 80")
    assert is_run()
    (results / "scores.csv").write_text("n")
    assert is_run()
    assert is_run("lexchoice.labels")


def test_the_schedule_follows_dependencies_and_starts_long_chains_first(tmp_path):
    loads = {1: (), 2: (), 3: (), 4: (1,), 5: (2, 3, 4)}
    declarations = {n: Declaration(path=tmp_path, loads=loads[n], neural=n == 2) for n in loads}
    started, running, concurrency = [], set(), []

    async def run_notebook(number, declaration):
        assert set(declaration.loads) <= set(started) - running
        started.append(number)
        running.add(number)
        concurrency.append(len(running))
        await asyncio.sleep(0)
        running.remove(number)

    run_concurrently(run.schedule_notebooks(declarations, run_notebook, kernel_count=2))
    assert (started, max(concurrency)) == ([1, 2, 4, 3, 5], 2)


def test_two_notebooks_that_declare_one_result_are_refused(notebooks, tmp_path):
    for name in "01_first.ipynb", "02_copy.ipynb":
        write_notebook(name, new_code_cell('study=Notebook(config, saves=["mine"])'))
    with pytest.raises(LexchoiceError, match=r"01_first.ipynb and 02_copy.ipynb both save `mine`"):
        run.run_report(Study(notebooks=[1, 2]), tmp_path / "out")
    write_notebook("01_first.ipynb", new_code_cell("Notebook(config, saves=names)"))
    with pytest.raises(LexchoiceError, match="literal values"):
        run.run_report(Study(notebooks=[1]), tmp_path / "out")
