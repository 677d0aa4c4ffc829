"""Columns that say when: dates, study days, or rounds such as "Month 3". A moment is a number of days."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from survpath.cohort.assembling.columns import heading
from survpath.cohort.assembling.round_names import days_in_label
from survpath.cohort.assembling.vocabulary import UNIT_DAYS, units_in
from survpath.cohort.reading.dates import ORDERS, date_readings, looks_like_dates
from survpath.cohort.reading.numbers import NumberReader
from survpath.cohort.reading.option_names import called
from survpath.cohort.reading.options import Options
from survpath.cohort.reading.questions import Ambiguity, Choice, choices
from survpath.cohort.reading.table import Table, is_text, listed
from survpath.errors import DataError
from survpath.formatting import calendar_day
from survpath.stats.arrays import Floats, Ints

UNITS = choices(*UNIT_DAYS)
UNIT_LIST = "days, weeks, months or years"
Readings = dict[str, pd.Series]  # a column's dates, by the order of day and month
_DAY = 86_400e9  # nanoseconds
_FEWEST_DATES = 20
_FAR = 20 * UNIT_DAYS["years"]  # from nearly all the other dates of a column


def as_moments(dates: pd.Series) -> Floats:
    return np.asarray((dates.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D"), dtype=np.float64)


def as_dates(moments: Floats) -> pd.Series:
    return pd.Series(np.nan_to_num(moments * _DAY).astype("datetime64[ns]")).mask(np.isnan(moments))


def is_dated(table: Table, name: str, options: Options, numbers: NumberReader) -> bool:
    """Whether a column that says when does so by dates."""
    column = table.cells[name]
    if column.isna().all():
        return bool(column.dtype.kind == "M")
    if looks_like_dates(column):
        return True
    if round_days(column) is not None:
        return False
    read = numbers.read(name)
    # No study day is as large as 20190325, so such a column holds dates, of which some are mistyped.
    is_count = np.abs(read.values) < 1e6
    is_described = options.date_format not in (None, *ORDERS) and name in options.roles.values()
    return is_described or bool(is_count.sum() < read.unreadable.sum() + (np.abs(read.values) >= 1e6).sum())


def round_days(column: pd.Series) -> Floats | None:
    """The days that cells such as "Baseline" and "Month 3" stand for. None if they are anything else."""
    if not is_text(column) or not 0 < len(column.cat.categories) <= 200:
        return None
    days = [0.0 if label == "0" else days_in_label(label) for label in column.cat.categories]
    if None in days or not any(days):
        return None
    return np.asarray(np.array([*days, np.nan], dtype=np.float64)[column.cat.codes.to_numpy()])


def read_durations(table: Table, name: str, numbers: NumberReader, unit: str | None, option: str) -> tuple[Floats, str]:
    """The column's numbers, and their unit: as given, else as the header or the cells say, else ""."""
    if table.cells[name].dtype.kind == "M":
        raise DataError(
            f"Column {name!r} holds dates, not durations. "
            f"Name it as {called('death_date')} or {called('last_contact')}."
        )
    read = numbers.read(name)
    remedy = f"Write a plain number; dates of outcome go in {called('death_date')} and {called('last_contact')}."
    table.flag(read.unreadable | read.bounded, name, "has a value that is not a number", remedy)
    table.flag(np.abs(read.values) > 1e6, name, "has a value too large for a time", remedy)
    numbers.check_decided(name, read)
    values = np.where(np.abs(read.values) > 1e6, np.nan, read.values)
    if unit:
        return values, unit
    named = units_in(read.suffix or heading(table, name))
    if "days" in named or not (named or read.suffix):
        return values, "days" if named else ""
    if len(named) != 1 or named[0] not in UNIT_DAYS:
        raise which_unit(name, option, f"Column {name!r} does not seem to be in days.")
    table.infer(option, named[0], UNITS, f"{name!r} was read as {named[0]}, as the column says")
    return values, named[0]


