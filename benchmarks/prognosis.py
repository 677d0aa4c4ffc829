"""The length-of-survival figures against their targets, and its speed. Run `python -m benchmarks.prognosis`."""

import statistics
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import survpath as sp
from benchmarks._timing import seconds
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.patient import cohort_patient
from survpath.prognosis.model import DEFAULT
from survpath.prognosis.representation import Encoder
from survpath.prognosis.study import STANDARD

SEEDS, REPEATS = 5, 21
PEER_REPEATS = {"Fit": 1, "One patient": REPEATS, "Every visit": 3}


def spread(values: list[float]) -> str:
    return f"{statistics.mean(values):.3f} ({min(values):.3f}–{max(values):.3f})"


def regressors(pbc: sp.Cohort) -> None:
    studies = [sp.regressor_study(pbc, seed=seed) for seed in range(SEEDS)]
    print(f"PBC from a random visit: median relative error, mean (range) of {SEEDS} seeds")
    for title, errors, target in (
        ("Best regressor", [each.best for each in studies], "at most 0.52"),
        ("RBF SVR, standard terms", [each.of("svr_rbf", STANDARD) for each in studies], "none: fixed in advance"),
        ("Constant", [each.constant for each in studies], "about 0.69"),
    ):
        print(f"  {title:<26}{spread([each.relative.value for each in errors])}   target {target}")


def calibration(name: str, cohort: sp.Cohort) -> None:
    checks = [sp.check_calibration(cohort, EXAMPLES[name].settings["horizon"], seed) for seed in range(SEEDS)]
    print(f"\n{name.upper() + ', held out: died before':<28}{'Worst case, 0.10 ± 0.04':<26}Median, 0.50 ± 0.05")
    for groups in zip(*(check.groups for check in checks), strict=True):
        shares = ([group.died_before[each].value for group in groups] for each in ("worst", "median"))
        worst, median = ("too few followed" if np.isnan(each).any() else spread(each) for each in shares)
        print(f"  {groups[0].name:<26}{worst:<26}{median}")
    gain, concordance = spread([c.gain.value for c in checks]), spread([c.concordance.value for c in checks])
    print(f"  C {concordance}; share of the cohort curve's Brier score removed {gain}")


def fit(cohort: sp.Cohort) -> sp.LengthOfSurvival:
    return sp.LengthOfSurvival().fit(replace(cohort))  # a fresh Cohort, so that nothing cached on it is reused


def against_peers(hcc: sp.Cohort) -> None:
    """The peers are handed the finished terms, while the engine's times include making them."""
    from lifelines import CoxPHFitter
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.util import Surv

    model, terms = fit(hcc), Encoder(hcc).terms(hcc, DEFAULT).frame
    patients = iter([cohort_patient(hcc, id) for id in hcc.visits["id"].unique()[:REPEATS]])  # each is asked once
    lifelines, sksurv = CoxPHFitter(penalizer=0.005), CoxPHSurvivalAnalysis(alpha=50, ties="efron")
    frame, outcome = pd.concat([terms, hcc.visits[["time", "event"]]], axis=1), Surv.from_arrays(hcc.event, hcc.time)

    def curves(x: pd.DataFrame) -> list[Callable[[], object]]:
        return [lambda: lifelines.predict_survival_function(x), lambda: sksurv.predict_survival_function(x)]

    races = {
        "Fit": (lambda: fit(hcc), lambda: lifelines.fit(frame, "time", "event"), lambda: sksurv.fit(terms, outcome)),
        "One patient": (lambda: model.outlook(next(patients)), *curves(terms[:1])),
        "Every visit": (partial(model.predict, hcc), *curves(terms)),
    }
    print(f"\n{'HCC':<16}{'Engine':>12}{'lifelines':>12}{'sksurv':>12}{'Best peer / engine':>20}")
    for title, (own, *peers) in races.items():
        with warnings.catch_warnings(action="ignore"):
            taken = [seconds(own, REPEATS), *(seconds(peer, PEER_REPEATS[title]) for peer in peers)]
        print(f"{title:<16}{''.join(f'{1000 * t:>9.2f} ms' for t in taken)}{min(taken[1:]) / taken[0]:>19.1f}×")


def main() -> None:
    hcc, pbc = sp.load("hcc"), sp.load("pbc")
    regressors(pbc)
    calibration("hcc", hcc)
    calibration("pbc", pbc)
    against_peers(hcc)


if __name__ == "__main__":
    main()
