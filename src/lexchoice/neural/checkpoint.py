"""Reading a Hugging Face model's configuration and weights, a chunk at a time."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from lexchoice.errors import LexchoiceError
from lexchoice.neural import with_torch
from lexchoice.neural.hub import Model, find_weight_files, get_model_directory, make_write_error
from lexchoice.storage.cache import build_verified_directory

type Floats = NDArray[np.float32]
CHUNK_ROWS = 2**13  # LaBSE's vocabulary is 1.5 GB in floats


class Checkpoint:
    def __init__(self, model: Model) -> None:
        self.directory = get_model_directory(model)
        if not (file := self.directory / "config.json").is_file():
            raise LexchoiceError(f"{model} is not a Hugging Face model: it has no config.json.")
        self.config: dict[str, Any] = json.loads(file.read_bytes())

    def has_architecture(self, architecture: str) -> bool:
        has_tokenizer = (self.directory / "tokenizer.json").is_file()
        return has_tokenizer and self.config.get("model_type") == architecture

    @cached_property
    def _weights(self) -> dict[str, _LazyTensor | Floats]:
        weights: dict[str, _LazyTensor | Floats] = {}
        for file in find_weight_files(self.directory):
            weights |= _open_lazily(file) or with_torch.load_weights(file)
        return {_normalize_name(name): weight for name, weight in weights.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._weights

    def read_chunks(self, name: str) -> Iterator[Floats]:
        if name not in self:
            raise ValueError(f"it lacks the weight {name}")
        weight = self._weights[name]
        for start in range(0, weight.shape[0], CHUNK_ROWS):
            yield weight[start : min(start + CHUNK_ROWS, weight.shape[0])]

    def read(self, name: str) -> Floats:
        return np.concatenate([*self.read_chunks(name)])


@dataclass
class _LazyTensor:
    file: Path
    name: str
    shape: list[int]

    def __getitem__(self, rows: slice) -> Floats:
        # The file is mapped anew each time, so that the pages already read leave memory.
        with safe_open(self.file, "numpy") as tensors:
            return tensors.get_slice(self.name)[rows].astype(np.float32, copy=False)


def _open_lazily(file: Path) -> dict[str, _LazyTensor] | None:
    """None for the formats that NumPy cannot read."""
    if file.suffix != ".safetensors":
        return None
    with safe_open(file, "numpy") as tensors:
        slices = {name: tensors.get_slice(name) for name in tensors.offset_keys()}
        if any(tensor.get_dtype() == "BF16" for tensor in slices.values()):
            return None
        return {name: _LazyTensor(file, name, slices[name].get_shape()) for name in slices}


def _normalize_name(name: str) -> str:
    """
    >>> _normalize_name("bert.embeddings.LayerNorm.gamma")
    'embeddings.LayerNorm.weight'
    """
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


def prepare_model(model: Model, path: Path, write: Callable[[Checkpoint, Path], None]) -> Path:
    """The cache directory `path`, which `write` fills from the checkpoint if it is missing."""

    def build(target: Path) -> None:
        try:
            checkpoint = Checkpoint(model)
            target.mkdir()
            write(checkpoint, target)
        except (ValueError, KeyError, SafetensorError) as error:
            reason = str(error).partition("\n")[0].partition(" (")[0]
            raise LexchoiceError(f"{model} cannot be prepared: {reason}") from None
        except OSError as error:
            if error.filename and not Path(error.filename).is_relative_to(target):
                raise
            raise make_write_error(path.parent, error) from None

    return build_verified_directory(path, build)
