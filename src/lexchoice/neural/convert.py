"""Writing a BERT's or a T5's 8-bit copy for CTranslate2, without PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from tokenizers import Tokenizer

from lexchoice.neural import with_torch
from lexchoice.neural.checkpoint import Checkpoint

ACTIVATIONS = {
    "relu": specs.Activation.RELU,
    "gelu": specs.Activation.GELU,
    "gelu_new": specs.Activation.GELUTanh,
    "gated-gelu": specs.Activation.GELUTanh,
}


def convert(checkpoint: Checkpoint, target: Path, dropped_layers: int) -> None:
    config, has_architecture = checkpoint.config, checkpoint.has_architecture
    if has_architecture("bert") and config["hidden_act"] in ACTIVATIONS:
        _save_spec(_convert_bert(checkpoint, dropped_layers), target)
        (checkpoint.directory / "tokenizer.json").copy_into(target)
    elif has_architecture("t5") and config.get("feed_forward_proj", "relu") in ACTIVATIONS:
        _save_spec(_convert_t5(checkpoint), target)
    else:
        with_torch.convert(checkpoint.directory, target, dropped_layers)
    if (target / "tokenizer.json").exists():
        # The encoder gets token ids, and a large vocabulary would only slow its start.
        (target / "vocabulary.json").write_text(json.dumps(["[UNK]"]), "utf-8")


def _save_spec(spec: Any, target: Path) -> None:
    spec.validate()
    spec.save(str(target))


def _set_matrix(spec: Any, checkpoint: Checkpoint, *names: str) -> None:
    """Stack the layers, and round as CTranslate2 does: the largest of each row becomes 127."""
    quantized, scales = [], []
    for name in names:
        for chunk in checkpoint.read_chunks(f"{name}.weight"):
            maxima = np.abs(chunk).max(axis=1)
            scales.append(127 / np.where(maxima > 1e-30, maxima, 127))
            quantized.append(np.rint(chunk * scales[-1][:, None]).astype(np.int8))
    spec.weight, spec.weight_scale = np.concatenate(quantized), np.concatenate(scales)
    if f"{names[0]}.bias" in checkpoint:
        spec.bias = np.concatenate([checkpoint.read(f"{name}.bias") for name in names])


def _set_norm(spec: Any, checkpoint: Checkpoint, name: str) -> None:
    spec.gamma = checkpoint.read(f"{name}.weight")
    if f"{name}.bias" in checkpoint:
        spec.beta = checkpoint.read(f"{name}.bias")


def _convert_bert(checkpoint: Checkpoint, dropped_layers: int) -> Any:
    config = checkpoint.config
    if config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("its positions are relative")
    encoder = specs.TransformerEncoderSpec(
        max(config["num_hidden_layers"] - dropped_layers, 1),
        config["num_attention_heads"],
        pre_norm=False,
        activation=ACTIVATIONS[config["hidden_act"]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    _set_matrix(encoder.embeddings[0], checkpoint, "embeddings.word_embeddings")
    _set_matrix(encoder.embeddings[1], checkpoint, "embeddings.token_type_embeddings")
    encoder.position_encodings.encodings = checkpoint.read("embeddings.position_embeddings.weight")
    _set_norm(encoder.layernorm_embedding, checkpoint, "embeddings.LayerNorm")
    for index, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{index}", layer.self_attention
        inputs = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        _set_matrix(attention.linear[0], checkpoint, *inputs)
        _set_matrix(attention.linear[1], checkpoint, f"{name}.attention.output.dense")
        _set_norm(attention.layer_norm, checkpoint, f"{name}.attention.output.LayerNorm")
        _set_matrix(layer.ffn.linear_0, checkpoint, f"{name}.intermediate.dense")
        _set_matrix(layer.ffn.linear_1, checkpoint, f"{name}.output.dense")
        _set_norm(layer.ffn.layer_norm, checkpoint, f"{name}.output.LayerNorm")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.config.unk_token = "[UNK]"
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    spec.register_vocabulary([""] * spec.get_vocabulary_size())
    return spec


def _convert_t5(checkpoint: Checkpoint) -> Any:
    config = checkpoint.config
    activation = config.get("feed_forward_proj", "relu")
    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=ACTIVATIONS[activation],
        ffn_glu=activation.startswith("gated"),
        relative_attention_bias=True,
        rms_norm=True,
    )
    shared = "shared" if "shared.weight" in checkpoint else "decoder.embed_tokens"
    _set_matrix(spec.encoder.embeddings[0], checkpoint, shared)
    _set_matrix(spec.decoder.embeddings, checkpoint, shared)
    projection = "lm_head" if "lm_head.weight" in checkpoint else shared
    _set_matrix(spec.decoder.projection, checkpoint, projection)
    _set_t5_stack(spec.encoder, checkpoint, "encoder")
    _set_t5_stack(spec.decoder, checkpoint, "decoder")
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5

    tokenizer = Tokenizer.from_file(str(checkpoint.directory / "tokenizer.json"))
    tokens = [tokenizer.id_to_token(n) or f"<unused {n}>" for n in range(config["vocab_size"])]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = tokens[config.get("pad_token_id", 0)]
    spec.config.eos_token = tokens[config.get("eos_token_id", 1)]
    spec.config.decoder_start_token = tokens[config.get("decoder_start_token_id", 0)]
    return spec


def _set_t5_stack(stack: Any, checkpoint: Checkpoint, side: str) -> None:
    stack.scale_embeddings = False
    _set_norm(stack.layer_norm, checkpoint, f"{side}.final_layer_norm")
    bias = checkpoint.read(f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
    distance = np.int32(checkpoint.config.get("relative_attention_max_distance", 128))
    for index, layer in enumerate(stack.layer):
        block, attention = f"{side}.block.{index}.layer", layer.self_attention
        _set_t5_attention(attention, checkpoint, f"{block}.0", "SelfAttention", ["qkv", "o"])
        attention.relative_attention_bias = bias
        attention.relative_attention_max_distance = distance
        if side == "decoder":
            groups = ["q", "kv", "o"]
            _set_t5_attention(layer.attention, checkpoint, f"{block}.1", "EncDecAttention", groups)
        name = f"{block}.{2 if side == 'decoder' else 1}"
        if hasattr(layer.ffn, "linear_0_noact"):
            _set_matrix(layer.ffn.linear_0, checkpoint, f"{name}.DenseReluDense.wi_0")
            _set_matrix(layer.ffn.linear_0_noact, checkpoint, f"{name}.DenseReluDense.wi_1")
        else:
            _set_matrix(layer.ffn.linear_0, checkpoint, f"{name}.DenseReluDense.wi")
        _set_matrix(layer.ffn.linear_1, checkpoint, f"{name}.DenseReluDense.wo")
        _set_norm(layer.ffn.layer_norm, checkpoint, f"{name}.layer_norm")


def _set_t5_attention(
    spec: Any, checkpoint: Checkpoint, name: str, kind: str, groups: list[str]
) -> None:
    """Each of the `groups` names the matrices that CTranslate2 multiplies as one."""
    spec.queries_scale = 1.0
    for linear, group in zip(spec.linear, groups, strict=True):
        _set_matrix(linear, checkpoint, *(f"{name}.{kind}.{letter}" for letter in group))
    _set_norm(spec.layer_norm, checkpoint, f"{name}.layer_norm")
