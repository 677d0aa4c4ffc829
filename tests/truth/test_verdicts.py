"""Chance, gaps and a study's design must not decide what a validation or a reviewer's table says."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from lifelines.utils import concordance_index

import survpath as sp
from survpath.cohort.closing_date import closing_of
from survpath.compare.follow_up import follow_up
from survpath.paths.start import slices_for
from survpath.resampling.runner import Runner
from survpath.validate import cross
from survpath.validate.applying import Applied
from survpath.validate.baselines import Forecast
from survpath.validate.bins import calibration_bins
from survpath.validate.plans import CrossPlan, ExternalPlan
from survpath.validate.scoring import Scoring, Trial
from survpath.validate.sets_results import SetScores, SetsValidation
from tests.truth.cohorts import RATE, censored, loaded, sized, visit_table


def scored(seed, patients, effect, *, visits=1, claimed=None, level=1.0, brief=True):
    """A test of predictions that are right, unless they claim another effect or the hazard has another `level`."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=patients)
    outcome = censored(rng, rng.exponential(1 / (level * RATE * np.exp(effect * x))), 200, 1500)
    settings = sp.SurvivalPath(slices=visits).settings
    slices = slices_for(loaded(visit_table(*outcome, visits=visits, x=x)), settings, visits)
    x = slices.cohort.variables["x"].to_numpy()[slices.row]
    forecast = Forecast.of(x, np.exp(-365 * RATE * np.exp((claimed or effect) * x)))
    applied = Applied("path", settings, slices, forecasts={"path": forecast})
    return applied.scored(Scoring(slices, 365, (), brief), ExternalPlan(), "", "", Runner(2, 1, None, None))


def test_right_figures_are_seldom_condemned_and_wrong_ones_usually():
    runs = sized(30, 200)
    right = np.mean([scored(seed, 186, 0.8, visits=3).finding.startswith("Do not") for seed in range(runs)])
    wrong = np.mean([scored(seed, 186, 0.8, level=1.8).finding.startswith("Do not quote") for seed in range(runs)])
    print(f"Condemned on 186 patients: {right:.0%} of right predictions, and {wrong:.0%} at 1.8 times the hazard")
    assert right <= 0.1 and wrong >= 0.75


def test_a_small_test_set_cannot_condemn_a_map_that_works():
    large, small, useless = scored(0, 1000, 0.4), scored(1, 50, 0.1), scored(1, 1000, 0, claimed=0.01)
    assert small.finding.startswith("This test is too small to judge") and useless.finding.startswith("Do not rely")

    def finding(**scores):
        model = SimpleNamespace(cohort=SimpleNamespace(endpoint=large.endpoint))
        return SetsValidation(model, (), SetScores(plan=CrossPlan(), scores=scores, problems={})).finding

    assert finding(A=large, B=small).startswith("B is too small to tell")
    assert finding(A=large, B=useless).startswith("Do not rely") and finding(B=small).startswith("Do not rely")


def test_a_useless_model_is_not_said_to_help():
    results = [scored(seed, 186, 0, claimed=0.5, brief=False) for seed in range(4)]
    captions = [sp.validation_exhibits(each)["decision-curves"]().caption for each in results]
    ahead = [caption for caption in captions if "does better" in caption]
    assert ahead and all("may well be chance" in caption for caption in ahead)


def test_folds_are_not_grouped_by_their_own_luck():
    rng = np.random.default_rng(0)
    cohort = loaded(visit_table(*censored(rng, rng.exponential(1 / RATE, 300)), visits=1, x=rng.random(300)))
    slices, fold = slices_for(cohort, sp.SurvivalPath().settings, 1), rng.integers(5, size=300)
    survival = np.array([(slices.time[fold != each] > 365).mean() for each in range(5)])[fold]
    [group] = calibration_bins(slices, [1], [Trial(fold, {"path": Forecast.of(-survival, survival)})])[:1]
    assert group.patients == 300


def test_a_calibration_group_needs_ten_patients_however_many_their_visits():
    cohort = loaded(visit_table(np.arange(60) + 900.0, np.arange(60) % 2, visits=4, x=np.arange(60) < 4))
    slices = slices_for(cohort, sp.SurvivalPath().settings, 4)
    tier = 1 + cohort.variables["x"].to_numpy()[slices.row].astype(int)
    trial = Trial.unfolded({"tiers": Forecast(1.0 * tier, 1 / (1 + tier), tier > 0, tier < 0, tier)})
    assert {each.label for each in calibration_bins(slices, [1, 2, 3, 4], [trial])} == {"Tier 1"}


def staged(seed, unknown, *, levels=False):
    """The stage is the map's only variable, but is not always recorded."""
    rng = np.random.default_rng(seed)
    x = rng.integers(4, size=1200)
    stage = np.array(["I", "II", "III", "IV"], object)[x] if levels else x
    outcome = censored(rng, rng.exponential(1 / (RATE * 2.0 ** (x - 1.5))))
    table = visit_table(*outcome, visits=1, x=x, stage=np.where(rng.random(1200) < unknown, np.nan, stage))
    return loaded(table, variables=["x"])


