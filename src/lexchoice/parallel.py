"""Parallel execution through joblib, on this machine or on a Dask cluster, and progress bars."""

import operator
import os
import pickle
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from lexchoice.errors import LexchoiceError, get_log_stream


def track_progress[Item](
    items: Iterable[Item], label: str, total: int | None = None, delay: float = 3
) -> Iterable[Item]:
    """Wrap `items` in a progress bar that appears after `delay` seconds."""
    from tqdm import tqdm

    return tqdm(items, label, total, leave=False, file=get_log_stream(), mininterval=2, delay=delay)


def get_worker_count() -> int:
    from joblib import cpu_count

    setting = os.environ.get("LEXCHOICE_JOBS") or str(cpu_count())
    if not setting.isdecimal() or int(setting) < 1:
        raise LexchoiceError(f"LEXCHOICE_JOBS must be a whole number above 0, not {setting}.")
    return int(setting)


def get_scheduler_address() -> str | None:
    return os.environ.get("LEXCHOICE_SCHEDULER")


@contextmanager
def _configure_backend(threads: bool) -> Iterator[None]:
    """Send joblib's work where LEXCHOICE_SCHEDULER or LEXCHOICE_JOBS says."""
    from joblib import parallel_config

    if not (address := get_scheduler_address()):
        with parallel_config("threading" if threads else "loky", n_jobs=get_worker_count()):
            yield
        return
    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except ImportError:
        raise LexchoiceError('A scheduler needs the extra: pip install ".[cluster]"') from None
    except OSError, ValueError:
        raise LexchoiceError(f"No Dask scheduler answers at {address}.") from None
    with client, parallel_config(backend="dask", n_jobs=-1):
        yield


@dataclass
class _PortableCall:
    """Pickles the user's `modules` by value: a worker may lack them, or hold an older version."""

    call: partial
    modules: Collection[str]

    def __call__(self) -> Any:
        return self.call()

    def __reduce__(self) -> tuple:
        import cloudpickle

        for name in set(self.modules) & sys.modules.keys():
            cloudpickle.register_pickle_by_value(sys.modules[name])
        return pickle.loads, (cloudpickle.dumps(self.call),)


def run_parallel[Result](
    function: Callable[..., Result],
    calls: Iterable[tuple[Any, ...]],
    label: str,
    threads: bool = False,
    modules: Collection[str] = (),
    delay: float = 3,
) -> Iterator[Result]:
    """Yield `function(*call)` for each call, in order. A worker may not share our disk.

    `threads` is for work that releases the GIL; on this machine it then shares one process.
    """
    tasks = [_PortableCall(partial(function, *call), modules) for call in calls]
    if len(tasks) < 2:
        yield from track_progress(map(operator.call, tasks), label, len(tasks), delay)
        return
    from joblib import Parallel, delayed

    with _configure_backend(threads):
        results = Parallel(return_as="generator")(delayed(operator.call)(task) for task in tasks)
        yield from track_progress(results, label, len(tasks), delay)
