"""Fetching, against a local git repository, a local package directory and a loopback server."""

import hashlib
import http.server
import io
import subprocess
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import replace

import pytest

from lexchoice import paths
from lexchoice.corpora import archives, origins, store
from lexchoice.corpora.origins import CondaForge, Git, PyPI
from lexchoice.corpora.sources import SOURCES, Source
from lexchoice.errors import LexchoiceError, UnreachableError

FILES = {"texts/a.txt": b"Un.\r\n", "texts/b.txt": b"Deux.\n"}
EXCLUDED = {"texts/c.txt": b"Trois.\n", "other/texts/d.txt": b"Quatre.\n"}
DIGEST = archives.compute_content_digest(
    {n: hashlib.sha256(c).hexdigest() for n, c in FILES.items()}
)


def load_texts():
    return store.load_dataframe("toy")["text"].str.strip().tolist()


def write_tar(path, files, top="top/"):
    with tarfile.open(path, f"w:{path.suffix[1:]}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(top + name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture
def register(monkeypatch):
    def register(origin, digest=DIGEST):
        patterns = "texts/*.txt", "!texts/c.txt"
        source = Source("toy", "toy", origin, patterns, digest, "", "", "running_text.read_plain")
        monkeypatch.setitem(SOURCES, "toy", source)
        return source

    return register


@pytest.fixture
def repository(tmp_path):
    directory = tmp_path / "repository"
    for name, content in (FILES | EXCLUDED).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)

    def run_git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(
            ["git", "-C", directory, *identity, *arguments], text=True
        ).strip()

    run_git("init", "-q")
    run_git("config", "uploadpack.allowFilter", "true")
    run_git("add", ".")
    run_git("commit", "-qm", "pinned")
    pinned = run_git("rev-parse", "HEAD")
    (directory / "texts/a.txt").write_bytes(b"Later.\n")
    run_git("commit", "-qam", "later")
    return Git(directory.as_uri(), pinned)


@pytest.fixture
def missing_repository(tmp_path):
    return Git((tmp_path / "nowhere").as_uri(), "0" * 40)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    (tmp_path / "mirror").mkdir()
    monkeypatch.setenv("LEXCHOICE_MIRROR", str(tmp_path / "mirror"))
    return tmp_path / "mirror" / "toy.tar.xz"


def test_git_gives_the_pinned_commits_chosen_files(register, repository):
    register(repository)
    assert load_texts() == ["Un.", "Deux."]


def test_the_users_git_settings_do_not_matter(register, repository, monkeypatch, tmp_path):
    register(repository)
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    assert load_texts() == ["Un.", "Deux."]
    assert not (tmp_path / "elsewhere").exists()


def test_sources_of_one_repository_are_fetched_separately(register, repository, monkeypatch):
    digest = archives.compute_content_digest(
        {"texts/c.txt": hashlib.sha256(b"Trois.\n").hexdigest()}
    )
    other = replace(
        register(repository), name="other", archive="other", files=("texts/c.txt",), digest=digest
    )
    monkeypatch.setitem(SOURCES, "other", other)
    assert load_texts() == ["Un.", "Deux."]
    assert not archives.get_archive_path(other).exists()
    assert store.load_dataframe("other")["text"].tolist() == ["Trois."]


def test_a_download_with_another_digest_is_never_used(register, repository):
    source = register(repository, "f" * 64)
    for _ in range(2):
        with pytest.raises(LexchoiceError, match="pinned digest"):
            load_texts()
    assert not archives.get_archive_path(source).exists()


def test_the_mirror_comes_before_the_origin_and_the_cache_before_both(
    register, missing_repository, mirror
):
    register(missing_repository)
    write_tar(mirror, dict(reversed(FILES.items())))
    assert load_texts() == ["Un.", "Deux."]
    mirror.unlink()
    store.get_parquet_path("toy").unlink()
    assert load_texts() == ["Un.", "Deux."]


@pytest.mark.parametrize("damage", ["cut short", "edited", "not text"])
def test_a_corrupt_mirror_falls_back_to_the_origin(register, repository, mirror, damage, capfd):
    register(repository)
    wrong = {"cut short": b"Un.\r\n", "edited": b"Faux.\n", "not text": b"\xff"}[damage]
    write_tar(mirror, FILES | {"texts/a.txt": wrong})
    if damage == "cut short":
        mirror.write_bytes(mirror.read_bytes()[:90])
    before = mirror.read_bytes()
    assert load_texts() == ["Un.", "Deux."]
    assert "is corrupt" in capfd.readouterr().err
    assert mirror.read_bytes() == before


