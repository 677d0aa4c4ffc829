from pptx import Presentation

from tests.report.reading import says, svg_lines


def test_compare_saves_panels_with_their_legend_apart(survpath, tmp_path):
    choices = ["--colours", "navy,red", "--no-bands", "--at-risk", "none", "--annotate", "test", "--medians"]
    files = ["-o", tmp_path, "--format", "svg", "--panels", "curves,forest", "--no-legend"]
    assert survpath("compare", "hcc-simulated", "--node", "1A,1B", *choices, *files).status == 0
    drawn, legend = (tmp_path / "panels.svg").read_text("utf-8"), (tmp_path / "panels-legend.txt").read_text("utf-8")
    assert {"A", "B", "Log-rank p < 0.001, selected"} <= set(svg_lines(drawn)) and "stroke: #000080" in drawn
    assert says(drawn, "Simulated data") and not says(drawn, "Kaplan-Meier") and not says(drawn, "at risk")
    assert "Dotted lines mark the medians" in legend and "Kaplan-Meier" in legend and "Shading" not in legend


def test_an_unknown_panel_lists_the_figures_and_writes_nothing(survpath, tmp_path):
    run = survpath("compare", "pbc", "--node", "1A,1B", "-o", tmp_path, "--panels", "curves,summary")
    assert run.status == 2 and "no figure 'summary'. Choose from: curves" in run.err and not list(tmp_path.iterdir())


def test_fit_saves_the_map_as_slides_and_prints_its_legend(survpath, tmp_path):
    run = survpath("fit", "pbc", "--figure", tmp_path / "map.pptx", "--no-legend")
    assert "Node 1A" in [shape.name for shape in Presentation(tmp_path / "map.pptx").slides[0].shapes]
    assert "counts from each node's own visit" in run.err
