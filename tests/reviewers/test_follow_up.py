import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter

import survpath as sp
from survpath.compare.follow_up import follow_up
from survpath.stats.losses import person_time_rate, survival_if_lost_fared_worse
from tests import generate


def test_bounds_worked_on_paper():
    # Those who stayed survive from day 2 to day 5 with 3/4, and the one lost stands for 1/6 of all.
    time, event = generate.outcomes("1 2+ 3 6+ 6+ 6+")
    lost = time == 2
    for factor in (1, 2, 5):
        expected = 3 / 6 + 0.75**factor / 6
        assert survival_if_lost_fared_worse(time, event, lost, 5, factor) == pytest.approx(expected)
    assert survival_if_lost_fared_worse(time, event, lost, 5, math.inf) == pytest.approx(3 / 6)
    assert person_time_rate(time, event, 5) == pytest.approx(21 / (6 * (1 + 2 * 5 / 6 + 2 * 5 / 8)))


@given(st.integers(0, 1000), st.sampled_from([None, 50]))
def test_the_bounds_run_from_kaplan_meier_to_counting_the_lost_as_dead(seed, grain):
    time, event, x = generate.sample(seed, grain=grain)
    lost = ~event & (x[:, 0] > 0)
    found = [survival_if_lost_fared_worse(time, event, lost, 200, factor) for factor in (1, 2, 5, math.inf)]
    assert found[0] == pytest.approx(KaplanMeierFitter().fit(time, event).predict(200))
    assert found[-1] == pytest.approx(KaplanMeierFitter().fit(time, event | (lost & (time < 200))).predict(200))
    assert (np.diff(found) <= 1e-12).all()


@pytest.fixture(scope="module")
def dated():
    """A study that closed on 30 June 2020, in which those lost went on with twice the hazard."""
    rng, n = np.random.default_rng(0), 8000
    potential = rng.integers(30, 3000, n)
    death, loss = np.ceil(rng.exponential(1200, n)), np.ceil(rng.exponential(2000, n))
    true_death = np.where(death <= loss, death, loss + rng.exponential(600, n))
    time = np.minimum.reduce([death, loss, potential])
    seen = pd.Timestamp("2020-06-30") - pd.to_timedelta(potential, "D")
    table = pd.DataFrame(
        {"id": range(n), "seen": seen, "days": time, "dead": time == death, "x": rng.integers(2, size=n)}
    )
    cohort = sp.load(table, id="id", visit="seen", time="days", event="dead", unit="days")
    return sp.SurvivalPath(slices=1, horizon=1000).fit(cohort), table.assign(potential=potential, true_death=true_death)


def test_dates_tell_the_lost_from_those_still_followed(dated):
    model, truth = dated
    found = follow_up(model)
    lost = ~truth["dead"] & (truth["potential"] - truth["days"] > 365.25)
    assert found.closing.month == "June 2020" and found.everyone.lost == lost.sum()
    assert found.everyone.lost_early == (lost & (truth["days"] < 1000)).sum() < found.everyone.censored_early
    potential = truth["days"].where(truth["dead"], truth["potential"])
    assert found.everyone.clarks_c == pytest.approx(truth["days"].sum() / potential.sum())
    reverse = KaplanMeierFitter().fit(truth["days"], ~truth["dead"])
    assert found.everyone.median.value == pytest.approx(reverse.median_survival_time_, abs=1)


def test_the_right_factor_recovers_the_true_survival(dated):
    model, truth = dated
    everyone, true = follow_up(model).everyone, (truth["true_death"] > 1000).mean()
    assert everyone.bounds[0] == pytest.approx(true, abs=0.015) and everyone.survival.lower > true


def test_without_dates_it_says_so_and_a_transplant_is_no_loss(pbc):
    exhibits = sp.cohort_exhibits(sp.SurvivalPath(365, 2, 1826).fit(pbc))
    shown = exhibits["follow-up"]()
    numbers = shown.content.to_numbers()
    first = pbc.visits.groupby("id").head(1)
    assert "cannot be told" in shown.caption and "clarks_c" not in numbers
    assert numbers["censored_early"][0] == len(first.query("cause == 'censored' and time < 1826"))
    assert exhibits["follow-up-bounds"]().content.to_numbers()["group"].str[:2].tolist() == ["Al", "1A", "1B"]


def test_a_small_cohort_gets_counts_only():
    cohort = generate.load(generate.one_visit_each(np.arange(1, 9) * 90, [1, 0] * 4, x=[0, 0, 1, 1] * 2))
    exhibits = sp.cohort_exhibits(sp.SurvivalPath(slices=1).fit(cohort))
    for key in ("follow-up", "follow-up-bounds"):
        cells = exhibits[key]().content.text_rows()[0]
        assert "too few patients" in cells and "%" not in "".join(cells)


@pytest.mark.parametrize("gaps", ["stop", "carry", "rejoin"])
def test_gaps_are_counted_as_recorded(pbc, gaps):
    model = sp.SurvivalPath(365, 4, 1826, gaps=gaps).fit(pbc)
    table = sp.cohort_exhibits(model)["gaps"]().content.to_numbers().set_index("variable")
    visits = model.annotated()
    visits = visits[~visits["carried"]] if gaps == "carry" else visits
    missing = visits["chol"].isna().groupby(visits["slice"]).sum()
    row = table.loc["Cholesterol"]
    assert [row[f"slice_{k}"] for k in range(1, 5)] == missing.tolist() and missing[1] == 28
    assert row["earlier"] + row["typical"] + row["unknown"] == row["all_slices"] == missing.sum()
    assert "Bilirubin" not in table.index


def test_a_card_says_which_variables_it_does_not_read(pbc):
    model = sp.RiskMap(365, 3, 1826).fit(pbc)
    table = sp.cohort_exhibits(model)["gaps"]().content.to_numbers().set_index("variable")
    for name in ("chol", "platelet", "ascites"):
        assert math.isnan(table.loc[pbc.label(name).text, "earlier"]) == (name not in model.card.variables)