def test_corrupt_caches_and_leftovers_of_a_killed_download_are_replaced(register, repository):
    source = register(repository)
    load_texts()
    for path in archives.get_archive_path(source), store.get_parquet_path("toy"):
        path.write_bytes(path.read_bytes()[:100])
    (paths.get_raw_directory() / ".download" / ".git").mkdir(parents=True)
    assert load_texts() == ["Un.", "Deux."]


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_failure_in_the_middle_of_an_archive_is_raised_unchanged(
    register, missing_repository, mirror, failure
):
    files = FILES | {"texts/b.txt": bytes(10**7)}
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    write_tar(mirror, files)

    def consumer(files):
        next(files)
        raise failure

    with pytest.raises(failure):
        archives.stream_source(
            register(missing_repository, archives.compute_content_digest(digests)), consumer
        )


def test_a_damaged_directory_is_unpacked_again(register, repository):
    register(repository)
    (store.get_source_directory("toy") / "texts/b.txt").write_bytes(b"Faux.\n")
    assert (store.get_source_directory("toy") / "texts/b.txt").read_bytes() == b"Deux.\n"


@pytest.mark.parametrize("kind", ["wheel", "source"])
def test_a_package_is_read_and_never_run(register, tmp_path, monkeypatch, kind):
    (directory := tmp_path / "packages").mkdir()
    files = FILES | {"setup.py": b"raise SystemExit(1)"}
    if kind == "source":
        write_tar(package := directory / "toy-1.0.tar.gz", files, top="")
    else:
        with zipfile.ZipFile(package := directory / "toy-1.0-py3-none-any.whl", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_ONLY_BINARY", ":all:")
    monkeypatch.setenv("PIP_FIND_LINKS", directory.as_uri())
    register(PyPI("toy==1.0", "0" * 64))
    with pytest.raises(UnreachableError, match="pinned digest"):
        load_texts()
    register(PyPI("toy==1.0", hashlib.sha256(package.read_bytes()).hexdigest()))
    assert load_texts() == ["Un.", "Deux."]


@contextmanager
def serve(content, failures):
    """A server that answers with each of `failures` in turn, and then with `content`."""
    finished = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            failure = failures.pop(0) if failures else None
            if failure == "stall":
                finished.wait()
                return
            self.send_response(503 if failure == "busy" else 200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", len(content))
            self.end_headers()
            self.wfile.write(content[:9] if failure == "cut" else content)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/channel"
        finally:
            finished.set()
            server.shutdown()


def test_a_conda_download_is_checked_timed_out_and_retried(register, tmp_path, monkeypatch):
    monkeypatch.setattr(origins, "RETRY_DELAYS", (0, 0, 0))
    monkeypatch.setattr(origins, "TIMEOUT_SECONDS", 1)
    digest = write_tar(package := tmp_path / "toy-1-0.tar.bz2", FILES | EXCLUDED, top="")
    with serve(package.read_bytes(), [None, *["busy"] * 3, "stall", "cut"]) as address:
        register(CondaForge(package.name, "0" * 64, address))
        with pytest.raises(UnreachableError, match="wrong digest"):
            load_texts()
        register(CondaForge(package.name, digest, address))
        with pytest.raises(UnreachableError, match="answered 503"):
            load_texts()
        assert load_texts() == ["Un.", "Deux."]


def test_pip_settings_are_read_without_importing_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "pip.py").write_text("print(\"global.cert='wrong'\")", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PIP_CERT", "expected")
    assert origins._read_pip_settings()["cert"] == "expected"


def test_a_busy_package_index_is_retried_and_then_named(register, tmp_path, monkeypatch):
    monkeypatch.setattr(origins, "RETRY_DELAYS", (0, 0, 0))
    digest = write_tar(package := tmp_path / "toy-1.0.tar.gz", FILES, top="")
    register(PyPI("toy==1.0", digest))
    page = f'<a href="{package.as_uri()}#sha256={digest}">{package.name}</a>'
    with serve(page.encode(), failures := ["busy"] * 5) as address:
        monkeypatch.setattr(origins, "_read_pip_settings", lambda: {"index-url": address})
        with pytest.raises(UnreachableError, match=r"127\.0\.0\.1 answered 503"):
            load_texts()
        assert len(failures) == 2
        assert load_texts() == ["Un.", "Deux."]


def test_an_unreachable_source_is_an_error_with_the_remedies(
    register, missing_repository, monkeypatch
):
    register(missing_repository)
    with pytest.raises(UnreachableError, match=r"toy: git could not.*_MIRROR.*--corpora packaged"):
        load_texts()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UnreachableError, match="git is not installed"):
        load_texts()
