"""Dated tables become visits, on cases worked on paper and against the rules for any rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import survpath as sp
from survpath.cohort.intake import DataFile, Options

START = pd.Timestamp("2020-01-01")
ROLES = {"id": "id", "death_date": "death", "last_contact": "seen"}
PATIENTS = pd.DataFrame({"id": ["a"], "diagnosis": START, "death": START + pd.Timedelta(500, "D"), "seen": pd.NaT})
TESTS = {"holds": "tests", "date": "date", "name": "test", "value": "value"}


def dated(rows, *columns):
    frame = pd.DataFrame(rows, columns=["date", *columns]).assign(id="a")
    return frame.assign(
        **{name: START + pd.to_timedelta(frame[name], "D") for name in ("date", "stop") if name in frame}
    )


def assembled(labs, drugs=None, **options):
    tables = {"Patients": PATIENTS, "Labs": dated(labs, *("test", "value", "unit")[: len(labs[0]) - 1])}
    layouts = {"Labs": TESTS}
    if drugs:
        tables["Drugs"], layouts["Drugs"] = dated(drugs, "stop", "drug"), {"holds": "treatments", "date": "date"}
    return DataFile(tables).load(Options.from_dict(ROLES | {"tables": layouts} | options))


def days(cohort):
    return (cohort.extras[cohort.date_column] - START).dt.days.tolist()


def test_a_visit_is_dated_by_its_last_row():
    labs = [(0, "AFP", 1), (3, "Size", 2), (90, "Size", 4), (96, "AFP", 3), (98, "AFP", 5), (200, "AFP", 6)]
    cohort = assembled(labs, tolerance=7).cohort
    assert days(cohort) == [3, 96, 98, 200]
    assert cohort.variables.fillna(0).to_dict("list") == {"AFP": [1, 3, 5, 6], "Size": [2, 4, 0, 0]}
    assert cohort.time.tolist() == [497, 404, 402, 300]
    assert days(assembled(labs, tolerance=0).cohort) == [0, 3, 90, 96, 98, 200]


@given(
    st.lists(st.tuples(st.integers(0, 120), st.sampled_from("xyz")), min_size=2, max_size=25, unique=True),
    st.integers(0, 30),
)
def test_no_value_is_used_before_its_day_and_none_is_lost(rows, tolerance):
    cohort = assembled([(day, test, day + 0.5) for day, test in rows], tolerance=tolerance).cohort
    measured = cohort.variables - 0.5
    age = measured.rsub(days(cohort), axis=0).stack(future_stack=True).dropna()
    assert age.between(0, tolerance).all()
    assert sorted((day, test) for test in measured for day in measured[test].dropna()) == sorted(rows)


def test_rows_before_the_origin_only_supply_baseline_values():
    labs = [(-200, "Size", 9), (-40, "AFP", 1), (-10, "AFP", 2), (60, "AFP", 3), (60, "Size", 4)]
    loaded = assembled(labs, origin="diagnosis")
    assert (days(loaded.cohort), loaded.cohort.time.tolist()) == ([0, 60], [500, 440])
    assert loaded.cohort.variables.fillna(0).to_dict("list") == {"Size": [0, 4], "AFP": [2, 3]}
    assert loaded.account.left_out()[["row", "why"]].to_numpy().tolist() == [
        [0, "Too long before the origin"],
        [1, "A later result of the same test stands for that visit"],
    ]
    assert assembled(labs, origin="diagnosis", look_back="1 year").cohort.variables["Size"].tolist() == [9, 4]


def test_a_treatment_is_never_marked_before_it_began():
    labs = [(day, "AFP", day) for day in (0, 90, 180, 270)]
    drugs = [(93, 93, "Resection"), (120, 200, "Sorafenib"), (400, 410, "TACE")]
    loaded = assembled(labs, drugs, tolerance=7)
    assert days(loaded.cohort) == [0, 93, 180, 270]
    assert loaded.cohort.treatments.to_dict("list") == {
        "Resection": [0, 1, 0, 0],
        "Sorafenib": [0, 0, 1, 0],
        "TACE": [0, 0, 0, 0],
    }
    assert loaded.account.left_out()["why"].tolist() == ["A treatment after the patient's last visit"]
    from_treatment = assembled(labs, drugs, tolerance=7, origin="first_treatment").cohort
    assert (days(from_treatment), from_treatment.variables["AFP"].tolist()) == ([93, 180, 270], [90, 180, 270])


def test_two_units_for_one_test_are_a_question():
    labs = [(0, "Bilirubin", 1.0, "mg/dL"), (90, "Bilirubin", 34.2, "µmol/L"), (180, "Bilirubin", 3.0, "mg/dl")]
    with pytest.raises(sp.Ambiguity, match="several units") as raised:
        assembled(labs)
    cohort = assembled(labs, test_units=raised.value.choices[0].value).cohort
    assert np.allclose(cohort.variables["Bilirubin"], [1, 2, 3], atol=0.001)
    assert cohort.label("Bilirubin").unit == "mg/dL"
    assert assembled(labs, test_units={"bilirubin": "apart"}).cohort.variables.count().tolist() == [2, 1]
