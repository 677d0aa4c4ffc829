"""Steering a map by mouse and by keyboard, and seeing its whole paths."""

import json
import re
from urllib.parse import parse_qs, urlencode, urlparse

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import survpath as sp
from survpath.workspace import store
from survpath.workspace.record import Record
from survpath.workspace.studies import open_study
from tests.browser.driver import card, choose, downloaded, press, running, settled
from tests.browser.test_accessibility import tab_to


@pytest.fixture(scope="module")
def model(simulated):
    return sp.SurvivalPath(slices=3).fit(simulated)


def open_map(page, server, **params):
    page.goto(f"{server}/?{urlencode({'study': 'hcc-simulated', 'slices': 3, **params})}")
    expect(card(page, "1A")).to_be_visible()


def edits_of(page):
    settled(page)
    return json.loads(parse_qs(urlparse(page.url).query).get("edits", ["[]"])[0])


def test_a_dragged_cutoff_forks_is_scored_and_can_be_undone(page, server, model):
    open_map(page, server)
    press(page, "Try another fork")
    expect(page.locator("#candidates img")).to_have_count(len(model.candidates("1A")))
    page.locator(".candidate", has_text=re.compile("^AFP")).click()
    plot = page.locator(".separation svg")
    plot.hover()
    page.mouse.down()
    box = plot.bounding_box()
    page.mouse.move(box["x"] + box["width"] + 5, box["y"] + 9, steps=3)
    page.mouse.up()
    separation = model.separation("1A", "AFP")
    expect(page.locator(".separation p")).to_contain_text(f"{separation.high[-1]:,} high")
    press(page, "Fork at this cutoff")
    edited = model.edited(*edits_of(page))
    assert [len(node.group) for node in edited.node("1A").children][:2] == [separation.low[-1], separation.high[-1]]
    expect(card(page, "2B")).to_contain_text(edited.phrases.rule(edited.node("2B")))
    expect(card(page, "1A")).to_have_attribute("data-mark", "*")

    scores = sp.cross_validate(edited)
    figures = [f"{scores.score(key).value:.3f}" for key in ("path", "automatic")]
    expect(page.locator("#edit-score strong")).to_have_text(figures, timeout=120_000)
    expect(page.locator("#edit-score")).to_contain_text("flattered")

    press(page, "Undo edit")
    assert edits_of(page) == []
    expect(card(page, "2B")).to_contain_text(model.phrases.rule(model.node("2B")))
    press(page, "Redo")
    assert edits_of(page) == edited.settings.edits

    page.get_by_label("High is above").fill("99999999")
    page.keyboard.press("Enter")
    expect(page.locator("#steering-problem")).to_contain_text("on one side")
    assert edits_of(page) == edited.settings.edits

    press(page, "Undo edit")
    page.reload()
    press(page, "Redo")
    assert edits_of(page) == edited.settings.edits


def test_the_keyboard_steers(page, server, model):
    open_map(page, server)
    card(page, "1A").focus()

    def enter(target, *keys):
        tab_to(page, target)
        for key in keys or ["Enter"]:
            page.keyboard.press(key)
        settled(page)

    enter(page.get_by_role("button", name="Steer", exact=True))
    enter(page.locator(".candidate", has_text=re.compile("^AFP")))
    enter(page.get_by_role("slider"), "Home", "ArrowRight")
    enter(page.get_by_role("button", name="Fork at this cutoff"))
    assert len(model.edited(*edits_of(page)).node("2A").group) == model.separation("1A", "AFP").low[1]
    enter(page.get_by_role("textbox", name="Name of the node"), "O", "K", "Enter")
    expect(card(page, "1A")).to_contain_text("OK: ")
    page.locator("#steer").focus()
    for left in (1, 0):
        page.keyboard.press("Control+z")
        assert len(edits_of(page)) == left


def test_merges_and_an_edit_that_no_longer_applies(page, server, model):
    open_map(page, server, node="2B", steer="true")
    choose(page, "Merge 2B with", "2C")
    expect(page.locator("#node-summary h2")).to_have_text("2 paths merged")
    expect(page.locator("#steered")).to_contain_text(f"{sum(len(model.node(n).group) for n in ('2B', '2C'))} patients")
    card(page, "1A").click()
    settled(page)  # until then, the button is that of the merged node
    press(page, "Stop the path here")
    press(page, "2 edits, 1 not applied")
    lapsed = sp.SurvivalPath(slices=3, edits=edits_of(page)).fit(model.cohort).edit_results[0]
    expect(page.locator("#edit-list .notice")).to_have_text(f"No longer applies. {lapsed.reason}")
    page.locator("#edit-list").get_by_label("Remove the edit: Stop the path at node 1A").click()
    expect(card(page, "2B")).to_contain_text("2 paths merged")
    press(page, "Remove them all")

    suggestion = model.suggested_merges()[0]
    press(page, "Suggest merges")
    expect(page.locator("#suggestions li").first).to_contain_text(model.phrases.title(suggestion.nodes[0]))
    page.locator("#suggestions .link").first.click()
    press(page, "Merge these nodes")
    assert edits_of(page) == [suggestion.edit]


