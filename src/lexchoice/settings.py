"""Every setting of a run, with its default. `docs/study.md` describes them."""

import difflib
import tomllib
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_origin

import stopwordsiso
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PositiveFloat,
    PositiveInt,
    Tag,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from lexchoice.config import Config
from lexchoice.corpora.own import OwnCorpus, check_role
from lexchoice.corpora.sources import SOURCES, Role, Source
from lexchoice.decoding import decode_text
from lexchoice.errors import LexchoiceError
from lexchoice.neural.hub import pin_revision
from lexchoice.wordlist import PartialCognate, get_paper_words, get_study_words


def _require_role(*roles: Role) -> AfterValidator:
    return AfterValidator(lambda corpus: check_role(corpus, roles))


def _resolve_local_model(model: Any, info: ValidationInfo) -> Any:
    """A local model becomes a `Path`, so that cache keys depend on its content."""
    directory = Path(info.context or "", Path(str(model)).expanduser())
    return directory.absolute() if (directory / "config.json").is_file() else model


def _check_stop_words(language: str) -> str:
    if not stopwordsiso.has_lang(language):
        raise ValueError(f"{language} is not a two-letter language code with a stop list")
    return language


Corpus = Annotated[
    Annotated[str, Tag("")] | Annotated[OwnCorpus, Tag(" ")],
    Discriminator(lambda value: "" if isinstance(value, str) else " "),
]
Model = Annotated[str | Path, BeforeValidator(_resolve_local_model), AfterValidator(pin_revision)]
Language = Annotated[str, AfterValidator(_check_stop_words)]
T5_SMALL = "google-t5/t5-small@df1b051c49625cf57a3d0d8d3863ed4d13564fe4"
LABSE = "sentence-transformers/LaBSE@836121a0533e5664b21c7aacc5d22951f2b8b25b"
MINILM = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
BERT_CHINESE = "google-bert/bert-base-chinese@8f23c25b06e129b6c986331a13d8d025a92cf0ea"

PACKAGED: dict[str, Any] = {
    "parallel": ["comtrans"],
    "news": [],
    "french_text": ["treebank-fr"],
    "english_text": ["brown-masc"],
    "gold_syntax": [],
    "chinese_text": [],
    "minimal_pairs": [],
    "learner_text": [],
    "tagged_essays": [],
    "correct_text": [],
    "held_out_text": [],
}
QUICK: dict[str, Any] = {
    "max_sentences": 1100,
    "max_seeds_per_sense": 15,
    "pool_sample": 8,
    "folds": 4,
    "draws": 2,
    "slot_sample": 60,
    "cognate_folds": 2,
    "k_choices": [1, 2],
    "bilingual_k": 1,
    "contrast_text": [],
    "translator_rivals": [],
    "encoder_rivals": [],
    "costs": [1, 32],
    "gammas": [2**-5, 2**-1],
}
AUXILIARY_SETTINGS = (
    "extra_everyday",
    "everyday_seeds",
    "dictionary",
    "everyday_french_text",
    "everyday_english_text",
)
CHINESE_SETTINGS = (
    "chinese_text",
    "correct_text",
    "held_out_text",
    "minimal_pairs",
    "learner_text",
    "tagged_essays",
)
# Each key defaults to no corpus if one of the settings in its value differs from its default.
DEPENDENT_CORPORA = {
    **dict.fromkeys(CHINESE_SETTINGS, ("chinese",)),
    "tagged_essays": ("chinese", "learner_text"),
    "everyday": ("parallel", "news"),
    "contrast_text": ("french_text",),
} | dict.fromkeys(
    AUXILIARY_SETTINGS, ("parallel", "news", "everyday", "french_text", "english_text")
)
# For each corpus setting of the cognate study, the slice of `languages` that its corpora are in.
CORPUS_SIDES = {
    **dict.fromkeys(["parallel", "news", "everyday", "extra_everyday"], slice(2)),
    **dict.fromkeys(["everyday_seeds", "dictionary"], slice(2)),
    **dict.fromkeys(["french_text", "contrast_text", "everyday_french_text"], slice(1)),
    **dict.fromkeys(["english_text", "everyday_english_text"], slice(1, 2)),
}
Parallel = tuple[Annotated[Corpus, _require_role("parallel")], ...]
Monolingual = tuple[Annotated[Corpus, _require_role("text")], ...]
ChineseText = tuple[Annotated[Corpus, _require_role("chinese_text")], ...]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(default=0, ge=0, lt=2**31)


