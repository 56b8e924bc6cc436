"""Each study's table of examples."""

from importlib import import_module

import pandas as pd

from lexchoice.config import Config
from lexchoice.errors import LexchoiceError
from lexchoice.models.loading import STUDIES
from lexchoice.settings import load_study


def examples(name: str, config: Config = None) -> pd.DataFrame:
    """Build the examples of a study, fetching its corpora on first use.

    Parameters
    ----------
    name : {"cognates", "classifiers"}
        The study.
    config : path or Study, optional
        A study file or loaded settings; by default, the default study.

    Returns
    -------
    pandas.DataFrame
        A row for each example, with `item`, `document`, `target`, `text`, `start`, `end`, `label`,
        `fold`, `test`, `train` and the study's own columns; `docs/methods.md` describes them.

    Examples
    --------
    >>> examples("cognates", "study.toml")  # doctest: +SKIP
    """
    if name not in STUDIES:
        raise LexchoiceError(f"There is no study `{name}`; choose {' or '.join(STUDIES)}.")
    return import_module(f"lexchoice.{name}.examples").build_examples(load_study(config))
