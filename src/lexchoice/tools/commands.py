"""One `run_NAME` function per command. Each imports only the modules that it needs."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

import lexchoice
from lexchoice import paths
from lexchoice.decoding import decode_text
from lexchoice.errors import LexchoiceError, log_message
from lexchoice.tools.io import output
from lexchoice.tools.io.documents import MAX_FILE_BYTES, read_document
from lexchoice.tools.io.marked import INDEX_PAGE, build_page_names
from lexchoice.tools.io.output import write_result
from lexchoice.tools.io.tabular import read_table
from lexchoice.tools.io.texts import Document, build_titles, find_documents

if TYPE_CHECKING:
    from lexchoice.settings import Study

STDIN = Path("/dev/stdin")
ANSWERS_FILE = "answers.csv"


def _decode_argument(text: str) -> str:
    """In an ASCII locale Python passes on the bytes that it could not decode."""
    content = text.encode(errors="surrogateescape")
    return decode_text(content, "utf-8", "An argument", "Use a UTF-8 terminal, or a file.")


def _read_input(options: Namespace) -> tuple[bytes, str]:
    """Return at most `MAX_FILE_BYTES + 1` bytes of the input, and its name for messages."""
    if options.file not in (None, "-"):
        with Path(options.file).open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1), options.file
    if options.file is None and sys.stdin.isatty():
        raise LexchoiceError(f"There is no input. See `lexchoice {options.command} --help`.")
    return sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "Standard input"


def _check_output(
    options: Namespace, suffixes: Sequence[str] = output.SUFFIXES["csv"], *input_paths: Path
) -> None:
    if options.out:
        inputs = []
        option_paths = [vars(options).get(name) or "" for name in ("file", "config", "model")]
        for source in 0, *option_paths, *input_paths:
            with suppress(OSError):
                inputs.append(os.stat(source))  # noqa: PTH116, 0 is standard input
        output.check_result_file(Path(options.out), suffixes, inputs)


def _answer_rows(
    answer: Callable,
    options: Namespace,
    required: Sequence[str],
    optional: Sequence[str],
    **constants: str | None,
) -> None:
    _check_output(options)
    constants = {
        name: _decode_argument(text) for name, text in constants.items() if text is not None
    }
    table: pd.DataFrame | str
    if options.sentence is not None:
        table = _decode_argument(options.sentence)
    else:
        content, name = _read_input(options)
        required = [column for column in required if column not in constants]
        table = read_table(content, name, required, options.encoding, optional)
    write_result(answer(table, options.model, options.config, **constants), options.out)
    gc.freeze()  # skips the slow garbage collection at exit


def run_sense(options: Namespace) -> None:
    if options.word is not None and options.sentence is None and options.file is None:
        raise LexchoiceError("--word needs --sentence or a file.")
    english = options.english and [_decode_argument(word) for word in options.english]
    answer = partial(lexchoice.sense, english=english) if english else lexchoice.sense
    _answer_rows(answer, options, ["word", "sentence"], [], word=options.word)


def run_classifier(options: Namespace) -> None:
    if options.noun is not None and options.file is None:
        # Reading standard input by default would consume the input of a shell loop over nouns.
        if options.sentence is None and (STDIN.is_fifo() or STDIN.is_file()):
            log_message("Standard input is not read. To answer its rows, add - to the command.")
        options.sentence = options.sentence or ""
    _answer_rows(lexchoice.classifier, options, [], ["sentence", "noun"], noun=options.noun)


def _check_text_output(options: Namespace, documents: list[Document]) -> Path | None:
    """Validate `--out` of `annotate` and `check`, and return it if it names a directory."""
    path = Path(options.out or "")
    is_bare_name = not (path.suffix or path.exists() or options.format == "csv")
    if not (options.out and (is_bare_name or path.is_dir() or options.out.endswith(("/", os.sep)))):
        suffixes = output.SUFFIXES.get(options.format, sum(output.SUFFIXES.values(), ()))
        _check_output(options, suffixes, *(document.path for document in documents))
        return None
    if any(Path(name).resolve().is_relative_to(path.resolve()) for name in options.files):
        raise LexchoiceError(f"{path} holds the input. Give --out a directory of its own.")
    page_names = build_page_names(build_titles(documents) or {"": ""}).values()
    output.check_directory(path, [*page_names, INDEX_PAGE, ANSWERS_FILE], create_parents=False)
    return path


def _answer_texts(options: Namespace) -> None:
    options.file = None
    if options.files == ["-"]:
        options.file, options.files = "-", []
    documents = find_documents(map(Path, options.files), options.encoding)
    directory = _check_text_output(options, documents)
    source = documents if options.files else read_document(*_read_input(options), options.encoding)
    result = getattr(lexchoice, options.command)(source, options.model, options.config)
    path = Path(options.out) if options.out else None
    # A saved table may be shared, so it names each file as the pages do.
    table = result.assign(file=result["file"].map(result.titles)) if path and documents else result
    if directory:
        output.write_files(directory, {**result.pages(), ANSWERS_FILE: table})
        log_message(f"Wrote {directory / INDEX_PAGE}")
    elif options.format == "html" or (path and path.suffix.lower() in output.SUFFIXES["html"]):
        write_result(result.page(), path)
    else:
        write_result(table, path)
    if result.left_out:
        raise LexchoiceError(f"Answered {len(result.texts)} of {len(documents)} files.")
    gc.freeze()


run_annotate = run_check = _answer_texts


def run_lookup(options: Namespace) -> None:
    _check_output(options)
    word = options.word and _decode_argument(options.word)
    write_result(lexchoice.lookup(word, options.config), options.out)


def _load_study(options: Namespace) -> Study:
    from lexchoice.settings import load_study, make_quick_study

    # The notebooks' kernels inherit these environment variables.
    for name in "jobs", "scheduler":
        if value := vars(options).get(name):
            os.environ[f"LEXCHOICE_{name.upper()}"] = str(value)
    study = load_study(options.config, corpora=options.corpora)
    return make_quick_study(study) if vars(options).get("quick") else study


def run_translations(options: Namespace) -> None:
    from lexchoice.models.french.translations import rank_translations

    ranking = rank_translations(_decode_argument(options.word), _load_study(options))
    write_result(ranking.head(options.top))


def run_train(options: Namespace) -> None:
    from lexchoice.models import loading

    output.check_writable(options.out, create_parents=True)
    loading.train_model_file(options.config, options.out)
    log_message(f"Wrote {options.out}")


def run_export(options: Namespace) -> None:
    from lexchoice.tools import export

    output.check_directory(options.out)
    export.export_examples(_load_study(options), options.out, options.task, options.blind)
    log_message(f"Wrote the examples to {options.out}")


def run_score(options: Namespace) -> None:
    from lexchoice.tools import scoring

    answers = scoring.read_answers(*_read_input(options), options.encoding)
    scores = scoring.score_predictions(answers, options.report, options.task)
    if options.format == "latex":
        write_result(scoring.format_latex(scores, options.report))
    else:
        write_result(pd.concat(scores.values()))


def run_report(options: Namespace) -> None:
    from lexchoice.reporting import run

    directory = run.run_report(_load_study(options), options.out, notebooks=options.notebooks)
    log_message(f"Wrote {directory}")


def run_verify(options: Namespace) -> None:
    from lexchoice.models.loading import verify_shipped_models
    from lexchoice.reporting.verify import verify_report

    study = _load_study(options)
    if differences := verify_report(study, options.out, options.notebooks, verify_shipped_models):
        write_result("".join(f"{difference}\n" for difference in differences))
        raise LexchoiceError(f"{len(differences)} differences from {options.out}.")
    log_message(f"Every table in {options.out} is reproduced.")


def run_tables(options: Namespace) -> None:
    from lexchoice.reporting import rebuild

    if options.only:
        write_result(rebuild.one_table(options.only, options.columns, options.report))
    elif options.columns:
        raise LexchoiceError("--columns needs --only.")
    else:
        output.check_directory(options.out)
        rebuild.rebuild_tables(options.out, options.report, notebooks=options.notebooks)
        log_message(f"Wrote {options.out}")


def run_cache(options: Namespace) -> None:
    from lexchoice.storage import pruning

    if options.prune is not None:
        log_message(f"Freed {pruning.prune_cache(options.prune) / 1e6:,.1f} MB.")
    log_message(f"The cache is {paths.get_cache_directory()}")
    sizes_by_kind = pruning.get_entry_sizes()
    sizes_by_kind["total"] = [size for sizes in sizes_by_kind.values() for size in sizes]
    rows = [(kind, len(sizes), round(sum(sizes) / 1e6, 1)) for kind, sizes in sizes_by_kind.items()]
    write_result(pd.DataFrame(rows, columns=["kind", "entries", "megabytes"]))
