"""Read a list of patients from a table. A row that cannot be read costs only its own patient."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.assembling import vocabulary
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.patient import column_spellings, read_cells, time_column
from survpath.cohort.patient_cells import GUARD, CellError
from survpath.cohort.reading.dates import looks_like_dates
from survpath.cohort.reading.files import Sheets
from survpath.cohort.reading.table import Table, as_text, listed, loose
from survpath.cohort.sets import with_held_out
from survpath.errors import DataError
from survpath.patient.entry import COPY_OF, MOST_VISITS, TypedVisit, as_typed, columns_of, time_header
from survpath.patient.visit_times import AS_SHOWN, dates_in
from survpath.prognosis.unseen import patient_ids
from survpath.stats.arrays import Bools, Floats

MOST_PATIENTS, MOST_ROWS = 500, 10_000
_LONGEST_NAME, _MOST_ROWS_NAMED = 80, 5
_NAME = r"^((patient|pt|full|first|last|given|family) )?(sur|fore|first|last)?name$|姓名|^(nom|nombre|nome)$"
_NO_VISIT = rf"{vocabulary.BIRTH}|{vocabulary.BEGINNING}|\b(next|first)\b"
_FIRST_VISITS = "Each patient has one row, which was taken as their first visit. If it was not, add the earlier ones."
_ONLY_A_FEW = "Give fewer, or use LengthOfSurvival.predict from Python."


class ListedPatient(NamedTuple):
    """`copy_of` is their id in the cohort, if they are one of its patients."""

    name: str
    visits: tuple[TypedVisit, ...]
    copy_of: str | None = None


class LeftOut(NamedTuple):
    """A patient who has no figure, and why. `str` gives the sentence."""

    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


@dataclass(frozen=True)
class Listing:
    """The patients in the table's order. `notes` say what was assumed of the table as a whole."""

    patients: tuple[ListedPatient, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()


def read_listing(cohort: Cohort, sheets: Sheets) -> Listing:
    """A row a visit, with a column of ids or names. Without one, each row is a patient at their first visit."""
    table = _sheet_to_read(cohort, sheets)
    if len(table.cells) > MOST_ROWS:
        raise DataError(f"The table has {len(table.cells):,} rows, and the limit is {MOST_ROWS:,}. {_ONLY_A_FEW}")
    table, who = _identified(cohort, table)
    check_count(who["name"].nunique())
    own_columns = [header for header in table.cells if _is_the_cohorts(cohort, header)]
    has_values = table.cells[own_columns].notna().any(axis=1).to_numpy()
    reasons = _unusable(who["name"], has_values, table.cells.index)
    patients: list[ListedPatient] = []
    notes = table.notes
    while (rows := has_values & who["name"].notna().to_numpy() & ~who["name"].isin(reasons).to_numpy()).any():
        attempt = table.select(rows)
        try:
            patients, notes = _patients(cohort, attempt, who[rows]), attempt.notes
            break
        except CellError as error:
            if error.rows is None:
                raise
            reasons |= _unread(attempt, who["name"][rows], error, error.rows)
    if patients and not cohort.seen_once and all(len(each.visits) == 1 for each in patients):
        notes.append(_FIRST_VISITS)
    left_out = [LeftOut(name, reasons[name]) for name in dict.fromkeys([*who["name"], *reasons]) if name in reasons]
    return Listing(tuple(patients), tuple(left_out), tuple(dict.fromkeys(notes)))


def check_count(n_patients: int) -> None:
    if n_patients > MOST_PATIENTS:
        raise DataError(f"The list has {n_patients:,} patients, and the limit is {MOST_PATIENTS}. {_ONLY_A_FEW}")


def template(cohort: Cohort) -> pd.DataFrame:
    """The headers of a list, with no rows."""
    titles = [column.title for column in columns_of(cohort).values()]
    return pd.DataFrame(columns=["Patient ID", "Name", time_header(cohort), *titles])


def _is_the_cohorts(cohort: Cohort, header: str) -> bool:
    return loose(header.removeprefix(GUARD)) in column_spellings(cohort)


def _sheet_to_read(cohort: Cohort, sheets: Sheets) -> Table:
    """The visible sheet with the most of the cohort's columns."""
    headers = {
        words for name, column in columns_of(cohort).items() for words in (name, column.label.text, column.title)
    }
    tables = sheets(None, frozenset(headers))
    visible = {name: table for name, table in tables.items() if not table.hidden} or tables
    chosen = max(visible, key=lambda name: sum(_is_the_cohorts(cohort, header) for header in visible[name].cells))
    table = visible[chosen].fresh()
    if others := [name for name in visible if name != chosen]:
        table.notes.append(f"Read the sheet {chosen!r}, and not {listed(others)}.")
    return table


def _identified(cohort: Cohort, table: Table) -> tuple[Table, pd.DataFrame]:
    """The table without the columns that say who, and each row's `name` and `id`; None where it has none."""
    originals = _texts(table, [COPY_OF] if COPY_OF in table.cells else [])
    table = replace(table, cells=table.cells.drop(columns=COPY_OF, errors="ignore"))
    others = [header for header in table.cells if not _is_the_cohorts(cohort, header)]
    empty = [header for header in others if table.cells[header].isna().all()]
    dated = [header for header in others if header not in empty and looks_like_dates(table.cells[header])]
    name_headers = [header for header in others if header not in empty and vocabulary.says(header, _NAME)]
    candidates = [header for header in others if header not in (*empty, *dated, *name_headers)]
    id_headers = _first_headed(candidates, vocabulary.PATIENT_ID)
    ids, names = _texts(table, id_headers), _texts(table, name_headers)
    table = replace(table, cells=table.cells.drop(columns=[*id_headers, *name_headers, *empty]))
    if time_column(cohort, table) is None:
        of_visits = [header for header in dated if not vocabulary.says(header, _NO_VISIT)]
        for header in _first_headed(of_visits, vocabulary.CLOCK):
            table.notes.append(f"The visits' dates were taken from {header!r}.")
            table.cells = table.cells.rename(columns={header: time_header(cohort)})
    when = time_column(cohort, table)
    if id_headers:
        first_name = names.groupby(ids).transform("first").where(ids.notna())
        shown = ids.where(first_name.isna(), first_name.fillna("") + " (" + ids.fillna("") + ")")
    elif name_headers:
        shown = names
    elif when is not None and table.cells[when].nunique() > 1:
        raise DataError(f"Column {when!r} has several times, but nothing says whose visits they are. Add a column, ID.")
    else:
        shown = pd.Series([f"Row {number}" for number in table.cells.index], dtype=object)
    if when is None and shown.dropna().duplicated().any():
        raise DataError("Some patients have several rows, but nothing says when each was. Add a column, Date or Day.")
    return table, pd.DataFrame({"name": shown, "id": ids, "original": originals})


def _first_headed(headers: list[str], patterns: Iterable[str]) -> list[str]:
    """One header or none. The surest pattern comes first."""
    return [header for pattern in patterns for header in headers if vocabulary.says(header, pattern)][:1]


def _texts(table: Table, headers: list[str]) -> pd.Series:
    """Each row's cells under these headers as one text, or None."""

    def joined(cells: Iterable[object]) -> str | None:
        words = " ".join(as_text(cell).removeprefix(GUARD) for cell in cells if not pd.isna(cell))
        return " ".join(words.split())[:_LONGEST_NAME] or None

    return pd.Series(list(map(joined, table.cells[headers].astype(object).to_numpy())), dtype=object)


def _unusable(names: pd.Series, has_values: Bools, numbers: pd.Index) -> dict[str, str]:
    """By patient, what keeps them off the list before any cell is read."""
    visits = pd.Series(has_values).groupby(names, sort=False).sum()
    reasons = dict.fromkeys(visits.index[visits == 0], "None of their values is given.")
    reasons |= dict.fromkeys(visits.index[visits > MOST_VISITS], f"They have over {MOST_VISITS} visits.")
    is_nameless = names.isna().to_numpy() & has_values
    # Merged cells leave the id on a patient's first row alone, and their figure would then be an old one.
    for above, rows in pd.Series(numbers)[is_nameless].groupby(names.ffill().fillna("")[is_nameless], sort=False):
        places = _rows_in_words(rows.tolist())
        if above:
            reasons[above] = f"{places} may be theirs, with no id or name. Fill it in on every row."
        else:
            reasons[places] = "There is no id or name. Fill it in on every row."
    return reasons


def _unread(table: Table, names: pd.Series, error: CellError, rows: Bools) -> dict[str, str]:
    reasons = {}
    for name, cells in table.cells[error.header][rows].groupby(names.to_numpy()[rows], sort=False, observed=True):
        first = cells.iloc[0]
        fault = "is empty" if pd.isna(first) else f"cannot be read ({as_text(first)[:40]!r})"
        reasons[name] = f"{_rows_in_words(list(cells.index))}: {error.header!r} {fault}. {error.remedy}"
    return reasons


def _rows_in_words(numbers: list[object]) -> str:
    shown = list(map(str, numbers[:_MOST_ROWS_NAMED]))
    if len(numbers) > len(shown):
        shown.append(f"{len(numbers) - len(shown):,} more")
    return f"{'Row' if len(numbers) == 1 else 'Rows'} {formatting.listing(shown)}"


def _patients(cohort: Cohort, table: Table, who: pd.DataFrame) -> list[ListedPatient]:
    patient, names = pd.factorize(who["name"])
    when = time_column(cohort, table)
    day, values = read_cells(cohort, table, patient)
    if doubt := next((fault for fault in table.faults if fault.column == when), None):
        raise DataError(f"Column {when!r} {doubt.problem}. {doubt.remedy}")
    dates = None if when is None else dates_in(table, when)
    times = [np.format_float_positional(each, 4, trim="-") for each in day] if dates is None else list(dates[AS_SHOWN])
    columns, everyone = columns_of(cohort), with_held_out(cohort)
    in_cohort = pd.Index(patient_ids(everyone))

    def visit(row: int) -> TypedVisit:
        given = {name: float(column[row]) for name, column in values.items() if not math.isnan(column[row])}
        return TypedVisit(when=times[row], values={name: as_typed(columns[name], each) for name, each in given.items()})

    found = []
    for number, name in enumerate(names):
        rows = np.flatnonzero(patient == number)
        rows = rows[day[rows].argsort(kind="stable")]
        id, copy_of = who["id"].iloc[rows[0]], who["original"].iloc[rows[0]]
        if id in in_cohort and _starts_alike(everyone, in_cohort.get_loc(id), values, rows[0]):
            copy_of = id
        found.append(ListedPatient(name, tuple(map(visit, rows.tolist())), copy_of))
    return found


def _starts_alike(cohort: Cohort, patient: int, values: Mapping[str, Floats], row: int) -> bool:
    """An id alone may match by chance, as "1" would. A cohort's own patient has the same first visit too."""
    pairs = np.array([[own[row], values_of(cohort, name).at_first_visit[patient]] for name, own in values.items()])
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    return bool(len(pairs) and np.allclose(pairs[:, 0], pairs[:, 1], rtol=0.01))
