import numpy as np
import pytest

import survpath as sp
from survpath.compare.specs import parse_specs, specs_to_json

HIGH_AFP = sp.Condition("AFP", ">", 400)


def test_specs_survive_json():
    specs = [
        sp.NodeGroup(node="1A"),
        sp.FilterGroup(conditions=[HIGH_AFP, sp.Condition("site", "in", ["1", "None"])], slice=None),
        sp.LevelGroups(column="Resection", slice=2),
        sp.EveryoneElse(),
    ]
    assert parse_specs(specs_to_json(specs)) == specs


def test_everyone_else_is_the_rest_of_the_same_slice(model):
    rest, high = sp.groups_of(model, [sp.EveryoneElse(), sp.FilterGroup(conditions=[HIGH_AFP], slice=3)])
    assert (high.name, rest.name) == ("AFP > 400 ng/mL at month 6", "Everyone else at month 6")
    assert sorted([*rest.entries, *high.entries]) == model.slices.entries(3).tolist()
    assert (model.cohort.variables["AFP"].iloc[high.rows] > 400).all()
    assert sp.compare([high, rest]).clock == "the month 6 visit"


def test_a_filter_can_start_each_clock_when_it_is_first_met(model):
    first, rest = sp.groups_of(model, [sp.FilterGroup(conditions=[HIGH_AFP], slice=None), sp.EveryoneElse()])
    expected = model.annotated().dropna(subset="slice").query("AFP > 400").groupby("id")["time"].first()
    assert sorted(first.time) == sorted(expected)
    # Those who meet it later were still "everyone else" at the first visit.
    assert np.intersect1d(first.patients, rest.patients).size
    assert "different points" in sp.compare([first, rest]).overall.withheld


def test_levels_within_a_node(model):
    groups = sp.groups_of(model, [sp.LevelGroups(column="Resection", node="1A")])
    assert [group.name for group in groups] == ["1A · No resection", "1A · Resection"]
    assert sum(map(len, groups)) == len(model.node("1A").group)


@pytest.mark.parametrize(
    ("specs", "message"),
    [
        ("[{", "cannot be read"),
        ('[{"kind": "filter", "conditions": [{"column": "AFP", "operator": "~", "value": 1}]}]', "operator"),
        ('[{"kind": "filter", "conditions": [{}]}]', "cannot be read"),
        ([{"kind": "filter", "slice": 40}], "no slice 40"),
        ([{"kind": "levels", "column": "AFP"}], "at most 8"),
        ([{"kind": "levels", "column": "x"}], "no column 'x'"),
        (["99Z"], "no node"),
    ],
)
def test_bad_specs(model, specs, message):
    with pytest.raises(sp.DataError, match=message):
        sp.groups_of(model, specs)
