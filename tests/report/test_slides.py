import io
import zipfile
from dataclasses import replace
from itertools import combinations

import pandas as pd
import pytest
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

import survpath as sp
from survpath.report.charts.kinds import ForestChart, ForestLine
from survpath.report.exhibits.base import Exhibit
from survpath.report.exhibits.invented_patient import invented_patient
from survpath.report.export import FigureOptions, export
from survpath.report.figures import draw_within
from survpath.report.figures.print_figure import file_bytes
from survpath.report.sharing.file import shared_html
from survpath.report.slides import Step, tour_slides
from tests.report.reading import MARKER, slide_words, svg_lines


def opened(pptx):
    return Presentation(io.BytesIO(pptx))


def cards(slide):
    return {shape.name.removeprefix("Node "): shape for shape in slide.shapes if shape.name.startswith("Node ")}


def glued(slide):
    """The names of the shapes at the two ends of each glued connector."""
    names = {str(shape.shape_id): shape.name for shape in slide.shapes}
    assert len(names) == len(slide.shapes)
    ends = [shape.element.xpath(".//a:stCxn/@id | .//a:endCxn/@id") for shape in slide.shapes]
    return {tuple(names[end].removeprefix("Node ") for end in pair) for pair in ends if pair}


def assert_readable(file):
    for slide in file.slides:
        for shape in slide.shapes:
            if not getattr(shape, "rotation", 0):
                assert 0 <= shape.left <= file.slide_width - shape.width
                assert 0 <= shape.top <= file.slide_height - shape.height
        boxes = [(card.left, card.top, card.width, card.height) for card in cards(slide).values()]
        for (left, top, width, height), (other_left, other_top, *_) in combinations(boxes, 2):
            assert abs(left - other_left) >= width or abs(top - other_top) >= 0.85 * height
        runs = [run for card in cards(slide).values() for each in card.text_frame.paragraphs for run in each.runs]
        assert all(run.font.size.pt >= 10 for run in runs)


@pytest.fixture(scope="module")
def maps(model, simulated):
    return {
        "published": model,
        "merged": sp.SurvivalPath(gaps="rejoin", edits=[{"do": "merge-alike"}]).fit(simulated),
        "tiers": sp.RiskMap(period=60, slices=18, gaps="carry", tiers=3).fit(simulated),
    }


@pytest.mark.parametrize(("name", "by_survival"), [("published", False), ("published", True), ("merged", False)])
def test_every_node_has_a_card_with_its_rule_and_every_line_is_glued(maps, name, by_survival):
    model = maps[name]
    exhibit = sp.map_exhibits(model, by_survival=by_survival)["map"]()
    file = opened(export(exhibit, "pptx", FigureOptions(legend=False)))
    assert file.slide_width / file.slide_height == 16 / 9 and len(file.slides) > 1
    assert_readable(file)
    said = [(name, card.text.replace("\n", " ")) for slide in file.slides for name, card in cards(slide).items()]
    for node in model.tree:
        own = [words for name, words in said if name == node.name]
        assert any(model.phrases.rule(node) in words and f"{len(node.group):,}" in words for words in own)
    lines = {(source.name, node.name) for node in model.tree for source in node.incoming}
    assert set().union(*map(glued, file.slides)) == lines
    assert all(
        "Simulated data" in slide_words(slide) and "Alive at 1 year" in slide_words(slide) for slide in file.slides
    )


def test_a_branch_that_goes_on_names_the_slide_that_has_it(model):
    slides = list(opened(export(sp.map_exhibits(model)["map"](), "pptx")).slides)
    pointers = [(s, shape) for s in slides for shape in s.shapes if shape.has_text_frame and "→ slide" in shape.text]
    assert pointers
    for slide, pointer in pointers:
        (name,) = [
            n
            for n, card in cards(slide).items()
            if card.top == pointer.top and 0 < pointer.left - card.left - card.width < 1e5
        ]
        assert name in {source for source, _ in glued(slides[int(pointer.text.split()[-1]) - 1])}


