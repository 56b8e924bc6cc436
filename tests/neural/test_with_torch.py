"""With the extra `torch`: our converter against that of CTranslate2, and what only it can do."""

import ctranslate2
import numpy as np
import pytest

from lexchoice.neural import with_torch
from lexchoice.neural.encoder import Encoder, Span
from lexchoice.neural.engines import load_cpu_network, quantize_model
from lexchoice.neural.masked_head import load_masked_head
from lexchoice.neural.translator import Translator
from tests.tiny_networks import ReferenceBert, assert_close

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
IDS = [[2, 7, 9, 3], [2, 8, 6, 3]]


@pytest.mark.parametrize("dropped", [0, 1])
def test_both_converters_give_the_same_bert(tiny_bert, tmp_path, dropped):
    with_torch.convert(tiny_bert, tmp_path / "expected", dropped)
    expected = ctranslate2.Encoder(str(tmp_path / "expected")).forward_batch(IDS).last_hidden_state
    np.testing.assert_array_equal(load_cpu_network(tiny_bert, dropped)(IDS), np.array(expected))


@pytest.mark.parametrize("activation, tied", [("relu", True), ("gated-gelu", False)])
def test_both_converters_give_the_same_t5(tmp_path, activation, tied):
    pieces = ["<pad>", "</s>", "<unk>", *"abcdefgh"]
    transformers.T5Tokenizer([(p, -1.0) for p in pieces], extra_ids=0).save_pretrained(tmp_path)
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 48, "num_layers": 2, "num_decoder_layers": 3}
    config = transformers.T5Config(
        vocab_size=13, num_heads=2, feed_forward_proj=activation, tie_word_embeddings=tied, **sizes
    )
    network = transformers.T5ForConditionalGeneration(config).requires_grad_(False)
    for weight in network.parameters():
        weight += 0.1 * torch.randn_like(weight)
    network.save_pretrained(tmp_path)
    with_torch.convert(tmp_path, tmp_path / "expected", 0)
    actual, expected = (
        ctranslate2.Translator(str(directory)).score_batch([[*"abchh"]], [[*"gfed"]])[0].log_probs
        for directory in (quantize_model(tmp_path), tmp_path / "expected")
    )
    assert actual == expected and len(set(actual)) == 5


def test_the_reference_bert_of_our_tests_is_that_of_transformers(tiny_bert):
    network, reference = (
        transformers.BertForMaskedLM.from_pretrained(tiny_bert),
        ReferenceBert(tiny_bert),
    )
    expected = network(torch.tensor(IDS)).logits[0].detach()
    np.testing.assert_allclose(
        reference.compute_scores(reference.compute_states(IDS[0])), expected, atol=1e-4
    )


@pytest.mark.parametrize("pickled", [True, False])
def test_pickled_and_bfloat16_weights_are_read(tiny_bert, tmp_path, pickled):
    network = transformers.BertForMaskedLM.from_pretrained(tiny_bert, dtype=torch.bfloat16)
    network.save_pretrained(directory := tiny_bert.copy(tmp_path / "model"))
    if pickled:
        (directory / "model.safetensors").unlink()
        torch.save(network.state_dict(), directory / "pytorch_model.bin")
    assert_close(load_cpu_network(directory, 0)(IDS), load_cpu_network(tiny_bert, 0)(IDS))
    assert_close(load_masked_head(directory).dense, load_masked_head(tiny_bert).dense)


def test_another_architecture_encodes(tiny_bert, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_bert)
    tokenizer.save_pretrained(directory := tmp_path / "model")
    torch.manual_seed(0)
    config = transformers.DistilBertConfig(vocab_size=len(tokenizer), dim=48, n_layers=2)
    network = transformers.DistilBertModel(config).eval()
    network.save_pretrained(directory)
    states = network(torch.tensor([tokenizer.encode("la police")]), output_hidden_states=True)
    [actual] = Encoder(directory, 9, 1)([Span("la police", 3, 9)])
    assert_close(actual, states.hidden_states[1][0, 2].detach().numpy())


def test_the_engine_for_gpus_agrees_with_the_one_for_cpus(tiny_bert):
    ids = [[2, 7, 9, 3], [2, 3]]
    actual, expected = (
        load_cpu_network(tiny_bert, 1)(ids),
        with_torch.load_device_network(tiny_bert, 1, "cpu")(ids),
    )
    assert_close(actual[0], expected[0])
    assert_close(actual[1, :2], expected[1, :2])


def test_an_encoder_leaves_pytorch_its_threads(tiny_bert):
    torch.set_num_threads(2)
    load_cpu_network(tiny_bert, 0)
    assert torch.get_num_threads() == 2


def test_a_multilingual_translator_gets_its_language_tokens(tmp_path):
    transformers.NllbTokenizer().save_pretrained(tmp_path)
    transformers.M2M100Config().save_pretrained(tmp_path)
    codec = Translator(tmp_path, "de", "es").load_codec()
    assert (codec.prompt, codec.target_prefix) == ("", ("spa_Latn",))
    assert "deu_Latn" in codec.tokenize("a")
