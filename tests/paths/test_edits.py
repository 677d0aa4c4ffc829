"""Edits of a survival path: what each does, and what must hold under any of them."""

import io
import json
from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from lifelines.statistics import logrank_test
from pandas.testing import assert_frame_equal

import survpath as sp
from survpath.cli import main
from survpath.paths.exits import destinations
from survpath.patient.course import follow
from survpath.report.charts import map_layout
from survpath.report.document.methods import methods
from survpath.report.document.python_lines import recipe
from survpath.report.export import export, formats
from survpath.validate.edited import for_refit
from survpath.workspace import edits as study_edits
from survpath.workspace.studies import open_study
from tests import generate

NOTE = '=1+1 <b>"x"</b> $a$'


@cache
def automatic(seed=1, gaps="rejoin"):
    return sp.SurvivalPath(slices=4, gaps=gaps).fit(generate.load(generate.visits(seed, patients=300)))


def refit(model, *edits):
    return sp.SurvivalPath(**model.settings.model_dump() | {"edits": edits}).fit(model.cohort)


@pytest.fixture(scope="module")
def steered(simulated):
    model = sp.SurvivalPath(slices=4, gaps="rejoin").fit(simulated)
    return model.edited(
        {"do": "fork", "node": "1A", "variable": "AFP", "cutoff": 400},
        {"do": "merge", "nodes": ["2B", "2C"]},
        {"do": "name", "node": "2B", "text": NOTE},
        {"do": "note", "node": "1A", "text": NOTE},
    )


def test_forcing_every_fork_that_would_have_won_changes_nothing():
    model = automatic()
    forks = [{"do": "fork", "node": node.id, "variable": node.fork.variable} for node in model.tree if node.fork]
    forced = refit(model, *forks)
    assert len(forks) > 2
    assert all(result.applied for result in forced.edit_results)
    assert_frame_equal(forced.nodes[model.nodes.columns], model.nodes)
    assert_frame_equal(forced.predict(model.cohort), model.predict(model.cohort))


def random_edit(draw, model):
    node = draw(st.sampled_from(model.tree))
    peers = [each.id for each in model.tree if each.slice == node.slice and each is not node]
    variable = draw(st.sampled_from(list(model.cohort.variables)))
    fork = {"do": "fork", "node": node.id, "variable": variable}
    merges = [{"do": "merge", "nodes": [node.id, peer]} for peer in peers[:4]]
    others = [
        fork,
        fork | {"variable": "size", "cutoff": draw(st.sampled_from(["best", 48, 52.5]))},
        fork | {"variable": "site", "levels": ["a", "e"]},
        {"do": "forbid", "variable": variable, "node": draw(st.sampled_from([None, node.id]))},
        {"do": draw(st.sampled_from(["runner-up", "stop"])), "node": node.id},
        {"do": "merge-alike", "margin": 2},
    ]
    return draw(st.sampled_from(merges + others))


@settings(max_examples=30)
@given(st.integers(0, 2), st.sampled_from(["stop", "carry", "rejoin"]), st.data())
def test_counts_and_predict_hold_under_random_edits(seed, gaps, data):
    model = automatic(seed, gaps)
    for _ in range(5):
        model = model.with_edits([*model.settings.edits, random_edit(data.draw, model)])
    afresh = refit(model, *model.settings.edits)
    assert model.freeze().to_json() == afresh.freeze().to_json()
    assert model.edit_results == afresh.edit_results
    assert_frame_equal(model.with_edits([]).nodes, automatic(seed, gaps).nodes)
    assert [result.applied for result in model.edit_results] == [not result.reason for result in model.edit_results]
    assert len(model.edit_results) == 5
    assert model.nodes["name"].is_unique
    for node in model.tree:
        assert model.explain(node.id).summary
        assert node in map_layout.as_tree(map_layout.visible(model.tree, focus=node)).corners
        counts = destinations(node).counts
        assert [counts[child] for child in node.children] == [child.incoming[node] for child in node.children]
        assert not node.parent or sum(node.incoming.values()) + node.rejoined == len(node.group)
        assert not node.children or np.isin(node.onward, np.hstack([c.group.entries for c in node.children])).all()
    predicted = sp.load_map(model.freeze().to_json()).predict(model.cohort).query("placed")
    members = [(each, node.id) for node in model.tree[1:] for each in model.cohort.visits["id"][node.group.rows]]
    assert sorted(zip(predicted["id"], predicted["node"], strict=True)) == sorted(members)


