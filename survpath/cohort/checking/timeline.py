"""When each visit was, how long the patient was followed after it, and how that ended."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from survpath.cohort.assembling.clocks import UNIT_LIST, UNITS, as_moments, flag_stray_dates, read_durations, study_days
from survpath.cohort.assembling.status import endpoint_kind
from survpath.cohort.assembling.visit_table import VisitTable
from survpath.cohort.assembling.vocabulary import UNIT_DAYS
from survpath.cohort.endpoint import CENSORED, DEATH, KINDS_OF_DEATH, Kind
from survpath.cohort.reading.numbers import NumberReader
from survpath.cohort.reading.option_names import called
from survpath.cohort.reading.options import ANY_DEATH, ORIGINS, Options
from survpath.cohort.reading.questions import Ambiguity, Choice, Remedy
from survpath.cohort.reading.table import is_text
from survpath.errors import DataError
from survpath.formatting import count
from survpath.stats.arrays import Bools, Floats
from survpath.stats.times import SAME_TIME

_NO_DEATH = frozenset({"-", "--", "–", "—", "/", "none"})  # "unknown" is a death without a date
_NEARLY_ALL, _A_FEW = 0.9, 0.05  # of the patients
_WITHOUT_LATE_ROWS = Remedy("late_rows", "leave_out", "Keep the patients, without their rows after the end")


@dataclass(frozen=True)
class Counting:
    """How a column of survival times was read. `start` is the moment from which each row's time counts."""

    origin: str
    start: Floats
    unit: str
    is_assumed: bool


@dataclass(frozen=True)
class FollowUp:
    """In the table's row order. `moment` is the visit's place on the calendar or the study's clock, in days.

    `time` is negative at a row after the end; by up to `tolerance`, that is only rounding.
    """

    kind: Kind
    moment: Floats
    day: Floats
    time: Floats
    cause: pd.Series
    visit_dates: pd.Series | None
    tolerance: float
    counting: Counting | None
    clock_is_assumed: bool

    @property
    def is_late(self) -> Bools:
        return self.time < -self.tolerance


