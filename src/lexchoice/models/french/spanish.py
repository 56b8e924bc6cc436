"""The saved predictions of `studies/spanish.toml`, which `make spanish` writes anew."""

from pathlib import Path

import pandas as pd

from lexchoice.evaluation import saved


def read_spanish_predictions() -> pd.DataFrame:
    """What notebook 08 saved for that study."""
    return saved.read(Path(__file__).with_name("spanish_results") / "cognates_best.parquet")
