"""Drawing changes nothing. Only the step before it saves settings and starts jobs."""

import json

import pytest

from app import create_app
from components.server.launch import Keeper
from components.shell import effects
from survpath.workspace import edits
from survpath.workspace.jobs import Job
from survpath.workspace.studies import open_study
from tests.steady.user import view_drawn

TABS = {
    "/": [""],
    "/compare": ["survival", "ratios", "hazard", "incidence", "baseline", "distribution", "cox"],
    "/treatments": ["followed", "arms", "balance", "overview"],
    "/patient": ["summary", "handout", "similar", "weights"],
    "/clinic": [""],
    "/profiles": ["explore", "survival", "treatments", "patients", "ranking", "rules", "whole"],
    "/validate": ["accuracy", "calibration", "stability", "outside", "similar", "length"],
    "/data": ["visits", "flow", "completeness", "columns", "derived", "endpoints", "restrict", "notes"],
}


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))
    return edits.rename(open_study("pbc"), "Ward")


@pytest.fixture
def job_calls(monkeypatch):
    """What was asked of any job. None is run."""
    calls = []
    monkeypatch.setattr(Job, "start", lambda _job, **_: calls.append("start"))
    monkeypatch.setattr(Job, "wait_for", lambda _job: calls.append("wait_for"))
    return calls


@pytest.fixture
def draw(study):
    client = create_app(Keeper("secret")).server.test_client()

    def drawn(path, before=(), forms=None, **params):
        asked = {"serial": 1, "address": {"study": study, "path": path, **params}, "before": before}
        asked["forms"] = forms or {}
        return json.dumps(view_drawn(client, "secret", asked))

    return drawn


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_drawing_every_page_writes_no_file_and_starts_no_job(draw, study, job_calls, tmp_path, monkeypatch):
    monkeypatch.setattr(effects, "before_drawing", lambda _state, _before: None)
    at_first = contents(tmp_path)
    for path, tabs in TABS.items():
        for tab in tabs:
            draw(path, before=[{"study": study}], slices=2, min_size=100, view=tab)
    for panel in ("settings", "personalise", "download", "about"):
        draw("/", panel=panel, slices=2)
    assert "report-contents" in draw("/", forms={"report": {"is_open": True}}, slices=2)
    assert contents(tmp_path) == at_first
    assert job_calls == []


def test_only_a_setting_that_the_tab_changed_is_saved(draw, study):
    usual = open_study(study).record.settings.slices
    draw("/", slices=2)
    draw("/", before=[{"study": "colon"}], slices=2)
    assert open_study(study).record.settings.slices == usual
    draw("/", before=[{"study": study}], slices=2)
    assert open_study(study).record.settings.slices == 2


def test_another_setting_changed_in_an_old_bookmark_keeps_the_saved_edits(draw, study):
    forbidding = [{"do": "forbid", "variable": "bili"}]
    draw("/", before=[{"study": study}], edits=forbidding)
    draw("/", before=[{"study": study}], slices=2)
    saved = open_study(study).record.settings
    assert (saved.slices, len(saved.edits)) == (2, 1)
    draw("/", before=[{"study": study, "edits": forbidding}])
    assert len(open_study(study).record.settings.edits) == 0


@pytest.mark.parametrize(
    ("path", "calls"), [("/validate", ["start", "wait_for"]), ("/", ["wait_for"]), ("/compare", [])]
)
def test_validate_starts_its_job_and_the_map_only_waits_for_one(draw, job_calls, path, calls):
    draw(path, slices=2)
    assert job_calls == calls
