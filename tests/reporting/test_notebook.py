"""`Notebook` in an IPython shell, as in JupyterLab."""

import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import lexchoice
from lexchoice import paths
from lexchoice.errors import LexchoiceError
from lexchoice.reporting import summaries
from lexchoice.reporting.notebook import Notebook
from lexchoice.reporting.record import make_record, read_record, write_record
from lexchoice.settings import Study, load_study

PARAMETERS = "config = None\nthreshold = 0.85\n"
SETUP = """from lexchoice.reporting.notebook import Notebook
notebook = Notebook(config, threshold=threshold, others=globals())"""


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Runs cells and then starts a Notebook. `lab.outputs` collects the HTML."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr(paths, "RESULTS", tmp_path / "committed")
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))

    def run(*cells, setup=SETUP):
        shell.user_ns.pop("notebook", None)
        for cell in (*cells, setup):
            shell.run_cell(cell, store_history=True)
        return shell.user_ns.get("notebook")

    run.outputs, run.shell = [], shell
    shell.display_pub.publish = lambda data, **_: run.outputs.append(data["text/html"])
    yield run
    InteractiveShell.clear_instance()


def test_any_setting_applies_and_the_study_file_overrides_a_default(lab, tmp_path):
    study = lab(PARAMETERS + "seed = 3\nfolds = 5\nk_choices = 7").study
    assert (study.seed, study.folds, study.threshold, study.k_choices) == (3, 5, 0.85, (7,))
    assert "<b><code>folds = 5</code> (changed)</b>; <code>threshold = 0.85<" in lab.outputs[-1]
    assert lab("later = 'a variable'").study.seed == 3
    (file := tmp_path / "study.toml").write_text("threshold = 0.9")
    assert lab(f"config = {str(file)!r}").study.threshold == 0.9
    assert lab("threshold = 0.95").study.threshold == 0.95


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([PARAMETERS + "treshold = 0.95"], "Did you mean `threshold`?"),
        ([PARAMETERS, "# Parameters\ntreshold = 0.9\n"], "Did you mean `threshold`?"),
        ([PARAMETERS + "treshold = None"], "Did you mean `threshold`?"),
        ([PARAMETERS + "threshold = 7"], "less than 1"),
    ],
)
def test_a_wrong_setting_gives_one_line(lab, capsys, cells, message):
    assert lab(*cells) is None
    [line] = capsys.readouterr().out.strip().splitlines()
    assert message in line
    assert lab(PARAMETERS).study == Study()


def test_a_frame_shows_its_sentences_whole_and_on_the_left(lab):
    lab(PARAMETERS)
    sentence = "une très longue phrase " * 20 + "<fin>"
    bundle, _ = lab.shell.display_formatter.format(pd.DataFrame({"text": [sentence]}))
    assert f'<td style="text-align:left">{sentence[:-5]}&lt;fin&gt;</td>' in bundle["text/html"]


def test_results_of_other_settings_are_never_mixed_in(lab):
    paths.RESULTS.mkdir()
    summaries.write(paths.RESULTS / "cognates_x.csv", pd.DataFrame({"from": ["committed"]}))
    default, changed = lab(PARAMETERS), lab(PARAMETERS + "seed = 1")
    assert not changed.has("cognates_x")
    with pytest.raises(
        LexchoiceError, match="run the notebook that saves it with the same settings"
    ):
        changed.load("cognates_x")
    changed.save_summary("cognates_x", pd.DataFrame({"from": ["seed 1"]}))
    assert lab(PARAMETERS + "seed = 1").load("cognates_x")["from"].item() == "seed 1"
    assert default.load("cognates_x")["from"].item() == "committed"
    default.save_summary("cognates_x", pd.DataFrame({"from": ["the lab"]}))
    assert default.load("cognates_x")["from"].item() == "the lab"


def test_a_run_with_other_settings_keeps_the_tables_of_the_last(lab):
    for threshold in 0.85, 0.9, 0.95:
        lab(PARAMETERS, f"threshold = {threshold}").table("t", pd.DataFrame({"x": [threshold]}), "")
    assert {pd.read_csv(f)["x"].item() for f in paths.get_output_directory().rglob("t.csv")} == {
        0.85,
        0.9,
        0.95,
    }


def test_local_results_are_loaded_all_or_not_at_all(lab, tmp_path, monkeypatch):
    paths.RESULTS.mkdir()
    names = ["first", "second"]
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path)
    cells = [nbformat.v4.new_code_cell(f"Notebook(saves={names})")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "02_saves.ipynb")
    for name in names:
        summaries.write(paths.RESULTS / f"{name}.csv", pd.DataFrame({"from": ["committed"]}))
    for name in names:
        reader = lab(PARAMETERS, setup=SETUP.replace("others", "loads=[2], others"))
        assert "reads the committed results" in lab.outputs[-1]
        assert {reader.load(each)["from"].item() for each in names} == {"committed"}
        lab(PARAMETERS).save_summary(name, pd.DataFrame({"from": ["local"]}))
    reader = lab(PARAMETERS, setup=SETUP.replace("others", "loads=[2], others"))
    assert "reads the results that you saved" in lab.outputs[-1]
    assert {reader.load(name)["from"].item() for name in names} == {"local"}


