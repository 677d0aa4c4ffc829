from dataclasses import replace

import pytest
from pandas import DataFrame

import survpath as sp
from survpath.report.export import FigureOptions, export, legend_text
from tests.report.reading import says

BARE = FigureOptions(legend=False, title="")


@pytest.mark.parametrize("name", ["two/curves", "two/forest", "arms/balance", "tree/map"])
def test_the_legend_leaves_the_picture_but_the_mark_on_simulated_data_stays(exhibits, name):
    exhibit = exhibits[name]()
    drawn, legend = export(exhibit, "svg", BARE), legend_text(exhibit)
    assert says(drawn, "Simulated data: these are not real patients.") and not says(drawn, exhibit.caption)
    assert all(note in legend for note in [exhibit.caption, *exhibit.cautions])
    assert says(export(exhibit, "svg"), legend)
    assert says(export(replace(exhibit, caption="", cautions=()), "svg", BARE), "Simulated data")


def test_the_balance_plot_explains_its_line_once(exhibits):
    assert legend_text(exhibits["arms/balance"]()).count("dashed line") == 1


def test_real_patients_get_no_mark_whatever_their_labels_say(exhibits):
    exhibit = replace(exhibits["pbc/curves"](), cautions=("Nobody had simulated surgery.",))
    assert not exhibit.simulated and not says(export(exhibit, "svg", BARE), "simulated")


def test_a_map_is_marked_by_its_cohort(exhibits):
    assert says(export(sp.Exhibit("", exhibits["tree/map"]().content), "svg", BARE), "Simulated data")


def test_every_kind_of_result_knows_that_it_is_simulated(pbc):
    cohort = replace(pbc, simulated=True)
    model = sp.SurvivalPath(period=365, slices=2, horizon=1826).fit(cohort)
    first_visit = DataFrame({"day": [0], "bili": [3.2], "age": [50]})
    answer = sp.PatientGuide(cohort, period=365, slices=2, horizon=1826).answer(first_visit)
    results = [cohort, model, sp.CompareQuestion(groups=["1A", "1B"]).answer(model), answer, answer.prognosis.outlook]
    results += [sp.fork_stability(model, 20, workers=1), sp.Profiles(model).profile([])]
    for result in results:
        assert [key for key, build in sp.exhibits(result).items() if not build().simulated] == [], type(result)


def test_a_map_from_simulated_data_marks_its_test_on_real_patients(pbc):
    made_up = sp.SurvivalPath(period=365, slices=2, horizon=1826).fit(replace(pbc, simulated=True)).freeze()
    others = sp.restrict(pbc, [sp.Condition("age", ">", 45)])
    exhibit = sp.exhibits(sp.validate_external(made_up, others, workers=1))["models"]()
    assert says(export(exhibit, "svg", BARE), "made from simulated data")
