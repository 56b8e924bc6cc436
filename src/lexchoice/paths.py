"""Every location that the package reads from or writes to."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parents[1] if PACKAGE.parent.name == "src" else None
NOTEBOOKS = (CHECKOUT or PACKAGE) / "notebooks"
RESULTS = CHECKOUT / "reports" / "predictions" if CHECKOUT else PACKAGE / "predictions"
CITATION = (CHECKOUT or PACKAGE) / "CITATION.cff"
SHIPPED = PACKAGE / "models" / "trained"


def _get_path_variable(variable: str) -> Path | None:
    return Path(value).absolute() if (value := os.environ.get(variable)) else None


def get_data_directory() -> Path:
    return _get_path_variable("LEXCHOICE_DATA") or (
        CHECKOUT / "data" if CHECKOUT else user_cache_path("lexchoice")
    )


def get_raw_directory() -> Path:
    """Verified archives, as fetched."""
    return get_data_directory() / "raw"


def get_cache_directory() -> Path:
    """Everything computed from raw data; safe to delete."""
    return _get_path_variable("LEXCHOICE_CACHE") or get_data_directory() / "interim"


def get_mirror_directory() -> Path | None:
    return _get_path_variable("LEXCHOICE_MIRROR")


def get_output_directory() -> Path:
    """Where a notebook writes: the directory of the current run, else an ignored one."""
    return _get_path_variable("LEXCHOICE_OUTPUT") or get_data_directory() / "lab"


def get_report_signature() -> str | None:
    """The signature of the report that is running this notebook, if any."""
    return os.environ.get("LEXCHOICE_STUDY") or None
