import json

import pandas as pd
import pytest

from lexchoice import paths
from lexchoice.evaluation import saved
from lexchoice.reporting import verify
from lexchoice.reporting.publish import publish_report
from lexchoice.reporting.table import Table
from lexchoice.settings import Study


@pytest.mark.parametrize(
    ("value", "error_count", "neural", "differences"),
    [
        (71.25, 0, False, 0),
        (71.26, 0, False, 2),
        (71.25, 1, False, 1),
        (72.5, 1, True, 0),
        (75.5, 0, True, 2),
        (71.25, 20, True, 1),
    ],
)
def test_verify_is_exact_except_for_neural_results(
    tmp_path, value, error_count, neural, differences
):
    def write_report(directory, value, error_count):
        frame = pd.DataFrame(
            {"gain": [value], "why": f"By {value} points.", "seconds": error_count}
        )
        Table(frame, "t").save(directory / "tables")
        rows = pd.DataFrame({"method": "m", "item": list(map(str, range(100))), "label": "FF"})
        answers = ["COG"] * error_count + ["FF"] * (100 - error_count)
        saved.write(directory / "predictions/p.parquet", rows.assign(predicted=answers))
        manifest = {"files": [], "neural": ["t", "p.parquet"] * neural}
        (directory / "manifest.json").write_text(json.dumps(manifest))
        return directory

    stored, recomputed = (
        write_report(tmp_path / "stored", 71.25, 0),
        write_report(tmp_path / "new", value, error_count),
    )
    assert len(list(verify.compare_reports(stored, recomputed))) == differences


@pytest.mark.parametrize(("old_value", "differs"), [(45.0, False), (43.0, True)])
def test_a_neural_score_on_few_items_may_move_by_a_part_of_its_interval(
    tmp_path, old_value, differs
):
    for name, value in ("stored", old_value), ("recomputed", 50.0):
        low, high = value - 10, value + 10
        text = f'a,a low,a high,b\n{value},{low},{high},"{value} [{low}, {high}]"\n'
        (tmp_path / "new" / "tables").mkdir(parents=True, exist_ok=True)
        (tmp_path / "new" / "tables" / "few.csv").write_text(text)
        publish_report(tmp_path / "new", tmp_path / name, ["few"])
    differences = verify.compare_reports(tmp_path / "stored", tmp_path / "recomputed")
    assert len(list(differences)) == 4 * differs


def test_verify_checks_the_shipped_models_of_the_default_study_with_an_empty_cache(
    tmp_path, monkeypatch
):
    Table(pd.DataFrame({"n": [1]}), "t").save(tmp_path / "tables")
    monkeypatch.setattr(verify, "run_report", lambda *_: tmp_path)

    def verify_models():
        return [paths.get_cache_directory()]

    [cache] = verify.verify_report(Study(), tmp_path, verify_models=verify_models)
    assert cache != paths.get_cache_directory()
    assert verify.verify_report(Study(seed=1), tmp_path, verify_models=verify_models) == []
