"""Work out what a table holds, from its structure first and its words second. What stays open is a question."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from survpath.cohort.assembling import vocabulary
from survpath.cohort.assembling.clocks import round_days
from survpath.cohort.assembling.columns import (
    as_numbers,
    codes_of,
    combined,
    differs_within,
    heading,
    holds_dates,
    share_changing,
    share_repeated,
    some_patients,
)
from survpath.cohort.assembling.intervals import is_stop_column
from survpath.cohort.assembling.lab_units import is_a_unit
from survpath.cohort.assembling.sheets import ROUND_DAY, SHEET, holds_outcome
from survpath.cohort.assembling.vocabulary import says
from survpath.cohort.reading.option_names import called
from survpath.cohort.reading.options import NO_COLUMN, Layout, Options
from survpath.cohort.reading.questions import Ambiguity, Choice
from survpath.cohort.reading.table import Table, is_text, listed
from survpath.errors import DataError
from survpath.stats.arrays import Floats, Ints

HOLDS = {
    "patients": "Facts that were known at the first visit",
    "visits": "Findings, a row for each date",
    "tests": "Results, a row for each test",
    "treatments": "Treatments given",
    "nothing": "Nothing to read",
}
NO_TREATMENT = r"^(none|no|nil|untreated|observation|keine?|aucune?|ninguno|nessuno|nenhum|无|なし)$"
_SLIPS = 0.33  # up to this share of repeated rows, a table is meant to have a row for each patient
_MOST_CHOICES = 7
_MOST_EXAMINED = 40  # a long table has few columns


def describe(table: Table, name: str, id: str, patient: Ints, options: Options, is_only_source: bool) -> Layout:
    """`is_only_source` says that no other table could supply the visits."""
    return _Examination(table, name, id, patient, options, is_only_source).layout()


def has_repeats(patient: Ints) -> bool:
    """Whether many patients have several rows."""
    if np.count_nonzero(patient >= 0) > 2 * (patient.max(initial=0) + 1):
        return True
    rows = np.bincount(patient[patient >= 0], minlength=1)
    return bool(1 - np.count_nonzero(rows) / max(rows.sum(), 1) > _SLIPS or (rows > 1).sum() >= max(5, len(rows) / 20))


class _Examination:
    def __init__(self, table: Table, name: str, id: str, patient: Ints, options: Options, is_only_source: bool) -> None:
        rows = some_patients(patient)
        self.table, self.patient = table if rows.all() else table.select(rows), patient[rows]
        self.name, self.id, self.options, self.is_only_source = name, id, options, is_only_source
        self.repeats = has_repeats(patient)
        self.has_outcome = holds_outcome(table, options)
        self._read: dict[str, Floats | None] = {}
        said = options.layout(name)
        columns = {field: getattr(said, field) for field in ("date", "stop", "name", "value", "unit")}
        found = {f: table.find(c, f"For {name!r}, {f}") for f, c in columns.items() if c and c != NO_COLUMN}
        self.said = replace(said, **found, id=id)  # type: ignore[arg-type]

    def layout(self) -> Layout:
        said = self.said
        if said.holds == "nothing":
            return said
        date = None if said.holds == "patients" or said.date == NO_COLUMN else said.date or self._clock()
        if date is None:
            if said.holds not in (None, "patients"):
                raise DataError(f"No column of {self.name!r} says when each row was. Name it as that table's date.")
            return Layout("patients", self.id)
        stop = None if said.stop == NO_COLUMN else said.stop or self._stop(date)
        others = [name for name in self._free if name not in (date, stop)]
        dated = Layout(said.holds, self.id, date, stop)
        treatment = None if said.name == NO_COLUMN else said.name or self._treatment_column(others)
        if said.holds == "treatments" or (not said.holds and self._holds_treatments(others, treatment, stop)):
            return replace(dated, holds="treatments", name=treatment or self._first_words(others))
        if said.holds != "visits" and (tests := self._tests(date, others)):
            return replace(dated, holds="tests", name=tests[0], value=tests[1], unit=self._unit(others, *tests))
        if said.holds == "tests":
            raise DataError(f"Name the columns of {self.name!r} that hold each test's name and its value.")
        if not said.holds and not self.has_outcome and not self.is_only_source:
            if not self.repeats:
                raise self._what_it_holds(f"has a row for each patient, dated by {date!r}", "visits", "patients")
            if others and self._first_words(others) and not self._measurements(others):
                raise self._what_it_holds("has dated rows, but no measurements", "visits")
        return replace(dated, holds="visits")

    @cached_property
    def _free(self) -> list[str]:
        roles = [name for role, column in self.options.roles.items() for name in self.table.matches(column)]
        return [name for name in self.table.cells if name not in (self.id, SHEET, *roles)]

    @cached_property
    def _ends(self) -> list[str]:
        return [name for role in ("time", "last_contact") for name in self.table.matches(getattr(self.options, role))]

    def _says(self, name: str, pattern: str) -> bool:
        return says(name, pattern) or says(self.table.title(name), pattern)

    def _changes(self, name: str) -> bool:
        return share_changing(self.patient, self.table.cells[name]) > 0.5

    def _numbers(self, name: str) -> Floats | None:
        if name not in self._read:
            column = self.table.cells[name]
            self._read[name] = None if holds_dates(column) else as_numbers(column)
        return self._read[name]

    def _clock(self) -> str | None:
        cells = self.table.cells
        if ROUND_DAY in cells:
            return ROUND_DAY
        if self.table.matches(self.options.visit) and (self.repeats or self.is_only_source or not self.has_outcome):
            visit = self.table.find(str(self.options.visit), "visit")
            return self._start_of(visit) or visit
        dates = [name for name in self._free if holds_dates(cells[name]) and not self._says(name, vocabulary.BIRTH)]
        if not self.repeats and self.said.holds in (None, "patients"):
            # A date of surgery or of a biopsy: what stands beside it was not known before.
            dates = [name for name in dates if not self._says(name, vocabulary.BEGINNING)]
            is_an_event = len(dates) == 1 or (len(dates) == 2 and self._says(dates[1], vocabulary.STOP))
            return dates[0] if is_an_event and not self.has_outcome and not self.is_only_source else None

        candidates = [name for name in dates if self._changes(name) or not self.repeats] or self._counting_clocks()
        candidates = candidates or [name for name in self._ends if self._changes(name) and not self.is_only_source]
        for pattern in vocabulary.CLOCK:
            if named := [name for name in candidates if self._says(name, pattern)]:
                return named[0]
        if candidates:
            return min(candidates, key=lambda name: self._says(name, vocabulary.STOP))
        self._ask_for_clock()
        return None

    def _start_of(self, visit: str) -> str | None:
        """Rows that start and stop may head their stop as another table heads its visits."""
        if visit not in self._ends:
            return None
        cells = self.table.cells
        starts = (name for name in self._free[:_MOST_EXAMINED] if holds_dates(cells[name]) == holds_dates(cells[visit]))
        return next((name for name in starts if is_stop_column(cells[name], cells[visit], self.patient)), None)

    def _counting_clocks(self) -> list[str]:
        """Rounds, and numbers whose header speaks of time. A lone table's clock is for the user to name."""
        if self.is_only_source:
            return []
        found = []
        for name in self._free[:_MOST_EXAMINED]:
            names_time = vocabulary.units_in(heading(self.table, name)) or self._says(name, vocabulary.TIME_POINT)
            is_clock = names_time and self._numbers(name) is not None and not self._says(name, r"\bage\b|thromb")
            if (is_clock or round_days(self.table.cells[name]) is not None) and self._changes(name):
                found.append(name)
        return found

    def _ask_for_clock(self) -> None:
        """Only if some column could be one."""
        cells = self.table.cells
        changing = [name for name in self._free[:_MOST_EXAMINED] if self._changes(name)]
        rising = [name for name in changing if self._rises(name) or round_days(cells[name]) is not None]
        numbers = [name for name in changing if self._numbers(name) is not None]
        candidates = list(dict.fromkeys([*filter(lambda name: holds_dates(cells[name]), changing), *rising, *numbers]))
        if not candidates:
            return
        if self.is_only_source:
            raise Ambiguity(
                f"Column {self.id!r} repeats a patient. Name the column of each visit's date or day as "
                f"{called('visit')}, or keep one row a patient.",
                "Which column says when each visit was?",
                "visit",
                tuple(Choice(name, name) for name in candidates[: _MOST_CHOICES + 1]),
            )
        offered = [Choice(self.options.tables_with(self.name, date=name), name) for name in candidates[:_MOST_CHOICES]]
        offered.append(Choice(self.options.tables_with(self.name, date=NO_COLUMN), "None: the rows are not dated"))
        raise Ambiguity(
            f"The table {self.name!r} has several rows a patient. In tables, set its date to the column that says "
            f"when each row was, such as {listed(candidates, 3)}, or to {NO_COLUMN!r}.",
            f"Which column of {self.name} says when each row was?",
            "tables",
            tuple(offered),
        )

    def _rises(self, name: str) -> bool:
        values = self._numbers(name)
        steps = np.zeros(0) if values is None else np.diff(values)[np.diff(self.patient) == 0]
        return bool((steps >= 0).sum() > 0.95 * len(steps))

    def _stop(self, date: str) -> str | None:
        """The column in which each row ends: where the patient's next one starts, or by its header."""
        cells, is_dated = self.table.cells, holds_dates(self.table.cells[date])
        candidates = [name for name in [*self._ends, *self._free[:_MOST_EXAMINED]] if name != date]
        candidates = [name for name in candidates if holds_dates(cells[name]) == is_dated]
        found = next((name for name in candidates if is_stop_column(cells[date], cells[name], self.patient)), None)
        if found or self.has_outcome:
            return found
        named = [name for name in candidates if self._says(name, vocabulary.STOP)]
        second_dates = [name for name in candidates if is_dated and self._changes(name)]
        return next(iter(named + second_dates), None)

    def _first_words(self, names: list[str]) -> str | None:
        worded = (name for name in names if is_text(self.table.cells[name]) and self._numbers(name) is None)
        return next((name for name in worded if not holds_dates(self.table.cells[name])), None)

    def _measurements(self, names: list[str]) -> list[str]:
        numeric = [name for name in names[:_MOST_EXAMINED] if self._numbers(name) is not None]
        return [name for name in numeric if not self._says(name, vocabulary.DOSE)]

    def _treatment_column(self, names: list[str]) -> str | None:
        named = [name for typed in self.options.treatments or () for name in self.table.matches(typed)]
        worded = [name for name in names[:_MOST_EXAMINED] if self._first_words([name])]
        by_values = [name for name in worded if self._share_saying(name, vocabulary.THERAPIES) > 0.5]
        by_header = [name for name in worded if name in named or self._says(name, vocabulary.TREATMENT)]
        return next(iter([name for name in by_values if name in by_header] or by_values or by_header), None)

    def _share_saying(self, name: str, pattern: str) -> float:
        counts = self.table.cells[name].value_counts().head(30)
        return float(sum(n for text, n in counts.items() if says(str(text), pattern)) / max(counts.sum(), 1))

    def _holds_treatments(self, others: list[str], treatment: str | None, stop: str | None) -> bool:
        if self.has_outcome or self.is_only_source:
            return False
        measurements = self._measurements(others)
        is_called_so = says(self.name, vocabulary.TREATMENT)
        if treatment is None:
            return is_called_so and not measurements
        if is_called_so or not measurements or (stop and self._says(stop, vocabulary.STOP)):
            return True
        # A table of visits has rows with no treatment.
        is_always_given = self.table.cells[treatment].notna().all() and not self._share_saying(treatment, NO_TREATMENT)
        is_an_arm = self.repeats and share_changing(self.patient, self.table.cells[treatment]) == 0
        if is_always_given and len(measurements) <= 2 and not is_an_arm:
            raise self._what_it_holds(f"names a treatment on every row, beside {listed(measurements)}", "visits")
        return False

    def _tests(self, date: str, others: list[str]) -> tuple[str, str] | None:
        """The columns of each test's name and result, if a row is one result."""
        cells, said = self.table.cells, self.said
        if len(others) > _MOST_EXAMINED and not said.holds:
            return None
        numeric = [name for name in others if self._numbers(name) is not None]
        names = [said.name] if said.name else [name for name in others if self._says(name, vocabulary.TEST_NAME)]
        values = [said.value] if said.value else [name for name in others if self._says(name, vocabulary.TEST_VALUE)]
        values = sorted(
            (name for name in values if not self._says(name, vocabulary.UNIT)), key=lambda n: n not in numeric
        )
        names = [name for name in names if said.name or name not in numeric or cells[name].duplicated().mean() > 0.5]
        names = sorted(names, key=lambda name: name in numeric)  # a test's words before its code
        visit = combined(self.patient, codes_of(cells[date]))
        if names and values and names[0] != values[0]:
            # A table of visits may have a "Marker" of its own, or a "Test" and its "Result" beside a size.
            beside = [name for name in self._measurements(others) if name != values[0] and self._changes(name)]
            is_a_visit = names[0] in numeric or (beside and values[0] not in numeric)
            if said.holds or said.name or not is_a_visit or share_repeated(visit) > 0.2:
                return names[0], values[0]

        worded = [name for name in others if self._first_words([name]) and not is_a_unit(cells[name])]
        coded = [name for name in numeric if cells[name].nunique() <= 50]
        keys = names or [name for name in worded + coded if share_changing(self.patient, cells[name]) > 0.5]
        if not keys:
            return None
        key = min(keys, key=lambda name: round(share_repeated(combined(visit, codes_of(cells[name]))), 2))
        test = codes_of(cells[key])
        results = [name for name in values or numeric if name != key and differs_within(test, cells[name]).any()]
        if not results:
            return None
        # A baseline value or a patient's own normal range stands beside each result, but never changes.
        moving = [name for name in results if share_changing(combined(self.patient, test), cells[name]) > 0.5]
        value = max(moving or results, key=lambda name: _told_by(test, as_numbers(cells[name])))
        # Each date has several rows, and the key is what tells them apart.
        repeated, left = share_repeated(visit), share_repeated(combined(visit, test))
        if said.holds or (repeated > 0.2 and left < repeated / 4 and share_changing(visit, cells[value]) > 0.5):
            return key, value
        changing = [name for name in results if self._changes(name)]
        if key in worded and changing == [value] and _told_by(test, as_numbers(cells[value])) > 0.5:
            raise self._what_it_holds(f"may have a row for each test named in {key!r}", "tests", "visits")
        return None

    def _unit(self, others: list[str], test: str, value: str) -> str | None:
        if self.said.unit:
            return None if self.said.unit == NO_COLUMN else self.said.unit
        rest = [name for name in others if name not in (test, value)]
        return next(
            (name for name in rest if self._says(name, vocabulary.UNIT) or is_a_unit(self.table.cells[name])), None
        )

    def _what_it_holds(self, doubt: str, *likely: str) -> Ambiguity:
        offered = [*likely, *([] if self.has_outcome else ["treatments", "nothing"])]
        table = f"The table {self.name!r}" if self.name else "The table"
        return Ambiguity(
            f"{table} {doubt}. In tables, set what it holds to {listed(offered)}.",
            f"What does {self.name or 'the table'} hold?",
            "tables",
            tuple(Choice(self.options.tables_with(self.name, holds=holds), HOLDS[holds]) for holds in offered),
        )


def _told_by(group: Ints, values: Floats | None) -> float:
    """The share of the spread of the values' ranks that lies between the groups."""
    if values is None:
        return 0.0
    ranks = pd.Series(values).rank()
    return float(np.nan_to_num(ranks.groupby(group).transform("mean").var() / max(ranks.var(), 1e-12)))
