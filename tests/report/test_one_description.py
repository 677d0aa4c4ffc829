"""Every kind of chart has the same colours, ticks and bands on screen and in a file.

The map's are finished by scripts and styles, so tests/browser/test_map_and_file.py holds that kind.
"""

from functools import cache
from typing import get_args

import numpy as np
import pytest
from matplotlib.colors import to_hex

import survpath as sp
from components.charts.exhibit import exhibit_panel
from pages.map_parts.points_card import points_card
from survpath.report.charts.axis import Axis
from survpath.report.charts.kinds import Chart, MapChart
from survpath.report.charts.panel_chart import PanelChart
from survpath.report.exhibits.data import data_exhibits
from survpath.report.export import plot
from tests.report.drawn import InFile, OnScreen, share_of

# With the axes that each has.
CHARTS = {
    "two/curves": "xy",
    "two/hazard": "xy",
    "eight/curves": "xy",
    "pbc/incidence-2": "xy",
    "two/forest": "x",
    "arms/overview": "x",
    "arms/balance": "x",
    "checked/models": "x",
    "checked/by-slice": "xy",
    "checked/calibration": "xy",
    "checked/smooth-calibration": "xy",
    "checked/decision-curves": "xy",
    "sets/sets-curves": "",
    "two/distribution": "y",
    "pbc/distribution": "y",
    "data/timing": "xy",
    "arms/flow": "",
    "profile/neighbours": "",
    "patient/chances": "",
    "patient/reasons": "",
    "patient/course": "xy",
    "patient/patient-curve": "xy",
}
BANDED = ["two/curves", "two/hazard", "eight/curves", "pbc/incidence-2", "data/timing", "arms/flow", "patient/course"]
BANDED += ["checked/smooth-calibration"]


@pytest.fixture(scope="module")
def risk_map(simulated):
    return sp.RiskMap().fit(simulated)


@pytest.fixture(scope="module")
def every(exhibits, pbc, risk_map):
    liver = sp.SurvivalPath(period=365, slices=3, horizon=1826).fit(pbc)
    profiles = sp.Profiles(liver, columns=["sex", "ascites", "stage"])
    answer = sp.PatientGuide(pbc, period=365, horizon=1826).answer(sp.cohort_patient(pbc, 2, 5))
    on_half = sp.SurvivalPath(period=365, slices=1, horizon=1826).fit(sp.divide(pbc, shares=0.5).derivation)
    sets = {
        "patient": sp.patient_exhibits(answer, answer.what_if({"bili": 9})),
        "checked": sp.validation_exhibits(sp.cross_validate(liver, folds=2, repeats=1, workers=1)),
        "patients": sp.cohort_exhibits(liver),
        "data": data_exhibits(pbc, liver.settings),
        "profile": sp.profile_exhibits(next(iter(profiles.profile().narrower().values()))),
        "risk": sp.map_exhibits(risk_map),
        "sets": sp.sets_exhibits(sp.validate_sets(on_half, folds=2, repeats=1, workers=1)),
    }
    return exhibits | {f"{name}/{key}": build for name, found in sets.items() for key, build in found.items()}


@pytest.fixture(scope="module")
def both(every):
    @cache
    def draw(name):
        return OnScreen(exhibit_panel(every, name)), InFile(plot(every[name], width="double"))

    return draw


def test_no_kind_of_chart_is_left_out(every):
    kinds = {type(every[name]().content) for name in [*CHARTS, "risk/points-card", "patients/flow-diagram"]}
    assert kinds | {MapChart} == set(get_args(Chart)) - {PanelChart}  # only in files


@pytest.mark.parametrize("name", CHARTS)
def test_the_same_colours(both, name):
    screen, file = both(name)
    assert screen.colours and screen.colours == file.colours


@pytest.mark.parametrize(("name", "axis"), [(name, axis) for name, axes in CHARTS.items() for axis in axes])
def test_the_same_ticks(both, name, axis):
    (screen_places, screen_labels), (file_places, file_labels) = (drawn.ticks(axis) for drawn in both(name))
    assert len(screen_places) >= 3 and screen_places == pytest.approx(file_places, abs=1e-4)
    # A file may set the sign once, as "Alive (%)".
    assert file_labels in (screen_labels, [label.removesuffix("%") for label in screen_labels])