@pytest.mark.parametrize("levels", [False, True])
def test_a_map_does_not_beat_a_staging_by_its_gaps(levels):
    model, test = sp.RiskMap(slices=1).fit(staged(0, 0, levels=levels)), staged(1, 0.4, levels=levels)
    result, known = sp.validate_external(model, test, staging="stage"), test.extras["stage"].notna().to_numpy()
    theirs, ours = (
        concordance_index(test.time[known], -risk.to_numpy()[known], test.event[known])
        for risk in (test.variables["x"], model.predict(test)["risk"])
    )
    assert result.score("staging:stage").value == pytest.approx(theirs)
    assert result.difference("tiers", "staging:stage").value == pytest.approx(ours - theirs) and ours <= theirs
    assert result.leads["staging:stage"].value == pytest.approx(theirs - ours)
    assert result.score("staging:stage", "placed").value == pytest.approx(known.mean())
    assert f"at {(~known).sum()} of 1,200 visits" in " ".join(result.cautions)


def test_a_staging_that_a_test_set_hardly_has_is_not_compared():
    model = sp.SurvivalPath(slices=1).fit(staged(0, 0))
    result = sp.validate_sets(model, others={"B": staged(1, 0.99)}, staging="stage", folds=2, repeats=1)
    assert "Against" not in result.finding and "staging:stage" not in result.tests["B"].leads
    for exhibits in (sp.sets_exhibits(result), sp.validation_exhibits(result.tests["B"])):
        assert all(build().title for build in exhibits.values())


@pytest.mark.parametrize("role", ["staging", "subgroups"])
def test_an_undated_treatment_neither_stages_nor_groups(role):
    rng = np.random.default_rng(0)
    last_day, status = censored(rng, rng.exponential(1 / RATE, 200))
    table = visit_table(last_day, status, visits=2, x=rng.random(200), resected=1 * (last_day > 400))
    model = sp.SurvivalPath(slices=1).fit(loaded(table, treatments=["resected"]))
    with pytest.raises(sp.DataError, match="do not say when"):
        sp.cross_validate(model, **{role: "resected"})


def test_a_large_cohort_is_not_drawn_from_if_few_are_on_its_map(monkeypatch):
    monkeypatch.setattr(cross, "ENOUGH_PATIENTS", 300)
    monkeypatch.setattr(cross, "ENOUGH_DEATHS", 100)
    cohort = staged(0, 0)
    model = sp.SurvivalPath(slices=1).fit(cohort, sp.Condition("x", ">", 2))
    assert cross.patients_tested(cohort) == 300
    assert cross.cross_validate_edits(model, CrossPlan(), 1, None).sizes[0].patients == model.slice_sizes[0]


def dated(rng, time, died, unit="days"):
    seen = pd.Timestamp("2010-01-01") + pd.to_timedelta(rng.integers(2500, size=len(time)), "D")
    table = pd.DataFrame({"id": range(len(time)), "seen": seen, "left": time, "died": 1 * died})
    table["x"] = rng.integers(2, size=len(time))
    return sp.load(table, id="id", visit="seen", time="left", event="died", unit=unit)


def test_a_division_by_date_keeps_the_deaths_of_a_whole_year():
    rng = np.random.default_rng(0)
    years = np.ceil(rng.exponential(5, 2000))
    sets = sp.divide(dated(rng, np.minimum(years, 10), years <= 10, "years"), dates="2014-01-01")
    model = sp.SurvivalPath(slices=1).fit(sets.derivation)
    assert model.tree[0].group.curve.at(model.settings.horizon) == pytest.approx(np.exp(-1 / 5), abs=0.03)


@pytest.mark.parametrize(("planned", "jitter"), [(1826, 0), (1826, 60), (365, 20), (90, 0)])
def test_patients_who_reached_a_planned_end_are_not_lost(planned, jitter):
    rng = np.random.default_rng(0)
    death, loss = np.ceil(rng.exponential([2 * planned, 8 * planned], (1500, 2))).T
    time = np.minimum.reduce([death, loss, planned + rng.integers(-jitter, jitter + 1, 1500)])
    found = follow_up(sp.SurvivalPath(slices=1, horizon=planned).fit(dated(rng, time, time == death)))
    lost = (time == loss) & (time != death)
    assert found.closing.planned == pytest.approx(planned, rel=0.02)
    assert 0.7 * lost.sum() < found.everyone.lost <= lost.sum()
    assert found.everyone.clarks_c == pytest.approx(time.sum() / np.where(lost, planned, time).sum(), abs=0.01)


def test_steady_losses_are_not_taken_for_a_planned_end():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        loss = rng.uniform(1, 1500, 200) if seed % 2 else rng.exponential(700, 200)
        death = rng.exponential(1500, 200)
        assert closing_of(dated(rng, np.ceil(np.minimum(death, loss)), death < loss)).planned is None


def test_a_cox_table_of_noise_seldom_claims_a_finding():
    findings = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        noise = {f"x{j}": rng.normal(size=200) for j in range(18)}
        cohort = loaded(visit_table(*censored(rng, rng.exponential(1 / RATE, 200)), visits=1, **noise))
        findings.append(sp.cox_table(sp.SurvivalPath(slices=1).fit(cohort)).finding)
    naming = [each for each in findings if "no variable" not in each]
    assert len(naming) >= 3 and sum("perhaps by chance" not in each for each in naming) <= 1


def test_a_true_fork_is_not_blamed_for_few_complete_cases():
    verdicts = set()
    for seed in range(6):
        rng = np.random.default_rng(seed)
        x, rare = rng.integers(2, size=900), np.where(rng.random(900) < 0.1, rng.normal(size=900), np.nan)
        table = visit_table(*censored(rng, rng.exponential(1 / (RATE * 1.5**x))), visits=1, x=x, rare=rare)
        fork = sp.fork_sensitivity(sp.SurvivalPath(slices=1).fit(loaded(table, variables=["x", "rare"]))).forks[0]
        verdicts.add(fork.trials["complete_cases"].verdict)
    assert "too few" in verdicts and "does not separate" not in verdicts
