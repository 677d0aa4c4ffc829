"""Cut each patient's visits into time slices."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from survpath.cohort.cohort import Cohort
from survpath.stats.arrays import Bools, Floats, Ints, kernel
from survpath.stats.times import SAME_TIME, merge_close_times

Gaps = Literal["stop", "carry", "rejoin"]


class Passes(NamedTuple):
    """The windows that patients missed while still followed. They are numbered on from the last entry.

    Attributes
    ----------
    row, number
        The patient's latest visit by the window's end, and the slice; shape (passes,).
    after
        The patient's entry or pass in the next slice, or -1; shape (entries + passes,).
    """

    row: Ints
    number: Ints
    after: Ints


@dataclass(frozen=True, eq=False)
class Slices:
    """One entry for each patient in each slice, sorted by slice and then by time; every array has shape (entries,).

    Attributes
    ----------
    row
        The cohort's row that gives the entry its values.
    number
        The slice, from 1.
    day, time
        When the entry's clock starts, since the first visit, and the days left from then.
    carried
        No visit fell in the window: the patient entered at its end with their latest values.
    next_window_end
        The day on which the patient's next window closes.
    following
        The patient's entry in the next slice, or -1.
    passes
        Only where patients rejoin after a missed window.
    """

    cohort: Cohort
    row: Ints
    number: Ints
    day: Floats
    time: Floats
    event: Bools
    carried: Bools
    next_window_end: Floats
    following: Ints
    passes: Passes | None = None

    @cached_property
    def rejoined(self) -> Bools:
        """Whether the patient missed the window before this one, and so was in no entry of that slice."""
        rejoined = self.number > 1
        rejoined[self.following[self.following >= 0]] = False
        return rejoined

    @cached_property
    def steps(self) -> Passes:
        """The entries and then the passes: every step that takes a patient through a fork."""
        if self.passes is None:
            return Passes(self.row, self.number, self.following)
        row, number, after = self.passes
        return Passes(np.append(self.row, row), np.append(self.number, number), after)

    @property
    def sizes(self) -> list[int]:
        """The patients in each slice, from slice 1."""
        return list(np.bincount(self.number)[1:].tolist())

    @property
    def by_patient(self) -> Ints:
        """The entries by patient and then by slice, which is the order of a map's predictions."""
        return np.lexsort((self.number, self.cohort.patient[self.row]))

    def entries(self, number: int) -> Ints:
        """The entries of one slice."""
        return np.arange(*self.number.searchsorted([number, number + 1]))


def windows(period: float, slices: int, window: tuple[float, float]) -> tuple[Floats, Floats]:
    """The days on which each slice's window opens and closes."""
    due = np.arange(slices, dtype=np.float64)
    return (due - window[0]) * period, (due + window[1]) * period


def slice_visits(cohort: Cohort, period: float, slices: int, window: tuple[float, float], gaps: Gaps) -> Slices:
    """Slice 1 is the first visit; slice k+1 the earliest unused one between k − left and k + right periods."""
    walked = every_step(cohort, period, slices, window, gaps)
    return with_passes(walked) if gaps == "rejoin" else walked


def every_step(cohort: Cohort, period: float, slices: int, window: tuple[float, float], gaps: Gaps) -> Slices:
    """As `slice_visits`, but with "rejoin" a missed window is still a carried entry."""
    opens, closes = windows(period, slices + 1, window)
    # Counting first keeps the memory to what the entries need.
    arguments = cohort.first_row, cohort.day, cohort.time, opens[:slices], closes[:slices], gaps != "stop"
    count = _walk_visits(*arguments, np.empty((0, 3), np.int64))
    found = np.empty((count, 3), np.int64)
    _walk_visits(*arguments, found)
    row, number, carried = found[:, 0], found[:, 1], found[:, 2].astype(np.bool_)

    day = np.where(carried, closes[number - 1], cohort.day[row])
    time = cohort.time[row]
    if gaps == "carry" and carried.any():
        time = merge_close_times(np.maximum(time - (day - cohort.day[row]), 0.0))
    return arrange(cohort, row, number, day, time, carried, closes[number])


def with_passes(walked: Slices) -> Slices:
    """The carried entries become passes, so that only real visits are counted."""
    seen, missed = np.flatnonzero(~walked.carried), np.flatnonzero(walked.carried)
    order = np.append(seen, missed)
    position = np.full(len(order) + 1, -1)  # the last keeps -1 as it is
    position[order] = np.arange(len(order))
    after = position[walked.following[order]]
    following = after[: len(seen)]
    return Slices(
        walked.cohort,
        walked.row[seen],
        walked.number[seen],
        walked.day[seen],
        walked.time[seen],
        walked.event[seen],
        walked.carried[seen],
        walked.next_window_end[seen],
        np.where(following < len(seen), following, -1),
        Passes(walked.row[missed], walked.number[missed], after),
    )


def arrange(
    cohort: Cohort, row: Ints, number: Ints, day: Floats, time: Floats, carried: Bools, next_window_end: Floats
) -> Slices:
    """Sort and link entries that are given patient by patient, each patient's from slice 1 on."""
    # The order of np.lexsort((time, number)), but from NumPy's unstable sorts, which are several times as fast.
    distinct, rank = np.unique(time, return_inverse=True)
    key = number * len(distinct) + rank
    key_and_position = key * len(time) + np.arange(len(time))
    order = np.sort(key_and_position) % max(len(time), 1)
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    following = np.full(len(order), -1)
    following[:-1] = np.where(number[1:] > 1, position[1:], -1)
    row = row[order]
    return Slices(
        cohort,
        row,
        number[order],
        day[order],
        time[order],
        cohort.event[row],
        carried[order],
        next_window_end[order],
        following[order],
    )


@kernel
def _walk_visits(
    first_row: Ints, day: Floats, time: Floats, opens: Floats, closes: Floats, carry: bool, found: Ints
) -> int:
    """Count the entries, and write each one's row, slice and carried flag to `found` if it has room."""
    count = 0
    for patient in range(len(first_row) - 1):
        unused, end = first_row[patient], first_row[patient + 1]
        for k in range(len(opens)):
            while unused < end and day[unused] < opens[k] - SAME_TIME:
                unused += 1
            seen = unused < end and day[unused] <= closes[k] + SAME_TIME
            if seen:
                unused += 1
            elif not (carry and day[unused - 1] + time[unused - 1] >= closes[k] - SAME_TIME):
                break
            if count < len(found):
                found[count, 0], found[count, 1], found[count, 2] = unused - 1, k + 1, not seen
            count += 1
    return count
