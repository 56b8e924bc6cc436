"""Small networks in Hugging Face's format, written with NumPy alone."""

import json
import re

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from tokenizers.implementations import BertWordPieceTokenizer

from tests import made_up

WIDTH, HEADS, LAYERS = 64, 2, 2


def _save_model(directory, config, weights, tokenizer):
    (directory / "config.json").write_text(json.dumps(config), encoding="utf-8")
    arrays = {name: np.ascontiguousarray(value, np.float32) for name, value in weights.items()}
    save_file(arrays, directory / "model.safetensors", {"format": "pt"})
    tokenizer.save(str(directory / "tokenizer.json"))
    return directory


def bert(directory):
    """Random weights, and the made-up corpora's vocabulary."""
    text = made_up.conllu(9) + " la police " + str([made_up.TOPICS, made_up.ENGLISH_TOPICS])
    text = text.replace("ê", "e") + " the policy detail retail"
    words = sorted(set(re.findall("[a-z]+|[一-鿿]|[0-9]", text)))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    random = np.random.default_rng(0)
    weights = {"cls.predictions.bias": random.normal(0, 0.1, len(vocabulary))}
    for name, rows in ("word", len(vocabulary)), ("position", 512), ("token_type", 2):
        weights[f"bert.embeddings.{name}_embeddings.weight"] = random.normal(0, 0.1, (rows, WIDTH))
    dense = ["attention.self.query", "attention.self.key", "attention.self.value"]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    parts = [*dense, "attention.output.LayerNorm", "output.LayerNorm"]
    names = [f"bert.encoder.layer.{n}.{part}" for n in range(LAYERS) for part in parts]
    names += ["cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm"]
    for name in [*names, "bert.embeddings.LayerNorm"]:
        mean, shape = (1, WIDTH) if name.endswith("Norm") else (0, (WIDTH, WIDTH))
        weights[f"{name}.weight"] = random.normal(mean, 0.1, shape)
        weights[f"{name}.bias"] = random.normal(0, 0.1, WIDTH)
    config = {
        "model_type": "bert",
        "vocab_size": len(vocabulary),
        "hidden_act": "gelu",
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_attention_heads": HEADS,
        "num_hidden_layers": LAYERS,
    }
    tokenizer = BertWordPieceTokenizer({word: n for n, word in enumerate(vocabulary)})
    return _save_model(directory, config, weights, tokenizer)


class ReferenceBert:
    """BERT from its definition, in floats: the expected output of the engine."""

    def __init__(self, directory):
        self.weights = load_file(directory / "model.safetensors")

    def apply_dense(self, x, name):
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def apply_norm(self, x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]

    def apply_gelu(self, x):
        return x * (1 + erf(x / 2**0.5)) / 2

    def get_embeddings(self, name):
        return self.weights[f"bert.embeddings.{name}_embeddings.weight"]

    def compute_states(self, ids, layers=LAYERS):
        x = self.get_embeddings("word")[ids] + self.get_embeddings("position")[: len(ids)]
        x = self.apply_norm(x + self.get_embeddings("token_type")[0], "bert.embeddings")
        for name in (f"bert.encoder.layer.{n}" for n in range(layers)):
            query, key, value = (
                np.stack(np.hsplit(self.apply_dense(x, f"{name}.attention.self.{part}"), HEADS))
                for part in ("query", "key", "value")
            )
            attended = np.hstack(softmax(query @ key.mT / (WIDTH / HEADS) ** 0.5, axis=-1) @ value)
            x += self.apply_dense(attended, f"{name}.attention.output.dense")
            x = self.apply_norm(x, f"{name}.attention.output")
            inner = self.apply_gelu(self.apply_dense(x, f"{name}.intermediate.dense"))
            x = self.apply_norm(
                x + self.apply_dense(inner, f"{name}.output.dense"), f"{name}.output"
            )
        return x

    def compute_scores(self, states):
        """The masked language model's, for every token."""
        name = "cls.predictions.transform"
        hidden = self.apply_norm(self.apply_gelu(self.apply_dense(states, f"{name}.dense")), name)
        return hidden @ self.get_embeddings("word").T + self.weights["cls.predictions.bias"]


def t5(directory):
    """Weights constructed to give `made_up.DICTIONARY`, but only after its prompt.

    A state's first half says which token came last, and its second half which the source holds.
    """
    words = ["to", "fr", "the", "road", "bill", "la", "route", "note"]
    tokens = ["<pad>", "</s>", "<unk>", *words]
    half, size, index_of = 16, 32, tokens.index
    scores = np.zeros((len(tokens), size))
    for token, source in ("la", "the"), ("route", "road"), ("note", "bill"):
        scores[index_of(token), half + index_of(source)] = 3 if token == "la" else 2
    scores[index_of("la"), index_of("la")] = -9
    scores[
        index_of("</s>"),
        [index_of("route"), index_of("note"), index_of("<pad>"), half + index_of("fr")],
    ] = 20, 20, 5, -7
    weights = {"shared.weight": np.eye(len(tokens), size), "lm_head.weight": scores}
    for side, kinds in ("encoder", ["Self"]), ("decoder", ["Self", "EncDec"]):
        block = f"{side}.block.0.layer"
        weights[f"{side}.final_layer_norm.weight"] = np.ones(size)
        weights[f"{block}.0.SelfAttention.relative_attention_bias.weight"] = np.zeros((32, 2))
        parts = [(f"{kind}Attention", "qkvo") for kind in kinds]
        for n, (part, names) in enumerate([*parts, ("DenseReluDense", ["wi", "wo"])]):
            weights[f"{block}.{n}.layer_norm.weight"] = np.ones(size)
            weights |= {f"{block}.{n}.{part}.{m}.weight": np.zeros((size, size)) for m in names}
    weights["decoder.block.0.layer.1.EncDecAttention.v.weight"] = np.eye(size, k=-half)
    weights["decoder.block.0.layer.1.EncDecAttention.o.weight"] = np.eye(size) * 4 / size**0.5

    pieces = [*tokens[:3], *(f"▁{word}" for word in words)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=2))
    tokenizer.add_special_tokens(tokens[:3])
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", None, [("</s>", 1)])
    config = {
        "model_type": "t5",
        "is_encoder_decoder": True,
        "tie_word_embeddings": False,
        "task_specific_params": {"translation_en_to_fr": {"prefix": "to fr "}},
        "vocab_size": len(tokens),
        "d_model": size,
        "num_layers": 1,
        "num_heads": 2,
    }
    return _save_model(directory, config, weights, tokenizer)


def assert_close(actual, expected):
    """Within the error of 8-bit products, which can saturate on a processor without VNNI."""
    errors = np.linalg.norm(actual - expected, axis=-1)
    assert (errors < 0.12 * np.linalg.norm(expected, axis=-1)).all()
