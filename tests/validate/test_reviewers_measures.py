"""Smooth calibration, decision curves, subgroups and horizons, on forecasts whose truth is known."""

import html
import math

import numpy as np
import pandas as pd
import pytest
from lifelines.utils import concordance_index

import survpath as sp
from survpath.paths.settings import MapSettings
from survpath.paths.start import slices_for
from survpath.resampling.runner import Runner
from survpath.validate import cross
from survpath.validate.baselines import Forecast, landmark_cox
from survpath.validate.results import Validation
from survpath.validate.scoring import Scoring, Trial
from survpath.validate.subgroups import usual_subgroups


def visits(patients, seed):
    """A steady hazard for each patient, seen every 30 days. Those at high risk are lost sooner."""
    rng = np.random.default_rng(seed)
    x = rng.normal(-1, 0.8, patients)
    death, loss = 365 * rng.exponential(np.exp(-x)), 365 * rng.exponential(2 * np.exp(-0.4 * x))
    facts = {
        "id": np.arange(patients),
        "x": x,
        "end": np.minimum(death, loss),
        "dead": 1 * (death < loss),
        "Sex": rng.choice(["F", "M"], patients),
        "Age": rng.integers(30, 85, patients),
        "Site": np.where(np.arange(patients) < 12, "Small", rng.choice(["North", "South", None], patients)),
    }
    table = pd.DataFrame(facts).merge(pd.DataFrame({"day": [0, 30, 60]}), how="cross")
    return table[table["day"] < table["end"]].assign(left=lambda rows: rows["end"] - rows["day"])


def sliced(patients, seed=0):
    columns = ["x", "Sex", "Age", "Site"]
    table = visits(patients, seed)[["id", "day", "left", "dead", *columns]]
    cohort = sp.load(table, id="id", visit="day", time="left", event="dead", unit="days", variables=columns)
    return slices_for(cohort, MapSettings(period=30), 3)


def column(slices, name):
    return slices.cohort.variables[name].to_numpy()[slices.row]


def scored(slices, log_hazard, subgroups=(), fold=None):
    forecasts = {"path": Forecast.of(log_hazard, np.exp(-np.exp(log_hazard)))}
    trial = Trial.unfolded(forecasts) if fold is None else Trial(fold, forecasts)
    summary = Scoring(slices, 365, subgroups).summary([trial], None, "path", 0, Runner(1, 1, None))
    about = {"kind": "external", "plan": {}, "design": "", "period": 30, "horizon": 365, "cautions": ()}
    return Validation(**about, models={"path": "Survival path"}, subject="path", **summary)


def covers(estimate, truth):
    return estimate.lower <= truth <= estimate.upper


@pytest.fixture(scope="module")
def slices():
    return sliced(4000)


@pytest.fixture(scope="module")
def right(slices):
    return scored(slices, column(slices, "x"), ["Sex", "Age", "Site"])


def test_intervals_cover_a_right_model_though_each_patient_comes_three_times():
    results = [scored(each, column(each, "x")) for each in (sliced(500, seed) for seed in range(30))]
    found, first = ([result.smooth_of(slice=number) for result in results] for number in (0, 1))
    for measure, truth in (("slope", 1), ("ratio", 1), ("ici", 0)):
        assert sum(covers(getattr(each, measure), truth) for each in found) >= 26
    # Later visits repeat the first one's outcome. Taken for independent, they would narrow the interval to 0.6 of its.
    pooled, alone = (np.mean([each.ratio.upper - each.ratio.lower for each in own]) for own in (found, first))
    assert pooled / alone == pytest.approx(1, abs=0.1)


def test_a_known_miscalibration_is_recovered(slices):
    x = column(slices, "x")
    result = scored(slices, 1.5 * x + 0.1)
    true, predicted = -np.expm1(-np.exp(x)), -np.expm1(-np.exp(1.5 * x + 0.1))
    own = result.smooth_of()
    assert covers(own.slope, 1 / 1.5) and own.slope.upper < 0.8
    assert covers(own.ratio, true.sum() / predicted.sum()) and covers(own.ici, np.abs(true - predicted).mean())
    curve = np.interp(own.predicted, np.sort(predicted), np.sort(true))
    assert [each.value for each in own.observed] == pytest.approx(curve, abs=0.04)
    assert "too low on average and too extreme" in sp.validation_exhibits(result)["smooth-calibration"]().caption