def test_the_runner_up_and_a_ban():
    model = automatic()
    winner, second = model.tree[0].fork.variable, model.explain("root").runner_up
    assert model.edited({"do": "runner-up", "node": "root"}).tree[0].fork.variable == second != winner
    banned = model.edited({"do": "forbid", "variable": winner})
    assert model.nodes_using(winner)
    assert not banned.nodes_using(winner)
    assert banned.tree[0].edited
    assert banned.explain("root").contenders[-1].verdict == "forbidden"


def test_an_edit_that_no_longer_applies_is_listed():
    model = automatic()
    stop, gone = {"do": "stop", "node": "root"}, {"do": "note", "node": model.node("1A").id, "text": "Seen"}
    found = refit(model, gone, stop, {"do": "forbid", "variable": "height"})
    assert [result.applied for result in found.edit_results] == [False, True, False]
    assert "2 edits no longer apply" in found.phrases.cautions[-1]
    assert sum(note.startswith("No longer applies") for note in found.notes) == 2
    with pytest.raises(sp.DataError, match="on one side"):
        model.edited({"do": "fork", "node": "root", "variable": "size", "cutoff": 1000})


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ("stop", "give a list"),
        ([{"do": "fork", "node": "root"}], "fork needs variable"),
        ([{"do": "stop", "node": "root", "text": "x"}], "stop takes no text"),
        ([{"do": "name", "node": "root", "text": "x" * 41}], "at most 40"),
        ([{"do": "fork", "node": "root", "variable": "x", "cutoff": np.inf}], "cutoff"),
        ([{"do": "merge-alike"}] * 61, "at most 60"),
    ],
)
def test_a_bad_edit_is_refused(edits, message):
    with pytest.raises(sp.DataError, match=message):
        sp.SurvivalPath(edits=edits)


def test_previews_are_the_nodes_that_their_edits_give():
    model = automatic()
    offered = [*model.candidates("1A"), model.preview("1A", "size", "best"), model.preview("1A", "site", levels=["a"])]
    for candidate in offered:
        edited = refit(model, candidate.edit)
        assert edited.edit_results[0].applied == (not candidate.obstacle)
        if not candidate.obstacle:
            children = edited.node("1A").children
            assert [side.entries.tolist() for side in candidate.sides] == [c.group.entries.tolist() for c in children]


def test_the_separation_is_lifelines_log_rank():
    model = automatic()
    found, group = model.separation("root", "size"), model.tree[0].group
    size = model.cohort.variables["size"].iloc[group.rows]
    known = size.notna().to_numpy() | ("size" not in model.gaps_apart)
    size = size.fillna(size.median()).to_numpy()
    for cutoff, chi2 in zip(found.cutoffs, found.chi2, strict=True):
        low, high = known & (size <= cutoff), known & (size > cutoff)
        expected = logrank_test(group.time[low], group.time[high], group.event[low], group.event[high])
        assert chi2 == pytest.approx(expected.test_statistic)


@pytest.mark.parametrize(("patients", "expected"), [(1500, [["a", "b"]]), (45, [])])
def test_only_nodes_shown_to_be_alike_are_suggested(patients, expected):
    arm = np.resize(["a", "b", "c"], patients)
    time = np.random.default_rng(0).exponential(np.where(arm == "c", 200, 600))
    cohort = sp.load(pd.DataFrame({"t": time, "e": 1, "arm": arm}), time="t", event="e", unit="days")
    suggestions = sp.SurvivalPath(slices=1, max_branches=3, alpha=1).fit(cohort).suggested_merges()
    assert [[node.side for node in each.nodes] for each in suggestions] == expected
    for each in suggestions:
        table = pd.DataFrame({"t": time, "b": arm == "b"})[arm != "c"]
        ends = CoxPHFitter(alpha=0.1).fit(table, "t").confidence_intervals_.to_numpy()
        assert each.bound == pytest.approx(np.exp(abs(ends).max()), rel=1e-4)


