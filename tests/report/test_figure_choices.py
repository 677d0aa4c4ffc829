import io
import re

import numpy as np
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from matplotlib.colors import to_hex
from pandas import DataFrame
from PIL import Image

import survpath as sp
from survpath.report.export import FigureOptions, export
from survpath.report.figures.opaque import make_opaque
from tests.report.drawn import InFile
from tests.report.reading import says, svg_lines
from tests.report.test_figures import assert_legible, svg


def words(figure, label=None):
    return [text.get_text() for text in figure.axes[0].texts if label in (None, text.get_label())]


def pixels(figure):
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=150)
    return np.asarray(Image.open(file).convert("RGB"), int)


def test_a_tiff_is_as_journals_ask(exhibits, tmp_path):
    sp.save(exhibits["arms/balance"], tmp_path / "a.tif")
    with Image.open(tmp_path / "a.tif") as picture:
        assert (picture.mode, picture.info["compression"], picture.info["dpi"]) == ("RGB", "tiff_lzw", (600, 600))
        assert picture.width == 2102
    with Image.open(io.BytesIO(export(exhibits["arms/balance"](), "tiff", FigureOptions(dpi=300)))) as picture:
        assert (picture.width, picture.info["dpi"]) == (1051, (300, 300))


@pytest.mark.parametrize("name", ["eight/curves", "two/hazard", "arms/flow"])
def test_made_opaque_for_eps_bands_look_the_same_where_they_overlap(exhibits, name):
    figure = sp.plot(exhibits[name], legend=False, at_risk="none")
    translucent = pixels(figure)
    make_opaque(figure.axes[0])
    assert all(shape.get_facecolor()[3] == 1 for shape in figure.axes[0].patches)
    assert (np.abs(pixels(figure) - translucent).max(axis=2) > 8).mean() < 0.004  # along the edges


def test_an_eps_has_no_date_and_loses_no_transparency(exhibits, caplog):
    eps = export(exhibits["arms/weighted"](), "eps")
    assert eps.startswith(b"%!PS-Adobe-3.0 EPSF-3.0") and b"CreationDate" not in eps
    assert "transparency" not in caplog.text


@pytest.mark.parametrize("name", ["two/curves", "two/distribution", "arms/flow", "arms/balance"])
def test_own_colours_go_to_the_groups(exhibits, name):
    colours = InFile(sp.plot(exhibits[name], colours="Navy, #a00")).colours
    assert {"#000080", "#aa0000"} <= colours and not {"#0072b2", "#c44e00", "#007d5b"} & colours


def test_greyscale_has_no_colour_and_tells_every_curve_by_its_dashes(exhibits):
    figure = sp.plot(exhibits["eight/curves"], colours="greyscale")
    assert np.ptp(pixels(figure), axis=2).max() == 0
    drawn = InFile(figure)
    lines = [line for series in exhibits["eight/curves"]().content.series for line in drawn.lines(series.name)]
    curves = [(to_hex(line.get_color()), line._unscaled_dash_pattern) for line in lines]
    assert len({str(dashes) for _, dashes in curves}) == 8
    assert {to_hex(line.get_color()): line._unscaled_dash_pattern for line in drawn.lines("sample")} == dict(curves)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colours": "rainbow"}, "“rainbow” is not a colour.*greyscale"),
        ({"colours": ["red"]}, "needs 2 colours"),
        ({"colours": ["red", "#f00"]}, "are the same"),
        ({"colours": ["red", "ivory"]}, "too pale"),
        ({"colours": ""}, "a colour for each group"),
        ({"colours": 5}, "colours cannot be 5"),
        ({"at_risk": "tiny"}, "table of patients at risk cannot be"),
        ({"dpi": 9000}, "resolution cannot be"),
    ],
)
def test_bad_choices_are_refused(exhibits, options, message):
    with pytest.raises(sp.DataError, match=message):
        sp.plot(exhibits["two/curves"], **options)


def test_bands_and_the_table_can_be_less(exhibits):
    exhibit = exhibits["two/curves"]()
    usual, compact, bare = (sp.plot(exhibit, at_risk=table, bands=not table) for table in (None, "compact", "none"))
    assert len(InFile(usual).bands) == 2 and not InFile(bare).bands and "Shading" not in " ".join(words(bare))
    assert "Died" in words(usual) and "Died" not in words(compact) and "Number at risk" not in words(bare)
    assert {f"{series.counts.n:,}" for series in exhibit.content.series} <= set(words(compact))


