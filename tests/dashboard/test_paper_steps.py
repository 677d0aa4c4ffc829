"""What the Word button works out, and what it keeps."""

import pytest

import survpath as sp
from components.state.paper import paper_steps
from components.state.validations import cross_job, finished_checks, sets_job
from pages.validate_parts import sets_view
from survpath.cohort.division import Division
from survpath.report.document.completing import run_steps
from survpath.workspace import edits, study_sets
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


def test_a_check_from_before_the_staging_was_chosen_is_run_again():
    key = edits.duplicate(open_study("pbc"))
    state = at(key, slices=1, folds=2, repeats=1)
    cross_job(state).finish(None)
    assert list(finished_checks(state)) == ["cross"]
    study_sets.choose_columns(open_study(key), staging=["stage"])
    state = at(key, slices=1, folds=2, repeats=1)
    assert not finished_checks(state)
    run_steps(paper_steps(state)[:1], None)
    assert "staging:stage" in finished_checks(state)["cross"].models


def test_the_page_says_when_a_test_cohort_lacks_the_staging():
    own, other = (edits.duplicate(open_study("pbc")) for _ in range(2))
    edits.restrict_further(open_study(own), [sp.Condition("age", ">", 50)])
    edits.set_role(open_study(own), "stage", "other")
    study_sets.add_other(open_study(own), other)
    study_sets.match_column(open_study(own), other, "stage", None)
    study_sets.choose_columns(open_study(own), staging=["stage"])
    state = at(own, view="sets", slices=1, folds=2, repeats=1)
    assert "is not set against" in repr(sets_view.results(state, sets_job(state).finish(None)))
