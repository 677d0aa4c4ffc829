"""A patient as a form holds them: text, in which nothing is checked until it is read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, StringConstraints

from survpath import formatting
from survpath.bounds import as_bound
from survpath.cohort.cohort import Cohort, Label
from survpath.cohort.column_values import Values, per_cohort, values_of
from survpath.cohort.patient import NEW_PATIENT, column_spellings, patients_with, read_patients, written_dates
from survpath.cohort.patient_cells import GUARD, CellError, box_reader
from survpath.cohort.reading.delimited import DelimitedText
from survpath.cohort.reading.table import from_frame, loose
from survpath.errors import DataError
from survpath.patient.visit_times import WHEN, read_times

MOST_VISITS = 200
LONGEST_PASTE = 1_000_000  # characters
_ID_HEADERS = ("id", "patient", "patient id")
COPY_OF = "Copy of patient"
_COMPUTED = re.compile(r"-?\d{1,15}\.\d{4,}")
_MOST_FAULTS = 10
_Cell = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]


class TypedVisit(BaseModel):
    """`when` is a number of days or a date; `values` is by column."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    when: _Cell = ""
    values: dict[str, _Cell] = {}


class Pasted(NamedTuple):
    """`copy_of` is the id of the cohort's patient from whom a saved file was copied."""

    visits: list[TypedVisit]
    copy_of: str | None
    notes: tuple[str, ...]


class Fault(NamedTuple):
    """A box that cannot be read. `visit` counts from 0, and `column` is None for the day or date."""

    visit: int
    column: str | None
    label: str
    remedy: str

    @property
    def place(self) -> str:
        return f"“{self.label}” at visit {self.visit + 1}"


class UnreadBoxes(DataError):
    """Names every box that cannot be read, so that each can be marked."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__(" ".join(f"{fault.place} cannot be read. {fault.remedy}" for fault in faults))
        self.faults = tuple(faults)


def columns_of(cohort: Cohort) -> dict[str, Values]:
    """All that can be entered: the variables that are not derived, then the treatments."""
    return {name: values_of(cohort, name) for name in (*cohort.measured, *cohort.treatments)}


def as_typed(column: Values, value: float) -> str:
    if column.kind == "category":
        return column.figure(value)
    sign, number = as_bound(value)
    return sign + np.format_float_positional(number, trim="-")


def options_of(column: Values) -> dict[str, str]:
    """The words of each value to choose from, by how it is typed. Empty for an amount."""
    if column.kind == "category":
        return {level: level for level in column.levels}
    if not (column.is_discrete and len(column.distinct)):
        return {}
    codes = [0.0, 1.0] if column.is_flag else column.distinct.tolist()
    return {as_typed(column, code): column.brief(code) for code in codes}


def as_shown(patients: Cohort, name: str, row: int, cohort: Cohort | None = None) -> str:
    """One visit's own value of a column, in the words of the `cohort` that the patients were read against."""
    column = values_of(cohort or patients, name)
    cell = (patients.variables if name in patients.variables else patients.treatments)[name].iloc[row]
    if pd.isna(cell):
        return formatting.BLANK
    if isinstance(cell, str):
        return cell
    return column.brief(cell) if column.is_discrete else formatting.measurement(cell)


def latest_words(cohort: Cohort, patient: Cohort, name: str, row: int = -1) -> str:
    """A variable as it was known at a visit, with its unit: "87 mm", "Yes" or "not known"."""
    column, value = values_of(cohort, name), float(values_of(patient, name).by_visit[row])
    if np.isnan(value):
        return "not known"
    is_worded = column.is_discrete or value in column.label.values
    return column.brief(value) if is_worded else column.with_unit(formatting.measurement(value))


def finding_words(cohort: Cohort, patient: Cohort, name: str) -> str:
    """With the variable's name, unless the value's own words have it: "AFP: 900 ng/mL" or "No ascites"."""
    label = cohort.label(name)
    phrase = own_phrase(label, float(values_of(patient, name).by_visit[-1]))
    return phrase or f"{label.text}: {latest_words(cohort, patient, name)}"


def own_phrase(label: Label, value: float) -> str:
    """A value's own words, if they name the variable."""
    phrase = label.values.get(value, "")
    return phrase if label.text.casefold().rpartition(" ")[2] in phrase.casefold() else ""


def recorded(patient: Cohort, name: str) -> list[float]:
    """A column at each visit as `values_of` codes it, with its gaps left open."""
    missing = (patient.variables if name in patient.variables else patient.treatments)[name].array.isna()
    return list(np.where(missing, np.nan, values_of(patient, name).by_visit).tolist())


def read_typed(cohort: Cohort, visits: Sequence[TypedVisit], period: float) -> Cohort | None:
    """None until a variable has a value. A visit with no value does not count yet."""
    columns = columns_of(cohort)
    if not any(visit.values.get(name) for visit in visits for name in cohort.measured):
        return None
    counted = {number: visit for number, visit in enumerate(visits) if any(map(visit.values.get, columns))}
    values = {name: np.full(len(counted), np.nan) for name in columns}
    faults = []
    try:
        times = read_times(cohort, [visit.when for visit in counted.values()], period)
    except CellError as error:
        faults.append(Fault(list(counted)[error.row], None, WHEN, error.remedy))
    for name, column in columns.items():
        read = box_reader(cohort, name)
        for row, (number, visit) in enumerate(counted.items()):
            try:
                values[name][row] = read(visit.values.get(name, ""))
            except DataError as error:
                faults.append(Fault(number, name, column.label.text, str(error)))
    if faults:
        raise UnreadBoxes(faults[:_MOST_FAULTS])
    order = times.day.argsort(kind="stable")
    in_order = {name: column[order] for name, column in values.items()}
    patient = patients_with(cohort, np.full(len(order), NEW_PATIENT), times.day[order], in_order, times.notes)
    return patient if times.dates is None else replace(patient, extras=times.dates.take(order).reset_index(drop=True))


