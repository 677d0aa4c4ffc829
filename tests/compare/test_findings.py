"""A comparison's words agree with the figures that they stand over."""

import re
from dataclasses import replace

import numpy as np
import pytest
from lifelines import KaplanMeierFitter

import survpath as sp
from survpath.compare import findings
from survpath.compare.reading_times import read_times
from survpath.tables import Table

FIVE = ["age", "sex", "nodes", "differ", "extent"]


def by_level(model, column, **options):
    return sp.compare(sp.groups_of(model, [sp.LevelGroups(column=column)]), **options)


def built(result, model):
    return {key: build() for key, build in sp.comparison_exhibits(result, model).items()}


@pytest.fixture(scope="module")
def operations(one_visit):
    random = np.random.default_rng(0)
    time, size = random.exponential(500, 400), random.integers(1, 99, 400)
    return one_visit(time, np.ones(400), drug=(time > 200) & (random.random(400) < 0.5), size=size)


def test_each_ratio_is_named_for_its_adjustment(colon_map):
    found = by_level(colon_map, "adhere", adjust_for=FIVE)
    drawn = found.adjusted.rows[1]
    assert found.ratio_finding == (
        "Adjusted for Age, Sex, Positive nodes, Grade and Local spread, the hazard ratio against “No adherence to "
        f"organs” was {drawn.words} for “Adherence to organs”; p = {drawn.ratio.p:.3f}."
    )
    assert "unadjusted hazard ratio 1.37 (1.07–1.75) for “Adherence to organs” against “No" in found.survival_finding
    assert found.finding == f"{found.survival_finding} {found.ratio_finding}"
    assert by_level(colon_map, "adhere").ratio_finding.startswith("Unadjusted, the hazard ratio against")


def test_notes_on_adjustment_stand_only_by_adjusted_figures(colon_map):
    exhibits = built(by_level(colon_map, "adhere", adjust_for=FIVE), colon_map)
    noted = {key for key, each in exhibits.items() if "For the adjustment" in " ".join([each.caption, *each.cautions])}
    assert noted == {"forest", "forest-table", "contrasts"}
    report = sp.html_report(colon_map, [sp.CompareQuestion(groups=[sp.LevelGroups(column="adhere")], adjust_for=FIVE)])
    assert report.index("For the adjustment") > report.index(exhibits["curves"].title)


def test_competing_causes_are_named_and_also_counted_together(pbc_map):
    found = by_level(pbc_map, "sex")
    for group, summary in zip(found.groups, found.all_causes.summaries, strict=True):
        ended = pbc_map.cohort.visits["cause"].iloc[group.rows] != "censored"
        assert summary.survival[2].value == pytest.approx(KaplanMeierFitter().fit(group.time, ended).predict(1826))
    assert "With “transplant” counted too, " in found.survival_finding
    assert found.all_causes.adjusted.rows[1].words in found.ratio_finding
    for exhibit in built(found, pbc_map).values():
        headers = exhibit.content.headings if isinstance(exhibit.content, Table) else []
        assert "alive" not in " ".join([found.finding, exhibit.title, exhibit.caption, *headers]).lower()
    quoted = re.findall(r"\d+%", findings.on_incidence(found.groups, found.incidence, found.times))
    assert sorted(quoted) == sorted(cell.split()[0] for cell in found.incidence_table["By 5 years (95% CI)"])


def test_groups_by_a_treatment_say_how_it_was_given_out(colon_map, operations):
    assert "“Trial arm” was randomised" in " ".join(by_level(colon_map, "rx").cautions)
    older = sp.FilterGroup(conditions=[sp.Condition("rx", "=", "Observation"), sp.Condition("age", ">", 65)])
    assert "randomised" not in " ".join(sp.compare(sp.groups_of(colon_map, [older, sp.EveryoneElse()])).cautions)
    model = sp.SurvivalPath().fit(replace(operations, timing={"drug": "settled"}))
    treated = sp.FilterGroup(conditions=[sp.Condition("drug", "=", 1)], name="Saved under a name")
    for specs in ([sp.LevelGroups(column="drug")], [treated, sp.EveryoneElse()]):
        (caution,) = (each for each in sp.compare(sp.groups_of(model, specs)).cautions if "association" in each)
        assert caution.endswith("The groups were not weighted to make them alike in what was recorded.")


@pytest.mark.parametrize(
    "specs",
    [
        [sp.LevelGroups(column="drug")],
        [sp.FilterGroup(conditions=[sp.Condition("drug", "=", 1)])],
        [sp.FilterGroup(conditions=[sp.Condition("drug", "=", 1)], slice=None), sp.EveryoneElse()],
    ],
)
def test_groups_by_an_undated_treatment_get_no_survival(operations, rendered, specs):
    model = sp.SurvivalPath().fit(operations)
    found = sp.compare(sp.groups_of(model, specs), shared="cluster", across_slices=True, adjust_for=["size"])
    assert found.finding == "There are no figures for survival, because the data do not say when “drug” was given."
    assert "had to live long enough" in rendered(found)
    assert found.adjusted.rows == () and np.isnan(found.overall.p) and not any(found.mean_differences)
    assert set(found.summary_table.iloc[:, 4:].to_numpy().ravel()) == {"withheld"}
    assert [key for key, each in built(found, model).items() if each.content is not None] == ["baseline"]


def test_an_undated_treatment_is_not_adjusted_for(operations):
    large = sp.FilterGroup(conditions=[sp.Condition("size", ">", 50)])
    found = sp.compare(sp.groups_of(sp.SurvivalPath().fit(operations), [large, sp.EveryoneElse()]), adjust_for="drug")
    assert found.ratios.rows and not found.adjusted.rows
    assert found.ratio_finding.startswith("There is no adjusted hazard ratio, because the data do not say when")


def test_a_group_picked_from_a_ranking_gets_no_test(colon_map):
    picked = sp.FilterGroup(conditions=[sp.Condition("age", ">", 70)], picked=True)
    for specs in ([picked], [picked, sp.EveryoneElse()]):
        found = sp.compare(sp.groups_of(colon_map, specs))
        assert "picked from a ranking" in found.finding
        assert not found.ratios.rows and not any(found.mean_differences) and not found.cautions


def test_times_keep_readable_and_distinct_headings(colon_map):
    days = [day for typed in ("1.5", "90 days, 91 days", "1,825 days") for day in read_times(typed, "months")]
    headings = by_level(colon_map, "sex", times=days).summary_table.filter(like="Alive").columns
    assert list(headings) == [f"Alive at {when} (95% CI)" for when in ("1.5 months", "90 days", "91 days", "5 years")]


def test_the_caution_on_selection_names_the_maps_groups_and_only_p_values_that_exist():
    model = sp.SurvivalPath().fit(sp.load("colon"))
    column = next(name for name in model.cohort.variables if model.cohort.label(name).text == "Local spread")

    def caution(specs):
        found = sp.compare(sp.groups_of(model, specs))
        (words,) = [each for each in found.cautions if each.startswith("The map set")]
        return found, words

    mixed, words = caution([sp.LevelGroups(column=column), "1B"])
    assert words.startswith(f"The map set “{mixed.groups[-1].name}” apart")
    assert "p-values" not in words
    siblings, words = caution(["1A", "1B"])
    assert siblings.overall.selected
    assert "these groups" in words
    assert 'marked "selected"' in words
