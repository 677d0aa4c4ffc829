"""Smooth calibration and net benefit, against other libraries and against simulated truth."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from scipy.optimize import minimize

from survpath.stats.calibration import KNOTS, Counts, RiskCells, cloglog
from survpath.stats.net_benefit import net_benefit

THRESHOLDS = np.arange(1, 20) / 20


def simulate(n, seed=0, slope=1.0, shift=0.0, levels=None):
    """True hazards by time 1, against the predicted. Those at high risk are lost sooner, and times are tied."""
    rng = np.random.default_rng(seed)
    x = rng.normal(-1, 0.8, n) if levels is None else rng.choice(levels, n)
    death, loss = rng.exponential(np.exp(-shift - slope * x)), rng.exponential(1.5 * np.exp(-0.5 * x))
    return np.ceil(np.minimum(death, loss) * 50) / 50, death <= loss, -np.expm1(-np.exp(x))


def fitted(time, event, risk, drawn=None):
    cells = RiskCells.of(time, event, np.arange(len(time)), risk, 1.0)
    return cells, Counts(*cells.counts(np.ones((len(time), 1)) if drawn is None else drawn))


def test_a_case_on_paper():
    # The patient lost at 0.4 hands a third each to the three who remain: 1 + 4/3 deaths, where 2 were expected.
    time, event = np.array([0.4, 0.4, 0.7, 1.0, 2.0]), np.array([False, True, True, False, True])
    cells, counts = fitted(time, event, np.full(5, 0.4))
    assert np.ravel(counts) == pytest.approx([5, 7 / 3, 8 / 3])
    assert cells.ratio(counts) == pytest.approx([7 / 6])


def test_few_predictions_give_each_its_kaplan_meier_estimate():
    time, event, risk = simulate(900, levels=[-2, -1, 0.3])
    cells, counts = fitted(time, event, risk)
    levels = np.unique(risk)
    expected = [1 - KaplanMeierFitter().fit(time[risk == r], event[risk == r]).predict(1.0) for r in levels]
    assert cells.smoothed(counts, levels, 3)[1][:, 0] == pytest.approx(expected, abs=1e-4)
    assert cells.ratio(counts)[0] == pytest.approx(np.interp(risk, levels, expected).sum() / risk.sum())


def test_without_censoring_it_is_a_binomial_regression_on_each_patient():
    rng = np.random.default_rng(1)
    x = rng.normal(-1, 0.8, 2000)
    time, risk = rng.exponential(np.exp(-0.7 * x - 0.2 * x**2)), -np.expm1(-np.exp(x))
    cells, counts = fitted(time, np.ones(2000, bool), risk)

    def risks(design):
        def loss(beta):
            hazard = np.exp(design @ beta)
            return -np.where(time <= 1, np.log(-np.expm1(-hazard)), -hazard).mean()

        beta = minimize(loss, np.zeros(design.shape[1]), tol=1e-10).x
        return beta, -np.expm1(-np.exp(design @ beta))

    assert cells.slope(counts)[0] == pytest.approx(risks(np.column_stack([x**0, x]))[0][1], abs=0.003)
    *inner, last = np.quantile(x, KNOTS)  # the natural spline of Hastie, Tibshirani and Friedman
    first, second = ((np.maximum(x - k, 0) ** 3 - np.maximum(x - last, 0) ** 3) / (last - k) for k in inner)
    expected = risks(np.column_stack([x**0, x, first - second]))[1]
    assert np.abs(cells.smoothed(counts, risk, 3)[1][:, 0] - expected).mean() < 0.001


def test_under_proportional_hazards_the_slope_is_a_cox_models():
    time, event, risk = simulate(8000, slope=0.7)
    cells, counts = fitted(time, event, risk)
    table = pd.DataFrame({"x": cloglog(risk), "time": np.minimum(time, 1), "event": event & (time <= 1)})
    assert cells.slope(counts)[0] == pytest.approx(CoxPHFitter().fit(table, "time", "event").params_["x"], abs=0.03)


def test_right_risks_are_not_faulted_where_hazards_are_not_proportional():
    rng = np.random.default_rng(2)
    x = rng.normal(-0.5, 0.8, 100_000)
    death = (rng.exponential(size=len(x)) / np.exp(x)) ** np.exp(x + 0.5)  # those at high risk die very early
    loss = rng.exponential(2 * np.exp(-0.5 * x))
    cells, counts = fitted(np.minimum(death, loss), death <= loss, -np.expm1(-np.exp(x)))
    assert (cells.slope(counts)[0], cells.ratio(counts)[0]) == pytest.approx((1, 1), abs=0.02)


def test_a_sample_is_its_patients_repeated():
    time, event, risk = simulate(600, levels=[-2, -1, 0.3])
    copies = np.random.default_rng(3).poisson(1, 600)
    cells, counts = fitted(time, event, risk, np.column_stack([np.ones(600), copies]))
    again, own = fitted(*(each.repeat(copies) for each in (time, event, risk)))
    assert cells.slope(counts)[1] == pytest.approx(again.slope(own)[0], abs=1e-5)
    assert cells.ratio(counts)[1] == pytest.approx(again.ratio(own)[0])


def test_risks_of_0_and_1_that_come_true_have_no_finite_slope():
    event = np.arange(200) < 80
    cells, counts = fitted(np.where(event, 0.5, 2), event, 1.0 * event)
    assert cells.slope(counts)[0] == np.inf and cells.ratio(counts)[0] == 1
    assert cells.smoothed(counts, np.array([0.0, 1]), 2)[1][:, 0] == pytest.approx([0, 1], abs=0.001)


def test_net_benefit_agrees_with_dcurves():
    dca = pytest.importorskip("dcurves", reason="It has no release for Python 3.14.").dca
    time, event, risk = simulate(1500, slope=0.8)
    table = pd.DataFrame({"time": time, "event": event, "risk": risk})
    thresholds = THRESHOLDS[:14]
    expected = dca(table, "event", ["risk"], thresholds, time=1.0, time_to_outcome_col="time")
    for model, given in (("risk", risk), ("all", np.ones(1500))):
        theirs = expected[expected["model"] == model]["net_benefit"].to_numpy(float)
        assert net_benefit(time, event, event, given, 1.0, thresholds) == pytest.approx(theirs, abs=1e-9)


def test_net_benefit_counts_the_events_that_really_happen_where_causes_compete():
    rng = np.random.default_rng(4)
    hazard = np.exp(rng.normal(-1, 0.8, 60_000))
    own, other, loss = rng.exponential(1 / hazard), rng.exponential(1.2, 60_000), rng.exponential(2, 60_000)
    time, risk = np.minimum.reduce([own, other, loss]), -np.expm1(-hazard)
    happens = (own < other) & (own <= 1)
    truth = [((risk >= t) * np.where(happens, 1, -t / (1 - t))).mean() for t in THRESHOLDS[:12]]
    assert net_benefit(time, time == own, time < loss, risk, 1.0, THRESHOLDS[:12]) == pytest.approx(truth, abs=0.005)


def test_net_benefit_is_unknown_for_the_unfollowed_and_the_few_and_0_for_none():
    time, event = np.array([2, 2, 0.5, 0.6, 0.3]), np.array([False, False, True, False, True])
    risk, thresholds = np.array([0.1, 0.1, 0.5, 0.5, 0.7]), np.array([0.1, 0.4, 0.6, 0.8])
    expected = [0.4 - 0.6 / 9, np.nan, 0.2, 0]
    assert net_benefit(time, event, event, risk, 1.0, thresholds) == pytest.approx(expected, nan_ok=True)
    assert np.isnan(net_benefit(time, event, event, risk, 1.0, thresholds, fewest=2)[2])
