"""Check the roles that the user gave, before anything is assembled by them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from survpath.cohort.assembling.account import Traced
from survpath.cohort.assembling.clocks import UNIT_LIST
from survpath.cohort.assembling.columns import SAMPLE_ROWS, as_numbers, codes_of, correlation, differs_within
from survpath.cohort.assembling.patients import could_be_ids, is_called_an_id
from survpath.cohort.assembling.sites import outcome_columns
from survpath.cohort.assembling.vocabulary import UNIT_DAYS
from survpath.cohort.assembling.wide import find_rounds
from survpath.cohort.reading.option_names import called
from survpath.cohort.reading.options import EACH_ROW, Options
from survpath.cohort.reading.questions import Ambiguity, Choice
from survpath.cohort.reading.table import Table, is_text, listed, loose
from survpath.errors import DataError
from survpath.stats.arrays import Ints

ROW = "Row of the table"  # the id of a wide table that has none
_BY_CHANCE = 1e-4


def check_roles(tables: Mapping[str, Table], options: Options) -> None:
    names = list(dict.fromkeys(name for table in tables.values() for name in table.cells))
    has_dates = options.death_date is not None or options.last_contact is not None
    if options.time is not None and has_dates:
        raise DataError(f"Give either {called('time')}, or {_end_dates()}, but not both.")
    if options.event is None and options.death_date is None:
        raise no_outcome(names)
    if options.event is None and (options.event_value or options.competing) and not options.trust:
        raise DataError(
            f"{called('event_value')} and {called('competing')} are codes of a status column. "
            f"Name that column as {called('event')}."
        )
    if options.visit is not None and "id" not in options.roles:
        raise DataError(f"Name the patient's column as {called('id')}. The columns are {listed(names)}.")
    every_header = Table(pd.DataFrame(columns=names))
    for option, typed in options.roles.items():
        for table in tables.values():
            if option != "visit" and table.matches(typed):  # a wide table may repeat the header of its dates
                table.find(typed, option)
        # A wide table's "Status" may be spread over Status1 and Status2.
        if not every_header.matches(typed) and sum(loose(typed) in loose(name) for name in names) < 2:
            every_header.find(typed, option)
    if unknown := [name for name in options.tables if not any(loose(name) in loose(each) for each in tables)]:
        stacks = [name for name in unknown if " and " in name or "," in name]
        if len(stacks) < len(unknown):
            raise DataError(f"tables describes {listed(unknown)}, but the tables are {listed(tables)}.")


def with_plain_units(options: Options) -> Options:
    """ "Month" is "months"."""
    units = {}
    for option, given in (("unit", options.unit), ("visit_unit", options.visit_unit)):
        units[option] = None if given is None else given.strip().casefold().removesuffix("s") + "s"
        if given is not None and units[option] not in UNIT_DAYS:
            raise DataError(f"{option} must be {UNIT_LIST}, not {given!r}.")
    return replace(options, unit=units["unit"], visit_unit=units["visit_unit"])


def no_outcome(names: list[str]) -> DataError:
    return DataError(
        f"Name the columns of the outcome: {called('time')} and {called('event')}, or {_end_dates()}. "
        f"The columns are {listed(names)}."
    )


def named_twice(column: str, options: list[str]) -> DataError:
    return DataError(f"Column {column!r} is named as {' and '.join(map(called, options))}. Give it one role.")


def main_table(tables: Mapping[str, Table], options: Options) -> str:
    """The table with most of the outcome, and among equals the shortest. Its patients are the cohort's.

    A table of nothing but deaths comes last, since it lacks the living.
    """

    def rank(name: str) -> tuple[int, bool, int]:
        held = outcome_columns(tables[name], options)
        return -len(held), held == tables[name].matches(options.death_date), len(tables[name].cells) if held else 0

    return min(tables, key=rank)


def with_an_id(tables: dict[str, Traced], main: str, options: Options) -> tuple[dict[str, Traced], Options]:
    """Rows are taken for patients only while no column repeats like an id."""
    table = tables[main]
    named = table.matches(options.roles.get("id"))
    is_a_row_number = bool(named) and options.visit is None and len(tables) == 1 and table.cells[named[0]].is_unique
    if (options.id is None or is_a_row_number) and (found := repeating_ids(table, options, by_header=not named)):
        raise Ambiguity(
            f"Column {found[0]!r} repeats like a patient's id, so the rows may be visits. "
            f"Set {called('id')} to it, or to {EACH_ROW!r} if every row is another patient.",
            "Which column says whose row it is?",
            "id",
            (*(Choice(name, name) for name in found[:7]), Choice(EACH_ROW, "None: every row is another patient")),
        )
    if "id" in options.roles:
        return tables, options
    if elsewhere := [name for name in options.roles.values() if not table.matches(name)]:
        raise DataError(
            f"{elsewhere[0]!r} is not on {main!r}. To join the tables, name the patient's column as {called('id')}."
        )
    if not find_rounds(table, main, options):
        return {main: table}, replace(options, id=None)
    return {main: table.with_columns({ROW: np.arange(1, len(table.cells) + 1)})}, replace(options, id=ROW)


def repeating_ids(table: Table, options: Options, by_header: bool = True) -> list[str]:
    """The columns whose values repeat, and are called an id or share one outcome far more often than by chance."""
    cells = table.cells.head(SAMPLE_ROWS)
    roles = [name for typed in options.roles.values() for name in table.matches(typed)]
    outcome = [name for typed in (options.event, options.death_date) for name in table.matches(typed)]
    status = codes_of(cells[outcome[0]]) + 1 if outcome else None
    times = [as_numbers(cells[name]) for name in table.matches(options.time)]
    found = []
    for name, column in cells.iloc[:, :200].items():
        if name in roles or column.isna().mean() > 0.02 or not could_be_ids(column):
            continue
        group = codes_of(column)
        sizes = np.bincount(group[group >= 0])
        is_called_so = by_header and is_called_an_id(name)
        if (sizes > 1).sum() < (2 if is_called_so else 8) or sizes.max() * 3 > len(cells) + 3:
            continue
        values = None if is_text(column) and is_called_so else as_numbers(column)
        if values is not None and any(t is not None and abs(correlation(t, values)) > 0.9 for t in times):
            continue
        if is_called_so or (status is not None and _share_an_outcome(group, status)):
            found.append(name)
    return sorted(found, key=lambda name: not is_called_an_id(name))


def _share_an_outcome(group: Ints, status: Ints) -> bool:
    """Whether each group has one status, or the usual status on all but its last row."""
    rows = pd.DataFrame({"group": group, "status": status})[group >= 0]
    sizes = rows.groupby("group").size()
    shares = np.bincount(status) / len(status)
    changing = np.unique(group[differs_within(group, pd.Series(status))])
    not_last = rows[rows["group"].duplicated(keep="last")]
    early = not_last["group"][not_last["status"] != shares.argmax()].unique()
    n_repeated = int((sizes > 1).sum())
    for exceptions, chance in (
        (changing, (shares ** sizes.to_numpy()[:, None]).sum(axis=1)),
        (early, shares.max() ** (sizes - 1)),
    ):
        expected = float((1 - chance).sum())
        if len(exceptions) <= 0.05 * n_repeated and len(exceptions) * 4 < expected and np.exp(-expected) < _BY_CHANCE:
            return True
    return False


def _end_dates() -> str:
    return f"{called('death_date')} and {called('last_contact')}"
