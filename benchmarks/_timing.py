"""Timing a call, and a whole process."""

import compileall
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

Work = Callable[[], object]
COMMAND = (sys.executable, "-c", "from survpath.cli import main; main()")  # as the installed script does
_ENOUGH_SECONDS, _MOST_RUNS = 1.0, 21
# A child starts with its parent's peak memory, so a small process in between starts it and reports on it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class Process(NamedTuple):
    """From start to exit, and the peak resident memory."""

    seconds: float
    megabytes: float


def seconds(work: Work, repeats: int) -> float:
    """The median of several runs."""
    return statistics.median(_once(work) for _ in range(repeats))


def fresh_seconds(prepare: Callable[[], Work]) -> float:
    """The median of as many runs as fit in about a second. Each is prepared anew, untimed, so none finds an answer."""
    taken, start = [], time.perf_counter()
    while len(taken) < _MOST_RUNS and time.perf_counter() - start < _ENOUGH_SECONDS:
        taken.append(_once(prepare()))
    return statistics.median(taken)


def process(arguments: Sequence[object], repeats: int = 1) -> Process:
    """The median of several runs."""
    runs = []
    for _ in range(repeats):
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, arguments)]
        if (done := subprocess.run(launch, capture_output=True, text=True, check=False)).returncode:
            sys.exit(f"A timed process failed:\n{done.stderr}")
        taken, peak = map(float, done.stdout.split())
        runs.append(Process(taken, peak * (1 if sys.platform == "darwin" else 1024) / 1e6))
    return sorted(runs)[len(runs) // 2]


def compile_sources() -> None:
    """As pip does on installing. Under PYTHONDONTWRITEBYTECODE, each timed process would otherwise do it again."""
    compileall.compile_dir(Path(__file__).parents[1] / "survpath", quiet=1)


def in_words(taken: float) -> str:
    return f"{taken:.2f} s" if taken >= 1 else f"{1000 * taken:.{int(taken < 0.1)}f} ms"


def _once(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
