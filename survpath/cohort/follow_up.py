"""When each visit was, how long the patient was followed after it, and how that ended."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from survpath.cohort.dates import ORDERS, date_readings, looks_like_dates
from survpath.cohort.numbers import NumberReader
from survpath.cohort.options import Options
from survpath.cohort.status import CENSORED, DEATH, read_causes
from survpath.cohort.table import Table, listed, words
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Floats
from survpath.stats.times import DAYS_PER, SAME_TIME
from survpath.text import count

_UNIT_WORDS = {
    "days": {"day", "days"},
    "months": {"month", "months", "mo", "mos", "mths", "monate", "mois", "meses", "月"},
    "years": {"year", "years", "yr", "yrs", "jahre", "années", "años", "年"},
    "weeks": {"week", "weeks", "wks"},
}
_ASK_FOR_FORMAT = 'Set date_format, such as "%d/%m/%Y" for day first or "%m/%d/%Y" for month first.'


@dataclass(frozen=True)
class FollowUp:
    """In the table's row order. `moment` is the visit's place on the calendar or the study's clock, in days."""

    moment: Floats
    day: Floats
    time: Floats
    cause: pd.Series
    visit_dates: pd.Series | None
    notes: list[str]


def read_follow_up(table: Table, options: Options, numbers: NumberReader, ids: pd.Series) -> FollowUp:
    """Where the dates can be read in several orders, take the only one that the survival times bear out."""
    columns = [name for role, name in options.roles.items() if role not in ("id", "time", "event")]
    dated = [name for name in columns if _holds_dates(table, name, options, numbers)]
    counts = [name for name in columns if name not in dated and not np.isnan(numbers.read(name).values).all()]
    if dated and counts:
        raise DataError(f"Column {dated[0]!r} holds dates but {counts[0]!r} holds numbers. Give both as dates.")
    readings = {name: date_readings(table, name, options.date_format) for name in dated}
    calendars: dict[str, dict[str, pd.Series]] = {}
    for order in ORDERS:
        if all(order in reading for reading in readings.values()):
            dates = {name: reading[order] for name, reading in readings.items()}
            if not any(all(dates[name].equals(other[name]) for name in dates) for other in calendars.values()):
                calendars[order] = dates
    if not calendars:
        raise DataError(f"The dates in {listed(dated)} put day and month in different orders. Write them in one way.")

    causes = read_causes(table, options.event, options) if options.event else None
    results = {}
    for order, dates in calendars.items():
        try:
            results[order] = _Timeline(table, options, numbers, ids, dates).follow_up(causes)
        except DataError as error:
            if len(calendars) == 1:
                raise
            failure = error
    if len(results) != 1:
        doubt = f"The dates in {listed(dated)} can be read {' or '.join(calendars)}. {_ASK_FOR_FORMAT}"
        raise DataError(doubt if results else f"{doubt} Read {order}, this is wrong too: {failure}")
    ((order, result),) = results.items()
    if any(len(reading) < len(ORDERS) for reading in readings.values()) or len(calendars) > 1:
        reason = ", the only order that fits the follow-up" if len(calendars) > 1 else ""
        result = replace(result, notes=[f"Dates were read {order}{reason}.", *result.notes])
    return result


def _holds_dates(table: Table, name: str, options: Options, numbers: NumberReader) -> bool:
    column = table.cells[name]
    if column.isna().all():
        return False
    if options.date_format or looks_like_dates(column):
        return True
    read = numbers.read(name)
    # No study day is as large as 20190325, so such a column holds dates, of which some are mistyped.
    is_count = np.abs(read.values) < 1e6
    return bool(is_count.sum() < read.unreadable.sum() + (np.abs(read.values) >= 1e6).sum())


