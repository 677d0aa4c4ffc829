"""An outcome is set against the other columns, and whatever stays in doubt is asked."""

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.cohort.intake import DataFile, Options
from tests.layouts.invented import differences, invent, load

TRUTH = invent(1, n=150)
PATIENTS = TRUTH.patients
DIED, END = PATIENTS["died"], PATIENTS["start"] + pd.to_timedelta(PATIENTS["days"], "D")
UNDATED = DIED & (PATIENTS.index % 5 == 0)
BY_DATES = {"time": None, "event": None, "death_date": "gone", "last_contact": "seen"}


def asked(option, options=None, **columns):
    with pytest.raises(sp.Ambiguity) as raised:
        load(TRUTH, options, **columns)
    assert raised.value.option == option
    return {choice.text: choice.value for choice in raised.value.choices}


def test_the_judge_of_these_tests_sees_a_wrong_cohort():
    assert differences(load(TRUTH), TRUTH) == []
    assert differences(load(TRUTH, {"unit": "weeks", "time_from": "first_visit"}), TRUTH)
    assert differences(load(TRUTH, {"event_value": 0, "variables": ["marker", "size", "age"]}), TRUTH)


@pytest.mark.parametrize("codes", [("Dead", "Alive"), ("kuollut", "elossa")])
def test_deaths_without_a_date_are_not_taken_for_survivors(codes):
    columns = {"gone": END.where(DIED & ~UNDATED), "seen": END, "died": np.where(DIED, *codes)}
    offered = asked("trust", BY_DATES, **columns)
    assert list(offered) == [f"Go by died: {DIED.sum()} deaths", f"Go by gone: {(DIED & ~UNDATED).sum()} deaths"]
    answered = BY_DATES | {"trust": "died", "event_value": codes[0]}
    assert differences(load(TRUTH, answered, **columns), TRUTH) == []
    assert load(TRUTH, BY_DATES | {"trust": "gone"}, **columns).n_events == (DIED & ~UNDATED).sum()


def test_a_status_that_was_not_kept_up_yields_to_the_date_of_death():
    columns = {"died": DIED & ~UNDATED, "days": PATIENTS["days"] - 4 * UNDATED, "Date of death": END.where(DIED)}
    assert ["Date of death"] in asked("trust", **columns).values()
    assert differences(load(TRUTH, {"trust": "date of death"}, **columns), TRUTH, within=0) == []


def test_two_columns_that_each_miss_some_deaths():
    columns = {"died": DIED & ~UNDATED, "Deceased": DIED & (PATIENTS.index % 5 != 1)}
    assert asked("trust", **columns)[f"Count a death if either has it: {DIED.sum()} deaths"] == ["any death"]
    assert differences(load(TRUTH, {"trust": "any death"}, **columns), TRUTH) == []


def test_one_closing_date_does_not_have_everybody_die():
    options = BY_DATES | {"last_contact": None}
    columns = {"gone": END, "died": np.where(DIED, "x", "y")}
    assert asked("trust", options, **columns) == {"No: died says who died": ["died"], "Yes, all died": ["gone"]}
    assert differences(load(TRUTH, options | {"trust": "died", "event_value": "x"}, **columns), TRUTH) == []


def test_a_later_last_contact_is_a_question():
    columns = {"Last contact": END + pd.Timedelta(200, "D")}
    assert list(asked("trust", **columns).values()) == [["days"], ["Last contact"]]
    cohort = load(TRUTH, {"trust": "Last contact"}, **columns)
    assert cohort.time[cohort.first_row[:-1]].sum() == PATIENTS["days"].sum() + 200 * (~DIED).sum()


def test_columns_that_agree_or_ask_something_else_raise_no_question():
    columns = {
        "Vital status": np.where(DIED, "Dead", "Alive"),
        "Date of death": END.where(DIED),
        "Last seen": END - pd.to_timedelta(100 * DIED, "D"),
        "Died within 90 days": DIED & (PATIENTS["days"] < 90),
        "Last chemotherapy": END - pd.Timedelta(150, "D"),
    }
    assert differences(load(TRUTH, **columns), TRUTH) == []


