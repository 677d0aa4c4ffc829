"""More variables than patients, with a known truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.exceptions import StatisticalWarning
from scipy.special import expit
from scipy.stats import gmean

import survpath as sp
from survpath.stats.selection import Survival, cox_terms, ranked, telling
from survpath.stats.wide_balancing import Leftover
from survpath.validate.baselines import landmark_cox
from tests.generate import load, one_visit_each
from tests.truth.cohorts import sized

PATIENTS, VARIABLES = 300, 320
REAL = ["x0", "x1", "x2"]


def drawn(seed, effects=(), factor=0.0, confounded=False, ratio=1.0):
    """The first variables have these `effects` on the log hazard. All but the first follow a `factor` that has one."""
    rng = np.random.default_rng(seed)
    x, shared = rng.normal(size=(PATIENTS, VARIABLES)), rng.normal(size=PATIENTS)
    risk = x[:, : len(effects)] @ np.array(effects) + factor * shared
    x[:, 1:] += factor * shared[:, None]
    drug = rng.random(PATIENTS) < expit(risk * confounded)
    death, end = rng.exponential(700 * np.exp(-risk) / ratio**drug), rng.uniform(700, 2500, PATIENTS)
    table = one_visit_each(np.minimum(death, end), death <= end, drug=drug * 1)
    return table.join(pd.DataFrame(x).add_prefix("x")), risk


def cohort_of(table, **options):
    return load(table, variables=list(table.columns[5:]), treatments=["drug"], **options)


def association(table, **options):
    model = sp.SurvivalPath(slices=1).fit(cohort_of(table, **options or {"settled": ["drug"]}))
    return sp.treatment_association(model, "root", "drug")


def test_noise_is_seldom_chosen_though_patients_repeat_and_levels_are_rare():
    alarms = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        patient, time, event = np.arange(100).repeat(3), rng.exponential(size=100), rng.random(100) < 0.6
        noise = np.column_stack([rng.lognormal(size=(100, 60)), rng.random((100, 60)) < 0.03])
        target = Survival(time[patient], event[patient], np.zeros(300, int), patient)
        alarms += bool(cox_terms(list(noise[patient].T), target))
    assert alarms <= 6  # 3 are allowed for


def test_a_panel_crowds_out_no_variable_of_another_kind():
    table, _ = drawn(0, effects=[0.5], factor=1.2)
    target = Survival(table["left"].to_numpy(), table["died"].to_numpy() == 1, np.zeros(PATIENTS, int))
    assert 0 in telling(ranked(list(table.iloc[:, 5:].to_numpy().T)), target, room=10)


def test_similar_patients_are_alike_in_the_real_variables():
    table, _ = drawn(0, effects=[0.6] * 3)
    coefficients = sp.SimilarPatients().fit(cohort_of(table)).coefficients().set_index("variable")["coefficient"]
    assert coefficients[REAL].to_numpy() == pytest.approx(0.6, abs=0.2)
    assert np.count_nonzero(coefficients) <= 5


def test_on_noise_neighbours_differ_only_as_any_fifty_would():
    table, _ = drawn(1)
    cohort = cohort_of(table)
    model = sp.SimilarPatients().fit(cohort)
    found = [model.neighbours(sp.cohort_patient(cohort, id, 1)) for id in table["id"][:20]]
    assert np.std([each.group.curve.at(365) for each in found]) < 1.3 * np.sqrt(0.6 * 0.4 / 50)
    assert "every variable counts alike" in " ".join(found[0].notes)


@pytest.mark.parametrize(("effects", "least_r"), [([0.6] * 3, 0.9), ([], None)])
def test_the_cox_baseline_finds_what_is_there_and_no_more(effects, least_r):
    table, risk = drawn(2, effects)
    model = sp.SurvivalPath(slices=1).fit(cohort_of(table))
    entries = model.slices.entries(1)
    patient = model.cohort.patient[model.slices.row[entries]]
    held_out = patient % 5 == 0
    forecast = landmark_cox(model.slices, entries[~held_out], entries[held_out], 365)
    if least_r:
        assert np.corrcoef(forecast.risk, risk[patient[held_out]])[0, 1] > least_r
    else:
        assert np.ptp(forecast.survival) == 0


def test_the_prognosis_finds_what_is_there_and_no_more():
    (table, _), (unseen, risk), (noise, _) = drawn(3, [0.6] * 3), drawn(4, [0.6] * 3), drawn(5)
    with_signal, on_noise = (
        sp.LengthOfSurvival().fit(load(each, variables=list(each.columns[5:]))).predict(unseen.iloc[:, 5:])
        for each in (table, noise)
    )
    assert np.corrcoef(with_signal["risk"], risk)[0, 1] > 0.8
    assert on_noise["survival"].std() < 0.02


@pytest.mark.parametrize("truth", [{"effects": [0.5] * 3}, {"effects": [0.5], "factor": 0.8}])
def test_a_useless_treatment_stays_so(truth):
    results = [association(drawn(seed, **truth, confounded=True)[0]) for seed in range(3)]
    estimated = [each for each in results if not each.withheld]
    assert len(estimated) >= 2
    assert all(each.crude_ratio.lower > 1 for each in estimated)
    assert all(each.weighted_ratio.lower < 1 < each.weighted_ratio.upper for each in estimated)
    assert "corrected for the rest" in " ".join(estimated[0].cautions)


def marginal(effects, ratio):
    """What weighting estimates, by lifelines on the true weights. Unlike patients bring it nearer to 1 than `ratio`."""
    rng, n = np.random.default_rng(0), 50_000
    risk = rng.normal(0, np.linalg.norm(effects), n)
    drug = rng.random(n) < expit(risk)
    death, end = rng.exponential(700 * np.exp(-risk) / ratio**drug), rng.uniform(700, 2500, n)
    table = pd.DataFrame({"time": np.minimum(death, end), "died": death <= end, "drug": drug})
    with pytest.warns(StatisticalWarning):  # about the errors, which are not used
        fit = CoxPHFitter().fit(table.assign(weight=abs(drug - expit(risk))), "time", "died", weights_col="weight")
    return fit.hazard_ratios_["drug"]


@pytest.mark.parametrize(
    ("effects", "ratio"),
    sized([([0.15] * 40, 1.0)], [([0.5] * 3, 1.0), ([0.15] * 40, 1.0), ([0.07] * 100, 1.0), ([0.15] * 40, 0.5)]),
)
def test_many_weak_confounders_are_corrected_for_though_none_is_chosen(effects, ratio):
    runs = sized(12, 100)
    results = [association(drawn([seed, 7], effects, confounded=True, ratio=ratio)[0]) for seed in range(runs)]
    found = [each.weighting for each in results if not each.withheld]
    plain, corrected = (
        gmean([each.ratio.value for each in some]) for some in ([replace(w, leftover=None) for w in found], found)
    )
    truth = 1.0 if ratio == 1 else marginal(effects, ratio)
    coverage = np.mean([each.ratio.lower < truth < each.ratio.upper for each in found])
    print(
        f"{len(effects)} confounders, true ratio {truth:.2f}: {len(found)} of {runs} estimated, "
        f"{plain:.2f} uncorrected, {corrected:.2f} corrected, {coverage:.0%} covered"
    )
    assert len(found) >= runs * 0.6
    assert abs(np.log(corrected / truth)) < max(0.1, 0.5 * np.log(plain / truth))
    assert coverage >= 0.88


def test_the_curves_are_corrected_by_as_much_as_the_ratio():
    weighting = association(drawn(0, [0.15] * 40, confounded=True)[0]).weighting
    plain = replace(weighting, leftover=None)
    ratios = [np.log(each.curves[0].at(500)) / np.log(each.curves[1].at(500)) for each in (weighting, plain)]
    assert ratios[0] / ratios[1] == pytest.approx(weighting.ratio.value / plain.ratio.value)
    assert weighting.ratio.value < plain.ratio.value and weighting.steady_p > plain.steady_p


def test_another_outcome_has_a_correction_of_its_own():
    weighting = association(drawn(0, [0.15] * 40, confounded=True)[0]).weighting
    shuffles = (np.random.default_rng(seed).permutation(len(weighting.time)) for seed in range(200))
    z = [replace(weighting, time=weighting.time[rows], event=weighting.event[rows]).allowance.z for rows in shuffles]
    assert np.mean(z) == pytest.approx(0, abs=0.25) and np.std(z) == pytest.approx(1, abs=0.2)
    assert weighting.allowance.z > 1


def test_a_randomised_treatment_is_found_and_loses_no_patient_to_gaps():
    table, _ = drawn(0, effects=[0.5] * 3, ratio=0.4)
    table.iloc[:, 8:] = table.iloc[:, 8:].mask(np.random.default_rng(0).random((PATIENTS, VARIABLES - 3)) < 0.05)
    randomised, chosen = association(table, randomised=["drug"]), association(table)
    assert randomised.weighting.leftover is None
    narrow, wide = (each.weighted_ratio.upper / each.weighted_ratio.lower for each in (randomised, chosen))
    assert narrow < wide
    assert randomised.weighted_ratio.upper < 0.8
    assert chosen.required == []


def test_among_ten_variables_a_patient_the_correction_does_not_drown_the_ratio_in_noise():
    """In full it would move the ratio by over 3 standard errors in a typical run, with nothing to correct."""
    rng, treated = np.random.default_rng(0), np.arange(200) % 2 == 0
    allowances = [
        Leftover(rng.normal(size=200), 2000).allowance(treated, rng.exponential(size=200), rng.random(200) < 0.7)
        for _ in range(200)
    ]
    assert np.std([each.bias for each in allowances]) < 1.1
    assert min(each.widening for each in allowances) >= 11
