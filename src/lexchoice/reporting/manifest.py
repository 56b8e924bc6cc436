"""A report directory's list of files and digests, and the check of the files against it."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lexchoice import paths
from lexchoice.errors import LexchoiceError
from lexchoice.storage.files import write_atomically
from lexchoice.storage.migrations import upgrade_manifest

MANIFEST, VERSION = "manifest.json", 4
PUBLISHED = "notebooks/*.ipynb predictions/* tables/* figures/*.pdf figures/*.png report.pdf"
# What `get_results_directory` returned in this process; a cached notebook depends on these.
opened_directories: set[Path] = set()


class Manifest(NamedTuple):
    files: Mapping[str, str | None]  # what the last run wrote, and each file's SHA-256 if known
    neural: list[str]  # the tables and the files of predictions that depend on a neural network
    version: int

    def write(self, directory: Path) -> None:
        content = {"version": self.version, "files": self.files, "neural": self.neural}
        write_atomically(directory / MANIFEST, json.dumps(content, indent=1).encode() + b"\n")


def read_manifest(directory: Path) -> Manifest:
    if not (path := directory / MANIFEST).exists():
        return Manifest({}, [], VERSION)
    try:
        content = upgrade_manifest(json.loads(path.read_bytes()))
        if content["version"] > VERSION:
            raise LexchoiceError(f"{path} is from a newer lexchoice; choose another directory.")
        return Manifest(dict(content["files"]), list(content["neural"]), content["version"])
    except ValueError, KeyError, TypeError, AttributeError:
        raise LexchoiceError(f"{path} is not a report's manifest.") from None


def _compute_sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def compute_digests(directory: Path) -> dict[str, str]:
    """Of the files at the paths that a report uses."""
    files = sorted(f for pattern in PUBLISHED.split() for f in directory.glob(pattern))
    return {f.relative_to(directory).as_posix(): _compute_sha256(f) for f in files if f.is_file()}


def check_files(directory: Path, *prefixes: str) -> None:
    """Refuse a report if a file whose path begins with one of `prefixes` has changed."""
    for name, digest in read_manifest(directory).files.items():
        if digest and name.startswith(prefixes):
            if not (path := directory / name).is_file():
                raise LexchoiceError(f"{path} is missing from the report. Restore it.")
            if _compute_sha256(path) != digest:
                raise LexchoiceError(
                    f"{path} has been cut or changed since the report. Restore it."
                )


def get_results_directory(report: Path | str | None = None) -> Path:
    """The verified directory of a report's saved results; by default, of the shipped ones."""
    results = paths.RESULTS if report is None else Path(report, "predictions")
    check_files(results.parent, "predictions/")
    if not results.is_dir():
        is_report = (results.parent / MANIFEST).exists()  # version 1 saved no predictions
        advice = "its tables and PDF can be read as they are" if is_report else "run a report first"
        raise LexchoiceError(f"{results.parent} holds no saved results; {advice}.")
    opened_directories.add(results.resolve())
    return results