def study_days(table: Table, name: str, numbers: NumberReader, unit: str | None, patient: Ints) -> tuple[Floats, str]:
    """A clock that is not dates, in days; and its unit, or "" if days were only assumed."""
    if (days := round_days(table.cells[name])) is not None:
        return days, "days"
    values, unit = read_durations(table, name, numbers, unit, "visit_unit")
    if not unit:
        steps = np.diff(values)[np.diff(patient) == 0]
        if len(steps) >= 10 and np.isin(steps, (0, 1)).all() and steps.any():
            message = (
                f"Column {name!r} goes up by 1 at every visit, like a visit number. Name the column of dates or "
                f"study days as {called('visit')}, or set {called('visit_unit')}."
            )
            question = f"Are the visits in {name} a day, a week, a month or a year apart?"
            raise Ambiguity(message, question, "visit_unit", UNITS)
    return values * UNIT_DAYS[unit or "days"], unit


def which_unit(name: str, option: str, doubt: str) -> Ambiguity:
    return Ambiguity(f"{doubt} Set {called(option)} to {UNIT_LIST}.", f"What is the unit of {name}?", option, UNITS)


def distinct_calendars(readings: dict[str, Readings]) -> dict[str, dict[str, pd.Series]]:
    """Every column's dates under each order that all of them allow. Orders that give the same dates count once."""
    calendars: dict[str, dict[str, pd.Series]] = {}
    for order in ORDERS:
        if any(order not in reading for reading in readings.values()):
            continue
        dates = {name: reading[order] for name, reading in readings.items()}
        if not any(all(_same(dates[name], other[name]) for name in dates) for other in calendars.values()):
            calendars[order] = dates
    return calendars


def which_order(table: Table, calendars: dict[str, dict[str, pd.Series]]) -> Ambiguity:
    first, second, *_ = calendars.values()
    name = next(name for name in first if not _same(first[name], second[name]))
    position = int(((first[name] != second[name]) & first[name].notna()).argmax())
    examples = {order: dates[name].iloc[position] for order, dates in calendars.items()}
    return Ambiguity(
        f"The dates in {listed(first)} can be read {' or '.join(calendars)}. "
        f"Set {called('date_format')} to {listed(calendars)}, or a format such as '%d/%m/%Y'.",
        f"Which date is {table.cells[name].iloc[position]}?",
        "date_format",
        tuple(
            Choice(order, order if pd.isna(day) else f"{calendar_day(day)}, {order}") for order, day in examples.items()
        ),
    )


def orders_allowed(columns: Iterable[pd.Series]) -> list[str]:
    """The orders of day and month that fit all these columns of dates."""
    allowed = list(ORDERS)
    for column in filter(is_text, columns):
        distinct = Table(pd.DataFrame({"": pd.Categorical(column.cat.categories[:5_000])}))
        allowed = [order for order in allowed if order in date_readings(distinct, "", None)]
    return allowed


def read_dates(table: Table, name: str, options: Options, allowed: list[str]) -> Floats:
    """A column that could be read in several orders is read as the others are. Failing that, it is a question."""
    readings = date_readings(table, name, options.date_format)
    calendars = distinct_calendars({name: readings})
    if len(calendars) > 1:
        calendars = distinct_calendars({name: {order: readings[order] for order in allowed if order in readings}})
        if len(calendars) != 1:
            raise which_order(table, distinct_calendars({name: readings}))
    moments = as_moments(next(iter(calendars.values()))[name])
    flag_stray_dates(table, name, moments)
    return moments


def flag_stray_dates(table: Table, name: str, moments: Floats) -> None:
    """Such as 2091 for 2019. Whole exports are shifted into the future to hide their patients, so those pass."""
    sample = moments[:: len(moments) // 100_000 + 1]
    sample = sample[~np.isnan(sample)]
    if len(sample) < _FEWEST_DATES:
        return
    early, late = np.quantile(sample, [0.05, 0.95])
    far = max(_FAR, 2 * (late - early))
    tomorrow = pd.Timestamp.now().value / _DAY + 1
    is_stray = (moments < early - far) | (moments > late + far)
    if late + (late - early) / 4 < tomorrow:
        is_stray |= moments > tomorrow
    table.flag(is_stray, name, "has a date in the future, or decades from all the others", "Correct its year.")


def _same(first: pd.Series, second: pd.Series) -> bool:
    return first is second or bool(first.equals(second))
