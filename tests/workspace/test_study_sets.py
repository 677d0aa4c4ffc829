import io

import pytest

import survpath as sp
from survpath.cohort.division import Division
from survpath.validate.plans import CrossPlan
from survpath.workspace import archive, edits, store, study_sets
from survpath.workspace.studies import open_study
from tests.workspace.test_archive import FIXTURE

BY_SEX = Division.checked(column="sex", tests="Male")


def waiting(key):
    study = open_study(key)
    return study_sets.unscored(study, study.fit(), CrossPlan())


def test_a_division_is_saved_reproduced_and_undone(key, pbc):
    study_sets.divide(open_study(key), Division.checked(shares=[0.2, 0.1], seed=3))
    expected = sp.divide(pbc, shares=[0.2, 0.1], seed=3)
    assert sp.load_study(key).digest == expected.derivation.digest
    assert sp.load_study(key).sets.membership.equals(expected.membership)
    assert open_study(key).unrestricted.n_patients == open_study(key).everyone.n_patients == 312
    study_sets.divide(open_study(key), None)
    assert sp.load_study(key).digest == pbc.digest and waiting(key) is None


def test_the_dividing_column_travels_and_stays_off_the_map(key):
    edits.set_role(open_study(key), "sex", "other")
    study_sets.divide(open_study(key), BY_SEX)
    with pytest.raises(sp.DataError, match="no model may use it"):
        edits.set_role(open_study(key), "sex", "variable")
    archive.export_study(key, file := io.BytesIO(), [])
    assert open_study(archive.import_study(file)).cohort.sets.sizes == {"Derivation set": 276, "Test set": 36}


def test_a_released_study_can_be_divided():
    before = open_study(archive.import_study(FIXTURE))
    after = open_study(study_sets.divide(before, Division.checked(shares=0.3)))
    assert before.cohort.sets is None and after.everyone.digest == before.cohort.digest


def test_a_change_that_would_empty_a_set_is_not_saved(key):
    study_sets.divide(open_study(key), BY_SEX)
    with pytest.raises(sp.DataError, match="sets would not work"):
        edits.restrict_further(open_study(key), [sp.Condition("sex", "=", "Female")])
    assert open_study(key).everyone.n_patients == 312


def test_the_same_derivation_set_with_other_tests_is_another_job(key):
    names = set()
    for shares in ([0.4], [0.2, 0.2]):
        study_sets.divide(open_study(key), Division.checked(shares=shares))
        names.add((open_study(key).cohort.digest, study_sets.sets_job(waiting(key)).name))
    assert len(names) == 2 and len({digest for digest, _ in names}) == 1


def test_another_study_loses_the_derivation_set_and_may_be_deleted(key):
    other = edits.rename(open_study(edits.duplicate(open_study("pbc"))), "Registry")
    study_sets.divide(open_study(key), Division.checked(shares=0.5))
    study_sets.add_other(open_study(key), other)
    assert waiting(key).shared == {"Test set": 0, "Registry": 156}
    assert any("shares 156 patients with Test set" in caution for caution in waiting(key).cautions)
    study_sets.match_column(open_study(key), other, "chol", None)
    assert waiting(key).cohorts["Registry"].variables["chol"].isna().all()
    store.delete(other)
    assert "not on this computer" in waiting(key).problems["Registry"]


def test_a_staging_column_that_is_off_the_map_travels_with_the_study(key):
    edits.set_role(open_study(key), "stage", "other")
    study_sets.choose_columns(open_study(key), staging=["stage"])
    archive.export_study(key, file := io.BytesIO(), [])
    sent = open_study(archive.import_study(file))
    assert sent.record.staging == ("stage",) and "stage" in sent.cohort.extras
