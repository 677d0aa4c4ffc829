"""Derived variables in a saved study."""

import numpy as np
import pytest

import survpath as sp
from survpath.cohort.column_values import values_of
from survpath.report.document.methods import methods
from survpath.validate.other_cohorts import prepared
from survpath.workspace import archive, edits, formulas
from survpath.workspace.record import SavedFormula
from survpath.workspace.studies import open_study

ALBI = SavedFormula(name="ALBI", formula='albi(bili, "mg/dL", albumin, "g/dL")')
GRADE = SavedFormula(name="Grade", formula="albi_grade(ALBI)")


@pytest.fixture
def key(tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path / "home"))
    return formulas.add(open_study(formulas.add(open_study("pbc"), ALBI)), GRADE)


def test_an_example_is_copied_and_an_export_keeps_the_formulas(key, pbc, tmp_path):
    assert open_study("pbc").cohort.derived == ()
    expected = sp.derive(pbc, {each.name: each.formula for each in (ALBI, GRADE)}).digest
    assert sp.load_study(key).digest == expected
    path = tmp_path / "study.survpath"
    with path.open("wb") as file:
        archive.export_study(key, file)
    assert sp.load_study(archive.import_study(path)).digest == expected


def test_what_is_in_use_cannot_be_removed_or_renamed(key):
    with pytest.raises(sp.DataError, match="used by the variable “Grade”"):
        formulas.remove(open_study(key), "ALBI")
    edits.restrict_further(open_study(key), [sp.Condition("Grade", "!=", "Grade 3")])
    edits.save_group(open_study(key), "Best", sp.FilterGroup(conditions=[sp.Condition("Grade", "=", "Grade 1")]))
    with pytest.raises(sp.DataError, match="the restriction and the saved group “Best”"):
        formulas.revise(open_study(key), "Grade", GRADE.model_copy(update={"name": "Other"}))
    edits.lift_restriction(open_study(key), open_study(key).record.restriction[0])
    with pytest.raises(sp.DataError, match="saved group “Best” would not work"):
        formulas.revise(open_study(key), "Grade", SavedFormula(name="Grade", formula="bands(ALBI, -2)"))
    edits.forget_group(open_study(key), "Best")
    formulas.remove(open_study(key), "Grade")
    assert list(open_study(key).cohort.variables)[-1] == "ALBI"


def test_a_formula_is_tried_on_the_patients_whom_a_restriction_leaves_out_too(key, pbc):
    edits.restrict_further(open_study(key), [sp.Condition("stage", "<", 4)])
    cohort = formulas.before(open_study(key), "Grade")
    assert (cohort.n_patients, list(cohort.variables)[-1]) == (pbc.n_patients, "ALBI")


def test_a_change_cannot_make_a_cycle(key):
    with pytest.raises(sp.DataError, match="no variable or treatment “Grade”"):
        formulas.revise(open_study(key), "ALBI", SavedFormula(name="ALBI", formula="known(Grade)"))


def test_a_column_keeps_the_role_and_unit_that_a_formula_needs_but_may_be_relabelled(key):
    before = open_study(key).cohort.digest
    with pytest.raises(sp.DataError, match=r"“ALBI” would not work.*off the map"):
        edits.set_role(open_study(key), "bili", "other")
    with pytest.raises(sp.DataError, match="only from earlier visits"):
        edits.set_role(open_study(key), "bili", "treatment")
    with pytest.raises(sp.DataError, match="labelled g/L"):
        edits.set_label(open_study(key), "albumin", unit="g/L")
    with pytest.raises(sp.DataError, match="already a column"):
        edits.set_label(open_study(key), "ast", words="Grade")
    edits.set_label(open_study(key), "bili", words="Total bilirubin")
    assert open_study(key).cohort.digest == before


def test_a_fixed_cutoff_goes_with_its_variable(key):
    formulas.remove(open_study(key), "Grade")
    formulas.revise(open_study(key), "ALBI", ALBI, cutoff=-2)
    assert open_study(key).record.settings.cutoffs == {"ALBI": -2}
    formulas.remove(open_study(key), "ALBI")
    assert open_study(key).record.settings.cutoffs == {}


def test_a_staging_that_is_off_the_map_is_a_column_that_no_model_uses(key, pbc):
    def off(saved):
        return formulas.revise(open_study(key), saved.name, saved.model_copy(update={"on_map": False}))

    grades = values_of(open_study(key).cohort, "Grade")
    with pytest.raises(sp.DataError, match="“Grade” is worked out from “ALBI”"):
        off(ALBI)
    off(GRADE)
    cohort = sp.load_study(off(ALBI))
    assert (cohort.digest, cohort.derived) == (pbc.digest, ())
    kept = values_of(cohort, "Grade")
    assert (kept.role, kept.levels, kept.by_visit.tolist()) == ("extra", grades.levels, grades.by_visit.tolist())
    assert list(formulas.before(open_study(key), "Grade").variables)[-1] == "ALBI"
    result = sp.cross_validate(sp.SurvivalPath(365, 2, 1826).fit(cohort), staging=["Grade"], repeats=1, workers=1)
    assert any("Grade" in row.label for row in sp.exhibits(result)["models"]().content.rows)


@pytest.fixture
def staged(key):
    """Both variables are off the map."""
    for saved in (GRADE, ALBI):
        formulas.revise(open_study(key), saved.name, saved.model_copy(update={"on_map": False}))
    return key


def test_an_export_keeps_a_staging_off_the_map_and_the_methods_give_its_formula(staged, tmp_path):
    with (tmp_path / "study.survpath").open("wb") as file:
        archive.export_study(staged, file)
    cohort = sp.load_study(tmp_path / "study.survpath")
    assert list(cohort.extras)[-2:] == ["ALBI", "Grade"]
    words = " ".join(methods(sp.SurvivalPath(365, 2, 1826).fit(cohort)))
    assert "“Grade” was albi_grade(ALBI). The map did not use ALBI and Grade." in words


def test_a_staging_that_is_off_the_map_restricts_and_is_there_under_each_endpoint(key):
    edits.restrict_further(open_study(key), [sp.Condition("Grade", "!=", "Grade 3")])
    on = sp.load_study(key)
    off = sp.load_study(formulas.revise(open_study(key), "Grade", GRADE.model_copy(update={"on_map": False})))
    for endpoint in on.endpoints:
        before, after = (values_of(each.with_endpoint(endpoint), "Grade") for each in (on, off))
        assert (after.role, after.by_visit.tolist()) == ("extra", before.by_visit.tolist())


def test_another_cohort_and_a_test_set_get_a_staging_that_is_off_the_map(staged, pbc):
    whole, first = sp.load_study(staged), np.arange(pbc.n_patients) % 2 == 0
    other = pbc.keep(~first, "Elsewhere")
    model = sp.SurvivalPath(365, 2, 1826).fit(sp.divide(whole.keep(first, "Here"), shares=0.4).derivation)
    result = sp.validate_sets(model, staging=["Grade"], others={"B": other}, folds=2, repeats=1, workers=1)
    assert [each.staging_labels for each in result.tests.values()] == [{"staging:Grade": "Grade"}] * 2
    ready = prepared(model.cohort, other, ["Grade"], {}).cohort
    assert ready.extras["Grade"].tolist() == whole.keep(~first, "Elsewhere").extras["Grade"].tolist()
    assert ready.digest == other.digest
