import os
import time

import pandas as pd
import pytest

import survpath as sp
from components.runtime.state import State
from components.state import undoing
from components.state.maps import map_of, saved_params
from survpath.compare.specs import one_by_one
from survpath.paths.settings import Settings
from survpath.report.document.python_lines import recipe
from survpath.workspace import edits, store
from survpath.workspace.naming import told_apart
from survpath.workspace.studies import open_study, opening_example, opening_study
from tests.report.reading import export_beside


def test_a_saved_cohort_is_the_cohort_that_was_read(key, pbc):
    saved = open_study(key).cohort
    for table in ("visits", "variables", "treatments", "extras"):
        pd.testing.assert_frame_equal(getattr(saved, table), getattr(pbc, table))
    assert (saved.digest, saved.labels, saved.notes, saved.credit) == (pbc.digest, pbc.labels, pbc.notes, pbc.credit)


def test_changing_an_example_makes_a_copy_that_is_still_marked_as_simulated():
    key = edits.set_label(open_study("hcc-simulated"), "AFP", unit="µg/L")
    copy = open_study(key).cohort
    assert (copy.name, copy.label("AFP").unit, copy.simulated) == ("Simulated liver cancer, my copy", "µg/L", True)
    assert open_study("hcc-simulated").cohort.label("AFP").unit == "ng/mL"


def test_maps_notice_new_labels_and_roles(key):
    assert open_study(key).fit().nodes.rule[1].startswith("Bilirubin ≤")
    edits.set_label(open_study(key), "bili", words="胆红素", unit="u")
    assert open_study(key).fit().nodes.rule[1].startswith("胆红素 ≤")
    edits.remember_settings(open_study(key), Settings(cutoffs={"bili": 2, "age": 50}))
    edits.set_role(open_study(key), "bili", "other")
    study = open_study(key)
    assert "bili" in study.cohort.extras and "bili" not in set(study.fit().nodes.variable)
    assert study.record.settings.cutoffs == {"age": 50}


def test_wording_one_code_words_them_all(key):
    edits.word_code(open_study(key), "stage", 4, "Cirrhosis")
    words = open_study(key).cohort.label("stage").values
    assert (words[3], words[4]) == ("Histological stage = 3", "Cirrhosis")
    edits.word_code(open_study(key), "stage", 4, "")
    assert open_study(key).cohort.label("stage").values == {}


def test_saved_settings_go_into_the_address_and_leave_bookmarks_alone(key):
    bookmark = State(study=key, slices=3)
    before = map_of(bookmark).settings
    edits.remember_settings(open_study(key), map_of(State(study=key, period=180, window_left=0.25)).settings)
    assert saved_params(open_study(key)) == {"period": 180, "window_left": 0.25}
    assert map_of(bookmark).settings == before and before.period == 365
    edits.remember_settings(open_study(key), before, model="risk", tiers=3)
    assert saved_params(open_study(key)) == {"slices": 3, "model": "risk", "tiers": 3}


def test_what_gives_no_map_or_no_patients_is_not_saved(key):
    study = open_study(key)
    edits.remember_settings(study, Settings(), model="risk", tiers=1)
    edits.remember_settings(study, Settings(cutoffs={"nonsense": 1}))
    with pytest.raises(sp.DataError, match="no patient would be left"):
        edits.restrict_further(study, [sp.Condition("age", ">", 200)])
    with pytest.raises(sp.DataError, match="1 to 80 characters"):
        edits.rename(study, "  ")
    assert open_study(key).record == study.record


def test_trying_settings_on_an_example_saves_nothing():
    edits.remember_settings(open_study("pbc"), Settings(period=180))
    assert store.entries() == []


def test_each_kind_of_group_comes_back_under_its_name(key):
    model = open_study(key).fit()
    female, _ = one_by_one(model, sp.LevelGroups(column="sex"))
    specs = {"Women": female, "Root": sp.NodeGroup(node="root")}
    specs["Old"] = sp.FilterGroup(conditions=(sp.Condition("age", ">", 60),))
    for name, spec in specs.items():
        edits.save_group(open_study(key), name, spec)
    groups = sp.groups_of(model, open_study(key).record.groups.values())
    old = int((model.cohort.variables.age[model.cohort.first_row[:-1]] > 60).sum())
    assert [(group.name, len(group)) for group in groups] == [("Women", 276), ("Root", 312), ("Old", old)]
    edits.forget_group(open_study(key), "Root")
    assert list(open_study(key).record.groups) == ["Women", "Old"]


def test_the_lines_in_a_report_reload_the_study(key, capsys, tmp_path, monkeypatch):
    edits.restrict_further(open_study(key), [sp.Condition("sex", "=", "Female")])
    study, scope = open_study(key), {}
    monkeypatch.chdir(tmp_path)
    export_beside(study, tmp_path)
    exec(recipe(study.fit(), [], study.source), scope)
    assert scope["cohort"].n_patients == 276
    pd.testing.assert_frame_equal(scope["model"].nodes, study.fit().nodes)
    assert sp.load_study("Biliary cholangitis (PBC), my copy").digest == study.cohort.digest
    with pytest.raises(sp.DataError, match=key):
        sp.load_study("another")


