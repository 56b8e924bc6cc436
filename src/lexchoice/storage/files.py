"""File operations: digests, locks, removal and atomic writes."""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from xxhash import xxh3_128

from lexchoice.errors import log_message

SILENT_WAIT_SECONDS = 3.0


def compute_file_digest(path: Path, algorithm: Callable = xxh3_128) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()


def get_lock_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.lock")


@contextmanager
def lock_path(path: Path) -> Iterator[None]:
    """Keep other processes from writing `path` at the same time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(get_lock_path(path))
    try:
        acquired = lock.acquire(timeout=SILENT_WAIT_SECONDS)
    except Timeout:
        log_message(f"Waiting for another process, which is writing {path}")
        acquired = lock.acquire()
    with acquired:
        yield


def remove_path(path: Path) -> None:
    def make_writable(retry: Callable[[str], object], name: str, _: object) -> None:
        Path(name).chmod(stat.S_IWRITE)  # Windows will not delete git's read-only files
        retry(name)

    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, onexc=make_writable)
    path.unlink(missing_ok=True)


@contextmanager
def replace_atomically(path: Path, partial: Path) -> Iterator[Path]:
    """What is written to `partial` replaces `path`, unless the writing fails."""
    remove_path(partial)
    try:
        yield partial
        partial.replace(path)
    finally:
        remove_path(partial)


def write_atomically(path: Path, content: bytes) -> None:
    """A file that is replaced keeps its permissions, and a link to it stays a link."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".lexchoice-{os.getpid()}.partial")
    with replace_atomically(path, partial), partial.open("xb") as file:
        if path.exists():
            shutil.copymode(path, partial)
        file.write(content)


def back_up_files(directory: Path, files: Iterable[Path], subject: str) -> None:
    """Copy `files`, which are below `directory`, to its first unused `earlier/N`."""
    backup = next(path for n in count(1) if not (path := directory / "earlier" / str(n)).exists())
    for file in files:
        write_atomically(copy := backup / file.relative_to(directory), file.read_bytes())
        shutil.copymode(file, copy)
    log_message(f"{subject} is kept in {backup}.")
