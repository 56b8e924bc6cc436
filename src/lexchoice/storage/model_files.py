"""Trained models as data: arrays and JSON in NumPy's zip format, never a pickle."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexchoice import paths
from lexchoice.errors import LexchoiceError
from lexchoice.storage.migrations import upgrade_artifact

FORMAT = 3
DIRECTORY_KEY = "lexchoice folder"
MAX_UNPACKED_BYTES = 500 * 10**6
READ_ERRORS = zipfile.BadZipFile, zlib.error, ValueError, LookupError, TypeError, EOFError


class ModelArtifact(NamedTuple):
    """One study's model. `metadata` is JSON, in which a `Path` is an encoder's directory."""

    metadata: dict[str, Any]
    arrays: dict[str, NDArray]


def pack_artifacts(artifacts: Mapping[str, ModelArtifact]) -> bytes:
    """The content of a model file. Models are shared, so only a directory's name is stored."""
    parts = {name: artifact.metadata for name, artifact in artifacts.items()}
    header = json.dumps(
        {"lexchoice model": FORMAT, "parts": parts},
        ensure_ascii=False,
        default=lambda directory: {DIRECTORY_KEY: directory.name},
    )
    arrays: dict[str, Any] = {"about": np.frombuffer(header.encode(), np.uint8)}
    for name, artifact in artifacts.items():
        arrays |= {f"{name}.{key}": array for key, array in artifact.arrays.items()}
    np.savez_compressed(content := io.BytesIO(), **arrays, allow_pickle=False)
    return content.getvalue()


@contextmanager
def _report_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (*READ_ERRORS, RuntimeError):  # zipfile raises the last for an encrypted member
        raise LexchoiceError(f"{path} is damaged, or is not from `lexchoice train`.") from None


def read_model_file(path: Path) -> tuple[int, dict[str, Any], dict[str, NDArray]]:
    """The version, each study's metadata, and all arrays. The zip's checksums reveal damage."""
    with _report_damage(path), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.filelist) > MAX_UNPACKED_BYTES:
            raise ValueError
        arrays = {
            member.removesuffix(".npy"): np.lib.format.read_array(
                io.BytesIO(archive.read(member)), allow_pickle=False
            )
            for member in archive.namelist()
        }
        header = json.loads(arrays["about"].tobytes())
        if (version := header["lexchoice model"]) > FORMAT:
            raise LexchoiceError(f"{path} is from a later version of lexchoice; upgrade to use it.")
        return version, dict(header["parts"]), arrays


def read_artifact(path: Path, name: str) -> ModelArtifact:
    """The model of the study `name`, upgraded to the current format."""
    version, parts, stored = read_model_file(path)
    if name not in parts:
        raise LexchoiceError(f"{path} holds no model for {name}.")
    arrays = {key.partition(".")[2]: a for key, a in stored.items() if key.startswith(f"{name}.")}
    with _report_damage(path):
        metadata, arrays = upgrade_artifact(
            name, (parts[name], arrays), version, lambda: load_shipped_artifact(name)
        )
        return ModelArtifact(_resolve_directories(metadata, path), arrays)


def load_shipped_artifact(name: str) -> ModelArtifact:
    return read_artifact(paths.SHIPPED / f"{name}.npz", name)


def _resolve_directories(value: Any, path: Path) -> Any:
    """Replace each stored directory name in `value` by the directory's path on this machine."""
    if isinstance(value, list):
        return [_resolve_directories(item, path) for item in value]
    if not isinstance(value, dict):
        return value
    if DIRECTORY_KEY not in value:
        return {key: _resolve_directories(item, path) for key, item in value.items()}
    parent = os.environ.get("LEXCHOICE_ENCODERS") or path.parent
    directory = Path(parent, Path(value[DIRECTORY_KEY]).name)
    if not directory.is_dir():
        raise LexchoiceError(
            f"{path} needs its encoder, the directory {directory.name}. Put that beside the "
            "model, or set LEXCHOICE_ENCODERS to the directory that holds it."
        )
    return directory.absolute()
