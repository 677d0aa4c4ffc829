"""A patient without an outcome, typed in or taken from a cohort, as a Cohort with the same columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.assembling.columns import as_numbers
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.derived.deriving import worked_out
from survpath.cohort.endpoint import CENSORED
from survpath.cohort.patient_cells import GUARD, CellError, CellReader
from survpath.cohort.reading.dates import date_readings, looks_like_dates
from survpath.cohort.reading.table import Table, as_text, from_frame, listed, loose, text_column
from survpath.cohort.sets import holder_of
from survpath.cohort.visit_intervals import suggested_period
from survpath.errors import DataError
from survpath.stats.arrays import Floats, Ints
from survpath.stats.times import merge_close_times

NEW_PATIENT = "New patient"
_WHEN = {
    "day": "days",
    "days": "days",
    "date": "days",
    "day or date": "days",
    "visit date": "days",
    "month": "months",
    "months": "months",
}
_WHEN_IF_FROM_ZERO = {"week": "weeks", "weeks": "weeks", "year": "years", "years": "years"}


@dataclass(frozen=True)
class OutOfRange:
    """A patient's value beyond any that the cohort has. `visit` counts from 1; `str` gives the sentence."""

    column: str
    visit: int
    value: float
    low: float
    high: float
    message: str

    def __str__(self) -> str:
        return self.message


def typed_patient(
    cohort: Cohort,
    visits: pd.DataFrame,
    *,
    period: float | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
) -> Cohort:
    """Read one patient's visits. The patient counts as alive at the last one, and `notes` says what was assumed.

    Parameters
    ----------
    visits
        A row a visit, with any of the cohort's variables and treatments, by name or label, and optionally a column
        called day, month or date. Cells may be empty, or as survpath prints them: "1,804", "Yes", "3 months".
        Derived variables are worked out from these.
    period
        The days between visits if no column says when they were. By default, the period that suits the cohort.
    date_format, decimal
        As in `survpath.load`.
    """
    table = from_frame(visits)
    return read_patients(cohort, table, np.full(len(table.cells), NEW_PATIENT), period, date_format, decimal)


def cohort_patient(cohort: Cohort, id: object, visits: int | None = None) -> Cohort:
    """A patient of the cohort as known at their `visits`-th visit (default: the last), with what followed hidden.

    A derivation set also finds the patients whom it holds out.
    """
    cohort = holder_of(cohort, as_text(id))
    rows = np.flatnonzero(cohort.visits["id"].to_numpy() == as_text(id))
    if not len(rows):
        raise DataError(f"This cohort has no patient {as_text(id)[:60]!r}. Write the id as the table does.")
    if visits is not None and not 1 <= visits <= len(rows):
        raise DataError(f"This patient has {formatting.count(len(rows), 'visit')}. Choose one from 1 to {len(rows)}.")
    rows = rows[:visits]
    variables, treatments = (table.iloc[rows] for table in (cohort.variables, cohort.treatments))
    return _without_outcome(cohort, cohort.visits["id"].to_numpy()[rows], cohort.day[rows], variables, treatments, [])


def out_of_range(cohort: Cohort, patient: Cohort) -> list[OutOfRange]:
    """The patient's numbers that lie below or above all of the cohort's, column by column."""
    found = []
    for name in patient.variables.columns.intersection(cohort.variables.columns, sort=False):
        column = values_of(cohort, name)
        if column.kind != "number" or not len(column.distinct):
            continue
        low, high = float(column.distinct[0]), float(column.distinct[-1])
        span = column.with_unit(f"{formatting.measurement(low)} to {formatting.measurement(high)}")
        values = patient.variables[name].to_numpy()
        for row in np.flatnonzero((values < low) | (values > high)).tolist():
            value = float(values[row])
            where = f" at visit {row + 1}" if len(values) > 1 else ""
            side = "below" if value < low else "above"
            message = f"{column.phrase(value)}{where} is {side} the cohort's {span}."
            found.append(OutOfRange(name, row + 1, value, low, high, message))
    return found


def read_patients(
    cohort: Cohort,
    table: Table,
    ids: np.ndarray,
    period: float | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
) -> Cohort:
    """As `typed_patient`, for any number of patients; `ids` has each row's, as text."""
    patient = pd.factorize(ids, sort=True)[0]
    day, values = read_cells(cohort, table, patient, period, date_format, decimal)
    order = np.lexsort((day, patient))
    in_order = {name: column[order] for name, column in values.items()}
    return patients_with(cohort, ids[order], day[order], in_order, table.notes)


def read_cells(
    cohort: Cohort,
    table: Table,
    patient: Ints,
    period: float | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
) -> tuple[Floats, dict[str, Floats]]:
    """Each row's day, and its value in each column that the table has, as `values_of` codes it."""
    cells = CellReader(table, decimal)
    headers, when = _match_columns(cohort, table)
    day = read_days(cohort, cells, when, patient, period, date_format)
    given = [name for name in (*cohort.measured, *cohort.treatments) if name in headers]
    return day, {name: cells.values(headers[name], values_of(cohort, name)) for name in given}


