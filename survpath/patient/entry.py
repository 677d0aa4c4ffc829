"""A patient as a form holds them: text, in which nothing is checked until it is read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, StringConstraints

from survpath.cohort.cohort import Cohort
from survpath.cohort.known import Values, per_cohort, values_of
from survpath.cohort.patient import NEW_PATIENT, read_patients, typed_patient
from survpath.cohort.reading.delimited import DelimitedText
from survpath.cohort.reading.table import loose
from survpath.errors import DataError

MOST_VISITS = 200
LONGEST_PASTE = 1_000_000  # characters
_ID_HEADERS = ("id", "patient", "patient id")
_Cell = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]


class TypedVisit(BaseModel):
    """`when` is a number of days or a date; `values` is by column."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    when: _Cell = ""
    values: dict[str, _Cell] = {}


def columns_of(cohort: Cohort) -> dict[str, Values]:
    """All that can be entered: the variables, then the treatments."""
    return {name: values_of(cohort, name) for name in (*cohort.variables, *cohort.treatments)}


def as_typed(column: Values, value: float) -> str:
    return column.figure(value) if column.kind == "category" else np.format_float_positional(value, trim="-")


def as_numbers(column: pd.Series) -> pd.Series:
    """A file marks text that starts with a minus sign, so numbers must be written as numbers."""
    numbers = pd.to_numeric(column, errors="coerce")
    return numbers if (numbers < 0).any() and (numbers.notna() | (column == "")).all() else column


def recorded(patient: Cohort, name: str) -> list[float]:
    """A column at each visit as `values_of` codes it, with its gaps left open."""
    missing = (patient.variables if name in patient.variables else patient.treatments)[name].isna().to_numpy()
    return list(np.where(missing, np.nan, values_of(patient, name).by_visit).tolist())


def as_table(cohort: Cohort, visits: Sequence[TypedVisit]) -> pd.DataFrame:
    """A row a visit, under the cohort's own column names, so that it can be pasted or opened again."""
    names = list(columns_of(cohort))
    taken = {loose(words) for name in names for words in (name, cohort.label(name).text)}
    when = next(header for header in ("Day", "Days", "Date", "Visit date") if loose(header) not in taken)
    rows = [[visit.when, *(visit.values.get(name, "") for name in names)] for visit in visits]
    return pd.DataFrame(rows, columns=[when, *names], dtype=object)


def read_typed(cohort: Cohort, visits: Sequence[TypedVisit], period: float) -> Cohort | None:
    """None until a variable has a value. A visit with no value does not count yet."""
    table = as_table(cohort, visits)
    table = table[(table.iloc[:, 1:] != "").any(axis=1)]
    if not (table[list(cohort.variables)] != "").any(axis=None):
        return None
    try:
        return typed_patient(cohort, table, period=period, decimal=".")
    except DataError as error:
        raise DataError(_in_form_words(str(error), cohort, table.index.tolist())) from None


def standing_for(patient: Cohort, id: str) -> Cohort:
    """An edited copy of one of the cohort's patients, who would otherwise be their own nearest neighbour."""
    return replace(patient, visits=patient.visits.assign(id=id))


def typed_visits(cohort: Cohort, patient: Cohort) -> list[TypedVisit]:
    """The reverse of `read_typed`."""
    columns = {name: (column, recorded(patient, name)) for name, column in columns_of(cohort).items()}
    return [
        TypedVisit(
            when=np.format_float_positional(day, 4, trim="-"),
            values={
                name: as_typed(c, values[row]) for name, (c, values) in columns.items() if not np.isnan(values[row])
            },
        )
        for row, day in enumerate(patient.day.tolist())
    ]


def read_pasted(cohort: Cohort, pasted: str, period: float) -> Cohort:
    """Cells copied from a spreadsheet, or the text of a CSV file: a header, then a row a visit."""
    if len(pasted) > LONGEST_PASTE or len(pasted.strip().splitlines()) not in range(2, MOST_VISITS + 2):
        raise DataError(f"Give the row of column names, and under it a row for each of 1 to {MOST_VISITS} visits.")
    table = DelimitedText(pasted.encode(errors="replace"), "The text").tables("utf-8", frozenset())[""]
    for header in table.cells:
        if loose(header) in map(loose, _ID_HEADERS) and table.cells[header].nunique() > 1:
            raise DataError(f"Column {header!r} names several patients. Give one patient's rows.")
    return read_patients(cohort, table, np.full(len(table.cells), NEW_PATIENT), period)


def find_ids(cohort: Cohort, typed: str, most: int = 8) -> tuple[list[str], int]:
    """The shortest ids that hold this text, so that an exact match comes first; and how many hold it."""
    wanted = typed.strip().casefold()
    found = [id for folded, id in _ids(cohort, None) if wanted in folded]
    return found[:most], len(found)


@per_cohort
def _ids(cohort: Cohort, _key: None) -> list[tuple[str, str]]:
    return [(id.casefold(), id) for id in sorted(cohort.visits["id"].to_numpy()[cohort.first_row[:-1]], key=len)]


def _in_form_words(message: str, cohort: Cohort, kept: list[int]) -> str:
    """The form has labels and visits, where a table has column names and rows."""
    for name in columns_of(cohort):
        message = message.replace(f"Column {name!r}", cohort.label(name).text)
    message = message.replace("Column 'Day'", "“Day or date”")
    for row, position in enumerate(kept, 1):
        for end in " .":
            message = message.replace(f": row {row}{end}", f": visit {position + 1}{end}")
    return message.replace("the cell", "it")
