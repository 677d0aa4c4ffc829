from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import proportional_hazard_test

import survpath as sp
from survpath.stats.cox import cox
from tests import generate
from tests.report.reading import run_recipe


@pytest.fixture(scope="module")
def colon():
    return sp.SurvivalPath(slices=1, horizon=1826).fit(sp.load("colon"))


@pytest.fixture(scope="module")
def liver(pbc):
    return sp.SurvivalPath(365, 4, 1826).fit(pbc)


def model_of(time, event, **variables):
    """Past the loader, which would hold back a variable that foretells the outcome."""
    cohort = generate.load(generate.one_visit_each(time, event, x=np.arange(len(time)) % 2))
    return sp.SurvivalPath(slices=1, horizon=100).fit(replace(cohort, variables=pd.DataFrame(variables, dtype=float)))


def text(result):
    return sp.cox_exhibits(result)["cox-table"]().content.to_text().set_index("Variable")


def test_colon_agrees_with_r(colon):
    """The printed output of coxph(Surv(time, status) ~ rx), and of ~ rx + age + sex + nodes, where etype is 2."""
    arms = sp.cox_table(colon, variables="rx")
    rows = arms.table.set_index("term").loc[["Levamisole", "Levamisole + 5-FU"]]
    for model in ("univariable", "multivariable"):
        assert rows[model].tolist() == pytest.approx([0.97371, 0.68955], abs=1e-5)
        assert rows[f"{model}_lower"].tolist() == pytest.approx([0.7844, 0.5464], abs=1e-4)
        assert rows[f"{model}_p"].tolist() == pytest.approx([0.80917, 0.00175], abs=1e-5)
    assert (arms.overall.chi2, arms.concordance) == pytest.approx((12.15, 0.536), abs=5e-3)

    full = sp.cox_table(colon, variables=["rx", "age", "sex", "nodes"], complete_cases=True)
    assert (len(full.group), full.group.curve.n_events, full.fitted_by) == (911, 441, "lifelines")
    rows = full.table.query("not reference").set_index("term")
    coefficients = np.log(rows["multivariable"].loc[["Levamisole", "Levamisole + 5-FU", "per 10 years"]])
    assert coefficients.tolist() == pytest.approx([-0.08007, -0.40253, 0.0533], abs=5e-5)
    assert (
        full.overall.chi2 == pytest.approx(87.8, abs=0.05)
        and "911 of 929" in sp.cox_exhibits(full)["cox-table"]().caption
    )


def test_a_later_slice_agrees_with_both_programs_from_scratch(liver):
    names = ["age", "bili", "albumin"]
    result = sp.cox_table(liver, 3, names, per_doubling=["bili"])
    visits = liver.annotated().query("slice == 3", engine="python")
    table = visits[["time", "event"]].assign(
        age=visits["age"] / 10, bili=np.log2(visits["bili"]), albumin=visits["albumin"]
    )
    table["albumin"] /= float(result.variables[2].rows[0].label.split()[1])
    fitter = CoxPHFitter().fit(table, "time", "event")
    kernel = cox(table["time"].to_numpy(), table["event"].to_numpy(), table[names].to_numpy())
    found = result.table
    assert found["multivariable"].tolist() == pytest.approx(fitter.hazard_ratios_.tolist(), rel=1e-4)
    assert found["multivariable_p"].tolist() == pytest.approx([kernel.hazard_ratio(j).p for j in range(3)], rel=1e-4)
    for name, ratio in zip(names, found["univariable"], strict=True):
        alone = CoxPHFitter().fit(table[["time", "event", name]], "time", "event")
        assert ratio == pytest.approx(alone.hazard_ratios_[name], rel=1e-4)
    tests = proportional_hazard_test(fitter, table, "km").summary["test_statistic"]
    assert [each.proportional.chi2 for each in result.variables] == pytest.approx(tests[names].tolist(), rel=1e-2)
    assert result.to_lifelines().hazard_ratios_["bili: per doubling"] == pytest.approx(found["multivariable"][1])


def test_a_cut_variable_has_the_maps_own_sides(liver):
    result = sp.cox_table(liver, cut=True)
    rows = next(each.rows for each in result.variables if each.name == liver.tree[0].fork.variable)
    sides = [(liver.phrases.rule(node), len(node.group), node.group.curve.n_events) for node in liver.tree[0].children]
    assert [(row.label, row.patients, row.events) for row in rows] == sides and "flattered" in result.cautions[0]


def test_a_risk_map_is_cut_as_its_card(pbc):
    model = sp.RiskMap(365, 3, 1826).fit(pbc)
    item = next(item for item in model.card.items if item.variable == "bili" and item.moment == "now")
    rows = sp.cox_table(model, variables=["bili"], cut=True).table
    assert rows["term"].tolist() == model.phrases.lines(item) and rows["patients"].sum() == 312