def patients_with(
    cohort: Cohort, ids: np.ndarray, day: Floats, values: Mapping[str, Floats], notes: Sequence[str] = ()
) -> Cohort:
    """From visits that are sorted by id and day, and values as `read_cells` gives them. The rest is worked out."""
    gaps = np.full(len(ids), np.nan)

    def table(names: Sequence[str]) -> pd.DataFrame:
        columns = {name: values_of(cohort, name).as_stored(values.get(name, gaps)) for name in names}
        return pd.DataFrame(columns, pd.RangeIndex(len(ids)))

    patients = _without_outcome(cohort, ids, day, table(cohort.measured), table(list(cohort.treatments)), list(notes))
    return worked_out(replace(patients, derived=()), cohort.derived)


def id_column(frame: pd.DataFrame, cohort: Cohort) -> np.ndarray | None:
    """Each row's id as text, if the table has a column called "id"."""
    taken = {*cohort.variables, *cohort.treatments}
    header = next((header for header in frame if header not in taken and loose(str(header)) == "id"), None)
    if header is None:
        return None
    ids = text_column(frame[[header]].iloc[:, 0]).astype(object)
    if ids.isna().any():
        raise DataError(f"Column {header!r} is empty: row {ids.isna().argmax() + 1}. Give every row an id.")
    return np.asarray(ids.to_numpy())


def visit_patients(cohort: Cohort, frame: pd.DataFrame, ids: np.ndarray, period: float) -> Cohort:
    """The patients of a table whose rows are visits. It must have all of the cohort's columns."""
    table = from_frame(frame)
    _require_every_column(cohort, table)
    return read_patients(cohort, table, ids, period)


def first_visit_patients(cohort: Cohort, frame: pd.DataFrame) -> Cohort:
    """As `row_patients`, for a table that must have all of the cohort's columns and no visit but the first."""
    table = _with_every_row(frame)
    _require_every_column(cohort, table)
    when = time_column(cohort, table)
    if when is not None and not looks_like_dates(table.cells[when]):
        days = CellReader(table.fresh()).days(when, "days")
        if np.nan_to_num(days).any():
            raise DataError(
                f"Column {when!r} has visits after the first, but nothing says whose they are. "
                "Add a column called id, and give each patient's visits from their first."
            )
    return row_patients(cohort, frame if when is None else frame.drop(columns=when, errors="ignore"))


def row_patients(cohort: Cohort, frame: pd.DataFrame) -> Cohort:
    """A patient for each row of a table, in its order. The id is the row's position, padded with zeros."""
    ids = np.array([f"{position:09}" for position in range(len(frame))], dtype=object)
    return read_patients(cohort, _with_every_row(frame), ids)


def _with_every_row(frame: pd.DataFrame) -> Table:
    # The added column keeps a row with no value from being dropped as blank.
    return from_frame(frame.assign(**{"#": 1}))


def _require_every_column(cohort: Cohort, table: Table) -> None:
    headers, _ = _match_columns(cohort, table.fresh())
    absent = [cohort.label(name).text for name in (*cohort.measured, *cohort.treatments) if name not in headers]
    if absent:
        raise DataError(f"The table lacks {listed(absent)}. Add a column for each, with empty cells where unknown.")


def time_column(cohort: Cohort, table: Table) -> str | None:
    """The header of the column that says when each visit was."""
    return _match_columns(cohort, table.fresh())[1]


def written_dates(cohort: Cohort, table: Table) -> list[str]:
    """The dates of one patient's visits as the table has them, earliest first. Empty if it has none."""
    when = time_column(cohort, table)
    if when is None or not looks_like_dates(table.cells[when]):
        return []
    dates = next(iter(date_readings(table.fresh(), when, None).values()))
    return list(map(as_text, table.cells[when].iloc[np.argsort(dates.to_numpy(), kind="stable")]))


def _without_outcome(
    cohort: Cohort, ids: np.ndarray, day: Floats, variables: pd.DataFrame, treatments: pd.DataFrame, notes: list[str]
) -> Cohort:
    starts_patient = np.append(True, ids[1:] != ids[:-1])
    left = np.maximum.reduceat(day, np.flatnonzero(starts_patient))[starts_patient.cumsum() - 1] - day
    cause = pd.Categorical([CENSORED] * len(day), dtype=cohort.visits["cause"].dtype)
    return replace(
        cohort,
        visits=pd.DataFrame({"id": ids.astype(object), "day": day, "time": left, "event": False, "cause": cause}),
        variables=variables.reset_index(drop=True),
        treatments=treatments.reset_index(drop=True),
        extras=pd.DataFrame(index=pd.RangeIndex(len(day))),  # they may tell the outcome
        notes=tuple(notes),
        exclusions=(),
        reserve=None,
        held_out=None,
    )


