import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import PchipInterpolator, make_lsq_spline

import survpath as sp
from survpath.prognosis.columns import Scale
from survpath.prognosis.history import sampled, spline_rises
from survpath.prognosis.representation import Encoder
from tests.generate import load

NAN = np.nan


def series(days, values):
    return np.array([0, len(days)]), np.array(days, float), np.array(values, float)


def test_samples_worked_on_paper():
    found = sampled(*series([0, 10, 38, 38, 60], [NAN, 4, 99, 8, NAN]), np.array([0.0, 14, 90]))
    # Unknown; one value held both ways; a line; the day's later value replaces it; the last value is held.
    assert_allclose(found, [[NAN] * 3, [4, 4, 4], [99, 51.5, 4], [8, 6, 4], [8, 8, 4]])


def test_spline_recovers_a_parabola_and_joins_fewer_points():
    days = np.array([0, 10, 20, 30, 40])
    found = spline_rises(*series(days, (days - 20) ** 2))
    assert_allclose(found, [[0, 0], [-150, -150], [-300, -100], [-375, 75], [-400, 400]], atol=1e-8)


@given(st.lists(st.tuples(st.integers(0, 120), st.none() | st.integers(-9, 9)), min_size=1, max_size=14))
def test_history_matches_scipy_on_each_visits_past(steps):
    day, values = np.cumsum([gap for gap, _ in steps]).astype(float), np.array([v for _, v in steps], float)
    lags, n = np.array([0.0, 7, 45, 90]), len(day)
    # A patient before, whose values must not reach this one.
    two = np.array([0, n, 2 * n]), np.tile(day, 2), np.append(np.arange(n) * 50.0, values)
    samples, rises = sampled(*two, lags)[n:], spline_rises(*two)[n:]
    for row in range(n):
        past = pd.Series(values[: row + 1], day[: row + 1]).dropna().groupby(level=0).last()
        t, y = past.index.to_numpy(), past.to_numpy()
        if len(t) >= 2:
            assert_allclose(samples[row], PchipInterpolator(t, y)(np.clip(day[row] - lags, t[0], t[-1])), atol=1e-9)
        if len(t) >= 4:
            ends = [t[0], np.median(t), t[-1]]
            spline = make_lsq_spline(t, y, np.repeat(ends, [3, 1, 3]), k=2)
            assert_allclose(rises[row], np.diff(spline(ends)), atol=1e-4)


def test_spline_stays_exact_over_a_long_history():
    days = np.arange(5000.0)
    assert_allclose(spline_rises(*series(days, days / 1000))[-1], [2.4995, 2.4995], rtol=1e-8)


def test_terms_worked_on_paper():
    table = pd.DataFrame(
        {
            "id": ["a"] * 3 + ["b"] * 3,
            "day": [0, 45, 90, 0, 45, 90],
            "left": [190, 145, 100] * 2,
            "died": [1] * 3 + [0] * 3,
            "weight": [60, 80, 60, NAN, 80, NAN],
            "site": ["liver", None, "lung", "liver", "liver", "liver"],
            "chemo": [1, 1, 1, 0, NAN, 1],
        }
    )
    cohort = load(table, variables=["weight", "site"], treatments=["chemo"])
    found = Encoder(cohort).terms(cohort, sp.Representation(diffs=2)).frame
    expected = {
        "weight": [-1, 1, -1, -1, 1, 1],  # mean 70 and spread 10; b starts at the first visits' median
        "weight, trend over the 45 days to day 0": [0, 1, -1, 0, 0, 0],
        "weight, trend over the 45 days to day -45": [0, 0, 1, 0, 0, 0],
        "weight, early slope": [0, 1, 1, 0, 0, 0],
        "weight, late slope": [0, 1, -1, 0, 0, 0],
        "site: lung": [0, 0, 1, 0, 0, 0],
    }
    assert_array_equal(found.iloc[:, :-1], pd.DataFrame(expected))
    assert list(found) == [*expected, "chemo, times given"]
    assert np.sign(found.iloc[:, -1]).tolist() == [-1, 1, 1, -1, -1, -1]  # earlier visits only


def test_a_skewed_amount_goes_by_its_logarithm_and_a_slip_sets_no_scale():
    amounts = 10.0 ** np.repeat(np.arange(5), 20)
    scale = Scale.learn(np.append(amounts, 1e12))
    steps = np.diff(scale(np.array([1, 10, 100, 1e4, 1e12])))
    assert_allclose(steps / steps[0], [1, 1, 2, 0])


@pytest.mark.parametrize("setting", [{"samples": 6}, {"spacing": 0}, {"diffs": -1}])
def test_an_impossible_representation_is_refused(setting):
    with pytest.raises(sp.DataError, match=f"The setting {next(iter(setting))} cannot be"):
        sp.Representation(**setting)
