"""From an address to the typed state, and what the pages make of it."""

from dataclasses import fields, replace

import pandas as pd
import pytest

import survpath as sp
from components.forms import treatment_timing
from components.runtime.state import State, read_state
from components.state.maps import MAP_PARAMS, map_of
from components.state.questions import group_specs, opening_treatment
from components.state.validations import cross_job
from pages.compare_parts.group_form import remove_all
from survpath.errors import DataError
from survpath.workspace.studies import open_study

RESPELT = {"draw": "seed", "node": "nodes", "present": "presented_slice", "from": "first_row", "tour": "tour_step"}
NAMES = {field.name for field in fields(State)}


def test_parameters_keep_their_spelling():
    state = read_state({"draw": 7, "seed": 8, "node": "1A,1B,1A", "present": 0, "from": 25, "length": "last"})
    assert (state.seed, state.nodes, state.presented_slice) == (7, ("1A", "1B"), 0)
    assert (state.first_row, state.length_check) == (25, "last")


def test_compare_opens_on_the_first_fork_unless_a_node_is_selected(pbc):
    def opening(model, **address):
        return [model.node(spec.node).name for spec in group_specs(model, read_state(address))]

    later = (pbc.day > 0) * (pbc.variables["bili"] > 2) * 1.0  # the same in everyone at the first visit
    model = sp.SurvivalPath(365, 3, 1826).fit(replace(pbc, variables=pd.DataFrame({"later": later})))
    assert opening(model) == opening(model, node="9Z") == ["2A", "2B"]
    assert opening(model, node="1A") == ["1A"]
    assert opening(sp.SurvivalPath(365, 1, 1826).fit(model.cohort)) == ["1A"]


def test_every_setting_of_the_map_has_a_field():
    assert set(MAP_PARAMS) <= NAMES


@pytest.mark.parametrize("value", ["text", -1.5, True, ["a", "a"], [{"a": None}], {"a": 1}])
def test_any_value_can_be_read_and_none_reaches_the_context(value):
    state = read_state(dict.fromkeys([*NAMES, *RESPELT, "length"], value))
    assert (state.order, state.metric, state.length_check, state.model) == ("size", "harrell", "ranges", None)
    assert (state.forms, state.context) == ({}, State().context)


def test_a_bad_value_is_refused_in_words_where_it_is_used():
    with pytest.raises(DataError, match="The setting period cannot be 'soon'"):
        map_of(read_state({"study": "pbc", "period": "soon"}))
    with pytest.raises(DataError, match="The choice of seed cannot be -1"):
        cross_job(read_state({"study": "pbc", "draw": -1}))


def test_a_printed_state_holds_no_patient():
    state = read_state({"tab": {"name": "Lindqvist"}}, {"patient": {"name": "Lindqvist"}})
    assert state.tab["name"] == "Lindqvist" and "Lindqvist" not in repr(state)


@pytest.mark.parametrize(("levels", "opening"), [(["No", "Yes"], "Yes"), (["Placebo", "Zinc", "Placebo"], "Zinc")])
def test_the_treatments_page_opens_on_a_treatment_and_not_on_its_absence(levels, opening):
    table = pd.DataFrame({"id": range(60), "days": range(10, 70), "dead": [0, 1] * 30, "age": range(20, 80)})
    table["arm"] = levels * (60 // len(levels))
    cohort = sp.load(table, id="id", time="days", event="dead", unit="days", treatments=["arm"])
    assert opening_treatment(sp.SurvivalPath().fit(cohort)) == f"arm={opening}"


def test_an_answer_on_timing_can_be_undone(tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))
    done = treatment_timing.set_timing.run(State(study="pbc"), column="trt", value="settled")
    copy = done.changes["study"]
    assert open_study(copy).cohort.timing["trt"] == "settled"
    treatment_timing.put_timing_back.run(State(study=copy), **done.undo["arguments"])
    assert open_study(copy).cohort.timing["trt"] == "randomised"


def test_removing_all_groups_can_be_undone():
    chosen = {"groups": [{"kind": "node", "node": "1A"}], "reference": {"kind": "node", "node": "1A"}}
    done = remove_all.run(read_state(chosen))
    assert done.changes == {"groups": "none", "reference": None}
    assert done.undo["arguments"] == {"changes": chosen}
