"""Public origins. Each downloads into an empty directory and returns the root of its files."""

import ast
import hashlib
import os
import re
import shutil
import ssl
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from lexchoice.errors import UnreachableError
from lexchoice.parallel import track_progress

TIMEOUT_SECONDS = 60  # without receiving a byte
RETRY_DELAYS = 0, 1, 4  # seconds before each attempt
# These would point git to another repository, as they do inside a git hook.
GIT_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}


@dataclass(frozen=True)
class Git:
    url: str
    commit: str

    def download(self, directory: Path, patterns: tuple[str, ...]) -> Path:
        """A shallow, sparse, blob-less fetch: the repositories hold far more than we read."""
        if not shutil.which("git"):
            raise UnreachableError("git is not installed")
        git = ["git", "-C", str(directory), "-c", "core.autocrlf=false", "-c", "core.eol=lf"]
        git += ["-c", "http.lowSpeedLimit=1", "-c", f"http.lowSpeedTime={TIMEOUT_SECONDS}"]
        environment = {name: os.environ[name] for name in os.environ.keys() - GIT_VARIABLES}
        environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_DEFAULT_HASH": "sha1"}
        anchored = [re.sub("^!?", r"\g<0>/", pattern) for pattern in patterns]
        for step in (
            ["init", "--quiet"],
            ["remote", "add", "origin", self.url],
            ["sparse-checkout", "set", "--no-cone", *anchored],
            ["fetch", "--progress", "--depth=1", "--filter=blob:none", "origin", self.commit],
            ["-c", "advice.detachedHead=false", "checkout", "--progress", self.commit],
        ):
            if subprocess.call(git + step, env=environment, stdout=subprocess.DEVNULL):
                raise UnreachableError(f"git could not fetch {self.url}")
        return directory


@dataclass(frozen=True)
class PyPI:
    requirement: str
    sha256: str

    def download(self, directory: Path, patterns: tuple[str, ...]) -> Path:
        """From the indexes that pip is set to use. Not with pip, which would run its setup.py."""
        from httpx2 import HTTPError
        from unearth import PackageFinder
        from unearth.auth import MultiDomainBasicAuth
        from unearth.fetchers import PyPIClient

        pip = _read_pip_settings()
        indexes = pip.get("index-url", "").split() or [PackageFinder().sources[0]["url"]]
        indexes += pip.get("extra-index-url", "").split()
        responses: list[Any] = []  # unearth takes a failing index for an empty one
        with PyPIClient(
            trusted_hosts=pip.get("trusted-host", "").split(),
            verify=ssl.create_default_context(cafile=pip["cert"]) if "cert" in pip else True,
            proxy=pip.get("proxy") or None,
            auth=MultiDomainBasicAuth(prompting=False, index_urls=indexes),
            timeout=TIMEOUT_SECONDS,
            follow_redirects=True,
            event_hooks={"response": [responses.append]},
        ) as client:
            links = pip.get("find-links", "").split()
            finder = PackageFinder(cast(Any, client), index_urls=indexes, find_links=links)
            if pip.get("no-index", "").lower() in ("1", "true", "yes", "on"):
                del finder.sources[: len(indexes)]

            def find_url() -> str:
                responses.clear()
                hashes = {"sha256": [self.sha256]}
                for package in finder.find_matches(self.requirement, hashes=hashes):
                    return package.link.url_without_fragment
                for response in responses:
                    if response.is_error and response.status_code != 404:
                        raise HTTPError(f"{response.url.host} answered {response.status_code}")
                raise UnreachableError(f"no index offers {self.requirement} with its pinned digest")

            _download_file(client, find_url, self.sha256, archive := directory / "archive")
        kind = "zip" if zipfile.is_zipfile(archive) else "gztar"
        shutil.unpack_archive(archive, directory / "files", kind)
        return directory / "files"


def _read_pip_settings() -> dict[str, str]:
    # -P keeps the working directory off `sys.path`, so that no file of it is imported.
    command = [sys.executable, "-P", "-m", "pip", "config", "list"]
    listing = subprocess.run(command, capture_output=True, text=True).stdout
    return {
        name: ast.literal_eval(value)
        for section in ("global", "download", ":env:")
        for name, value in re.findall(rf"^{section}\.([\w-]+)=(.*)", listing, re.MULTILINE)
    }


@dataclass(frozen=True)
class CondaForge:
    package: str
    sha256: str
    channel: str = "conda-forge"

    def download(self, directory: Path, patterns: tuple[str, ...]) -> Path:
        from httpx2 import Client
        from rattler import Channel
        from rattler.package_streaming import extract

        url, archive = Channel(self.channel).base_url + self.package, directory / "archive"
        with Client(timeout=TIMEOUT_SECONDS, follow_redirects=True) as client:
            _download_file(client, lambda: url, self.sha256, archive)
        if self.package.endswith(".conda"):
            extract(archive.rename(directory / "archive.conda"), directory / "files")
        else:  # the large ones; unlike rattler, Python stops for Ctrl-C
            shutil.unpack_archive(archive, directory / "files", "bztar")
        return directory / "files"


def _download_file(client: Any, find_url: Callable[[], str], sha256: str, target: Path) -> None:
    """Download the URL that `find_url` returns, and retry after a network or server error."""
    from httpx2 import HTTPError

    for delay in RETRY_DELAYS:
        time.sleep(delay)
        digest = hashlib.sha256()
        try:
            with client.stream("GET", find_url()) as response, target.open("wb") as file:
                if response.is_error:
                    raise HTTPError(f"{response.url.host} answered {response.status_code}")
                for megabyte in track_progress(response.iter_bytes(10**6), "Megabytes"):
                    digest.update(megabyte)
                    file.write(megabyte)
        except HTTPError as error:
            failure = str(error) or type(error).__name__
            continue
        if digest.hexdigest() != sha256:
            raise UnreachableError("the file has the wrong digest")
        return
    raise UnreachableError(failure)
