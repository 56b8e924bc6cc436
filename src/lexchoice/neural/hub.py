"""Locating a pretrained model: `name@revision` on the Hugging Face Hub, or a local directory."""

import errno
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from lexchoice.errors import LexchoiceError, UnreachableError, log_message

Model = str | Path
METADATA_FILES = ["*.json", "*.txt", "*.model", "*.spm"]
# The files that Transformers looks for, in its order, each with the weights that it stands for.
WEIGHT_FILES = {
    "model.safetensors": "model.safetensors",
    "model.safetensors.index.json": "*-of-*.safetensors",
    "pytorch_model.bin": "pytorch_model.bin",
    "pytorch_model.bin.index.json": "*-of-*.bin",
}
WRITE_ERRORS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS
MAX_TIMEOUT_SECONDS = 3600


def get_short_name(model: Model) -> str:
    return model.name if isinstance(model, Path) else model.partition("@")[0].split("/")[-1]


@cache
def pin_revision(model: Model) -> Model:
    """A Hub model as `name@commit`. It is unchanged if neither the Hub nor its cache knows it."""
    if isinstance(model, Path) or re.search("@[0-9a-f]{40}$", model):
        return model
    from huggingface_hub import resolve_revision

    name, _, revision = model.partition("@")
    for is_local in False, True:
        with suppress(Exception), _bound_timeouts():  # `get_model_directory` reports the cause
            commit = resolve_revision(name, revision=revision or None, local_files_only=is_local)
            return f"{name}@{commit.resolved}"
    return model


@cache
def get_model_key(model: Model) -> str:
    """A Hub model's commit, or a directory's content when this process first read it."""
    if isinstance(model, str):
        return str(pin_revision(model))
    from lexchoice.storage.fingerprint import compute_fingerprint  # which imports pandas

    return compute_fingerprint(model, WEIGHT_FILES)


def find_weight_files(directory: Path) -> list[Path]:
    """The file, or the shards, that Transformers would read."""
    for path in filter(Path.is_file, map(directory.joinpath, WEIGHT_FILES)):
        if path.suffix != ".json":
            return [path]
        shards = json.loads(path.read_bytes())["weight_map"].values()
        return [directory / name for name in sorted(set(shards))]
    return []


def make_write_error(directory: Path | str, error: OSError) -> LexchoiceError:
    cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror or error
    return LexchoiceError(f"Cannot write to {directory}: {cause}.")


@cache
def get_model_directory(model: Model) -> Path:
    """The directory of the model's files. Those that are missing are downloaded."""
    if isinstance(model, Path):
        return model
    from huggingface_hub import constants, model_info

    name, _, revision = get_model_key(model).partition("@")
    local = None
    with suppress(OSError, ValueError):
        local = _get_snapshot(name, revision, [], is_local=True)
    if local and (local / "tokenizer.json").is_file():
        return local
    try:
        with _bound_timeouts():
            # Unlike a download, this request is not retried, so a refusal is reported at once.
            siblings = model_info(name, revision=revision or None).siblings or ()
            files = {file.rfilename for file in siblings}
            weights = [pattern for file, pattern in WEIGHT_FILES.items() if file in files]
            if not local or "tokenizer.json" in files:
                log_message(f"Fetching the model {name}")
            return _get_snapshot(name, revision, weights[:1], is_local=False)
    except Exception as error:  # the Hub's client raises from several unrelated hierarchies
        if isinstance(error, OSError) and error.errno in WRITE_ERRORS:
            raise make_write_error(constants.HF_HUB_CACHE, error) from None
        if local:
            return local
        raise UnreachableError(f"Cannot fetch the model {model}: {_describe(error)}.") from None


def _get_snapshot(name: str, revision: str, weights: list[str], is_local: bool) -> Path:
    from huggingface_hub import snapshot_download

    directory = snapshot_download(
        name,
        revision=revision or None,
        allow_patterns=METADATA_FILES + weights,
        ignore_patterns=["*/*"],
        local_files_only=is_local,
    )
    if not (files := find_weight_files(Path(directory))) or not all(map(Path.is_file, files)):
        raise FileNotFoundError("it holds no weights")
    return Path(directory)


@contextmanager
def _bound_timeouts() -> Iterator[None]:
    """The Hub's client takes its timeouts from the environment, and the operating system rejects
    one of more than 24 days. Some requests have none, and would wait for ever."""
    from huggingface_hub import constants, get_session

    def set_default_timeout(request: Any) -> None:
        timeouts = request.extensions["timeout"]
        timeouts |= {phase: timeouts[phase] or constants.HF_HUB_ETAG_TIMEOUT for phase in timeouts}

    for name in "HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT":
        setattr(constants, name, min(getattr(constants, name), MAX_TIMEOUT_SECONDS))
    hooks = get_session().event_hooks["request"]
    hooks.append(set_default_timeout)
    try:
        yield
    finally:
        hooks.remove(set_default_timeout)


def _describe(error: Exception) -> str:
    from httpx2 import TransportError
    from huggingface_hub import constants, errors

    match error:
        case errors.OfflineModeIsEnabled():
            return "it is not on this machine, and HF_HUB_OFFLINE forbids downloads"
        case errors.GatedRepoError():
            return "its owner must grant access; ask on its page, then run `hf auth login`"
        case (
            errors.RepositoryNotFoundError()
            | errors.RevisionNotFoundError()
            | errors.HFValidationError()
        ):
            return "it is neither a public model on the Hub nor a local directory"
        case errors.HfHubHTTPError(response=response):
            return f"{constants.ENDPOINT} answers {response.status_code} {response.reason_phrase}"
        case TransportError():
            return f"{constants.ENDPOINT} does not answer ({error})"
    return str(error).partition("\n")[0].rstrip(".")
