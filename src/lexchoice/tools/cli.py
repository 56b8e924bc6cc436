"""The `lexchoice` command line: options, exit statuses and error messages."""

import argparse
import shutil
import signal
import sqlite3
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from lexchoice import __version__, paths
from lexchoice.errors import LexchoiceError, log_message

MIN_FREE_BYTES = 10**7

type Option = Callable[[Any], object]  # adds itself to a parser or a group


def _parse_integer(text: str, minimum: int = 1) -> int:
    if not text.isdecimal() or int(text) < minimum:
        raise argparse.ArgumentTypeError(f"expected an integer of at least {minimum}, got {text}")
    return int(text)


def _parse_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _define(usage: str, description: str, **settings: Any) -> Option:
    """Define an option; `usage` is its name and, optionally, its metavariable."""
    name, _, metavar = usage.partition(" ")
    settings |= {"metavar": metavar} if metavar else {}
    return lambda parser: parser.add_argument(name, help=description, **settings)


def _choose_one(*options: Option, required: bool = False) -> Option:
    def add_group(parser: argparse.ArgumentParser) -> None:
        group = parser.add_mutually_exclusive_group(required=required)
        for option in options:
            option(group)

    return add_group


CONFIG = _define("--config FILE", "a study file (TOML)")
CORPORA = _define("--corpora", "the corpus set", choices=["full", "packaged"])
ENCODING = _define("--encoding", "of the input (default: utf-8)", default="utf-8")
MODEL = _define("--model", "best (the default), paper, or a model file", default="best")
NOTEBOOKS = _define("--notebooks DIR", "a directory of your own notebooks", type=Path)
OUT_FILE = _define("--out FILE", "write here, not to standard output", type=Path)
OUT_DIRECTORY = _define("--out DIR", "the output directory", type=Path, required=True)
REPORT = _define("--report DIR", "a report to use instead of ours", type=Path)
TASK = _define("--task NAME", "only cognates, classifiers, french-uses or learner-errors")
TABLE = _choose_one(
    _define("file", "a CSV file or a workbook; - or none for standard input", nargs="?"),
    _define("--sentence", "one sentence, instead of a file"),
)
TABLE_OPTIONS = CONFIG, TABLE, MODEL, ENCODING, OUT_FILE
TEXT_OPTIONS = (
    _define("files", "text files, .docx or directories; - or none for standard input", nargs="*"),
    _define("--out PATH", "a file, or a directory for one page per text"),
    _define("--format", "default: csv, or the suffix of --out", choices=["csv", "html"]),
    *(CONFIG, MODEL, ENCODING),
)
REPORT_OPTIONS = (
    *(CONFIG, OUT_DIRECTORY, CORPORA, NOTEBOOKS),
    _define("--quick", "run on a small sample", action="store_true"),
    _define("--jobs", "worker processes (default: one per core)", type=_parse_integer),
    _define("--scheduler ADDRESS", "a Dask scheduler for the parallel work"),
)


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "lexchoice", description="French partial cognates and Chinese classifiers."
    )
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, summary: str, *options: Option) -> None:
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        for option in options:
            option(subparser)

    add_command(
        "sense",
        "predict the sense of a French partial cognate (columns: word, sentence)",
        *TABLE_OPTIONS,
        _define("--word", "the word of --sentence, or of every row"),
        _define("--english A,B", "English words to choose from", type=_parse_names),
    )
    add_command(
        "classifier",
        "fill each _ in a Chinese sentence (columns: sentence, noun or both)",
        *TABLE_OPTIONS,
        _define("--noun", "the noun of --sentence, or of every row"),
    )
    add_command("annotate", "mark each partial cognate in a French text", *TEXT_OPTIONS)
    add_command("check", "check each classifier in a Chinese text", *TEXT_OPTIONS)
    word = _define("word", "omit it to list the French words", nargs="?")
    add_command("lookup", "look up a Chinese or a French word", word, CONFIG, OUT_FILE)
    add_command(
        "translations",
        "rank a French word's English translations",
        *(_define("word", "a French word"), CONFIG, CORPORA),
        _define("--top", "number of rows (default: 30)", type=_parse_integer, default=30),
    )
    model_file = _define("--out FILE", "the model file", type=Path, required=True)
    add_command("train", "train a study's model and save it, for --model", CONFIG, model_file)
    add_command(
        "export",
        "write each task's examples as CSV",
        *(CONFIG, OUT_DIRECTORY, CORPORA, TASK),
        _define("--blind", "only the test inputs, without answers", action="store_true"),
    )
    add_command(
        "score",
        "score another system beside ours (columns: item, predicted)",
        _define("file", "CSV, JSON Lines or a workbook; - for standard input"),
        *(REPORT, ENCODING, TASK),
        _define("--format", "of the scores (default: csv)", choices=["csv", "latex"]),
    )
    add_command("report", "run the notebooks; write tables, figures and a PDF", *REPORT_OPTIONS)
    add_command("verify", "recompute a report and list what differs", *REPORT_OPTIONS)
    add_command(
        "tables",
        "rebuild tables, figures and PDF from saved predictions",
        _choose_one(
            _define("--out DIR", "the output directory", type=Path),
            _define("--only NAME", "print this one table as LaTeX"),
            required=True,
        ),
        _define("--columns A,B", "the columns of --only to keep", type=_parse_names, default=[]),
        *(REPORT, NOTEBOOKS),
    )
    days = {"type": lambda text: _parse_integer(text, 0), "nargs": "?", "const": 30}
    prune = _define("--prune DAYS", "remove entries unused for this long (default: 30)", **days)
    clear = _define("--clear", "remove all entries", dest="prune", action="store_const", const=0)
    add_command("cache", "show the cache's size, or free it", _choose_one(prune, clear))
    return parser


def _describe_error(error: Exception) -> str | None:
    """Return one line for an error in the input or the environment, and None for a bug."""
    if isinstance(error, LexchoiceError):
        return str(error)
    cache = paths.get_cache_directory()
    # Each library raises a different exception on a full disk.
    is_full = cache.exists() and shutil.disk_usage(cache).free < MIN_FREE_BYTES
    if is_full or isinstance(error, sqlite3.OperationalError):
        return (
            f"Cannot write to the cache in {cache}: {'the disk is full' if is_full else error}. "
            "Free it with `lexchoice cache --prune`, or move it with LEXCHOICE_CACHE."
        )
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    return None


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command in `arguments` (default: `sys.argv`) and return its exit status."""
    options = _build_parser().parse_args(arguments)
    # Exiting through an exception, as on Ctrl-C, removes a partly written file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        from lexchoice.tools import commands  # imports pandas, which --help must not wait for

        getattr(commands, f"run_{options.command}")(options)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if (message := _describe_error(error)) is None:
            raise
        log_message(f"lexchoice: {message}")
        return 1
    return 0