def test_an_effect_that_fades_is_found():
    rng = np.random.default_rng(0)
    fading, steady = rng.integers(2, size=(2, 800))
    time = np.ceil(rng.weibull(np.where(fading, 0.6, 1.4)) * 300 * np.exp(-0.5 * steady / np.where(fading, 0.6, 1.4)))
    result = sp.cox_table(model_of(time, np.ones(800), fading=fading, steady=steady))
    readings = sp.cox_exhibits(result)["proportional-hazards"]().content.to_text().iloc[:, -1]
    assert readings.tolist() == ["The ratio falls", "No clear change", "Not proportional"]
    assert "ratios of fading as averages" in result.cautions[-1]


def test_separation_collinearity_and_small_levels_are_said_plainly():
    time, event, x = generate.sample(1, n=300)
    spared, rare = (~event & (x[:, 2] > 0.5)).astype(int), (np.arange(300) < 6).astype(int)
    variables = {"a": x[:, 0], "twice": 2 * x[:, 0], "b": x[:, 1], "near": x[:, 1] + 0.1 * x[:, 2], "flat": 1}
    result = sp.cox_table(model_of(time, event, **variables, spared=spared, rare=rare))
    by_name = {each.name: each.rows[-1] for each in result.variables}
    assert by_name["spared"].multivariable.status == "zero" and by_name["rare"].multivariable is None
    assert by_name["twice"].multivariable.status == "not estimable" != by_name["twice"].univariable.status
    starts = [caution.partition(":")[0] for caution in result.cautions]
    assert starts[:3] == ["spared", "twice", "b and near"]
    # In the limit, the patients whom a level spares leave every risk set.
    kept = spared == 0
    limit = cox(time[kept], event[kept], np.column_stack([x[:, 0], x[:, 1], variables["near"], rare])[kept])
    assert by_name["a"].multivariable.value == pytest.approx(limit.hazard_ratio(0).value, rel=1e-4)
    shown = text(result).to_string()
    assert all(words in shown for words in ("too low to estimate", "too few patients")) and "nan" not in shown


def test_too_few_events_withhold_the_multivariable_model_and_then_all():
    time, event, x = generate.sample(2, n=30, columns=6)
    variables = {f"x{j}": x[:, j] for j in range(6)}
    crowded = sp.cox_table(model_of(time, event, **variables))
    assert "Choose fewer" in crowded.finding and not any("Multi" in heading for heading in text(crowded))
    assert crowded.table["univariable"].notna().all()
    bare = sp.cox_table(model_of(time, event & (np.cumsum(event) <= 9), **variables))
    assert "at least 10 deaths" in bare.finding and sp.cox_exhibits(bare)["cox-table"]().content is None


def test_common_gaps_get_a_row_and_leave_nobody_out():
    time, event, x = generate.sample(3, n=200)
    model = model_of(time, event, a=np.where(np.arange(200) < 50, np.nan, x[:, 0]), b=x[:, 1])
    assert sp.cox_table(model).table["patients"].tolist() == [150, 50, 200]
    assert sp.cox_table(model, complete_cases=True).table["patients"].tolist() == [150, 150]


@pytest.mark.parametrize("cut", [False, True])
@pytest.mark.parametrize("n_values", [2, 3, 50])
def test_a_variable_is_not_called_associated_for_its_gaps_alone(n_values, cut):
    rng, rank = np.random.default_rng(1), np.arange(1200)
    asked, marker = rank < 600, rng.normal(size=1200)
    time = np.ceil(rng.exponential(300 * np.exp(-1.2 * asked - 0.8 * marker)))
    idle = np.where(asked, rank % n_values, np.nan)
    columns = {"Idle": pd.Series(idle).map(dict(enumerate("abc"))) if n_values == 3 else idle}
    columns["Marker"] = np.where(rank % 3 == 0, np.nan, marker)
    cohort = generate.load(generate.one_visit_each(time, rank % 7 > 0, **columns))
    result = sp.cox_table(sp.SurvivalPath(slices=1, horizon=100).fit(cohort), cut=cut)
    assert result.variables[0].multivariable.p < 0.001
    assert result.finding.endswith(
        "1 of 2 variables was independently associated with survival: Marker. "
        "For Idle, the association rested on whether a value was missing."
    )


def test_an_amount_with_zeros_says_what_was_added_before_doubling():
    time, event, x = generate.sample(6, n=200)
    marker = np.where(np.arange(200) < 5, 0, np.maximum(np.round(20 * np.exp(x[:, 0])), 5))
    (row,) = sp.cox_table(model_of(time, event, marker=marker), per_doubling="marker").variables[0].rows
    expected = cox(time, event, np.log2(marker + 5)[:, None]).hazard_ratio().value
    assert row.label == "per doubling, after adding 5" and row.univariable.value == pytest.approx(expected)


