import math

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy.optimize import brentq
from scipy.special import logsumexp, softmax

from survpath.stats.cox import cox, cox_on_sorted
from tests.generate import outcomes, sample


def column(*values):
    return np.array(values, dtype=float)[:, None]


@pytest.mark.parametrize("grain", [None, 20, 200])
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_lifelines(seed, grain):
    time, event, x = sample(seed, grain=grain)
    x[:, 0] = x[:, 0] > 0
    table = pd.DataFrame(x).assign(time=time, event=event)
    exact = {"precision": 1e-16, "r_precision": 0, "step_size": 1}
    expected, fit = CoxPHFitter().fit(table, "time", "event", fit_options=exact), cox(time, event, x)
    assert fit.loglik == pytest.approx(expected.log_likelihood_, abs=1e-8)
    assert fit.coef == pytest.approx(expected.params_.to_numpy(), abs=1e-7)
    assert fit.covariance == pytest.approx(expected.variance_matrix_.to_numpy(), abs=1e-6)
    ratio, row = fit.hazard_ratio(1), expected.summary.iloc[1]
    assert [ratio.value, ratio.lower, ratio.upper] == pytest.approx(row.filter(like="exp(coef)").tolist(), rel=1e-5)
    assert ratio.p == pytest.approx(row["p"], rel=1e-3)


def test_efron_ties_on_paper():
    """The likelihood is r / (3r + 3) · r / (r + 3) · 2 / (r + 5), which peaks where r³ = 23r + 30."""
    fit = cox(*outcomes("1 1+ 6 6 8+ 9"), column(1, 1, 1, 0, 0, 0))
    r = brentq(lambda r: r**3 - 23 * r - 30, 1, 10)
    assert fit.coef[0] == pytest.approx(math.log(r), abs=1e-9)
    assert fit.loglik == pytest.approx(math.log(2 * r * r / ((3 * r + 3) * (r + 3) * (r + 5))), abs=1e-9)


def test_no_columns_give_the_null_likelihood():
    assert cox(*outcomes("0 2+ 3 3 5"), np.empty((5, 0))).loglik == pytest.approx(-math.log(5 * 3 * 2), abs=1e-12)


@pytest.mark.parametrize(("sign", "status"), [(1, "infinite"), (-1, "zero")])
def test_a_separating_flag_has_its_limiting_likelihood_and_no_number(sign, status):
    fit = cox(*outcomes("1 2 3 4 5"), sign * column(1, 1, 0, 0, 0))
    assert fit.loglik == pytest.approx(-math.log(2 * 6), abs=1e-8)
    assert fit.diverges
    assert np.isnan([fit.coef[0], fit.hazard_ratio().value, fit.hazard_ratio().p]).all()
    assert fit.hazard_ratio().status == status


def test_a_number_in_the_order_of_death_reaches_its_limit():
    time = np.arange(100.0)
    fit = cox(time, time >= 0, -time[:, None])
    assert fit.hazard_ratio().status == "infinite"
    assert fit.loglik == pytest.approx(0, abs=1e-7)


def test_a_diverging_column_leaves_the_others_estimable():
    time, event, x = sample(0)
    spared = ~event & (x[:, 0] > 0)
    fit, without = cox(time, event, np.c_[spared, x]), cox(time[~spared], event[~spared], x[~spared])
    assert fit.hazard_ratio(0).status == "zero"
    assert fit.coef[1:] == pytest.approx(without.coef, abs=1e-8)
    assert fit.loglik == pytest.approx(without.loglik, abs=1e-8)
    assert fit.hazard_ratio(1).upper == pytest.approx(without.hazard_ratio(0).upper, rel=1e-5)


@pytest.mark.parametrize("weights", [(0, 0, 0), (1, 0, 0), (2, -3, 0.1)], ids=["constant", "copy", "sum"])
def test_a_redundant_column_is_not_estimable(weights):
    time, event, x = sample(1, grain=20)
    fit, without = cox(time, event, np.c_[x, 7 + x @ weights]), cox(time, event, x)
    assert fit.hazard_ratio(3).status == "not estimable"
    assert not fit.diverges
    assert fit.coef == pytest.approx([*without.coef, np.nan], abs=1e-9, nan_ok=True)
    assert fit.loglik == pytest.approx(without.loglik, abs=1e-9)


@pytest.mark.parametrize("written", ["1+ 2+ 3+", "1+ 2 3", "1+ 2+ 3"])
def test_a_flag_that_no_death_compares_is_not_estimable(written):
    assert cox(*outcomes(written), column(1, 0, 0)).hazard_ratio().status == "not estimable"


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("spread", [1, 3, 4])
@pytest.mark.parametrize("seed", range(4))
def test_a_skewed_column_in_any_unit(seed, spread, unit):
    """The outliers die first, with log risks in the thousands."""
    rng = np.random.default_rng(seed)
    x, event = rng.lognormal(0, spread, 100), rng.random(100) < 0.8
    x = x[np.argsort(np.log(rng.exponential(size=100)) - 0.3 * x)]
    deaths = np.flatnonzero(event)
    beta = brentq(lambda beta: sum(x[i] - softmax(beta * x[i:]) @ x[i:] for i in deaths), 0, 5)
    fit = cox(np.arange(100.0), event, unit * x[:, None])
    assert fit.coef[0] * unit == pytest.approx(beta, rel=1e-6)
    assert fit.loglik == pytest.approx(sum(beta * x[i] - logsumexp(beta * x[i:]) for i in deaths), abs=1e-7)


def test_row_order_and_origin_change_nothing():
    time, event, x = sample(2, grain=50)
    assert cox(time[::-1], event[::-1], x[::-1] + 1e6).coef == pytest.approx(cox(time, event, x).coef, abs=1e-8)


@pytest.mark.parametrize("dropped", [[0], [2], [1, 3], [0, 1, 2, 3]])
def test_a_warm_start_is_near_and_a_tolerance_holds(dropped):
    time, event, x = sample(3, n=400, columns=4, grain=20)
    order, keep = time.argsort(), ~np.isin(np.arange(4), dropped)
    time, event, x = time[order], event[order], x[order] * [1, 10, 100, 0.1]
    full, cold = cox(time, event, x), cox(time, event, x[:, keep])
    information = np.linalg.inv(full.covariance)
    start = full.start_for(keep)
    assert start == pytest.approx(np.linalg.solve(information[keep][:, keep], information[keep] @ full.coef), rel=1e-9)
    warm = cox_on_sorted(time, event, x, np.flatnonzero(keep), start, tolerance=1e-7)
    assert warm.loglik == pytest.approx(cold.loglik, abs=1e-7)
