"""A wide sheet has a row for each patient, and a column for each measurement in each round."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from survpath.cohort.assembling import vocabulary
from survpath.cohort.assembling.account import Traced
from survpath.cohort.assembling.columns import end_to_end, holds_dates
from survpath.cohort.assembling.intervals import rough_moments
from survpath.cohort.assembling.round_names import days_in_label
from survpath.cohort.assembling.series import Series, find_series, recorded, thins_out
from survpath.cohort.assembling.sheets import ROUND_DAY
from survpath.cohort.assembling.timetables import days_of_rounds
from survpath.cohort.assembling.vocabulary import says
from survpath.cohort.reading.options import NO_COLUMN, Options
from survpath.cohort.reading.table import Table, listed
from survpath.formatting import count


@dataclass(frozen=True)
class Rounds:
    """Series that were taken together, and the one that says when. Without that, the keys of their columns do.

    `first_date` is a column of the patient's facts that dates a first round for which the clock has none.
    """

    measured: list[Series]
    clock: Series | None = None
    first_date: str | None = None

    @property
    def series(self) -> list[Series]:
        return [*([self.clock] if self.clock else []), *self.measured]


def find_rounds(table: Table, sheet: str, options: Options) -> list[Rounds]:
    """Empty if the table is not wide. Numbers in headers are not enough: CA125 and CA199 are two tests."""
    said = options.layout(sheet).rounds
    if said == NO_COLUMN:
        return []
    every = find_series(table, sheet, options)
    clocks = [series for series in every if len(series.columns) > 1 and _tells_when(table, series, every)]
    others = [series for series in every if series not in clocks]
    found = []
    for clock in clocks:
        own = [series for series in others if _clock_of(series, clocks, table) is clock]
        if own or says(clock.name, vocabulary.THERAPIES):
            found.append(Rounds(own, clock, _first_date(table, clock, own)))
    others = [series for series in others if not any(series in rounds.measured for rounds in found)]

    timed = [series for series in others if series.is_timed and (series.is_plain or thins_out(table, series.names))]
    if not any(len(series.columns) > 1 for series in timed):
        timed = []
    numbered = [series for series in others if not series.is_timed and len(series.columns) > 1]
    thinning = [series for series in numbered if thins_out(table, series.names)]
    if thinning or (said and not timed and not found):
        keys = {key for series in thinning or numbered for key in series.columns}
        alike = [series for series in numbered if set(series.columns) <= keys]
        days = days_of_rounds(keys, alike[0].names, sheet, options) if alike else {}
        timed += [replace(each, columns={days[key]: name for key, name in each.columns.items()}) for each in alike]
    return [*found, Rounds(timed)] if timed else found


def bare_rounds(table: Table) -> Rounds | None:
    """Columns that are called nothing but "Month 0", "Month 3" and so on, as where each row is one test."""
    columns = {day: name for name in table.cells if (day := days_in_label(name)) is not None}
    return Rounds([Series("Result", dict(sorted(columns.items())), True, True)]) if len(columns) > 2 else None


def round_columns(table: Table, has_a_row_each: bool) -> set[str]:
    """The columns that may belong to rounds, and so cannot say who or when, or give the outcome."""
    if not has_a_row_each:
        return set(rounds.measured[0].names) if (rounds := bare_rounds(table)) else set()
    return {name for series in find_series(table, "", Options()) if len(series.names) > 1 for name in series.names}


def melted(table: Traced, kept: list[str], rounds: Rounds) -> tuple[Traced, str]:
    """A row for each round in which anything was recorded, with the `kept` columns; and the name of its clock."""
    every = rounds.series
    keys = sorted({key for series in every for key in series.columns})
    size = len(table.cells)
    columns = {name: end_to_end([table.cells[name]] * len(keys)) for name in kept}
    for series in every:
        sources = series.columns | (
            {keys[0]: rounds.first_date} if series is rounds.clock and rounds.first_date else {}
        )
        columns[series.name] = end_to_end([table.cells[sources[key]] if key in sources else size for key in keys])
    is_filled = np.logical_or.reduce([recorded([columns[series.name]])[0] for series in rounds.measured or every])
    if rounds.clock is None:
        columns[ROUND_DAY] = pd.Series(np.repeat(keys, size))
    labels = {
        series.name: replace(table.labels[first], text="")
        for series in every
        if (first := next(iter(series.columns.values()))) in table.labels
    }
    long = Traced(
        pd.DataFrame(columns),
        separator=table.separator,
        has_decimal_points=table.has_decimal_points,
        labels=labels,
        account=table.account,
        numbers=np.tile(table.numbers, len(keys)),
    )
    names = listed((series.name for series in rounds.measured or every), 8)
    when = f"dated by {rounds.clock.name!r}" if rounds.clock else f"from day {keys[0]:g} to day {keys[-1]:.0f}"
    when += f", and the first by {rounds.first_date!r}" if rounds.first_date else ""
    long.notes.append(f"The columns of {names} were read as {count(len(keys), 'round')}, {when}.")
    return long.select(is_filled), rounds.clock.name if rounds.clock else ROUND_DAY


def _tells_when(table: Table, series: Series, every: list[Series]) -> bool:
    filled = [table.cells[name] for name in series.columns.values() if table.cells[name].notna().any()]
    if filled and all(map(holds_dates, filled)):
        return True
    names_time = bool(vocabulary.units_in(series.name)) or says(series.name, r"^(visit |study )?time$")
    return names_time and not series.is_timed and len(every) > 1


def _clock_of(series: Series, clocks: list[Series], table: Table) -> Series | None:
    """Of the clocks that have this series' rounds, the nearest to its left."""

    def position(each: Series) -> int:
        return int(table.cells.columns.get_loc(each.columns[max(series.columns)]))

    later = {key for key in series.columns if key > 0}
    fitting = [clock for clock in clocks if clock.is_timed == series.is_timed and later <= clock.columns.keys()]
    if not later or not fitting or (len(series.columns) < 2 and not series.is_timed):
        return None
    to_the_left = [clock for clock in fitting if position(clock) < position(series)]
    return max(to_the_left, key=position) if to_the_left else min(fitting, key=position)


def _first_date(table: Table, clock: Series, measured: list[Series]) -> str | None:
    """The latest of the dates that nearly all have before the clock's first, so that no value is dated too early."""
    following = table.cells[clock.names[0]]
    if not holds_dates(following) or all(min(series.columns) >= min(clock.columns) for series in measured):
        return None
    second, waits = rough_moments(following), {}
    for name, column in table.cells.items():
        if column.notna().mean() > 0.9 and holds_dates(column) and not says(name, vocabulary.BIRTH):
            wait = pd.Series(second - rough_moments(column)).dropna()
            if (wait > 0).mean() > 0.9:
                waits[name] = wait.median()
    return min(waits, key=waits.__getitem__, default=None)