def test_detail_is_shown_in_part_and_written_whole_as_csv_only(lab):
    lab(PARAMETERS).table("words", pd.DataFrame({"n": range(9)}), "Words.", show=2)
    assert lab.outputs[-1].count("<td") == 2
    [file] = paths.get_output_directory().glob("tables/*")
    assert pd.read_csv(file)["n"].tolist() == list(range(9))
    with pytest.raises(LexchoiceError, match="cannot name a file"):
        Notebook().table("a/b", pd.DataFrame(), "")


def test_a_saved_study_holds_no_path_and_opens_without_its_corpora(study_file, tmp_path):
    record = make_record(load_study(study_file, seed=7))
    write_record(record, tmp_path)
    assert tmp_path.name not in (tmp_path / "study.json").read_text(encoding="utf-8")
    (tmp_path / "seeds.fr").unlink()
    study, signature = read_record(tmp_path)
    assert (signature, study.seed, study.words) == (record.signature, 7, record.study.words)
    assert (study.describe_corpus_set(), study.parallel[0].path.name) == (
        "own, sampled",
        "seeds.fr",
    )
    write_record(make_record(Study()), tmp_path)
    assert dict(read_record(tmp_path).study) == dict(Study())


def test_a_used_kernel_reads_the_parameters_as_a_fresh_one(lab, capsys):
    assert lab(PARAMETERS + "folds = 5").study.folds == 5
    assert lab(PARAMETERS).study == Study()
    assert lab(PARAMETERS + "min_cuont = 2") is None
    assert "Did you mean `min_count`?" in capsys.readouterr().out


def test_a_comprehension_variable_is_no_parameter(lab):
    assert lab(PARAMETERS + "costs = [2.0**power for power in (0, 1)]").study.costs == (1, 2)


def test_variables_of_other_cells_are_neither_settings_nor_deleted(lab):
    assert (
        lab("phrase = 'la note'\nrounds = 9", "invalid(", PARAMETERS, "seed = 4").study == Study()
    )
    assert lab.shell.user_ns["phrase"] == "la note"


def test_a_notebook_with_own_parameters_may_add_more(lab):
    paths.RESULTS.mkdir()
    setup = SETUP.replace("others", "own={'depth': depth}, others")
    for leaves in 10, 20:
        notebook = lab(f"{PARAMETERS}depth = 1\nleaves = {leaves}", setup=setup)
        assert not notebook.has("size")
        notebook.save_summary("size", pd.DataFrame({"n": [leaves]}))
    assert lab(f"{PARAMETERS}depth = 1\ntreshold = 0.9", setup=setup) is None
    assert lab(f"{PARAMETERS}depth = 1", "# Parameters\ndeph = 2\n", setup=setup) is None


@pytest.mark.parametrize("files", [("a.ipynb", "b.ipynb"), ("", "")], ids=["named", "unnamed"])
def test_two_copies_of_a_notebook_keep_their_own_results(lab, monkeypatch, files):
    copies = []
    for index, file in enumerate(files):
        monkeypatch.setenv("JPY_SESSION_NAME", file)
        copies.append(Notebook(own={"depth": 1}))
        copies[-1].save_summary("mine", pd.DataFrame({"n": [index]}))
    assert [copy.load("mine")["n"].item() for copy in copies] == [0, 1]
    assert len([*paths.get_output_directory().rglob("mine.csv")]) == len(set(files))


def test_an_undeclared_result_is_refused(lab):
    Notebook(saves=["a"]).save_summary("a", pd.DataFrame())
    with pytest.raises(LexchoiceError, match="`b` is not declared"):
        Notebook(saves=["a"]).save_summary("b", pd.DataFrame())


def test_the_setup_cell_of_the_template_imports_no_scikit_learn():
    first, setup = nbformat.read(paths.NOTEBOOKS / "template.ipynb", 4).cells[1:3]
    check = "import sys\nassert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"{first.source}\n{setup.source}\n{check}"], check=True)


@pytest.mark.parametrize("baseline", ["NB-K", "baseline"])
def test_the_table_of_the_template_follows_its_methods(lab, monkeypatch, baseline):
    items = pd.DataFrame({"item": list("abcd"), "document": list("abcd"), "label": list("xxyy")})

    def predict(methods, _):
        return pd.concat(items.assign(method=m, predicted="x", test="t") for m in methods)

    def add_saved(predictions):
        return pd.concat([predictions, predict([baseline, "another"], None)])

    monkeypatch.setitem(vars(lexchoice), "examples", lambda *_: items)
    monkeypatch.setitem(vars(lexchoice), "evaluate", predict)
    monkeypatch.setitem(vars(lexchoice), "beside_saved", add_saved)
    cells = nbformat.read(paths.NOTEBOOKS / "template.ipynb", 4).cells
    code = [c.source.replace('"mine": ', '"renamed": ') for c in cells if c.cell_type == "code"]
    lab(*code, setup="")
    [file] = paths.get_output_directory().rglob("tables/mine.csv")
    assert pd.read_csv(file)["method"].tolist() == ["renamed", baseline]


def test_a_table_that_is_shown_again_is_not_written(lab):
    lab(PARAMETERS).table("scores", pd.DataFrame({"n": [7]}), "Scores.", save=False)
    assert ">7</td>" in lab.outputs[-1]
    assert not list(paths.get_output_directory().glob("tables/*"))
