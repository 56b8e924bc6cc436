"""The public sources and the formats of a user's corpus, as `sources.toml` declares them."""

import tomllib
from importlib import import_module
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict
from pydantic.dataclasses import dataclass

from lexchoice.corpora.files import Reader
from lexchoice.corpora.origins import CondaForge, Git, PyPI

# Decides which settings accept a corpus, and which columns its reader must yield.
type Role = Literal[
    "parallel",  # document, french, english
    "text",  # document, text
    "chinese_text",  # document, text
    "tagged",  # document, words, tags, and empty heads
    "trees",  # document, words, tags, heads
    "ontology",  # word, tag, definition
    "dictionary",  # word, tag, definition, form
    "minimal_pairs",  # document, good, bad
    "learner_text",  # document, text, corrected
    "tagged_essays",  # document, level, language, text, mistakes
]
ARCHIVE_KEYS = "origin", "files", "digest", "licence", "citation"


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Format:
    roles: tuple[Role, ...]
    reader: str  # `module.function`, in this package


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Source:
    name: str
    archive: str  # `name`, or the source from which this one inherits `ARCHIVE_KEYS`
    origin: Git | PyPI | CondaForge
    files: tuple[str, ...]  # glob patterns; one that starts with ! excludes
    digest: str  # see `archives.compute_content_digest`
    licence: str
    citation: str
    reader: str = ""  # as in `Format`; empty for a source that is used as files
    roles: tuple[Role, ...] = ()
    languages: tuple[str, ...] = ()  # of each side, for the roles "parallel" and "text"
    accents: bool = True  # False if the distributor stripped them


def import_reader(name: str) -> Reader:
    module, function = name.split(".")
    return getattr(import_module(f"lexchoice.corpora.{module}"), function)


def _parse_source(name: str, entries: dict[str, dict]) -> Source:
    archive = entries[name].get("archive", name)
    inherited = {key: entries[archive][key] for key in ARCHIVE_KEYS}
    return Source(name=name, **inherited | entries[name] | {"archive": archive})


_TABLES = tomllib.loads(Path(__file__).with_name("sources.toml").read_text("utf-8"))
FORMATS = {name: Format(**entry) for name, entry in _TABLES["formats"].items()}
SOURCES = {name: _parse_source(name, _TABLES["sources"]) for name in _TABLES["sources"]}
