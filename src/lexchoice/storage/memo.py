"""Expensive results cached item by item, so that only new items are computed."""

import hashlib
import pickle
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from lexchoice.storage.cache import mark_used
from lexchoice.storage.files import lock_path, remove_path

type Batches[Item, Result] = Iterable[dict[Item, Result]]


def load_or_compute_items[Item, Result](
    path: Path, items: Sequence[Item], compute: Callable[[list[Item]], Batches[Item, Result]]
) -> list[Result]:
    """The result for each item. Each batch is saved as it comes, so a killed run resumes.

    An item's key is the digest of its `repr`.
    """
    keys = {item: hashlib.sha256(repr(item).encode()).digest() for item in items}
    with lock_path(path):
        try:
            results = _load_results(path, keys)
        except sqlite3.DatabaseError, pickle.UnpicklingError:
            remove_path(path)
            results = _load_results(path, keys)
        if missing := [item for item in keys if item not in results]:
            with closing(sqlite3.connect(path)) as database:
                for batch in compute(missing):
                    rows = [(keys[item], pickle.dumps(result)) for item, result in batch.items()]
                    with database:
                        database.executemany("insert into results values (?, ?)", rows)
                    results |= batch
        mark_used(path)
    return [results[item] for item in items]


def _load_results[Item](path: Path, keys: dict[Item, bytes]) -> dict:
    with closing(sqlite3.connect(path)) as database:
        database.execute("create table if not exists results (key blob primary key, result blob)")
        return {
            item: pickle.loads(result)
            for item, key in keys.items()
            for (result,) in database.execute("select result from results where key = ?", (key,))
        }
