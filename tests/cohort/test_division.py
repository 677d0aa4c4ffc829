import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import survpath as sp

COLUMNS = {"id": "id", "visit": "date", "time": "left", "event": "died", "unit": "days", "time_from": "visit"}


def table_of(patients):
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 1500, patients), "D")
    first = pd.DataFrame({"id": np.arange(patients), "date": start, "left": rng.integers(200, 2000, patients)})
    first = first.assign(died=rng.integers(0, 2, patients), x=rng.normal(size=patients))
    first["site"] = np.resize(["A", "A", "B", "C"], patients)
    second = first.assign(date=first["date"] + pd.Timedelta(100, "D"), left=first["left"] - 100, x=first["x"] + 1)
    return pd.concat([first, second], ignore_index=True)


def load(table):
    return sp.load(table, **COLUMNS, variables=["x", "site"])


@pytest.fixture(scope="module")
def cohort():
    return load(table_of(120))


def ids(cohort):
    return set(cohort.visits["id"])


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([0.05, 0.1, 0.2]), min_size=1, max_size=4), st.integers(0, 2**32 - 1))
def test_random_sets_have_their_shares_and_everyone_once(cohort, shares, seed):
    sets = sp.divide(cohort, shares=shares, seed=seed)
    assert [test.n_patients for test in sets.tests.values()] == [round(120 * share) for share in shares]
    parts = [sets.derivation, *sets.tests.values()]
    assert sum(len(part.visits) for part in parts) == 240 and set().union(*map(ids, parts)) == ids(cohort)


def test_the_draw_follows_the_seed_and_not_the_rows(cohort):
    drawn = sp.divide(cohort, shares=0.3).membership
    assert drawn.equals(sp.divide(load(table_of(120).sample(frac=1, random_state=1)), shares=0.3).membership)
    assert not drawn.equals(sp.divide(cohort, shares=0.3, seed=1).membership)


def test_by_date_the_derivation_set_knows_nothing_from_the_first_cut_on(cohort):
    table, cut = table_of(120), pd.Timestamp("2017-01-01")
    sets = sp.divide(cohort, dates=["2017-01-01", "1 January 2018"], names=["2017", "Later"])
    first = table.iloc[:120].set_index(table["id"].iloc[:120].astype(str))
    expected = pd.cut(first["date"].dt.year, [0, 2016, 2017, 9999], labels=["Derivation set", "2017", "Later"])
    assert sets.membership.to_dict() == expected.to_dict()

    known = table[table["date"] < cut].assign(to_cut=lambda rows: (cut - rows["date"]).dt.days)
    known = known.assign(
        died=known["died"] * (known["left"] < known["to_cut"]), left=known[["left", "to_cut"]].min(axis=1)
    )
    assert sets.derivation.digest == load(known.drop(columns="to_cut")).digest
    whole = sp.divide(cohort, dates="2017-01-01", follow_up="whole")
    assert whole.derivation.digest == load(table[table["id"].isin(known["id"])]).digest
    assert "overlaps" in whole.design and "followed to 1 January 2017" in sets.caution


def test_by_a_column_the_first_visit_counts_and_no_model_sees_it():
    table = table_of(120)
    table.loc[120, "site"] = "B"  # patient 0 moves
    table.loc[2, "site"] = None  # patient 2's is known only later
    sets = sp.divide(load(table), column="site", tests="B", derivation="A")
    assert sets.sizes == {"Derivation set": 60, "Test set": 29, "In no set": 31}
    assert sets.membership[["0", "2", "3"]].tolist() == ["Derivation set", "In no set", "In no set"]
    assert list(sets.derivation.variables) == list(sets.tests["Test set"].variables) == ["x"]
    assert all(words in sets.design for words in ("changed later for 1 patient", "unknown at the first visit for 1"))
    assert sp.cohort_patient(sets.derivation, 3).n_patients == 1


def test_a_patient_keeps_their_set_under_every_endpoint():
    sets = sp.divide(sp.load("colon"), column="sex", tests="Male")
    other = sets.derivation.with_endpoint("Relapse-free survival").sets
    assert other.membership.equals(sets.membership)
    assert other.tests["Test set"].endpoint.name == "Relapse-free survival"
    assert other.tests["Test set"].n_events > sets.tests["Test set"].n_events


def test_a_part_of_a_derivation_set_no_longer_claims_its_counts(cohort):
    derivation = sp.divide(cohort, shares=0.3).derivation
    assert sp.restrict(derivation, sp.Condition("x", ">", 0)).sets is None
    with pytest.raises(sp.DataError, match="already a derivation set"):
        sp.divide(derivation, shares=0.3)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({}, "in one way"),
        ({"shares": 0.3, "dates": "2017-01-01"}, "in one way"),
        ({"shares": 30}, "shares cannot be 30"),
        ({"shares": [0.5, 0.5]}, "every patient"),
        ({"shares": 0.001}, "No patient would be in “Test set”"),
        ({"shares": [0.2, 0.2], "names": ["A", "a"]}, "own name"),
        ({"shares": 0.2, "names": ["A", "B"]}, "2 names for 1 set"),
        ({"dates": "soon"}, "Type a date"),
        ({"dates": ["2018-01-01", "2017-01-01"]}, "start later"),
        ({"dates": "1990-01-01"}, "does not divide them"),
        ({"column": "site"}, "which levels"),
        ({"column": "site", "tests": "Z"}, "no level “Z”"),
        ({"column": "site", "tests": ["B", ["B", "C"]]}, "in two sets"),
        ({"column": "site", "tests": [["A", "B", "C"]]}, "No patient would be in “Derivation set”"),
        ({"column": "x", "tests": 1}, "2 to 50"),
    ],
)
def test_a_bad_rule_is_named(cohort, rule, words):
    with pytest.raises(sp.DataError, match=words):
        sp.divide(cohort, **rule)


def test_the_cut_stops_every_endpoint():
    table = table_of(120).assign(free=lambda rows: rows["left"] - 50, progressed=1)
    further = {"Progression-free survival": {"time": "free", "event": "progressed"}}
    cohort = sp.load(table, **COLUMNS, variables=["x"], endpoints=further)
    derivation = sp.divide(cohort, dates="2017-01-01").derivation.with_endpoint("PFS")
    first = table.iloc[:120].assign(to_cut=lambda rows: (pd.Timestamp("2017-01-01") - rows["date"]).dt.days)
    first = first.query("to_cut > 0")
    assert derivation.time[derivation.first_row[:-1]].sum() == first[["free", "to_cut"]].min(axis=1).sum()
    assert derivation.n_events == (first["free"] < first["to_cut"]).sum() < len(first)