def test_time_from_a_date_beside_the_visits():
    wait = PATIENTS.index.to_numpy() % 40
    columns = {"days": PATIENTS["days"] + wait, "Toteamispäivä": PATIENTS["start"] - pd.to_timedelta(wait, "D")}
    assert list(asked("time_from", **columns).values()) == ["Toteamispäivä", "first_visit"]
    assert differences(load(TRUTH, {"time_from": "Toteamispäivä"}, **columns), TRUTH) == []


def test_months_without_a_unit_are_not_taken_for_days():
    frame = PATIENTS.assign(os=PATIENTS["days"] / 30.4375)[["os", "died", "age"]]
    with pytest.raises(sp.Ambiguity, match="few for days"):
        sp.load(frame, time="os", event="died")
    rows = TRUTH.rows.assign(t=TRUTH.rows["day"] / 30.4375)[["id", "t", "days", "died", "marker"]]
    with pytest.raises(sp.Ambiguity, match="span little of the follow-up"):
        sp.load(rows, id="id", visit="t", time="days", event="died")


def test_an_event_after_which_patients_return_is_no_death():
    earlier = np.where(DIED, np.maximum(PATIENTS["days"] // 3, 10), PATIENTS["days"])
    offered = asked("endpoint_kind", days=earlier)
    cohort = load(TRUTH, {"endpoint_kind": offered["Progression or death"]}, days=earlier)
    assert (cohort.n_patients, cohort.n_events, cohort.endpoint.free) == (150, DIED.sum(), "progression-free")
    assert np.array_equal(cohort.time[cohort.first_row[:-1]], earlier)


@pytest.mark.parametrize("header", ["Potilas", "x"])
def test_rows_are_not_taken_for_patients_while_a_column_repeats_like_an_id(header):
    rows = TRUTH.rows[["marker", "id", "days", "died"]].rename(columns={"id": header})
    with pytest.raises(sp.Ambiguity) as raised:
        sp.load(rows, time="days", event="died")
    assert [choice.value for choice in raised.value.choices] == [header, "each_row"]
    assert sp.load(rows, id="each_row", time="days", event="died").n_patients == len(rows)


def test_leaving_out_says_whom_it_removes_and_offers_to_keep_them():
    rows = TRUTH.rows[["id", "date", "marker", "size", "age", "days", "died"]]
    dead = rows[rows["died"]].drop_duplicates("id").head(12)
    late = dead.assign(date=dead["date"] + pd.to_timedelta(dead["days"] + 9, "D"))
    file, options = DataFile(pd.concat([rows, late], ignore_index=True)), Options("id", "date", "days", "died")
    with pytest.raises(sp.Contradictions, match=r"removes 12 of 150 patients\. Of them, 12 died") as raised:
        file.load(options)
    assert raised.value.would_bias
    [remedy] = raised.value.remedies
    loaded = file.load(options.updated(**{remedy.option: remedy.value}))
    assert differences(loaded.cohort, TRUTH) == []
    assert loaded.account.left_out()["row"].tolist() == list(range(len(rows), len(rows) + 12))


def in_months():
    rows = TRUTH.rows[["id", "date", "marker", "died"]]
    return rows.assign(survival=(TRUTH.rows["days"] / 30.4375).round(2))


@pytest.mark.parametrize("way_on", [{}, {"late_rows": "leave_out"}, {"contradictions": "leave_out"}])
def test_no_way_past_contradictions_lets_months_pass_for_days(way_on):
    with pytest.raises(sp.Ambiguity, match="would fit as months"):
        sp.load(in_months(), id="id", visit="date", time="survival", event="died", **way_on)


def test_a_wrong_unit_that_was_chosen_is_named_as_the_likely_cause():
    with pytest.raises(sp.Contradictions, match="would fit as months"):
        sp.load(in_months(), id="id", visit="date", time="survival", event="died", unit="days")


def test_a_flag_of_censoring_under_any_header_is_a_question():
    frame = PATIENTS.assign(flag=(~DIED).astype(int))[["days", "flag", "age"]]
    with pytest.raises(sp.Ambiguity, match="like a flag of censoring"):
        sp.load(frame, time="days", event="flag")
    assert sp.load(frame, time="days", event="flag", event_value=0).n_events == DIED.sum()
    assert sp.load(frame.assign(flag=1 - frame["flag"]), time="days", event="flag").n_events == DIED.sum()
