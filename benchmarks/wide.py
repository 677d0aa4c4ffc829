"""How the cost grows with the variables, and a ranking against one Cox model. Run `python -m benchmarks wide`.

Times are processor time on one thread.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import survpath as sp
from benchmarks import _cohorts, _cox_baseline
from benchmarks._features import FEATURES, Case
from benchmarks._timing import Work, in_words
from survpath.resampling.tasks import one_blas_thread
from tests.generate import load, panel

PATIENTS = 600
# A feature, how far the variables follow the prognostic factor, their two numbers, and the target ratio.
GROWTHS = (
    ("Fit", 0.7, 50, 200, 16),
    ("Similar patients", 0.0, 100, 1000, 15),
    ("A treatment", 0.0, 100, 1000, 15),
    ("Length of survival", 0.0, 100, 1000, 15),
    ("Validate, 2 folds", 0.0, 100, 1000, 15),
)
MOST_COX_FITS = 5


def main() -> None:
    with one_blas_thread():
        print(f"{f'{PATIENTS} patients':<26}{'Variables':>22}{'Few':>10}{'Many':>10}{'Ratio':>7}{'Target':>8}")
        for feature, loading, few, many, target in GROWTHS:
            prepare = _treatment if "treatment" in feature else FEATURES[feature].prepare
            prepare(_panel(25, loading))()  # loads the compiled kernels
            small, large = (_seconds(partial(prepare, _panel(count, loading))) for count in (few, many))
            _show(feature, f"{few} to {many:,}{' correlated' if loading else ''}", small, large, target)
        _ranking()


def _ranking() -> None:
    visits, given = _cohorts.table("pbc")
    roles = given["id"], given["time"], given["event"], given["event_value"][0], *given["variables"]
    prepare = partial(FEATURES["Rank profiles"].prepare, Case(sp.load("pbc"), _cohorts.settings("pbc"), Path(), given))
    prepare()()
    unit = _seconds(lambda: partial(_cox_baseline.fit, visits, *roles))
    print(f"\n{'PBC':<48}{'lifelines':>10}{'survpath':>10}")
    _show("Rank profiles", "", unit, _seconds(prepare), MOST_COX_FITS)


def _treatment(case: Case) -> Work:
    """At the root, since a map of noise may have no other node."""
    model = case.model()
    return lambda: [
        build() for build in sp.treatment_exhibits(sp.treatment_association(model, "root", "drug")).values()
    ]


def _panel(variables: int, loading: float) -> Case:
    return Case(load(panel(0, PATIENTS, variables, loading), treatments=["drug"]), {"horizon": 365}, Path(), {})


def _seconds(prepare: Callable[[], Work]) -> float:
    """The median of as many runs as fit in about three seconds, each prepared anew and untimed."""
    taken: list[float] = []
    while len(taken) < 7 and sum(taken) < 3:
        work, start = prepare(), time.process_time()
        work()
        taken.append(time.process_time() - start)
    return statistics.median(taken)


def _show(title: str, sizes: str, base: float, taken: float, target: int) -> None:
    print(f"{title:<26}{sizes:>22}{in_words(base):>10}{in_words(taken):>10}{taken / base:>7.1f}{target:>8}", flush=True)


if __name__ == "__main__":
    main()
