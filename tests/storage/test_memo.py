import pytest

from lexchoice.storage.memo import load_or_compute_items


def test_cached_items_resume_after_an_interruption(tmp_path):
    calls = []

    def compute_upper(items):
        calls.append(items)
        for item in items:
            if item == "stop":
                raise KeyboardInterrupt
            yield {item: item.upper()}

    with pytest.raises(KeyboardInterrupt):
        load_or_compute_items(tmp_path / "memo", ["a", "stop"], compute_upper)
    assert load_or_compute_items(tmp_path / "memo", ["b", "a", "b"], compute_upper) == [
        "B",
        "A",
        "B",
    ]
    assert calls[-1] == ["b"]
    (tmp_path / "memo").write_bytes(b"not a database" * 99)
    assert load_or_compute_items(tmp_path / "memo", ["a"], compute_upper) == ["A"]
