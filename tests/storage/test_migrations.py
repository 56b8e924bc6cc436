import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from lexchoice.models.chinese.model import unpack_model
from lexchoice.models.french.predictor import FrenchModel
from lexchoice.storage.migrations import upgrade_artifact, upgrade_manifest, upgrade_predictions
from lexchoice.storage.model_files import ModelArtifact, load_shipped_artifact


def test_a_manifest_of_version_1_has_unknown_digests_and_later_ones_are_unchanged():
    first = upgrade_manifest({"files": ["tables/a.csv"], "neural": []})
    assert (first["version"], first["files"]) == (1, {"tables/a.csv": None})
    second = upgrade_manifest({"version": 2, "files": {"tables/a.csv": "00ff"}, "neural": []})
    assert (second["version"], second["files"]) == (2, {"tables/a.csv": "00ff"})


def test_only_senses_of_version_1_get_the_protocol_by_word():
    senses = pd.DataFrame({"label": ["COG", "FF"], "confirmed": True})
    [stored] = upgrade_predictions(senses, 1)["protocol"].unique()
    expected = {"fit_each": "target", "average_over": "target", "only": "confirmed", "fewest": 5}
    assert json.loads(stored) == expected
    assert "protocol" not in upgrade_predictions(senses, 2)
    assert "protocol" not in upgrade_predictions(senses.assign(label="个"), 1)


def test_a_french_model_of_version_1_keeps_its_log_odds():
    entry = {
        "cognate": "lecture",
        "false_friends": ["reading", "playback"],
        "found as": ["lecture"],
        "expressions": [],
    }
    metadata = {"words": {"lecture": entry}, "encoder": ["a/b", 16, 1], "local encoder": False}
    weights = np.array([[2, -1], [0, 0], [1, 0]], np.float16)  # a slope and a bias
    _, arrays = upgrade_artifact("cognates", (metadata, {"weights": weights}), 1, None)
    cognate, reading, playback = softmax(arrays["weights"].reshape(3, 5)[:, 3:] @ [1, 0.75])
    assert np.log((reading + playback) / cognate) == pytest.approx(2 * 0.75 - 1, abs=1e-3)
    assert playback > reading


def test_a_french_model_of_version_2_keeps_its_expressions_without_glosses():
    entry = {"cognate": "chance", "expressions": ["bonne chance"], "senses": {"luck": "FF"}}
    entry |= {"found as": {"chance": "chance"}, "unseeded": [], "cues": ""}
    metadata = {"words": {"chance": entry}, "encoder": ["a/b", 16, 1], "sure": 0.6}
    metadata |= {"language": "fr", "native": [], "foreign": []}
    arrays = {"weights": np.ones(4), "sizes": np.array([4])}
    upgraded = upgrade_artifact("cognates", (metadata, arrays), 2, None)
    finder = FrenchModel.from_artifact(ModelArtifact(*upgraded)).finder
    [occurrence] = finder.find_occurrences("Bonne chance !")
    assert occurrence[3:] == ("part of the fixed expression “bonne chance”", "")


def test_a_chinese_model_of_version_2_keeps_its_predictor_and_takes_the_shipped_detector():
    shipped = load_shipped_artifact("classifiers")
    metadata = {key: value for key, value in shipped.metadata.items() if key != "counts"}
    metadata["words"] = [{"书": "n"}, {"书": "本"}, {"书": "本 套"}, {"笨": "本"}]
    arrays = {key: 2 * shipped.arrays[key] for key in ("trust", "weights", "bias")}
    arrays |= {"error weights": np.ones((4, 16)), "thresholds": np.full(3, 9)}
    upgraded = upgrade_artifact("classifiers", (metadata, arrays), 2, lambda: shipped)
    model = unpack_model(ModelArtifact(*upgraded))
    assert (model.words.dictionary, model.words.confusable) == ({"书": "本"}, {"笨": "本"})
    assert (model.predictor.bias == arrays["bias"]).all()
    assert list(model.detector.thresholds) == shipped.arrays["thresholds"].tolist()
