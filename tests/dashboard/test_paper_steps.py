"""What the Word button works out, and what it keeps."""

import pytest

from components.state.paper import paper_steps
from components.state.validations import finished_checks
from survpath.cohort.division import Division
from survpath.report.document.completing import run_steps
from survpath.workspace import study_sets
from survpath.workspace.studies import open_study
from tests.endpoints.test_saved_endpoints import at


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))


def test_a_divided_study_is_scored_once_and_a_removed_check_stays_out():
    key = study_sets.divide(open_study("pbc"), Division.checked(shares=0.3))
    removed = [{"kind": "check", "check": "stability", "removed": True}]
    state = at(key, slices=1, folds=2, repeats=1, report=removed)
    *checks, writing = paper_steps(state)
    assert [step.title for step in checks] == [
        "Derivation and test sets",
        "Cross-validation",
        "Sensitivity of the forks",
    ]
    run_steps(checks, None)
    assert list(finished_checks(state)) == ["sets", "cross", "sensitivity"]
    assert [step.title for step in paper_steps(state)] == [writing.title]
