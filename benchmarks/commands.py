"""From the parallel corpora to seeds, and the answering commands as a user starts them."""

import shutil
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import lexchoice
from benchmarks.measure import Row, time_process
from benchmarks.texts import iter_chinese_texts, iter_french_texts
from lexchoice import paths
from lexchoice.settings import Study
from lexchoice.storage.csv_files import format_csv

PROGRAM = shutil.which("lexchoice", path=Path(sys.executable).parent)
SENTENCES = {"annotate": "Le serveur apporte la note.", "check": "村子外面有一条河。"}


def time_seeds() -> Iterator[Row]:
    """Indexing, the rule and the alignment for every word, from the corpora's Parquet copies."""
    code = "import lexchoice; lexchoice.examples('cognates')"
    time_process([sys.executable, "-c", code])
    with TemporaryDirectory() as directory:
        Path(directory, "corpora").symlink_to(paths.get_cache_directory() / "corpora")
        seconds, megabytes = time_process([sys.executable, "-c", code], LEXCHOICE_CACHE=directory)
    yield Row("seeds", len(Study().words), seconds, peak_mb=megabytes)


def time_commands() -> Iterator[Row]:
    """With the encoders downloaded; start-up and loading are included."""
    with TemporaryDirectory() as directory:
        path = Path(directory, "input.txt")

        def run(command: str, content: str, size: int) -> Row:
            path.write_text(content, encoding="utf-8")
            runs = [time_process([PROGRAM, command, path]) for _ in range(3 if size == 1 else 1)]
            seconds, megabytes = min(runs)
            return Row(f"{command} command", size, seconds, peak_mb=megabytes)

        yield from (run(command, sentence, 1) for command, sentence in SENTENCES.items())
        for command, study, columns in (
            ("sense", "cognates", {"target": "word", "text": "sentence"}),
            ("classifier", "classifiers", {"text": "sentence"}),
        ):
            rows = lexchoice.examples(study)[list(columns)]
            for size in 1, 1500:
                some = rows.sample(size, random_state=1).to_numpy()
                yield run(command, format_csv(columns.values(), some), size)


def time_essays() -> Iterator[Row]:
    """The whole command on a directory of texts of 500 words, with a page for each."""
    for command, texts in ("annotate", iter_french_texts), ("check", iter_chinese_texts):
        hundred = list(islice(texts(500), 100))
        for count, runs in (1, 3), (100, 1):
            with TemporaryDirectory() as directory:
                (source := Path(directory, "essays")).mkdir()
                for number, text in enumerate(hundred[:count]):
                    (source / f"{number}.txt").write_text(text, encoding="utf-8")
                line = [PROGRAM, command, source, "--out", Path(directory, "pages")]
                seconds, megabytes = min(time_process(line) for _ in range(runs))
            yield Row(f"{command} essays", count, seconds, peak_mb=megabytes)
