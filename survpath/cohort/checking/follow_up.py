"""Choose the reading of the dates, and check the unit, by what the follow-up bears out."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from survpath.cohort.assembling.clocks import UNITS, distinct_calendars, is_dated, which_order, which_unit
from survpath.cohort.assembling.status import read_causes
from survpath.cohort.assembling.visit_table import VisitTable
from survpath.cohort.checking.faults import faulty_rows
from survpath.cohort.checking.timeline import FollowUp, Timeline
from survpath.cohort.reading.dates import ORDERS, date_readings
from survpath.cohort.reading.numbers import NumberReader
from survpath.cohort.reading.options import Options
from survpath.cohort.reading.questions import Ambiguity, choices
from survpath.cohort.reading.table import listed
from survpath.errors import DataError
from survpath.stats.arrays import Bools

_MOMENTS = ("visit", "death_date", "last_contact", "time_from")


def read_follow_up(table: VisitTable, options: Options, numbers: NumberReader, ids: pd.Series) -> FollowUp:
    """Where the dates can be read in several orders, take the only one that the survival times bear out."""
    columns = [name for role, name in options.roles.items() if role in _MOMENTS]
    dated = [name for name in columns if is_dated(table, name, options, numbers)]
    filled = [name for name in columns if name not in dated and table.cells[name].notna().any()]
    counts = [name for name in filled if not np.isnan(numbers.read(name).values).all()]
    if dated and counts:
        raise DataError(f"Column {dated[0]!r} holds dates but {counts[0]!r} holds numbers. Give both as dates.")
    readings = {name: date_readings(table, name, options.date_format) for name in dated}
    calendars = distinct_calendars(readings)
    if not calendars:
        raise DataError(f"The dates in {listed(dated)} put day and month in different orders. Write them in one way.")

    causes = read_causes(table, options.event, options, ids) if options.event else None

    def attempt(order: str, options: Options) -> tuple[VisitTable, FollowUp]:
        trial = replace(table.fresh(), earlier_faults=())
        return trial, Timeline(trial, options, numbers, ids, calendars[order]).follow_up(causes)

    # Leaving out late rows would make a wrong order or unit fit too.
    strict = replace(options, late_rows="stop")
    attempts = {order: attempt(order, strict) for order in calendars}
    misfits = {order: faulty_rows(trial, ids) for order, (trial, _) in attempts.items()}
    always_misfit = np.logical_and.reduce(list(misfits.values()))
    fitting = [order for order in calendars if (misfits[order] == always_misfit).all()]
    if len(fitting) != 1 or (len(calendars) > 1 and always_misfit.mean() > 0.1):
        raise which_order(table, calendars)
    (order,) = fitting
    trial, follow_up = attempts[order]

    counting = follow_up.counting
    unit = None
    if counting and always_misfit.mean() > 0.1 and not _mostly_fits(follow_up):
        # Leaving these patients out would hide a mistake that affects everyone.
        unit = _fitting_unit(lambda unit: attempt(order, replace(strict, unit=unit))[0], always_misfit, ids)
    if counting and unit:
        doubt = (
            f"Column {options.time!r} contradicts the visits of {ids[always_misfit].nunique():,} of "
            f"{ids.nunique():,} patients, but would fit as {unit}."
        )
        if counting.is_assumed:
            raise which_unit(str(options.time), "unit", doubt)
        trial.faults = [
            replace(fault, remedy=f"{doubt} {fault.remedy}") if fault.column == options.time else fault
            for fault in trial.faults
        ]
    if trial.faults and options.late_rows != strict.late_rows:  # the two readings differ only in their faults
        trial, follow_up = attempt(order, options)

    table.notes, table.inferences, table.faults = trial.notes, trial.inferences, trial.faults
    if not options.date_format and (len(calendars) > 1 or any(len(ways) < len(ORDERS) for ways in readings.values())):
        reason = ", the only order that fits the follow-up" if len(calendars) > 1 else ""
        table.infer("date_format", order, choices(*ORDERS), f"Dates were read {order}{reason}")
    return follow_up


def _fitting_unit(read_as: Callable[[str], VisitTable], misfit: Bools, ids: pd.Series) -> str | None:
    """A unit of the survival times under which nearly all the rows that do not fit would."""
    for unit in UNITS:
        with suppress(Ambiguity):
            if faulty_rows(read_as(unit.value), ids).sum() * 5 < misfit.sum():
                return str(unit.value)
    return None


def _mostly_fits(follow_up: FollowUp) -> bool:
    """Whether most later visits fit as it is. A longer unit would hide the others, but is not what is wrong."""
    later = follow_up.day > 0
    return bool(later.any() and (follow_up.time[later] >= 0).mean() > 0.5)
