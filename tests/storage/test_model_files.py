"""Model files as users keep and share them.

data/model-1 is what version 0.2.0 trained on the made-up study, over a tiny BERT with random
weights. The expected answers are those that 0.2.0 gave.
"""

import zipfile
from pathlib import Path

import numpy as np
import pytest

import lexchoice
from lexchoice.errors import LexchoiceError
from lexchoice.storage import model_files
from lexchoice.storage.model_files import ModelArtifact


@pytest.fixture
def version_1_file(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1] / "data" / "model-1")
    return "model.npz"


def test_a_french_model_of_version_1_answers_as_it_did(version_1_file):
    for sentence, sense, translation, probability in [
        ("La police prime sinistre contrat.", "FF", "insurance", 0.935),
        ("La police voleur patrouille.", "COG", "police", 0.647),
    ]:
        for answer in lexchoice.sense, lexchoice.annotate:
            [row] = answer(sentence, version_1_file).itertuples()
            assert (row.sense, row.translation) == (sense, translation)
            assert row.probability == pytest.approx(probability, abs=0.05)


def test_a_chinese_model_of_version_1_answers_as_it_did(version_1_file):
    [row] = lexchoice.classifier("他有一_书。", version_1_file).itertuples()
    assert (row.classifier, row.pinyin) == ("斤", "jīn")
    assert row.probability == pytest.approx(0.028, abs=0.006)  # 0.024 without VNNI
    rows = lexchoice.check("他有一条河。他有一条书。", version_1_file)
    assert rows[["start", "verdict"]].to_numpy().tolist() == [[3, "ok"], [9, "ok"]]


def test_a_model_names_its_encoder_without_the_makers_path(tmp_path, monkeypatch):
    metadata = {"encoder": [Path("/home/ada/secret/my-bert"), 16], "other": "hub/name"}
    file = tmp_path / "model.npz"
    file.write_bytes(
        model_files.pack_artifacts({"cognates": ModelArtifact(metadata, {"weights": np.ones(2)})})
    )
    with zipfile.ZipFile(file) as archive:
        assert b"secret" not in archive.read("about.npy")
    with pytest.raises(LexchoiceError, match=r"the directory my-bert.*LEXCHOICE_ENCODERS"):
        model_files.read_artifact(file, "cognates")
    (tmp_path / "my-bert").mkdir()
    assert model_files.read_artifact(file, "cognates").metadata == metadata | {
        "encoder": [tmp_path / "my-bert", 16]
    }
    (tmp_path / "networks" / "my-bert").mkdir(parents=True)
    monkeypatch.setenv("LEXCHOICE_ENCODERS", str(tmp_path / "networks"))
    assert (
        model_files.read_artifact(file, "cognates").metadata["encoder"][0]
        == tmp_path / "networks/my-bert"
    )


def test_a_later_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(model_files, "FORMAT", model_files.FORMAT + 1)
        (tmp_path / "model").write_bytes(model_files.pack_artifacts({}))
    with pytest.raises(LexchoiceError, match="later version"):
        model_files.read_artifact(tmp_path / "model", "cognates")