def test_the_ratio_on_the_plot_is_lifelines_and_says_that_it_is_selected(exhibits, model):
    groups = [model.node(name).group for name in ("1A", "1B")]
    rows = [
        (time, event, i) for i, group in enumerate(groups) for time, event in zip(group.time, group.event, strict=True)
    ]
    fit = CoxPHFitter().fit(DataFrame(rows, columns=["time", "event", "large"]), "time", "event").summary.iloc[0]
    value, lower, upper = fit[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]]
    figure = sp.plot(exhibits["two/curves"], annotate="both", legend=False, names=["Small", "Large"])
    said = " ".join(words(figure, "evidence"))
    assert f"hazard ratio {value:.2f} (95% CI {lower:.2f}–{upper:.2f}), selected" in said
    assert "Large against Small" in said and "Log-rank p < 0.001, selected" in said


def test_groups_that_the_map_did_not_choose_are_not_called_selected(exhibits):
    said = " ".join(words(sp.plot(exhibits["eight/curves"], annotate="both"), "evidence"))
    assert "Log-rank p" in said and "elected" not in said and "ratio" not in said
    for key in ("crude", "weighted"):
        exhibit = exhibits[f"arms/{key}"]()
        said = " ".join(words(sp.plot(exhibit, annotate="ratio"), "evidence")).replace("95% CI ", "")
        assert re.search(r"hazard ratio \S+ \(.*?\)", exhibit.caption)[0] in said


def test_median_lines_stand_at_lifelines_medians(exhibits, model):
    groups = [model.node(name).group for name in ("1A", "1B")]
    days = [KaplanMeierFitter().fit(group.time, group.event).median_survival_time_ for group in groups]
    drawn = InFile(sp.plot(exhibits["two/curves"], medians=True, unit="days", x_max=3000))
    level, *upright = drawn.lines("median")
    assert drawn.along("y", level.get_ydata()) == pytest.approx(0.5)
    assert [3000 * drawn.along("x", line.get_xdata())[0] for line in upright] == pytest.approx(days, abs=5)
    for name, options in [("two/curves", {"x_max": 1}), ("two/curves", {"y_min": 60}), ("pbc/incidence-1", {})]:
        assert not InFile(sp.plot(exhibits[name], medians=True, **options)).lines("median")


@pytest.mark.parametrize("name", ["two/curves", "arms/weighted", "two/forest", "arms/flow", "small/map"])
def test_a_slide_is_16_to_9_in_large_type(exhibits, name):
    figure = sp.plot(exhibits[name], width="slide")
    assert figure.get_size_inches() == pytest.approx([40 / 3, 7.5])
    sizes = [text.get_fontsize() for text in figure.axes[0].texts]
    assert min(sizes) >= 9.99 and np.median(sizes) >= 12
    assert all(0 < text.get_position()[1] < figure.axes[0].get_ylim()[0] for text in figure.axes[0].texts)


def test_what_no_room_could_read_is_refused_as_a_slide(exhibits):
    with pytest.raises(sp.DataError, match="does not fit a slide"):
        sp.plot([exhibits["eight/curves"]] * 6, width="slide")


@pytest.mark.parametrize("width", ["single", "double"])
def test_panels_with_every_mark_never_overlap(exhibits, width):
    names = ["two/curves", "eight/curves", "arms/weighted", "arms/balance", "two/forest", "tree/map"]
    options = {"annotate": "both", "medians": True, "at_risk": "compact", "colours": "greyscale"}
    assert_legible([exhibits[name] for name in names], width=width, **options)


def test_panels_have_letters_and_one_legend(exhibits):
    curves, hazard, arms = (exhibits[name]() for name in ("two/curves", "two/hazard", "arms/weighted"))
    options = {"names": ["Small", "Large"], "y_label": "OS", "y_min": 20}
    figure, legend = sp.plot([curves, hazard, arms], **options), sp.legend_text([curves, hazard, arms])
    assert words(figure, "letter") == ["A", "B", "C"]
    assert all(
        f"({letter}) {each.caption}" in legend for letter, each in zip("ABC", (curves, hazard, arms), strict=True)
    )
    assert legend.count("Simulated data") == 1 and "(A, B) The map set these groups apart" in legend
    # Names follow their groups, and the axis of rates is not that of survival.
    assert words(figure).count("Small") == 4 and "Resection" in words(figure)
    assert words(figure).count("OS") == 2 and "Deaths per 100 patient-years" in words(figure)


def test_one_simulated_panel_marks_the_figure(exhibits, tmp_path):
    sp.save([exhibits["pbc/curves"], exhibits["two/curves"]], tmp_path / "a.svg", legend=False)
    drawn = (tmp_path / "a.svg").read_bytes()
    assert says(drawn, "Simulated data: these") and svg_lines(drawn).count("Survival (simulated data)") == 1
    assert not says(svg(exhibits["pbc/curves"](), legend=False), "imulated")


def test_only_figures_can_be_panels(exhibits):
    for given, message in [
        ([exhibits["two/summary"]], "is a table"),
        ([], "1 to 8"),
        ([exhibits["two/curves"]] * 9, "not 9"),
    ]:
        with pytest.raises(sp.DataError, match=message):
            sp.plot(given)