def test_a_refit_takes_an_edit_at_its_own_cutoffs(simulated):
    model = sp.SurvivalPath(slices=2).fit(simulated).edited({"do": "stop", "node": "1B"})
    variable = model.tree[0].fork.variable
    moved = for_refit(model).set_params(cutoffs={variable: model.cutoffs[variable] + 1}).fit(simulated)
    assert moved.node("1B").id != model.node("1B").id
    assert moved.node("1B").stopped


def test_validation_scores_the_map_without_its_edits_too(steered):
    result = sp.cross_validate(steered, 2, 1, workers=1)
    assert result.score("automatic") == sp.cross_validate(refit(steered), 2, 1, workers=1).score("path")
    assert any("flatter" in caution for caution in result.cautions)
    assert all(export(build(), kind) for build in sp.exhibits(result).values() for kind in formats(build())[:1])
    assert sp.fork_stability(steered, 20, workers=1).decisions[steered.node("1A").id].variable == "AFP"


def test_a_patient_passes_through_a_merged_node(steered):
    cohort = steered.cohort
    for part in steered.node("2B").parts:
        row = part.group.rows[0]
        rows = slice(cohort.first_row[cohort.patient[row]], row + 1)
        patient = sp.typed_patient(cohort, cohort.variables.iloc[rows].assign(day=cohort.day[rows]))
        assert follow(steered, patient).nodes[-2:] == (part.parent, steered.node("2B"))


def test_every_file_and_the_report_state_the_edits(steered):
    exhibits = {key: build() for key, build in sp.exhibits(steered).items()}
    files = {key: export(each, formats(each)[0]).decode() for key, each in exhibits.items() if formats(each)}
    assert "2B*" in files["map"]
    assert f',"{NOTE[:4]}' not in files["nodes"]  # no cell starts a formula
    graph = nx.read_graphml(io.BytesIO(export(exhibits["nodes"], "graphml")))
    assert graph.nodes[steered.node("2B").id]["label"] == NOTE
    assert graph.in_degree(steered.node("2B").id) == 2
    assert "Merge 2 nodes into 2B." in " ".join(methods(steered))
    names = {}
    exec(recipe(steered, []), names)
    assert_frame_equal(names["model"].nodes, steered.nodes)


def test_whole_paths_and_columns(steered):
    table, visits = sp.exhibits(steered)["paths"]().content, steered.annotated()
    last = steered.path_ends[-1]
    own = visits[visits["node"] == last.id]
    ever = visits.groupby("id")["Resection"].cummax()[own.index].sum()
    assert table.to_text()["Resection"].iloc[-1].split()[0] == f"{ever:.0f}"
    assert steered.column_by_node("Resection")["value"][last.id] == pytest.approx(own["Resection"].mean())
    assert steered.column_by_node("Age")["value"][last.id] == own["Age"].median()
    unforked = sp.SurvivalPath(slices=3, min_node=10**6).fit(steered.cohort)
    assert [[node.name for node in run] for run in unforked.unsplit_runs] == [["1A", "2A", "3A"]]


def test_a_study_keeps_its_edits(steered, tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))
    key = study_edits.duplicate(open_study("hcc-simulated"))
    study_edits.remember_settings(open_study(key), steered.settings)
    assert open_study(key).record.settings.edits == steered.settings.edits


def test_the_command_takes_edits_and_reads_them_back(steered, tmp_path, capsys):
    saved, common = str(tmp_path / "map.json"), ["fit", "hcc-simulated", "--gaps", "rejoin", "--slices", "4"]
    typed = ["--edit", "fork node=1A variable=AFP cutoff=400", "--edit", "merge nodes=2B,2C"]
    files = ["--save-map", saved, "--graphml", str(tmp_path / "map.graphml"), "--paths", str(tmp_path / "paths.csv")]
    with pytest.raises(SystemExit, match="0"):
        main([*common, *typed, *files])
    assert capsys.readouterr().out.count("2B* Month 3") == 1
    with pytest.raises(SystemExit, match="0"):
        main([*common, "--edits", saved, "--json"])
    assert [node["node"] for node in json.loads(capsys.readouterr().out)["nodes"]] == steered.nodes["node"].tolist()
