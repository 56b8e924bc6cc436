"""A verified archive for each source: a local copy, else the mirror's, else a download."""

import hashlib
import lzma
import shutil
import tarfile
import zlib
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from lexchoice import paths
from lexchoice.corpora.files import File
from lexchoice.corpora.origins import Git
from lexchoice.corpora.sources import SOURCES, Source
from lexchoice.errors import LexchoiceError, UnreachableError, log_message
from lexchoice.parallel import track_progress
from lexchoice.storage.cache import build_once, lock_path, remove_path


class CorruptArchiveError(LexchoiceError):
    pass


def compute_content_digest(file_digests: dict[str, str]) -> str:
    """Over paths and contents, since the bytes of an archive made on demand are not stable."""
    listing = "".join(f"{name}\0{file_digests[name]}\n" for name in sorted(file_digests))
    return hashlib.sha256(listing.encode()).hexdigest()


def get_archive_path(source: Source) -> Path:
    return paths.get_raw_directory() / f"{source.archive}-{source.digest[:12]}"


def stream_source(source: Source, consumer: Callable[[Iterator[File]], object]) -> None:
    """Stream a source's files to `consumer`. If a copy is corrupt, restart with the next."""
    local = get_archive_path(source)

    def try_copy(archive: Path) -> bool:
        try:
            _stream_archive(archive, source, consumer)
        except CorruptArchiveError as error:
            log_message(str(error))
            return False
        return True

    if local.exists() and try_copy(local):
        return
    remove_path(local)
    directory = paths.get_mirror_directory()
    mirror = directory / f"{source.archive}.tar.xz" if directory else None
    if mirror and mirror.is_file() and try_copy(mirror):
        build_once(local, lambda target: shutil.copyfile(mirror, target))
        return
    _download(source)
    if not try_copy(local):
        remove_path(local)
        raise LexchoiceError(f"The download of {source.name} does not match its pinned digest.")


def _stream_archive(
    archive: Path, source: Source, consumer: Callable[[Iterator[File]], object]
) -> None:
    files = _read_verified(archive, source)
    try:
        with closing(_prefetch(files)) as prefetched:
            consumer(iter(track_progress(prefetched, f"Reading {source.name}")))
    except KeyboardInterrupt:
        files.close()
        raise
    finally:
        # The digest is known only at the end, and a mismatch replaces a reader's error.
        for _ in files:
            pass


def _read_verified(archive: Path, source: Source) -> Generator[File]:
    corrupt = CorruptArchiveError(f"{archive} is corrupt and will not be used.")
    digests = {}
    try:
        with tarfile.open(archive) as members:
            for member in members:
                if member.isfile() and (stream := members.extractfile(member)):
                    file = File(member.name.partition("/")[2], stream.read())
                    digests[file.name] = hashlib.sha256(file.content).hexdigest()
                    yield file
    except tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError:
        raise corrupt from None
    if compute_content_digest(digests) != source.digest:
        raise corrupt


def _prefetch(files: Iterator[File]) -> Generator[File]:
    """Decompress the next file while the reader parses this one."""
    with ThreadPoolExecutor(1) as thread:
        next_file = thread.submit(next, files, None)
        while file := next_file.result():
            next_file = thread.submit(next, files, None)
            try:
                yield file
            finally:
                next_file.result()


def _download(source: Source) -> None:
    scratch = paths.get_raw_directory() / ".download"
    with lock_path(scratch):
        if get_archive_path(source).exists():
            return
        log_message(f"Downloading {source.name} ({source.licence})")
        remove_path(scratch)
        scratch.mkdir()
        try:
            root = source.origin.download(scratch, source.files)
            _pack(root, source)
            # One large package holds several sources; a sparse fetch brings only this one.
            for other in SOURCES.values():
                if other.origin == source.origin and not isinstance(source.origin, Git):
                    _pack(root, other)
        except UnreachableError as error:
            remedy = f"Name a directory that holds {source.archive}.tar.xz in LEXCHOICE_MIRROR"
            if isinstance(source.origin, Git):
                remedy += ', or use --corpora packaged (corpora = "packaged" in a study file)'
            raise UnreachableError(f"Cannot download {source.name}: {error}. {remedy}.") from None
        finally:
            remove_path(scratch)


def _pack(root: Path, source: Source) -> None:
    selected: set[Path] = set()
    for pattern in source.files:
        matches = {path for path in root.glob(pattern.lstrip("!")) if path.is_file()}
        selected = selected - matches if pattern.startswith("!") else selected | matches

    def write(target: Path) -> None:
        with tarfile.open(target, "w:gz", compresslevel=1, dereference=True) as archive:
            for path in sorted(selected):
                archive.add(path, f"{source.name}/{path.relative_to(root).as_posix()}")

    build_once(get_archive_path(source), write)
