"""The size of the cache, and the removal of old entries."""

import os
import re
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from lexchoice import paths
from lexchoice.storage.files import get_lock_path, remove_path

# An entry, or a temporary file of its build.
ENTRY_FILE = re.compile(r"\.?([0-9a-f]{24})(?:\.lock|\.partial|-journal)?")
SECONDS_PER_DAY = 24 * 60 * 60


def _find_entries() -> dict[Path, list[Path]]:
    """Each entry's files. In a directory that the user chose, an entry must have our lock file."""
    entries = defaultdict(list)
    for path in sorted(paths.get_cache_directory().glob("*/*")):
        if match := ENTRY_FILE.fullmatch(path.name):
            entries[path.with_name(match[1])].append(path)
    if os.environ.get("LEXCHOICE_CACHE"):
        return {entry: files for entry, files in entries.items() if get_lock_path(entry) in files}
    return entries


def _count_bytes(files: list[Path]) -> int:
    return sum(f.lstat().st_size for path in files for f in (path, *path.rglob("*")) if f.is_file())


def get_entry_sizes() -> dict[str, list[int]]:
    """For each kind of entry, the size of each in bytes."""
    sizes = defaultdict(list)
    for entry, files in _find_entries().items():
        if size := _count_bytes(files):
            sizes[entry.parent.name].append(size)
    return dict(sizes)


def prune_cache(days: float) -> int:
    """Remove the entries that are unused for `days` and not locked. Returns the bytes freed."""
    freed_bytes = 0
    for entry, files in _find_entries().items():
        lock = get_lock_path(entry)
        last_use = max((file.lstat().st_mtime for file in files if file != lock), default=0)
        if not days or time.time() - last_use > days * SECONDS_PER_DAY:
            with suppress(Timeout):
                with FileLock(lock, timeout=0):
                    freed_bytes += _count_bytes(files)
                    for file in set(files) - {lock}:
                        remove_path(file)
                lock.unlink(missing_ok=True)
    return freed_bytes
