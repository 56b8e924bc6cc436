"""Writing a command's result to standard output or to files, without losing existing files."""

import codecs
import os
import re
import sys
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from lexchoice.decoding import ZIP
from lexchoice.errors import LexchoiceError
from lexchoice.storage.csv_files import format_csv
from lexchoice.storage.files import back_up_files, write_atomically
from lexchoice.tools.io.workbooks import SHEET_NAME, UNREADABLE_ERRORS, format_xlsx

SUFFIXES = {"csv": (".csv", ".xlsx", ".txt", ""), "html": (".html", ".htm")}
# The output of every release is recognised by its content, so no manifest is needed.
PAGE_SIGNATURE = b'</style><div class="lexchoice '
HEADER_SIGNATURES = (
    {b"probability", b"note"},
    {b"classifier", b"in_dictionary"},
    {b"word", b"COG", b"FF"},
    {b"word", b"sense", b"translation"},
)


def is_output(path: Path) -> bool:
    """Return whether `path` is a page or a table that a command wrote, edited since or not."""
    try:
        with path.open("rb") as file:
            head = file.read(2**16)
            if head.startswith(ZIP):
                with zipfile.ZipFile(file) as package:
                    workbook = package.open("xl/workbook.xml").read(2**16)
                return re.findall(rb'<sheet [^>]*?name="(.*?)"', workbook) == [SHEET_NAME.encode()]
    except (OSError, *UNREADABLE_ERRORS):
        return False
    header = head.removeprefix(codecs.BOM_UTF8).partition(b"\n")[0]
    columns = set(re.split(rb'[,;"\r]', header))
    return PAGE_SIGNATURE in head or any(names <= columns for names in HEADER_SIGNATURES)


def check_writable(path: Path, create_parents: bool = False) -> None:
    """Raise unless the file `path` can be created or replaced."""
    directory = path.resolve().parent
    while create_parents and not directory.exists() and directory != directory.parent:
        directory = directory.parent
    if path.is_dir() or (path.exists() and not os.access(path, os.W_OK)):
        raise LexchoiceError(f"Cannot write {path}: it is a directory, or is read-only.")
    if not (_is_stream(path) or (directory.is_dir() and os.access(directory, os.W_OK | os.X_OK))):
        raise LexchoiceError(f"Cannot write in {directory}: it is not a writable directory.")


def _check_replaceable(path: Path) -> None:
    if path.is_file() and path.stat().st_size and not is_output(path):
        raise LexchoiceError(f"{path} exists and is not lexchoice's output. Choose another --out.")


def check_result_file(
    path: Path, suffixes: Sequence[str], inputs: Iterable[os.stat_result]
) -> None:
    """Raise unless `path` has one of `suffixes`, is none of `inputs`, and may be written."""
    if path.suffix.lower() not in suffixes:
        expected = [suffix for suffix in (".csv", ".xlsx", ".html") if suffix in suffixes]
        raise LexchoiceError(f"The name {path.name} must end in {' or '.join(expected)}.")
    if path.is_file() and any(os.path.samestat(path.stat(), status) for status in inputs):
        raise LexchoiceError(f"{path} is the input. Give --out another name.")
    check_writable(path)
    _check_replaceable(path)


def check_directory(
    directory: Path, names: Iterable[str] = (), create_parents: bool = True
) -> None:
    """Raise unless `directory` is writable or can be created, and `names` may be written in it."""
    check_writable(directory / ".lexchoice" if directory.exists() else directory, create_parents)
    for path in filter(Path.exists, (_join_name(directory, name) for name in names)):
        check_writable(path)
        _check_replaceable(path)


def write_result(result: pd.DataFrame | str, path: Path | None = None) -> None:
    """Write text as it is, and a table as CSV or, if `path` ends in .xlsx, as a workbook."""
    try:
        if path is None:
            _write_stdout(_encode_result(result, None))
        elif _is_stream(path):
            path.write_bytes(_encode_result(result, path))
        else:
            write_files(path.parent, {path.name: result})
    except BrokenPipeError:
        pass  # the reader, such as `head`, has closed the pipe
    except OSError as error:
        raise LexchoiceError(f"Cannot write {path or 'the output'}: {error.strerror}.") from None


def write_files(directory: Path, results: Mapping[str, pd.DataFrame | str]) -> None:
    """Write `results` by file name, after copying each file that changes to `earlier/N`."""
    contents, changed = {}, []
    for name, result in results.items():
        _check_replaceable(path := _join_name(directory, name))
        contents[path] = _encode_result(result, path)
        if path.is_file() and path.read_bytes() not in (b"", contents[path]):
            changed.append(path)
    if changed:
        back_up_files(directory, changed, "The earlier version of each changed file")
    for path, content in contents.items():
        write_atomically(path, content)


def _join_name(directory: Path, name: str) -> Path:
    """Encode `name` as UTF-8 even in an ASCII locale."""
    return directory / os.fsdecode(name.encode(errors="surrogateescape"))


def _is_stream(path: Path) -> bool:
    """Return whether `path` is a pipe or a device, which is written to and never replaced."""
    return path.exists() and not path.is_file()


def _encode_result(result: pd.DataFrame | str, path: Path | None) -> bytes:
    if isinstance(result, str):
        return result.encode(errors="replace")
    if path and path.suffix.lower() == ".xlsx":
        return format_xlsx(result)
    # Without a byte-order mark, Excel decodes a file in the system's legacy encoding.
    text = format_csv(result.columns, result.itertuples(index=False))
    return text.encode("utf-8-sig" if path else "utf-8", errors="replace")


def _write_stdout(content: bytes) -> None:
    """Bypass the buffer, whose flush would fail again at exit. A raw write may be partial."""
    stream, rest = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer), memoryview(content)
    while rest:
        rest = rest[stream.write(rest) or 0 :]