def test_an_outlier_does_not_stop_the_table():
    time, event, x = generate.sample(4, n=200)
    x[time.argmin(), 0] = 1e6
    result = sp.cox_table(model_of(time, event, a=x[:, 0], b=x[:, 1]))
    assert result.table["multivariable_p"][1] == pytest.approx(cox(time, event, x[:, :2]).hazard_ratio(1).p, rel=1e-2)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"slice": 9}, "no slice 9"),
        ({"variables": ["nope"]}, "no column 'nope'"),
        ({"per_doubling": ["sex"]}, "not an amount"),
        ({"variables": ["age"], "per_doubling": ["bili"]}, "not among"),
    ],
)
def test_bad_choices_are_named(liver, asked, message):
    with pytest.raises(sp.DataError, match=message):
        sp.cox_table(liver, **asked)


def test_an_undated_treatment_is_refused():
    time, event, x = generate.sample(5)
    table = generate.one_visit_each(time, event, a=x[:, 0], drug=(x[:, 1] > 0).astype(int))
    model = sp.SurvivalPath(slices=1, horizon=100).fit(generate.load(table, treatments=["drug"]))
    with pytest.raises(sp.DataError, match="do not say when it was given"):
        sp.cox_table(model, variables=["a", "drug"])


def test_the_report_has_the_usual_table_unless_it_has_its_own(colon):
    usual = sp.html_report(colon)
    titles = ["Flow of patients", "Gaps by variable", "Completeness of follow-up", "had fared worse", "Grambsch"]
    assert all(title in usual for title in [*titles, "<h2>Cox models at the first visit</h2>"])
    assert "Grambsch" not in sp.html_report(colon, cox=False)
    question = sp.CoxQuestion(variables=["rx", "age"], cut=True)
    own = sp.html_report(colon, [question], checks=[sp.fork_sensitivity(colon)])
    again = run_recipe(own)
    assert own.count("<h2>Cox models") == 1 and again["questions"] == [question]
    assert again["sensitivity"].finding in own.replace("&#39;", "'")


@pytest.mark.parametrize(
    "levels",
    [
        ["Stage I", "Stage IIA", "Stage IIB", "Stage III", "Stage IV", "Unstaged"],
        ["0", "A", "B", "C", "D"],
        ["T1", "T2a", "T2b", "T4", "TX"],
        ["<5", "5-9", "10-20", ">20"],
        ["Low risk", "Intermediate risk", "High risk"],
        ["Well differentiated", "Moderately differentiated", "Poorly differentiated"],
        ["No", "Yes"],
    ],
)
def test_levels_keep_their_natural_order_and_the_lowest_is_the_reference(liver, levels):
    rows = terms_of(liver, levels)
    assert (rows["term"].tolist(), rows["reference"].tolist().index(True)) == (levels, 0)


@pytest.mark.parametrize("levels", [["F", "M"], ["C", "S"], ["Hepatitis B", "Hepatitis C"], ["5-FU", "FOLFOX6", "X"]])
def test_mere_names_are_set_against_the_commonest(liver, levels):
    assert terms_of(liver, levels)["term"].tolist() == levels[::-1]


def terms_of(model, levels):
    """Each level is commoner than the one before."""
    cohort, weights = model.cohort, np.arange(len(levels)) + 2
    own = np.array(levels)[np.searchsorted(weights.cumsum() / weights.sum(), np.arange(cohort.n_patients) * 0.618 % 1)]
    cohort = replace(cohort, variables=pd.DataFrame({"x": pd.Categorical(own[cohort.patient])}))
    return sp.cox_table(sp.SurvivalPath(slices=1, horizon=1826).fit(cohort)).table


def test_a_formulas_levels_keep_its_order(pbc):
    formulas = {"Band": "bands(age, 40, 45)", "Kind": 'if(bili < 0.6, "Slight", "Jaundiced")'}
    model = sp.SurvivalPath(slices=1, horizon=1826).fit(sp.derive(pbc, formulas))
    terms = sp.cox_table(model, variables=list(formulas)).table["term"].tolist()
    assert terms == ["≤ 40", "> 40 to 45", "> 45", "Slight", "Jaundiced"]


def test_the_headline_is_short_and_the_detail_names_the_variables(liver):
    result = sp.cox_table(liver, variables=["bili", "albumin", "chol"])
    assert result.headline == "2 of 3 variables were independently associated with cause-specific survival."
    assert result.detail == "Among 312 patients (140 deaths), they were Bilirubin and Albumin."
    assert result.finding == (
        "Among 312 patients (140 deaths), 2 of 3 variables were independently associated with cause-specific "
        "survival: Bilirubin and Albumin."
    )
    assert sp.cox_table(liver, variables="bili").headline.startswith("Bilirubin was associated with")
