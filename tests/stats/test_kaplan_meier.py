import math

import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from lifelines.utils import median_survival_times

from survpath.stats.kaplan_meier import area_under_steps, kaplan_meier
from tests.generate import outcomes, sample


def curve_of(written):
    return kaplan_meier(*outcomes(written))


@pytest.mark.parametrize("grain", [None, 10, 150])
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_lifelines(seed, grain):
    time, event, _ = sample(seed, n=83, grain=grain)
    curve, expected = kaplan_meier(time, event), KaplanMeierFitter().fit(time, event)
    assert curve.survival == pytest.approx(expected.predict(curve.times).to_numpy(), abs=1e-12)
    inside = (curve.survival > 0) & (curve.survival < 1)
    band = expected.confidence_interval_.loc[curve.times].to_numpy()
    assert np.transpose(curve.band) == pytest.approx(np.where(inside[:, None], band, np.nan), abs=1e-12, nan_ok=True)
    at_200 = [expected.predict(200), *expected.confidence_interval_.loc[:200].iloc[-1]]
    assert curve.estimate_at(200) == pytest.approx(at_200, abs=1e-12)
    median = [expected.median_survival_time_, *median_survival_times(expected.confidence_interval_).iloc[0]]
    assert list(curve.median_estimate) == median


def test_on_paper_with_a_zero_time_and_a_censoring_tied_with_deaths():
    curve = curve_of("5+ 2 0 2+ 2 4")
    assert (curve.n, curve.n_events, curve.last_time) == (6, 4, 5)
    assert curve.times.tolist() == [0, 2, 4, 5]
    assert curve.at_risk.tolist() == [6, 5, 2, 1]
    assert curve.censored.tolist() == [0, 1, 0, 1]
    assert curve.steps([-1, 0, 1.9, 2, 4, 99]) == pytest.approx([1, 5 / 6, 5 / 6, 1 / 2, 1 / 4, 1 / 4])
    assert np.array(curve.risk_counts([0, 2, 3, 6])).tolist() == [[6, 5, 2, 0], [0, 1, 3, 4], [0, 0, 1, 2]]
    spread = math.exp(1.959963984540054 * math.sqrt(1 / 30 + 2 / 15) / math.log(2))
    assert curve.estimate_at(3) == pytest.approx([0.5, 0.5**spread, 0.5 ** (1 / spread)], abs=1e-12)


@pytest.mark.parametrize(
    ("written", "median"),
    [("1 2 3 4", 2.5), ("1 2 3", 2), ("1 2 3+ 8", 5), ("1 2 3+ 4+", 2), ("1 2+ 3+", math.nan), ("0 0 1", 0), ("7", 7)],
)
def test_median(written, median):
    assert curve_of(written).median == pytest.approx(median, nan_ok=True)


def test_the_midpoint_survives_rounding_error():
    for half in range(1, 60):
        assert kaplan_meier(np.arange(1.0, 2 * half + 1), np.ones(2 * half, bool)).median == half + 0.5


def test_survival_past_follow_up_is_unknown_unless_zero():
    assert curve_of("1 2+").at(2) == 0.5
    assert np.isnan(curve_of("1 2+").estimate_at(2.1)).all()
    assert curve_of("1 2").estimate_at(99) == pytest.approx([0, math.nan, math.nan], nan_ok=True)


def test_no_deaths():
    curve = curve_of("1+ 2+")
    assert curve.estimate_at(2) == pytest.approx([1, math.nan, math.nan], nan_ok=True)
    assert np.isnan(curve.median_estimate).all()


def test_no_patients():
    curve = curve_of("")
    assert (curve.n, curve.n_events, curve.last_time) == (0, 0, 0)
    assert np.isnan([curve.at(1), curve.median]).all()


@pytest.mark.parametrize(("until", "area"), [(0.5, 0.5), (2, 1.75), (3, 2.25), (10, 2.5)])
def test_restricted_mean(until, area):
    curve = curve_of("1 2 3 4")
    assert area_under_steps(curve.times, curve.survival, until) == pytest.approx(area, abs=1e-12)