def test_duplicates_are_apart_and_the_app_opens_on_the_last_one_changed(key):
    other = edits.duplicate(open_study(key))
    assert (open_study(other).record.name, opening_study()) == ("Biliary cholangitis (PBC), my copy (2)", other)
    edits.rename(open_study(key), "First")
    assert [entry.title for entry in store.entries()] == ["First", "Biliary cholangitis (PBC), my copy (2)"]
    assert opening_study() == key


def test_deleting_can_be_undone_for_thirty_days(key, home):
    def delete_and_wait(days):
        store.delete(key)
        os.utime(home / "deleted" / key, (time.time() - days * 86_400,) * 2)
        store.sweep()

    delete_and_wait(29)
    assert opening_study() == opening_example()
    with pytest.raises(sp.DataError, match="was deleted"):
        open_study(key)
    store.restore(key)
    assert open_study(key).cohort.n_patients == 312
    delete_and_wait(31)
    assert store.entries(store.DELETED) == []


@pytest.mark.parametrize("given", ["..", "../studies", "", "s" * 5000, "s\0"])
def test_an_address_names_no_other_folder(key, given):
    with pytest.raises(sp.DataError, match="not on this computer"):
        store.delete(given)


def test_a_study_keeps_what_was_said_of_a_treatment(key):
    assert open_study(key).cohort.timing == {"trt": "randomised"}
    for timing, expected in [("settled", {"trt": "settled"}), (None, {}), ("randomised", {"trt": "randomised"})]:
        assert edits.set_timing(open_study(key), "trt", timing) == key
        assert sp.load_study(key).timing == expected
    with pytest.raises(sp.DataError, match="Bilirubin is not a treatment"):
        edits.set_timing(open_study(key), "bili", "settled")
    edits.set_role(open_study(key), "trt", "variable")
    assert open_study(key).cohort.timing == {}


def test_a_new_label_reaches_the_words_of_its_codes():
    key = edits.set_label(open_study("hcc-simulated"), "Distant.Metastasis", words="Spread")
    rules = set(open_study(key).fit().nodes.rule)
    assert {"Spread", "No spread"} <= rules
    assert not [rule for rule in rules if "istant" in str(rule)]
    edits.set_label(open_study(key), "New.Lesion", words="Lesion")
    assert open_study(key).cohort.label("New.Lesion").values == {0: "No lesion", 1: "Lesion"}


def test_no_two_columns_codes_or_studies_share_a_name(key):
    study, other = open_study(key), edits.duplicate(open_study(key))
    with pytest.raises(sp.DataError, match="already called “Albumin”"):
        edits.set_label(study, "bili", words=" albumin")
    with pytest.raises(sp.DataError, match="already reads"):
        edits.word_code(study, "trt", 1, "PLACEBO")
    with pytest.raises(sp.DataError, match="Another study"):
        edits.rename(open_study(other), study.record.name.upper())
    assert open_study(key).record == study.record

    edits.rename(study, "Trial")
    store.delete(key)
    edits.rename(open_study(other), "Trial")
    store.restore(key)
    assert {entry.title for entry in store.entries()} == {"Trial", "Trial (2)"}


def test_a_label_that_a_file_gives_to_two_columns_gains_their_names():
    labels = told_apart({"a": sp.Label("Size"), "b": sp.Label("size"), "c": sp.Label("Age")}, ["a", "b", "c", "d"])
    assert [label.text for label in labels.values()] == ["Size (a)", "size (b)", "Age"]


def test_undoing_puts_a_group_and_a_condition_back_in_their_places(key):
    def undo(done):
        return getattr(undoing, done.undo["action"].rpartition(".")[2]).run(State(study=key), **done.undo["arguments"])

    conditions = [sp.Condition("age", ">", 40), sp.Condition("sex", "=", "Female")]
    edits.restrict_further(open_study(key), conditions)
    for name in ("First", "Second"):
        edits.save_group(open_study(key), name, sp.NodeGroup(node="root"))
    study = open_study(key)
    forgotten = undoing.undoable({"study": edits.forget_group(study, "First")}, "Forgot.", study, "groups", "First")
    lifted = undoing.lifted(open_study(key), conditions[0])
    assert open_study(key).cohort.n_patients == 276
    assert undo(lifted) == undo(forgotten) == {"study": key}
    assert open_study(key).record.edition == study.record.edition

    edits.save_group(open_study(key), "First", sp.LevelGroups(column="sex"))
    undo(undo(forgotten))  # the first undo replaces newer work, so it can be undone in turn
    assert open_study(key).record.groups["First"].column == "sex"
