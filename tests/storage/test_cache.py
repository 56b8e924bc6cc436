import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from lexchoice import paths
from lexchoice.storage.cache import build_once, build_verified_directory, cached


def make_counting_stage():
    calls = []

    @cached
    def stage(value, setting=1):
        calls.append(value)
        time.sleep(0.01)
        return len(calls)

    return stage, calls


def test_a_stage_runs_again_only_for_other_inputs():
    stage, _ = make_counting_stage()
    frame = pd.DataFrame({"a": ["x", "y"]})
    assert [stage(frame), stage(frame.copy(), setting=1)] == [1, 1]
    assert [stage(frame, 2), stage(frame[::-1]), stage(frame.add_prefix("b"))] == [2, 3, 4]


def test_a_corrupt_entry_is_recomputed():
    stage, _ = make_counting_stage()
    stage("a")
    [path] = paths.get_cache_directory().glob("stage/[0-9a-f]*")
    path.write_bytes(path.read_bytes()[:-2] + b"\x07.")
    assert stage("a") == 2


def test_two_callers_at_once_compute_once():
    stage, calls = make_counting_stage()
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(stage, "aa")) == [1, 1]
    assert calls == ["a"]


def test_an_interrupted_build_leaves_nothing(tmp_path):
    def build_and_interrupt(target):
        target.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_once(tmp_path / "result", build_and_interrupt)
    assert build_once(tmp_path / "result", lambda t: t.write_text("whole")).read_text() == "whole"


def test_a_directory_whose_file_has_changed_is_built_again(tmp_path):
    builds = []

    def build(target):
        builds.append(target.mkdir())
        (target / "weights").write_bytes(b"0123")

    for content in b"0123", b"01", b"0124":
        weights = build_verified_directory(tmp_path / "model", build) / "weights"
        assert weights.read_bytes() == b"0123"
        weights.write_bytes(content)
    assert len(builds) == 2
