import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from sksurv import metrics
from sksurv.util import Surv

from survpath.stats.accuracy import Outcomes, survival_at
from survpath.stats.kaplan_meier import kaplan_meier

HORIZON = 12.0


def patients(seed, n=150):
    """Whole-number times and rounded risks, so that deaths, censorings, risks and the horizon all tie."""
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=n).round(1)
    death, loss = np.ceil(rng.exponential(20 * np.exp(-risk))), np.ceil(rng.exponential(35, n))
    return np.minimum(death, loss), death <= loss, risk, np.exp(-0.5 * np.exp(risk))


@pytest.mark.parametrize("seed", range(4))
def test_each_weighted_sample_scores_as_its_copies_do_in_the_libraries(seed):
    time, event, risk, survival = patients(seed)
    copies = np.column_stack([np.ones(150, int), np.random.default_rng(seed).poisson(1, (150, 2))])
    outcomes = Outcomes(time, event, copies.astype(float), HORIZON)
    harrell, uno, auc = outcomes.ranking(risk, np.zeros(150, np.int64))
    for sample, counts in enumerate(copies.T):
        t, e, r, s = (values.repeat(counts) for values in (time, event, risk, survival))
        y, alive = Surv.from_arrays(e, t), KaplanMeierFitter().fit(t, e).predict(HORIZON)
        found = [harrell, uno, auc, outcomes.brier(survival), outcomes.survival(), outcomes.uninformed_brier()]
        expected = [
            metrics.concordance_index_censored(e, t, r)[0],
            metrics.concordance_index_ipcw(y, y, r, tau=HORIZON)[0],
            metrics.cumulative_dynamic_auc(y, y, r, [HORIZON])[1],
            metrics.brier_score(y, y, s, [HORIZON])[1][0],
            alive,
            metrics.brier_score(y, y, np.full(len(t), alive), [HORIZON])[1][0],
        ]
        assert [scores[sample] for scores in found] == pytest.approx(expected, abs=1e-12)


def test_only_patients_of_one_fold_are_compared():
    time, event, risk, _ = patients(0)
    outcomes, fold = Outcomes(time, event, np.ones((150, 1)), HORIZON), np.arange(150) % 3
    counts = np.sum(
        [metrics.concordance_index_censored(*(a[fold == f] for a in (event, time, risk)))[1:4] for f in range(3)],
        axis=0,
    )
    assert outcomes.ranking(risk, fold)[0] == pytest.approx((counts[0] + counts[2] / 2) / counts.sum(), abs=1e-12)
    assert np.array_equal(outcomes.ranking(risk * (1 + fold) + 100 * fold, fold), outcomes.ranking(risk, fold))


def test_what_the_sample_cannot_tell_is_unknown():
    outcomes = Outcomes(
        np.array([1.0, 2, 30]), np.array([True, False, False]), np.array([[1.0, 0], [1, 1], [0, 1]]), 12
    )
    assert outcomes.survival() == pytest.approx([np.nan, 1], nan_ok=True)
    harrell, _, auc = outcomes.ranking(np.array([3.0, 2, 1]), np.zeros(3, np.int64))
    assert [*harrell, *auc] == pytest.approx([1, np.nan, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize("horizon", [0.5, 3.0, 4.5, 8.0, 9.0])
def test_a_groups_observed_survival_is_the_weighted_kaplan_meier_estimate(horizon):
    rng = np.random.default_rng(0)
    time, event, patient = rng.integers(1, 9, 40) * 1.0, rng.random(40) < 0.6, rng.integers(12, size=40)
    entries, drawn = rng.integers(40, size=25), rng.poisson(0.7, (12, 200)) * 1.0
    entries = entries[time[entries].argsort()]
    copies = [entries.repeat(counts) for counts in drawn[patient[entries]].T.astype(int)]
    expected = [kaplan_meier(time[own], event[own]).at(horizon) for own in copies]
    np.testing.assert_allclose(survival_at(horizon, entries, time, event, patient, drawn), expected, atol=1e-14)
