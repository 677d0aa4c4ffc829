"""The steps from the user's tables to one table of visits.

1. `sheets`, `formats`, `habits`: choose the tables, translate an export, and stack those that continue one another.
2. `patients`, `links`, `parts`: find each row's patient and each table's layout.
3. `moments`, `facts`: put the dated rows on one clock, and take out what holds for a patient throughout.
4. `visits`: merge the dated rows into visits, and mark the treatments on them.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from survpath.cohort.assembling.account import Account, Fate, Traced
from survpath.cohort.assembling.facts import A_FACT, END, Facts, is_spread
from survpath.cohort.assembling.formats import translated
from survpath.cohort.assembling.habits import tidied
from survpath.cohort.assembling.links import linked
from survpath.cohort.assembling.moments import Clock, Origin, earliest, find_origin
from survpath.cohort.assembling.outcome_rows import about_the_end
from survpath.cohort.assembling.parts import parts_of
from survpath.cohort.assembling.records import Cells, Part, add_column
from survpath.cohort.assembling.roles import check_roles, main_table, named_twice, with_an_id, with_plain_units
from survpath.cohort.assembling.roll import Roll
from survpath.cohort.assembling.serial_dates import with_serial_dates
from survpath.cohort.assembling.sheets import ROUND_DAY, SHEET, chosen_sheets, stacked
from survpath.cohort.assembling.sites import outcome_columns
from survpath.cohort.assembling.visit_table import A_VISIT, VisitTable, as_ids, fault_listings
from survpath.cohort.assembling.visits import Made, Merger, row_by_row
from survpath.cohort.reading.option_names import off_the_page
from survpath.cohort.reading.options import Options
from survpath.cohort.reading.progress import report
from survpath.cohort.reading.table import Table, listed, loose
from survpath.errors import DataError
from survpath.formatting import count
from survpath.stats.arrays import Bools

_SLACK = 0.25  # of the shortest time between two rounds
_MOST_SLACK = 31  # days
_FACTS_AND_ROUNDS = Fate("Used", "A patient's facts and visits")


def assemble(sheets: Mapping[str, Table], options: Options) -> tuple[VisitTable, Options]:
    """The table of visits, and the options as they apply to it. The sheets stay as they are."""
    report("Assembling the visits")
    account = Account(sheets)
    tables, options = described(sheets, with_plain_units(options), account)
    check_roles(tables, options)
    tables, options = stacked({name: tidied(table, options) for name, table in tables.items()}, options)
    tables = {name: table for name, table in tables.items() if options.layout(name).holds != "nothing"} or tables
    main = main_table(tables, options)
    tables, options = with_an_id(tables, main, options)
    if options.id is None:
        table = VisitTable(**vars(tables[main]), visit_numbers=np.arange(len(tables[main].cells)))
        account.use(table.numbers, A_VISIT, table.visit_numbers)
    else:
        table, options = _Assembly(tables, main, options).table()
    if unread := account.unread():
        table.notes.append(f"Did not read {listed(unread)}{off_the_page('; to choose the tables, set sheet')}.")
    return table, options


def described(sheets: Mapping[str, Table], options: Options, account: Account) -> tuple[dict[str, Traced], Options]:
    """The tables to read and the options, with what a known export implies."""
    tables = {name: account.traced(name, sheets[name]) for name in chosen_sheets(sheets, options)}
    return translated(with_serial_dates(tables, options), options)


def _check_that_no_stop_is_the_visit(parts: list[Part], options: Options) -> None:
    named = [(part, name) for part in parts for name in part.table.matches(options.visit)]
    if named and all(name == part.layout.stop for part, name in named):
        part, name = named[0]
        for role in ("time", "last_contact"):
            if name in part.table.matches(getattr(options, role)):
                raise named_twice(name, ["visit", role])


class _Assembly:
    def __init__(self, tables: dict[str, Traced], main: str, options: Options) -> None:
        tables, self.patients = linked(tables, main, options)
        self.n_patients = len(self.patients.ids)
        self.parts = parts_of(tables, self.patients, options)
        _check_that_no_stop_is_the_visit(self.parts, options)
        self.main, self.account = self.parts[0], tables[main].account
        self._main_has_the_header = bool(tables[main].matches(options.visit))
        self.layouts = {part.name: part.layout for part in reversed(self.parts)}
        self.findings = Table(pd.DataFrame(), notes=list(self.patients.notes))
        self.options = self._with_defaults(options)
        self.facts = Facts(self.options, self.n_patients, self.findings.notes)
        self.suspects = {SHEET: "says which sheet the row is from"}

    def table(self) -> tuple[VisitTable, Options]:
        measured = self._holding("visits", "tests")
        origin, clock = None, None
        if self._needs_a_clock(measured):
            clock = Clock(self.parts, self.options, self.n_patients)
            for part in self._holding("visits", "tests", "treatments"):
                part.moment = clock.read(part, str(part.layout.date))
            if measured and all(np.isnan(part.moment).all() for part in measured):
                raise DataError(f"Column {measured[0].layout.date!r} does not say when any row was. Name another.")
            origin = find_origin(self.parts, clock, self.options, self.n_patients)
            self._gather_outcomes(measured, clock)
        roll = Roll(self.parts, self.patients, origin, self.findings.notes)

        is_plain = len(measured) <= 1 and not self._holding("tests", "treatments") and not origin
        if clock is None or (is_plain and self._keeps_its_rows(measured, clock)):
            visits = measured[0] if measured else self.main
            self._take_facts([part for part in self._holding("patients") if part is not visits])
            made = row_by_row(visits)
            self.options = replace(self.options, visit=visits.layout.date or self.options.visit)
            if visits.layout.date == ROUND_DAY:
                self.options = replace(self.options, visit_unit="days")
            return self._finished(made, roll, visits), self.options
        return self._finished(self._merged(measured, clock, origin, roll.wanted), roll, None), self.options

    def _holding(self, *kinds: str) -> list[Part]:
        return [part for part in self.parts if part.layout.holds in kinds]

    def _with_defaults(self, options: Options) -> Options:
        """What the layouts imply."""
        if any(part.layout.stop and part.layout.stop in part.table.matches(options.time) for part in self.parts):
            unit = options.unit or options.visit_unit
            options = replace(options, unit=unit, visit_unit=options.visit_unit or unit)
        clocks = [part.layout.date for part in self._holding("visits", "tests")]
        is_a_fact = any(part.table.matches(options.visit) for part in self._holding("patients"))
        names_a_clock = loose(options.visit or "") in [loose(str(clock)) for clock in clocks]
        spread = {name: series for part in self.parts for name, series in part.spread.items()}
        if options.treatments:
            options = replace(options, treatments=tuple(dict.fromkeys(spread.get(n, n) for n in options.treatments)))
        if is_a_fact and names_a_clock and not (options.time or options.death_date or options.last_contact):
            options = self._ending_at_the_status(options)
        if clocks and is_a_fact and not names_a_clock:  # a date such as that of diagnosis
            options = replace(options, origin=options.origin or options.visit, visit=None)
        if ROUND_DAY in clocks:
            start = options.roles.get("origin") or options.roles.get("time_from") or "day_zero"
            counted = options.time_from or (start if options.time else None)
            options = replace(options, origin=options.origin or start, time_from=counted)
        return options

    def _ending_at_the_status(self, options: Options) -> Options:
        """A table of outcomes may head the date of each status like the dates of the visits."""
        for date in self.main.table.matches(options.visit) if self.main.layout.holds == "patients" else ():
            self.main.table = self.main.table.with_columns({END: self.main.table.cells[date]}).without_columns([date])
            self.findings.notes.append(f"Follow-up ends at {date!r} of {self.main.name!r}.")
            return replace(options, last_contact=END)
        return options

    def _needs_a_clock(self, measured: list[Part]) -> bool:
        """A lone table of visits leaves its dates to the checks, which can also try them against the survival times."""
        if len(measured) > 1 or self._holding("tests", "treatments"):
            return True
        options = self.options
        has_origin = options.origin or options.time_from not in (None, "visit", "first_visit")
        has_a_choice = has_origin or options.tolerance is not None
        return any(has_a_choice or part.layout.stop or is_spread(part, options) for part in measured)

    def _keeps_its_rows(self, measured: list[Part], clock: Clock) -> bool:
        if self.options.tolerance is not None:
            return False
        if measured and clock.is_calendar and not clock.has_dates(measured[0]):
            return False
        for part in self.parts:  # the checks will read the same cells
            part.table.faults = [fault for fault in part.table.faults if fault.column in self.facts.columns]
            part.table.inferences = [each for each in part.table.inferences if each.option != "visit_unit"]
        return True

    def _gather_outcomes(self, measured: list[Part], clock: Clock) -> None:
        for part in measured:
            if part.layout.stop:
                named = [name for typed in self.options.roles.values() for name in part.table.matches(typed)]
                ending = about_the_end(part, part.layout.stop, [name for name in part.columns if name not in named])
                self.suspects |= dict.fromkeys(ending, "describes how its row ended")
            if is_spread(part, self.options) and not self._only_shares_a_header(part):
                self.options = self.facts.take_outcome(part, clock, self.options)

    def _only_shares_a_header(self, part: Part) -> bool:
        """Its visits may be headed like the main table's end of follow-up, which is not the last of them."""
        held = outcome_columns(part.table, self.options)
        is_its_clock = held == [part.layout.date] == part.table.matches(self.options.visit)
        return part is not self.main and is_its_clock and self._main_has_the_header

    def _take_facts(self, parts: list[Part]) -> None:
        for part in parts:
            self.facts.take_table(part)

    def _merged(self, measured: list[Part], clock: Clock, origin: Origin | None, wanted: Bools) -> Made:
        time = self.options.time
        own_clock = [part for part in measured if part.table.matches(time)]
        self._take_facts(self._holding("patients"))
        for part in measured:
            self.facts.take_constants(part)
        sources = [part for part in measured if not self._only_gives_the_outcome(part)] or measured
        for part in self._holding("visits", "tests", "treatments"):
            self._leave_out_unplaced(part)
            if part in measured and part not in sources:
                self.account.use(part.table.numbers[np.append(wanted, False)[part.patient]], A_FACT)
                self._note_unused(part)
        made = Merger(clock, origin, wanted, self.options, self.findings).merge(sources, self._holding("treatments"))
        for part in own_clock[:1]:
            made.first_recorded = earliest(part.patient, part.moment, self.n_patients)[made.patient]

        named = [part.layout.date for part in sources if part.table.matches(self.options.visit)]
        names = [*named, *(part.layout.date for part in sources), "Visit"]
        visit = next(name for name in names if name and name not in self.facts.columns and name not in made.columns)
        assert made.moment is not None
        made.columns[visit] = Cells(clock.as_cells(made.moment), made.numbers, "")
        self.options = replace(
            self.options,
            visit=visit,
            visit_unit=clock.unit or self.options.visit_unit,
            treatments=self._treatments(made) or None,
            date_format=self.options.date_format or (clock.orders[0] if len(clock.orders) == 1 else None),
        )
        return made

    def _treatments(self, made: Made) -> tuple[str, ...]:
        """A column of a table of treatments gives way to the treatments that it names."""
        gone = {loose(name) for part in self._holding("treatments") for name in part.table.cells}
        gone -= {loose(name) for name in (*made.columns, *self.facts.columns)}
        kept = [name for name in self.options.treatments or () if loose(name) not in gone]
        return tuple(dict.fromkeys([*kept, *made.treatments]))

    def _only_gives_the_outcome(self, part: Part) -> bool:
        """Such as a log of contacts, or rows that start and stop beside a table of measurements."""
        gave_outcome = part is self.main and part.layout.holds == "visits"
        return gave_outcome and all(name in self.suspects for name in part.columns)

    def _note_unused(self, part: Part) -> None:
        if unused := [name for name in part.columns if name != part.layout.stop]:
            why = "how a row ended was not known at its start"
            self.findings.notes.append(f"Did not use {listed(unused)} of {part.name!r}: {why}.")

    def _leave_out_unplaced(self, part: Part) -> None:
        for rows, what in ((part.patient < 0, "patient"), (np.isnan(part.moment), "date")):
            if rows.any():
                self.account.leave_out(part.table.numbers[rows], f"No {what} is given")
                self.findings.notes.append(
                    f"Left out {count(rows.sum(), 'row')} of {part.name or 'the table'!r} with no {what}."
                )

    def _finished(self, made: Made, roll: Roll, visits: Part | None) -> VisitTable:
        """With each patient's facts on all their visits. `visits` is the table whose rows they are, if any."""
        first_visit = np.full(self.n_patients + 1, -1)
        first_visit[made.patient[::-1]] = np.arange(len(made.patient))[::-1]
        for part in self._holding("patients"):
            if part is not visits:
                is_seen = (first_visit[part.patient] >= 0) & (part.patient >= 0)
                is_wide = any(other.name == part.name for other in self._holding("visits"))
                fate = _FACTS_AND_ROUNDS if is_wide else A_FACT
                self.account.use(part.table.numbers[is_seen], fate, first_visit[part.patient[is_seen]])
                self.account.leave_out(part.table.numbers[part.patient < 0], "No patient is given")
        roll.count_unseen(first_visit[:-1] >= 0)
        table = self._visit_table(made, roll, visits)
        strangers = ~np.append(roll.wanted, True)[made.patient]
        self.account.drop_visits(np.flatnonzero(strangers), roll.not_on_it)
        return table.select(~strangers) if strangers.any() else table

    def _visit_table(self, made: Made, roll: Roll, visits: Part | None) -> VisitTable:
        id = str(self.main.layout.id)
        own_row = np.full(self.n_patients + 1, -1)
        own_row[self.main.patient] = self.main.table.numbers
        numbers = np.where(made.numbers < 0, own_row[made.patient], made.numbers)
        columns = {id: Cells(as_ids(made.patient, self.patients.ids), numbers, "")}
        if visits is self.main and not self.patients.notes:
            columns[id] = Cells.of(self.main, id)  # as written, so that the checks can see ids that were rounded
        facts = {name: cells.at(made.patient) for name, cells in self.facts.columns.items()}
        roles = {loose(name) for name in self.options.roles.values()} - {loose(self.options.visit or "")}
        outcome = {name: cells for name, cells in facts.items() if loose(name) in roles}
        for name, cells in [*outcome.items(), *made.columns.items(), *facts.items()]:
            if cells is not columns.get(name):
                add_column(columns, name, cells, self.findings.notes)
        self.options = replace(self.options, id=id)

        tables = [part.table for part in self.parts]
        index = visits.table.cells.index if visits else pd.RangeIndex(len(numbers))
        faults = [
            fault_listings(table, as_ids(part.patient, self.patients.ids))
            for part in self.parts
            for table in (*part.faulty_before, part.table)
        ]
        wanted = self.patients.ids[roll.wanted]
        concerning = [each[each["patient"].isin(wanted)] for listings in faults for each in listings]
        return VisitTable(
            pd.DataFrame({name: cells.values.array for name, cells in columns.items()}, index, copy=False),
            notes=list(dict.fromkeys(note for each in [*tables, self.findings] for note in each.notes)),
            separator=(visits or self.main).table.separator,
            has_decimal_points=(visits or self.main).table.has_decimal_points,
            unnamed=frozenset(name for name, cells in columns.items() if cells.is_unnamed),
            repeated=frozenset().union(*(each.repeated for each in tables)),
            labels={name: cells.label for name, cells in columns.items() if cells.label},
            inferences=list(dict.fromkeys(one for each in [*tables, self.findings] for one in each.inferences)),
            account=self.account,
            numbers=numbers,
            cell_numbers={name: cells.numbers for name, cells in columns.items() if cells.numbers is not numbers},
            visit_numbers=np.arange(len(numbers)),
            recorded_at=made.recorded_at,
            first_recorded=made.first_recorded,
            slack=self._slack(),
            suspects=self.suspects | {name: why for each in tables for name, why in each.suspects.items()},
            layouts=dict(reversed(self.layouts.items())),
            earlier_faults=tuple(listing for listing in concerning if len(listing)),
            left_out=tuple(roll.left_out),
            unmatched=tuple(roll.unmatched),
        )

    def _slack(self) -> float:
        """The visit of month 3 may have been a little early, and the patient may have died before month 3."""
        rounds = [part.table.cells[ROUND_DAY] for part in self.parts if part.layout.date == ROUND_DAY]
        steps = np.diff(np.unique(np.concatenate([[0.0], *(days.unique() for days in rounds)])))
        return min(_SLACK * float(steps.min()), _MOST_SLACK) if len(steps) else 0.0
