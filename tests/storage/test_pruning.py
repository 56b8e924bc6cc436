import os
import time

from lexchoice.storage.cache import build_once, get_entry_path
from lexchoice.storage.files import lock_path
from lexchoice.tools.cli import main


def store_entry(key, days_ago=0):
    path = build_once(
        get_entry_path("vectors", key), lambda target: target.write_bytes(bytes(10**6))
    )
    os.utime(path, (time.time() - days_ago * 86400,) * 2)
    return path


def test_only_entries_that_were_not_used_recently_are_pruned(capsys):
    old, recent, used_again = store_entry(1, 40), store_entry(2, 20), store_entry(3, 40)
    build_once(used_again, None)
    assert main(["cache", "--prune"]) == 0
    assert [path.exists() for path in (old, recent, used_again)] == [False, True, True]
    assert capsys.readouterr().out == "kind,entries,megabytes\nvectors,2,2.0\ntotal,2,2.0\n"
    main(["cache", "--prune", "10"])
    assert not recent.exists()


def test_clearing_keeps_the_users_files_and_an_entry_being_built(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXCHOICE_CACHE", str(tmp_path))
    complete, locked = store_entry(1), store_entry(2)
    user_files = [
        tmp_path / "thesis.tex",
        complete.with_name("notes.txt"),
        complete.with_name("a" * 24),
    ]
    for path in user_files:
        path.write_text("mine")
    with lock_path(locked):
        assert main(["cache", "--clear"]) == 0
    assert not complete.exists()
    assert all(path.exists() for path in (locked, *user_files))
