"""What each release stored still opens. `data/releases` has a few files of each."""

import tomllib
from pathlib import Path

import pandas as pd
import pytest

import lexchoice
from lexchoice.errors import LexchoiceError
from lexchoice.evaluation import saved
from lexchoice.reporting import summaries
from lexchoice.reporting.manifest import get_results_directory
from lexchoice.reporting.publish import publish_report
from lexchoice.reporting.rebuild import one_table, rebuild_tables
from lexchoice.reporting.record import read_record
from lexchoice.reporting.verify import verify_report
from lexchoice.settings import Study, load_study

RELEASES = Path(__file__).parents[1] / "data" / "releases"
RESULTS = RELEASES / "0.2.0" / "report" / "predictions"
EACH_RELEASE = pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0"])


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_study_file_keeps_every_value(release):
    settings = tomllib.loads(
        (path := RELEASES / release / "study.toml").read_text(encoding="utf-8")
    )
    study = load_study(path).model_dump(mode="json", exclude_unset=True)
    assert {name: study[name] for name in settings} == settings


@EACH_RELEASE
def test_a_report_gives_its_tables_and_is_not_recomputed_to_be_verified(release):
    report = RELEASES / release / "report"
    assert r"\label{tab:headline}" in one_table("headline", [], report)
    with pytest.raises(LexchoiceError, match=f"has format version {release[2]}"):
        verify_report(Study(), report)


@EACH_RELEASE
def test_a_new_report_in_its_directory_backs_it_up(release, tmp_path):
    old = RELEASES / release / "report"
    directory = old.copy(tmp_path / "report")
    (tmp_path / "new" / "tables").mkdir(parents=True)
    (tmp_path / "new" / "tables" / "headline.csv").write_text("a\n1\n")
    publish_report(tmp_path / "new", directory, [])
    for file in old.glob("*/*"):
        assert (directory / "earlier/1" / file.relative_to(old)).read_bytes() == file.read_bytes()


def test_tables_of_a_report_without_and_with_predictions(tmp_path):
    with pytest.raises(LexchoiceError, match="no saved results; its tables and PDF can be read"):
        rebuild_tables(tmp_path / "out", RELEASES / "0.1.0" / "report")
    for release in "0.2.0", "0.3.0":
        report = RELEASES / release / "report"
        copy = rebuild_tables(tmp_path / release, report)
        for name in "tables/headline.csv", "tables/headline.tex", "manifest.json":
            assert (copy / name).read_bytes() == (report / name).read_bytes()


def test_a_version_4_report_gives_its_tables():
    table = one_table("french_two_way", [], RELEASES / "0.4.0" / "report")
    assert r"\label{tab:french_two_way}" in table


@pytest.mark.parametrize(
    ("release", "name"), [("0.3.0", "cognates_learners_words"), ("0.4.0", "classifiers_errors")]
)
def test_the_predictions_of_a_report_are_readable(release, name):
    results = get_results_directory(RELEASES / release / "report")
    rows = saved.read(file := results / f"{name}.parquet")
    stored = pd.read_parquet(file)
    answers = rows.loc[rows["method"] == "best", "predicted"]
    assert answers.tolist() == stored["predicted|best"].dropna().tolist()


def test_saved_results_give_the_scores_that_their_release_computed():
    rows = saved.read(RESULTS / "cognates_best.parquet")
    by_word = lexchoice.Protocol("target", "target", only="confirmed", fewest=5)
    assert lexchoice.Protocol.of(rows) == by_word
    table = lexchoice.compare(rows, "NB-K")
    best = table.iloc[1][["words", "items", "balanced accuracy", "balanced gain low", "balanced p"]]
    assert best.tolist() == pytest.approx([3, 65, 80.164141, 14.145319, 0.008381], abs=1e-6)
    assert summaries.read(RESULTS / "cognates_added.csv")["sentences"].tolist() == [2199, 2302]
    study, signature = read_record(RESULTS)
    assert (study.words[0].french, signature[-5:]) == ("pièce", "0.2.0")
