import numpy as np
import pandas as pd
import pytest

from survpath.cohort.slices import slice_visits
from tests import generate
from tests.plain import PlainPath


def sliced(days, end=1000, window=(0.5, 0.5), gaps="stop", period=90):
    """One patient's entries: the day on which the clock starts, the days left, and the visit that gives the values."""
    table = pd.DataFrame({"id": "a", "day": days, "left": end - np.array(days), "died": 1, "x": np.arange(len(days))})
    cohort = generate.load(table)
    slices = slice_visits(cohort, period, 4, window, gaps)
    return list(zip(slices.day, slices.time, cohort.variables["x"][slices.row], strict=True))


@pytest.mark.parametrize(
    ("days", "used"),
    [
        ([0, 45, 225], [0, 45, 225]),
        ([0, 44, 136], [0]),
        ([0, 30, 50, 90, 180], [0, 50, 180]),
        ([0, 135], [0, 135]),
        ([0, 90, 135], [0, 90, 135]),
        ([0, 90, 270], [0, 90]),
        ([180, 0, 90, 360, 270], [0, 90, 180, 270]),
    ],
    ids=["both ends", "just outside", "earliest", "used once", "shared end", "gap", "unsorted and too many"],
)
def test_which_visits_are_used(days, used):
    assert [(day, time) for day, time, _ in sliced(days)] == [(day, 1000 - day) for day in used]


def test_same_day_visits_keep_their_order():
    assert [visit for *_, visit in sliced([0, 0, 135, 135])] == [0, 2, 3]


def test_a_window_end_is_met_despite_rounding_error():
    assert len(sliced([0, 0.1, 0.2, 0.3], period=0.1, window=(0, 0))) == 4


def test_carry_enters_at_the_windows_end_with_the_latest_visit_even_an_unused_one():
    assert sliced([0, 20, 200], gaps="carry") == [(0, 1000, 0), (135, 865, 1), (200, 800, 2), (315, 685, 2)]


@pytest.mark.parametrize(("end", "left"), [(134, [134]), (135, [135, 0]), (230, [230, 95, 5])])
def test_carry_needs_the_patient_at_risk_at_the_windows_end(end, left):
    assert [time for _, time, _ in sliced([0], end, gaps="carry")] == left


@pytest.mark.parametrize("gaps", ["stop", "carry"])
@pytest.mark.parametrize("window", [(0.5, 0.5), (0, 0), (0.25, 0.1), (1, 1), (0, 2.5)])
def test_agrees_with_the_plain_slicing(window, gaps):
    cohort = generate.load(generate.visits(0, patients=80))
    slices = slice_visits(cohort, 90, 6, window, gaps)
    expected = PlainPath(slices=6, window=window, gaps=gaps).slice_visits(cohort.visits)
    found = zip(slices.number, slices.time, slices.row, slices.event, strict=True)
    assert sorted(found) == sorted(expected[["slice", "time", "visit", "event"]].itertuples(index=False, name=None))
    assert all((np.diff(slices.time[slices.entries(k)]) >= 0).all() for k in range(1, 7))

    linked, patient = np.flatnonzero(slices.following >= 0), cohort.patient[slices.row]
    assert len(linked) == sum(slices.sizes[1:])
    assert np.array_equal(patient[slices.following[linked]], patient[linked])
    assert np.array_equal(slices.number[slices.following[linked]], slices.number[linked] + 1)