def test_a_long_risk_map_loses_no_tier_or_flow(maps):
    model = maps["tiers"]
    exhibit = sp.map_exhibits(model)["map"]()
    file = opened(export(exhibit, "pptx"))
    assert_readable(file)
    assert len(file.slides) > 1 and "Tier 1" in slide_words(file.slides[1])
    assert {name for slide in file.slides for name in cards(slide)} == {node.name for node in model.tree[1:]}
    flows = {
        (edge.source.name, edge.target.name if edge.target in model.tree else "Count")
        for edge in exhibit.content.layout.edges
    }
    assert set().union(*map(glued, file.slides)) == flows


def test_labels_stay_text_and_nobody_is_named(exhibits):
    options = FigureOptions(title="</a:t>&\x00肝癌")
    pptx = export(exhibits["small/map"](), "pptx", options)
    (slide,) = opened(pptx).slides
    assert slide.shapes.title.text == "</a:t>& 肝癌"
    assert MARKER.replace(" ", "") in "".join(slide_words(slide).split())
    with zipfile.ZipFile(io.BytesIO(pptx)) as parts:
        assert [name for name in parts.namelist() if name.startswith("docProps")] == ["docProps/core.xml"]
        everything = b"".join(map(parts.read, parts.namelist()))
    assert not any(trace in everything for trace in (b"Canny", b"python-pptx", b"2013-01"))
    assert pptx == export(exhibits["small/map"](), "pptx", options)


def test_a_figure_is_one_slide_with_its_legend_as_text(exhibits):
    exhibit = exhibits["arms/weighted"]()
    file = opened(export(exhibit, "pptx"))
    (slide,) = file.slides
    assert_readable(file)
    assert [shape.shape_type for shape in slide.shapes].count(MSO_SHAPE_TYPE.PICTURE) == 1
    assert all(note in slide_words(slide) for note in exhibit.notes)


def test_a_tour_marks_its_node_and_keeps_every_caution(exhibits):
    tree, curves = exhibits["tree/map"](), exhibits["two/curves"]()
    node = tree.content.model.node("3B")
    many = tuple(f"Caution {number} is long enough to fill a good part of a line." for number in range(60))
    steps = [
        Step("Map", "Look", tree, (node.id,)),
        Step("Curves", "See", curves),
        Step("More", "", replace(curves, cautions=many)),
    ]
    file = opened(tour_slides("Tour", steps))
    assert_readable(file)
    first, second, *rest = file.slides
    assert [name for name, card in cards(first).items() if card.line.width.pt > 2] == ["3B"]
    assert tree.content.model.phrases.sentence(node) in slide_words(first)
    assert all(note in slide_words(second) for note in ["See", *curves.notes])
    assert all(caution in "".join(map(slide_words, rest)) for caution in many)
    assert all("Simulated data" in slide_words(slide) for slide in file.slides)


def test_a_tall_figure_shrinks_to_one_slide(maps):
    file = opened(export(sp.map_exhibits(maps["tiers"])["points-card"](), "pptx"))
    assert len(file.slides) == 1
    assert_readable(file)


@pytest.mark.parametrize("width", [900, 630])  # a whole slide, and beside a step's words
def test_a_forest_plots_headings_stay_on_one_line(exhibits, width):
    figure = draw_within(exhibits["two/forest"](), FigureOptions(legend=False), (width, 400))
    assert {"Deaths / patients", "Hazard ratio (95% CI)"} <= set(svg_lines(file_bytes(figure, "svg", "", 72)))


def test_a_lapsed_edit_is_told_without_pointing_to_the_dashboard(simulated):
    model = sp.SurvivalPath(slices=1, edits=[{"do": "forbid", "variable": "height"}]).fit(simulated)
    (slide,) = opened(export(sp.map_exhibits(model)["map"](), "pptx")).slides
    for words in (slide_words(slide), shared_html(model, other=False)):
        assert "1 edit no longer applies, so the map is drawn without it." in words