class Timeline:
    """The follow-up under one reading of the dates."""

    def __init__(
        self, table: VisitTable, options: Options, numbers: NumberReader, ids: pd.Series, dates: dict[str, pd.Series]
    ) -> None:
        self.table, self.options, self.numbers, self.dates = table, options, numbers, dates
        self.patient = ids.cat.codes.to_numpy(np.int64)
        self.kind = endpoint_kind(table, options)
        self.visit = options.visit or options.roles.get("time_from")
        self.tolerance = 1 + table.slack + SAME_TIME
        self.counting: Counting | None = None
        self.clock_is_assumed = False
        self.moment = np.zeros(len(ids))
        if self.visit:
            self.moment = self._moments(self.visit)
            self.table.flag(np.isnan(self.moment), self.visit, "is empty", "Fill in the visit, or delete the row.")
        self.first = self._per_patient(self.moment, np.fmin)
        self.day = self.moment - self.first
        # A survival time counts from the user's own rows, which a merged visit may follow by some days.
        self.recorded_at = self.moment if table.recorded_at is None else table.recorded_at
        self.first_recorded = self.first if table.first_recorded is None else table.first_recorded

    def follow_up(self, causes: pd.Series | None) -> FollowUp:
        if causes is not None:
            causes = self._one_cause_a_patient(causes, self.options.roles["event"])
        if self.options.time and causes is not None:
            time = self._time_from_durations(self.options.time)
        else:
            time, causes = self._time_from_dates(causes)
        return FollowUp(
            self.kind,
            self.moment,
            self.day,
            time,
            causes,
            visit_dates=self.dates.get(self.visit or ""),
            tolerance=self.tolerance,
            counting=self.counting,
            clock_is_assumed=self.clock_is_assumed,
        )

    def _one_cause_a_patient(self, causes: pd.Series, name: str) -> pd.Series:
        codes = causes.cat.codes.where(causes.notna()).to_numpy(np.float64)
        filled = np.asarray(pd.Series(codes).groupby(self.patient).transform("first"))
        self.table.flag(np.isnan(filled), name, "gives no status", "Fill it in, or delete the patient's rows.")
        remedy = "Give the status at the end of follow-up on all of a patient's rows."
        self.table.flag(np.abs(codes - filled) > 0, name, "contradicts an earlier row of the same patient", remedy)
        return pd.Series(
            pd.Categorical.from_codes(np.nan_to_num(filled, nan=-1).astype(np.int64), causes.cat.categories)
        )

    def _time_from_durations(self, name: str) -> Floats:
        values, said_unit = read_durations(self.table, name, self.numbers, self.options.unit, "unit")
        unit = said_unit or "days"
        self.table.flag(values < 0, name, "has a negative time", "Correct it, or delete the patient's rows.")
        remedy = "Fill it in, or delete the patient's rows."
        self.table.flag(np.isnan(self._filled(values)), name, "gives no survival time", remedy)
        time = np.where(values < 0, np.nan, values * UNIT_DAYS[unit])
        rounding = max(1.0, _rounding_step(values) * UNIT_DAYS[unit]) + SAME_TIME
        self.tolerance = rounding + self.table.slack

        origin = self.options.time_from or self._infer_origin(name, time, rounding)
        if origin == "day_zero" and self.dates:
            raise DataError(f'time_from "day_zero" needs study days, but {self.visit!r} holds dates. Leave it out.')
        starts = {"visit": self.recorded_at, "first_visit": self.first_recorded, "day_zero": np.zeros(len(time))}
        start = starts[origin] if origin in starts else self._one_moment_a_patient(origin, required=True)
        self.counting = Counting(origin, start, unit, is_assumed=not said_unit)
        left = time + (start - self.moment)
        end = left + self.day
        remedy = (
            f"Times were taken as {unit} from {origin.replace('_', ' ') if origin in starts else repr(origin)}: "
            f"correct the rows, or set the {called('unit')} ({UNIT_LIST}) or {called('time_from')}."
        )
        disagrees = self._spread(end) > rounding
        self.table.flag(disagrees & ~np.isnan(end), name, "gives one patient different ends of follow-up", remedy)
        if np.isnan(left).any():
            left = np.where(np.isnan(left), self._filled(end) - self.day, left)
        self._flag_late(left < -self.tolerance, name, "ends follow-up before the visit", remedy)
        if not said_unit:
            longest = np.nan_to_num(values).max()
            self.table.infer("unit", unit, UNITS, f"{name!r} was read as days, at most {longest:g}")
        return left

    def _flag_late(self, rows: Bools, name: str, problem: str, remedy: str) -> None:
        """Visits go on after a progression, but not after a death. A first visit can follow neither."""
        if not rows.any():
            return
        has_no_visit_left = self._per_patient(np.where(self.day == 0, rows, 0.0), np.fmax) > 0
        self.table.flag(rows & has_no_visit_left, name, problem, remedy)
        # Among tables that are kept apart, a result after the end is an everyday thing.
        n_late = len(np.unique(self.patient[rows]))
        is_everyday = self.table.first_recorded is not None and n_late <= _A_FEW * (self.patient.max() + 1)
        if self.kind in KINDS_OF_DEATH and self.options.late_rows == "stop" and not is_everyday:
            self.table.flag(rows, name, problem, remedy, _WITHOUT_LATE_ROWS)

    def _infer_origin(self, name: str, time: Floats, tolerance: float) -> str:
        """Time from each visit falls as the visits go on; time from the first stays the same."""
        day = self.recorded_at - self.first_recorded
        if not (day > 0).any():
            return "visit"
        from_visit, from_first = self._spread(time + day), self._spread(time)
        misfits = [(np.count_nonzero(spread > tolerance), spread.sum()) for spread in (from_visit, from_first)]
        origin = "visit" if misfits[0] < misfits[1] else "first_visit"
        if misfits[0] == misfits[1] and (day[~np.isnan(time)] > tolerance).any():
            raise _from_when(name, f"{name!r} may count from each visit or the first.", "visit", "first_visit")
        if origin == "first_visit" and not self.dates and self._may_count_from_zero(time, tolerance):
            doubt = f"Some first visits are not on day 0 of {self.visit!r}, so {name!r} may count from either."
            raise _from_when(name, doubt, "day_zero", "first_visit")
        among = [Choice(*pair) for pair in ORIGINS.items() if not (self.dates and pair[0] == "day_zero")]
        self.table.infer("time_from", origin, among, f"{name!r} counts from {ORIGINS[origin]}, to judge by the data")
        return origin

    def _may_count_from_zero(self, time: Floats, tolerance: float) -> bool:
        """Whether that would make a difference, and fit the visits as well."""
        late = [np.count_nonzero(clock > time + tolerance) for clock in (self.moment, self.day)]
        fits = late[0] <= late[1] + len(time) // 100 or self.kind not in KINDS_OF_DEATH
        return bool((np.abs(self.first) > tolerance).any() and fits)

    def _time_from_dates(self, causes: pd.Series | None) -> tuple[Floats, pd.Series]:
        death_name, contact_name = self.options.death_date, self.options.last_contact
        never = np.full(len(self.day), np.nan)
        death = self._one_moment_a_patient(death_name, required=False) if death_name else never
        contact = self._per_patient(self._moments(contact_name), np.fmax) if contact_name else never
        is_dated = ~np.isnan(death)
        if death_name and causes is None and is_text(cells := self.table.cells[death_name]):
            undated = (cells.notna() & ~cells.str.casefold().isin(_NO_DEATH)).to_numpy() & ~is_dated
            self.table.flag(
                undated, death_name, "leaves it open whether the patient died", "Give the date, or empty the cell."
            )
        if causes is None:
            causes = pd.Series(pd.Categorical.from_codes(is_dated.astype(np.int64), [CENSORED, DEATH]))
        elif death_name:
            causes = self._reconciled(causes, is_dated, death_name)
        if contact_name is None and self._ends_at_the_last_visit(~is_dated):
            contact = np.where(is_dated, np.nan, self._per_patient(self.moment, np.fmax))
        by_death = is_dated & ((causes != CENSORED).to_numpy() | np.isnan(contact))
        end = np.where(by_death, death, contact)
        remedy = f"Every patient needs a {called('death_date')} or a {called('last_contact')}."
        self.table.flag(np.isnan(end), contact_name or death_name or "", "is empty", remedy)
        time: Floats = end - self.moment
        for name, rows in ((death_name, by_death), (contact_name, ~by_death)):
            is_late = rows & (time < -self.tolerance)
            self._flag_late(is_late, name or "", "is before the visit", "Correct one of the dates.")
        if later := len(np.unique(self.patient[by_death & (contact > death + 1)])):
            sentence = f"The last contact is after the death for {count(later, 'patient')}; the death counts."
            self.table.notes.append(sentence)
        return time, causes

    def _ends_at_the_last_visit(self, is_undated: Bools) -> bool:
        """With dates of death alone, the living have no end of follow-up. To leave them out would be far worse."""
        n_undated, visit = len(np.unique(self.patient[is_undated])), str(self.visit)
        if n_undated < max(10, _A_FEW * (self.patient.max() + 1)) or not (self.day[is_undated] > 0).any():
            return False
        doubt = f"{count(n_undated, 'patient')} have no date of death, and no column says when they were last seen."
        caution = "That understates survival if deaths are heard of long after a patient's last visit."
        if visit not in self.options.trust:
            raise Ambiguity(
                f"{doubt} Name one as {called('last_contact')}, or add {visit!r} to trust, to end their follow-up at "
                f"their last visit. {caution}",
                f"{doubt} Choose such a column, or end their follow-up at their last visit. {caution}",
                "trust",
                (Choice([*self.options.trust, visit], "End it at their last visit"),),
            )
        self.table.notes.append(f"Those with no date of death were followed until their last visit. {caution}")
        return True

    def _reconciled(self, causes: pd.Series, is_dated: Bools, death_name: str) -> pd.Series:
        """The status, set against the dates of death."""
        event, trust = str(self.options.event), self.options.trust
        is_alive = (causes == CENSORED).to_numpy()
        dated_alive, undated_dead = is_dated & is_alive, ~is_dated & (causes == DEATH).to_numpy()
        if self.options.last_contact is None and dated_alive.sum() >= _NEARLY_ALL * is_alive.sum() > 0:
            self.table.notes.append(f"{death_name!r} is given for the living too, so it is the end of follow-up.")
            return causes
        trusted = next((name for name in trust if name in (event, death_name, ANY_DEATH)), None)
        if trusted is None:
            problem, remedy = f"disagrees with {event!r}", "Correct one of them."
            words = "Count a death if either column has it; one without a date is put at the last contact"
            either = Remedy("trust", [*trust, ANY_DEATH], words)
            self.table.flag(dated_alive | undated_dead, death_name, problem, remedy, either)
            return causes
        causes = causes.cat.set_categories(list(dict.fromkeys([DEATH, CENSORED, *causes.cat.categories])))
        if trusted != event:
            causes = causes.mask(dated_alive, DEATH)
        return causes.mask(undated_dead, CENSORED) if trusted == death_name else causes

    def _one_moment_a_patient(self, name: str, required: bool) -> Floats:
        moments = self._moments(name)
        disagrees = (self._spread(moments) > 1 + SAME_TIME) & ~np.isnan(moments)
        self.table.flag(disagrees, name, "differs between one patient's rows", "Give each patient one date.")
        filled = self._per_patient(moments, np.fmax)
        self.table.flag(np.isnan(filled) & required, name, "is empty", "Fill it in, or delete the patient's rows.")
        return filled

    def _moments(self, name: str) -> Floats:
        if name in self.dates:
            moments = as_moments(self.dates[name])
            flag_stray_dates(self.table, name, moments)
            return moments
        days, unit = study_days(self.table, name, self.numbers, self.options.visit_unit, self.patient)
        if name == self.visit and not unit:
            self.clock_is_assumed = True
            self.table.infer("visit_unit", "days", UNITS, f"{name!r} was read as study days, not as dates")
        return days

    def _per_patient(self, values: Floats, extreme: np.ufunc) -> Floats:
        """On each row, the least or greatest of its patient's values."""
        return np.asarray(self._extremes(values, extreme)[self.patient])

    def _extremes(self, values: Floats, extreme: np.ufunc) -> Floats:
        found = np.full(int(self.patient.max()) + 2, np.nan)  # the last takes the rows without an id
        extreme.at(found, self.patient, values)
        return found

    def _filled(self, values: Floats) -> Floats:
        """With each gap filled by the greatest of its patient's values."""
        is_gap = np.isnan(values)
        return np.where(is_gap, self._per_patient(values, np.fmax), values) if is_gap.any() else values

    def _spread(self, values: Floats) -> Floats:
        spreads = np.nan_to_num(self._extremes(values, np.fmax) - self._extremes(values, np.fmin))
        return np.asarray(spreads[self.patient])


def _from_when(name: str, doubt: str, *origins: str) -> Ambiguity:
    message = f'{doubt} Set {called("time_from")} to "{origins[0]}" or "{origins[1]}".'
    among = tuple(Choice(origin, ORIGINS[origin]) for origin in origins)
    return Ambiguity(message, f"From when does {name} count?", "time_from", among)


def _rounding_step(values: Floats) -> float:
    """The coarsest usual step of which every value is a multiple; 0 if there is none."""
    for step in (1, 0.5, 0.1, 0.01):
        tried = (values[:1_000], values)  # the first few nearly always rule a step out
        if not any((np.abs(some / step - np.round(some / step)) > 1e-6).any() for some in tried):
            return step
    return 0