def as_file(cohort: Cohort, visits: Sequence[TypedVisit], patient: Cohort, copy_of: str | None = None) -> pd.DataFrame:
    """A row a visit, which `read_pasted` gives back. `patient` is what `read_typed` made of the visits."""
    table = _as_table(cohort, typed_visits(cohort, patient))
    typed = _as_table(cohort, visits)
    dates = written_dates(cohort, from_frame(_with_values(typed)))
    is_number = [not dates, *(column.kind == "number" for column in columns_of(cohort).values())]
    if dates:
        table.iloc[:, 0] = np.array(dates, dtype=object)
    # As text, a negative number would be guarded like a formula, and a level such as "1,000" would lose its comma.
    kinds = {header: "float64" if numeric else "string" for header, numeric in zip(table, is_number, strict=True)}
    table = table.mask(table == "").astype(kinds)
    return table.assign(**{COPY_OF: copy_of}) if copy_of else table


def with_id(patient: Cohort, id: str) -> Cohort:
    """An edited copy of one of the cohort's patients, who would otherwise be their own nearest neighbour."""
    return replace(patient, visits=patient.visits.assign(id=id))


def typed_visits(cohort: Cohort, patient: Cohort) -> list[TypedVisit]:
    """The reverse of `read_typed`."""
    boxes: list[dict[str, str]] = [{} for _ in patient.day]
    for name, column in columns_of(cohort).items():
        for visit, value in enumerate(recorded(patient, name)):
            if not np.isnan(value):
                boxes[visit][name] = as_typed(column, value)
    return [
        TypedVisit(when=np.format_float_positional(day, 4, trim="-"), values=values)
        for day, values in zip(patient.day.tolist(), boxes, strict=True)
    ]


def shortened(visits: Sequence[TypedVisit]) -> dict[str, str]:
    """How a box shows each number with digits that nobody measured, such as an age of 37.6071."""
    cells = {cell for visit in visits for cell in (visit.when, *visit.values.values())}
    return {cell: formatting.measurement(float(cell)) for cell in sorted(cells) if _COMPUTED.fullmatch(cell)}


def read_pasted(cohort: Cohort, pasted: str, period: float) -> Pasted:
    """Cells copied from a spreadsheet, or the text of a CSV file: a header, then a row a visit."""
    if len(pasted) > LONGEST_PASTE or not 2 <= len(pasted.strip().splitlines()) <= MOST_VISITS + 1:
        raise DataError(f"Give the row of column names, and under it a row for each of 1 to {MOST_VISITS} visits.")
    table = DelimitedText(pasted.encode(errors="replace"), "The text").tables("utf-8", frozenset())[""]
    for header in table.cells:
        if loose(header) in map(loose, _ID_HEADERS) and table.cells[header].nunique() > 1:
            raise DataError(
                f"Column {header!r} names several patients. Give one patient's rows, or use the Clinic page."
            )
    originals = table.cells.pop(COPY_OF).dropna().tolist() if COPY_OF in table.cells else []
    patient = read_patients(cohort, table, np.full(len(table.cells), NEW_PATIENT), period)
    visits = typed_visits(cohort, patient)
    if dates := written_dates(cohort, table):
        visits = [TypedVisit(when=date, values=visit.values) for date, visit in zip(dates, visits, strict=True)]
    return Pasted(visits, originals[0].removeprefix(GUARD) if originals else None, patient.notes)


def find_ids(cohort: Cohort, typed: str, most: int = 8) -> tuple[list[str], int]:
    """The shortest ids that hold this text, so that an exact match comes first; and how many hold it."""
    wanted = typed.strip().casefold()
    found = [id for folded, id in _ids(cohort, None) if wanted in folded]
    return found[:most], len(found)


@per_cohort
def _ids(cohort: Cohort, _key: None) -> list[tuple[str, str]]:
    return [(id.casefold(), id) for id in sorted(cohort.visits["id"].to_numpy()[cohort.first_row[:-1]], key=len)]


def time_header(cohort: Cohort) -> str:
    """One that says when a visit was, and that none of the cohort's own columns has."""
    taken = column_spellings(cohort)
    return next(header for header in (WHEN, "Day", "Days", "Date", "Visit date") if loose(header) not in taken)


def _as_table(cohort: Cohort, visits: Sequence[TypedVisit]) -> pd.DataFrame:
    """A row a visit, under the cohort's own column names."""
    names = list(columns_of(cohort))
    rows = [[visit.when, *(visit.values.get(name, "") for name in names)] for visit in visits]
    return pd.DataFrame(rows, columns=[time_header(cohort), *names], dtype=object)


def _with_values(table: pd.DataFrame) -> pd.DataFrame:
    """The visits that have more than a day or date."""
    return table[(table.iloc[:, 1:] != "").any(axis=1)]