@pytest.mark.parametrize("levels", [[-1], [-np.inf, np.inf], [-np.inf, -1, np.inf], [-1, -1, -1, -1, 0, 1]])
def test_a_tree_with_few_predictions_or_certain_ones_behaves(levels):
    slices = sliced(400)
    x = column(slices, "x")
    result = scored(slices, np.clip(levels, -800, 30)[x.argsort().argsort() * len(levels) // len(x)].astype(float))
    own, exhibits = result.smooth_of(), sp.validation_exhibits(result)
    assert math.isnan(own.slope.value) == (len(levels) == 1) == (not own.predicted)
    assert all(0 <= value <= 1 for each in (*own.observed, own.ici) for value in each)
    words = exhibits["calibration-measures"]().content.to_text().to_csv() + exhibits["smooth-calibration"]().caption
    assert "nan" not in words and "inf" not in words
    assert Validation.model_validate_json(result.model_dump_json()).model_dump_json() == result.model_dump_json()


def test_predictions_that_differ_only_by_fold_have_no_slope(slices):
    fold = slices.cohort.patient[slices.row] % 5
    assert math.isnan(scored(slices, -1 + 0.02 * fold, fold=fold).smooth_of().slope.value)


def test_a_right_model_is_never_behind_treating_all_or_none(right):
    curves = right.decision_curves.query("slice == 0 and threshold <= 0.6").pivot_table(
        "net_benefit", "threshold", "model"
    )
    assert (curves["path"] > np.maximum(curves["all"], 0) - 0.01).all()
    assert curves.loc[0.35, "path"] > 0.06 > curves.loc[0.35, "all"]


def test_subgroups_are_patients_and_a_small_one_has_only_counts(right):
    groups = {group.label: group for group in right.subgroups}
    assert list(groups)[:5] == ["Sex: F", "Sex: M", "Age ≤ 50", "Age > 50 to 65", "Age > 65"]
    for name in ("Sex", "Age", "Site"):
        assert sum(group.patients for group in right.subgroups if group.column == name) == 4000
    small = groups["Site: Small"]
    assert (small.patients, small.c, small.ratio) == (12, {}, {}) and groups["Site: unknown"].c
    table = sp.validation_exhibits(right)["subgroups"]().content.to_text().set_index("Group")
    assert table.loc["Site: Small"].tolist()[2:] == ["too few", "too few"]


def test_a_model_that_fails_one_subgroup_is_found_out(slices):
    x, is_woman = column(slices, "x"), column(slices, "Sex") == "F"
    noise = np.random.default_rng(9).normal(-2, 0.3, 4000)[slices.cohort.patient[slices.row]]
    women, men = scored(slices, np.where(is_woman, noise, x), ["Sex"]).subgroups
    assert covers(women.c["path"], 0.5) and women.ratio["path"].lower > 2 and covers(men.ratio["path"], 1)
    by_slice = [~is_woman & (slices.number == number) for number in (1, 2, 3)]
    expected = np.mean([concordance_index(slices.time[own], -x[own], slices.event[own]) for own in by_slice])
    assert men.c["path"].value == pytest.approx(expected, abs=1e-4)


def test_the_auc_at_each_horizon_is_scikit_survivals(slices, right):
    metrics, util = pytest.importorskip("sksurv.metrics"), pytest.importorskip("sksurv.util")
    entries = slices.entries(2)
    outcomes = util.Surv.from_arrays(slices.event[entries], slices.time[entries])
    found = dict(sorted((each.horizon, each.auc.value) for each in right.horizon_scores if each.slice == 2))
    assert list(found) == [183, 365, 730, 1096]
    expected = metrics.cumulative_dynamic_auc(outcomes, outcomes, column(slices, "x")[entries], list(found))[0]
    assert list(found.values()) == pytest.approx(expected)


def test_sex_and_age_are_the_usual_subgroups_and_bad_columns_are_refused(small, small_map):
    assert usual_subgroups(sp.load("pbc")) == ["sex", "age"]
    with pytest.raises(sp.DataError, match="holds dates, so it cannot make subgroups"):
        sp.cross_validate(small_map, subgroups=small.date_column)
    with pytest.raises(sp.DataError, match="no column 'Hospital'"):
        sp.validate_later(small_map, subgroups=["Hospital"])


def test_every_kind_of_validation_has_them_and_the_report_says_how(small_map, checked):
    outside = sp.validate_external(small_map, sp.load("hcc-simulated"), subgroups="AFP")
    assert {group.column for group in outside.subgroups} == {"AFP"} and len(outside.subgroups) == 3
    for result in (checked, sp.validate_later(small_map), outside):
        exhibits = sp.validation_exhibits(result)
        keys = ("smooth-calibration", "calibration-measures", "decision-curves", "subgroups", "slice-horizon")
        assert all(exhibits[key]().content is not None for key in keys)
    assert "staging:Child_pugh_score" in set(checked.decision_curves["model"])
    page = html.unescape(sp.html_report(small_map, checks=[checked]))
    assert all(words in page for words in ("restricted cubic spline", "Decision curves, all visits", "Age > 65"))


def test_a_large_cohort_is_tested_on_a_draw_of_unseen_patients(monkeypatch):
    cohort = sliced(2400).cohort
    model = sp.SurvivalPath(period=30, slices=2).fit(cohort)
    monkeypatch.setattr(cross, "ENOUGH_PATIENTS", 700)
    monkeypatch.setattr(cross, "ENOUGH_DEATHS", 100)
    drawn, whole = sp.cross_validate(model), sp.cross_validate(model, 2, 1, in_full=True)
    assert (drawn.sizes[0].patients, whole.sizes[0].patients, drawn.plan.repeats) == (700, 2400, 1)
    assert "only 700 were tested, drawn at random from 2 folds" in drawn.design
    # Forecasts that were matched to the wrong patients would rank like a coin.
    assert all(covers(drawn.score(key), whole.score(key).value) for key in ("cox", "prognosis", "points"))
    assert drawn.score().lower > 0.55
    assert "Apparent C" not in sp.validation_exhibits(drawn)["scores"]().content.headings
    monkeypatch.setattr(cross, "ENOUGH_DEATHS", cohort.n_events)
    assert cross.patients_tested(cohort) == 2400  # few deaths need every patient


def test_the_cox_model_stays_sound_with_more_terms_than_patients():
    table = visits(300, 0)[["id", "day", "left", "dead", "x"]].reset_index(drop=True)
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(len(table), 400))).add_prefix("gene")
    cohort = sp.load(table.join(noise), id="id", visit="day", time="left", event="dead", unit="days")
    slices = slices_for(cohort, MapSettings(period=30), 3)
    is_tested = cohort.patient[slices.row] % 3 == 0
    forecast = landmark_cox(slices, np.flatnonzero(~is_tested), np.flatnonzero(is_tested), 365)
    assert len(cohort.variables.columns) == 401
    assert np.corrcoef(forecast.risk, column(slices, "x")[is_tested])[0, 1] > 0.7
