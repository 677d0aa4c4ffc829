"""The calendar: which years share a level, and when a patient was first seen."""

import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.patient import time_column
from survpath.cohort.reading.dates import date_readings, looks_like_dates
from survpath.cohort.reading.table import from_frame
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Floats, Ints

Date = str | datetime.date
_EVENTS_A_LEVEL = 30  # patients
_MOST_LEVELS = 30


class Years(NamedTuple):
    """The average date of the visits in each run of years that shares a level, and the latest run's first and last."""

    knots: tuple[float, ...] = ()
    latest: tuple[int, int] | None = None


def learn_years(dates: Floats, ended: Bools, patient: Ints) -> Years:
    """From the latest year back, years are joined until enough of the patients seen in them have had an event."""
    if np.isnan(dates).any():
        return Years()
    year = year_of(dates)
    enough = max(_EVENTS_A_LEVEL, len(np.unique(patient[ended])) // _MOST_LEVELS)
    runs, last = [], int(year.max())
    for first in np.unique(year)[::-1].tolist():
        if len(np.unique(patient[ended & (first <= year) & (year <= last)])) >= enough:
            runs.append((first, last))
            last = first - 1
    if len(runs) < 2:
        return Years((), (int(year.min()), int(year.max())))
    knots = [float(dates[(first <= year) & (year <= last)].mean()) for first, last in reversed(runs)]
    return Years(tuple(knots), runs[0])


def year_of(dates: Floats) -> Ints:
    """Of days since 1970."""
    return np.asarray(dates.astype(np.int64).astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64) + 1970)


def day_number(date: Date) -> float:
    """Days since 1970."""
    try:
        return float((pd.Timestamp(date).tz_localize(None) - pd.Timestamp(0)).days)
    except (ValueError, TypeError, OverflowError):
        raise DataError("The date of the first visit cannot be read. Write it like 2019-03-25.") from None


def first_dates(cohort: Cohort, frame: pd.DataFrame, ids: np.ndarray) -> Floats | None:
    """Each patient's first visit in days since 1970, in the order of their ids, if a table dates its rows."""
    table = from_frame(frame.assign(**{"#": 1}))  # so that no row is dropped as blank
    header = time_column(cohort, table)
    if header is None or not looks_like_dates(table.cells[header]):
        return None
    dates = next(iter(date_readings(table.fresh(), header, None).values()))
    days = ((dates - pd.Timestamp(0)) / pd.Timedelta(1, "D")).to_numpy(np.float64)
    return np.asarray(pd.Series(days).groupby(ids).min(), np.float64)
