"""A row of the benchmark, and the clocks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Row:
    task: str
    size: int
    ours_s: float
    peer: str = ""
    peer_s: float | None = None
    agreement: float | None = None
    peak_mb: float | None = None


def time_call[Result](work: Callable[[], Result], repeats: int = 1) -> tuple[Result, float]:
    """The result, and the fastest of several runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return result, min(times)


# A child inherits its parent's peak memory, so a small process in between takes the measure.
METER = """import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def time_process(command: Sequence[Any], **variables: str) -> tuple[float, float]:
    """Seconds, and the peak resident megabytes of its largest process."""
    metered = [sys.executable, "-c", METER, *command]
    seconds, megabytes = subprocess.check_output(metered, env=os.environ | variables).split()
    return float(seconds), float(megabytes)