class _Timeline:
    """The follow-up under one reading of the dates."""

    def __init__(
        self, table: Table, options: Options, numbers: NumberReader, ids: pd.Series, dates: dict[str, pd.Series]
    ) -> None:
        self.table, self.options, self.numbers, self.ids, self.dates = table, options, numbers, ids, dates
        self.patient = ids.cat.codes.to_numpy()
        self.notes: list[str] = []
        self.visit = options.visit or options.roles.get("time_from")
        self.moment = np.zeros(len(ids))
        if self.visit:
            self.moment = self._moments(self.visit)
            self._refuse(np.isnan(self.moment), self.visit, "is empty", "Fill in the visit, or delete the row.")
        self.first = self._per_patient(self.moment, "min")
        self.day = self.moment - self.first

    def follow_up(self, causes: pd.Series | None) -> FollowUp:
        if causes is not None:
            causes = self._one_cause_a_patient(causes, self.options.roles["event"])
        if self.options.time and causes is not None:
            time = self._time_from_durations(self.options.time)
        else:
            time, causes = self._time_from_dates(causes)
        if late := int((time < -SAME_TIME).sum()):
            self.notes.append(f"Time left was set to 0 at {count(late, 'visit')} just after the end of follow-up.")
        visit_dates = self.dates.get(self.visit or "")
        return FollowUp(self.moment, self.day, np.maximum(time, 0), causes, visit_dates, self.notes)

    def _one_cause_a_patient(self, causes: pd.Series, name: str) -> pd.Series:
        codes = causes.cat.codes.where(causes.notna()).to_numpy(np.float64)
        filled = self._per_patient(codes, "first")
        self._refuse(np.isnan(filled), name, "gives no status", "Fill it in, or delete the patient's rows.")
        remedy = "Give the status at the end of follow-up on all of a patient's rows."
        self._refuse(np.abs(codes - filled) > 0, name, "contradicts an earlier row of the same patient", remedy)
        return pd.Series(pd.Categorical.from_codes(filled.astype(np.int64), causes.cat.categories))

    def _time_from_durations(self, name: str) -> Floats:
        values, unit = self._durations(name, self.options.unit, "unit")
        self._refuse(values < 0, name, "has a negative time", "Correct it, or delete the patient's rows.")
        remedy = "Fill it in, or delete the patient's rows."
        self._refuse(np.isnan(self._per_patient(values, "max")), name, "gives no survival time", remedy)
        time = values * DAYS_PER[unit]
        step = next((step for step in (1, 0.5, 0.1, 0.01) if not (_off_grid(values, step) > 1e-6).any()), 0)
        tolerance = max(1.0, step * DAYS_PER[unit]) + SAME_TIME

        origin = self.options.time_from or self._infer_origin(name, time, tolerance)
        if origin == "day_zero" and self.dates:
            raise DataError(f'time_from "day_zero" needs study days, but {self.visit!r} holds dates. Leave it out.')
        starts = {"visit": self.moment, "first_visit": self.first, "day_zero": np.zeros(len(time))}
        start = starts[origin] if origin in starts else self._one_moment_a_patient(origin, required=True)
        left = time + (start - self.moment)
        end = left + self.day
        remedy = (
            f"Times were taken as {unit} from {origin.replace('_', ' ') if origin in starts else repr(origin)}: "
            "correct the rows, or set the unit (days, months or years) or time_from."
        )
        disagrees = self._spread(end) > tolerance
        self._refuse(disagrees & ~np.isnan(end), name, "gives one patient different ends of follow-up", remedy)
        left = np.where(np.isnan(left), self._per_patient(end, "max") - self.day, left)
        self._refuse(left < -tolerance, name, "ends follow-up before the visit", remedy)
        if not self.options.unit and unit == "days" and not words(name) & _UNIT_WORDS["days"]:
            self.notes.append(f"{name!r} was read as days, at most {np.nanmax(values):g}; if it is not, set the unit.")
        return left

    def _infer_origin(self, name: str, time: Floats, tolerance: float) -> str:
        """Time from each visit falls as the visits go on; time from the first stays the same."""
        if not self.day.any():
            return "visit"
        from_visit, from_first = self._spread(time + self.day), self._spread(time)
        misfits = [(np.count_nonzero(spread > tolerance), spread.sum()) for spread in (from_visit, from_first)]
        origin = "visit" if misfits[0] < misfits[1] else "first_visit"
        if misfits[0] == misfits[1] and (self.day[~np.isnan(time)] > tolerance).any():
            raise DataError(
                f'{name!r} may count from each visit or the first. Set time_from to "visit" or "first_visit".'
            )
        starts_late = not self.dates and (np.abs(self.first) > tolerance).any()
        if origin == "first_visit" and starts_late and not (self.moment > time + tolerance).any():
            raise DataError(
                f"Some first visits are not on day 0 of {self.visit!r}, so {name!r} may count from either. "
                'Set time_from to "day_zero" or "first_visit".'
            )
        start = "each row's own visit" if origin == "visit" else "the patient's first visit"
        self.notes.append(f"{name!r} counts from {start}, to judge by the data; if it does not, set time_from.")
        return origin

    def _time_from_dates(self, causes: pd.Series | None) -> tuple[Floats, pd.Series]:
        death_name, contact_name = self.options.death_date, self.options.last_contact
        never = np.full(len(self.day), np.nan)
        death = self._one_moment_a_patient(death_name, required=False) if death_name else never
        contact = self._per_patient(self._moments(contact_name), "max") if contact_name else never
        died = ~np.isnan(death)
        if causes is None:
            causes = pd.Series(pd.Categorical.from_codes(died.astype(np.int64), [CENSORED, DEATH]))
        elif death_name:
            differs = np.where(died, causes == CENSORED, causes == DEATH)
            self._refuse(differs, death_name, f"disagrees with {self.options.event!r}", "Correct one of them.")
        end = np.where(died, death, contact)
        remedy = "Every patient needs a death_date or a last_contact."
        self._refuse(np.isnan(end), contact_name or death_name or "", "is empty", remedy)
        time: Floats = end - self.moment
        for name, rows in ((death_name, died), (contact_name, ~died)):
            self._refuse(rows & (time < -1 - SAME_TIME), name or "", "is before the visit", "Correct one of the dates.")
        if later := len(np.unique(self.patient[contact > death + 1])):
            self.notes.append(f"The last contact is after the death for {count(later, 'patient')}; the death counts.")
        return time, causes

    def _one_moment_a_patient(self, name: str, required: bool) -> Floats:
        moments = self._moments(name)
        disagrees = (self._spread(moments) > 1 + SAME_TIME) & ~np.isnan(moments)
        self._refuse(disagrees, name, "differs between one patient's rows", "Give each patient one date.")
        filled = self._per_patient(moments, "max")
        self._refuse(np.isnan(filled) & required, name, "is empty", "Fill it in, or delete the patient's rows.")
        return filled

    def _moments(self, name: str) -> Floats:
        if name in self.dates:
            return np.array((self.dates[name] - np.datetime64(0, "s")) / np.timedelta64(1, "D"), dtype=np.float64)
        values, unit = self._durations(name, self.options.visit_unit, "visit_unit")
        if name == self.visit and unit == "days" and not (self.options.visit_unit or words(name) & _UNIT_WORDS["days"]):
            self.notes.append(f"{name!r} was read as study days; if it is not, set visit_unit or name a date column.")
        return values * DAYS_PER[unit]

    def _durations(self, name: str, unit: str | None, option: str) -> tuple[Floats, str]:
        """The column's numbers, and their unit: as given, else as the header or the cells say, else days."""
        if self.table.cells[name].dtype.kind == "M":
            raise DataError(f"Column {name!r} holds dates, not durations. Name it as death_date or last_contact.")
        read = self.numbers.read(name)
        remedy = "Write a plain number; dates of outcome go in death_date and last_contact."
        self._refuse(read.unreadable | read.bounded, name, "has a value that is not a number", remedy)
        self._refuse(np.abs(read.values) > 1e6, name, "has a value too large for a time", remedy)
        self.numbers.check_decided(name, read)
        if unit:
            return read.values, unit
        said = [unit for unit, spellings in _UNIT_WORDS.items() if words(read.suffix or name) & spellings]
        if "days" in said or not (said or read.suffix):
            return read.values, "days"
        if len(said) != 1 or said[0] not in DAYS_PER:
            raise DataError(f"Column {name!r} does not seem to be in days. Set {option} to days, months or years.")
        self.notes.append(f"{name!r} was read as {said[0]}, as the column says; if it is not, set {option}.")
        return read.values, said[0]

    def _per_patient(self, values: Floats, summary: str) -> Floats:
        return np.asarray(pd.Series(values).groupby(self.patient).transform(summary), dtype=np.float64)

    def _spread(self, values: Floats) -> Floats:
        return np.nan_to_num(self._per_patient(values, "max") - self._per_patient(values, "min"))

    def _refuse(self, rows: Bools, name: str, fault: str, remedy: str) -> None:
        self.table.refuse(rows, name, fault, remedy, self.ids)


def _off_grid(values: Floats, step: float) -> Floats:
    return np.abs(values / step - np.round(values / step))
