"""Rows that only record the end of follow-up.

Many exports add one on the day of death. Taken for a visit, it would put a patient in a slice because they died, with
no time left and no treatment.
"""

import numpy as np
import pandas as pd

from survpath.cohort.assembling.columns import is_finely_measured
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import latest_known
from survpath.cohort.endpoint import CENSORED
from survpath.cohort.visit_intervals import intervals
from survpath.stats.arrays import Bools, Floats
from survpath.stats.times import DAYS_PER, recorded_step

_SAME_DAY = 1.0  # a time of day, or counting the first day, leaves up to this much follow-up
_FEWEST_ROWS, _COMMON, _TIMES_CHANCE = 10, 0.25, 2.5  # for rows on the day of death to be the rule
_A_HABIT = 0.01  # of the patients; fewer empty rows are visits that happened to fall on the last day
_RARE_REPEAT = 0.01  # of ordinary visits, the share that may repeat every value of the visit before


def closing_rows(cohort: Cohort) -> Bools:
    """The rows at the end of a patient's follow-up, after their first, that are there because it ended."""
    # Follow-up in whole months may run on for up to a month after the row.
    within = max(_SAME_DAY, min(recorded_step(cohort.time[cohort.first_row[:-1]]), DAYS_PER["months"]))
    is_last = np.zeros(len(cohort.day), np.bool_)
    is_last[cohort.first_row[1:] - 1] = True
    at_end = (cohort.day > 0) & np.where(is_last, cohort.time <= within, cohort.time <= _SAME_DAY)
    if not at_end.any():
        return at_end
    closing = at_end & _unmeasured(cohort, at_end)
    if closing.sum() < _A_HABIT * cohort.n_patients:
        closing[:] = False
    ended = is_last & (cohort.visits["cause"] != CENSORED).to_numpy()
    if _too_many_for_chance(cohort, at_end[ended], within):
        closing |= at_end & ended
    return np.asarray(closing & ~_treatment_begins(cohort) if closing.any() else closing)


def _too_many_for_chance(cohort: Cohort, has_row_at_death: Bools, within: float) -> bool:
    """Whether the export gives deaths a row of their own, whatever it fills that row with."""
    if has_row_at_death.sum() < _FEWEST_ROWS or has_row_at_death.mean() <= _COMMON:
        return False
    by_chance = within / np.median(intervals(cohort))
    return bool(has_row_at_death.mean() > _TIMES_CHANCE * by_chance)


def _unmeasured(cohort: Cohort, at_end: Bools) -> Bools:
    empty, repeated, zeroed = np.ones((3, len(at_end)), np.bool_)
    # A fine measurement soonest shows that the rows are real visits.
    for _, column in sorted(cohort.variables.items(), key=lambda named: not is_finely_measured(named[1])):
        if (at_end & (empty | repeated | zeroed)).sum() < _A_HABIT * cohort.n_patients:
            return np.zeros(len(at_end), np.bool_)
        values = _as_numbers(column)
        before = _before(cohort, values)
        changed = ~np.isnan(values) & (values != before)
        # A fact such as sex, an age worked out from the date or a visit's number stands there without being measured.
        is_counter = (values - before == 1)[cohort.day > 0].all()
        if (changed & ~np.isnan(before)).any() and not is_counter and not _counts_years(cohort, values):
            empty &= np.isnan(values)
            repeated &= ~changed
            zeroed &= np.nan_to_num(values) == 0
    # Values carried forward, or zeros, are no measurement. They can be told from one only if real visits are never so.
    ordinary = (cohort.day > 0) & ~at_end & ~empty
    fillers = [rows for rows in (repeated, zeroed) if ordinary.any() and rows[ordinary].mean() < _RARE_REPEAT]
    return np.asarray(np.logical_or.reduce([empty, *fillers]))


def _as_numbers(column: pd.Series) -> Floats:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.where(column.isna(), np.nan, column.cat.codes)
    return np.asarray(column, np.float64)


def _before(cohort: Cohort, values: Floats) -> Floats:
    """The patient's latest value at an earlier row."""
    before = np.roll(latest_known(cohort, values), 1)
    before[cohort.first_row[:-1]] = np.nan
    return before


def _counts_years(cohort: Cohort, values: Floats) -> bool:
    at_start = values - cohort.day / DAYS_PER["years"]
    drift = np.abs(at_start - at_start[cohort.first_row[cohort.patient]])
    return bool(np.nanmax(values) > 1 and np.isfinite(drift).any() and np.nanmax(drift) < 1)


def _treatment_begins(cohort: Cohort) -> Bools:
    """A flag or dose that rises. A category's levels do not say which of them is no treatment."""
    begins = np.zeros(len(cohort.day), np.bool_)
    for _, column in cohort.treatments.select_dtypes("number").items():
        values = _as_numbers(column)
        begins |= values > np.nan_to_num(_before(cohort, values))
    return begins
