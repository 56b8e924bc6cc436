"""The study behind a report's saved results, and its signature."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from lexchoice import __version__
from lexchoice.corpora.own import OwnCorpus
from lexchoice.errors import LexchoiceError
from lexchoice.settings import Study
from lexchoice.storage.fingerprint import compute_fingerprint

RECORD_FILE, VERSION = "study.json", 1


class StudyRecord(NamedTuple):
    study: Study
    signature: str


def make_record(study: Study) -> StudyRecord:
    data = compute_fingerprint(
        [source.digest for source in study.get_sources()], _to_plain_data(study.get_all_corpora())
    )
    settings = compute_fingerprint(
        {name: _to_plain_data(value) for name, value in study if name != "notebooks"}
    )
    return StudyRecord(
        study,
        f"corpora: {study.describe_corpus_set()}; data {data[:8]}; settings {settings[:8]}; "
        f"seed {study.seed}; lexchoice {__version__}",
    )


def _to_plain_data(value: Any) -> Any:
    """Data without its classes, whose code would enter a fingerprint."""
    if isinstance(value, tuple | list):
        return [*map(_to_plain_data, value)]
    if isinstance(value, OwnCorpus):
        return value.get_identity()
    return value.model_dump() if isinstance(value, BaseModel) else value


def find_changed_settings(study: Study) -> dict[str, Any]:
    """The settings that differ from the default. Which notebooks run changes no result."""
    default = dict(Study())
    return {name: value for name, value in study if name != "notebooks" and value != default[name]}


def write_record(record: StudyRecord, directory: Path) -> None:
    """Of a user's corpora and models, only the last part of the path is kept."""
    content = {
        "version": VERSION,
        "signature": record.signature,
        "study": record.study.model_dump(),
    }
    text = json.dumps(content, indent=1, ensure_ascii=False, default=lambda path: path.name)
    (directory / RECORD_FILE).write_bytes(text.encode() + b"\n")


def read_record(directory: Path) -> StudyRecord:
    """The study as it was saved. A user's corpora need not be on this machine."""
    try:
        content = json.loads((path := directory / RECORD_FILE).read_bytes())
        if content["version"] != VERSION:
            raise ValueError
        settings = content["study"]
        custom = {k: _restore_corpora(v) for k, v in settings.items() if _has_custom_corpus(v)}
        study = Study.model_validate({k: v for k, v in settings.items() if k not in custom})
        return StudyRecord(study.model_copy(update=custom), content["signature"])
    except OSError:
        raise LexchoiceError(f"{directory} holds no saved results; run a report first.") from None
    except ValueError, KeyError, TypeError:
        raise LexchoiceError(f"{path} is damaged, or from a newer lexchoice.") from None


def _has_custom_corpus(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_has_custom_corpus, value))
    return isinstance(value, dict) and "path" in value


def _restore_corpora(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_restore_corpora, value))
    if isinstance(value, dict):
        fields: dict[str, Any] = value | {"path": Path(value["path"])}
        return OwnCorpus.model_construct(**fields)
    return value
