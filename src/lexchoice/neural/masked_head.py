"""The output layer of a BERT masked language model, in NumPy, separate from its encoder."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from lexchoice.errors import LexchoiceError
from lexchoice.neural.checkpoint import Checkpoint, Floats, prepare_model
from lexchoice.neural.hub import Model, get_model_key
from lexchoice.storage.cache import get_entry_path

MASK = "[MASK]"
WEIGHTS = {
    "dense": "cls.predictions.transform.dense.weight",
    "dense_bias": "cls.predictions.transform.dense.bias",
    "scale": "cls.predictions.transform.LayerNorm.weight",
    "shift": "cls.predictions.transform.LayerNorm.bias",
    "embeddings": "embeddings.word_embeddings.weight",
    "bias": "cls.predictions.bias",
}


@dataclass(frozen=True)
class MaskedHead:
    dense: Floats
    dense_bias: Floats
    scale: Floats
    shift: Floats
    embeddings: Floats  # token, dimension
    bias: Floats

    def transform(self, vectors: Floats) -> Floats:
        """From a mask's vector to the space of the word embeddings: dense, GELU, layer norm."""
        x = vectors @ self.dense.T + self.dense_bias
        x *= 0.5 * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x)))
        x -= x.mean(axis=1, keepdims=True)
        x /= np.sqrt(x.var(axis=1, keepdims=True) + 1e-12)
        return x * self.scale + self.shift

    def compute_scores(self, hidden: Floats, tokens: list[int] | slice = slice(None)) -> Floats:
        return hidden @ self.embeddings[tokens].T + self.bias[tokens]


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


@cache
def load_masked_head(model: Model) -> MaskedHead:
    def write(source: Checkpoint, target: Path) -> None:
        if source.config.get("hidden_act") != "gelu" or WEIGHTS["dense"] not in source:
            raise LexchoiceError(f"{model} is not a BERT with a masked language model's head.")
        tied = source.config.get("tie_word_embeddings", True)
        untied = {} if tied else {"embeddings": "cls.predictions.decoder.weight"}
        for name, stored in (WEIGHTS | untied).items():
            np.save(target / f"{name}.npy", source.read(stored))

    path = get_entry_path("masked-heads", get_model_key(model), tuple(WEIGHTS))
    directory = prepare_model(model, path, write)
    return MaskedHead(*(np.load(directory / f"{name}.npy", mmap_mode="r") for name in WEIGHTS))
