"""What a skilled user would build: ONNX Runtime in 8 bits, sorted by length, in batches of 8."""

from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from lexchoice.neural.encoder import Span
from lexchoice.neural.hub import get_model_directory
from lexchoice.parallel import get_worker_count
from lexchoice.storage.cache import build_once, get_entry_path

NAME = "ONNX Runtime, 8 bits"
BATCH = 8


def _export(model: str, layers: int, masked: bool, target: Path) -> None:
    """A masked model scores the vocabulary at the masks alone."""
    import torch
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from transformers import BertForMaskedLM, BertModel

    kind, directory = BertForMaskedLM if masked else BertModel, get_model_directory(model)
    network = kind.from_pretrained(directory, num_hidden_layers=layers, attn_implementation="eager")
    mask_token = Tokenizer.from_file(str(directory / "tokenizer.json")).token_to_id("[MASK]")

    class Graph(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = network

        def forward(self, ids: Any) -> Any:
            bert = network.base_model
            padding = (ids == 0)[:, None, None] * -1e4
            states = bert.encoder(bert.embeddings(ids), attention_mask=padding)[0]
            return network.cls(states[ids == mask_token]) if masked else states

    target.mkdir()
    floats, example = target / "floats.onnx", torch.tensor([[101, mask_token, 102, 0]] * 2)
    axes = {"input_names": ["ids"], "dynamic_axes": {"ids": [0, 1]}}
    torch.onnx.export(Graph().eval(), (example,), floats, dynamo=False, **axes)
    # With the full range, sums overflow on a processor without VNNI, and the vectors are wrong.
    rounding = {"weight_type": QuantType.QInt8, "per_channel": True, "reduce_range": True}
    quantize_dynamic(floats, target / "model.onnx", **rounding)
    floats.unlink()


class Peer:
    def __init__(self, model: str, layers: int, masked: bool = False) -> None:
        path = get_entry_path("onnx", model, layers, masked)
        directory = build_once(path, lambda target: _export(model, layers, masked, target))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = get_worker_count()
        self.session = onnxruntime.InferenceSession(directory / "model.onnx", options)
        self.tokenizer = Tokenizer.from_file(str(get_model_directory(model) / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(512)

    def outputs(self, rows: Sequence[Sequence[int]]) -> list[np.ndarray]:
        results = {}
        order = sorted(range(len(rows)), key=lambda row: len(rows[row]))
        for batch in batched(order, BATCH, strict=False):
            ids = np.zeros((len(batch), len(rows[batch[-1]])), np.int64)
            for line, row in zip(ids, batch, strict=True):
                line[: len(rows[row])] = rows[row]
            results |= zip(batch, self.session.run(None, {"ids": ids})[0], strict=True)
        return [results[row] for row in range(len(rows))]

    def vectors(self, spans: Sequence[Span]) -> list[np.ndarray]:
        """Each sentence is read once, however many uses it holds."""
        texts = list(dict.fromkeys(span.text for span in spans))
        encoded = dict(zip(texts, self.tokenizer.encode_batch(texts), strict=True))
        states = dict(zip(texts, self.outputs([e.ids for e in encoded.values()]), strict=True))
        vectors = []
        for text, start, end in spans:
            first, last = map(encoded[text].char_to_token, (start, end - 1))
            vectors.append(states[text][first : last + 1].mean(axis=0))
        return vectors

    def predict_masks(self, spans: Sequence[Span]) -> list[str]:
        """The likeliest token for a mask in path of each span."""
        texts = [f"{text[:start][-250:]}[MASK]{text[end:]}" for text, start, end in spans]
        scores = self.outputs([encoding.ids for encoding in self.tokenizer.encode_batch(texts)])
        return [self.tokenizer.id_to_token(row.argmax()) for row in scores]
