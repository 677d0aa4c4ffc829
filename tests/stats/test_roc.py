import numpy as np
import pytest
from lifelines import KaplanMeierFitter

from survpath.stats import roc as module
from survpath.stats.roc import time_dependent_roc
from tests.generate import outcomes, sample


@pytest.mark.parametrize("grain", [None, 10, 100])
@pytest.mark.parametrize("seed", range(2))
def test_agrees_with_a_curve_for_each_cutoff(seed, grain):
    time, event, x = sample(seed, grain=grain)
    x = (4 * x[:, 0]).round()
    cutoffs = np.unique(x)[:-1]
    overall = KaplanMeierFitter().fit(time, event).predict(200)
    above = np.array([KaplanMeierFitter().fit(time[x > c], event[x > c]).predict(200) for c in cutoffs])
    share = np.array([(x > c).mean() for c in cutoffs])
    roc = time_dependent_roc(time, event, x, 200)
    assert roc.cutoffs.tolist() == cutoffs.tolist()
    assert roc.share_above == pytest.approx(share, abs=1e-15)
    assert roc.true_positive == pytest.approx((1 - above) * share / (1 - overall), abs=1e-12)
    assert roc.false_positive == pytest.approx(above * share / overall, abs=1e-12)


def test_without_censoring_it_counts_patients_and_a_tie_takes_the_smaller_cutoff():
    roc = time_dependent_roc(*outcomes("0 9 5 9"), np.array([4.0, 3, 2, 1]), horizon=5)
    assert roc.true_positive == pytest.approx([1, 0.5, 0.5])
    assert roc.false_positive == pytest.approx([0.5, 0.5, 0])
    assert roc.best == 1


def test_a_protective_variable_is_cut_too():
    assert time_dependent_roc(*outcomes("1 2 8 9 9"), np.arange(5.0), horizon=5).best == 1


def test_patients_censored_before_the_horizon_count_as_alive():
    roc = time_dependent_roc(*outcomes("2 9 1+"), np.arange(3.0), horizon=5)
    assert roc.true_positive == pytest.approx([0, 0])
    assert roc.false_positive == pytest.approx([4 / 3, 2 / 3])


def test_very_many_values_are_thinned_evenly(monkeypatch):
    time, event, x = sample(0, n=102)
    whole = time_dependent_roc(time, event, x[:, 0], 200)
    monkeypatch.setattr(module, "MAX_CUTOFFS", 11)
    thinned = time_dependent_roc(time, event, x[:, 0], 200)
    assert thinned.cutoffs.tolist() == whole.cutoffs[::10].tolist()
    assert thinned.true_positive.tolist() == whole.true_positive[::10].tolist()
