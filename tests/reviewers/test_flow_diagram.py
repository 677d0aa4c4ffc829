from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import survpath as sp
from components.charts.flow_diagram import boxes
from components.runtime.markup import as_json
from survpath.report.charts.flow_diagram import Count, FlowDiagram, Stage
from survpath.report.export import export
from tests import generate
from tests.report.reading import says


@pytest.fixture(scope="module")
def cohorts():
    return [generate.load(generate.visits(seed)) for seed in range(3)]


def diagram(model):
    return sp.cohort_exhibits(model)["flow-diagram"]().content


@given(
    which=st.integers(0, 2),
    kind=st.sampled_from([sp.SurvivalPath, sp.SurvivalPath, sp.RiskMap]),
    gaps=st.sampled_from(["stop", "carry", "rejoin"]),
    period=st.sampled_from([45, 90, 200]),
    restricted=st.booleans(),
    personalised=st.booleans(),
)
def test_the_counts_add_up(cohorts, which, kind, gaps, period, restricted, personalised):
    whole = cohorts[which]
    cohort = sp.restrict(whole, sp.Condition("size", ">", 45)) if restricted else whole
    start = sp.Condition("marker", ">", 2) if personalised else None
    model = kind(period=period, slices=4, gaps=gaps).fit(cohort, start)
    stages = diagram(model).stages
    assert stages[0].n == whole.n_patients and not stages[0].leaving
    for before, after in pairwise(stages):
        assert before.n - sum(each.n for each in after.leaving) + sum(each.n for each in after.joining) == after.n
    sliced = stages[-len(model.slice_sizes) :]
    assert [stage.n for stage in sliced] == model.slice_sizes
    assert sum(each.n for each in sliced[0].details) == sliced[0].n
    assert gaps == "rejoin" or not any(stage.joining for stage in stages)


def test_the_first_step_of_pbc_matches_its_visits(pbc):
    analysed, year_one = diagram(sp.SurvivalPath(365, 2, 1826).fit(pbc)).stages
    assert [each.n for each in analysed.details] == [140, 29, 143]
    first = pbc.visits.groupby("id").head(1)
    absent = first[~first["id"].isin(pbc.visits.query("182.5 <= day <= 547.5")["id"])]
    ended = absent[absent["time"] <= 547.5]["cause"].value_counts()
    assert year_one.n == 312 - len(absent) and year_one.leaving[0].n == ended["death"]
    assert year_one.leaving[-1] == ("Missed the visit", (absent["time"] > 547.5).sum())


def test_each_exclusion_has_its_reason_and_no_id():
    table = generate.visits(0)
    table.loc[table["id"] == "p0003", "died"] = None
    cohort = sp.restrict(generate.load(table, contradictions="leave_out"), sp.Condition("size", ">", 45))
    kept = diagram(sp.SurvivalPath(slices=1).fit(cohort)).stages[1]
    assert list(kept.leaving) == [(step.reason, step.patients) for step in cohort.exclusions]
    assert len(kept.leaving) == 3 and kept.n_before == 150 and "p0003" not in " ".join(kept.leaving_lines)


def test_branches_have_the_same_words_on_screen_and_in_a_file():
    test = Stage("<b>Test</b>", 30, leaving=(Count("In both sets", 10),))
    derivation = (Stage("Derivation", 60), Stage("Month 3", 55, (), (Count("Died", 7),), (Count("Rejoined", 2),)))
    chart = FlowDiagram((Stage("Everyone", 100),), (derivation, (test,)))
    svg, screen = export(sp.Exhibit("", chart), "svg").decode(), as_json(boxes(chart))
    for stage in (*chart.stages, *derivation, test):
        for line in (*stage.lines, *stage.leaving_lines, *stage.joining_lines):
            assert says(svg, line) and line in screen
