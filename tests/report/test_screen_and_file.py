"""A chart has the same words, colours and bands on screen and in a file."""

import re
from dataclasses import replace

import numpy as np
import pytest

import survpath as sp
from components.charts import intervals
from components.charts.curves import curves
from components.layout.glossary import TERMS, explanation_in, term
from components.runtime.markup import as_json
from survpath.cohort.endpoint import Endpoint
from survpath.report.charts.curve_chart import survival_chart
from survpath.report.charts.kinds import BalanceChart, Named
from survpath.report.charts.palette import GROUP_COLOURS
from survpath.report.exhibits.base import Exhibit
from survpath.report.export import export
from tests.report.reading import says


def svg(chart, notes=()):
    return export(Exhibit("", chart, cautions=tuple(notes)), "svg").decode()


def chart_of(cohort, count):
    everyone = sp.SurvivalPath().fit(cohort).tree[0].group
    groups = [everyone.subset(f"Group {n}", np.arange(len(everyone)) % count == n) for n in range(count)]
    return replace(survival_chart(groups, [group.name for group in groups], "the visit", 365), full_table=True)


@pytest.mark.parametrize("count", [2, 5, 8])
def test_every_curve_has_the_same_band_in_both(pbc, count):
    chart = chart_of(pbc, count)
    plot = curves(chart, 200)[1]["props"]
    on_screen = [(series["colour"], plot["bandOpacity"]) for series in plot["series"] if series["band"]]
    in_file = re.findall(r"fill: (#\w{6}); (?:fill-)?opacity: ([\d.]+)", svg(chart))
    assert on_screen == [(colour, float(opacity)) for colour, opacity in in_file] and len(on_screen) == count


@pytest.mark.parametrize("keys", [{}, {"before_key": Named("Crude", GROUP_COLOURS[4])}])
def test_the_balance_plot_takes_its_colours_from_its_description(keys):
    chart = BalanceChart(("Age", "Stage"), np.array([0.4, np.inf]), np.array([0.02, 0.01]), **keys)
    for drawn in (as_json(intervals.balance(chart)), svg(chart)):
        colours = {colour for colour in GROUP_COLOURS if colour in drawn}
        assert colours == {chart.before_key.colour, chart.after_key.colour} and chart.before_key.name in drawn


def test_only_overall_survival_is_called_alive(pbc, simulated):
    overall, one_cause = chart_of(simulated, 2), chart_of(pbc, 2)
    assert says(svg(overall), "Alive (%)") and curves(overall, 200)[1]["props"]["valueLabel"] == "Alive"
    definition = pbc.endpoint.definition
    for drawn in (svg(one_cause), as_json(curves(one_cause, 200))):
        assert "Cause-specific survival" in drawn and not re.search("Alive|Died|died,", drawn)
    assert says(svg(one_cause), definition)
    assert svg(one_cause, [definition]).count("counts only") == 1


def test_the_glossary_holds_for_any_endpoint():
    endpoint = Endpoint("Cancer", ("Other death",))
    assert not any("alive" in sentence for sentence in TERMS.values())
    assert endpoint.definition in as_json(term("Curves", "kaplan-meier", endpoint))
    assert "one cause" in explanation_in(endpoint.heading("1 year"))
