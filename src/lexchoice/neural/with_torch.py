"""What needs the extra `torch`: other architectures and weight formats, and GPUs."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexchoice.errors import LexchoiceError

OTHER_MODEL = "A network other than a BERT or a T5 with a tokenizer.json"


def require_torch(purpose: str) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise LexchoiceError(f'{purpose} needs the extra `torch`: pip install ".[torch]"')
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()


def load_weights(file: Path) -> dict[str, NDArray[np.float32]]:
    require_torch(f"The format of {file}")
    import torch
    from safetensors.torch import load_file

    tensors = torch.load(file, "cpu") if file.suffix == ".bin" else load_file(file)
    return {name: tensor.detach().float().numpy() for name, tensor in tensors.items()}


def load_tokenizer(directory: Path) -> Any:
    require_torch(OTHER_MODEL)
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(directory)


def _load_config(directory: Path, dropped_layers: int) -> Any:
    from transformers import AutoConfig

    config = AutoConfig.from_pretrained(directory)
    if dropped_layers and not config.is_encoder_decoder:
        config.num_hidden_layers = max(config.num_hidden_layers - dropped_layers, 1)
    return config


def convert(source: Path, target: Path, dropped_layers: int) -> None:
    """Write the 8-bit copy with CTranslate2's own converter."""
    require_torch(OTHER_MODEL)
    from ctranslate2.converters import TransformersConverter

    config = _load_config(source, dropped_layers)

    class Converter(TransformersConverter):
        def load_model(self, model_class: Any, directory: str, **options: Any) -> Any:
            return model_class.from_pretrained(directory, **options | {"config": config})

    Converter(str(source)).convert(str(target), quantization="int8", force=True)
    if not config.is_encoder_decoder:
        load_tokenizer(source).backend_tokenizer.save(str(target / "tokenizer.json"))


def load_device_network(
    directory: Path, dropped_layers: int, device: str
) -> Callable[[list[list[int]]], NDArray[np.float32]]:
    """PyTorch brings its own CUDA libraries; CTranslate2 would need the system's."""
    require_torch(f"LEXCHOICE_DEVICE={device}")
    import torch
    from transformers import AutoModel

    config = _load_config(directory, dropped_layers)
    try:
        network = AutoModel.from_pretrained(directory, config=config, dtype=torch.float16).to(
            device
        )
    except (RuntimeError, AssertionError) as error:
        reason = str(error).splitlines()[0]
        raise LexchoiceError(f"LEXCHOICE_DEVICE={device} cannot be used: {reason}") from None

    @torch.inference_mode()
    def encode(ids: list[list[int]]) -> NDArray[np.float32]:
        pad = torch.nn.utils.rnn.pad_sequence
        padded = pad([torch.tensor(row) for row in ids], True, -1).to(device)
        states = network(padded.clamp(min=0), attention_mask=padded >= 0).last_hidden_state
        return states.float().cpu().numpy()

    return encode
