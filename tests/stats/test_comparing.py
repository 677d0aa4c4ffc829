"""The statistics behind a comparison, against lifelines, scipy, the jackknife and cases worked on paper."""

import numpy as np
import pandas as pd
import pytest
from lifelines import AalenJohansenFitter, CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import proportional_hazard_test
from lifelines.utils import restricted_mean_survival_time
from scipy import stats

from survpath.stats.cox import cox
from survpath.stats.cox_residuals import clustered_covariance, proportional_hazards_test, residuals
from survpath.stats.differences import compare_counts, wilson
from survpath.stats.hazard import smoothed_hazard
from survpath.stats.incidence import cumulative_incidence
from survpath.stats.kaplan_meier import Z_95, kaplan_meier
from survpath.stats.propensity import fit_propensity
from survpath.stats.restricted_mean import restricted_mean, restricted_mean_difference
from survpath.stats.weighted_curve import weighted_kaplan_meier

RANDOM = np.random.default_rng(3)
X = np.column_stack([RANDOM.random(120) < 0.4, RANDOM.normal(size=120)])
TIME, EVENT = RANDOM.exponential(10 * np.exp(-X @ [0.5, 0.4])), RANDOM.random(120) < 0.75
TIED, WEIGHTS = np.ceil(TIME), RANDOM.uniform(0.2, 2, 120)
TABLE = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "time": TIME, "event": EVENT})


def by_each_weight(estimate, weights):
    """The derivative of an estimate by each patient's weight."""
    return np.array([(estimate(weights + step) - estimate(weights - step)) / 2e-4 for step in 1e-4 * np.eye(120)])


def test_restricted_mean_on_paper():
    # Survival is 1, 3/4, 3/4, 3/8 over four days; the areas ahead of the two deaths are 15/8 and 3/8.
    curve = kaplan_meier(np.array([1.0, 2, 3, 4]), np.array([True, False, True, False]))
    error = np.sqrt((15 / 8) ** 2 / (4 * 3) + (3 / 8) ** 2 / (2 * 1))
    assert restricted_mean(curve, 4) == pytest.approx([23 / 8, 23 / 8 - Z_95 * error, 4])
    assert restricted_mean_difference(curve, curve, 4).upper == pytest.approx(Z_95 * error * np.sqrt(2))
    assert np.isnan(restricted_mean(curve, 5)).all()


def test_restricted_mean_matches_lifelines():
    expected = restricted_mean_survival_time(KaplanMeierFitter().fit(TIED, EVENT), 12.5)
    assert restricted_mean(kaplan_meier(TIED, EVENT), 12.5).value == pytest.approx(expected)


@pytest.mark.parametrize("shape", [1, 2])
def test_the_smoothed_hazard_holds_to_both_ends(shape):
    time = 100 * (-np.log(np.linspace(0, 1, 20_002)[1:-1])) ** (1 / shape)
    found = smoothed_hazard(kaplan_meier(np.minimum(time, 150), time < 150))
    assert found.rate == pytest.approx(shape / 100 * (found.times / 100) ** (shape - 1), abs=2e-4)
    assert smoothed_hazard(kaplan_meier(TIME, np.arange(120) < 4)) is None


def test_incidence_matches_lifelines():
    cause = EVENT * (1 + (WEIGHTS > 1.3))
    found, expected = cumulative_incidence(TIME, EVENT, cause == 1), AalenJohansenFitter().fit(TIME, cause, 1)
    assert found.share == pytest.approx(expected.cumulative_density_.to_numpy()[1:, 0])
    bounds = np.sort(expected.confidence_interval_.to_numpy()[1:], axis=1)
    assert np.column_stack([found.lower, found.upper])[10:-1] == pytest.approx(bounds[10:-1])


def test_incidence_with_ties_on_paper():
    found = cumulative_incidence(np.array([1.0, 1, 2, 3]), np.array([1, 1, 1, 0], bool), np.array([1, 0, 1, 0], bool))
    assert [found.estimate_at(day).value for day in (0, 1, 2, 4)] == pytest.approx([0, 0.25, 0.5, np.nan], nan_ok=True)


def test_weighted_curve():
    whole = np.ceil(WEIGHTS * 2)
    repeated = kaplan_meier(*(np.repeat(column, whole.astype(int)) for column in (TIED, EVENT)))
    assert weighted_kaplan_meier(TIED, EVENT, whole).survival == pytest.approx(repeated.survival)
    equal = weighted_kaplan_meier(TIED, EVENT, np.full(120, 0.3))
    np.testing.assert_allclose(equal.band, kaplan_meier(TIED, EVENT).band)
    influence = WEIGHTS * by_each_weight(lambda w: np.log(weighted_kaplan_meier(TIED, EVENT, w).survival[6]), WEIGHTS)
    assert weighted_kaplan_meier(TIED, EVENT, WEIGHTS).log_variance[6] == pytest.approx(influence @ influence)


