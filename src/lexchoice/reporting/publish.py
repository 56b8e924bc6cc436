"""Moving a finished run into its directory, without losing anything that was there."""

import shutil
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryFile

from lexchoice.errors import LexchoiceError
from lexchoice.reporting.manifest import MANIFEST, VERSION, Manifest, compute_digests, read_manifest
from lexchoice.storage.files import back_up_files, write_atomically


def check_output_directory(directory: Path, names: Collection[str]) -> None:
    """Refuse a directory that cannot be written, or in which one of `names` is a user's file."""
    for name in "", "tables", "figures", "predictions", "notebooks":
        target = directory.absolute() / name
        ancestor = next(p for p in (target, *target.parents) if p.exists(follow_symlinks=False))
        try:
            TemporaryFile(dir=ancestor).close()
        except OSError as error:
            raise LexchoiceError(f"Cannot write into {ancestor}: {error.strerror}.") from None
    report_files = read_manifest(directory).files
    for name in names:
        if (path := directory / name).exists() and name not in report_files:
            raise LexchoiceError(f"{path} is not from a report; choose another directory.")


def publish_report(
    staging: Path, directory: Path, neural: Collection[str], version: int = VERSION
) -> None:
    """Each file is replaced atomically. If this is interrupted, the next run completes it."""
    new = compute_digests(staging)
    check_output_directory(directory, new)
    recorded = read_manifest(directory).files
    old = {name: digest for name, digest in compute_digests(directory).items() if name in recorded}
    edited = [name for name, digest in old.items() if digest not in (recorded[name], new.get(name))]
    if dropped := old.keys() - new.keys():
        reason = f"This run does not make {len(dropped)} of the earlier report's files"
        back_up_files(
            directory, map(directory.joinpath, [*old, MANIFEST]), f"{reason}, so that report"
        )
    elif edited:
        names = ", ".join(edited[:5]) + (f" and {len(edited) - 5} more" if edited[5:] else "")
        reason = f"{names} may have been edited since the last run"
        back_up_files(directory, map(directory.joinpath, edited), f"{reason}. A copy")

    Manifest(new | old, sorted(neural), version).write(directory)
    for name in new:
        write_atomically(directory / name, (staging / name).read_bytes())
    for name in dropped:
        (directory / name).unlink()
    Manifest(new, sorted(neural), version).write(directory)
    shutil.rmtree(staging)
