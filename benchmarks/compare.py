"""How fast groups and treatments are compared, against lifelines. Run `python -m benchmarks.compare`."""

import warnings

import numpy as np
import pandas as pd
from lifelines import AalenJohansenFitter, CoxPHFitter, KaplanMeierFitter, NelsonAalenFitter
from lifelines.statistics import multivariate_logrank_test, proportional_hazard_test
from lifelines.utils import restricted_mean_survival_time

import survpath as sp
from benchmarks._timing import Work, seconds
from survpath.cohort.hcc import hcc_file
from survpath.stats.cox import cox
from survpath.stats.cox_residuals import clustered_covariance, proportional_hazards_test, residuals
from survpath.stats.hazard import smoothed_hazard
from survpath.stats.incidence import cumulative_incidence
from survpath.stats.kaplan_meier import kaplan_meier
from survpath.stats.logrank import logrank
from survpath.stats.restricted_mean import restricted_mean
from survpath.stats.weighted_curve import weighted_kaplan_meier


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


if __name__ == "__main__":
    main()