def test_a_step_on_a_patient_shows_an_invented_one(pbc):
    guide = sp.PatientGuide(pbc, horizon=1826)
    first = pbc.variables.iloc[pbc.first_row[:-1]]
    typical = {name: each.median() if each.nunique() > 4 else each.mode()[0] for name, each in first.items()}
    typical["stage"] = first["stage"].median()
    exhibit = invented_patient(guide)
    assert exhibit.content.series[0].values == pytest.approx(guide.prognosis(pd.DataFrame([typical])).outlook.curve)
    (slide,) = opened(tour_slides("Tour", [Step("A patient", "Look", exhibit)])).slides
    assert "This patient is invented" in slide_words(slide)
    assert MSO_SHAPE_TYPE.PICTURE in [shape.shape_type for shape in slide.shapes]


def pictures(file):
    return [shape for slide in file.slides for shape in slide.shapes if shape.shape_type == MSO_SHAPE_TYPE.PICTURE]


@pytest.fixture
def drawn_parts(monkeypatch):
    """Each chart that is put on a slide, with its figure."""
    found = []

    def draw(exhibit, options, room):
        found.append((exhibit.content, draw_within(exhibit, options, room)))
        return found[-1][1]

    monkeypatch.setattr("survpath.report.slides.draw_within", draw)
    return found


@pytest.mark.parametrize("in_a_tour", [False, True])
def test_a_long_forest_plot_goes_over_slides_in_large_type_on_one_axis(model, drawn_parts, in_a_tour):
    exhibit = sp.cox_exhibits(sp.cox_table(model, cut=True))["cox-forest"]()
    step = Step("Cox", "What stands out.", exhibit)
    file = opened(tour_slides("Talk", [step]) if in_a_tour else export(exhibit, "pptx", FigureOptions()))
    assert len(pictures(file)) == len(drawn_parts) > 1
    assert file.slides[0].shapes.title.text.endswith(f"(1 of {len(drawn_parts)})")
    assert tuple(line for chart, _ in drawn_parts for line in chart.lines) == exhibit.content.lines
    for chart, figure in drawn_parts:
        assert chart.axis.ticks == exhibit.content.axis.ticks
        assert chart.lines[0].is_heading or chart.lines[0].stands_alone
        ratios = {line.words for line in chart.lines}
        assert min(text.get_fontsize() for text in figure.axes[0].texts if text.get_text() in ratios) >= 12


def test_a_heading_stands_again_over_its_further_levels_and_groups_keep_their_new_names(drawn_parts):
    levels = [ForestLine(f"Site {rank}", "1 / 20", "too few", colour="#0072b2") for rank in range(30)]
    exhibit = Exhibit("Sites", ForestChart((ForestLine("Site"), *levels)))
    names = [f"Centre {rank}" for rank in range(30)]
    export(exhibit, "pptx", FigureOptions(names=names))
    assert len(drawn_parts) > 1 and {chart.lines[0].label for chart, _ in drawn_parts} == {"Site"}
    assert [line.label for chart, _ in drawn_parts for line in chart.lines[1:]] == names


def test_an_amount_takes_one_line_of_a_cox_forest_plot(model):
    exhibit = sp.cox_exhibits(sp.cox_table(model, variables="Age"))["cox-forest"]()
    (line,) = exhibit.content.lines
    assert line.label.startswith("Age, per") and line.point
    assert len(opened(export(exhibit, "pptx", FigureOptions())).slides) == 1


def test_a_picture_does_not_repeat_its_slides_title(model, drawn_parts):
    exhibit = sp.cox_exhibits(sp.cox_table(model, variables="Age"))["cox-forest"]()
    tour_slides("Talk", [Step("Age", "", exhibit), Step(f"Compare: {exhibit.title}", "", exhibit)])
    titled = [exhibit.title in [text.get_text() for text in figure.axes[0].texts] for _, figure in drawn_parts]
    assert titled == [True, False]