def column_spellings(cohort: Cohort) -> dict[str, str]:
    """Each variable and treatment, by the `loose` form of every header that means it."""
    names = [*cohort.variables, *cohort.treatments]
    titles = {loose(words): name for name in names for words in cohort.spellings(name)}
    return titles | {loose(cohort.label(name).text): name for name in names} | {loose(name): name for name in names}


def _match_columns(cohort: Cohort, table: Table) -> tuple[dict[str, str], str | None]:
    """The header under which each of the cohort's columns was typed, and the one that says when."""
    names, spellings = [*cohort.variables, *cohort.treatments], column_spellings(cohort)
    time_headers = set(_WHEN) if cohort.date_column is None else {*_WHEN, loose(cohort.date_column)}
    if table.repeated:
        raise DataError(f"Several columns are called {listed(table.repeated)}. Keep one.")
    headers: dict[str, str] = {}
    others = []
    for header in table.cells:
        spelled = spellings.get(loose(header)) or spellings.get(loose(header.removeprefix(GUARD)))
        name = header if header in names else spelled
        if name is None:
            others.append(header)
        elif headers.setdefault(name, header) != header:
            raise DataError(f"Columns {headers[name]!r} and {header!r} are both {cohort.label(name).text}. Keep one.")
    when = next((header for header in others if loose(header) in time_headers), None)
    when = when or next((header for header in others if _counts_from_zero(table, header)), None)
    unused = [header for header in others if header != when]
    derived = [derivation.name for derivation in cohort.derived]
    absent = [spelling for spelling, name in spellings.items() if name not in headers and name not in derived]
    for header in unused:
        close = get_close_matches(loose(header), absent, n=1, cutoff=0.85)
        if close and header not in cohort.extras:
            raise DataError(f"This cohort has no column {header!r}. Did you mean {spellings[close[0]]!r}?")
    if cohort.variables.size and not any(name in headers for name in _enough_alone(cohort)):
        labels = listed(cohort.label(name).text for name in _enough_alone(cohort))
        raise DataError(f"No column is one of the cohort's variables. Head the columns with some of {labels}.")
    if given := [headers[name] for name in derived if name in headers]:
        table.notes.append(f"Worked out from the other columns, and not read: {listed(given)}.")
    if unused:
        table.notes.append(f"Not used, as the cohort has no such variable: {listed(unused)}.")
    return headers, when


def _counts_from_zero(table: Table, header: str) -> bool:
    """Without a visit at 0, "Year" may be the calendar's and "Years" an age."""
    times = as_numbers(table.cells[header]) if loose(header) in _WHEN_IF_FROM_ZERO else None
    return times is not None and bool((times == 0).any())


def _enough_alone(cohort: Cohort) -> list[str]:
    """A table needs one of these. A saved map may have no variable but one that is derived from a treatment."""
    return cohort.measured or list(cohort.treatments)


def read_days(
    cohort: Cohort,
    cells: CellReader,
    when: str | None,
    patient: Ints,
    period: float | None,
    date_format: str | None,
) -> Floats:
    """The days since each patient's first visit."""
    table = cells.table
    earlier = pd.Series(patient).groupby(patient).cumcount().to_numpy(np.float64)
    if when is None or table.cells[when].isna().all():
        if not earlier.any():
            return np.zeros(len(earlier))
        period = period or suggested_period(cohort) or 90
        table.notes.append(
            f"No day or date was given, so the visits were taken to be {formatting.duration(period)} apart."
        )
        return np.asarray(earlier * period)
    is_dated = looks_like_dates(table.cells[when])
    if is_dated:
        dates = date_readings(table, when, date_format).values()
        readings = [((each - pd.Timestamp(0)) / pd.Timedelta(1, "D")).to_numpy(np.float64) for each in dates]
    else:
        readings = [cells.days(when, (_WHEN | _WHEN_IF_FROM_ZERO).get(loose(when), "days"))]
    remedy = "Give every visit a time such as 90 or 3 months, or every visit a date such as 2019-03-25."
    cells.refuse(when, np.isnan(readings[0]), "does not say when the visit was", remedy)
    first, *others = (each - pd.Series(each).groupby(patient).transform("min").to_numpy() for each in readings)
    if any(not np.allclose(first, other) for other in others):
        doubt = "may have the day or the month first. Write them like 2019-03-25."
        raise CellError(f"The dates in {when!r} {doubt}", when, len(first) - 1, f"The dates {doubt}")
    if not is_dated and (first != readings[0]).any():
        table.notes.append("Time counts from the earliest visit given, which was taken as the patient's first.")
    return merge_close_times(first)
