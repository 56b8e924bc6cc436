"""Choosing the right word: French partial cognates and Chinese classifiers."""

from importlib import import_module
from typing import Any

from lexchoice.errors import LexchoiceError

__version__ = "0.4.1"
_MODULE_BY_NAME = {
    "examples": "tools.datasets",
    "evaluate": "evaluation.runner",
    "compare": "evaluation.scores",
    "Protocol": "evaluation.protocol",
    "beside_saved": "evaluation.baselines",
    "sense": "tools.senses",
    "annotate": "tools.senses",
    "classifier": "tools.blanks",
    "check": "tools.checking",
    "lookup": "tools.lookup",
}
__all__ = ["LexchoiceError"]
__all__ += _MODULE_BY_NAME


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `lexchoice --help` does not wait for pandas.
    if name in _MODULE_BY_NAME:
        return getattr(import_module(f"lexchoice.{_MODULE_BY_NAME[name]}"), name)
    raise AttributeError(f"module 'lexchoice' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
