"""What the files of real trials hold: bands, a second clock, and rows that start and stop beside the measurements."""

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.cohort.usual_horizon import suggested_horizon
from tests.generate import load, one_visit_each, visits


@pytest.mark.parametrize(
    "levels",
    [
        ["<60 years", "60-69 years", ">69 years"],
        ["≤5", "5 to 10", "10–100", "100+", "Not done yet"],
        ["0", "1-3", "4-9", ">=10"],
        ["10 Gy", "5 FU", "Surgery"],
    ],
)
def test_bands_go_from_the_lowest_up_and_other_levels_by_the_alphabet(levels):
    cohort = load(one_visit_each(np.arange(60) + 1.0, np.arange(60) % 7 > 2, band=np.resize(levels[::-1], 60)))
    assert cohort.variables["band"].cat.categories.tolist() == levels


def test_a_copy_of_the_visits_time_is_a_variable_only_if_named():
    table = visits(1).assign(opened=lambda table: table["day"])
    cohort = load(table)
    assert "opened" not in cohort.variables
    assert "'opened' repeats 'day', so it is not a variable." in cohort.notes
    assert "opened" in load(table, variables=["opened", "size"]).variables


def test_the_columns_of_a_table_that_only_gives_the_outcome_are_accounted_for():
    rng, spells, sizes = np.random.default_rng(0), [], []
    for id in range(60):
        ends = np.cumsum(rng.integers(40, 200, 1 + id % 3)).tolist()
        for start, stop in zip([0, *ends], ends, strict=False):
            is_last = stop == ends[-1]
            spells.append([id, start, stop, int(not is_last), int(is_last and id % 4 > 0)])
        sizes += [[id, day, rng.normal(5)] for day in range(0, ends[-1], 30)]
    tables = {
        "spells": pd.DataFrame(spells, columns=["id", "start", "stop", "lesions", "died"]),
        "sizes": pd.DataFrame(sizes, columns=["id", "day", "size"]),
    }
    cohort = sp.load(tables, id="id", visit="start", time="stop", event="died", unit="days", visit_unit="days")
    assert list(cohort.variables) == ["size"]
    assert "Did not use 'lesions' of 'spells': how a row ended was not known at its start." in cohort.notes


@pytest.mark.parametrize(
    ("dead_a_year", "followed", "horizon"),
    [(20, 3000, 365), (3, 3000, 730), (1, 3000, 1826), (1, 1200, 1096), (1, 200, 365)],
)
def test_the_horizon_is_longer_while_nearly_all_live_and_most_were_followed(dead_a_year, followed, horizon):
    death = 365 * (np.arange(100) + 0.5) / dead_a_year
    table = one_visit_each(np.minimum(death, followed), death <= followed, size=np.arange(100) % 9)
    assert suggested_horizon(load(table, event_value=1)) == horizon