def test_weighted_cox_matches_lifelines_with_ties():
    expected = CoxPHFitter().fit(TABLE.assign(time=TIED, w=WEIGHTS), "time", "event", weights_col="w", robust=True)
    fit = cox(TIED, EVENT, X, WEIGHTS)
    assert fit.coef == pytest.approx(expected.params_.to_numpy(), abs=1e-5)
    assert fit.loglik == pytest.approx(expected.log_likelihood_)
    np.testing.assert_allclose(fit.covariance, expected.variance_matrix_, rtol=1e-4)


def test_score_residuals_are_each_patients_influence():
    fit = cox(TIME, EVENT, X, WEIGHTS)
    influence = residuals(TIME, EVENT, X, fit.coef, WEIGHTS).score @ fit.covariance
    np.testing.assert_allclose(influence, by_each_weight(lambda w: cox(TIME, EVENT, X, w).coef, WEIGHTS), atol=1e-6)
    tied = residuals(TIED, EVENT, X, cox(TIED, EVENT, X, WEIGHTS).coef, WEIGHTS)
    assert WEIGHTS @ tied.score == pytest.approx([0, 0], abs=1e-7)


def test_score_residuals_with_ties_on_paper():
    # At β = 0 the two tied deaths see risk sets of 3 and 2, with means 1/3 and 1/4, and the second only half of them.
    found = residuals(np.array([1.0, 1, 2]), np.array([True, True, False]), np.array([[1.0], [0], [0]]), np.zeros(1))
    expected = [17 / 24 - 2 / 9 - 3 / 16, -7 / 24 + 1 / 9 + 1 / 16, 1 / 9 + 1 / 8]
    assert found.score[:, 0] == pytest.approx(expected)


def test_clustered_errors_match_lifelines():
    cluster = np.arange(120) // 3
    expected = CoxPHFitter().fit(TABLE.assign(id=cluster), "time", "event", cluster_col="id")
    found = clustered_covariance(TIME, EVENT, X, cox(TIME, EVENT, X), cluster)
    assert np.sqrt(np.diag(found)) == pytest.approx(expected.standard_errors_.to_numpy(), rel=1e-4)


@pytest.mark.parametrize("time", [TIME, TIED])
def test_proportional_hazards_matches_lifelines(time):
    table = TABLE.assign(time=time)
    expected = proportional_hazard_test(CoxPHFitter().fit(table, "time", "event"), table, time_transform="km")
    found = [proportional_hazards_test(time, EVENT, X, cox(time, EVENT, X), np.array([j])).chi2 for j in (0, 1)]
    assert found == pytest.approx(np.asarray(expected.test_statistic), rel=1e-3)


def test_influence_allows_for_fitting_the_weights():
    """Overlap weights balance each column exactly, so their difference in one has no sampling error at all."""
    treated, x = X[:, 0] == 1, X[:, 1]
    propensity = fit_propensity(x[:, None], treated)
    weights = propensity.weights
    by_weight = np.where(treated, 1, -1) * (x - np.average(x, weights=weights)) / weights[treated].sum()
    assert weights @ by_weight == pytest.approx(0, abs=1e-5)
    assert np.linalg.norm(propensity.influence(by_weight)) < 0.01 * np.linalg.norm(weights * by_weight)


@pytest.mark.parametrize(("count", "total"), [(0, 12), (3, 12), (12, 12), (477, 777)])
def test_wilson_matches_scipy(count, total):
    assert wilson(count, total)[1:] == pytest.approx(
        tuple(stats.binomtest(count, total).proportion_ci(method="wilson"))
    )


def test_small_tables_get_fishers_test():
    assert compare_counts(np.array([[3, 1], [1, 3]])) == ("Fisher's exact", pytest.approx(34 / 70))
    assert np.isnan(compare_counts(np.array([[3, 0], [1, 0]])).p)


def test_deaths_among_the_last_patients_do_not_make_the_hazard_soar():
    time = np.append(np.arange(1.0, 201), [399, 400, *range(401, 410)])
    found = smoothed_hazard(kaplan_meier(time, time <= 400))
    assert found.rate[-10:].max() < 0.001
