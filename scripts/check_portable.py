"""Do the notebooks that need no network give the same bytes on another processor?

Usage: `python scripts/check_portable.py [--full]`. The quick report (or the full one) runs twice:
as it is, and with an empty cache as if on a processor without any optional instruction set.
"""

import os
import platform
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lexchoice import paths
from lexchoice.reporting.declarations import read_declarations
from lexchoice.reporting.manifest import compute_digests

SHARED_CACHE_KINDS = "corpora", "parser", "font", "fonts"  # read, not computed


def make_baseline_environment(temporary: Path) -> dict[str, str]:
    (cache := temporary / "cache").mkdir()
    for kind in SHARED_CACHE_KINDS:
        if (paths.get_cache_directory() / kind).is_dir():
            (cache / kind).symlink_to(paths.get_cache_directory() / kind)
    optional = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    return {
        "NPY_DISABLE_CPU_FEATURES": " ".join(optional),
        "OPENBLAS_CORETYPE": "NEHALEM" if platform.machine() in ("x86_64", "AMD64") else "ARMV8",
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CACHE_DIR": str(temporary / "numba"),
        "ARROW_USER_SIMD_LEVEL": "NONE",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX512F",
        "PYTHONHASHSEED": "1",
        "LEXCHOICE_CACHE": str(cache),
    }


def run_and_digest(
    temporary: Path, name: str, variables: dict[str, str], quick: bool
) -> dict[str, str]:
    numbers = [
        number for number, declaration in read_declarations().items() if not declaration.neural
    ]
    (study := temporary / "study.toml").write_text(f"notebooks = {numbers}\n", encoding="utf-8")
    command = [Path(sys.executable).with_name("lexchoice"), "report", "--config", study]
    command += ["--out", temporary / name, *(["--quick"] if quick else [])]
    subprocess.run(command, env=os.environ | variables, check=True)
    digests = compute_digests(temporary / name).items()
    return {
        file: digest for file, digest in digests if file.startswith(("tables/", "predictions/"))
    }


def main(quick: bool) -> str | None:
    with TemporaryDirectory() as name:
        temporary = Path(name)
        native = run_and_digest(temporary, "native", {"PYTHONHASHSEED": "0"}, quick)
        baseline = run_and_digest(
            temporary, "baseline", make_baseline_environment(temporary), quick
        )
    if differing := sorted({file for file, _ in native.items() ^ baseline.items()}):
        return f"These depend on the processor: {', '.join(differing)}"
    print(f"All {len(native)} tables and saved results have the same bytes.")
    return None


if __name__ == "__main__":
    sys.exit(main(quick="--full" not in sys.argv))
