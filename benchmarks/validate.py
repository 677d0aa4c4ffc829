"""A default cross-validation against one lifelines Cox fit. Run `python -m benchmarks.validate [COHORT...]`."""

import sys
import time
from functools import partial

import survpath as sp
from benchmarks import _cohorts, _cox_baseline
from benchmarks._timing import Work


def main(*names: str) -> None:
    sp.cross_validate(sp.SurvivalPath(365, 2, 1826).fit(sp.load("pbc")), 2, 1)  # loads the compiled kernels
    for name in names or ("hcc", "10x", "100x"):
        cohort = _cohorts.cohort(name)
        model = sp.SurvivalPath(**_cohorts.settings(name)).fit(cohort)
        took = _processor_seconds(partial(sp.cross_validate, model, workers=1))
        visits = cohort.visits[["id", "time", "event"]].join(cohort.variables)
        cox = _processor_seconds(partial(_cox_baseline.fit, visits, "id", "time", "event", "1", *cohort.variables))
        print(f"{name:<6}{took:>7.1f} s; one Cox fit {cox:.2f} s; {took / cox:.1f} times", flush=True)


def _processor_seconds(work: Work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    main(*sys.argv[1:])
