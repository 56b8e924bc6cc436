"""Running real WEKA (Debian's `weka`, or the jar that WEKA_JAR names)."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.sparse import csr_array

JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
Problem = tuple[Any, Any, Any]  # training matrix, its labels, test matrix


def _write_arff(path: Path, matrix: Any, labels: Sequence[Any], classes: Sequence[Any]) -> None:
    """Dense rows: WEKA is faster on them than on sparse ones."""
    dense = csr_array(matrix).astype(np.uint8).toarray()
    with path.open("w", encoding="utf-8") as file:
        file.write("@relation words\n")
        file.writelines(f"@attribute w{column} numeric\n" for column in range(dense.shape[1]))
        file.write(f"@attribute class {{{','.join(map(str, classes))}}}\n@data\n")
        for row, label in zip(dense, labels, strict=True):
            file.write(f"{','.join((row + ord('0')).tobytes().decode())},{label}\n")


def run_weka(learner: str, problems: Sequence[Problem], repeats: int = 1) -> list[dict[str, Any]]:
    """For each problem, `output` (posteriors or scores) and the `seconds` of fit plus predict."""
    with TemporaryDirectory() as directory:
        files = []
        for number, (train, labels, test) in enumerate(problems):
            files += [Path(directory, f"{number}-{part}.arff") for part in ("train", "test")]
            _write_arff(files[-2], train, labels, np.unique(labels))
            _write_arff(files[-1], test, ["?"] * test.shape[0], np.unique(labels))
        source = Path(__file__).with_name("WekaPeer.java")
        command = ["java", "-Xmx8g", "-Xss64m", "-cp", JAR, source, learner, str(repeats), *files]
        stdout = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in stdout.splitlines()]
