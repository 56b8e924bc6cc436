"""Where a trained `best` model comes from: the package, a user's file, or a study's own data."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lexchoice import paths
from lexchoice.config import Config
from lexchoice.errors import LexchoiceError
from lexchoice.storage import model_files
from lexchoice.storage.files import write_atomically
from lexchoice.storage.model_files import ModelArtifact, load_shipped_artifact

if TYPE_CHECKING:
    from lexchoice.settings import Study

STUDIES = "cognates", "classifiers"
TRAINING_MODULES = {
    "cognates": "lexchoice.models.french.training",
    "classifiers": "lexchoice.models.chinese.training",
}
BEST, PAPER = "best", "paper"
MIN_COSINE = 0.98  # between shipped and recomputed weights


def _train_artifact(name: str, study: Study) -> ModelArtifact:
    return import_module(TRAINING_MODULES[name]).train_artifact(study)


def load_artifact(name: str, model: str | Path = BEST, config: Config = None) -> ModelArtifact:
    """The model that answers for "cognates" or "classifiers"."""
    if model != BEST:
        if not Path(model).is_file():
            raise LexchoiceError(f"There is no model `{model}`; give {BEST}, {PAPER} or a file.")
        return model_files.read_artifact(Path(model), name)
    if config is None:
        return load_shipped_artifact(name)
    from lexchoice.settings import Study, load_study

    study = load_study(config)
    if study.get_settings(name) == Study().get_settings(name):
        return load_shipped_artifact(name)
    return import_module(TRAINING_MODULES[name]).train_custom_artifact(study)


def train_model_file(config: Config, out: Path) -> None:
    """Save a study's `best` models, for use anywhere with `--model FILE`."""
    if out.exists():
        model_files.read_model_file(out)  # only a model is replaced
    write_atomically(
        out,
        model_files.pack_artifacts({name: load_artifact(name, BEST, config) for name in STUDIES}),
    )


def train_shipped_models() -> None:
    from lexchoice.settings import Study

    for name in STUDIES:
        content = model_files.pack_artifacts({name: _train_artifact(name, Study())})
        write_atomically(paths.SHIPPED / f"{name}.npz", content)


def verify_shipped_models() -> list[str]:
    """How the package's models differ from those that the default study now gives."""
    from lexchoice.settings import Study

    differences = []
    for name in STUDIES:
        metadata, arrays = load_shipped_artifact(name)
        retrained = _train_artifact(name, Study())
        if metadata != retrained.metadata or arrays.keys() != retrained.arrays.keys():
            differences.append(f"the shipped model for {name}: its metadata differs")
            continue
        for key, array in arrays.items():
            old, new = (a.astype(float).ravel() for a in (array, retrained.arrays[key]))
            if old.shape != new.shape or old @ new < MIN_COSINE * max(old @ old, new @ new):
                differences.append(f"the shipped model for {name}: `{key}` differs")
    return differences