def test_a_forbidden_variable_offers_no_fork_and_can_be_allowed_again(page, server):
    open_map(page, server, steer="true")
    page.locator(".candidate", has_text=re.compile("^AFP")).click()
    for where in ("here", "everywhere"):
        press(page, f"Forbid {where}: AFP")
        assert [edit["do"] for edit in edits_of(page)] == ["forbid"]
        expect(page.get_by_role("button", name="Fork at this cutoff")).to_have_count(0)
        press(page, "Allow AFP")
        assert edits_of(page) == []


def test_levels_fork_and_the_study_keeps_its_edits_through_a_tour(page, tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))
    time = np.random.default_rng(0).exponential(600, 120) + 1
    table = pd.DataFrame({"id": range(120), "day": 0, "time": time, "dead": 1, "site": ["north", "south", "west"] * 40})
    cohort = sp.load(table, id="id", visit="day", time="time", event="dead", unit="days")
    key = store.create(Record(name="Sites", tour=[{"title": "Before any edit"}]), cohort)
    with running(SURVPATH_HOME=tmp_path) as address:
        page.goto(f"{address}/?study={key}&node=root&steer=true")
        page.locator(".candidate").click()
        choose(page, "These levels against the rest", "north")
        page.keyboard.press("Escape")
        press(page, "Fork on these levels")
        expect(card(page, "1A")).to_contain_text("south or west")
        edits = edits_of(page)
        assert edits == [{"do": "fork", "node": "root", "variable": "site", "levels": ["north"]}]
        press(page, "Tour")
        press(page, "Start the tour")
        assert edits_of(page) == []
        assert list(open_study(key).record.settings.edits) == edits
        page.goto("about:blank")


def test_the_table_of_paths_and_the_map_follow_each_other(page, server, model):
    open_map(page, server)
    press(page, "Paths")
    end = model.path_ends[-1]
    expect(page.locator("#paths tbody tr")).to_have_count(len(model.path_ends))
    press(page, f"Path to {end.name}")
    expect(page.locator(".card.lit")).to_have_count(len(end.path))
    expect(page.locator("#paths .marked")).to_contain_text(model.phrases.sentence(end))
    card(page, "1A").click()
    largest_first = sorted(model.path_ends, key=lambda node: -len(node.group))
    through = [node.name for node in largest_first if model.node("1A") in node.path]
    expect(page.locator("#paths .marked .link")).to_have_text(through)


def test_colours_found_nodes_and_files(page, server, model):
    open_map(page, server)
    press(page, "Highlight")
    choose(page, "Colour by", "Resection")
    given = model.cohort.treatments["Resection"].to_numpy()[model.node("1A").group.rows].mean()
    expect(card(page, "1A").locator(".card-brief")).to_have_text(f"{given:.0%}")
    expect(page.locator("#colour-key")).to_contain_text("Resection, share given it")
    rule = model.node("1A").fork
    choose(page, "The nodes that use", model.phrases.variable(rule))
    expect(page.locator(".card.found")).to_have_count(len(model.nodes_using(rule.variable)))

    press(page, "Download")
    assert len(nx.read_graphml(downloaded(page, "Download GRAPHML: the nodes"))) == len(model.tree)
    press(page, "Download the figure: the map, as SVG, PDF, PNG, TIFF, EPS or PowerPoint")
    assert "Resection, share given it" in downloaded(page, "SVG").read_text(encoding="utf-8")


def test_the_risk_map_takes_a_columns_colours(page, server, simulated):
    open_map(page, server, model="risk")
    press(page, "Highlight")
    choose(page, "Colour by", "Resection")
    node = sp.RiskMap(slices=3).fit(simulated).node("1B")
    given = simulated.treatments["Resection"].to_numpy()[node.group.rows].mean()
    expect(card(page, "1B").locator(".card-brief")).to_have_text(f"{given:.0%}")
    colours = "all => all.map(each => each.style.getPropertyValue('--colour'))"
    assert card(page, "2B").evaluate_all(colours)[0] in page.locator(".tree path").evaluate_all(colours)
    press(page, "Download")
    press(page, "Download the figure: the map, as SVG, PDF, PNG, TIFF, EPS or PowerPoint")
    assert "Resection, share given it" in downloaded(page, "SVG").read_text(encoding="utf-8")


def test_runs_fold_into_one_card(page, server, simulated):
    model = sp.SurvivalPath().fit(simulated)
    runs = [run for run in model.unsplit_runs if not run[-1].children]
    open_map(page, server, slices=model.settings.slices, panel="paths", unfolded="true")
    press(page, "Fold the runs of “No split”")
    expect(page.locator(".card")).to_have_count(len(model.tree) - sum(len(run) - 1 for run in runs))
    expect(card(page, runs[0][0].name)).to_contain_text(f"No split to {model.phrases.moment(runs[0][-1].slice)}")
    folded = card(page, runs[0][0].name).bounding_box()
    opener = page.get_by_role("button", name=f"Expand {runs[0][0].name}", exact=True)
    assert opener.inner_text() == "" and opener.bounding_box()["x"] >= folded["x"] + folded["width"] - 0.5
    press(page, f"Path to {runs[0][-1].name}")
    expect(card(page, runs[0][-1].name)).to_have_attribute("aria-pressed", "true")
