"""Compile the kernels ahead of their use, on the spare cores. They land in the cache on disk, for any process to find.

`python -m survpath.workspace.first_run` uses every core and waits, for an installer.
"""

import pickle
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from types import ModuleType

import numpy as np
from joblib import cpu_count

from survpath import child
from survpath.stats.arrays import COMPILING, Floats
from survpath.stats.cox import cox
from survpath.stats.kaplan_meier import kaplan_meier

_MOST_PROCESSES = 5
_TIME = np.arange(1.0, 9)
_EVENT = _TIME % 2 == 0


def _cox(weights: Floats | None = None) -> object:
    return cox(_TIME, _EVENT, (_TIME % 3)[:, None], weights)


def _uses() -> ModuleType:
    """Imported late, since the first map waits for the Cox models and curves, which need none of it."""
    from survpath.workspace import first_uses

    return first_uses


# The server itself begins with the rest of the map and goes through the pages in their order, so these begin with what
# it would come to late.
_WORK: dict[str, Callable[[], object]] = {
    "Cox models": _cox,
    "curves": lambda: kaplan_meier(_TIME, _EVENT).median_estimate,
    "similar patients": lambda: _uses().similar_patients(),
    "the prognosis": lambda: _uses().prognosis(),
    "profiles": lambda: _uses().profiles(),
    "weighted models": lambda: _cox(weights=np.ones_like(_TIME)),
    "treatments": lambda: _uses().treatments(),
    "the risk map": lambda: _uses().risk_map(),
    "validation": lambda: _uses().validation(),
    "other figures": lambda: _uses().other_figures(),
    "users' own data": lambda: _uses().what_the_examples_lack(),
}


def compile_elsewhere(processes: int = cpu_count() - 1) -> list[threading.Thread]:
    """Start other processes on the work. Each has a thread here, which ends with it."""
    processes, names = min(processes, _MOST_PROCESSES), list(_WORK)
    threads = [threading.Thread(target=_hand_over, args=[names[n::processes]], daemon=True) for n in range(processes)]
    for thread in threads:
        thread.start()
    return threads


@cache
def start_once() -> None:
    compile_elsewhere()


def serve() -> None:
    """Do each piece of work that is named, until the other end closes."""
    answer = child.open_answers()
    while True:
        _WORK[pickle.load(sys.stdin.buffer)]()
        answer(True)


def _hand_over(names: Sequence[str]) -> None:
    """Whatever fails here is compiled when it is first used."""
    process = child.start("survpath.workspace.first_run")
    for name in names:
        child.ask(process, name)
    child.end(process)


if __name__ == "__main__":
    print(COMPILING)
    for running in compile_elsewhere(cpu_count()):
        running.join()
