from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from sksurv.metrics import concordance_index_censored

import survpath as sp
from survpath.paths.placing import node_groups
from survpath.report.document.check_answers import check_lines
from survpath.report.document.python_lines import recipe
from survpath.report.export import export, formats
from survpath.validate.sets_results import SetScores

QUICK = {"folds": 2, "repeats": 1}
STAGE = "staging:Child_pugh_score"


@pytest.fixture(scope="module")
def sets(small):
    return sp.divide(small, shares=[0.25, 0.25], names=["A", "<b>B</b>"])


@pytest.fixture(scope="module")
def model(sets):
    return sp.SurvivalPath(slices=3).fit(sets.derivation)


@pytest.fixture(scope="module")
def result(model):
    return sp.validate_sets(model, staging="Child_pugh_score", **QUICK)


def test_scores_and_differences_agree_with_scikit_survival(result, sets, model):
    test = sets.tests["A"]
    first = test.first_row[:-1]
    risks = {
        "path": model.predict(test).query("slice == 1")["risk"],
        "tiers": sp.RiskMap(slices=3).fit(sets.derivation).predict(test).query("slice == 1")["risk"],
        STAGE: test.variables["Child_pugh_score"].iloc[first],
    }
    c = {key: concordance_index_censored(test.event[first], test.time[first], risk)[0] for key, risk in risks.items()}
    assert {key: result.tests["A"].score(key, slice=1).value for key in c} == pytest.approx(c)
    row = result.tables["sets-staging"].query("set == 'A' and visit == 'Month 0'").iloc[0]
    assert (row["staging_score"], row["tiers_difference"]) == pytest.approx((c[STAGE], c["tiers"] - c[STAGE]))
    assert row["tiers_difference_lower"] < row["tiers_difference"] < row["tiers_difference_upper"]


def test_the_derivation_set_is_cross_validated(result, model):
    expected = sp.cross_validate(model, staging="Child_pugh_score", **QUICK)
    assert result.scores["Derivation set"].table.equals(expected.table)
    assert SetScores.model_validate_json(result.found.model_dump_json()).scores["A"].plan == result.tests["A"].plan


def test_the_test_patients_teach_no_model_anything(small, sets, result):
    """With their outcomes reversed, a model that learned from them would turn round too."""
    is_tested = small.visits["id"].isin(sets.tests["A"].visits["id"]).to_numpy()
    first_time = small.time[small.first_row[:-1]][small.patient]
    turned = small.visits.assign(time=np.where(is_tested, 20_000 - first_time - small.day, small.time))
    again = sp.divide(replace(small, visits=turned), shares=[0.25, 0.25], names=["A", "<b>B</b>"])
    other = sp.validate_sets(sp.SurvivalPath(slices=3).fit(again.derivation), staging="Child_pugh_score", **QUICK)
    assert other.tests["<b>B</b>"].table.equals(result.tests["<b>B</b>"].table)
    assert all(other.tests["A"].score(key).value < 0.5 for key in other.tests["A"].models)


def test_the_order_of_levels_is_the_derivation_sets():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": range(600), "site": ["A", "B"] * 300, "stage": rng.choice(["p", "q"], 600), "died": 1})
    table["x"] = rng.normal(size=600)
    is_worse = (table["stage"] == "p") == (table["site"] == "A")
    table["time"] = rng.exponential(1000 * np.exp(-table["x"]) / np.where(is_worse, 6, 1))
    cohort = sp.load(table, id="id", time="time", event="died", event_value=1, unit="days", variables=["x"])
    sets = sp.divide(cohort, column="site", tests="B")
    model = sp.SurvivalPath(slices=1).fit(sets.derivation)
    learned = sp.validate_external(model, sets.tests["Test set"], staging="stage")
    saved = sp.validate_external(model.freeze(), sets.tests["Test set"], staging="stage")
    assert learned.score("staging:stage").value == pytest.approx(1 - saved.score("staging:stage").value)
    assert learned.score("staging:stage").upper < 0.5
    assert any("favours the staging" in caution for caution in saved.cautions)


@pytest.mark.parametrize("kind", [sp.SurvivalPath, sp.RiskMap])
@pytest.mark.parametrize("gaps", ["stop", "rejoin", "carry"])
def test_a_maps_own_patients_are_placed_where_it_has_them(sets, kind, gaps):
    model = kind(slices=3, gaps=gaps).fit(sets.derivation)
    placed = node_groups(model, sets.derivation)
    assert all(sorted(placed[node.id].rows) == sorted(node.group.rows) for node in model.tree)


def test_a_nodes_test_curve_agrees_with_lifelines(result, sets, model):
    node, first = model.node("1B"), sets.tests["A"].first_row[:-1]
    is_high = sets.tests["A"].variables[node.rule.variable].to_numpy()[first] > node.rule.cutoff
    theirs = KaplanMeierFitter().fit(sets.tests["A"].time[first][is_high], sets.tests["A"].event[first][is_high])
    row = result.tables["sets-nodes"].set_index("node").loc["1B"]
    assert (row["A: patients"], row["A: survival"]) == pytest.approx((is_high.sum(), theirs.predict(365)))
    drawn = sp.sets_exhibits(result)["sets-map"]().content
    assert len(drawn.model.node("1B").group) == is_high.sum() != len(node.group)


