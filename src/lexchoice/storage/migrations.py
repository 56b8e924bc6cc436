"""Upgrades of each stored format, chosen by the version number that the file records.

- Model file: 1 has one cognate and its false friends; 2 has any number of translations; 3 has
  the counts and the networks of the Chinese error detector, and glosses of French expressions.
- Predictions: 2 adds the `protocol` column.
- Report manifest: 2 adds a digest for each file. Later versions have the same keys, and mark a
  change in the saved results that the notebooks read.

A step spells out the stored keys, so that it does not change with the code that reads them.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

type Json = dict[str, Any]
type Artifact = tuple[Json, dict[str, NDArray]]  # metadata and arrays


def upgrade_manifest(content: Json) -> Json:
    """A manifest with today's keys. `version` stays as written: it names the report's release."""
    version = content.get("version", 1)
    if version == 1:
        content = content | {"files": dict.fromkeys(content["files"])}  # digests are unknown
    return content | {"version": version}


def upgrade_predictions(rows: pd.DataFrame, version: int) -> pd.DataFrame:
    """Version 1 stored no protocol: rows with the labels COG and FF were scored word by word."""
    if version == 1 and "label" in rows and rows["label"].isin(["COG", "FF"]).any():
        only = {"only": "confirmed"} if "confirmed" in rows else {}
        protocol = {"fit_each": "target", "average_over": "target", **only, "fewest": 5}
        return rows.assign(protocol=json.dumps(protocol)).astype({"protocol": "category"})
    return rows


def upgrade_artifact(
    name: str, artifact: Artifact, version: int, read_shipped: Callable[[], Artifact]
) -> Artifact:
    """The model of the study `name`, from a model file of `version`."""
    if version == 1 and name == "cognates":
        artifact = _upgrade_french_model(*artifact)
    if version < 3 and name == "cognates":
        return _add_french_glosses(*artifact)
    if version < 3 and name == "classifiers":
        return _upgrade_chinese_model(*artifact, version, read_shipped())
    return artifact


def _upgrade_french_model(metadata: Json, arrays: dict[str, NDArray]) -> Artifact:
    """In version 1, a word's first row gives the log-odds of FF, each further row scores one
    false friend, and the bias is the last column. That model never abstains."""
    remaining = np.roll(arrays["weights"].astype(float), 1, axis=1)
    words, blocks = {}, []
    for word, entry in metadata["words"].items():
        rows, remaining = np.split(remaining, [1 + len(entry["false_friends"])])
        senses = {entry["cognate"]: "COG"} | dict.fromkeys(entry["false_friends"], "FF")
        is_false_friend = np.arange(len(senses)) > 0
        # The small factor ranks the false friends and leaves the probability of FF as it was.
        weights = np.vstack([0 * rows[0], rows[0] + 0.001 * rows[1 : len(senses)]])
        weights[1:, 0] -= np.log(is_false_friend.sum())
        overlap = np.equal.outer(is_false_friend, is_false_friend)
        blocks.append(np.hstack([overlap, weights]).ravel())
        forms = {form: form for form in entry["found as"]}
        words[word] = entry | {"senses": senses, "cues": "", "found as": forms}
    metadata = metadata | {"words": words, "sure": 0}
    if metadata.pop("local encoder"):
        metadata["encoder"] = [Path(metadata["encoder"][0]), *metadata["encoder"][1:]]
    return metadata, {"weights": np.concatenate(blocks), "sizes": np.array([*map(len, blocks)])}


def _add_french_glosses(metadata: Json, arrays: dict[str, NDArray]) -> Artifact:
    """Before version 3, a word has only the expressions that its entry lists, without glosses."""
    words = {
        word: entry | {"glosses": dict.fromkeys(entry["expressions"], "")}
        for word, entry in metadata["words"].items()
    }
    return metadata | {"words": words, "verb forms": {}, "names": []}, arrays


def _upgrade_chinese_model(
    metadata: Json, arrays: dict[str, NDArray], version: int, shipped: Artifact
) -> Artifact:
    """The predictor is kept, and the error detector is the shipped model's: version 1 has none,
    and that of version 2 scores other features. Version 1 has no word list either."""
    shipped_metadata, shipped_arrays = shipped
    if version == 1:
        spellings = metadata["spellings"] | shipped_metadata["spellings"]
        metadata = metadata | {"words": shipped_metadata["words"], "spellings": spellings}
        if metadata.pop("encoder is a folder"):
            metadata["encoder"] = Path(metadata["encoder"])
    else:
        roles, dictionary, _attested, confusable = metadata["words"]
        metadata = metadata | {"words": [roles, dictionary, confusable]}
    predictor = {key: arrays[key] for key in ("trust", "weights", "bias")}
    return metadata | {"counts": shipped_metadata["counts"]}, shipped_arrays | predictor
