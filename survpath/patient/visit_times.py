"""When a patient's visits were: the days or dates typed in a form, and the dates to show."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.entry_dates import date_of, entry_days
from survpath.cohort.patient import read_days, time_column
from survpath.cohort.patient_cells import CellReader
from survpath.cohort.reading.dates import date_readings, looks_like_dates
from survpath.cohort.reading.table import Table, as_text, from_frame
from survpath.cohort.sets import holder_of
from survpath.formatting import calendar_day
from survpath.prognosis.years import Date, day_number
from survpath.stats.arrays import Floats
from survpath.stats.times import merge_close_times

WHEN = "Day or date"
# Among a typed patient's extras. The model finds the first by itself.
DATE, AS_SHOWN = "(date)", "(date as shown)"
_PLAIN_DAY = re.compile(r"\d{1,5}(\.\d+)?")
_PLAIN_DATE = re.compile(r"(19|20)\d\d-\d\d-\d\d")


class Times(NamedTuple):
    """`day` counts from the earliest visit. `dates` has the columns `DATE` and `AS_SHOWN`, if dates were given."""

    day: Floats
    dates: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()


def read_times(cohort: Cohort, texts: Sequence[str], period: float) -> Times:
    """Of one patient's visits, in the order given. A refusal is a `CellError`."""
    if plain := _plainly_written(texts):
        return plain
    table = from_frame(pd.DataFrame({WHEN: list(texts), "#": 1}))  # the second column keeps a blank row
    day = read_days(cohort, CellReader(table, is_form=True), WHEN, np.zeros(len(texts), np.int64), period, None)
    return Times(day, dates_in(table, WHEN), tuple(table.notes))


def dates_in(table: Table, header: str) -> pd.DataFrame | None:
    """As in `Times`. Dates that may have the day or the month first are shown as they were written."""
    column = table.cells[header]
    if column.isna().all() or not looks_like_dates(column):
        return None
    first, *others = date_readings(table.fresh(), header, None).values()
    is_sure = all(first.equals(other) for other in others)
    shown = first.dt.strftime("%Y-%m-%d") if is_sure else column.astype(object).map(as_text)
    return pd.DataFrame({DATE: first.to_numpy(), AS_SHOWN: shown.to_numpy()})


def with_dates(cohort: Cohort, patient: Cohort, visits: pd.DataFrame) -> Cohort:
    """The patient who was read from this table, with its dates if it has any."""
    table = from_frame(visits)
    header = time_column(cohort, table)
    dates = None if header is None else dates_in(table, header)
    return patient if dates is None else replace(patient, extras=dates.sort_values(DATE, ignore_index=True))


def visit_dates(cohort: Cohort, patient: Cohort, first_visit: Date | None = None) -> tuple[str, ...]:
    """Each visit's date, such as "2019-03-25": as given, or else as the cohort has it for this id. Empty if undated."""
    if first_visit is None and AS_SHOWN in patient.extras:
        return tuple(patient.extras[AS_SHOWN])
    start = _entry_day(cohort, patient) if first_visit is None else day_number(first_visit)
    if start is None:
        return ()
    try:
        return tuple(date_of(round(start + day)).isoformat() for day in patient.day.tolist())
    except OverflowError:
        return ()


def date_in_words(shown: str) -> str:
    """Such as "25 March 2019". One that was left as it was written stays so."""
    if not _PLAIN_DATE.fullmatch(shown):
        return shown
    return calendar_day(date.fromisoformat(shown))


def visit_words(patient: Cohort, dates: tuple[str, ...], row: int) -> str:
    """Such as "Visit 3, 25 March 2019" or "Visit 3, day 180". `row` counts from 0, or from the end."""
    when = date_in_words(dates[row]) if dates else f"day {patient.day[row]:,.0f}"
    return f"Visit {row % len(patient.day) + 1}, {when}"


def held_out_start(cohort: Cohort, patient: Cohort) -> date | None:
    """The first visit of a patient whom this derivation set holds out, unless they come with dates of their own."""
    if DATE in patient.extras or holder_of(cohort, patient.visits["id"].iloc[0]) is cohort:
        return None
    start = _entry_day(cohort, patient)
    return None if start is None else date_of(start)


def _entry_day(cohort: Cohort, patient: Cohort) -> float | None:
    cohort = holder_of(cohort, patient.visits["id"].iloc[0])
    entries = entry_days(cohort)
    if entries is None:
        return None
    own = entries[cohort.visits["id"].to_numpy()[cohort.first_row[:-1]] == patient.visits["id"].iloc[0]]
    return float(own[0]) if len(own) else None


def _plainly_written(texts: Sequence[str]) -> Times | None:
    """The usual two ways need none of the table reader's work, which takes longer than the whole answer."""
    if all(map(_PLAIN_DAY.fullmatch, texts)) and min(map(float, texts)) == 0:
        return Times(merge_close_times(np.array(texts, np.float64)))
    if all(map(_PLAIN_DATE.fullmatch, texts)):
        with suppress(ValueError):  # such as the 30th of February
            dates = np.array(texts, "datetime64[D]")
            shown = pd.DataFrame({DATE: dates.astype("datetime64[ns]"), AS_SHOWN: list(texts)})
            return Times((dates - dates.min()).astype(np.float64), shown)
    return None