def test_a_small_node_has_counts_and_no_curve(result, model):
    grid = sp.sets_exhibits(result)["sets-curves"]().content
    sizes = [[int(count.name) for count in cell.counts] for cell in grid.cells]
    assert [len(cell.chart.series) for cell in grid.cells] == [sum(n >= 10 for n in each) for each in sizes]
    assert min(map(min, sizes)) < 10


def test_table_1_has_each_test_sets_standardised_difference(result, sets):
    own, test = (each.variables["Age"].iloc[each.first_row[:-1]] for each in (sets.derivation, sets.tests["<b>B</b>"]))
    row = result.tables["sets-baseline"].set_index("characteristic").loc["Age (years), median (IQR)"]
    expected = abs(own.mean() - test.mean()) / np.sqrt((own.var() + test.var()) / 2)
    assert (row["standardised_difference_2"], row["<b>B</b>_median"]) == pytest.approx((expected, test.median()))


def test_the_report_has_the_sets_and_keeps_their_names_as_text(result, model):
    page = sp.html_report(model, checks=[result])
    assert "<b>B</b>" not in page and "&lt;b&gt;B&lt;/b&gt; on the derivation set" in page
    assert "were divided at random, with seed 0" in page and "learned from the derivation set alone" in page


def test_the_python_lines_repeat_a_division_of_a_risk_map(pbc):
    sets = sp.divide(pbc, column="trt", tests="Placebo")
    model = sp.RiskMap(365, 2, 1826).fit(sets.derivation)
    result, names = sp.validate_sets(model, sets, staging="stage", **QUICK), {}
    exec(recipe(model, []) + check_lines([result]), names)
    assert names["sets"].table.equals(result.table)
    exhibit = sp.sets_exhibits(result)["sets-map"]()
    assert "svg" in formats(exhibit) and b"Tier 1" in export(exhibit, "svg")


def test_a_set_that_cannot_be_scored_stops_no_other(small):
    model = sp.SurvivalPath(slices=1).fit(sp.divide(small, shares=[0.3, 0.02]).derivation)
    result = sp.validate_sets(model, others={"Colon": sp.load("colon")}, **QUICK)
    assert list(result.tests) == ["Test set 1"] and "too few" in result.problems["Test set 2"]
    assert "Match its columns" in result.problems["Colon"]


def test_a_map_of_everyone_is_refused(small_map, sets):
    with pytest.raises(sp.DataError, match="fitted on test patients"):
        sp.validate_sets(small_map, sets)
    with pytest.raises(sp.DataError, match="no test set"):
        sp.validate_sets(small_map)


def test_the_flow_diagram_ends_in_the_sets(pbc):
    sets = sp.divide(sp.restrict(pbc, sp.Condition("age", ">", 35)), column="stage", tests=[4], derivation=[2, 3])
    model = sp.SurvivalPath(365, 3, 1826).fit(sets.derivation)
    chart = sp.cohort_exhibits(model)["flow-diagram"]().content
    first = pbc.variables.iloc[pbc.first_row[:-1]].query("age > 35")["stage"]
    assert [stage.n for stage in chart.stages] == [312, len(first), (first > 1).sum()]
    assert [branch[0].n for branch in chart.branches] == [first.isin([2, 3]).sum(), (first == 4).sum()]
    assert all(sum(each.n for each in branch[0].details) == branch[0].n for branch in chart.branches)
    assert [each.n for each in chart.branches[0][1].details] == model.slice_sizes[1:]


def test_a_test_patient_gets_the_figure_that_was_scored(sets):
    guide, test = sp.PatientGuide(sets.derivation), sets.tests["A"]
    id = test.visits["id"].iloc[0]
    prognosis = guide.prognosis(sp.cohort_patient(sets.derivation, id, 1))
    scored = sp.LengthOfSurvival().fit(sets.derivation).predict(test).iloc[0]
    assert prognosis.outlook.survival == pytest.approx(scored["survival"])
    assert prognosis.source.endswith("It never saw this patient.")
    listed = pd.concat([test.visits[["id", "day"]], test.variables, test.treatments], axis=1).iloc[:1]
    assert guide.clinic(listed).rows[0].prognosis.outlook.survival == pytest.approx(scored["survival"])


def test_exhibits_are_given_a_stagings_label(result, model):
    label = model.cohort.label("Child_pugh_score").text
    for each in result.scores.values():
        assert (each.staging_labels, each.models[STAGE]) == ({STAGE: label}, f"Staging: {label}")
        assert f"Against {label}" in sp.exhibits(each)["differences"]().content.headings
    assert sp.exhibits(result)["sets-differences"]().title == f"Harrell's C against {label}"
