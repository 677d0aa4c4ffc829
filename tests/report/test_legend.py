from dataclasses import replace

import pytest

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


def test_real_patients_get_no_mark_whatever_their_labels_say(exhibits):
    exhibit = replace(exhibits["pbc/curves"](), cautions=("Nobody had simulated surgery.",))
    assert not exhibit.simulated and not says(export(exhibit, "svg", BARE), "simulated")


def test_a_map_is_marked_by_its_cohort(exhibits):
    assert says(export(sp.Exhibit("", exhibits["tree/map"]().content), "svg", BARE), "Simulated data")
