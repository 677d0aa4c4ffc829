"""Compile the kernels ahead of their use, on the spare cores. They land in the cache on disk, for any process to find.

`python -m survpath.workspace.first_run` uses every core and waits, for an installer.
"""

import pickle
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from joblib import cpu_count

from survpath import child
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.patient import cohort_patient
from survpath.concepts.profiles import Profiles
from survpath.concepts.ranking import rank_profiles
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.prognosis.model import LengthOfSurvival
from survpath.report.questions import TreatmentQuestion
from survpath.similar.model import SimilarPatients
from survpath.stats.arrays import COMPILING
from survpath.stats.cox import cox
from survpath.validate.cross import cross_validate

_MOST_PROCESSES = 5
_SETTINGS: dict[str, Any] = dict(EXAMPLES["pbc"].settings)


@cache
def _map() -> SurvivalPath:
    return SurvivalPath(**_SETTINGS).fit(EXAMPLES["pbc"].load())


def _cox(weights: bool = False) -> object:
    time = np.arange(1.0, 9)
    return cox(time, time % 2 == 0, (time % 3)[:, None], np.ones(8) if weights else None).start_for(np.array([True]))


def _similar() -> object:
    cohort = EXAMPLES["pbc"].load()
    return SimilarPatients(**_SETTINGS).fit(cohort).neighbours(cohort_patient(cohort, cohort.visits["id"][0]))


def _prognosis() -> object:
    cohort = EXAMPLES["pbc"].load()
    return LengthOfSurvival().fit(cohort).outlook(cohort_patient(cohort, cohort.visits["id"][0]))


def _profiles() -> object:
    return rank_profiles(Profiles(_map())).listed("worst", count=1)


# Each uses some kernels on a small cohort. The server itself begins with the rest of the map and goes through the pages
# in their order, so these begin with what it would come to late.
_WORK: dict[str, Callable[[], object]] = {
    "Cox models": _cox,
    "similar patients": _similar,
    "the prognosis": _prognosis,
    "profiles": _profiles,
    "weighted models": lambda: _cox(weights=True),
    "treatments": lambda: TreatmentQuestion.checked(node="1A", treatment="trt").answer(_map()).finding,
    "the risk map": lambda: RiskMap(**_SETTINGS).fit(_map().cohort).nodes,
    "validation": lambda: cross_validate(_map(), folds=2, repeats=1, workers=1),
}


def compile_elsewhere(processes: int = cpu_count() - 1) -> list[threading.Thread]:
    """Start other processes on the work. Each has a thread here, which ends with it."""
    processes, names = min(processes, _MOST_PROCESSES), list(_WORK)
    threads = [threading.Thread(target=_hand_over, args=[names[n::processes]], daemon=True) for n in range(processes)]
    for thread in threads:
        thread.start()
    return threads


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