@pytest.mark.parametrize("name", BANDED)
def test_the_same_bands(both, name):
    screen, file = both(name)
    assert screen.bands and screen.bands == file.bands


@pytest.mark.parametrize("name", ["two/curves", "two/hazard", "pbc/incidence-2"])
def test_a_curves_band_has_the_same_edges(both, name):
    screen, file = both(name)
    (curves,) = screen.having("bandOpacity")
    top = curves["values"][-1][0]
    for series, shape in zip(curves["series"], file.shapes("band"), strict=True):
        x, y = shape.get_xy().T
        corners = np.column_stack([file.along("x", x), file.along("y", y)])
        for edge in series["band"]:
            points = np.column_stack([np.divide(series["x"], curves["last"]), np.divide(edge, top)])[:-1]
            assert np.abs(points[:, None] - corners).max(axis=2).min(axis=1).max() < 1e-4


def test_the_windows_have_the_same_ends(both):
    screen, file = both("data/timing")
    last_day = screen.having("xaxis")[0]["xaxis"]["range"][1]
    for window, shape in zip(screen.having("x0"), file.shapes("band"), strict=True):
        ends = file.along("x", shape.get_xy()[:2, 0]) * last_day
        assert ends == pytest.approx([window["x0"], window["x1"]])


@pytest.mark.parametrize("name", ["two/forest", "arms/balance", "checked/models"])
def test_the_dashed_line_stands_at_the_same_place(both, name):
    screen, file = both(name)
    (on_screen,) = {share_of(line["style"]["left"]) for line in screen.of_class("reference")}
    (in_file,) = file.lines("reference")
    assert file.along("x", in_file.get_xdata()[0]) == pytest.approx(on_screen, abs=1e-4)


def test_the_flow_diagrams_boxes_have_the_same_colours(both):
    screen, file = both("patients/flow-diagram")
    on_screen = [(box["style"]["background"], box["style"]["borderColor"]) for box in screen.of_class("flow-box")]
    assert on_screen == [(to_hex(box.get_facecolor()), to_hex(box.get_edgecolor())) for box in file.shapes("card")]
    assert len(set(on_screen)) == 2


def test_the_points_cards_tiers_have_the_same_colours(every, risk_map):
    screen, file = OnScreen(points_card(risk_map)), InFile(plot(every["risk/points-card"]))
    fills = {tier.fill for tier in every["risk/points-card"]().content.tiers}
    assert len(screen.colours) > 1 and screen.colours == file.colours - fills


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis.up_to("", 1, "share"), "0% 20% 40% 60% 80% 100%"),
        (Axis.up_to("", 0.3, "share"), "0% 5% 10% 15% 20% 25% 30%"),
        (Axis.up_to("", 0.021, "share"), "0% 0.5% 1% 1.5% 2% 2.5%"),
        (Axis.up_to("", 2, "count"), "0 1 2"),
        (Axis.up_to("", 2300, "count"), "0 500 1,000 1,500 2,000 2,500"),
        (Axis.up_to("", 0), "0 0.2 0.4 0.6 0.8 1"),
        (Axis.between("", 0.43, 0.95), "0.5 0.6 0.7 0.8 0.9"),
        (Axis.around("", [0.5, 0.73, np.nan]), "0.50 0.55 0.60 0.65 0.70 0.75"),
        (Axis.around("", [0.7]), "0.68 0.70"),
        (Axis.of_time("", 1826.25, "months"), "0 12 24 36 48 60"),
        (Axis.of_time("", 170, "days"), "0 30 60 90 120 150"),
        (Axis.of_time("", 20_000, "days"), "0 5,000 10,000 15,000 20,000"),
        (Axis.of_ratios("", 0.4, 5), "0.5 1 2 4"),
        (Axis.of_ratios("", 0.01, 100), "0.01 0.1 1 10 100"),
    ],
)
def test_ticks_are_round(axis, labels):
    assert axis.tick_labels == labels.split()
