"""What of a study goes into its export: only what is in use, unless the user asks for more."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from survpath.cohort.cohort import Cohort
from survpath.cohort.entry_dates import entry_column
from survpath.compare.specs import FilterGroup, LevelGroups
from survpath.errors import DataError
from survpath.workspace.record import TABLES, Record, SavedPatient, roles_of

OTHER_COLUMNS, FILE, PATIENTS = ADDITIONS = ("columns", "file", "patients")
_NO_NOTES = "This study was exported without its file, and so without the notes on reading it."


def unused_columns(record: Record, read: Cohort) -> list[str]:
    """Those that are no variable or treatment, do not date the visits, and serve nothing that is saved."""
    used = {record.visit_dates, *(condition.column for condition in record.restriction)}
    if record.division:
        used.add(entry_column(read) if record.division.dates else record.division.column)
    used.update(record.staging, record.subgroups)
    used.update(column for step in record.tour for column in step.columns)
    for spec in record.groups.values():
        if isinstance(spec, FilterGroup):
            used.update(condition.column for condition in spec.conditions)
        elif isinstance(spec, LevelGroups):
            used.add(spec.column)
    roles = roles_of(read) | record.roles
    return [name for name in roles_of(read) if roles[name] == "other" and name not in used]


def to_share(record: Record, read: Cohort, additions: Collection[str]) -> tuple[Record, Cohort]:
    """The record and the cohort as read, less all that is neither in use nor among these `ADDITIONS`."""
    if not set(additions) <= set(ADDITIONS):
        raise DataError(f"An export can add only these: {', '.join(ADDITIONS)}.")
    if PATIENTS not in additions:
        record = record.model_copy(update={"patients": {}})
    if FILE not in additions and record.source:
        # The options and the notes quote cells, ids and the names of other columns.
        record = record.model_copy(update={"source": None})
        read = replace(read, notes=(_NO_NOTES, *map(str, read.exclusions)))
    if OTHER_COLUMNS in additions:
        return record, read
    return _with_only(record, read, set(roles_of(read)) - set(unused_columns(record, read)))


def _with_only(record: Record, read: Cohort, columns: set[str]) -> tuple[Record, Cohort]:
    def narrowed(by_column: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in by_column.items() if name in columns}

    def narrowed_patient(patient: SavedPatient) -> SavedPatient:
        visits = tuple(visit.model_copy(update={"values": narrowed(visit.values)}) for visit in patient.visits)
        return patient.model_copy(update={"visits": visits})

    fields: dict[str, Any] = {name: narrowed(getattr(record, name)) for name in ("roles", "timing", "labels")}
    fields["other_studies"] = tuple(
        each.model_copy(update={"columns": narrowed(each.columns)}) for each in record.other_studies
    )
    fields["patients"] = {name: narrowed_patient(patient) for name, patient in record.patients.items()}
    tables = {table: getattr(read, table) for table in TABLES.values()}
    tables = {name: table.loc[:, table.columns.isin(columns)] for name, table in tables.items()}
    return record.model_copy(update=fields), replace(read, timing=narrowed(dict(read.timing)), **tables)
