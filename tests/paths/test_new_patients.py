"""Prediction for a DataFrame of patients who have no outcome yet."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from tests.generate import load, one_visit_each, visits, without_outcome

RELEASED = Path(__file__).parent / "released"


@pytest.fixture(scope="module", params=[sp.SurvivalPath, sp.RiskMap])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def model(kind, simulated):
    return kind(slices=3).fit(simulated)


@pytest.fixture(scope="module")
def saved(model):
    return sp.load_map(model.freeze().to_json())


def first_visits(cohort, count=40):
    return cohort.variables.iloc[cohort.first_row[:count]]


@pytest.mark.parametrize("start", [None, sp.Condition("stage", "in", ["II", "III"])])
def test_visits_in_any_order_are_placed_as_a_cohorts_are(kind, start):
    model = kind(slices=4).fit(load(visits(1, patients=300)), start)
    other = load(visits(2, patients=60))
    table = without_outcome(other).sample(frac=1, random_state=0)
    for each in (model, sp.load_map(model.freeze().to_json())):
        assert each.predict(table).equals(model.predict(other))


def test_without_ids_each_row_is_a_patient_at_their_first_visit(model, simulated):
    table = first_visits(simulated).set_axis([f"bed {40 - n}" for n in range(40)])
    expected = model.predict(simulated).query("slice == 1").head(40).reset_index(drop=True)
    assert model.predict(table).equals(expected.assign(id=table.index))
    assert model.predict(table.assign(day=0)).equals(model.predict(table))


def test_a_saved_map_reads_labels_and_words(model, saved, simulated):
    table = first_visits(simulated)
    worded = table.rename(columns=lambda name: simulated.label(name).text.upper())
    worded["LARGEST LESION"] = worded["LARGEST LESION"].map("{:g} mm".format)
    worded["VASCULAR INVASION"] = worded["VASCULAR INVASION"].map({0: "No", 1: "Yes"})
    assert saved.predict(worded).equals(model.predict(table))


def test_dates_time_the_visits_under_the_cohorts_own_header(kind):
    table = visits(1, patients=200)
    table["Seen"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(table.pop("day"), "D")
    cohort = sp.load(table, id="id", visit="Seen", time="left", event="died", time_from="visit")
    model = kind(slices=3).fit(cohort)
    assert model.predict(table.drop(columns=["left", "died"])).equals(model.predict(cohort))


def test_a_row_with_no_value_still_gets_its_answer(model, simulated):
    table = first_visits(simulated, 3).reset_index(drop=True)
    table.loc[1] = np.nan
    assert model.predict(table)["id"].tolist() == [0, 1, 2]


def test_a_personalised_map_may_start_at_a_treatment(kind, simulated):
    model = kind(slices=2).fit(simulated, sp.Condition("Resection", "=", 1))
    assert model.predict(without_outcome(simulated)).equals(model.predict(simulated))


def test_a_map_with_no_variable_places_anyone(kind):
    model = kind().fit(load(one_visit_each(np.arange(1, 41) * 20, [1] * 40, x=[0, 1] * 20)))
    assert model.freeze().variables == []
    assert model.predict(pd.DataFrame({"x": [0, 1]}))["placed"].tolist() == [True, True]


@pytest.mark.parametrize("name", ["paths", "risk"])
def test_a_map_saved_in_version_1_reads_columns_by_name(name, pbc):
    frozen = sp.load_map(RELEASED / f"{name}.json")
    assert frozen.predict(without_outcome(pbc)).equals(frozen.predict(pbc))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="AFP"), "lacks 'AFP'"),
        (lambda table: table.assign(AFP="high"), r"'AFP'.*row 1"),
        (lambda table: table.assign(day=90), "Add a column called id"),
        (lambda table: table.assign(id=None), "Give every row an id"),
        (lambda table: table.iloc[:0], "no rows"),
    ],
)
def test_a_bad_table_is_refused_with_the_remedy(saved, simulated, change, message):
    with pytest.raises(sp.DataError, match=message):
        saved.predict(change(first_visits(simulated)))


def test_a_start_that_a_table_cannot_give_is_refused(kind, simulated):
    model = kind(slices=1).fit(simulated, sp.Condition("Date", ">", "2012-01-01"))
    with pytest.raises(sp.DataError, match="starts by 'Date'"):
        model.predict(first_visits(simulated))
