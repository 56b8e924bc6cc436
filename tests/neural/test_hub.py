"""Downloads from a mock Hub on the loopback interface, and the choice of weight files."""

import errno
import hashlib
import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from types import SimpleNamespace

import huggingface_hub
import pytest

from lexchoice.errors import LexchoiceError
from lexchoice.neural.hub import find_weight_files, get_model_directory

NAME, FIRST, SECOND = "someone/network", "a" * 40, "b" * 40
PINNED = f"{NAME}@{FIRST}"
FILES = "config.json", "tokenizer.json", "model.safetensors", "model_old.safetensors"


class HubHandler(BaseHTTPRequestHandler):
    """Every branch points to `server.head`, and a file's content is its commit."""

    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append(path)
        if hub.status is None:
            hub.finished.wait()
            return
        commit = FIRST if FIRST in path else hub.head
        if "/resolve/" in path:
            body = commit
        elif "/tree/" in path:
            body = json.dumps(
                [{"type": "file", "path": f, "size": 40, "oid": commit} for f in FILES]
            )
        else:
            siblings = [{"rfilename": name} for name in FILES]
            body = json.dumps({"id": NAME, "sha": commit, "siblings": siblings})
        self.send_response(hub.status)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", hashlib.sha1(path.encode()).hexdigest())
        self.send_header("X-Repo-Commit", commit)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body.encode())

    do_HEAD = do_GET


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.requests, server.status, server.head = [], 200, FIRST
        server.cache, server.finished = tmp_path / "hub", Event()
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


def fetch_model(hub, model=PINNED, **variables):
    """The model's key, files and weights, or the error. It needs a new process, because the Hub's
    client reads its variables when it is imported."""
    code = f"""from lexchoice.neural.hub import get_model_directory, get_model_key
directory = get_model_directory({model!r})
names = sorted(path.name for path in directory.iterdir())
print(get_model_key({model!r}), *names, (directory / "model.safetensors").read_text())"""
    defaults = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HUB_CACHE": str(hub.cache),
        "HF_HUB_OFFLINE": "0",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        "NO_PROXY": "127.0.0.1",
    }
    environment = os.environ | defaults | variables
    result = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=120
    )
    assert "Retrying" not in result.stderr
    return (result.stdout or result.stderr).splitlines()[-1]


def describe_complete(commit):
    return f"{NAME}@{commit} config.json model.safetensors tokenizer.json {commit}"


def test_very_long_timeouts_do_not_stop_the_first_download(hub):
    timeouts = dict.fromkeys(["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"], str(10**11))
    assert fetch_model(hub, **timeouts) == describe_complete(FIRST)


def test_a_missing_tokenizer_is_fetched_and_a_complete_model_needs_no_request(hub):
    snapshot = hub.cache / "models--someone--network" / "snapshots" / FIRST
    snapshot.mkdir(parents=True)
    for name in "config.json", "model.safetensors":
        (snapshot / name).write_text(FIRST)
    assert fetch_model(hub) == describe_complete(FIRST)
    hub.requests.clear()
    assert fetch_model(hub) == describe_complete(FIRST)
    assert not hub.requests


@pytest.mark.parametrize("model", [NAME, f"{NAME}@experiment"])
def test_the_key_of_a_branch_is_its_current_commit(hub, model):
    assert fetch_model(hub, model) == describe_complete(FIRST)
    hub.head = SECOND
    assert fetch_model(hub, model) == describe_complete(SECOND)
    hub.status = 403
    assert fetch_model(hub, model) == describe_complete(SECOND)


@pytest.mark.parametrize("status, cause", [(403, "403 Forbidden"), (503, "503 Service Unav")])
def test_a_refusal_is_tried_once_and_named(hub, status, cause):
    hub.status = status
    assert f"answers {cause}" in fetch_model(hub)
    assert len(hub.requests) == 1


def test_a_stalled_hub_is_named(hub):
    hub.status = None
    assert f"{hub.server_port} does not answer" in fetch_model(hub, NAME, HF_HUB_ETAG_TIMEOUT="1")


def test_offline_mode_is_named(hub):
    assert "HF_HUB_OFFLINE" in fetch_model(hub, HF_HUB_OFFLINE="1")
    assert not hub.requests


def test_a_disk_that_fills_during_a_download_is_named(monkeypatch):
    def download(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(
        huggingface_hub, "model_info", lambda *_, **__: SimpleNamespace(siblings=[])
    )
    with pytest.raises(LexchoiceError, match=r"Cannot write to .*: the disk is full"):
        get_model_directory(PINNED)


def test_weights_are_one_file_or_the_shards_of_the_index(tmp_path):
    shards = [tmp_path / f"model-{index}-of-2.safetensors" for index in (1, 2)]
    for name in "model_old.safetensors", "model-1-of-3.safetensors", "pytorch_model.bin":
        (tmp_path / name).touch()
    assert find_weight_files(tmp_path) == [tmp_path / "pytorch_model.bin"]
    weight_map = {"x": shards[1].name, "y": shards[0].name, "z": shards[1].name}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": weight_map}))
    assert find_weight_files(tmp_path) == shards
    (tmp_path / "model.safetensors").touch()
    assert find_weight_files(tmp_path) == [tmp_path / "model.safetensors"]
