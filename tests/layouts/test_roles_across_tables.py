"""A table of outcomes beside tables of measurements, with one header in two roles."""

import numpy as np
import pandas as pd
import pytest

import survpath as sp

ENDS = 400 + 7 * np.arange(60)


def loaded(folder, measured_at, spans=True):
    random, patients = np.random.default_rng(0), np.arange(100, 160)
    outcomes = pd.DataFrame({"id": patients, "start": ENDS - 150, "day": ENDS, "status": (patients % 3 > 0) * 1})
    earlier = outcomes.assign(start=0, day=ENDS - 150, status=0)
    outcomes = pd.concat([earlier, outcomes]).sort_values(["id", "day"]) if spans else outcomes.drop(columns="start")
    outcomes.to_csv(folder / "outcomes.csv", index=False)
    for name in ("size", "weight"):
        measured = {"id": patients.repeat(3), measured_at: [0, 90, 180] * 60, name: random.normal(60, 9, 180)}
        pd.DataFrame(measured).to_csv(folder / f"{name}s.csv", index=False)
    return sp.load(folder, id="id", visit="day", time="day", event="status", unit="days", visit_unit="days")


def test_the_end_of_a_row_cannot_be_the_visit_too(tmp_path):
    with pytest.raises(sp.DataError, match="Column 'day' is named as visit and time"):
        loaded(tmp_path, "scan day")


@pytest.mark.parametrize("spans", [True, False])
def test_follow_up_does_not_end_at_the_last_measurement_that_is_headed_alike(tmp_path, spans):
    cohort = loaded(tmp_path, "day", spans)
    assert (list(cohort.variables), cohort.day.tolist(), cohort.n_events) == (["size", "weight"], [0, 90, 180] * 60, 40)
    assert cohort.time[::3].tolist() == ENDS.tolist()
