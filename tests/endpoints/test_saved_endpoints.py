"""Endpoints in a saved study, its address and its report."""

import json

import pytest

import survpath as sp
from components.runtime.context import state_of
from components.shell import effects, endpoint_switch
from components.shell.study_chooser import address_of
from components.state.maps import map_of
from components.state.questions import compare_question
from components.state.report_entries import Entry, assembled, report_param
from survpath.report.document.python_lines import recipe
from survpath.workspace import archive, edits, store
from survpath.workspace.snapshot import COLUMNS
from survpath.workspace.studies import open_study
from tests.endpoints.trial import OS, PFS
from tests.report.reading import export_beside


def at(key, **params):
    return state_of({"address": {"study": key, "slices": 2, **params}}, [])


def test_a_study_and_its_export_keep_every_endpoint_and_visit(key, both, tmp_path):
    edits.set_default_endpoint(open_study(key), PFS)
    with (tmp_path / "trial.survpath").open("wb") as file:
        archive.export_study(key, file)
    for source in (key, tmp_path / "trial.survpath"):
        cohort = sp.load_study(source)
        assert cohort.digest == both.with_endpoint(PFS).digest
        assert cohort.with_endpoint(OS).digest == both.digest


def test_a_cohort_saved_under_a_later_endpoint_is_saved_whole(key, both):
    saved = store.create(open_study(key).record, both.with_endpoint(PFS))
    assert open_study(saved).cohort.digest == both.digest


def test_an_outcome_without_its_columns_is_damage(key):
    path = store.folder_of(key) / COLUMNS
    contents = json.loads(path.read_text())
    contents["outcomes"].append({"name": "Third", "kind": "event-free"})
    path.write_text(json.dumps(contents))
    with pytest.raises(sp.DataError, match="damaged"):
        open_study(key)


def test_roles_and_restriction_hold_under_every_endpoint(key, both):
    condition = sp.Condition("age", ">", 60)
    edits.restrict_further(open_study(key, PFS), [condition])
    edits.set_role(open_study(key), "marker", "other")
    for name in (OS, PFS):
        cohort = open_study(key, name).cohort
        assert cohort.visits.equals(sp.restrict(both, condition).with_endpoint(name).visits)
        assert "marker" in cohort.extras


def test_a_renamed_endpoint_keeps_its_address(key):
    edits.label_endpoint(open_study(key), PFS, name="PFS by review")
    assert open_study(key, PFS).cohort.endpoint.name == "PFS by review"
    with pytest.raises(sp.DataError, match="Two endpoints are called"):
        edits.label_endpoint(open_study(key), PFS, name=OS.lower())


def test_a_single_endpoint_can_be_corrected_and_put_right_again(key, simulated):
    copy = edits.label_endpoint(open_study("hcc-simulated"), OS, kind="relapse-free")
    assert open_study(copy).cohort.endpoint.heading("1 year") == "Free of relapse at 1 year"
    assert open_study(copy).cohort.endpoints == ("Relapse-free survival",)
    edits.label_endpoint(open_study(copy), OS, kind="overall")
    assert open_study(copy).cohort.digest == simulated.digest
    with pytest.raises(sp.DataError, match="not overall survival"):
        edits.label_endpoint(open_study("pbc"), "Cause-specific survival", kind="overall")


def test_a_study_opens_on_its_last_endpoint_or_its_default_and_a_bookmark_on_its_own(key):
    effects.before_drawing(at(key, endpoint=PFS), [{"study": key, "slices": 2}])
    assert address_of(key)["endpoint"] == PFS
    assert map_of(at(key)).cohort.endpoint.name == OS
    edits.set_default_endpoint(open_study(key), OS)
    assert "endpoint" not in address_of(key)


def test_a_switch_forgets_nodes_and_keeps_other_groups(key):
    levels, node = {"kind": "levels", "column": "drug"}, {"kind": "node", "node": "root"}
    changes = endpoint_switch.choose.run(at(key, groups=[levels, node]), PFS)
    assert (changes["endpoint"], changes["node"], changes["groups"]) == (PFS, None, None)
    assert "groups" not in endpoint_switch.choose.run(at(key, groups=[levels]), PFS)
    assert endpoint_switch.choose.run(at(key, endpoint=PFS), OS)["endpoint"] is None


def test_a_report_never_answers_an_entry_under_another_endpoint(key):
    entries = []
    for endpoint in (None, PFS):
        state = at(key, endpoint=endpoint, groups=[{"kind": "levels", "column": "drug"}])
        entries.append(Entry.of(compare_question(map_of(state), state), state))
    lines = assembled(at(key, endpoint=PFS, **report_param(entries)))[1]
    assert [line.problem for line in lines[1:]] == [f"It was added under “{OS}”, and this report is of “{PFS}”.", ""]


def test_a_reports_python_lines_choose_the_endpoint(key, tmp_path, monkeypatch):
    study, found = open_study(key, PFS), {}
    monkeypatch.chdir(tmp_path)
    export_beside(study, tmp_path)
    exec(recipe(study.fit(slices=2), [], study.source), found)
    assert found["cohort"].endpoint.name == PFS


def test_the_command_lists_and_chooses_endpoints(survpath):
    out = survpath("check", "colon", "--endpoint", "rfs").out
    assert "Overall survival: 929 patients, 452 events" in out
    assert "Relapse-free survival (in use): 929 patients, 506 events" in out
    assert len(json.loads(survpath("check", "colon", "--json").out)["endpoints"]) == 3
    refused = survpath("fit", "colon", "--endpoint", "pfs")
    assert refused.status and "no endpoint 'pfs'" in refused.err