class CognateSettings(Settings):
    words: tuple[PartialCognate, ...] = Field(default_factory=get_study_words, min_length=1)
    more_words: tuple[PartialCognate, ...] = ()
    languages: tuple[Language, Language] = ("fr", "en")
    parallel: Parallel = Field(default=("europarl", "hansard"), min_length=1)
    news: Parallel = ("wmt-news",)
    everyday: Parallel = ("tatoeba",)
    extra_everyday: Parallel = ("tatoeba-dev-test",)
    everyday_seeds: Parallel = ("tatoeba-dev-train",)
    dictionary: tuple[Annotated[Corpus, _require_role("dictionary")], ...] = ("wiktionary-fr",)
    french_text: Monolingual = ("orangesum",)
    english_text: Monolingual = ("wmt-english",)
    contrast_text: Monolingual = ("eltec-fra",)
    everyday_french_text: Monolingual = ("tatoeba-dev-french",)
    everyday_english_text: Monolingual = ("tatoeba-dev-english",)
    max_seeds_per_sense: PositiveInt = 150
    cognate_folds: int = Field(default=5, ge=2, le=20)
    min_count: PositiveInt = 3
    k_choices: tuple[PositiveInt, ...] = Field(default=(5, 50, 200), min_length=1)
    bilingual_k: PositiveInt = 20
    threshold: float = Field(default=0.85, ge=0.5, lt=1)
    rounds: PositiveInt = 1
    bilingual_rounds: PositiveInt = 1
    repeats: PositiveInt = 1
    translator: Model = T5_SMALL
    translator_rivals: tuple[Model, ...] = ()
    translation_sample: PositiveInt = 100
    french_encoder: Model = LABSE
    encoder_rivals: tuple[Model, ...] = ()
    pool_sample: PositiveInt = 60

    def get_all_words(self) -> list[PartialCognate]:
        """`words` and `more_words`, whose entries replace those for the same French word."""
        return list({word.french: word for word in self.words + self.more_words}.values())


class ClassifierSettings(Settings):
    chinese: tuple[Annotated[Corpus, _require_role("tagged", "trees")], ...] = Field(
        default=("peoples-daily",), min_length=1
    )
    gold_syntax: tuple[Annotated[Corpus, _require_role("trees")], ...] = ("ud-gsd", "ud-pud")
    chinese_text: ChineseText = ("tatoeba-chinese",)
    correct_text: ChineseText = ("c3", "kdconv", "tatoeba-dev-chinese")
    held_out_text: ChineseText = ("c3-test",)
    minimal_pairs: tuple[Annotated[Corpus, _require_role("minimal_pairs")], ...] = ("sling",)
    learner_text: tuple[Annotated[Corpus, _require_role("learner_text")], ...] = (
        "cged",
        "cged-hsk",
        "mucgec",
    )
    tagged_essays: tuple[Annotated[Corpus, _require_role("tagged_essays")], ...] = ("tocfl",)
    ontology: Annotated[Corpus, _require_role("ontology")] = "hownet"
    folds: int = Field(default=10, ge=4, le=20)
    max_sentences: PositiveInt | None = None
    slot_sample: PositiveInt = 1500
    sample_size: int = Field(default=3940, ge=100)
    costs: tuple[PositiveFloat, ...] = Field(
        default=tuple(2.0**p for p in range(-5, 16, 2)), min_length=1
    )
    gammas: tuple[PositiveFloat, ...] = Field(
        default=tuple(2.0**p for p in range(-15, 4, 2)), min_length=1
    )
    chinese_encoder: Model = BERT_CHINESE


def _wrap_scalar(model: type[BaseModel], name: str, value: Any) -> Any:
    """A single `value` for a tuple field, as a list of one."""
    field = model.model_fields.get(name)
    is_tuple = field and get_origin(field.annotation) is tuple
    return [value] if is_tuple and isinstance(value, str | int | float | dict) else value


