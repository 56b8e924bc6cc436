import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file

from lexchoice import paths
from lexchoice.errors import LexchoiceError
from lexchoice.neural import engines
from lexchoice.neural.checkpoint import Checkpoint
from lexchoice.neural.encoder import Encoder, Span


def copy_with_config(model, directory, **settings):
    config = model.copy(directory) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | settings), encoding="utf-8")
    return directory


def test_a_damaged_engine_is_built_again(tiny_bert):
    engines.quantize_model.cache_clear()  # as in a new process
    weights = engines.quantize_model(tiny_bert, 1) / "model.bin"
    expected = weights.read_bytes()
    weights.write_bytes(expected[:-9] + b"damaged!!")
    engines.quantize_model.cache_clear()
    assert (engines.quantize_model(tiny_bert, 1) / "model.bin").read_bytes()[-9:] == expected[-9:]


def test_another_architecture_names_the_extra(tiny_bert, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)  # as if it were not installed
    other = copy_with_config(tiny_bert, tmp_path / "other", model_type="xlm-roberta")
    with pytest.raises(LexchoiceError, match=r'pip install ".\[torch\]"'):
        Encoder(other, 2)([Span("police", 0, 6)])


def test_missing_and_damaged_weights_are_named(tiny_bert, tmp_path):
    deeper = copy_with_config(tiny_bert, tmp_path / "deeper", num_hidden_layers=3)
    with pytest.raises(LexchoiceError, match=r"lacks the weight encoder\.layer\.2"):
        engines.quantize_model(deeper)
    weights = tiny_bert.copy(tmp_path / "cut") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(LexchoiceError, match="cut cannot be prepared"):
        engines.quantize_model(weights.parent)


@pytest.mark.skipif(sys.platform == "win32", reason="no limit on a file's size")
@pytest.mark.parametrize(
    "module, call", [("engines", "quantize_model"), ("masked_head", "load_masked_head")]
)
def test_a_failed_write_names_the_directory(tiny_bert, module, call):
    code = f"""import pathlib, resource, sys
from lexchoice.neural.{module} import {call}
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
{call}(pathlib.Path(sys.argv[1]))"""
    result = subprocess.run(
        [sys.executable, "-Bc", code, tiny_bert], capture_output=True, text=True
    )
    assert f"LexchoiceError: Cannot write to {paths.get_cache_directory()}" in result.stderr


def test_a_backup_beside_the_weights_is_not_read(tiny_bert, tmp_path):
    model = tiny_bert.copy(tmp_path / "model")
    save_file({"stale": np.ones(2, np.float32)}, model / "model_backup.safetensors")
    assert "cls.predictions.bias" in Checkpoint(model)
    assert "stale" not in Checkpoint(model)
