"""A partial cognate, as a study lists it."""

import tomllib
from functools import cache
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from lexchoice import paths
from lexchoice.labels import COG, FF
from lexchoice.text import normalize_text, tokenize


def _normalize_word(word: str) -> str:
    if not tokenize(word):
        raise ValueError("a word cannot be empty")
    return normalize_text(word).lower()


Word = Annotated[str, AfterValidator(_normalize_word)]


class PartialCognate(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    french: Word
    cognate: Word
    false_friends: tuple[Word, ...] = Field(min_length=1)
    also: tuple[Word, ...] = ()  # English for further meanings; the paper's rule ignores them
    pure: bool = False  # it never means what its cognate does
    forms: tuple[Word, ...] = ()  # inflections that the lexicon lacks
    expressions: tuple[Word, ...] = ()  # French phrases in which the word has neither sense
    english_expressions: tuple[Word, ...] = ()  # in which a listed English word shows no sense

    @model_validator(mode="after")
    def _check_senses_differ(self) -> Self:
        if self.cognate in self.false_friends + self.also:
            raise ValueError(f"{self.cognate} cannot be both the cognate and a false friend")
        return self

    @property
    def english(self) -> dict[str, str]:
        """The sense that each English word signals."""
        return {self.cognate: COG} | dict.fromkeys(self.false_friends, FF)

    @property
    def meanings(self) -> dict[str, str]:
        """The sense of each English word that is listed as a translation."""
        listed = self.english | dict.fromkeys(self.also, FF)
        return {word: sense for word, sense in listed.items() if sense == FF or not self.pure}


@cache
def _read_word_list(name: str) -> tuple[PartialCognate, ...]:
    text = (paths.PACKAGE / "words.toml").read_text(encoding="utf-8")
    return tuple(PartialCognate(**word) for word in tomllib.loads(text)[name])


def get_paper_words() -> tuple[PartialCognate, ...]:
    return _read_word_list("paper")


def get_study_words() -> tuple[PartialCognate, ...]:
    return _read_word_list("paper") + _read_word_list("ours")


def get_learner_words() -> tuple[PartialCognate, ...]:
    return _read_word_list("learners")


def parse_word_entry(entry: dict) -> PartialCognate:
    """The word that an entry of a trained model describes."""
    return PartialCognate(
        **{name: entry[name] for name in entry.keys() & PartialCognate.model_fields}
    )
