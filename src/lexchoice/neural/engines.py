"""Running a pretrained network fast: in 8-bit integers on a CPU, or in 16-bit floats on a GPU."""

import os
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexchoice.errors import log_message
from lexchoice.neural.checkpoint import Checkpoint, prepare_model
from lexchoice.neural.hub import Model, get_model_directory, get_model_key, get_short_name
from lexchoice.neural.with_torch import load_device_network
from lexchoice.parallel import get_worker_count
from lexchoice.storage.cache import get_entry_path

# From token ids to states of shape (rows, tokens of the longest, dimensions).
type Network = Callable[[list[list[int]]], NDArray[np.float32]]
LOAD_LOCK = RLock()  # threads share one engine
# Without it, every batch allocates its memory from the operating system again.
os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "128")


def get_device() -> str:
    return os.environ.get("LEXCHOICE_DEVICE") or "cpu"


def get_engine_version() -> str:
    from ctranslate2 import __version__

    return __version__


@cache
def quantize_model(model: Model, dropped_layers: int = 0) -> Path:
    """The directory of the model's 8-bit copy, with an encoder's tokenizer."""

    def write(source: Checkpoint, target: Path) -> None:
        from lexchoice.neural.convert import convert

        log_message(f"Preparing {get_short_name(model)} for its first use")
        convert(source, target, dropped_layers)

    path = get_entry_path("quantised", get_model_key(model), dropped_layers, get_engine_version())
    return prepare_model(model, path, write)


def get_thread_count() -> int:
    # `get_worker_count` respects cgroup limits, but it imports joblib, which slows the start.
    return get_worker_count() if os.environ.get("LEXCHOICE_JOBS") else os.process_cpu_count() or 1


def start_engine(engine_class: Any, directory: Path) -> Any:
    """A CTranslate2 engine that serves each calling thread on one core."""
    torch = sys.modules.get("torch")
    threads = torch and torch.get_num_threads()
    try:
        return engine_class(
            str(directory), compute_type="auto", inter_threads=get_thread_count(), intra_threads=1
        )
    finally:
        if torch:
            torch.set_num_threads(threads)  # `intra_threads` reaches PyTorch too, through OpenMP


def load_cpu_network(model: Model, dropped_layers: int) -> Network:
    import ctranslate2

    engine = start_engine(ctranslate2.Encoder, quantize_model(model, dropped_layers))
    return lambda ids: np.array(engine.forward_batch(ids).last_hidden_state)


@lru_cache(maxsize=2)
def _load_network(model: Model, dropped_layers: int, device: str) -> Network:
    if device == "cpu":
        return load_cpu_network(model, dropped_layers)
    return load_device_network(get_model_directory(model), dropped_layers, device)


def load_encoding_network(model: Model, dropped_layers: int) -> Network:
    with LOAD_LOCK:
        return _load_network(model, dropped_layers, get_device())