class Study(ClassifierSettings, CognateSettings):
    notebooks: tuple[PositiveInt, ...] = ()  # empty for all
    draws: PositiveInt = 5
    corpora: Literal["full", "packaged"] = "full"

    @model_validator(mode="before")
    @classmethod
    def _apply_corpus_set(cls, settings: dict[str, Any]) -> dict[str, Any]:
        settings = {name: _wrap_scalar(cls, name, value) for name, value in settings.items()}
        settings = PACKAGED | settings if settings.get("corpora") == "packaged" else settings
        emptied: dict[str, Any] = {
            name: []
            for name, roles in DEPENDENT_CORPORA.items()
            for role in settings.keys() & set(roles)
            if list(cls.model_fields[role].default) != list(settings[role] or ())
        }
        return emptied | settings

    @model_validator(mode="after")
    def _check_duplicates(self) -> Self:
        for name, words in ("words", self.words), ("more_words", self.more_words):
            if len({word.french for word in words}) < len(words):
                raise ValueError(f"a French word is listed twice in `{name}`")
        if any({"ud-gsd", "ud-gsdsimp"} <= {*group} for group in (self.chinese, self.gold_syntax)):
            raise ValueError("ud-gsd and ud-gsdsimp are the same text; name one of them")
        return self

    @model_validator(mode="after")
    def _check_languages(self) -> Self:
        for name, sides in CORPUS_SIDES.items():
            expected = self.languages[sides]
            for corpus in getattr(self, name):
                if isinstance(corpus, str) and (actual := SOURCES[corpus].languages) != expected:
                    raise ValueError(
                        f"`{name}` has {corpus}, which is in {' and '.join(actual)}, but "
                        f"`languages` asks for {' and '.join(expected)}; name other corpora, "
                        "or none"
                    )
        if self.words == get_study_words() and self.languages != ("fr", "en"):
            raise ValueError("our word list is for fr and en; give `words` for these `languages`")
        return self

    def get_settings(self, name: str) -> dict[str, Any]:
        """The settings of the study `name`: "cognates" or "classifiers"."""
        fields = (CognateSettings if name == "cognates" else ClassifierSettings).model_fields
        return {field: getattr(self, field) for field in fields}

    def get_all_corpora(self) -> list[str | OwnCorpus]:
        chinese = "chinese", "gold_syntax", *CHINESE_SETTINGS
        groups = (getattr(self, name) for name in (*CORPUS_SIDES, *chinese))
        return [*chain.from_iterable(groups), self.ontology]

    def get_sources(self) -> list[Source]:
        return [SOURCES[corpus] for corpus in self.get_all_corpora() if isinstance(corpus, str)]

    def describe_corpus_set(self) -> str:
        standard = Study(corpora=self.corpora)
        name = self.corpora if {*self.get_all_corpora()} <= {*standard.get_all_corpora()} else "own"
        sampled = self.max_sentences or self.max_seeds_per_sense < standard.max_seeds_per_sense
        return f"{name}, sampled" if sampled else name


def load_study(file: Config = None, **settings: Any) -> Study:
    """Build a validated study from the defaults, `file` and `settings`, in rising precedence.

    Parameters
    ----------
    file : str, Path, dict, Study or None
        Path of a TOML study file, in which relative paths start at its directory, or a dictionary
        of settings. A `Study` is returned unchanged.
    **settings
        Any setting of `docs/study.md`. A value of None is ignored.

    Returns
    -------
    Study
        An immutable record with an attribute for each setting.

    Examples
    --------
    >>> load_study({"draws": 2, "seed": 1}, seed=7).seed
    7
    """
    if isinstance(file, Study):
        return file
    overrides = {name: value for name, value in settings.items() if value is not None}
    if file is None or isinstance(file, dict):
        return _validate_settings((file or {}) | overrides, "the settings", None)
    path = Path(file).expanduser()
    try:
        hint = "Save it as UTF-8."
        file_settings = tomllib.loads(decode_text(path.read_bytes(), "utf-8", path.name, hint))
    except OSError as error:
        raise LexchoiceError(f"Cannot read {file}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        raise LexchoiceError(f"{path.name} is not valid TOML: {error}.") from None
    return _validate_settings(file_settings | overrides, path.name, path.parent)


def _validate_settings(settings: dict[str, Any], origin: str, directory: Path | None) -> Study:
    try:
        return Study.model_validate(settings, context=directory)
    except ValidationError as errors:
        problems = errors.errors()
        error = next((e for e in problems if e["type"] == "extra_forbidden"), problems[0])
    parts = (part + 1 if isinstance(part, int) else part.strip() for part in error["loc"])
    location = ".".join(str(part) for part in parts if part)
    if error["type"] == "extra_forbidden":
        matches = difflib.get_close_matches(location, Study.model_fields, n=1)
        hint = f" Did you mean `{matches[0]}`?" if matches else ""
        raise LexchoiceError(f"Unknown setting `{location}` in {origin}.{hint}")
    problem = error["msg"].removeprefix("Value error, ")
    raise LexchoiceError(f"In {origin}: {f'`{location}`: ' if location else ''}{problem}.")


def make_quick_study(study: Study) -> Study:
    """The study on a small sample. Settings that `study` leaves unset select few words, a small
    parallel corpus and a small encoder."""
    small = {"words": get_paper_words(), "parallel": ["hansard"], "french_encoder": MINILM}
    small |= {name: getattr(study, name) for name in AUXILIARY_SETTINGS}
    return Study.model_validate(small | study.model_dump(exclude_unset=True) | QUICK)
