"""Results show themselves."""

import base64
import re
import sys
from dataclasses import replace
from html import escape
from pathlib import Path

import nbformat
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient

import survpath as sp
from survpath.report import notebook
from tests.generate import load, visits

ROOT = Path(__file__).parents[1]
MARKUP = "<script>alert(1)</script>"
PICTURE = r"base64,([\w+/=]+)"
MAKERS = {
    "cohort": lambda model: model.cohort,
    "map": lambda model: model,
    "risk map": lambda model: sp.RiskMap(slices=2).fit(model.cohort),
    "comparison": lambda model: sp.compare([model.node("1A"), model.node("1B")]),
    "treatment": lambda model: sp.treatment_association(model, "1A", "drug"),
    "overview": lambda model: sp.treatment_overview(model, "drug"),
    "validation": lambda model: sp.cross_validate(model, folds=2, repeats=1, workers=1),
    "stability": lambda model: sp.fork_stability(model, 20, workers=1),
    "answer": lambda model: sp.PatientGuide(model.cohort, slices=2).answer(sp.cohort_patient(model.cohort, "p0001", 1)),
    "neighbours": lambda model: MAKERS["answer"](model).neighbours,
    "outlook": lambda model: MAKERS["answer"](model).length,
    "calibration": lambda model: sp.check_calibration(model.cohort, workers=1),
    "measures": lambda model: sp.rank_measures(
        sp.SimilarPatients(slices=1).fit(model.cohort), folds=2, repeats=1, methods=["cox", "heom"], workers=1
    ),
    "profile": lambda model: sp.Profiles(model, columns=["stage"]).profile([f"stage {MARKUP}: I"]),
}


@pytest.fixture(scope="module")
def model():
    table = visits(1, patients=400)
    table["drug"] = (table.index % 3 == 0) * 1
    labels = {name: f"{name} {MARKUP}" for name in ("size", "stage", "drug")}
    return sp.SurvivalPath(slices=2).fit(load(table, treatments=["drug"], labels=labels, name=f"Ours {MARKUP}"))


@pytest.fixture(scope="module", params=MAKERS)
def result(request, model):
    return MAKERS[request.param](model)


def drawings(html):
    return [base64.b64decode(each).decode() for each in re.findall(PICTURE, html)]


def test_a_display_holds_no_markup_of_the_users_and_no_id(result):
    html = result._repr_html_()
    assert "<img" in html or "<table" in html
    for text in (re.sub(PICTURE, "", html), *drawings(html)):
        assert "<script" not in text
        assert not re.search(r"p0\d{3}", text)


def test_a_result_prints_briefly(result):
    assert len(repr(result)) < 600
    assert not re.search(r" at 0x|lambda|p0\d{3}", repr(result) + str(result))


def test_a_result_plots(result):
    assert isinstance(result.plot(), Figure)


def test_every_table_has_numbers(result):
    tables = dict(result.tables)
    tables.pop("timeline", None)  # a column a visit, which mixes the patient's levels, amounts and treatments
    assert tables
    assert [key for key, table in tables.items() if len(table) and table.select_dtypes("number").empty] == []


def test_the_exhibits_print_their_keys_and_stay_callable(result):
    exhibits = sp.exhibits(result)
    for key, build in exhibits.items():
        assert repr(key) in repr(exhibits)
        assert repr(key) in repr(build)
        assert isinstance(build(), sp.Exhibit)


def test_a_fitted_map_prints_what_it_is(model):
    nodes = len(model.nodes) - 1
    assert repr(model) == f"<SurvivalPath(slices=2) of 'Ours {MARKUP}': 400 patients, 2 slices, {nodes} nodes>"
    assert escape(f"Ours {MARKUP}") in model._repr_html_()


def test_an_unfitted_map_leaves_the_notebook_to_print_it():
    assert sp.SurvivalPath()._repr_html_() is None
    with pytest.raises(sp.NotFittedError):
        sp.RiskMap().plot()


def test_the_tables_hold_the_results_own_numbers(model):
    comparison = MAKERS["comparison"](model)
    summary = comparison.tables["summary"]
    assert summary["patients"].tolist() == [len(group) for group in comparison.groups]
    assert summary["median_days"].tolist() == [group.curve.median for group in comparison.groups]


def test_nodes_compare_as_their_groups_do(model):
    by_node = sp.compare([model.node("1A"), model.node("2B")], across_slices=True)
    by_name = sp.compare(sp.groups_of(model, ["1A", "2B"]), across_slices=True)
    assert (by_node.finding, by_node.cautions) == (by_name.finding, by_name.cautions)
    assert by_node.summary_table.equals(by_name.summary_table)


def test_a_key_picks_another_chart_and_a_wrong_one_lists_them(model):
    comparison = MAKERS["comparison"](model)
    assert "Mine" in [text.get_text() for text in comparison.plot("forest", title="Mine").axes[0].texts]
    with pytest.raises(sp.DataError, match=r"no chart 'forrest'.*'forest'"):
        comparison.plot("forrest")
    with pytest.raises(KeyError, match=r"no table 'curves'.*'summary'"):
        comparison.tables["curves"]
    with pytest.raises(sp.DataError, match="A str has no exhibits"):
        sp.exhibits("1A")


def test_an_exhibit_shows_itself_with_its_cautions(model):
    simulated = sp.SurvivalPath(slices=1).fit(replace(model.cohort, simulated=True))
    for key, tag in (("map", "<img"), ("nodes", "<table")):
        item = sp.map_exhibits(simulated)[key]
        assert item._repr_html_() == item()._repr_html_()
        assert tag in item._repr_html_()
        assert "not real patients" in item._repr_html_()


def test_the_figure_of_a_large_map_shows_its_first_slices(model, monkeypatch):
    monkeypatch.setattr(notebook, "MOST_NODES", 4)
    html = sp.map_exhibits(model)["map"]._repr_html_()
    (drawing,) = drawings(html)
    assert "Up to slice 1 only" in html
    assert ">1A<" in drawing
    assert ">2A<" not in drawing


def test_a_result_with_no_chart_shows_its_table(model):
    ranking = sp.rank_profiles(sp.Profiles(model), shuffles=20)
    assert ranking._repr_html_().count("<tr>") == 20 < len(ranking.tables["ranking"])
    with pytest.raises(sp.DataError, match="no chart"):
        ranking.plot()


def test_a_cohort_of_one_does_not_show_their_values(model):
    table = sp.cohort_patient(model.cohort, "p0001").tables["columns"]
    assert table[["median", "commonest"]].isna().all(axis=None)


def test_the_example_notebook_runs_and_its_results_appear(monkeypatch, tmp_path):
    tour = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    cells = [cell for cell in tour.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    NotebookClient(tour, timeout=600).execute()
    assert [output.output_type for cell in cells for output in cell.outputs] == ["execute_result"] * len(cells)
    shown = [cell.outputs[0].data for cell in cells]
    ours = [each["text/html"] for each in shown if 'class="survpath' in each.get("text/html", "")]
    assert len(ours) == 6
    assert all("not real patients" in html for html in ours)
    assert sum("image/png" in each for each in shown) == 1
