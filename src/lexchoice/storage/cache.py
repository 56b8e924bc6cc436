"""Results stored on disk under a digest of their inputs, settings and code."""

import inspect
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

from xxhash import xxh3_128

from lexchoice import paths
from lexchoice.storage.code import compute_code_fingerprint
from lexchoice.storage.files import compute_file_digest, lock_path, remove_path, replace_atomically
from lexchoice.storage.fingerprint import compute_fingerprint

CHECKSUM_BYTES = 16


def mark_used(path: Path) -> None:
    """`lexchoice cache --prune` takes the modification time as the time of last use."""
    with suppress(OSError):
        os.utime(path)


def build_once(path: Path, build: Callable[[Path], object]) -> Path:
    """Unless `path` exists, have `build` write a file or directory that is moved there."""
    if not path.exists():
        with lock_path(path):
            if not path.exists():
                with replace_atomically(path, path.with_name(f".{path.name}.partial")) as partial:
                    build(partial)
    mark_used(path)
    return path


def build_verified_directory(path: Path, build: Callable[[Path], object]) -> Path:
    """As `build_once`, for a directory that is rebuilt if a file in it has changed since."""

    def compute_checksums(directory: Path) -> bytes:
        files = sorted(file for file in directory.rglob("[!.]*") if file.is_file())
        return " ".join(map(compute_file_digest, files)).encode()

    def build_with_checksums(target: Path) -> None:
        build(target)
        (target / checksums.name).write_bytes(compute_checksums(target))

    checksums = path / ".seal"
    if path.exists() and not (
        checksums.exists() and checksums.read_bytes() == compute_checksums(path)
    ):
        remove_path(path)
    return build_once(path, build_with_checksums)


def get_entry_path(kind: str, *inputs: object) -> Path:
    """The path of the cache entry of this `kind` that `inputs` determine."""
    return paths.get_cache_directory() / kind / compute_fingerprint(*inputs)[:24]


def load_or_compute[Result](path: Path, compute: Callable[[], Result]) -> Result:
    """The value stored at `path`; it is computed if it is missing or corrupt."""
    computed: list[Result] = []

    def write(target: Path) -> None:
        computed.append(compute())
        payload = pickle.dumps(computed[0], protocol=5)
        with target.open("wb") as file:
            file.writelines([xxh3_128(payload).digest(), payload])

    build_once(path, write)
    if computed:
        return computed[0]
    stored = memoryview(path.read_bytes())
    if xxh3_128(stored[CHECKSUM_BYTES:]).digest() != stored[:CHECKSUM_BYTES]:
        remove_path(path)
        return load_or_compute(path, compute)
    return pickle.loads(stored[CHECKSUM_BYTES:])


def _get_call_path(stage: Callable, args: tuple, kwargs: dict[str, Any]) -> Path:
    call = inspect.signature(stage).bind(*args, **kwargs)
    call.apply_defaults()
    code = compute_code_fingerprint(stage.__module__, stage.__name__)
    return get_entry_path(stage.__name__.lstrip("_"), code, dict(call.arguments))


def is_cached(stage: Callable, *args: object) -> bool:
    return _get_call_path(stage, args, {}).exists()


def cached[**Parameters, Result](
    stage: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Compute a function of this package once for given arguments, code and data files."""
    # Memoized now, so that it describes the running code even if the file is edited later.
    compute_code_fingerprint(stage.__module__, stage.__name__)

    @wraps(stage)
    def cached_stage(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        return load_or_compute(_get_call_path(stage, args, kwargs), lambda: stage(*args, **kwargs))

    return cached_stage
