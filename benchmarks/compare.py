"""How fast groups and treatments are compared, against lifelines. Run `python -m benchmarks.compare`."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from lifelines import AalenJohansenFitter, CoxPHFitter, KaplanMeierFitter, NelsonAalenFitter
from lifelines.statistics import multivariate_logrank_test, proportional_hazard_test
from lifelines.utils import restricted_mean_survival_time

import survpath as sp
from benchmarks.fit import seconds
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.hcc import hcc_file
from survpath.cohort.simulate import simulate_hcc
from survpath.stats.cox import cox
from survpath.stats.cox_residuals import clustered_covariance, proportional_hazards_test, residuals
from survpath.stats.hazard import smoothed_hazard
from survpath.stats.incidence import cumulative_incidence
from survpath.stats.kaplan_meier import kaplan_meier
from survpath.stats.logrank import logrank
from survpath.stats.restricted_mean import restricted_mean
from survpath.stats.weighted_curve import weighted_kaplan_meier

Work = Callable[[], object]


def methods(model: sp.SurvivalPath) -> dict[str, tuple[Work, Work]]:
    """Each method in survpath and in lifelines, on every patient's first visit."""
    both = sp.treatment_association(model, "root", "Resection").weighting
    assert both is not None
    time, event, weights, treated = both.time, both.event, both.propensity.weights, both.propensity.treated
    arm, x = treated[:, None].astype(float), np.column_stack([treated, both.propensity.design[:, 1:4]])
    crude = pd.DataFrame({"time": time, "event": event, "arm": treated})
    adjusted = crude.join(pd.DataFrame(x[:, 1:], columns=list("abc")))
    cluster, cause = np.arange(len(time)) // 2, event * (1 + (np.arange(len(time)) % 5 == 0))
    fit, fitted = cox(time, event, x), CoxPHFitter().fit(adjusted, "time", "event")
    return {
        "Curve, band and median": (
            lambda: kaplan_meier(time, event).median_estimate,
            lambda: KaplanMeierFitter().fit(time, event),
        ),
        "Restricted mean": (
            lambda: restricted_mean(kaplan_meier(time, event), 1095),
            lambda: restricted_mean_survival_time(KaplanMeierFitter().fit(time, event), 1095),
        ),
        "Log-rank": (
            lambda: logrank(time, event, treated.astype(np.int8)),
            lambda: multivariate_logrank_test(time, treated, event),
        ),
        "Adjusted Cox": (lambda: cox(time, event, x).covariance, lambda: CoxPHFitter().fit(adjusted, "time", "event")),
        "Proportional hazards": (
            lambda: proportional_hazards_test(time, event, x, fit, np.arange(4)),
            lambda: proportional_hazard_test(fitted, adjusted, time_transform="km"),
        ),
        "Clustered Cox": (
            lambda: clustered_covariance(time, event, arm, cox(time, event, arm), cluster),
            lambda: CoxPHFitter().fit(crude.assign(id=cluster), "time", "event", cluster_col="id"),
        ),
        "Weighted Cox, robust": (
            lambda: residuals(time, event, arm, cox(time, event, arm, weights).coef, weights),
            lambda: CoxPHFitter().fit(crude.assign(w=weights), "time", "event", weights_col="w", robust=True),
        ),
        "Weighted curve": (
            lambda: weighted_kaplan_meier(time, event, weights).band,
            lambda: KaplanMeierFitter().fit(time, event, weights=weights),
        ),
        "Smoothed hazard": (
            lambda: smoothed_hazard(kaplan_meier(time, event), 200),
            lambda: NelsonAalenFitter().fit(time, event).smoothed_hazard_(200),
        ),
        "Cumulative incidence": (
            lambda: cumulative_incidence(time, event, cause == 1),
            lambda: AalenJohansenFitter(seed=0).fit(time, cause, 1),
        ),
    }


def compare_two_nodes(model: sp.SurvivalPath) -> object:
    found = sp.compare(sp.groups_of(model, ["1A", "1B"]), adjust_for=["Age", "AFP", "Child_pugh_score"])
    tables = found.summary_table, found.contrast_table, found.pairwise_table, found.adjusted.table, found.baseline.table
    return found.finding, found.cautions, found.hazards, found.distribution("AFP").share_table, tables


def one_treatment(model: sp.SurvivalPath) -> object:
    found = sp.treatment_association(model, "1A", "Resection")
    tables = found.transitions.share_table, found.survival_table, found.balance_table, found.other_treatments_table
    return found.finding, found.cautions, tables


def every_node(model: sp.SurvivalPath) -> object:
    return sp.treatment_overview(model, "Embolization").table


def personalised_map(model: sp.SurvivalPath) -> object:
    return sp.SurvivalPath().fit(model.cohort, start=sp.Condition("AFP", ">", 400)).nodes


def warm_seconds(work: Work, repeats: int) -> float:
    work()
    return seconds(work, repeats)


def main() -> None:
    # lifelines warns of ties and of weights that are not whole.
    warnings.filterwarnings("ignore", module="lifelines")
    model = sp.SurvivalPath().fit(sp.load("hcc" if hcc_file() else "hcc-simulated"))
    print(f"{model.cohort.name:<26}{'survpath':>12}{'lifelines':>12}{'Ratio':>9}")
    for title, (ours, theirs) in methods(model).items():
        fast, slow = warm_seconds(ours, 21), warm_seconds(theirs, 3)
        print(f"{title:<26}{1000 * fast:>9.2f} ms{1000 * slow:>9.1f} ms{slow / fast:>8,.0f}×")

    larger = [replace(EXAMPLES["hcc-simulated"], read=partial(simulate_hcc, n)).load() for n in (23_600, 236_000)]
    models = [model, *(sp.SurvivalPath().fit(cohort) for cohort in larger)]
    print(f"\n{'Patients':<26}" + "".join(f"{each.cohort.n_patients:>12,}" for each in models))
    for click in (compare_two_nodes, one_treatment, every_node, personalised_map):
        taken = [warm_seconds(partial(click, each), 3) for each in models]
        print(f"{click.__name__.replace('_', ' ').capitalize():<26}" + "".join(f"{1000 * t:>9,.0f} ms" for t in taken))


if __name__ == "__main__":
    main()
